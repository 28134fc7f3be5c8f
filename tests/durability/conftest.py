import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import shapely
from shapes import write_shapes
from slides import write_strip

from napari_slidebank import build_bank, open_bank
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.slide import open_slide


@pytest.fixture(scope="session")
def strip(sample, made_once):
    """Its bank is beside it."""
    return made_once("strip", lambda folder: build_bank(write_strip(folder / "skin.svs", sample))) / "skin.svs"


@pytest.fixture
def slide(strip, tmp_path):
    """A copy of the strip that has no bank yet."""
    return Path(shutil.copy(strip, tmp_path))


def copy_for(slide, bank):
    with open_slide(slide) as opened:
        Bank(path := shutil.copy(bank, slide.parent)).remember_slide(opened)
    return open_bank(path)


@pytest.fixture
def bank(slide, strip):
    """That copy's finished bank."""
    return copy_for(slide, strip.with_suffix(".slidebank"))


@pytest.fixture
def worked_on(slide, strip, made_once):
    """The bank with a review of the slide, one of its last anchor, a taught signal and an answer."""

    def work(folder):
        bank = open_bank(shutil.copy(strip.with_suffix(".slidebank"), folder))
        last_anchor = [*Bank(bank.path).view.anchors][-1]
        marks = {"positive": [shapely.Point(150, 1900)], "negative": [shapely.Point(150, 1000)]}
        bank.teach("my_tissue", write_shapes(folder / "marks.geojson", **marks))
        bank.review("calcification", "present", note="Seen at the edge.")
        bank.review("necrosis", "present", anchor=last_anchor)
        bank.ask("Is there stroma?")

    folder = made_once("strip-worked-on", work)
    shutil.copy(folder / "marks.geojson", slide.parent)
    return copy_for(slide, folder / "skin.slidebank")


@pytest.fixture
def contents():
    def contents(path):
        """Every row of a sound bank."""
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            tables = ("parts", "anchors", "images", "entries")
            return {table: sorted(database.execute(f"SELECT * FROM {table}")) for table in tables}

    return contents
