"""Figures show what the bank holds, at a true scale; stars and the outline to dissect are kept."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import shapely
from measure.drawn import drawn_bank, with_patterns
from PIL import Image
from pypdf import PdfReader
from scipy import ndimage
from shapes import middle_of, write_shapes
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, build_bank, open_bank
from napari_slidebank.cli import app
from napari_slidebank.core.boxes import Box
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.colors import signal_color
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.exchange.layout import arrange
from napari_slidebank.exchange.overlays import overlays_in
from napari_slidebank.studies.digest import digest_of

FIELD, OTHER = (900, 900, 400, 400), (1000, 2000, 600, 400)


def pixels(path):
    return np.asarray(Image.open(path)).astype(int)


def in_color(path, color):
    return np.abs(pixels(path) - color).max(axis=2) < 8


def text_of(path):
    (page,) = PdfReader(path).pages
    return " ".join(page.extract_text().split())


def test_a_star_is_added_once_changed_and_undone_and_changes_no_evidence(sample_bank):
    bank = open_bank(sample_bank.path)
    signals, _ = bank.signals(), bank.sign_off("me")
    assert bank.star(FIELD, " Dermis\n") == bank.star(FIELD) == {"number": 1, "box": list(FIELD), "caption": "Dermis"}
    assert bank.star((-50, 0, 150, 100))["box"] == [0, 0, 100, 100]
    assert bank.star(caption="Glass", number=2)["box"] == [0, 0, 100, 100]
    assert [one["number"] for one in bank.within((800, 800, 900, 900)).stars()] == [1]
    bank.remove_star(1)
    assert bank.undo()["step"] == "the removal of star 1"
    assert [one["caption"] for one in open_bank(sample_bank.path).stars()] == ["Dermis", "Glass"]
    assert bank.signals() == signals and digest_of(sample_bank).signed_off


def test_a_view_has_the_slides_own_pixels_and_a_true_scale_bar(sample_bank, tmp_path):
    box, out = Box(700, 800, 900, 600), tmp_path / "view.png"
    drawn = open_bank(sample_bank.path).figure(out, box=box, only="none", width=900)
    with sample_bank.open_slide() as slide:
        assert np.array_equal(pixels(out)[5:500, 5:-5], slide.read(box, box[2:])[5:500, 5:-5])
    bars, _ = ndimage.label(in_color(out, 0)[540:595])
    _, across = ndimage.find_objects(bars)[np.bincount(bars.ravel())[1:].argmax()]
    mpp = sample_bank.view.grid.mpp[0]
    assert across.stop - across.start == pytest.approx(drawn["scale_bar_um"] / mpp, abs=2)
    assert (drawn["legend"], drawn["warnings"]) == ([], [])


def test_an_outline_lies_where_it_was_drawn_and_the_legend_is_of_what_is_in_sight(sample_bank, tmp_path):
    bank, out = open_bank(sample_bank.path), tmp_path / "view.png"
    square = middle_of(sample_bank, "stroma", 100)
    edit(sample_bank, [Annotation(square, "Tumor")])
    x, y, right, bottom = np.round(square.bounds).astype(int).tolist()
    drawn = bank.figure(out, box=(x - 100, y - 50, 600, 400), width=1200)
    rows, cols = np.nonzero(in_color(out, signal_color("tumor"))[:700])
    corners = np.array([cols.min(), rows.min(), cols.max(), rows.max()]) / 2 + np.array([x - 100, y - 50] * 2)
    assert corners == pytest.approx((x, y, right, bottom), abs=2) and drawn["legend"][0] == "Tumor (drawn)"
    assert bank.figure(out, box=(0, 0, 200, 200), width=300)["legend"] == []


@pytest.mark.slow
def test_suspected_tumor_is_not_drawn_or_named_as_tumor(undecided_bank, tmp_path):
    bank, out = open_bank(undecided_bank.path), tmp_path / "a.png"
    for only in (None, "map", "tumor"):
        legend = bank.figure(out, only=only, width=1400)["legend"]
        assert [name for name in legend if "umor" in name] == ["Suspected tumor (not confirmed)"]
        assert in_color(out, signal_color("tumor")).sum() < 20
    bank.set_has_tumor(True)
    assert bank.figure(out, width=1400)["legend"] == ["Tumor (mapped by a model)"]
    assert in_color(out, signal_color("tumor")).sum() > 200


def test_the_commands_give_a_pdf_with_insets_notes_and_captions_as_text(sample_bank, tmp_path):
    def run(command, *words):
        words = [command, sample_bank.path, *words, "--json"]
        return json.loads(CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout)

    run("star", "Costs $5 and $6 <b>", "--box", ",".join(map(str, FIELD)))
    run("star", "--box", ",".join(map(str, OTHER)))
    run("note", "A vessel", "--at", "1100,1100")
    run("note", "long " * 20 + "words", "--at", "1300,600")
    assert len(run("star")) == 2
    drawn = run("figure", out := tmp_path / "a.pdf", "--width", "600")
    assert drawn["file"] == str(out)
    assert [(one["letter"], one["number"]) for one in drawn["insets"]] == [("A", 1), ("B", 2)]
    assert text_of(out).count("A vessel") == 1 and "Costs $5 and $6 <b>" in text_of(out) and "words" in text_of(out)
    assert len(PdfReader(out).pages[0].images) == 3
    drawn = run("figure", out, "--stars", "2", "--without", "Notes", "--width", "600")
    assert [(one["letter"], one["number"]) for one in drawn["insets"]] == [("A", 2)] and "vessel" not in text_of(out)


def test_the_overview_is_wide_enough_to_print(tmp_path):
    bank = drawn_bank(tmp_path / "core.slidebank", (4000, 500), stroma=shapely.box(100, 100, 3900, 400))
    drawn = open_bank(bank.path).figure(tmp_path / "a.png")
    assert drawn["width"] == Image.open(tmp_path / "a.png").width >= 2000


@pytest.mark.slow
def test_a_region_frames_the_figure_and_limits_its_insets(sample_bank, tmp_path):
    bank = open_bank(sample_bank.path)
    bank.star(FIELD), bank.star(OTHER)
    bank.region("Top", write_shapes(tmp_path / "top.geojson", any=[shapely.box(700, 700, 1600, 1500)]))
    drawn = bank.within("top").figure(tmp_path / "a.png", width=600)
    assert drawn["box"] == pytest.approx([700, 700, 900, 800], abs=60) and "Top" in drawn["legend"]
    assert [one["number"] for one in drawn["insets"]] == [1]


@pytest.mark.slow
def test_without_its_slide_a_rebuilt_bank_still_shows_its_stars(sample, tmp_path):
    slide = shutil.copy(sample, tmp_path / "skin.svs")
    bank = build_bank(slide, shutil.copy(build_bank(sample).path, tmp_path / "own.slidebank"))
    bank.star((1000, 1000, 200, 200))
    bank = build_bank(slide, bank.path, max_anchors=1)
    bank.figure(tmp_path / "with.png", width=900)
    slide.unlink()
    bank = open_bank(bank.path)
    assert "was not found" in bank.figure(tmp_path / "without.png", width=900)["warnings"][0]
    assert np.abs(pixels(tmp_path / "with.png") - pixels(tmp_path / "without.png"))[:, -300:].mean() < 4
    assert Bank(bank.path).store.image("star/1000-1000-200-200")
    with pytest.raises(SlideBankError, match="needs the slide"):
        bank.figure(tmp_path / "view.png", box=FIELD)


def test_an_immunostain_shows_its_cells_and_exports_no_class(real_bank, tmp_path):
    bank = open_bank(real_bank("slides/OS-2-ndpi.ome.tif", tmp_path, stain="ki67").path)
    assert bank.export(tmp_path / "a.geojson", only="classes,unconfirmed") == 0
    assert {"Ki-67: positive cell", "Ki-67: negative cell"} <= set(bank.figure(tmp_path / "a.png", width=900)["legend"])
    assert in_color(tmp_path / "a.png", (0, 90, 255)).sum() > 500


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("a.jpg", {}, "must end in .png or .pdf"),
        ("a.png", {"box": (10**7, 0, 5, 5)}, "covers no part"),
        ("a.png", {"box": (500, 500, -5, 5)}, "covers no part"),
        ("a.png", {"only": "arrows"}, "nothing called “arrows”"),
        ("a.png", {"stars": [3]}, "no starred field 3"),
        ("a.png", {"width": 10**6}, "Give a width"),
        ("a.png", {"width": 10_000}, "up to"),
        ("missing/a.png", {"width": 300}, "Cannot write"),
    ],
)
def test_a_bad_figure_is_refused(sample_bank, tmp_path, name, given, cause):
    with pytest.raises(SlideBankError, match=cause):
        open_bank(sample_bank.path).figure(tmp_path / name, **given)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("aspect", [1 / 8, 0.7, 1, 2, 8])
def test_panels_keep_their_shapes_and_lie_apart_on_the_page(aspect):
    for count in range(25):
        width, (main, *insets) = arrange(aspect, count, 1.3, 180, 200)
        assert main.width / main.height == pytest.approx(aspect) and len(insets) == count
        for index, rect in enumerate(rects := [main, *insets]):
            assert min(rect[2:]) > 15 and rect.x + rect.width < width + 1e-6 < 181 and rect.y + rect.height < 201
            assert not any(map(rect.overlap, rects[:index]))


def areas_drawn(view, *names):
    found = overlays_in(view, names, view.slide.box, 20)
    return {one.name: shapely.area(one.shapes).sum() * np.prod(view.grid.mpp) / 1e6 for one in found}


def test_carried_tumor_is_named_so_and_includes_what_was_drawn_on_the_other_section(tmp_path):
    view = Bank(shutil.copy(Path(__file__).parents[1] / "fixtures/format-3/ki67.slidebank", tmp_path)).view
    assert view.tissue_map.drawn("tumor").any()
    mm2 = pytest.approx(view.extents["tumor"].area_mm2, rel=0.05)
    assert areas_drawn(view, "tumor") == {"Tumor (carried from another section)": mm2}


def test_the_map_holds_all_of_a_pattern_once_some_of_it_is_drawn(tmp_path):
    bank = drawn_bank(tmp_path / "a.slidebank", (2560, 1280), "absent", normal_epithelium=shapely.box(0, 0, 2560, 1280))
    bank = with_patterns(bank, glands=shapely.box(320, 320, 960, 960))
    edit(bank, [Annotation(shapely.box(1600, 320, 1920, 640), "Glands")], learn=False)
    glands, tissue = bank.view.extents["glands"].area_mm2, bank.view.record.tissue_mm2
    wanted = {"Glands": glands, "Normal epithelium (not confirmed)": tissue - glands}
    assert glands > 0.4 and areas_drawn(bank.view, "map") == pytest.approx(wanted, rel=0.05)
