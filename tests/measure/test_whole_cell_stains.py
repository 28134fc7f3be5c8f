"""Cytoplasmic and membrane stains, on drawn cells with known answers."""

import csv
import shutil

import numpy as np
import pytest
import shapely
from measure.drawn import slow_but
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.analyzers import cytoplasm, membrane, stained_area
from napari_slidebank.analyzers.calls import call_cell
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.colors import IMMUNOSTAIN_TUMOR, paint_map
from napari_slidebank.exchange.areas import map_areas
from napari_slidebank.slide.stains import DAB, HEMATOXYLIN, RED
from napari_slidebank.vocabulary.stains import read_stain

SIDE, MM2 = 512, 0.256**2  # at 0.5 µm per pixel
AEC = np.array([0.27, 0.68, 0.68])
THIRD, GRADED = [0, 0, 0.7], [0, 0.25, 0.5, 0.9]


def cells(levels, ring=None, across=12, radius=8, nucleus=3.7, color=DAB, covered=False, background=0, carbon=False):
    """In equal shares of these densities: in the cytoplasm, or on that share of a `ring`. Radii are in µm.

    Returns the picture, and the stained share of it.
    """
    random, pitch = np.random.default_rng(1), SIDE / across
    middles = pitch * (np.argwhere(np.ones((across, across))) + 0.5 + random.uniform(-0.06, 0.06, (across**2, 2)))
    places = np.moveaxis(np.indices((SIDE, SIDE)), 0, -1)
    distances, nearest = KDTree(middles).query(places, 2)
    um, own = distances[..., 0] / 2, nearest[..., 0]
    to_edge, in_nucleus = np.minimum(radius - um, np.ptp(distances, axis=-1) / 4), um < nucleus
    turn = np.angle((places - middles[own]) @ [1, 1j]) / (2 * np.pi) + own * 0.37
    stained = (to_edge >= 0) & ((to_edge < 1.5) & (turn % 1 < ring) if ring else covered | ~in_nucleus)
    mottle = ndimage.gaussian_filter(random.normal(size=um.shape), 3)
    mottle = 1 + 0.08 * mottle / mottle.std()
    brown = random.permutation(np.resize(levels, across**2))[own] * stained
    blue = np.where(in_nucleus & ~((brown > 0) & covered), 0.4, 0.06) * mottle
    density = blue[..., None] * HEMATOXYLIN + (background + brown * mottle)[..., None] * color
    for corner in (pitch * random.integers(1, across, (30 if carbon else 0, 2))).astype(int):
        density[np.linalg.norm(places - corner, axis=-1) < 7] += 1.2
    light = 10 ** -ndimage.gaussian_filter(density, (0.6, 0.6, 0))
    return (242 * light + random.normal(0, 1, light.shape)).clip(0, 255).astype(np.uint8), (brown > 0).mean()


def built(pixels, folder, stain):
    """With glass below it."""
    Image.fromarray(np.pad(pixels, ((0, 64), (0, 0), (0, 0)), constant_values=242)).save(folder / "slide.png")
    return build_bank(folder / "slide.png", mpp=0.5, stain=stain)


def values(bank):
    measured = bank.measure()
    found = {one["name"]: one["value"] for one in measured}
    return found | {(one["name"], part["name"]): part["value"] for one in measured for part in one["parts"]}


CASES = [
    ("cytoplasmic", [0], {"carbon": True}, 0),
    ("cytoplasmic", [0.2], {"color": np.full(3, 0.7)}, 0),  # gray
    ("cytoplasmic", THIRD, {"color": RED}, 33),
    ("cytoplasmic", THIRD, {"background": 0.2}, 33),
    ("cytoplasmic", [0, 0, 1.3], {"covered": True, "radius": 6}, 33),
    ("cytoplasmic", [0, 0, 3], {"covered": True, "radius": 6}, 33),  # as black as ink
    ("cytoplasmic", [0, 0.6], {"radius": 20, "across": 14}, 50),
    ("cytoplasmic", [0.9], {"radius": 20, "across": 10}, 100),
    ("membrane", THIRD, {"ring": 1, "color": AEC}, 33),
    ("membrane", THIRD, {"ring": 1, "radius": 20, "across": 16}, 33),
    ("membrane", THIRD, {"ring": 1, "radius": 4.3, "nucleus": 2.9, "across": 26}, 33),
    ("membrane", [0.5], {"radius": 20}, 0),
]


@pytest.mark.parametrize(("stain", "levels", "drawn", "share"), slow_but({2, 4}, CASES), ids=str)
def test_the_cells_and_their_positive_share_are_those_drawn(stain, levels, drawn, share, tmp_path):
    found = values(built(cells(levels, **drawn)[0], tmp_path, stain))
    assert found["positive_share"] == pytest.approx(share, abs=4)
    assert found["positive_share", "Counted cells"] == pytest.approx(drawn.get("across", 12) ** 2, rel=0.06)


