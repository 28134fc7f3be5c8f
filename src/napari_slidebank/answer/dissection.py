"""The answer to "Where should I macrodissect?"."""

from typing import Any

from ..evidence.view import EvidenceView
from ..language import Question
from ..measure import Measurement
from ..measure.dissection import area_with
from ..measure.measuring import LEAST_TUMOR_CELLS, PROVISIONAL
from .brief import sentences
from .check import Evidence
from .records import Answer


def area_to_dissect(view: EvidenceView, least_share: float) -> Measurement:
    """While tumor is only suspected, the area that it would be."""
    return area_with(view.if_tumor if view.findings["tumor"].impression == "suspected" else view, least_share)


def answer_dissection(view: EvidenceView, question: Question, common: dict[str, Any]) -> Answer:
    least = min(max(round(100 * (question.amounts[0].low or 0)), 0), 99) or LEAST_TUMOR_CELLS
    found, is_undecided = area_to_dissect(view, least), view.findings["tumor"].status == "unknown"
    common = common | {
        "measurements": ("tumor_cell_share",),
        "least_share": least,
        "settled_by_tumor_word": is_undecided,
    }
    if found.value is None:
        return Answer(answer=f"Cannot tell. {found.reason}", declined=True, reason=found.reason, **common)
    lead = "If this is tumor, macrodissect" if is_undecided else "Macrodissect"
    text = f"{lead} the outlined {found.text}, where {found.parts[0].text} of the cells are tumor cells."
    details = sentences(found.sentence, found.method, PROVISIONAL if is_undecided else "")
    evidence = Evidence(level="global", id="macrodissection", box=found.evidence[0].box, description=found.sentence)
    return Answer(answer=text, details=" ".join(details), evidence=(evidence,), provisional=is_undecided, **common)
