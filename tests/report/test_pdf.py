"""What the reader of a PDF gets."""

import re

import numpy as np
import pypdfium2
import pytest
import shapely
from measure.drawn import drawn_bank, drawn_immunostain, scatter, with_cells
from PIL import Image
from pypdf import PdfReader
from shapes import middle_of, write_shapes

from napari_slidebank import build_bank, open_bank
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.evidence.colors import DISSECTION_COLOR
from napari_slidebank.evidence.edit.editing import Annotation, edit
from napari_slidebank.report import latest_report
from napari_slidebank.report.content import content_of
from napari_slidebank.report.fonts import LACKING
from napari_slidebank.report.pictures import draw_pictures

MM = 72 / 25.4


def written(bank, checklist, **options):
    """The PDF's text and its file."""
    open_bank(bank.path).report(checklist, path := bank.path.with_suffix(".pdf"), rounds=0, clusters=0, **options)
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split()), path


def values(rows):
    return {row.label: row.value for row in rows}


@pytest.mark.slow
def test_it_is_short_and_says_each_caveat_once_to_its_reader(mosaic_bank, tmp_path):
    public = open_bank(mosaic_bank.path)
    public.edit(write_shapes(tmp_path / "edit.geojson", Tumor=[middle_of(mosaic_bank, "tumor")]))
    public.review("granuloma", "present")
    public.grade("colorectal", confirm={"gland_formation": 2})
    text, path = written(mosaic_bank, "generic")
    report = latest_report(mosaic_bank)
    assert len(PdfReader(path).pages) <= 2 and len(text.split()) < 450
    assert all(field.value.removesuffix(" on this section") in text for field in report.fields if field.measurement)
    caveats = " ".join(content_of(mosaic_bank.view, report).caveats.values())
    assert [text.count(one) for one in re.split(r"(?<=\.) ", caveats)] == [1] * len(re.split(r"(?<=\.) ", caveats))
    assert "corrected parts of the map" in caveats and not re.search(r"\byou", text, re.IGNORECASE)
    assert "Granuloma Present" in text and text.count("moderately differentiated") == 1
    assert re.search("Not determined: .*Lymphovascular invasion", text) and "Round 1" not in text
    assert "Fields behind the findings" in text


def test_undecided_tumor_stays_suspected_and_its_numbers_are_marked(undecided_bank):
    text, _ = written(undecided_bank, "molecular")
    content = content_of(undecided_bank.view, latest_report(undecided_bank))
    assert values(content.findings)["Tumor"].startswith("Suspected in")
    assert [row.label for row in content.numbers if not row.provisional] == ["Tissue area"]
    assert all(row.provisional for row in content.dissection if row.label != "Necrosis")
    assert text.count("provisional") - 1 == sum(row.provisional for rows in content.tables.values() for row in rows) > 4
    assert text.count("Nobody has confirmed that there is tumor") == 1


@pytest.mark.slow
def test_stars_notes_and_any_text_are_printed_as_typed(sample_bank):
    typed = 'İğneli şık 5 µm² αβΩ Жж <b>&amp;</b> <img src="a.png"/> 肺癌 폐암'
    public = open_bank(sample_bank.path)
    public.star((1000, 1000, 400, 300), typed)
    public.note("Çok önemli", at=(1100, 1100))
    text, path = written(sample_bank, "generic", enter={"Site": typed, "Clinical history": "word " * 399})
    assert all(text.count(word) == 2 for word in typed.split()[2:]) and text.count("İğneli şık") == 2
    assert "1. Çok önemli" in text and "Starred fields" in text and LACKING not in text
    assert text.count("word") == 399 and len(PdfReader(path).pages) <= 2
    assert LACKING in written(sample_bank, "generic", enter={"Site": "ריאה"})[0]


@pytest.mark.slow
def test_the_outline_and_the_rulers_are_at_true_size(tmp_path):
    """One pixel is one micron here. The sizes are read off the rendered page."""
    tissue, tumor = shapely.box(200, 200, 7200, 3200), shapely.box(1200, 700, 5200, 2700)
    bank = drawn_bank(tmp_path / "drawn.slidebank", (7400, 3400), stroma=tissue, tumor=tumor)
    bank.set_has_tumor(True)
    random = np.random.default_rng(0)
    with_cells(
        bank, np.vstack([scatter(tissue - tumor, 1500, "other", random), scatter(tumor, 1500, "epithelial", random)])
    )
    kept = shapely.geometry.shape(open_bank(bank.path).macrodissect(50)["evidence"][0]["geometry"])
    text, path = written(bank, "molecular")
    assert "50% tumor cells or more throughout" in text and "a wider outline may still reach" in text

    (page,) = (one for one in pypdfium2.PdfDocument(path) if "at true size" in one.get_textpage().get_text_range())
    paths = [one.get_bounds() for one in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH])]
    sizes = np.array([(right - left, top - bottom) for left, bottom, right, top in paths]) / MM
    for wanted in [(50, 0), (0, 20)]:
        assert np.abs(sizes - wanted).max(axis=1).min() < 0.25

    for image in list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])):  # the overview has the outline too
        page.remove_obj(image)
    pixels = np.asarray(page.render(20 / MM).to_pil().convert("RGB"), int)
    rows, columns = np.nonzero(np.abs(pixels - DISSECTION_COLOR).max(axis=2) < 30)
    assert (np.ptp(columns) / 20, np.ptp(rows) / 20) == pytest.approx(
        np.ptp(np.reshape(kept.bounds, (2, 2)), axis=0) / 1000, abs=0.2
    )
    assert np.ptp(columns) / 20 == pytest.approx(4, abs=0.4)
    assert PdfReader(path).trailer["/Root"]["/ViewerPreferences"]["/PrintScaling"] == "/None"


