"""What a report leaves as it is, and the region that reports, searches and checks keep to."""

import json

import numpy as np
import pytest
import shapely
from mosaics import Truth
from shapes import write_shapes
from typer.testing import CliRunner

from napari_slidebank import open_bank
from napari_slidebank.bank.work import Note
from napari_slidebank.cli import app
from napari_slidebank.core.boxes import Box
from napari_slidebank.core.progress import Monitor
from napari_slidebank.evidence.search import more_like, search
from napari_slidebank.report import Checklist, fill_field, latest_report, write_report
from napari_slidebank.studies.digest import digest_of, sign_off


def run(*words):
    return json.loads(CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False).stdout)


def named(bank, name, shape):
    open_bank(bank.path).region(name, write_shapes(bank.path.with_name("region.geojson"), Region=[shape]))
    return bank.within(name)


def lie_in(shape, boxes):
    return bool(boxes) and all(shape.contains(shapely.Point(Box(*box).center)) for box in boxes)


def test_a_report_and_a_note_leave_a_sign_off_and_what_was_signed(unseen_fat):
    _, bank = unseen_fat
    sign_off(bank, "me")
    signed = digest_of(bank)
    report = write_report(bank, Checklist(fields={"fat": {"signals": ["adipose"]}}), Monitor(), clusters=2)
    assert report.field("fat").supported and "adipose" not in signed.signals
    assert signed.signed_off and digest_of(bank) == signed
    bank.store.add_step(Note(number=1, text="Look", tail=(0, 0), tip=(9, 9)))
    assert digest_of(bank).signed_off

    sign_off(bank, "me")
    assert digest_of(bank).signed_off and digest_of(bank).signals["adipose"] == "present"
    bank.review("necrosis", "present")
    assert not digest_of(bank).signed_off


@pytest.mark.slow
def test_a_report_counts_no_cells(mosaic_bank):
    counted = mosaic_bank.store.names("tables/")
    assert write_report(mosaic_bank, Checklist(fields={"calcification": None}), Monitor()).examined
    assert mosaic_bank.store.names("tables/") == counted


def test_a_report_keeps_to_its_region(reported):
    bank, whole = reported
    half = shapely.box(0, 0, bank.view.slide.width / 2, bank.view.slide.height)
    left = named(bank, "Left", half)
    assert latest_report(left) is None
    fill_field(bank, "site", "Cecum")
    fill_field(bank, "margin_status", "Clear")
    printed = run("report", bank.path, "--region", "left", "--top-k", 1)
    report = latest_report(left)
    assert printed["region"] == report.region == "Left"
    areas = [one.measurements[0].value for one in (report, whole)]
    assert areas[0] == pytest.approx(open_bank(bank.path).regions()[0]["tissue_mm2"], abs=1e-3) and areas[0] < areas[1]
    cited = [item for field in report.fields for item in (*field.evidence, *field.places) if item.level == "patch"]
    assert lie_in(half, [item.box for item in cited]) and lie_in(half, [item.box for item in report.examined])
    assert (report.field("site").value, report.field("margin_status").value) == ("Cecum", None)
    assert (latest_report(bank).region, latest_report(bank).field("margin_status").value) == (None, "Clear")


@pytest.mark.slow
def test_a_region_smaller_than_a_patch_is_reported_on(mosaic_bank):
    assert write_report(mosaic_bank.within(Box(1000, 1000, 40, 40)), "gastric", Monitor()).field("specimen")


@pytest.mark.slow
def test_searches_keep_to_the_region(undecided_bank):
    slide = undecided_bank.view.slide
    half = shapely.box(slide.width / 2, 0, slide.width, slide.height)
    right = named(undecided_bank, "Right", half)
    outside = next(hit.box for hit in search(undecided_bank, "stroma", Monitor(), top_k=40).hits if hit.box.x < 1000)
    for found in [*(search(right, text, Monitor()) for text in ("tumor", "glands")), more_like(right, outside)]:
        assert lie_in(half, [hit.box for hit in found.hits])
        assert np.isnan(found.heat[~right.view.inside]).all() and "Within Right" in found.how
    assert lie_in(half, [hit["box"] for hit in run("search", right.path, "stroma", "--region", "Right")])


@pytest.mark.slow
def test_a_statement_is_checked_within_the_region(mosaic, mosaic_bank):
    named(mosaic_bank, "Fat", Truth.of(mosaic).shape("adipose").buffer(-100))
    whole, part = (run("verify", mosaic_bank.path, "Tumor is present.", *more) for more in ([], ["--region", "fat"]))
    assert (whole["verdict"], whole["region"], part["region"]) == ("supported", None, "Fat")
    assert part["verdict"] != "supported"
