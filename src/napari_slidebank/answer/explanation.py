"""The answer to "Why?": the features behind a finding, or behind the last answer."""

from ..evidence.global_record import percent, square_mm
from ..evidence.view import EvidenceView
from ..language import Claim, Question
from ..language.units import named_signals
from ..vocabulary.morphology import listed
from .brief import MOST_SENTENCES, sentences, shortened
from .check import places_to_look, state
from .clauses import Clauses, Zone
from .description import around, as_answer
from .records import Answer

DISTINCTIVE = 1.5  # how much commoner than in the other tissue a pattern must be
NO_REASONS = "The network gives no reasons of its own, so these are the features that go with its map."
VERDICTS = ("Cannot tell.", "Yes.", "No.")
NOTHING_ASKED = "No question has been asked yet, so there is no answer to explain."


def explain(view: EvidenceView, question: Question, previous: Answer | None) -> Answer | None:
    """None if it asks why of something that neither the map nor the last answer speaks of."""
    named, concept = question.signals, question.concept
    if question.topic == "why_of":
        is_plain = named and not question.is_measured and not (concept and set(named).isdisjoint(concept.signals))
        if is_plain and all(name in view.extents for name in named):
            return _of_signal(view, question, next((name for name in named if name != "tumor"), "tumor"))
        if not previous or {*question.concepts[:1], *named}.isdisjoint({*previous.concepts, *previous.signals}):
            return None
    if not previous:
        return Answer(question=question.text).as_declined(NOTHING_ASKED)
    signal = _subject(view, previous) if previous.examiner in ("measured", "panel") else None
    return _of_signal(view, question, signal) if signal else shortened(_of_answer(question, previous))


def _subject(view: EvidenceView, answer: Answer) -> str | None:
    """The one mapped signal that an answer was about, unless that gave a measurement or a description."""
    if answer.explains or answer.measurements or answer.clauses:
        return answer.explains
    asked = answer.read_as or answer.question
    signal, *others = {claim.finding for claim in answer.claims} or named_signals(view.ontology, asked) or [""]
    concept = view.ontology.concepts.get(next(iter(answer.concepts), ""))
    own = concept.signals if concept else []
    # "What type of tumor is it?" names tumor, and is about something else.
    is_asked = answer.claims or (signal in own and (signal != "tumor" or len(own) == 1))
    return signal if is_asked and not others and signal in view.extents else None


def _of_answer(question: Question, previous: Answer) -> Answer:
    """Its own grounds, brought forward from its details."""
    grounds = [previous.reason or "", *(claim.details for claim in previous.claims), previous.details, previous.answer]
    said = [one for one in sentences(*grounds[bool(previous.clauses) :]) if one not in VERDICTS] or [previous.answer]
    count = 1 if previous.clauses else MOST_SENTENCES
    text, kept = " ".join(said[:count]), previous.model_dump(include={"concepts", "signals", "caliper", "measurements"})
    clauses = tuple(one.model_copy(update={"text": one.basis}) for one in previous.clauses if one.basis in text)
    return Answer(
        question=question.text,
        answer=text,
        details=" ".join(said[count:]),
        provisional=previous.provisional and not previous.declined,
        clauses=clauses,
        evidence=previous.evidence,
        **kept,
    )


def _of_signal(view: EvidenceView, question: Question, signal: str) -> Answer:
    clauses, found, label = Clauses(view), view.findings[signal], view.label(signal).lower()
    zone = clauses.tumor if signal == "tumor" else Zone(f"the {label}", clauses.mask(signal))
    stated, call = state(view, Claim(signal=signal)), view.calls.get(signal)
    looks_like = view.ontology.signals[signal].looks_like
    best = f"its best field scores {call.best:.2f} of 1" if call else ""
    if found.status == "absent" or found.impression == "none_seen" or not zone.squares.any():
        why = "" if found.by_user or not call else f"The network looks for {looks_like}, and {best}."
        text = " ".join(sentences(sentences(stated.reason)[0], why or stated.reason)[:2])
        answer = as_answer(clauses, question, text, f"{stated.reason} {stated.details}")
        return answer.updated(evidence=stated.evidence or places_to_look(view, [signal]), explains=signal)
    area = square_mm(int(zone.squares.sum()) * view.grid.square_mm2)
    verb = "maps" if found.status == "present" else "suspects"
    lead = "You said that it is there, and the map has" if found.by_user else f"The network {verb}"
    place = clauses.add(f"{label} in {area}", signal, f"{label} in {area}", zone, next(iter(found.evidence), None))
    if signal == "tumor":
        features = _features(clauses, zone, signal)
        text = f"{lead} {place}" + (f", where it sees {listed(features)}." if features else ".")
        text += " Benign tissue can look the same, so check these patches." if found.status != "present" else ""
    else:
        text = f"{lead} {place}, by its likeness to {looks_like}" + (f"; {best}." if best else ".")
        text += f" There the model sees {listed(features)}." if (features := _features(clauses, zone, signal)) else ""
    answer = as_answer(clauses, question, text, f"{NO_REASONS} {stated.details}")
    return answer.updated(explains=signal, settled_by_tumor_word=signal == "tumor" and found.status == "unknown")


def _features(clauses: Clauses, zone: Zone, signal: str) -> list[str]:
    """What sets some tissue apart from the rest of the view."""
    rest = Zone("the rest", clauses.tissue.squares & ~zone.squares)
    elsewhere, features = clauses.patterns.shares(rest.squares), list[str]()
    for name, share in clauses.seen(zone, "architecture").items():
        if name != signal and (share >= DISTINCTIVE * elsewhere[name] or (signal == "tumor" and not features)):
            wording = f"{{}} ({percent(share)} of it, {percent(elsewhere[name])} of the rest)"
            features.append(clauses.name(name, zone, share, wording))
    if own := clauses.nuclear_width(zone.squares):
        other = clauses.nuclear_width(rest.squares)
        text = f"nuclei about {own[0]} across" + (f" ({other[0]} in the rest)" if other else "")
        features.append(clauses.add(text, None, f"the median width of {own[1]:,} nuclei", zone))
    if signal == "tumor" and (share := clauses.seen(beside := around(clauses, zone), "stroma").get("desmoplasia", 0)):
        features.append(clauses.name("desmoplasia", beside, share, "{} beside it"))
    return features
