import nuclei
import numpy as np
import pytest
from answers import parse_answer, read_fields, sheet_rows
from cell_fields import describe
from masks import CODES, named, outlined
from PIL import Image
from scans import HERE, read_scans

from napari_slidebank.core.boxes import Box
from napari_slidebank.core.head_file import HeadFile
from napari_slidebank.models.network import load_network
from napari_slidebank.slide import open_slide, sample_slide


def test_an_answer_is_spelt_out():
    assert parse_answer("7 S4 T5 G1 de gl") == (7, "tumor:5 stroma:4 glass:1", "glands desmoplasia")


@pytest.mark.parametrize("line", ["7 T5 S4", "7 T5 T5", "7 Z10", "7 T10 xx", "T10"])
def test_a_malformed_answer_is_refused(line):
    with pytest.raises(ValueError, match=line):
        parse_answer(line)


def test_each_field_needs_one_answer(tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("scan,0,0,448,1\nscan,448,0,448,1\n")
    rows = sheet_rows(sheet, ["2 A10", "", "1 T10"], 1)
    assert [(row["x"], row["shares"]) for row in rows] == [("0", "tumor:10"), ("448", "adipose:10")]
    with pytest.raises(ValueError, match="1 to 2"):
        sheet_rows(sheet, ["1 A10", "1 T10"], 1)


def test_superpixels_take_their_names():
    mask = named(np.array([[1, 2, 3]], np.uint8), ["S", "T", "2", "?", "3"])
    assert [CODES[index] for index in mask[0]] == ["S", "T", "?"]


def test_every_class_has_an_outline():
    mask = np.arange(len(CODES), dtype=np.uint8)[None].repeat(4, axis=0)
    assert len(outlined(Image.new("RGB", (56, 56), "pink"), mask, 140).getcolors()) == len(CODES)


def test_the_nuclei_of_a_field_are_described_by_the_shipped_networks():
    with open_slide(sample_slide()) as slide:
        picture = Image.fromarray(slide.read(Box(900, 1900, 448, 448), (448, 448)))
    head = HeadFile.read()
    found = describe(picture, load_network(head.data, len(head.card.classes)).run)
    assert found["tissue"].sum(axis=1) == pytest.approx(np.ones(len(found["nuclei"])), abs=1e-3)


def test_every_label_has_its_place():
    scans, rows = read_scans(), read_fields()
    assert all(int(row["side"]) == scans[row["scan"]].side for row in rows)
    fields = {f"{row['scan']}/{row['x']}_{row['y']}.png" for row in rows}
    masks = list((HERE / "masks").rglob("*.png"))
    assert masks
    assert {path.relative_to(HERE / "masks").as_posix() for path in masks} <= fields
    assert {Image.open(path).size for path in masks} == {(56, 56)}


def test_a_sheet_of_nuclei_needs_a_letter_for_each(tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("scan,10,20,1,1\nscan,30,40,1,1\n")
    assert [row[3] for row in nuclei.sheet_rows(sheet, "LN")] == ["lymphocyte", "none"]
    for answer in ("L", "LX", "L N"):
        with pytest.raises(ValueError, match="needs 2"):
            nuclei.sheet_rows(sheet, answer)
