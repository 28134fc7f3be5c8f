import csv

import pytest

from napari_slidebank.core.errors import SlideBankError
from napari_slidebank.exchange.case_maps import read_case_map
from napari_slidebank.exchange.tables import read_table, write_table


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "cohort.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "cohort.csv", ["slide"], {"File name": "slide", "µm/px": "mpp"})

    return read


@pytest.mark.parametrize(
    "text",
    [
        'slide,mpp\n"é, 1.svs",0.25\nb.svs,\n',
        "\ufeffSlide ; MPP\r\né,\xa01.svs;0,25\r\nb.svs\r\n",
        "FILE_NAME\tµm/px\ré, 1.svs\t2.5E-01\rb.svs\t",
        "sep=|\nslide|mpp\né, 1.svs|0.25\nb.svs|\n",
        'Slide,,\nMade in May; draft,,\n,,\n,mpp,slide\n\n,"0,25", "é, 1.svs" \n,,\n,,b.svs,,\n',
        'slide,mpp\n"é, 1.svs",0.25\nb.svs,\n,\nTotal:,0.25\n',
        '```csv\r\nslide,mpp\r\n"é, 1.svs",0.25\r\nb.svs,\r\n```,\r\n',
    ],
    ids=["clean", "European Excel", "tabs and aliases", "sep line", "title and empty cells", "total row", "Markdown"],
)
def test_every_way_of_saving_gives_the_same_rows(read, text):
    assert [(row["slide"], row.number("mpp")) for row in read(text)] == [("é, 1.svs", 0.25), ("b.svs", None)]


def test_rows_know_their_line(read):
    assert [row.line for row in read('Cohort\n\nslide,note\na,"two\nlines"\n\nb,\n')] == [4, 7]


def test_one_column(read):
    assert [(row["slide"], row["region"]) for row in read("slide\na.svs\nb.svs")] == [("a.svs", ""), ("b.svs", "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "is empty"),
        ("name,mpp\na,1\n", "no column named 'slide'"),
        ("slide,file name\na,b\n", "two columns mean 'slide'"),
        ("slide,mpp\na,0,25\n", "line 2: there are more cells than columns"),
        ('slide,mpp\n"a,1\nb,2\n', "line 2: a quote is not closed"),
        ("slide;mpp\na;1,234\n", "line 2: mpp '1,234' is ambiguous"),
        ("slide,mpp\na,nan\n", "line 2: mpp 'nan' is not a number"),
    ],
)
def test_bad_tables_name_the_cause(read, text, cause):
    with pytest.raises(SlideBankError, match=cause):
        [row.number("mpp") for row in read(text)]


def test_another_encoding_is_named(read):
    with pytest.raises(SlideBankError, match="not UTF-8"):
        read("slide\né.svs\n", "cp1252")


def test_the_headings_of_an_empty_map_of_cases_are_no_cases(tmp_path):
    (tmp_path / "map.csv").write_text("Core,Case,Grade\n")
    with pytest.raises(SlideBankError, match="holds no cases"):
        read_case_map(tmp_path / "map.csv")


def test_written_text_is_no_formula_and_numbers_stay_numbers(tmp_path):
    write_table(tmp_path / "out.csv", ["a", "b"], [{"a": "=1+1", "b": -2.5}, [" @x", None], {"a": "é;=1"}])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["a", "b"], ["'=1+1", "-2.5"], ["' @x", ""], ["é;=1", ""]]


def test_failed_write_keeps_the_old_table(tmp_path):
    def rows():
        yield ["new"]
        raise SlideBankError("Stopped.")

    write_table(tmp_path / "out.csv", ["slide"], [["old"]])
    with pytest.raises(SlideBankError):
        write_table(tmp_path / "out.csv", ["slide"], rows())
    assert [row["slide"] for row in read_table(tmp_path / "out.csv", ["slide"])] == ["old"]
