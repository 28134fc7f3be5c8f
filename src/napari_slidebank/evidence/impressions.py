"""The words for a model's impression, where it may not give a status."""

from ..bank.records import GlobalRecord, Impression
from .global_record import percent, square_mm

UNCONFIRMED = "Nobody has confirmed it."


def suspected(record: GlobalRecord, area_mm2: float, *, is_pattern: bool = False) -> tuple[Impression, str]:
    if not area_mm2:
        where = "faintly, in a few fields" if is_pattern else "within other tissue"
        return "suspected", f"It is suspected {where}. {UNCONFIRMED}"
    share = percent(area_mm2 / record.tissue_mm2)
    return "suspected", f"{square_mm(area_mm2).capitalize()} is suspected, {share} of the tissue. {UNCONFIRMED}"


def no_field_resembles(record: GlobalRecord, name: str) -> str:
    return f"No field resembles {name} in the {record.judged_fraction:.0%} of the tissue that could be judged."


def none_seen(record: GlobalRecord, name: str, reason: str) -> tuple[Impression | None, str]:
    if not record.judged_fraction:
        return None, "No tissue here could be judged."
    return "none_seen", f"{reason} The model can miss {name}, so that does not rule it out."
