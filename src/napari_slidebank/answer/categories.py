"""What an immunostain says in place of a clinical score, or of a result that needs another stain."""

from typing import Any

from ..evidence.view import EvidenceView
from ..language import Claim
from ..measure import measure
from ..vocabulary.stains import categories
from .check import state
from .records import Answer


def decline_category(view: EvidenceView, common: dict[str, Any]) -> Answer:
    """With the ingredients, each of which leads to its cells."""
    lists = categories()
    found = [one for name in lists.ingredients if (one := measure(view, name)).value is not None]
    if any(one.name == "tumor_positive_share" for one in found):
        found, where = [one for one in found if one.name != "positive_share"], "In the tumor"
    else:
        where = "No tumor was counted here, so over all cells"
    claims = tuple(state(view, Claim(measurement=one.name)) for one in found)
    said = "; ".join(f"{one.label} {one.value_text}" for one in found)
    text = f"{where}: {said}." if found else measure(view, lists.ingredients[0]).sentence
    return Answer(
        **common,
        answer=f"Cannot tell. {lists.reason} {text}",
        declined=True,
        reason=lists.reason,
        claims=claims,
        measurements=tuple(one.name for one in found),
        evidence=tuple(item for claim in claims[:1] for item in claim.evidence),
    )
