"""Bringing one section's tumor, exclusions and regions to another, as one step."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ...bank.alignment import Alignment
from ...bank.grid import Mask
from ...bank.log import Work
from ...bank.tissue_map import State
from ...bank.work import COMPARTMENTS, Carry, name_key
from ...core.errors import SlideBankError
from ...core.files import path_text
from ...core.progress import Monitor
from ...language.regions import listed
from ...tissue.beds import carried_necrosis
from ...tissue.foci import find_foci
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
    "detail": "Their detail matches, and {}.",
    "shape": "Only their shapes match, as when they were cut far apart: {}. "
    "Single nests may not correspond, so compare the two.",
    "points": "They are aligned by your points alone, so {}. Compare the two before you use what was carried.",
}


def carry(source: Bank, target: Bank, monitor: Monitor, points: Sequence[Pair] = ()) -> dict[str, Any]:
    """An alignment that the user has corrected is kept until they give other points."""
    if source.path.samefile(target.path):
        raise SlideBankError("Give the banks of two sections; these are the same.")
    there, here = source.whole_view, target.whole_view
    if carry_from(there, fingerprint := here.slide.fingerprint):  # what came from here must not come back
        own = [one for one in there.work.steps if type(one) is not Carry or one.alignment.fingerprint != fingerprint]
        there = EvidenceView(replace(there.snapshot, work=Work(own)))
    earlier = carry_from(here, there.slide.fingerprint)
    if earlier and earlier.alignment.by_user and not len(points):
        alignment = earlier.alignment.model_copy(update={"bank": path_text(source.path)})
    else:
        alignment = align_banks(source, target, monitor, points)
    monitor.step("Carrying the outlines")
    offered = _carried(there, here, alignment)
    step, kept = _beside_own_work(offered, here.work)
    warnings = _warnings(there, here, offered)
    if kept:
        warnings.append(f"You have your own {listed(kept)} here; to take {alignment.name}'s, remove yours first.")
    monitor.step("Carrying the outlines")  # the last chance to cancel
    take_step(target, step)
    return summary(target.whole_view, step) | {"warnings": warnings}


def _beside_own_work(step: Carry, work: Work) -> tuple[Carry, list[str]]:
    """Without what would replace the regions, margins or cores that the user has made here; and what those are."""
    own = Work([one for one in work.steps if not isinstance(one, Carry)])
    names, array = own.region_names, own.microarray
    kept = [names[key] for one in step.regions if (key := name_key(one.name)) in names]
    changes: dict[str, object] = {"regions": tuple(one for one in step.regions if name_key(one.name) not in names)}
    has_margins = any(name_key(name) in names for name in COMPARTMENTS)
    if step.margins_um and has_margins and own.compartments != dict.fromkeys(COMPARTMENTS, step.margins_um):
        kept, changes["margins_um"] = [*kept, "margins"], None
    if step.cores and (array.is_mended or array.is_turned or array.case_map):
        kept, changes["cores"] = [*kept, "cores"], None
    return step.model_copy(update=changes), kept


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

    none, has_necrosis = np.zeros(there.grid.shape, bool), "necrosis" in tissue_map.signals
    tumor = tissue_map.mask_if_mapped("tumor")
    drawn = tissue_map.drawn("tumor") if tumor.any() else none
    excluded = [shape for stroke, shape in there.strokes.paint.shapes if stroke.tool == "exclude"]
    excluded += [shapely.from_wkt(one.excluded) for one in there.work.carries if one.excluded]
    seen = bring(outline(there.grid.near(there.built_map.tissue, AROUND_TISSUE_UM)))
    dead = carried_necrosis(tissue_map) | (find_foci(tissue_map, "necrosis") > 0 if has_necrosis else none)
    judged = tissue_map.teachable | tissue_map.in_states(State.REJECTED, State.LEFT_OUT)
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
        decided=bring(outline(there.grid.near(judged, AROUND_TISSUE_UM))) if is_decided else None,
        necrosis=bring(outline(dead)),
        excluded=bring(shapely.union_all(excluded)),
        regions=tuple(one for one in regions if _holds_tissue(here, one.geometry)),
        cores=array.changed(cores=cores, is_mended=True, is_turned=True) if cores else None,
        margins_um=next(iter(there.work.compartments.values()), None),
        matched_share=round(float(matched), 3),
        evidence=evidence_of(there),
    )


def _holds_tissue(view: EvidenceView, geometry: str | None) -> bool:
    return bool(geometry and view.grid.under(shapely.from_wkt(geometry)).of(view.built_map.tissue).any())


def summary(view: EvidenceView, step: Carry) -> dict[str, Any]:
    """Of a step that stands in this view."""
    aligned, laid, tissue = step.alignment, view.snapshot.carried, view.built_map.tissue
    assert laid
    on_map = view.maps.learnt.mask_if_mapped("tumor")
    tumor, excluded = (
        round(int(mask.sum()) * view.grid.square_mm2, 4) if shape else 0.0
        for mask, shape in ((laid.tumor & on_map, step.tumor), (laid.excluded & tissue, step.excluded))
    )
    names = [*Work([step]).compartments, *(region.name for region in Work([step]).regions.values())]
    brought = [f"{square_mm(area)} of {kind}" for kind, area in (("tumor", tumor), ("exclusions", excluded)) if area]
    brought += [f"{len(names)} region{'s' if len(names) > 1 else ''}"] if names else []
    what = " and ".join(filter(None, [", ".join(brought[:-1]), *brought[-1:]]))
    did = f"Carried {what} from {aligned.label}." if brought else f"Aligned with {aligned.label}; nothing to carry."
    return {
        "regions": names,
        "error_um": aligned.error_um,
        "fit": aligned.basis,
        "mirrored": aligned.matches[0].mirrored,
        "matched_share": step.matched_share,
        "tumor_mm2": tumor,
        "excluded_mm2": excluded,
        "sentence": f"{did} {FITS[aligned.basis].format(aligned.closeness)}",
    }


def _warnings(there: EvidenceView, here: EvidenceView, step: Carry) -> list[str]:
    name, suspected = step.alignment.name, there.record.suspicious_mm2
    came = Work([step]).regions
    lost = [region.name for key, region in there.work.regions.items() if key not in came]
    in_pixels = abs(np.linalg.det(step.alignment.matches[0].to_here().matrix[:, :2]))
    size = (in_pixels * np.prod(here.grid.mpp) / np.prod(there.grid.mpp)) ** 0.5
    tumor = shapely.from_wkt(step.tumor)
    width_um = 2 * tumor.area / tumor.length * here.grid.mpp[0] if tumor else np.inf
    applies = {
        f"The tumor's nests are only about {width_um:.0f} µm wide, so at this fit their outlines will often miss them; "
        "correct them here.": width_um < (step.alignment.error_um or 0),
        f"Tumor that is only suspected on {name} ({square_mm(suspected)}) was not carried; "
        "decide on it there, and carry again.": bool(suspected),
        f"{name} has no tumor, so none was carried.": there.tumor_status == "absent" and not step.tumor,
        "You have said that this slide has no tumor, or that you cannot tell, and that stands.": bool(step.tumor)
        and here.tumor_word in ("absent", "unknown"),
        f"{percent(1 - step.matched_share)} of the tissue here has no counterpart in what was examined of {name}, "
        "and got nothing.": step.matched_share < 1 - UNMATCHED_FROM,
        f"No tissue here corresponds to {listed(lost)}.": bool(lost),
        f"This section is {size:.2g} times as wide as {name}; check the microns per pixel of both.": not (
            USUAL_SIZES[0] < size < USUAL_SIZES[1]
        ),
    }
    return [text for text in applies if applies[text]]
