"""A short microscopic description of the tissue in a view. It says what the model sees, and never names a disease."""

from collections.abc import Collection, Sequence
from itertools import islice

from ..bank.tissue_map import State
from ..core.map_card import SCORED_UM
from ..evidence.global_record import percent, square_mm
from ..evidence.patterns import NO_PATTERNS
from ..evidence.scope import Scope
from ..evidence.view import EvidenceView
from ..language import Question
from ..measure.worksheet import only_specks
from ..tissue.places import best_places
from ..vocabulary.morphology import Kind, listed, morphology
from .check.evidence import whole
from .check.wording import state_finding
from .clauses import FOCAL, LEAST_PATTERN, Clauses, Zone
from .records import Answer, Evidence

EPITHELIAL = ("glands", "papillae", "squamous_epithelium")
AROUND_UM = 128  # the tumor's own stroma
LEADS_FROM, STRONGLY_SUSPECTED_LEADS_FROM = 0.3, 0.05  # the tumor's share of the tissue
LEAST_LISTED, FEW_FIELDS = 0.03, 0.005  # where shares are given
METHOD = (
    f"These are the tissue network's impressions of fields of {SCORED_UM:g} µm, and a field may show several patterns. "
    "The list of signals says which have earned a status."
)
BLUR = "Only blur that keeps the tissue from being mapped is found, so fine detail may be soft elsewhere too."
NO_DIAGNOSIS = "That is evidence and not a diagnosis, since no model here assesses the tumor's type."


def describe(view: EvidenceView, question: Question) -> Answer | None:
    """None for a bank without patterns, whose summary is all that it can say."""
    clauses, topic = Clauses(view), question.topic
    if not view.patterns.names or not view.patterns.usable.any():
        return None
    if topic in ("growth", "type"):
        text = _growth(clauses, question)
    elif topic == "stroma":
        text = _of_stroma(clauses)
    elif topic in ("infiltrate", "artifact"):
        text = _shares(clauses, clauses.tissue, morphology().of_kind(topic)[:3], topic, least=FEW_FIELDS)
    elif topic == "tumor":
        text = _of_tumor(clauses) if clauses.tumor.squares.any() else state_finding(view, view.findings["tumor"])
    else:
        text = _of_all(clauses)
    return as_answer(clauses, question, text, f"{METHOD} {view.record.summary}")


def describe_focus(view: EvidenceView, question: Question) -> Answer:
    scope, record = Scope(view), view.record
    if not (area := record.excluded_mm2.get(State.BLUR.name.lower())):
        text = "No tissue was found out of focus."
        return Answer(question=question.text, answer=text, details=BLUR, evidence=(whole(view, text),))
    text = f"Out of focus, and not judged: {percent(area / record.tissue_mm2)} of the tissue ({square_mm(area)})."
    box = best_places(scope.cut(scope.map.in_states(State.BLUR)).astype("float32"), view.grid, 1)[0].box
    worst = Evidence(level="patch", id=f"look-blur-{box.x}-{box.y}", box=box, description="The most blurred place.")
    return Answer(question=question.text, answer=text, details=BLUR, evidence=(worst,))


def with_patterns(view: EvidenceView, question: Question, given: Answer) -> Answer:
    """An answer that declines the tumor's type or growth, with what its patterns do show, or why there are none."""
    if not view.patterns.names and view.settings.stain.is_he:
        if given.declined and not given.concepts:  # the question was understood, though it names no concept
            return given.as_declined(NO_PATTERNS)
        return given.updated(details=f"{NO_PATTERNS} {given.details}".strip())
    clauses = Clauses(view)
    if not (given.declined and view.patterns.names and clauses.has_real_tumor):
        return given
    text = f"Cannot tell. Nothing here has assessed that. {_shares(clauses, clauses.tumor, _asked_for(question))}"
    said = as_answer(clauses, question, text, f"{METHOD} {given.reason} {given.details}")
    evidence = said.evidence + given.evidence
    return given.updated(answer=text, details=said.details, clauses=said.clauses, evidence=evidence)


