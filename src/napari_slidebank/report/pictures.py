"""A report's pictures, at the size that they are printed. The figures' code draws them."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..bank.arrays import pack_image
from ..bank.work import Star
from ..core.boxes import Box
from ..evidence.colors import DISSECTION_COLOR
from ..evidence.view import EvidenceView
from ..exchange.figure import Plan, draw_field, draw_figure, overview_box, reader
from ..exchange.overlays import Overlay, usual_overlays
from ..measure import Measurement, measure
from ..slide import Slide
from .content import Content
from .records import Report

PAGE_MM, GAP_MM = 180, 3  # the width of the text
OVERVIEW_MM, WIDE_OVERVIEW_MM = (80, 100), (PAGE_MM, 55)
WIDE_FROM = 2.5  # times as wide as high
PX_PER_MM, TRUE_SIZE_PX_PER_MM = 12, 24
RULER_MM = 50, 20  # across and down
LARGEST_TRUE_SIZE_MM = 160  # a glass slide is 75 mm long, so a larger one has a wrong scale


class Picture(NamedTuple):
    jpeg: bytes
    width: float  # mm
    height: float

    def scaled(self, scale: float) -> "Picture":
        return Picture(self.jpeg, self.width * scale, self.height * scale)


class TrueSize(NamedTuple):
    """A millimeter of the section is one of the paper."""

    picture: Picture
    outline: list[NDArray[np.float64]]  # its rings, in mm from the picture's top left
    tissue: list[NDArray[np.float64]]  # the pieces' rims, since a printer may lose a pale stain


class Pictures(NamedTuple):
    overview: Picture
    fields: list[Picture]
    columns: int  # of those
    true_size: TrueSize | None


def draw_pictures(view: EvidenceView, slide: Slide | None, report: Report, content: Content) -> Pictures:
    """Without the slide they are made of the smaller ones that the bank keeps."""
    count = len(content.fields)
    columns = 4 if count <= 12 else 6
    side = (PAGE_MM - GAP_MM * (columns - 1)) / columns
    fields = [
        draw_field(view, reader(view, slide, one.picture, one.box), one.box, one.letter, side, round(side * PX_PER_MM))
        for one in content.fields
    ]
    outline = report.dissection if report.dissection and report.dissection.evidence else None
    return Pictures(
        _overview(view, slide, content, outline),
        [Picture(pack_image(np.asarray(page.image())), side, side) for page in fields],
        columns,
        _true_size(view, slide, outline) if outline else None,
    )


def _overview(view: EvidenceView, slide: Slide | None, content: Content, outline: Measurement | None) -> Picture:
    box = overview_box(view)
    width, height = WIDE_OVERVIEW_MM if box.width > WIDE_FROM * box.height else OVERVIEW_MM
    to_dissect = []
    if outline:
        shapes = tuple(one.shape for one in outline.evidence)
        to_dissect = [Overlay("Area to dissect", DISSECTION_COLOR, "dashed" if outline.provisional else "line", shapes)]
    plan = Plan(
        overlays=usual_overlays(view) - {"dissection"},
        fields=[Star(number=0, box=one.box) for one in content.fields],
        more=to_dissect,
        insets=False,
        note_texts=False,
        width_mm=width,
        height_mm=height,
        width_px=width * PX_PER_MM,
    )
    page = draw_figure(view, slide, plan).page
    size_mm = (page.figure.get_size_inches() * 25.4).tolist()
    return Picture(pack_image(np.asarray(page.image()), full_color=True), *size_mm)


def _true_size(view: EvidenceView, slide: Slide | None, outline: Measurement) -> TrueSize | None:
    """The glass is laid on it by the shape of all its tissue, which a bank that was built on a region has not found."""
    section = view.slide.box if view.build.examined else overview_box(view.whole)
    shape = shapely.union_all([one.shape for one in outline.evidence])
    corners = np.reshape([shape.bounds, section.edges], (4, 2))
    box, mm_per_px = Box.from_edges(*corners.min(axis=0), *corners.max(axis=0)), np.divide(view.grid.mpp, 1000)
    width, height = (mm_per_px * box[2:]).tolist()
    if max(width, height) > LARGEST_TRUE_SIZE_MM:
        return None
    size = max(round(width * TRUE_SIZE_PX_PER_MM), 1), max(round(height * TRUE_SIZE_PX_PER_MM), 1)
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]
    picture = Picture(pack_image(reader(view, slide)(box, size)), width, height)
    pieces = shapely.get_parts([one.shape for one in measure(view.whole, "tissue_pieces").evidence])
    rims = map(shapely.get_coordinates, shapely.get_exterior_ring(shapely.simplify(pieces, 0.02 / mm_per_px[0])))
    return TrueSize(picture, *([(ring - box[:2]) * mm_per_px for ring in own] for own in (rings, rims)))