@pytest.mark.slow
def test_a_suspected_speck_gets_no_area_to_dissect(tmp_path):
    tissue, speck = shapely.box(200, 200, 5200, 3200), shapely.box(1200, 700, 1800, 1300)
    bank = drawn_bank(tmp_path / "drawn.slidebank", (5400, 3400), "unknown", stroma=tissue, tumor=speck)
    random = np.random.default_rng(0)
    with_cells(
        bank, np.vstack([scatter(tissue - speck, 1500, "other", random), scatter(speck, 3000, "epithelial", random)])
    )
    text, _ = written(bank, "molecular")
    assert "Suspected in 2%" in text and "None outlined" in text and "true size" not in text
    bank.set_has_tumor(True)
    assert "true size" in written(bank, "molecular")[0]


@pytest.mark.slow
def test_without_tumor_nothing_of_it_is_missed_or_outlined(benign_bank):
    text, _ = written(benign_bank, "molecular")
    assert "Tumor Not identified" in text and "None outlined" in text and "true size" not in text
    assert "Tumor cell share" not in text


@pytest.mark.slow
def test_a_bank_of_a_region_says_so_and_shows_the_whole_scan_at_true_size_on_one_page(tmp_path):
    region, tumor = shapely.box(200, 200, 2200, 2200), shapely.box(200, 200, 1400, 1400)
    bank = drawn_bank(tmp_path / "drawn.slidebank", (4000, 26000), stroma=region, tumor=tumor)
    bank.store.put({"settings": bank.view.settings.model_copy(update={"region": region.wkt})})
    bank = with_cells(Bank(bank.path), scatter(tumor, 1500, "epithelial", np.random.default_rng(0)))
    open_bank(bank.path).star((300, 300, 400, 400))
    text, path = written(bank, "molecular", enter={"Block": "word " * 200})  # too long beside full-size pictures
    assert "Measured in the region examined" in text and "this section" not in text and len(PdfReader(path).pages) == 1
    report = latest_report(bank)
    assert draw_pictures(bank.view, None, report, content_of(bank.view, report)).true_size.picture[1:] == (4, 26)
    assert "Region examined" in open_bank(bank.path).figure(tmp_path / "a.png", width=300)["legend"]
    open_bank(bank.path).report("generic", rounds=0, clusters=0)
    assert re.fullmatch(r"at least \S+ mm", values(content_of(bank.view, latest_report(bank)).numbers)["Tumor size"])


def test_the_users_own_class_leads_the_findings_and_the_fields(sample_bank):
    edit(sample_bank, [Annotation(middle_of(sample_bank, "stroma", 300), "Keratin")], learn=False)
    open_bank(sample_bank.path).report("generic", rounds=0, clusters=0)
    content = content_of(sample_bank.view, latest_report(sample_bank))
    assert (content.findings[0].label, content.fields[0].caption) == ("Keratin", "Keratin")


def test_an_immunostain_has_one_total_short_caveats_and_no_size_of_a_box_to_count_in(tmp_path):
    Image.fromarray(drawn_immunostain()).save(slide := tmp_path / "er.png")
    bank = Bank(build_bank(slide, mpp=0.5, stain="nuclear", marker="ER").path)
    edit(bank, [Annotation(shapely.box(0, 0, 600, 400), "Tumor")], learn=False)
    open_bank(bank.path).report("generic", rounds=0, clusters=0)
    content = content_of(bank.view, latest_report(bank))
    assert not {"Tumor size", "Tumor foci", "Tumor share", "Tissue composition"} & set(values(content.numbers))
    details = {row.label: row.detail for row in content.numbers}
    assert re.fullmatch(r"1\+ \d+%, 2\+ \d+%, 3\+ \d+%\.", details["H-score"])
    assert re.match(r"\d+ of \d+ nuclei are positive", details["ER-positive nuclei"])
    caveats = " ".join(content.caveats.values())
    assert "in the tumor that the user marked" in caveats and "Positive: " in caveats and "McCarty" not in caveats
