"""Answers from the grading worksheet. A provisional score is given, but it chooses no option."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ..evidence.grading import ON_WORKSHEET, confirmed_scheme
from ..evidence.view import EvidenceView
from ..language import Question
from ..language.grades import GradeQuestion, are_totals, named_levels, read_grade_question
from ..measure.worksheet import NO_TUMOR, TOO_LITTLE, Worksheet, WorksheetPart, only_specks, settled_scheme, worksheet
from ..vocabulary.grades import Level, schemes
from ..vocabulary.words import word_lists, words_of
from .check import Evidence
from .looking import look_evidence
from .records import Answer

ASKS_MORE = "The worksheet grades the invasive tumor, and that asks about something else."
TO_CONFIRM = "Look at the deciding fields, and confirm or change each part on the worksheet (`slidebank grade`)."


def answer_on_grade(view: EvidenceView, question: Question, force: bool, blank: Answer) -> Answer | None:
    """None for any other question, and where the user has entered that finding by another way."""
    asked = read_grade_question(view.ontology, question)
    if not asked or (question.request and question.request.has_number and not asked.asks_score):
        return None
    if asked.asks_more:  # or an option such as "grade 3" would be weighed as if it were about the tumor
        is_open = not question.is_closed and question.concepts[:1] in (("tumor_grade",), ("nuclear_pleomorphism",))
        return blank.as_declined(ASKS_MORE) if is_open and confirmed_scheme(view) and not force else None
    name = asked.scheme or settled_scheme(view)
    if not asked.parts:
        name = name or (next(iter(schemes())) if force and question.choices else None)
    elif name not in asked.parts:
        if "mitotic_count" in asked.parts.values() and not asked.asks_score:  # only a scheme makes a count high or low
            return None
        # An open question gets the measurement alone, since the one scheme that scores it may be for another organ.
        name = next(iter(asked.parts)) if asked.asks_score or (len(asked.parts) == 1 and question.choices) else None
    if _is_entered(view, asked):
        return None
    if view.findings["tumor"].status == "absent":
        return None if question.options else blank.as_declined(NO_TUMOR)
    sheet = worksheet(view, name or next(iter(asked.parts or schemes())))
    parts = [part for part in sheet.parts if asked.parts.get(sheet.scheme) in (None, part.name)]
    if asked.parts and parts[0].name == "mitotic_count" and not (question.choices or asked.asks_score):
        return None  # the count itself answers it
    is_proposal = (name or not asked.parts) and not any(part.by_user for part in parts)
    if is_proposal and not force and (little := only_specks(view)):
        answer = blank.as_declined(little, TOO_LITTLE)
        return answer.updated(settled_by_tumor_word=True, evidence=look_evidence(view, "tumor"), look="tumor")
    text, answer = _text(view, asked, sheet, parts, bool(name)), _with_parts(view, blank, sheet, parts, bool(name))
    if not name and not asked.parts:
        answer = answer.updated(suggestions=[one.example for one in schemes().values()])
    fitting = _fitting(question, asked, sheet, parts) if question.choices else None
    if fitting is None and question.options:
        return None  # its options are amounts, or something else
    if fitting is None and any(part.basis or part.score for part in parts):
        return answer.updated(answer=text)
    if name and fitting and (force or not answer.provisional):
        answer, scores = answer.choosing(fitting), {one: float(one == fitting) for one in question.choices}
        return answer.updated(answer=f"{answer.answer} {text}", scores=scores)
    if force and question.choices:
        return None
    answer = answer.as_declined(f"No one option fits. {text}" if question.options and not answer.provisional else text)
    return answer.updated(answer=f"Cannot tell until you confirm it. {text}") if name and fitting else answer


def _is_entered(view: EvidenceView, asked: GradeQuestion) -> bool:
    signals = [schemes()[key].parts[name].signal for key, name in asked.parts.items()]
    signals = signals or [grade.signal for scheme in schemes().values() for grade in scheme.grades]
    found = (view.findings[signal] for signal in signals if signal and signal in view.findings)
    return any(one.by_user and one.status == "present" and one.reason != ON_WORKSHEET for one in found)


def _text(
    view: EvidenceView, asked: GradeQuestion, sheet: Worksheet, parts: Sequence[WorksheetPart], has_scheme: bool
) -> str:
    bases = "; ".join(part.basis for part in parts if part.basis)
    lacking = next((part.reason for part in parts if not part.score), "")
    if not bases and not any(part.score for part in parts):
        return lacking or ""
    says_if = has_scheme and not asked.parts and sheet.grade and sheet.provisional  # the grade's own sentence does
    is_undecided = view.findings["tumor"].status == "unknown" and not says_if
    measured = bases and f"{'If this is tumor, ' if is_undecided else ''}{bases}."
    measured = measured and measured[0].upper() + measured[1:]
    if asked.parts:
        part, scheme = parts[0], schemes()[sheet.scheme]
        if not (part.score and has_scheme):
            return f"{measured} {lacking}".strip()
        score = f"{part.score} of 3 ({scheme.parts[part.name].scores[part.score - 1].label})"
        if part.by_user:
            return f"{part.label} scores {score}, as you confirmed it. {measured}".strip()
        return f"{measured} For the {scheme.label} that proposes a score of {score}, which is provisional."
    if has_scheme:
        return f"{sheet.sentence} {measured}".strip() if sheet.grade else f"{sheet.sentence} {measured or lacking}"
    offered = ", or ".join(f"{one.label.removesuffix(' grade')}, for {one.meant_for}" for one in schemes().values())
    return f"{measured.rstrip('.')} (provisional). Which scheme applies: {offered}?"


def _with_parts(
    view: EvidenceView, blank: Answer, sheet: Worksheet, parts: Sequence[WorksheetPart], has_scheme: bool
) -> Answer:
    """The answer with what its parts rest on. Its evidence takes a field of each part in turn."""
    is_undecided, scheme = view.findings["tumor"].status == "unknown", schemes()[sheet.scheme]
    is_scored = has_scheme or len(parts) > 1  # otherwise it gives a measurement alone
    is_provisional = not all(part.by_user for part in parts) if is_scored else is_undecided
    details = [text for part in parts for text in (part.reason, part.details, has_scheme and part.warning)]
    details += [sheet.note, has_scheme and sheet.source, is_provisional and is_scored and TO_CONFIRM]
    # Naming a count has its objects looked for, which is worth the wait only where a score depends on it.
    measured = [part for part in parts if part.basis or (has_scheme and not part.by_user)]
    in_turn = zip_longest(*(_deciding_fields(part, scheme.parts[part.name].signal) for part in parts))
    return blank.updated(
        scheme=sheet.scheme if has_scheme else None,
        provisional=is_provisional,
        settled_by_tumor_word=is_provisional and is_undecided,
        measurements=[name for part in measured for name in part.measurements],
        details=" ".join(text for text in details if text) or sheet.source,
        evidence=[field for fields in in_turn for field in fields if field],
    )


def _deciding_fields(part: WorksheetPart, signal: str | None) -> Iterator[Evidence]:
    for shown in part.evidence:
        if shown.kind == "field":
            name, signals = f"{part.name}-{shown.box.x}-{shown.box.y}", (signal,) if signal else ()
            yield Evidence(level="patch", id=name, box=shown.box, signals=signals, description=f"{shown.label}.")


def _fitting(question: Question, asked: GradeQuestion, sheet: Worksheet, parts: Sequence[WorksheetPart]) -> str | None:
    """The choice that the scores come to. It is empty without a single one, and None if no choice names a level."""
    scheme, is_yes_no = schemes()[sheet.scheme], question.is_closed
    texts = {text: words_of(text) for text in ([question.text] if is_yes_no else question.options)}
    levels: Sequence[Level] = scheme.parts[parts[0].name].scores if asked.parts else scheme.grades
    value = parts[0].score if asked.parts else sheet.grade
    if not asked.parts and asked.asks_score and are_totals(scheme, list(texts.values())):
        value = sheet.total
    named = {
        text: named_levels(words, levels, by_number=not asked.parts or asked.asks_score or "score" in words)
        for text, words in texts.items()
    }
    if not any(named.values()) or (is_yes_no and "or" in texts[question.text]):
        return None
    if not value:
        return ""
    if is_yes_no:
        replies = word_lists().replies["yes" if value in named[question.text] else "no"]
        return next((one for one in question.choices if "".join(words_of(one)[:1]) in replies), "")
    right = sorted((len(own), text) for text, own in named.items() if value in own)
    return right[0][1] if right and [size for size, _ in right].count(right[0][0]) == 1 else ""
