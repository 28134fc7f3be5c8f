"""What the user has typed into fields. It belongs to the bank, so it serves every checklist and survives a rebuild."""

from pydantic import Field

from ..bank.records import Record, now
from ..bank.work import name_key
from ..core.errors import SlideBankError
from ..evidence.bank import Bank
from ..evidence.view import EvidenceView
from ..vocabulary import canonical_name
from .checklist import Checklist

LONGEST_VALUE = 2000


class FieldEntry(Record):
    name: str
    value: str
    region: str | None = None  # that was reported on
    time: str = Field(default_factory=now)


def fill_field(bank: Bank, name: str, value: str) -> None:
    """Enter a field's value. An empty one clears it. `refresh_report` then shows it."""
    if len(value) > LONGEST_VALUE:
        raise SlideBankError(f"A field's value can be at most {LONGEST_VALUE} characters long.")
    if not bank.writable:
        raise SlideBankError(f"{bank.path.name} is read-only, so it cannot keep what you enter.")
    bank.store.append("field", FieldEntry(name=canonical_name(name), value=value.strip(), region=bank.region))


def is_of(view: EvidenceView, region: str | None) -> bool:
    """Whether what was kept under a region's name, or under none, is of the tissue in view."""
    return name_key(region or "") == name_key(view.region.name if view.region else "")


def entered_values(view: EvidenceView, checklist: Checklist) -> dict[str, str]:
    """What is entered of one region's tissue says nothing of another's, but a clerical fact holds for all."""
    latest = {
        entry.name: entry.value
        for entry in view.store.entries("field", FieldEntry)
        if (spec := checklist.fields.get(entry.name)) and (not spec.on_slide or is_of(view, entry.region))
    }
    return {name: value for name, value in latest.items() if value}