def as_answer(clauses: Clauses, question: Question, text: str, method: str) -> Answer:
    view, made = clauses.view, clauses.made
    is_open = view.findings["tumor"].status == "unknown" and any("suspected tumor" in one.basis for one in made)
    basis = f"It rests on {listed(list(dict.fromkeys(one.basis for one in made)))}." if made else ""
    return Answer(
        question=question.text,
        answer=text,
        details=f"{basis} {method}".strip(),
        concepts=question.concepts,
        signals={one.signal: view.findings[one.signal].status for one in made if one.signal},
        clauses=tuple(made),
        evidence=clauses.evidence or (whole(view, text),),
        settled_by_tumor_word=is_open,
    )


def _first(shares: dict[str, float], count: int) -> dict[str, float]:
    return dict(islice(shares.items(), count))


def around(clauses: Clauses, zone: Zone) -> Zone:
    near = clauses.view.grid.near(zone.squares, AROUND_UM) & clauses.tissue.squares & ~zone.squares
    return Zone(f"the tissue beside {zone.name}", near)


def _setting(clauses: Clauses, zone: Zone) -> str:
    """Its stroma and its infiltrate."""
    stroma = _first(clauses.seen(zone, "stroma"), 1)
    if not stroma and (share := clauses.seen(zone, "tissue").get("stroma")):
        stroma = {"stroma": share}
    kinds, infiltrate = clauses.by_extent(zone, stroma), clauses.by_extent(zone, clauses.seen(zone, "infiltrate"))
    lead = "with" if any(one.startswith("focal") for one in kinds) else "in"
    return "".join([f", {lead} {kinds[0]}" if kinds else "", f", with {listed(infiltrate)}" if infiltrate else ""])


def _of_tumor(clauses: Clauses) -> str:
    tumor, tissue = clauses.tumor, clauses.tissue
    share = percent(clauses.share(tumor.squares, tissue))
    subject = clauses.add(tumor.name.capitalize(), "tumor", f"{tumor.name} in {share} of the tissue", tumor)
    seen = clauses.by_extent(tumor, _first(clauses.seen(tumor, "architecture"), 3))
    looks = f"looks like {listed(seen)}" if seen else "shows no pattern clearly"
    nuclei = "".join(f", with {one}" for one in clauses.tumor_nuclei())
    return f"{subject}, {share} of the tissue, {looks}{nuclei}{_setting(clauses, around(clauses, tumor))}."


def _of_all(clauses: Clauses) -> str:
    view, tumor, tissue = clauses.view, clauses.tumor, clauses.tissue
    share, call = clauses.share(tumor.squares, tissue), view.tumor_call
    is_strong = view.findings["tumor"].status == "present" or (call and call.status == "present")
    leads = share >= (STRONGLY_SUSPECTED_LEADS_FROM if is_strong else LEADS_FROM)
    first = _of_tumor(clauses) if leads else _of_tissue(clauses, tissue)
    also = _away_from_tumor(clauses) if leads else []
    others = clauses.seen(tissue, "tissue", "stroma", "infiltrate", "structure", "artifact")
    others = others if leads else others | clauses.seen(tissue, "architecture")
    named = {one.signal for one in clauses.made}
    # A pattern says more than the class that it lies in.
    named |= {"stroma"} if not set(morphology().of_kind("stroma")).isdisjoint({*named, *others}) else set()
    named |= {"normal_epithelium"} if also or not (leads or {*named, *others}.isdisjoint(EPITHELIAL)) else set()
    left = {name: one for name, one in sorted(others.items(), key=lambda item: -item[1]) if name not in named}
    also += clauses.by_extent(tissue, _first(left, 4), "extensive {}")
    sees = [f"also sees {listed(also)}"] if also else []
    if share and not leads:
        verb = "maps" if view.findings["tumor"].status == "present" else "suspects"
        basis = f"{tumor.name} in {percent(share)} of the tissue"
        sees.append(clauses.add(f"{verb} tumor in {percent(share)} of the tissue", "tumor", basis, tumor))
    parts = [f"the model {', and '.join(sees)}"] if sees else []
    if entered := _entered(clauses):
        parts.append(f"you have found {listed(entered)}")
    second = "; ".join(parts)
    return f"{first} {second[0].upper()}{second[1:]}." if second else first


def _away_from_tumor(clauses: Clauses) -> list[str]:
    """The architecture of the other tissue. A field beside the tumor would take the tumor's."""
    tissue, near = clauses.tissue, clauses.view.grid.near(clauses.tumor.squares, AROUND_UM)
    apart = Zone("the tissue away from the tumor", tissue.squares & ~near)
    enough = LEAST_LISTED / max(clauses.share(apart.squares, tissue), LEAST_LISTED)
    seen = clauses.seen(apart, "architecture", least=max(enough, LEAST_PATTERN))
    return [clauses.name(name, apart, share, "{} elsewhere") for name, share in _first(seen, 2).items()]


