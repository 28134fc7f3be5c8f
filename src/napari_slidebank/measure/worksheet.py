"""A grade as a worksheet: measurements propose each part's score, the user confirms it, and the grade follows."""

from collections.abc import Iterable, Iterator, Mapping

import shapely

from ..analyzers.mitoses import figures
from ..analyzers.running import analyze_unasked
from ..bank.records import Record
from ..bank.work import Grading, Region, Score
from ..core.errors import SlideBankError
from ..core.progress import Monitor
from ..evidence.amounts import Shown
from ..evidence.bank import Bank
from ..evidence.global_record import percent
from ..evidence.grading import Confirmed, confirmed_parts, confirmed_scheme, confirmed_scores, graded_tissue
from ..evidence.scope import cached
from ..evidence.view import EvidenceView
from ..vocabulary import definitions
from ..vocabulary.grades import SCORES, Rule, SchemePart, scheme_in, scheme_named, schemes
from ..vocabulary.morphology import listed
from .measuring import UNDECIDED, measure
from .records import Measurement

NO_TUMOR = "There is no tumor here, so there is nothing to grade."
TOO_LITTLE = "That is too little to grade, unless you say that it is tumor."
MOST_FIELDS, FIGURE_UM = 6, 48
Scores = Mapping[str, object] | Iterable[tuple[str, object]]  # by part, as the user types them


class WorksheetPart(Record):
    name: str
    label: str
    score: int | None  # the user's, or else the proposed one
    by_user: bool = False
    proposed: int | None = None
    basis: str = ""  # what was measured, as a clause
    reason: str | None = None  # why no score is proposed
    warning: str = ""  # why the score needs another look
    details: str = ""  # the method and its caveats
    measurements: tuple[str, ...] = ()
    evidence: tuple[Shown, ...] = ()  # the deciding fields

    @property
    def sentence(self) -> str:
        basis = self.basis and f"{self.basis[0].upper()}{self.basis[1:]}."
        return " ".join(filter(None, [basis, self.reason, self.warning]))


class Worksheet(Record):
    scheme: str
    region: str | None
    grade: int | None  # None unless every part has a score
    total: int | None
    provisional: bool  # until the user has confirmed every part
    parts: tuple[WorksheetPart, ...]
    sentence: str
    note: str = ""
    source: str


def only_specks(view: EvidenceView) -> str:
    """A sentence, where there is no tumor but a little that is suspected."""
    record = view.record
    if not record.suspicious_mm2 or record.suspects_more_than_specks or view.findings["tumor"].status == "present":
        return ""
    return f"Tumor is suspected in {percent(record.suspicious_mm2 / record.tissue_mm2)} of the tissue."


def worksheet(view: EvidenceView, name: str) -> Worksheet:
    return cached(view, ("worksheet", name), lambda: _worksheet(view, name))


def _worksheet(view: EvidenceView, name: str) -> Worksheet:
    scheme, confirmed, tumor = schemes()[name], confirmed_parts(view, name), view.findings["tumor"]
    parts = [
        WorksheetPart(name=key, label=part.label, score=None, reason=NO_TUMOR)
        if tumor.status == "absent"
        else _with_confirmed(_proposal(view, key, part), confirmed.get(key))
        for key, part in scheme.parts.items()
    ]
    scores, is_confirmed = {part.name: part.score for part in parts}, all(part.by_user for part in parts)
    if not (grade := scheme.grade(scores)):
        lacking = listed([part.label.lower() for part in parts if not part.score])
        sentence = NO_TUMOR if tumor.status == "absent" else f"{scheme.label}: none without a score for {lacking}."
    else:
        sentence = f"{scheme.describe(scores)}, {'as you confirmed it' if is_confirmed else 'provisional'}."
        sentence = f"If this is tumor: {sentence}" if tumor.status == "unknown" and not is_confirmed else sentence
    notes = [UNDECIDED] if tumor.status == "unknown" else []
    return Worksheet(
        scheme=name,
        region=view.region and view.region.name,
        grade=grade,
        total=grade and sum(part.score or 0 for part in parts),
        provisional=not is_confirmed,
        parts=tuple(parts),
        sentence=sentence,
        note=" ".join([*notes, *_other_grades(view, name)]),
        source=f"For {scheme.meant_for}. {scheme.source}",
    )


def _other_grades(view: EvidenceView, name: str) -> Iterator[str]:
    """Those of other tissue, also where its region has since been redrawn or the build has been widened."""
    places = {one.geometry: one.name for one in view.regions.values()}
    places[graded_tissue(view.whole)] = "the whole slide"
    graded = dict.fromkeys(step.within for step in view.work.steps if isinstance(step, Grading))
    for within in (one for one in graded if one != graded_tissue(view)):
        place = places.get(within, "an earlier region")
        other = view.within(Region(name=place, geometry=within) if within else None)
        if said := schemes()[name].describe(confirmed_scores(other, name)):
            yield f"For {place} you confirmed {said}."


