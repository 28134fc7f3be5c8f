"""All that `slidebank report` does, for the command and the API."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..core.errors import SlideBankError
from ..core.progress import Monitor, Notice
from ..evidence.bank import Bank
from ..exchange.figure import slide_if_found
from .checklist import Checklist, advice
from .loop import write_report
from .output import report_format, save_report
from .records import Report
from .revise import latest_report, refresh_report
from .statements import field_called, fill_field
from .vocabulary import checklist_for

Entries = Mapping[str, str] | Iterable[tuple[str, str]]  # values, by a field's name or label
KEPT_BY_LAST = ("draft", "context", "llm", "llm_url")


def make_report(
    bank: Bank,
    checklist: str | Path,
    out: str | Path | None,
    monitor: Monitor,
    *,
    enter: Entries = (),
    last: bool = False,
    search_model: str | None = None,
    **options: Any,
) -> Report:
    """`options` are those of `write_report`. Bad input is refused before anything is stored."""
    if out:
        report_format(Path(out))
    previous = latest_report(bank) if last else None
    if last and previous is None:
        subject = f"The region {bank.region}" if bank.region else bank.path.name
        raise SlideBankError(f"{subject} has no report yet; leave out --last to write one.")
    if last and (checklist != "generic" or search_model or any(map(options.get, KEPT_BY_LAST))):
        raise SlideBankError("--last keeps the checklist, draft, context and models; leave it out to change them.")
    loaded = previous.checklist if previous else checklist_for(bank.view.ontology, checklist)
    entries = enter.items() if isinstance(enter, Mapping) else enter
    for name, value in [(_field_named(loaded, key), str(value)) for key, value in entries]:
        fill_field(bank, name, value)
    if previous:
        report = refresh_report(bank.view, previous)
    else:
        report = write_report(bank, loaded, monitor, text_image=search_model, **options)
    for warning in save_with_slide(bank, report, Path(out)) if out else ():
        monitor.emit(Notice(warning))
    return report


def save_with_slide(bank: Bank, report: Report, path: Path) -> list[str]:
    with slide_if_found(bank) as slide:
        return save_report(bank.view, report, path, slide)


def _field_named(checklist: Checklist, typed: str) -> str:
    if (name := field_called(checklist, typed)) is None:
        raise SlideBankError(f"The checklist has no field {typed[:60]!r}{advice(typed, checklist.fields)}.")
    return name