def _of_tissue(clauses: Clauses, tissue: Zone) -> str:
    seen = _first(clauses.seen(tissue, "architecture"), 3)
    kinds = clauses.seen(tissue, "tissue", "stroma", "infiltrate")
    if max(seen.values(), default=0) >= max(FOCAL, max(kinds.values(), default=0) / 2):
        return f"The tissue looks like {listed(clauses.by_extent(tissue, seen))}{_setting(clauses, tissue)}."
    if any(kinds.get(name, 0) > kinds.get("stroma", 0) / 2 for name in morphology().of_kind("stroma")):
        kinds.pop("stroma", None)
    if not kinds:
        return "The model recognizes no pattern in this tissue."
    return f"The tissue looks like {listed(clauses.by_extent(tissue, _first(kinds, 3)))}."


def _entered(clauses: Clauses) -> list[str]:
    """What the user has found, and the description has not named yet."""
    view, named = clauses.view, {"tumor", *(one.signal for one in clauses.made)}
    words = []
    for name, found in view.findings.items():
        if found.by_user and found.status == "present" and name not in (*named, *view.built_map.classes):
            words.append(label := view.label(name).lower())
            if found.evidence:
                clauses.add(label, name, f"your finding of {label}", clauses.tissue, found.evidence[0])
    return words


def _asked_for(question: Question) -> list[str]:
    named = [name for name in question.signals if name in morphology().of_kind("architecture")]
    return named if question.topic == "growth" else ["squamous_epithelium", "glands"]


def _unseen(view: EvidenceView, asked: Sequence[str], seen: Collection[str]) -> str:
    """The end of a sentence. That the model does not see a pattern is no evidence, unless it has earned `absent`."""
    lacking = {morphology().says(name): view.findings[name].status == "absent" for name in asked if name not in seen}
    absent, unknown = ([words for words in lacking if lacking[words] == wanted] for wanted in (True, False))
    ending = f", which does not rule out {listed(unknown, 'or')}" if unknown else ""
    return f"{ending}; there is no sign of {listed(absent, 'or')}." if absent else f"{ending}."


def _shares(clauses: Clauses, zone: Zone, asked: Sequence[str], *kinds: Kind, least: float = LEAST_LISTED) -> str:
    """What the model sees in a zone. `asked` are the patterns to speak of also where it sees none."""
    kinds = kinds or ("architecture",)
    seen = clauses.seen(zone, *kinds, least=least)
    noun = kinds[0] if len(kinds) == 1 else "pattern"
    sees = f"{listed(clauses.with_shares(zone, seen))} of" if seen else f"no clear {noun} in"
    return f"The model sees {sees} {zone.name}{_unseen(clauses.view, asked, seen)}"


def _growth(clauses: Clauses, question: Question) -> str:
    view, tumor, asked = clauses.view, clauses.tumor, _asked_for(question)
    if not clauses.has_real_tumor:
        return f"{only_specks(clauses.view) or 'No tumor is mapped here.'} {_shares(clauses, clauses.tissue, asked)}"
    if question.topic != "type":
        return _shares(clauses, tumor, asked)
    kinds = (name for name in view.findings if "tumor" in view.ontology.lineage(name)[1:])
    entered = [view.label(name).lower() for name in kinds if view.findings[name].status == "present"]
    return f"{_shares(clauses, tumor, asked)} {f'It is on record as {listed(entered)}.' if entered else NO_DIAGNOSIS}"


def _of_stroma(clauses: Clauses) -> str:
    zone = Zone("the stroma", clauses.mask("stroma"))
    if not (share := clauses.share(zone.squares, clauses.tissue)):
        return "No stroma is mapped here."
    subject = clauses.add("Stroma", "stroma", f"stroma in {percent(share)} of the tissue", clauses.tissue)
    asked = [] if clauses.seen(zone, "stroma", least=LEAST_LISTED) else morphology().of_kind("stroma")
    seen = _shares(clauses, zone, asked, "stroma", "infiltrate", "structure")
    return f"{subject} is mapped in {percent(share)} of the tissue. {seen}"
