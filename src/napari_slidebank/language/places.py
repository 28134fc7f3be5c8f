"""Which tissue a question is about: a named region, what is on the screen, one piece, or each piece in turn."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..core.grid_names import read_core
from ..vocabulary.ontology import Ontology
from ..vocabulary.words import word_lists
from .forms import topic_of
from .regions import IN, listed, no_region, with_compartments, with_cores
from .subjects import requested

PIECE = r"(?P<noun>piece|fragment|core|bit)(?: of tissue)?"
PIECES = r"(?P<noun>piece|fragment|core|biopsie)s?(?: of tissue)?"
OUTSIDE = r"(?:outside|except|other than|not|apart from|besides|excluding|beyond|but)"
HAS = r"(?:ha(?:s|ve)|contains?|shows?|holds?|with)"
BY_SIZE = "Pieces are numbered by size, as in “piece 2”."
OF_A_PIECE = ("piece_diameter", "core_length")  # measurements
ONE_AT_A_TIME = "Ask about one region or piece at a time."
LEAST = ("least", "lowest", "fewest", "smallest", "shortest")
EXTREME = rf"(?P<extreme>most|highest|greatest|best|largest|biggest|longest|{'|'.join(LEAST)})"
ORDINALS = {"second": "2", "2nd": "2", "third": "3", "3rd": "3", "fourth": "4", "4th": "4"}


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


THIS_REGION = _pattern(
    r"\s*\b(?:in|within|inside|of|for)\s+(?:(?:this|my|the selected|the current)\s+"
    r"(?:region|selection|roi|view|field(?: of view)?|area)|(?:the\s+)?(?:region|selection|roi|view))\b"
    r"|\s*\bon (?:the )?screen\b"
)
HERE = _pattern(r"\s*\b(?:in\s+)?here\b")
# "Describe this field" and "What am I looking at?" have no preposition.
THIS_FIELD = _pattern(
    r"(?<=\w )(?:this|my|the selected|the current|the) (?:region|selection|roi|view|field(?: of view)?|(?<=this )area)"
    r"(?=\W*$| look| show| in (?:a|one|two|words|detail)\b)"
)
BARE_THIS = _pattern(
    r"\b(?:this|that|looking at|i see|i am seeing)(?: look like| show| (?:for me|please|briefly))?\W*$"
)
NUMBER = r"\s*(?:#|no\.?|number)?\s*(?P<number>\d+)\b(?![.,]\d|\s*(?:%|[cmuµ]m))"
UNKNOWN_REGION = _pattern(rf"\b(?:core|region|roi){NUMBER}")
NUMBERED_PIECE = _pattern(rf"\b(?P<noun>piece|fragment){NUMBER}")
RANKED_PIECE = _pattern(
    rf"\b(?:(?P<ordinal>{'|'.join(ORDINALS)})[ -](?=largest|biggest))?"
    rf"(?P<rank>largest|biggest|larger|smallest|longest|shortest) (?:tissue )?{PIECE}\b(?! (?:length|size|area))"
)
DESCRIBED_PIECE = _pattern(
    rf"\b(?:first|1st|{'|'.join(ORDINALS)}|last|top|bottom|upper|lower|left|right|(?<=the )(?:middle|other|main|"
    rf"(?:long|short|small|thick)(?:er)?|big|bigger|large|little|tiny|thin|thinner|wide|narrow|curved|broken))"
    rf" {PIECE}\b"
)
SEVERAL_PIECES = _pattern(r"\b(?:piece|fragment|core)s \d+\s*(?:,|and|or|to|-)\s*\d")
WHICH_MOST = _pattern(rf"\W*(?:which|what) (?:of the )?{PIECES} (?:{HAS}|is) (?:the )?{EXTREME}\b ?(?P<rest>.*?)[?. ]*")
WHICH = _pattern(
    rf"\W*(?P<asks>which|what|how many|(?:is|are|does|do) (?:there )?(?:at least one|any|some|one|a)) (?:of the )?"
    rf"{PIECES}(?: {HAS}|(?: is| are)?(?= free of| involved| positive| without)) (?P<rest>.*?)[?. ]*"
)
CHOOSING = _pattern(rf"\b(?:in )?(?P<verb>which|rank|sort|order|compare) (?:\w+ ){{0,2}}?{PIECES}\b(?: by| is| {HAS})?")
ALL = _pattern(
    rf"\W*(?:do|does|are|is) (?:all|both|every|each) (?:of )?(?:the )?{PIECES} "
    rf"(?:{HAS} |(?=free of|involved|positive))(?P<rest>.*?)[?. ]*"
)
EACH = _pattern(rf"\s*\b(?:(?:{IN} )?(?:each|every)(?: of the)?|in (?:all|both)(?: of)?(?: the)?|per) {PIECES}\b")
EACH_REGION = _pattern(
    r"\b(?P<word>which|what|how many|each|every|all|any|per|by|across|rank|compare) (?:of )?(?:the )?(?:tumor |tma )?"
    r"(?P<noun>compartment|region|core)(?P<plural>s?)\b"
)
COMPARATIVE = _pattern(r"\b(?:higher|greater|more|denser|larger|(?P<less>lower|less|fewer|smaller))\b")
# What is left of a comparison once its regions are taken out.
COMPARING = _pattern(
    rf"{COMPARATIVE.pattern}|\b(?:than|compared?(?: with| to)?|vs|versus|between)\b\.?"
    r"|(?:,|\b(?:and|or)\b)(?=\W*(?:and|or)?\W*$)"
)


class Place(NamedTuple):
    region: str | None = None
    piece: str | None = None  # its number, or "smallest", "longest" or "shortest"
    on_screen: bool = False
    across: Literal["each", "which", "most", "least"] | None = None  # it is asked of every piece
    among: tuple[str, ...] = ()  # of these regions, in place of the pieces
    obstacle: str = ""  # why the place cannot be found


def read_regions(ontology: Ontology, text: str, regions: Sequence[str]) -> tuple[str, Place]:
    """The text without the region that it names, and that region."""
    named, typed = list[str](), text
    for with_names in (with_compartments, with_cores):
        text, lacking = with_names(text, regions)
        if lacking:
            return typed, Place(obstacle=no_region(lacking, regions))
    for name in sorted(regions, key=len, reverse=True):
        spelled = r"\s*".join(map(re.escape, re.findall(r"\d+|[^\s\d]+", name)))
        if ontology.signal_named(name):  # or "the size of the tumor" would be asked of a region called so
            spelled = rf"(?:region\s+{spelled}|{spelled}\s+region)"
        if _is_left_out(spelled, text):
            return text, Place(obstacle=f"Name a region for the tissue outside {name}, and ask about that.")
        # A name without a number may be an ordinary word, so it needs its "in".
        rest = _without(spelled, text, name, needs_preposition=not name[-1].isdigit())
        if rest != text:
            text = rest
            named.append(name)
    if missing := UNKNOWN_REGION.search(text):
        return text, Place(obstacle=f"There is no region called {missing[0]}. {_offer(regions)} {BY_SIZE}")
    if len(named) < 2:
        return text, Place(region=next(iter(named), None))
    among, rest = tuple(name for name in regions if name in named), " ".join(COMPARING.sub(" ", text).split())
    if not (comparative := COMPARATIVE.search(text)):
        return rest, Place(across="each", among=among)
    subject = re.sub(r"^\W*(?:(?:is|are) )?(?:there |the )?", "", rest, flags=re.IGNORECASE).strip("?. ")
    is_amount = comparative[0].lower() in ("more", "less", "fewer") and not requested(f"What is the {subject}?")
    text = f"How {'many' if subject.endswith('s') else 'much'} {subject}?" if is_amount else f"What is the {subject}?"
    return text, Place(across="least" if comparative["less"] else "most", among=among)


def read_each_region(text: str, place: Place, regions: Sequence[str]) -> tuple[str, Place]:
    """As `read_pieces`, where the question may be put to each compartment, region or core of an array instead."""
    cores, found = [name for name in regions if read_core(name)], EACH_REGION.search(text)
    if place.among or not found or (found["noun"].lower() == "core" and not cores):
        return (text, place) if place.among else read_pieces(text, place)
    word, noun = found["word"].lower(), found["noun"].lower()
    if noun == "region" and word in ("which", "what"):  # that asks for a place, such as the hot spot
        return read_pieces(text, place)
    compartments = [name for name in word_lists().compartments if name in regions and name != "invasive margin"][::-1]
    among = {"core": cores, "region": regions}.get(noun, compartments)
    if not among:
        return text, Place(obstacle=no_region("invasive margin", regions) if noun == "compartment" else _offer(regions))
    lead = {"by": "in each", "across": "in each", "how many": "which"}.get(word, found["word"])
    rest, across = read_pieces(f"{text[: found.start()]}{lead} piece{found['plural']}{text[found.end() :]}", place)
    if across.across and place.region:
        return text, Place(obstacle=ONE_AT_A_TIME)
    return (rest, across._replace(among=tuple(among))) if across.across else read_pieces(text, place)


def read_here(text: str, place: Place, regions: Sequence[str], has_region: bool, has_screen: bool) -> tuple[str, Place]:
    """Take "this region" for the chosen one, or else for what is on the screen."""
    if topic_of(named := THIS_FIELD.sub("the tissue", text)) == "describe" and not THIS_REGION.search(text):
        if named != text:
            text = f"{named.rstrip('?.! ')} in this region"
        elif has_screen and BARE_THIS.search(text) and not (has_region or place.region):
            return text, place._replace(on_screen=True)
    if has_region or place.region:
        return THIS_REGION.sub("", text), place
    if has_screen and (THIS_REGION.search(text) or HERE.search(text)):
        text = HERE.sub("", re.sub(r"(?<=is )here\b", "there", THIS_REGION.sub("", text)))
        return text, place._replace(on_screen=True)
    if THIS_REGION.search(text):
        return text, Place(obstacle=f"No region is chosen. {_offer(regions)}")
    return text, place


def read_pieces(text: str, place: Place) -> tuple[str, Place]:
    """The question as it is put to one piece, and which pieces it is put to."""
    if SEVERAL_PIECES.search(text):
        return text, Place(obstacle=ONE_AT_A_TIME)
    if frame := WHICH_MOST.fullmatch(text):
        extreme = frame["extreme"].lower()
        return _amount_of(frame["rest"], extreme), place._replace(across="least" if extreme in LEAST else "most")
    if frame := ALL.fullmatch(text):
        return _presence_of(frame["rest"]), place._replace(across="each")
    frame = WHICH.fullmatch(text)
    # The number of pieces with tumor is a measurement of its own.
    if frame and not (frame["asks"].lower() == "how many" and requested(text)):
        return _presence_of(frame["rest"]), place._replace(across="which")
    if choosing := CHOOSING.search(text):  # in any other wording, the pieces are listed and the user chooses
        rest = f"{text[: choosing.start()]} {text[choosing.end() :]}".strip(" ?.")
        return f"What is {rest}?", place._replace(across="most" if choosing["verb"].lower() == "rank" else "each")
    if each := EACH.search(text):
        return _put_to_piece(re.escape(each[0].strip()), text, each["noun"]), place._replace(across="each")
    if unclear := DESCRIBED_PIECE.search(text):
        return text, Place(obstacle=f"It is not known which is the “{unclear[0]}”. {BY_SIZE}")
    named = [*NUMBERED_PIECE.finditer(text), *RANKED_PIECE.finditer(text)]
    if not named:
        return text, place
    found, spelled = named[0].groupdict(), re.escape(named[0][0])
    if len(named) > 1 or _is_left_out(spelled, text):
        return text, Place(obstacle=ONE_AT_A_TIME)
    piece = (found.get("number") or ORDINALS.get((found["ordinal"] or "").lower()) or found["rank"]).lower()
    piece = "1" if piece in ("largest", "biggest", "larger") else piece
    return _put_to_piece(spelled, text, found["noun"]), place._replace(piece=piece)


def _put_to_piece(spelled: str, text: str, noun: str) -> str:
    """The piece stays in a question about its own size, which would otherwise be the tumor's."""
    asked = requested(own := re.sub(rf"(?:the )?{spelled}", f"the {noun}", text, count=1))
    is_own = asked and not asked.unused and asked.request.measurements[0] in OF_A_PIECE
    return own if is_own else _without(spelled, text, noun, needs_preposition=False)


