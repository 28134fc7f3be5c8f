"""The alignment of two banks' slides, and the pictures that make it and show it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image

from ...bank.alignment import Alignment, Match, Points
from ...bank.arrays import unpack_image
from ...bank.files import NETWORK_ROOTS
from ...bank.grid import Mask
from ...bank.planes import window_of
from ...bank.records import Point
from ...core.boxes import Box, Pixels
from ...core.errors import SlideBankError
from ...core.files import path_text
from ...core.progress import Monitor
from ...slide import Slide
from ..bank import Bank
from ..view import EvidenceView

Pair = tuple[Point, Point]  # one place on the section that is carried from, then on the other

LEAST_SPREAD, MOST_STRETCH = 0.1, 1.6  # of the user's points across their line; along one axis against the other
PICTURE_PX = 2048
READ_UNDER, SHARP_UM = 0.6, 4  # the slide is read if its tissue spans less of a thumbnail that is coarser than this
KNOT_PX = 8  # the warp is worked out at this step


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
            error_um=fit.error_um and max(float(f"{fit.error_um:.2g}"), 1),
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


def tissue_box(view: EvidenceView) -> Box:
    """Around all that was examined, with some glass. A region has no outline to align by, so its pieces are whole."""
    tissue, (across, down) = view.built_map.tissue, view.grid.square_px
    if view.settings.region:
        tissue = tissue | _pieces_under(view, tissue)
    rows, cols = window_of(tissue)
    rows, cols = window_of(tissue, max(rows.stop - rows.start, cols.stop - cols.start) // 15)
    box = Box.from_edges(cols.start * across, rows.start * down, cols.stop * across, rows.stop * down)
    return box.intersection(view.slide.box) or view.slide.box


def _pieces_under(view: EvidenceView, squares: Mask) -> Mask:
    """The pieces of tissue on the slide's thumbnail that any of these squares lie on."""
    from ...tissue.registration.section import Section

    (across, down), (rows, cols) = view.grid.mpp, squares.shape
    whole = Section.of(unpack_image(view.build.thumbnail), (0, 0), (view.grid.width * across, view.grid.height * down))
    pieces = np.asarray(Image.fromarray(whole.pieces).resize((cols, rows), Image.Resampling.NEAREST))
    return np.isin(pieces, np.unique(pieces[squares])) & (pieces > 0)


def tissue_picture(bank: Bank) -> Pixels:
    """Of `tissue_box`: from the bank's thumbnail or, where that shows the tissue too small, from the slide."""
    view = bank.whole_view
    box, whole = tissue_box(view), view.slide.box
    thumbnail = unpack_image(view.build.thumbnail)
    shrink, own = thumbnail.shape[1] / whole.width, min(PICTURE_PX / max(box.width, box.height), 1)
    if shrink < READ_UNDER * own and view.grid.mpp[0] / shrink > SHARP_UM:
        with suppress(SlideBankError), bank.open_slide() as slide:
            return slide.read(box, _size(box, own))
    return _from_thumbnail(thumbnail, whole, box, _size(box, shrink))


def _size(box: Box, shrink: float) -> tuple[int, int]:
    return max(round(box.width * shrink), 1), max(round(box.height * shrink), 1)


def _from_thumbnail(thumbnail: Pixels, whole: Box, box: Box, size: tuple[int, int]) -> Pixels:
    edges = np.multiply(box.edges, thumbnail.shape[1::-1] * 2) / (whole.width, whole.height, whole.width, whole.height)
    return np.asarray(Image.fromarray(thumbnail).resize(size, Image.Resampling.BICUBIC, tuple(edges)))


def other_bank(own: Bank, alignment: Alignment) -> Bank:
    """Beside this one, or where it was last seen."""
    places = [own.path.parent / PureWindowsPath(alignment.bank).name]
    if not PureWindowsPath(alignment.bank).as_posix().startswith(NETWORK_ROOTS):  # a stranger may have named it
        places.append(Path(alignment.bank))
    for place in places:
        with suppress(SlideBankError, OSError, ValueError):
            if (bank := Bank(place)).whole_view.slide.fingerprint == alignment.fingerprint:
                return bank
    raise SlideBankError(f"The bank of {alignment.name} was last seen at {alignment.bank}; put both in one folder.")


class OtherSection:
    """The other slide, bent to lie on this one. Without its file, its bank's thumbnail stands in."""

    def __init__(self, own: Bank, alignment: Alignment) -> None:
        self.alignment, self.bank = alignment, other_bank(own, alignment)
        self._warps = [(match.shape, match.to_there()) for match in alignment.matches]
        self._slide: Slide | None = None
        with suppress(SlideBankError):
            self._slide = self.bank.open_slide()

    def read(self, box: Box, shrink: float) -> Pixels:
        """For a box of this slide. What has no counterpart is white."""
        import cv2

        size = _size(box, shrink)
        view, step = self.bank.whole_view, np.divide((box.width, box.height), size)
        knots = np.dstack(np.meshgrid(*(np.arange(-1, side // KNOT_PX + 2) + 0.5 for side in size))) * KNOT_PX
        knots, picture = knots * step + (box.x, box.y), np.full((*size[::-1], 3), 255, np.uint8)

        def spread(by_knot: Points, how: int) -> NDArray[Any]:
            enlarged = cv2.resize(by_knot.astype(np.float32), None, fx=KNOT_PX, fy=KNOT_PX, interpolation=how)
            return np.asarray(enlarged[KNOT_PX:, KNOT_PX:][: size[1], : size[0]])

        for area, warp in self._warps:
            if not (inside := shapely.contains_xy(area, knots[..., 0], knots[..., 1])).any():
                continue
            places = warp(knots.reshape(-1, 2)).reshape(knots.shape)
            there_px = float(abs(np.linalg.det(warp.matrix[:, :2]) * step.prod()) ** 0.5)
            low, high = places[inside].min(axis=0), places[inside].max(axis=0)
            rim = KNOT_PX * there_px
            if seen := Box.from_edges(*low - rim, *high + rim).intersection(view.slide.box):
                wanted = _size(seen, min(1 / there_px, 1))
                if self._slide:
                    pixels = self._slide.read(seen, wanted)
                else:
                    pixels = _from_thumbnail(unpack_image(view.build.thumbnail), view.slide.box, seen, wanted)
                lookup = spread((places - seen[:2]) * wanted / seen[2:] - 0.5, cv2.INTER_LINEAR)
                laid = cv2.remap(pixels, lookup[..., 0], lookup[..., 1], cv2.INTER_LINEAR, borderValue=(255,) * 3)
                picture = np.where(spread(inside, cv2.INTER_NEAREST)[..., None] > 0, laid, picture)
        return picture

    def close(self) -> None:
        if self._slide:
            self._slide.close()