def _proposal(view: EvidenceView, name: str, part: SchemePart) -> WorksheetPart:
    every = [(rule, measure(view, rule.measurement)) for rule in part.measured_by]
    known = [(rule, found) for rule, found in every if found.value is not None]
    score = max((_score(rule, found, found.value or 0) for rule, found in known), default=None)
    reason = None if score == SCORES[-1] else next((found.reason for _, found in every if found.reason), None)
    if view.findings["tumor"].status == "unknown" and view.findings["tumor"].impression != "suspected":
        known, reason = [], UNDECIDED  # a count in any tissue is no tumor's
    elif little := only_specks(view):
        reason = f"{little} {TOO_LITTLE}"
    score = None if reason else score
    basis = " and ".join(rule.says.format(value=one.value_text) for rule, one in known)
    ranges = [[_score(rule, one, end) for end in one.interval or (one.value or 0,) * 2] for rule, one in known]
    others = sorted({max(ends) for ends in zip(*ranges, strict=True)} - {score}) if score else []
    warnings = [f"Its interval also allows a score of {' or '.join(map(str, others))}."] if others else []
    if any(found.provisional and found.name == "mitotic_count" for _, found in known):
        basis += " before review"
        warnings.append("Candidates count until you have scanned all the tumor and reviewed them; many are no mitoses.")
    texts = [text for _, found in known for text in (f"{found.label}: {found.text}.", found.method, found.caveat)]
    fields = [field for fields in zip(*(_fields(view, found) for _, found in known), strict=False) for field in fields]
    return WorksheetPart(
        name=name,
        label=part.label,
        score=score,
        proposed=score,
        basis=basis,
        reason=reason,
        warning=" ".join(warnings),
        details=" ".join(dict.fromkeys(filter(None, [*texts, part.caveat if known else ""]))),
        measurements=tuple(found.name for _, found in every),
        evidence=tuple({field.box: field for field in fields}.values())[:MOST_FIELDS],
    )


def _score(rule: Rule, found: Measurement, value: float) -> int:
    return rule.score(round(value) if found.unit == "%" else value)  # as it is shown


def _fields(view: EvidenceView, found: Measurement) -> list[Shown]:
    """Of a mitotic count, the figures that it counts, and then its hot spot."""
    if found.name != "mitotic_count":
        return list(found.evidence)
    counted = [one for one in figures(view) if one.in_hot_spot and (one.status == "confirmed" or one.awaits_review)]
    labels = {"confirmed": "Confirmed figure", "candidate": "Candidate figure, not yet reviewed"}
    return [
        Shown.of("field", labels[one.status], shapely.box(*view.grid.box_around(one.point, FIGURE_UM).edges))
        for one in counted[: MOST_FIELDS - 1]
    ] + list(found.evidence)


def _with_confirmed(part: WorksheetPart, confirmed: Confirmed | None) -> WorksheetPart:
    """The user's score outlasts edits and rebuilds, with a warning if those now propose another."""
    if not confirmed:
        return part
    has_moved = part.proposed not in (None, confirmed.proposed, confirmed.score)
    warning = f"The measurements have changed since you confirmed it, and now propose {part.proposed}."
    return part.model_copy(update={"score": confirmed.score, "by_user": True, "warning": warning if has_moved else ""})


def settled_scheme(view: EvidenceView) -> str | None:
    """The one that the user has begun on this slide, or else that of its organ."""
    return confirmed_scheme(view) or confirmed_scheme(view.whole) or scheme_in(view.settings.organ or "")


def confirm_parts(bank: Bank, name: str, typed: Iterable[tuple[str, object]]) -> None:
    """As one step of the user's. A score of None takes theirs back. If any is refused, none is stored."""
    scheme, view, scores = schemes()[name], bank.view, dict[str, Score | None]()
    allowed: dict[str, Score | None] = {"1": 1, "2": 2, "3": 3, "none": None}
    for part, score in ((scheme.part_named(part), str(score).strip().lower()) for part, score in typed):
        if score not in allowed:
            raise SlideBankError(f"The score of {part} is 1, 2 or 3, or none to take yours back, not {score[:20]!r}.")
        if scores.setdefault(part, allowed[score]) != allowed[score]:
            raise SlideBankError(f"{part} is given two different scores.")
    if any(scores.values()) and view.findings["tumor"].status == "absent":
        raise SlideBankError("There is no tumor here to grade; say first that there is.")
    standing = confirmed_scores(view, name)
    proposed = {part.name: part.proposed for part in worksheet(view, name).parts if part.name in scores}
    warned = any(part.warning for part in worksheet(view, name).parts if part.by_user and part.name in scores)
    if warned or any(standing.get(part) != score for part, score in scores.items()):
        bank.store.add_step(Grading(scheme=name, scores=scores, proposed=proposed, within=graded_tissue(view)))


def grade(bank: Bank, scheme: str, confirm: Scores, monitor: Monitor) -> Worksheet:
    """Take the user's scores, and look for the objects that the other parts count, such as mitoses."""
    name, obstacles = scheme_named(scheme), dict[str, str]()
    confirm_parts(bank, name, confirm.items() if isinstance(confirm, Mapping) else confirm)
    tumor = bank.view.findings["tumor"]
    has_tumor = tumor.status == "present" or (tumor.impression == "suspected" and not only_specks(bank.view))
    for part in worksheet(bank.view, name).parts:
        if not part.by_user and has_tumor:
            obstacles[part.name] = analyze_unasked(bank, [definitions()[one] for one in part.measurements], monitor)
    found = worksheet(bank.view, name)
    parts = (
        part.model_copy(update={"reason": obstacles[part.name]}) if part.reason and obstacles.get(part.name) else part
        for part in found.parts
    )
    return found.model_copy(update={"parts": tuple(parts)})
