"""The one way from a question as it is typed to what it asks."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ..vocabulary.measurements import definitions
from ..vocabulary.ontology import TUMOR, Concept, Ontology
from ..vocabulary.stains import Stain, default_stain
from ..vocabulary.words import Refusal
from .claim import Claim
from .forms import Topic, asked_part, is_yes_no, topic_of
from .markers import asks_category, aspects_asked, marker_of, refusal_on, untyped_cells, with_stain
from .places import Place, read_each_region, read_here, read_regions
from .requests import ParsedRequest
from .router import route
from .spelling import correct_spelling
from .subjects import COMPLEMENT, amounts_asked, as_typed_in, in_known_words, refusal_of, requested, unused_words
from .units import all_units, named_signals, ranks

SHARES = "tissue_composition"  # a concept
ASKS_WHERE = re.compile(r"\b(where|locat\w+|coordinates)\b", re.IGNORECASE)
INVASION = re.compile(r"\b(invade[ds]?|invading|invasion|infiltrated)\b", re.IGNORECASE)
# The forms of a question that leans on the one before.
AGAIN = r"\W*(?:and|what about|how about|same|now)?\W*"
ANOTHER = r"\W*(?:and|what about|how about)\s+(?:the\s+)?(\w[\w ]*?)\W*"
WHERE = "Where is the {}?"
WORDINGS = {
    WHERE: r"where(?:\s+is\s+(?:it|that)|\s+are\s+they|\s+exactly)?|show\s+me(?:\s+where)?",
    "What percentage is {}?": r"what\s+(?:percent(?:age)?|%|share|fraction|proportion)(?:\s+is\s+(?:it|that))?",
    "How many {} are there?": r"how\s+many(?:\s+are\s+there)?",
    "How much {} is there?": r"how\s+much(?:\s+of\s+it)?(?:\s+is\s+there)?",
    "How large is the {}?": r"how\s+(?:big|large)(?:\s+is\s+it)?",
}


@dataclass(frozen=True)
class Context:
    """What gives a question's words their meaning on one slide."""

    regions: Sequence[str] = ()
    mapped: Collection[str] = ()  # the signals on its map, the user's own among them
    has_region: bool = False  # one is chosen
    has_screen: bool = False  # a part of the slide is on the screen
    stain: Stain = field(default_factory=default_stain)
    marker: str | None = None
    previous: tuple[str, str] | None = None  # the last question and its answer


@dataclass(frozen=True)
class Question:
    text: str  # standing alone, with slips corrected and without its place
    read_as: str  # the same, for the user
    options: tuple[str, ...]  # as given, in canonical order
    is_closed: bool  # yes or no answers it
    concepts: tuple[str, ...]
    concept: Concept | None  # the first of them
    signals: tuple[str, ...]  # those that it names
    request: ParsedRequest | None  # the listed measurements that it asks for
    amounts: tuple[Claim, ...]  # those, or else the size or the shares that it asks for
    rank: str | None  # it asks for the `dominant` or the `rarest` tissue
    is_complement: bool  # it asks how much is not a tissue
    asks_where: bool
    asks_invasion: bool
    asks_category: bool  # a clinical score of an immunostain
    staining: tuple[str, ...]  # the aspects of an immunostain's result that it asks for
    unused: str  # the words that none of the above stands for
    topic: Topic | None  # what it asks to have described or explained
    refusal: Refusal | None  # why no map of one section can answer it
    place: Place
    is_follow_up: bool
    previous: tuple[str, str] | None

    @property
    def is_measured(self) -> bool:
        """A number answers it, and no examiner's impression."""
        return bool(self.request or (self.concept and self.concept.measurement))

    @property
    def is_plain(self) -> bool:
        """It is about one place that exists, and about something that a section can show."""
        return not (self.refusal or self.asks_category or self.place.obstacle or self.place.across)

    @property
    def choices(self) -> tuple[str, ...]:
        """What is voted on. An open question has none."""
        return self.options or (("no", "yes") if self.is_closed else ())


