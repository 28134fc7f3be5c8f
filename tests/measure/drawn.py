"""Banks whose maps and cells are drawn, so that every measurement has a known answer. One pixel is one micron."""

import numpy as np
import pytest
import shapely
from scipy import ndimage
from skimage import draw

from napari_slidebank.bank.arrays import pack_arrays, pack_image
from napari_slidebank.bank.grid import Grid
from napari_slidebank.bank.records import Plan, Provenance, Settings, SlideRecord, TumorCall
from napari_slidebank.bank.store import Store
from napari_slidebank.bank.tables import COUNTING_TILE_UM, TableCard, Tiling, inputs_of, pack_part
from napari_slidebank.bank.tissue_map import State, TissueMap, TumorMaps
from napari_slidebank.core.head_file import NetworkCard
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.global_record import measure_map
from napari_slidebank.measure import measure
from napari_slidebank.tissue.tumor import settled
from napari_slidebank.training.labels import PATTERNS
from napari_slidebank.vocabulary import load_ontology

CLASSES = ("stroma", "tumor", "necrosis", "normal_epithelium", "lymphocytes")
TYPES = ("epithelial", "lymphocyte", "other")


def drawn_bank(path, size=(6000, 4000), status="present", **shapes):
    """Later classes cover earlier ones. `status` is the user's word on tumor."""
    grid, settings = Grid(*size, (1, 1), NetworkCard.map), Settings(mpp=(1, 1), head="drawn", ontology="")
    levels = np.zeros((len(CLASSES), *grid.shape), np.uint8)
    for name, shape in shapes.items():
        squares = grid.covered_by(shape)
        levels[:, squares] = 0
        levels[0, squares], levels[CLASSES.index(name), squares] = 15, 240
    state = np.where(levels.any(axis=0), State.JUDGED, State.GLASS).astype(np.uint8)
    call = TumorCall(status="unknown", score=0.9, probability=0.9, reason="Drawn.", fields=())
    built = TissueMap(grid, CLASSES, state, levels, tumor=TumorMaps(call, levels[1], levels[1] > 127))
    path.unlink(missing_ok=True)
    Store.create(path).put(
        {
            "slide": SlideRecord(fingerprint="drawn", path="drawn.tif", width=size[0], height=size[1]),
            "settings": settings,
            "provenance": Provenance(version="0", encoder="", feature_space="", device=""),
            "ontology": load_ontology(),
            "card": grid.card,
            "map": built.to_bytes(),
            "global": measure_map(settled(built, "unknown"), load_ontology()),
            "thumbnail": pack_image(np.zeros((8, 8, 3), np.uint8)),
        }
    )
    if status != "unknown":
        Bank(path).review("tumor", status)
    return Bank(path)


def with_patterns(bank, points=None, **shapes):
    """As if the network had seen each pattern in the spots of its shape, and nowhere else."""
    grid, names = bank.view.grid, [*PATTERNS]
    spots = np.argwhere(np.ones(grid.spots, bool))
    rows, cols = (spots.T + 0.5) * grid.card.spot_um
    inside = [shapely.contains_xy(shapes.get(name, shapely.Point()), cols, rows) for name in names]
    logits = np.where(inside, 2, -6).T.astype(np.float16)
    bank.store.put(
        {
            "plan": Plan(anchors=()),
            "spots/all": pack_arrays(spots=spots, patterns=logits, features=np.zeros_like(logits)),
            "provenance": bank.view.provenance.model_copy(update={"patterns": tuple(names)}),
            "card": grid.card.model_copy(update={"pattern_points": points or {}}),
        }
    )
    return Bank(bank.path)


def scatter(shape, per_mm2, kind, random):
    left, top, right, bottom = shape.bounds
    points = random.uniform((left, top), (right, bottom), (round(per_mm2 * (right - left) * (bottom - top) / 1e6), 2))
    points = points[shapely.contains_xy(shape, *points.T)]
    return np.column_stack([points, np.full(len(points), 30), np.tile(np.array(TYPES) == kind, (len(points), 1))])


def with_cells(bank, cells, sampled=None, random=None):
    """As if all tiles, or a random few, had been counted."""
    tiles = np.argwhere(Tiling(bank.view.grid).count(bank.view.tissue_map.tissue))
    tiles = random.permutation(tiles)[:sampled] if sampled else tiles
    counted = np.zeros(Tiling(bank.view.grid).shape, bool)
    counted[tuple(tiles.T)] = True
    card = TableCard(analyzer="", version="", inputs=inputs_of(bank.view.settings), types=TYPES, tumor_type=TYPES[0])
    found = cells[counted[tuple((cells[:, 1::-1] // COUNTING_TILE_UM).astype(int).T)]]
    bank.store.put(
        {
            "tables/cells/card": card,
            "tables/cells/found/all": pack_part(tiles, found),
            "tables/cells/sample/all": pack_arrays(tiles=tiles, weights=np.ones(len(tiles))),
        }
    )
    return Bank(bank.path)


def value(bank, name):
    return measure(bank.view, name).value


def slow_but(quick, cases):
    """Parameters, of which only those at the places `quick` are in the quick run."""
    return [pytest.param(*case, marks=() if place in quick else pytest.mark.slow) for place, case in enumerate(cases)]


def drawn_immunostain():
    """The slide of the Ki-67 bank among the fixtures of format 2."""
    rng = np.random.default_rng(0)
    pixels = np.full((600, 600, 3), (222.0, 222, 228))
    for (row, col), is_brown in np.ndenumerate(rng.random((18, 18)) < 0.3):
        pixels[draw.disk((32 * row + 28, 32 * col + 28), 8)] = (90, 50, 25) if is_brown else (130, 150, 200)
    return (ndimage.gaussian_filter(pixels, (1, 1, 0)) + rng.normal(0, 4, (600, 600, 1))).clip(0, 255).astype(np.uint8)
