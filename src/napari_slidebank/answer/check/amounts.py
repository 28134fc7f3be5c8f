"""How likely a stated amount is."""

import math

from scipy.special import expit

from ...evidence.amounts import Amount
from ...evidence.view import EvidenceView
from ...language import RANKS, Claim
from ...measure import Measurement, extent, measure
from ...vocabulary import definitions
from .wording import MAY_BE_LARGER

# A stated value is supported up to this distance from the measured one.
SIZE_TOLERANCE = 0.2  # as a log ratio
SHARE_TOLERANCE = 0.06
MOST_UNJUDGED = 0.3  # beyond this, what could not be judged may change a share


def measurements_of(view: EvidenceView, claim: Claim) -> list[Measurement]:
    """The claim's own, then those of the other signals that it names."""
    if claim.measurement_name in definitions():
        own = measure(view, claim.measurement_name, None if claim.part == "any" else claim.part)
    else:
        own = extent(view, claim.signal or "tumor", claim.unit)
        if claim.part not in (None, "any"):
            reason = f"{own.label} is not measured for {'each piece' if claim.part == 'each' else claim.part} alone."
            own = own.model_copy(update={"value": None, "reason": reason, "sentence": reason})
    return [own, *(extent(view, name, claim.unit) for name in claim.others)]


def shares_found(view: EvidenceView) -> dict[str, float]:
    """The share of each mapped tissue that is present, largest first."""
    found = [name for name in view.tissue_map.classes if view.findings[name].status == "present"]
    return dict(sorted(((name, view.record.extents[name].share) for name in found), key=lambda item: -item[1]))


def unconfirmed_rival(view: EvidenceView, signal: str, rank: str) -> str | None:
    """A mapped tissue that would take the signal's rank, if an anchor or the user had confirmed it."""
    sign, extents = 1 if rank == "dominant" else -1, view.record.extents
    unsure = (name for name in view.tissue_map.classes if view.findings[name].status == "unknown")
    own = extents[signal].share if signal in extents else 0
    if view.findings["tumor"].impression == "suspected" and signal != "tumor":
        suspected = (measure(view, "tumor_share").value or 0) / 100
        if suspected and sign * (suspected - own) > 0:
            return "tumor"
    return next((name for name in unsure if extents[name].foci and sign * (extents[name].share - own) > 0), None)


def holds(view: EvidenceView, claim: Claim, measured: list[Measurement]) -> tuple[float | None, str]:
    """How likely the values are as stated, and anything to add to their sentences. None is a reason not to say."""
    first, scale = measured[0], 100 if measured[0].unit == "%" else 1
    values, remark = [(one.value or 0) / scale for one in measured], ""

    def at(value: float) -> float:
        return _in_range(value, claim.low, claim.high, first.unit)

    if claim.measurement in RANKS:
        likely, remark = _ranks_first(view, claim, values)
        rival = None if claim.others else unconfirmed_rival(view, claim.signal or "tumor", claim.measurement or "")
        if rival and likely >= 0.5:
            return None, f"But {view.label(rival).lower()} is mapped too, and is not confirmed."
    else:
        likely = as_stated(claim, first, sum(values[1:]))
    is_summed = first.name in definitions() and definitions()[first.name].how == "along_cores"
    fits_a_part = any(at(one.value) >= 0.5 for one in first.parts if one.value)
    if likely < 0.5 and (is_summed or claim.part == "any") and fits_a_part:
        return None, "It may be said of another of them."
    if first.at_least and (claim.high is not None if likely >= 0.5 else (claim.low or 0) > values[0]):
        return None, MAY_BE_LARGER
    unjudged = 1 - view.record.judged_fraction
    if unjudged > MOST_UNJUDGED and claim.measurement in ("share", *RANKS):
        most = sum(values) + unjudged
        could_turn = (at(most) >= 0.5) != (likely >= 0.5) or sum(values) < (claim.low or 0) < most
        if values[0] < 0.5 if claim.measurement in RANKS else could_turn:
            return None, f"But {unjudged:.0%} of the tissue could not be judged."
    return min(max(likely, 1e-6), 0.99), remark


def as_stated(claim: Claim, found: Amount, added: float = 0) -> float:
    """One half where the claim holds in one part of the interval and not in another."""
    scale = 100 if found.unit == "%" else 1
    likely, *ends = (
        _in_range(added + value / scale, claim.low, claim.high, found.unit)
        for value in (found.value or 0, *(found.interval or ()))
    )
    is_point = claim.low is not None and claim.low == claim.high
    inside = is_point and found.interval and found.interval[0] <= (claim.low or 0) * scale <= found.interval[1]
    could_hold, could_fail = inside or max(ends, default=0) >= 0.5, not is_point and min(ends, default=1) < 0.5
    return 0.5 if (could_hold if likely < 0.5 else could_fail) else likely


def _ranks_first(view: EvidenceView, claim: Claim, values: list[float]) -> tuple[float, str]:
    """Among the signals that it names, else among all that are present. Also a sentence on the nearest of those."""
    sign = 1 if claim.measurement == "dominant" else -1
    named = dict(zip(claim.others, values[1:], strict=True))
    rivals = named or {name: share for name, share in shares_found(view).items() if name != claim.signal}
    if not rivals:
        return float(values[0] > 0), ""
    nearest = max(rivals, key=lambda name: sign * rivals[name])
    likely = float(expit(60 * sign * (values[0] - rivals[nearest]))) if values[0] or (named and sign < 0) else 0
    if claim.low:
        likely = min(likely, _in_range(values[0], claim.low, None, "%"))
    return likely, "" if named else extent(view, nearest, "%").sentence


def _in_range(value: float, low: float | None, high: float | None, unit: str) -> float:
    def above(bound: float) -> float:
        """How far the value is above a bound, in tolerances."""
        if unit == "%":
            return (value - bound) / min(SHARE_TOLERANCE, max(value, bound, 0.02) / 2)
        return math.log((value + 1e-3) / (bound + 1e-3)) / SIZE_TOLERANCE

    if not unit and value < 30:  # small counts are exact
        return float((low or 0) <= value <= (math.inf if high is None else high))
    if low is not None and low == high:
        return float(1 / (1 + (above(low) / 1.25) ** 4))
    margins = [above(low) if low else math.inf, -above(high) if high is not None else math.inf]
    return float(expit(8 * min(margins)))
