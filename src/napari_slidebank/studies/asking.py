"""One question put to every slide that it is about."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

from ..answer.asking import answer_question, refusal
from ..answer.check.amounts import as_stated
from ..answer.check.checking import CLOSE_CALL
from ..answer.measured_judge import MeasuredJudge
from ..answer.posing import check_question
from ..answer.records import Answer
from ..bank.records import Record
from ..core.errors import SlideBankError
from ..core.files import path_text
from ..core.progress import Monitor
from ..evidence.bank import Bank
from ..language import (
    Context,
    GroupQuestion,
    Question,
    marker_in,
    parse_comparison,
    parse_question,
    parse_study_question,
)
from ..language.regions import listed
from ..language.study import CORE
from ..vocabulary import definitions, load_ontology
from ..vocabulary.stains import default_stain, marker_key, stains
from .cases import case_column, cell_of, column_called, grouped
from .comparing import Comparison, compare, group_columns, group_names
from .listing import Entry, old_carries, own_columns
from .parts import REGION, in_region, region_names, with_cores
from .results import Result, markers_of

Outcome = Literal["yes", "no", "unknown", "answered"]
OUTCOMES: tuple[Outcome, ...] = ("yes", "answered", "unknown", "no")
NOT_COMPARED = (
    "The study has no measurement or finding called “{}”. It compares what its table holds, "
    "such as the tumor cell share, or how often necrosis is present."
)


class Reply(Record):
    name: str
    outcome: Outcome
    text: str
    bank: str | None = None
    region: str | None = None  # of its bank, where it stands for one
    answer: Answer | None = None  # with its trace
    slides: tuple["Reply", ...] = ()  # of a case


class StudyAnswer(Record):
    question: str
    read_as: str
    answer: str
    counts: dict[Outcome, int]
    replies: tuple[Reply, ...]  # yes, then unknown, then no
    details: tuple[str, ...] = ()
    comparison: Comparison | None = None  # where it compares groups


def ask_study(entries: Sequence[Entry], typed: str, monitor: Monitor) -> StudyAnswer:
    check_question(typed.strip(), ())
    entries = with_cores(entries)
    kinds = {marker_key(one.marker): stains()[one.digest.kind] for one in entries if one.digest}
    case, markers = case_column(entries), {one: kinds[marker_key(one)] for one in markers_of(entries)}
    groups = {name: group_names(entries, name, with_unions=True) for name in group_columns(entries, is_few=False)}
    if asked := parse_comparison(load_ontology(), typed, groups, markers):
        return _compared(entries, typed, asked, marker_in(asked.subject, markers))
    columns = {name: {one.columns.get(name, "") for one in entries} for name in own_columns(entries)}
    cores = {one.part for one in entries if one.part}
    question, chosen, by_case = parse_study_question(typed, columns | ({CORE: cores} if cores else {}), case)
    entries = [
        one for one in entries if chosen.items() <= (one.columns | {CORE: one.part} if cores else one.columns).items()
    ]
    marker, regions = marker_in(question, markers), region_names(entries, with_unions=True)
    context = Context(regions=regions, stain=markers[marker] if marker else default_stain(), marker=marker)
    parsed, replies = parse_question(load_ontology(), question, context=context), {}
    opened = lru_cache(1)(Bank)  # an array's cores follow one another
    for done, entry in enumerate(entries):
        monitor.step("Asking the banks", done, len(entries))
        replies[id(entry)] = _ask(entry, question, opened)
    found = list(replies.values())
    if by_case:
        found = [
            _of_case(name, group, [replies[id(one)] for one in group], parsed, marker)
            for name, group in grouped(entries, column_called(entries, "case"))
        ]
    found.sort(key=lambda reply: OUTCOMES.index(reply.outcome))
    names = {outcome: [reply.name for reply in found if reply.outcome == outcome] for outcome in OUTCOMES}
    sentences = [_tally(outcome, own, len(found)) for outcome, own in names.items() if own]
    return StudyAnswer(
        question=typed,
        read_as=question if any(parsed.place) or marker else parsed.read_as,
        answer=". ".join(sentences) + ".",
        counts={outcome: len(own) for outcome, own in names.items()},
        replies=tuple(found),
        details=tuple(old_carries(entries)),
    )


def _tally(outcome: Outcome, names: Sequence[str], of: int) -> str:
    return f"{outcome.capitalize()}: {len(names)} of {of}" + ("" if outcome == "no" else f" ({listed(names)})")


def _compared(entries: Sequence[Entry], typed: str, asked: GroupQuestion, marker: str | None) -> StudyAnswer:
    """Yes or no only where the test shows a difference."""
    made, counts = partial(StudyAnswer, question=typed), dict.fromkeys(OUTCOMES, 0)
    if not (name := asked.measurement or asked.signal):
        return made(read_as=typed, answer=NOT_COMPARED.format(asked.subject), counts=counts, replies=())
    chosen = dict(asked.chosen)
    region, names = chosen.pop(REGION, None), group_names(entries, asked.column)
    result = _result(entries, name, marker) if asked.measurement else Result(name, is_finding=True)
    entries = [one for one in entries if all(cell_of(one, c).casefold() == v.casefold() for c, v in chosen.items())]
    names = list(asked.groups) if len(asked.groups) > 1 else list(dict.fromkeys([*asked.groups, *names]))
    found = compare(entries, result, asked.column, names, region)
    is_so = {
        "higher": found.higher == names[0] if found.higher else None,
        "lower": found.higher != names[0] if found.higher else None,
        "differs": True if found.differs else None,
        "same": False if found.differs else None,
    }.get(asked.asks or "")
    cases = [*(one for group in found.groups for one in group.points), *found.left_out]
    replies = tuple(
        Reply(
            name=f"{one.name} ({one.group})" if one.group else one.name,
            outcome="unknown" if one.left_out else "answered",
            text=one.text,
            bank=one.slides[0].bank,
            region=one.slides[0].region,
        )
        for one in cases
    )
    among = "".join(f", where {column} is {value}" for column, value in chosen.items())
    return made(
        read_as=f"{found.label} by {asked.column}: {' against '.join(names)}{among}",
        answer={True: "Yes. ", False: "No. ", None: ""}[is_so] + found.summary,
        details=found.details,
        counts=counts | Counter(one.outcome for one in replies),
        replies=replies,
        comparison=found,
    )


def _result(entries: Sequence[Entry], name: str, marker: str | None) -> Result:
    if definitions()[name].is_for_he:
        return Result(name)
    markers = markers_of(entries, name)
    if not marker and len(markers) > 1:
        raise SlideBankError(f"Name the marker; the study has {', '.join(markers)}.")
    return Result(name, marker or next(iter(markers), None))


def _ask(entry: Entry, question: str, opened: Callable[[Path], Bank]) -> Reply:
    """It stays out of the bank's conversation."""
    try:
        if not (entry.bank and entry.digest):
            raise SlideBankError(entry.reason or "It has no bank yet.")
        (bank := opened(entry.bank)).whole_view.forget_regions()
        answer = answer_question(bank.within(entry.within).view, MeasuredJudge, question)
        if entry.part and answer.region != entry.part:
            raise SlideBankError("A core is asked about its own tissue; name one as in “core A-1”.")
        used = (entry.digest.numbers.get(name) for name in answer.measurements)
        if reason := next((one.reason for one in used if one and one.provisional), None):
            answer = answer.model_copy(update={"answer": reason, "reason": reason, "declined": True, "claims": ()})
    except SlideBankError as error:
        answer = refusal(question, str(error))
    outcome: Outcome = "unknown" if answer.declined or answer.provisional else "answered"
    if answer.scores and not answer.declined:
        outcome = "yes" if answer.answer.startswith("Yes") else "no"
    path = entry.bank and path_text(entry.bank)
    return Reply(name=entry.name, outcome=outcome, text=answer.answer, bank=path, region=entry.within, answer=answer)


