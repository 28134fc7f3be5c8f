"""The slides that a study's `block` column says were cut from one block."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..core.errors import Cancelled, SlideBankError
from ..core.progress import Monitor, Notice
from ..evidence.bank import Bank
from ..evidence.serial.carrying import carry, carry_from, evidence_of
from ..exchange.tables import column_key
from .cases import CASE_COLUMNS, NOT_GIVEN
from .listing import Entry
from .members import Member
from .task import Outcome

BLOCK_COLUMNS = ("block", "block_id", "block_no", "block_number")


def cell_under(columns: dict[str, str], headings: Iterable[str]) -> str:
    cells = {column_key(name): "".join(cell.casefold().split()) for name, cell in columns.items()}
    return next((cells[name] for name in headings if cells.get(name, "") not in NOT_GIVEN), "")


def pairs(entries: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    """Each immunostain after its block's H&E; of several, the one that was checked most. Every case has its own A1."""
    blocks = defaultdict[tuple[str, str], list[Entry]](list)
    for entry in entries:
        if entry.bank and entry.digest and (block := cell_under(entry.columns, BLOCK_COLUMNS)):
            blocks[cell_under(entry.columns, CASE_COLUMNS), block].append(entry)
    found = list[tuple[Entry, Entry]]()
    for own in blocks.values():
        if he := [one for one in own if one.digest and one.digest.is_he]:
            best = min(he, key=lambda one: (one.state != "signed off", one.urgency))
            found += {one.bank: (best, one) for one in own if one not in he}.values()
    return found


def carry_study(entries: Sequence[Entry], monitor: Monitor, **_: object) -> list[Outcome]:
    if not (found := pairs(entries)):
        raise SlideBankError("No H&E shares a block with an immunostain; give the slide list a column called block.")
    return carry_pairs(found, monitor)


def carry_pairs(found: Sequence[tuple[Entry, Entry]], monitor: Monitor) -> list[Outcome]:
    """Slides that are signed off, or have their H&E's latest work, are left as they are."""
    outcomes = []
    for he, stained in (pair for pair in found if pair[1].state != "signed off"):
        member = Member(stained.slide)
        try:
            source, target = Bank(he.bank or ""), Bank(stained.bank or "")
            earlier = carry_from(target.view, source.view.slide.fingerprint)
            if earlier and earlier.evidence == evidence_of(source.view):
                continue
            done = carry(source, target, monitor)
            said, outcome = " ".join([done["sentence"], *done["warnings"]]), Outcome(member, "built")
        except Cancelled:
            raise
        except SlideBankError as error:
            said, outcome = str(error), Outcome(member, "failed", str(error))
        outcomes.append(outcome)
        monitor.emit(Notice(f"{stained.slide.name}: {said}"))
    return outcomes