def parse_question(
    ontology: Ontology, typed: str, options: Sequence[str] = (), context: Context = Context(), most_concepts: int = 3
) -> Question:
    text, read_as, place, is_follow_up = _resolve_context(ontology, correct_spelling(ontology, typed.strip()), context)
    options = tuple(sorted({one for one in options if one.strip()}, key=lambda one: (one.casefold(), one)))
    concepts, request, asked = tuple(route(ontology, text, options, most_concepts)), requested(text), asked_part(text)
    concept, signals = ontology.concepts[concepts[0]] if concepts else None, named_signals(ontology, asked)
    if request and not request.unused and not definitions()[request.request.measurements[0]].is_for_he:
        request = request._replace(unused=untyped_cells(asked, marker_of(typed, context.stain, context.marker)))
    if SHARES in concepts and signals and set(signals) <= set(context.mapped) and concept and not concept.decline:
        concepts = tuple(sorted(concepts, key=lambda name: not ontology.concepts[name].measurement))
        concept = ontology.concepts[concepts[0]]  # which measures a user's class too, though it lists none
    topic, refusal = topic_of(asked), refusal_on(context.stain, asked)
    is_category = not refusal and asks_category(ontology, typed, context.stain, context.marker, options)
    is_other = refusal or refusal_of(text) or is_category or options or place.obstacle or place.across
    request = None if refusal else request
    return Question(
        text=text,
        read_as=read_as,
        options=options,
        is_closed=is_yes_no(text) and (not request or request.is_stated),
        concepts=concepts,
        concept=concept,
        signals=tuple(signals),
        request=request,
        amounts=tuple(request.claims if request else amounts_asked(ontology, asked, concepts, signals)),
        rank=ranks(ontology, asked),
        is_complement=bool(COMPLEMENT.search(asked)),
        asks_where=bool(ASKS_WHERE.search(asked)),
        asks_invasion=bool(INVASION.search(text)),
        asks_category=is_category,
        staining=() if is_other else aspects_asked(ontology, asked, context.stain),
        unused=as_typed_in(text, request.unused if request else unused_words(ontology, text)),
        topic=topic,
        refusal=None if request else refusal or refusal_of(text) or (concept.decline if concept else None),
        place=place,
        is_follow_up=is_follow_up or topic == "why",
        previous=context.previous,
    )


def _resolve_context(ontology: Ontology, text: str, context: Context) -> tuple[str, str, Place, bool]:
    """A question about every piece is shown whole, since it is not answered in any one place."""
    text, place = read_regions(ontology, text, context.regions)
    text = with_stain(in_known_words(text), context.stain, context.marker)
    if not place.obstacle:
        text, place = read_here(text, place, context.regions, context.has_region, context.has_screen)
    of_piece, place = (text, place) if place.obstacle else read_each_region(text, place, context.regions)
    of_piece = with_stain(of_piece, context.stain, context.marker) if place.across else of_piece
    whole = complete_follow_up(ontology, of_piece, context.previous[0], any(place)) if context.previous else None
    if whole and not place.obstacle:
        if place.across and not place.among:
            whole = f"{whole.rstrip('?')} in each piece?"
        text, (of_piece, place) = whole, read_each_region(whole, place, context.regions)
    return of_piece, text if place.across or place.obstacle else of_piece, place, bool(whole)


def complete_follow_up(ontology: Ontology, text: str, before: str, has_place: bool) -> str | None:
    """The question in full, or None if it stands alone. `text` is without its place: "And in core 2?" is "And?"."""
    if has_place and re.fullmatch(AGAIN, text, re.IGNORECASE):
        return before
    subjects, another = named_signals(ontology, before), re.fullmatch(ANOTHER, text, re.IGNORECASE)
    if another and len(subjects) == 1 and ontology.signal_named(another[1]):
        unit = next(one for one in all_units(ontology, before) if one.name == subjects[0])
        return f"{before[: unit.start]}{another[1]}{before[unit.end :]}"
    for wording, typed in WORDINGS.items():
        if not re.fullmatch(rf"\W*(?:and\s+)?(?:{typed})\W*", text, re.IGNORECASE):
            continue
        if wording == WHERE and (asked := requested(before)):
            signal = asked.claims[0].signal
            return WHERE.format(ontology.label_of(signal).lower()) if signal else before
        if subjects == [TUMOR] and "many" in wording:
            return wording.format("tumor foci")
        if len(subjects) == 1:
            return wording.format(ontology.label_of(subjects[0]).lower())
    return None
