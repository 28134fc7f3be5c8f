"""The global record: what can be measured on the tissue map alone."""

from collections.abc import Collection, Mapping

import numpy as np

from ..bank.grid import Mask
from ..bank.records import Extent, GlobalRecord, Point
from ..bank.tissue_map import EXCLUDED, State, TissueMap
from ..tissue.foci import find_foci, longest_chord, peak_probability, principal_axis, tumor_beds
from ..vocabulary import Ontology
from ..vocabulary.stains import UNLABELED

VISIBLE_SHARE = 0.01  # so much of a color on the map needs a word in the summary
BY_USER = "by_user"
COMPOSITION = ("tumor", "necrosis", "adipose", "stroma")


def measure_map(tissue_map: TissueMap, ontology: Ontology, patterns: Mapping[str, Mask] = {}) -> GlobalRecord:
    """`patterns` are all the squares of those that the user has added to. The map holds only what was added."""
    tissue, square_mm2 = max(int(tissue_map.tissue.sum()), 1), tissue_map.grid.square_mm2
    states = np.bincount(tissue_map.state.ravel(), minlength=len(State))
    extents, tumor = {}, None
    for signal in tissue_map.signals:
        mask = patterns[signal] if signal in patterns else tissue_map.mask(signal)
        foci, squares = find_foci(tissue_map, signal), int(np.count_nonzero(mask))
        area_mm2, peak = round(squares * square_mm2, 4), round(peak_probability(tissue_map, signal), 3)
        extents[signal] = Extent(area_mm2=area_mm2, share=round(squares / tissue, 4), foci=foci.max(), peak=peak)
        if signal == "tumor" and foci.any():
            tumor = tumor_beds(tissue_map) == 1
    composition = {name: extents[name].share if name in extents else 0.0 for name in COMPOSITION}
    judged = float(states[State.JUDGED]) / tissue
    composition |= {"other": round(max(judged - sum(composition.values()), 0), 4), "unknown": round(1 - judged, 4)}
    excluded = {state.name.lower(): round(states[state] * square_mm2, 4) for state in EXCLUDED if states[state]}
    if states[State.LEFT_OUT]:
        excluded[BY_USER] = round(states[State.LEFT_OUT] * square_mm2, 4)
    drawn = 0 if tissue_map.painted is None else int((tissue_map.painted & tissue_map.tissue).sum())
    record = GlobalRecord(
        drawn_mm2=round(drawn * square_mm2, 4),
        summary="",
        tissue_mm2=round(int(tissue_map.tissue.sum()) * square_mm2, 4),
        examined_fraction=round(1 - states[State.UNREADABLE] / tissue, 4),
        judged_fraction=round(judged + states[[State.REJECTED, State.SUSPICIOUS]].sum() / tissue, 4),
        composition=composition,
        extents=extents,
        excluded_mm2=excluded,
        suspicious_mm2=round(states[State.SUSPICIOUS] * square_mm2, 4),
    )
    if tumor is not None and tumor.any():
        diameter, caliper = longest_chord(tumor, tissue_map.grid)
        geometry = {"tumor_diameter_mm": round(diameter, 2), "caliper": tuple(map(_plain, caliper))}
        record = record.model_copy(update=geometry | {"tumor_axis_degrees": principal_axis(tumor)})
    summary = summarize(record, ontology, tissue_map, patterns)
    if tumor is None and composition["tumor"] >= VISIBLE_SHARE:
        summary += " Some of it resembles tumor, in spots too small or unsure to count."
    return record.model_copy(update={"summary": summary})


def _plain(point: Point) -> Point:
    return round(float(point[0]), 1), round(float(point[1]), 1)


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def square_mm(area: float) -> str:
    return f"{area:.2f} mm²" if area >= 0.005 else "under 0.01 mm²"


def mapped_in(extent: Extent) -> str:
    return f"Mapped in {percent(extent.share)} of the tissue ({square_mm(extent.area_mm2)})."


def summarize(record: GlobalRecord, ontology: Ontology, tissue_map: TissueMap, patterns: Collection[str] = ()) -> str:
    """Signals that overlap the classes have their shares listed apart."""
    shares, within, scattered, taught_shares = (list[str]() for _ in range(4))
    for name, extent in sorted(record.extents.items(), key=lambda item: -item[1].share):
        label, share = ontology.signals[name].label.lower(), percent(extent.share)
        if extent.foci and name in tissue_map.taught and name not in patterns:
            taught_shares.append(f"{label} {share}")
        elif extent.foci and name in tissue_map.overlapping:
            within.append(f"{label} in {share}")
        elif extent.foci and name != UNLABELED:
            shares.append(f"{label} {share}")
        elif extent.share >= VISIBLE_SHARE and name not in ("tumor", UNLABELED):
            scattered.append(f"{label} {share}")
    sentences = [f"{record.tissue_mm2:{'.3g' if record.tissue_mm2 < 100 else '.0f'}} mm² of tissue"]
    if shares:
        sentences[0] += f", mapped as {', '.join(shares)}"
    if within:
        sentences[0] += f", with {' and '.join(within)}"
    if scattered:
        sentences.append(f"Only scattered or unsure: {', '.join(scattered)}")
    if record.suspicious_mm2:
        share = percent(record.suspicious_mm2 / record.tissue_mm2)
        sentences.append(f"Suspected tumor, not yet counted: {share}")
    if taught_shares:
        sentences.append(f"Taught: {', '.join(taught_shares)}")
    if record.tumor_diameter_mm:
        sentences.append(f"The largest tumor focus is {record.tumor_diameter_mm:.1f} mm across on this section")
    unjudged = [
        f"{percent(area / record.tissue_mm2)} {EXCLUDED[State[reason.upper()]]}"
        for reason, area in record.excluded_mm2.items()
        if reason != BY_USER
    ]
    if unjudged:
        sentences.append(f"Not judged: {'; '.join(unjudged)}")
    yours = {"labelled": record.drawn_mm2, "excluded": record.excluded_mm2.get(BY_USER, 0)}
    if done := [f"{verb} {square_mm(area)}" for verb, area in yours.items() if area]:
        sentences.append(f"The user {' and '.join(done)}")
    return ". ".join(sentences) + "."