def _offer(regions: Sequence[str]) -> str:
    return f"This bank has {listed(regions)}." if regions else "Name one first."


def _is_left_out(spelled: str, text: str) -> bool:
    return bool(re.search(rf"\b{OUTSIDE}\s+(?:(?:{IN}|the)\s+)*{spelled}(?!\w)", text, re.IGNORECASE))


def _without(spelled: str, text: str, noun: str, needs_preposition: bool) -> str:
    """Drop "in piece 2", and read "piece 2" as a subject as "the tissue". A length stays one along a core."""
    is_length = re.search(r"\b(long|length)\b", text.lower()) and re.match("core|piece|frag|biop", noun.lower())
    name = rf"(?:the\s+)?{spelled}(?!\w)"
    if not needs_preposition and re.search(rf"\b(?:is|are|does|describe|summarize) {name}", text, re.IGNORECASE):
        return re.sub(rf"\b{name}", "the core" if is_length else "the tissue", text, count=1, flags=re.IGNORECASE)
    preposition = rf"{IN}\s+" if needs_preposition else rf"(?:{IN}\s+)?"
    rest = re.sub(rf"\s*\b{preposition}{name}", " in the core" if is_length else "", text, flags=re.IGNORECASE)
    return text if rest == text else re.sub(r"\b(is|are)(?=[?.]?$)", r"\1 there", rest).strip()


def _presence_of(subject: str) -> str:
    subject = re.sub(r"^(?:involved|positive)(?: by| for)? ?(.*)", lambda found: found[1] or "tumor", subject)
    return f"Is there {re.sub(r'^(free of|without)', 'no', subject)}?"


def _amount_of(subject: str, extreme: str) -> str:
    """What "the most tumor", "the longest tumor" or "the best for sequencing" compares."""
    subject = f"tumor content {subject}" if subject.startswith("for ") else subject or "tissue"
    if extreme in ("longest", "shortest"):
        wordings = [f"How long is the {subject} in the core?"]
    elif extreme in ("largest", "biggest", "smallest"):
        wordings = [f"What is the {subject}?", f"How large is the {subject}?"]
    elif re.search(r"(?<![iu])s$|foci$|nuclei$", subject):  # a plural
        wordings = [f"What are the {subject}?", f"How many {subject} are there?"]
    else:
        wordings = [f"What is the {subject}?"]
    return next(filter(requested, wordings), f"What is the area of {subject}?")