def _of_case(
    name: str, entries: Sequence[Entry], replies: Sequence[Reply], question: Question, marker: str | None
) -> Reply:
    """An amount is the case's own. A finding is there if any slide shows it, and lacking if every H&E one lacks it."""
    made = partial(Reply, name=name or entries[0].name, slides=tuple(replies))
    asked, region = question.request, question.place.region
    held = in_region(entries, region) if region else entries
    is_of_all = held and not any(question.place._replace(region=None)) and not question.unused
    if asked and is_of_all and not (claim := asked.claims[0]).part and claim.measurement_name in definitions():
        result = Result(claim.measurement_name, None if definitions()[claim.measurement_name].is_for_he else marker)
        number = result.of(held)
        text = f"{result.label}: {number.shown(result.unit).text}. {number.reason or 'Of the whole case.'}"
        if number.value is None or number.provisional:
            return made(outcome="unknown", text=text)
        if not asked.is_stated:
            return made(outcome="answered", text=text)
        likely = as_stated(claim, number.shown(result.unit))
        return made(outcome="unknown" if abs(likely - 0.5) < CLOSE_CALL else "yes" if likely > 0.5 else "no", text=text)
    own = [
        reply
        for entry, reply in zip(entries, replies, strict=True)
        if not entry.digest or entry.digest.is_he or reply.outcome != "unknown"
    ] or replies
    shown = (reply.outcome for reply in own if reply.answer and _shows_finding(reply.answer))
    outcomes = {reply.outcome for reply in own}
    outcome = next(shown, next(iter(outcomes)) if len(outcomes) == 1 else "unknown")
    return made(outcome=outcome, text="; ".join(f"{reply.name}: {reply.outcome}" for reply in replies))


def _shows_finding(answer: Answer) -> bool:
    return bool(answer.claims) and all(one.stance == "present" and not one.measurement for one in answer.claims)