def ink(width, under=0):
    """Grains of a warm gray, as on a real scan, over tissue of that density."""
    grains = ndimage.gaussian_filter(np.random.default_rng(2).normal(size=(SIDE, width)), 3)
    return (0.35 * grains / grains.std()).clip(0, 1)[..., None] * [0.93, 1, 1.08] + under


def scanned(density):
    return (242 * 10 ** -ndimage.gaussian_filter(density, (0.6, 0.6, 0))).astype(np.uint8)


@pytest.mark.parametrize("stain", slow_but({2}, [["cytoplasmic"], ["membrane"], ["nuclear"]]))
def test_ink_and_red_cells_are_not_positive(stain, tmp_path):
    """Unstained red cells are olive discs. Negative cells lie 50 µm away."""
    discs = np.hypot(*(np.indices((SIDE, SIDE // 2)) % 18 - 9)) < 6
    dirt = scanned(np.hstack([ink(SIDE // 2), discs[..., None] * [0.16, 0.17, 0.23]]))
    bank = built(np.hstack([cells([0])[0], np.full((SIDE, 100, 3), 242, np.uint8), dirt]), tmp_path, stain)
    assert bank.cells()["types"].get("positive", 0) <= 1  # of some hundred grains and discs
    if stain != "nuclear":
        assert values(bank)["positive_area"] < 0.2
        assert bank.cells()["types"]["negative"] == pytest.approx(144, rel=0.1)


def test_brown_in_an_inked_margin_is_not_positive_but_the_cells_beside_it_are(tmp_path):
    y, x = np.indices((SIDE, 300))
    clots = (np.hypot(y % 128 - 64, x - 200) < 14)[..., None] * 0.6 * DAB
    bank = built(np.hstack([cells([0.7])[0], scanned(ink(300, clots))]), tmp_path, "cytoplasmic")
    bank.cells(tmp_path / "cells.csv")
    rows = csv.DictReader((tmp_path / "cells.csv").read_text().splitlines())
    places = np.array([float(row["x"]) for row in rows if row["type"] == "positive"])
    assert (places < SIDE).sum() == pytest.approx(144, rel=0.03)
    assert not (places > SIDE + 100).any()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    pixels, area = cells(GRADED)
    return built(pixels, tmp_path_factory.mktemp("graded"), "cytoplasmic:CD8").path, area


def test_density_area_and_h_score_follow_the_threshold_and_calls(graded, tmp_path):
    bank = open_bank(shutil.copy(graded[0], tmp_path))
    found = values(bank)
    assert found["positive_density"] == pytest.approx(108 / MM2, rel=0.06)
    assert found["positive_area"] == pytest.approx(100 * graded[1], abs=3)
    assert found["h_score"] == pytest.approx(150, abs=8)
    bank.set_counting(threshold=0.38)
    assert values(bank)["positive_share"] == pytest.approx(50, abs=2)
    assert values(bank)["positive_area"] == pytest.approx(100 * graded[1] * 2 / 3, abs=3)
    counts = bank.cells(tmp_path / "cells.csv")["types"]
    x, y, *_ = next(row for row in (tmp_path / "cells.csv").read_text().splitlines() if "negative" in row).split(",")
    call_cell(Bank(bank.path), (float(x), float(y)))
    assert bank.cells()["types"]["positive"] == counts["positive"] + 1


@pytest.mark.parametrize(("ring", "complete"), slow_but({1}, [(1, 25), (0.5, 0)]))
def test_a_membranes_intensity_and_completeness(ring, complete, tmp_path):
    found = values(built(cells(GRADED, ring)[0], tmp_path, "HER2"))
    assert found["positive_share"] == pytest.approx(75, abs=4)
    assert found["membrane_intensity"] == pytest.approx(np.mean(GRADED[1:]), abs=0.06)
    assert found["membrane_completeness"] == pytest.approx(100 * ring, abs=8)
    assert found["membrane_completeness", "Complete and strong"] == pytest.approx(complete, abs=4)


def test_cells_outside_the_tumor_still_count(graded, tmp_path):
    bank = open_bank(shutil.copy(graded[0], tmp_path))
    unmarked = bank.ask("What share of tumor cells is positive?")
    assert unmarked["declined"]
    assert "No tumor is marked" in unmarked["answer"]
    for name, left in (("tumor", 0), ("margin", SIDE / 2)):
        (tmp_path / f"{name}.geojson").write_text(shapely.to_geojson(shapely.box(left, 0, left + SIDE / 2, SIDE)))
    bank.edit(tmp_path / "tumor.geojson", class_name="tumor")
    bank.region("outer margin", tmp_path / "margin.geojson")
    assert values(bank)["tumor_positive_share", "Counted cells"] == pytest.approx(72, abs=3)
    assert not bank.ask("What share of tumor cells is positive?")["declined"]
    answer = bank.ask("CD8 density in the outer margin")
    assert (answer["measurements"], answer["region"]) == (["positive_density"], "outer margin")
    assert values(bank.within("outer margin"))["positive_density"] == pytest.approx(108 / MM2, rel=0.2)
    row, own = bank.measure_regions()[0], values(bank.within("outer margin"))
    assert (row["positive_density"], row["positive_share"]) == (own["positive_density"], own["positive_share"])
    assert row["positive_cells"] == own["positive_share", "Positive cells"]
    assert bank.ask("positive cell density by compartment")["measurements"] == ["positive_density"]


@pytest.mark.parametrize(
    ("typed", "kind"), [("CD8", "membrane"), ("pd-l1", "membrane"), ("AE1/AE3", "cytoplasmic"), ("PgR", "nuclear")]
)
def test_a_well_known_marker_names_its_stain(typed, kind):
    stain, marker = read_stain(typed)
    assert (stain.name, marker) == (kind, typed)


@pytest.mark.parametrize("typed", ["β-catenin", "LAG3"])
def test_any_other_marker_is_asked_for_its_kind(typed):
    with pytest.raises(SlideBankError, match=f"cytoplasmic:{typed} or membrane:{typed}"):
        read_stain(typed)


def test_a_build_unmixes_once_for_both_tables_and_finds_the_area_as_if_alone(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stained_area, "unmixed", None)
        bank = built(cells(THIRD)[0], tmp_path, "cytoplasmic:CD68")
    together = values(bank)["positive_area"]
    Bank(bank.path).store.remove("tables/stain/found/")
    bank.cells()
    assert values(open_bank(bank.path))["positive_area"] == together > 5


@pytest.mark.parametrize("analyzer", [cytoplasm.ANALYZER, membrane.ANALYZER, stained_area.ANALYZER])
def test_nothing_is_found_on_glass(analyzer):
    assert not len(analyzer.load()(np.full((224, 224, 3), 245, np.uint8)))


@pytest.mark.slow
def test_he_is_not_taken_for_a_red_chromogen(tmp_path):
    with pytest.raises(SlideBankError, match="like H&E"):
        built((cells([0])[0] * np.array([0.96, 0.7, 0.87])).astype(np.uint8), tmp_path, "cytoplasmic")


@pytest.fixture(scope="module")
def her2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("her2")
    bank = built(cells(GRADED, 1)[0], folder, "HER2")
    (folder / "tumor.geojson").write_text(shapely.to_geojson(shapely.box(0, 0, SIDE / 2, SIDE)))
    bank.edit(folder / "tumor.geojson", class_name="tumor")
    return bank


ASKED = {
    "positive_share": ["What share of the cells is positive?", "Percentage of Her-2 positive cells"],
    "tumor_positive_share": ["What share of tumor cells is positive?", "What percentage of tumor cells express HER2?"],
    "positive_density": ["HER2 density", "How many HER2+ cells per mm2?", "Where are the positive cells densest?"],
    "positive_area": ["What is the positive area?", "What percentage of the tissue is stained?"],
    "h_score": ["What is the HER2 H-score?", "What share of the cells is 3+?"],
    "membrane_intensity": ["How strong is the membrane staining?"],
    "membrane_completeness": ["What share of tumor cells has complete membrane staining?", "Membrane completeness"],
}


@pytest.mark.parametrize(("name", "question"), [(name, one) for name, own in ASKED.items() for one in own])
def test_a_question_finds_its_measurement(her2, name, question):
    answer = her2.ask(question)
    assert (answer["declined"], answer["measurements"]) == (False, [name]), answer["answer"]
    assert answer["evidence"]


@pytest.mark.parametrize(
    "question",
    [
        "What is the HER2 score?",
        "Is it HER2 positive?",
        "Is this 2+ or 3+?",
        "HER2-low?",
        "What is the TPS?",
        "What is the HER2 status of the invasive carcinoma?",
        "What grade is the HER2 staining?",
    ],
)
def test_a_clinical_score_is_declined_with_its_ingredients(her2, question):
    answer = her2.ask(question, force=True)
    assert answer["declined"]
    assert {"tumor_positive_share", "membrane_completeness"} <= set(answer["measurements"])
    assert "Membrane completeness" in answer["answer"]


def test_each_cell_is_exported_with_its_scores(her2, tmp_path):
    her2.cells(tmp_path / "cells.csv")
    every = list(csv.DictReader((tmp_path / "cells.csv").read_text().splitlines()))
    rows = [row for row in every if row["type"] == "positive"]
    assert np.median([float(row["membrane_completeness"]) for row in every if row["type"] == "negative"]) == 0
    assert np.median([float(row["optical_density"]) for row in rows]) == pytest.approx(0.5, abs=0.06)
    assert np.median([float(row["membrane_completeness"]) for row in rows]) == 100


def test_tumor_is_not_tinted_like_dab(her2):
    view = Bank(her2.path).view
    painted = {tuple(color) for color in paint_map(view.tissue_map)[view.tissue_map.mask("tumor"), :3].tolist()}
    exported = {area.color(view) for area in map_areas(view, lambda area: area.signal == "tumor")}
    assert painted == exported == {IMMUNOSTAIN_TUMOR}


@pytest.mark.parametrize("question", ["CD8 density", "What is the PD-L1 CPS?"])
def test_another_marker_is_not_answered_for(her2, question):
    answer = her2.ask(question)
    assert answer["declined"]
    assert "whose stain is HER2" in answer["answer"]
