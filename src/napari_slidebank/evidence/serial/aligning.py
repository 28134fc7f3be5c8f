"""The alignment of two banks' slides."""

from collections.abc import Callable, Sequence
from pathlib import PureWindowsPath

import numpy as np
import shapely

from ...bank.alignment import Alignment, Match
from ...bank.records import Point
from ...bank.warp import Points
from ...core.errors import SlideBankError
from ...core.files import path_text
from ...core.progress import Monitor
from ..bank import Bank
from ..view import EvidenceView
from .pictures import tissue_box, tissue_picture

Pair = tuple[Point, Point]  # one place on the section that is carried from, then on the other

LEAST_SPREAD, MOST_STRETCH = 0.1, 1.6  # of the user's points across their line; along one axis against the other


class NoFit(SlideBankError):
    pass


def align_banks(source: Bank, target: Bank, monitor: Monitor, points: Sequence[Pair] = ()) -> Alignment:
    from ...tissue.registration.aligning import align  # OpenCV is slow to load
    from ...tissue.registration.section import Section

    views = target.whole_view, source.whole_view
    given = _checked(points, *views) if len(points) else None
    monitor.step("Aligning the sections")
    sections = []
    for bank, view in zip((target, source), views, strict=True):
        box, (across, down) = tissue_box(view), view.grid.mpp
        corner, size = (box.x * across, box.y * down), (box.width * across, box.height * down)
        sections.append(Section.of(tissue_picture(bank), corner, size))
    if not (fits := align(sections[0], sections[1], monitor, given)):
        raise NoFit(
            f"{name_of(views[1])} and {name_of(views[0])} do not fit as sections of one block, so nothing was carried; "
            "if they are, match three pairs of points (--points)."
        )
    matches = [
        Match(
            area=shapely.to_wkt(shapely.transform(sections[0].around(fit.pieces), _in_pixels(views[0])), 1),
            here=_in_pixels(views[0])(fit.here).round(1).tolist(),
            there=_in_pixels(views[1])(fit.there).round(1).tolist(),
            mirrored=fit.mirrored,
            basis=fit.basis,
            error_um=max(float(f"{fit.error_um:.2g}"), 1),
        )
        for fit in fits
    ]
    return Alignment(
        fingerprint=views[1].slide.fingerprint,
        bank=path_text(source.path),
        name=name_of(views[1]),
        stain=views[1].settings.stain_name,
        matches=tuple(matches),
        by_user=given is not None,
    )


def name_of(view: EvidenceView) -> str:
    return PureWindowsPath(view.slide.path).stem  # which takes both kinds of slash


def _in_pixels(view: EvidenceView) -> Callable[[Points], Points]:
    return lambda microns: microns / view.grid.mpp


def _checked(points: Sequence[Pair], target: EvidenceView, source: EvidenceView) -> tuple[Points, Points]:
    """In microns, the target's first."""
    try:
        pairs = np.array(points, float).reshape(len(points), 2, 2)
    except (TypeError, ValueError) as error:
        raise SlideBankError("Each pair of points is an x and a y on one section, then on the other.") from error
    if len(pairs) < 3:
        raise SlideBankError(f"Give at least three pairs of points, not {len(pairs)}.")
    found = []
    for view, places in ((target, pairs[:, 1]), (source, pairs[:, 0])):
        if off := [(x, y) for x, y in places if not view.slide.box.contains(x, y)]:
            raise SlideBankError(f"The point {off[0][0]:.0f},{off[0][1]:.0f} lies off {name_of(view)}.")
        found.append(places * view.grid.mpp)
        along, across = np.linalg.svd(found[-1] - found[-1].mean(axis=0), compute_uv=False)
        if across <= LEAST_SPREAD * along or len(np.unique(places.round(), axis=0)) < len(places):
            raise SlideBankError(f"The points on {name_of(view)} coincide or lie nearly in a line; spread them out.")
    linear = np.linalg.lstsq(*(one - one.mean(axis=0) for one in found))[0]
    longest, shortest = np.linalg.svd(linear, compute_uv=False)
    if longest > MOST_STRETCH * shortest:
        raise SlideBankError("Those points would stretch the tissue too far; are they in the same order on both?")
    return found[0], found[1]
