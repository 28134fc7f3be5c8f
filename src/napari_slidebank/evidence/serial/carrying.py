"""Bringing one section's tumor, exclusions and regions to another, as one step."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ...bank.alignment import Alignment
from ...bank.grid import Mask
from ...bank.work import Carry, Region, Work
from ...core.errors import SlideBankError
from ...core.files import path_text
from ...core.progress import Monitor
from ..bank import Bank
from ..edit.editing import take_step
from ..global_record import percent, square_mm
from ..painting import repaired
from ..view import EvidenceView
from .aligning import Pair, align_banks

BENT_EVERY_UM, AROUND_TISSUE_UM = 100, 100
USUAL_SIZES = 0.8, 1.25  # of one section against the other
UNMATCHED_FROM = 0.1
FITS = {
    "detail": "Their detail matches, to about {} µm.",
    "shape": "Their outlines match to about {} µm, but their fine detail does not, as when they were cut far apart. "
    "Single nests may not correspond, so compare the two.",
    "points": "They are aligned by your points alone, and their outlines then match to about {} µm.",
}


def carry(source: Bank, target: Bank, monitor: Monitor, points: Sequence[Pair] = ()) -> dict[str, Any]:
    """An alignment that the user has corrected is kept until they give other points."""
    if source.path.samefile(target.path):
        raise SlideBankError("Give the banks of two sections; these are the same.")
    there, here = source.whole_view, target.whole_view
    if carry_from(there, fingerprint := here.slide.fingerprint):  # what came from here must not come back
        own = [
            one for one in there.work.steps if not isinstance(one, Carry) or one.alignment.fingerprint != fingerprint
        ]
        there = EvidenceView(replace(there.snapshot, work=Work(own)))
    earlier = carry_from(here, there.slide.fingerprint)
    if earlier and earlier.alignment.by_user and not len(points):
        alignment = earlier.alignment.model_copy(update={"bank": path_text(source.path)})
    else:
        alignment = align_banks(source, target, monitor, points)
    monitor.step("Carrying the outlines")
    step = _carried(there, here, alignment)
    kept = {region for one in here.work.carries for region in _regions(one).values()}
    named = {key for key, region in here.work.regions.items() if region not in kept}
    replaced = [region.name for key, region in _regions(step).items() if key in named]
    monitor.step("Carrying the outlines")
    take_step(target, step)
    warnings = [*_warnings(there, target.whole_view, step)]
    warnings += [f"The carried regions replace your own {_few(replaced)}."] if replaced else []
    return summary(target.whole_view, step) | {"warnings": warnings}


def carry_from(view: EvidenceView, fingerprint: str) -> Carry | None:
    return next((one for one in view.work.carries if one.alignment.fingerprint == fingerprint), None)


def evidence_of(view: EvidenceView) -> str:
    """A checksum that changes with what a bank would carry."""
    steps = [step for step in view.store.stored_steps() if step[0] in ("review", "edit", "region", "margins", "cores")]
    return hashlib.sha256(repr([view.settings.model_dump_json(), steps]).encode()).hexdigest()[:24]


def _carried(there: EvidenceView, here: EvidenceView, alignment: Alignment) -> Carry:
    warps = [(match.shape, match.to_here()) for match in alignment.matches]
    slide, tissue_map = shapely.box(*there.slide.box.edges), there.tissue_map

    def bring(shape: shapely.Geometry) -> str | None:
        fine = shapely.segmentize(repaired(shape).intersection(slide), BENT_EVERY_UM / there.grid.mpp[0])
        # Each point is moved once, or rounding could leave a ring open.
        points, places = np.unique(shapely.get_coordinates(fine), axis=0, return_inverse=True)
        laid = [
            repaired(shapely.set_coordinates(fine, warp(points)[places])).intersection(area) for area, warp in warps
        ]
        areas = [part for part in shapely.get_parts(shapely.get_parts(laid)) if part.area]
        whole = shapely.set_precision(shapely.union_all(areas), 0.1)
        return shapely.to_wkt(whole, 1) if whole.area else None

    def outline(mask: Mask) -> shapely.Geometry:
        return shapely.MultiPolygon(there.grid.outline(mask)).simplify(there.grid.square_px[0] / 5)

    none = np.zeros(there.grid.shape, bool)
    tumor, drawn = (
        (tissue_map.mask("tumor"), tissue_map.drawn("tumor")) if "tumor" in tissue_map.classes else (none,) * 2
    )
    excluded = [shape for stroke, shape in there.strokes.paint.shapes if stroke.tool == "exclude"]
    excluded += [shapely.from_wkt(one.excluded) for one in there.work.carries if one.excluded]
    seen = bring(outline(there.grid.near(there.built_map.tissue, AROUND_TISSUE_UM)))
    is_decided = there.tumor_status == "present" and not tissue_map.suspicious.any()
    named = (one for one in there.work.regions.values() if not one.is_core)
    regions = (one.model_copy(update={"geometry": bring(shapely.from_wkt(one.geometry))}) for one in named)
    array, cores = there.work.microarray, []
    for core in array.cores:
        if _holds_tissue(here, outline_here := bring(array.outlines[core.place])):
            circle = shapely.from_wkt(outline_here)
            own = {"center": circle.centroid.coords[0], "radius": float(shapely.minimum_bounding_radius(circle))}
            cores.append(core.model_copy(update=own | {"outline": outline_here if core.outline else None}))
    matched = here.grid.covered_by(shapely.from_wkt(seen))[here.built_map.tissue].mean() if seen else 0
    return Carry(
        alignment=alignment,
        tumor=bring(outline(tumor)),
        drawn=bring(outline(drawn)),
        drawn_share=round(int(drawn.sum()) / max(int(tumor.sum()), 1), 4),
        decided=seen if is_decided else None,
        excluded=bring(shapely.union_all(excluded)),
        regions=tuple(one for one in regions if _holds_tissue(here, one.geometry)),
        cores=array.changed(cores=cores, is_mended=True, is_turned=True) if cores else None,
        margins_um=next(iter(there.work.compartments.values()), None),
        matched_share=round(float(matched), 3),
        evidence=evidence_of(there),
    )


def _holds_tissue(view: EvidenceView, geometry: str | None) -> bool:
    if not geometry:
        return False
    around, inside = view.grid.under(shapely.from_wkt(geometry))
    return bool(view.built_map.tissue[around][inside].any())


def _regions(step: Carry) -> dict[str, Region]:
    """With the cores, by their keys."""
    return Work([step]).regions


def summary(view: EvidenceView, step: Carry) -> dict[str, Any]:
    """Of a step that stands in this view."""
    aligned, laid, tissue = step.alignment, view.snapshot.carried, view.built_map.tissue
    assert laid
    on_map = view.maps.learnt.mask("tumor") if "tumor" in view.maps.learnt.classes else False
    tumor, excluded = (
        round(int(mask.sum()) * view.grid.square_mm2, 4) if shape else 0.0
        for mask, shape in ((laid.tumor & on_map, step.tumor), (laid.excluded & tissue, step.excluded))
    )
    names = [*Work([step]).compartments, *(region.name for region in _regions(step).values())]
    brought = [f"{square_mm(area)} of {what}" for what, area in (("tumor", tumor), ("exclusions", excluded)) if area]
    brought += [f"{len(names)} region{'s' if len(names) > 1 else ''}"] if names else []
    listed = " and ".join(filter(None, [", ".join(brought[:-1]), *brought[-1:]]))
    did = f"Carried {listed} from {aligned.label}." if brought else f"Aligned with {aligned.label}; nothing to carry."
    return {
        "regions": names,
        "error_um": aligned.error_um,
        "fit": aligned.basis,
        "mirrored": aligned.matches[0].mirrored,
        "matched_share": step.matched_share,
        "tumor_mm2": tumor,
        "excluded_mm2": excluded,
        "sentence": f"{did} {FITS[aligned.basis].format(f'{aligned.error_um:.0f}')}",
    }


def _few(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _warnings(there: EvidenceView, here: EvidenceView, step: Carry) -> list[str]:
    name, suspected = step.alignment.name, there.record.suspicious_mm2
    came = _regions(step)
    lost = [region.name for key, region in there.work.regions.items() if key not in came]
    in_pixels = abs(np.linalg.det(step.alignment.matches[0].to_here().matrix[:, :2]))
    size = (in_pixels * np.prod(here.grid.mpp) / np.prod(there.grid.mpp)) ** 0.5
    tumor = shapely.from_wkt(step.tumor)
    width_um = 2 * tumor.area / tumor.length * here.grid.mpp[0] if tumor else np.inf
    applies = {
        f"The tumor's nests are only about {width_um:.0f} µm wide, so at this fit their outlines will often miss them; "
        "correct them here.": width_um < step.alignment.error_um,
        f"Tumor that is only suspected on {name} ({square_mm(suspected)}) was not carried; "
        "decide on it there, and carry again.": bool(suspected),
        "You have said that this slide has no tumor, or that you cannot tell, and that stands.": bool(step.tumor)
        and here.tumor_word in ("absent", "unknown"),
        f"{percent(1 - step.matched_share)} of the tissue here has no counterpart on {name}, "
        "and got nothing.": step.matched_share < 1 - UNMATCHED_FROM,
        f"No tissue here corresponds to {_few(lost)}.": bool(lost),
        f"This section is {size:.2g} times as wide as {name}; check the microns per pixel of both.": not (
            USUAL_SIZES[0] < size < USUAL_SIZES[1]
        ),
    }
    return [text for text in applies if applies[text]]
