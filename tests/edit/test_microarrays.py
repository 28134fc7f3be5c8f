"""Tissue microarrays: drawn ones, whose cores have known places, and their maps as users save them."""

import json
import shutil

import numpy as np
import pytest
import shapely
from arrays import array_bank, drawn_array
from openpyxl import Workbook
from scipy.spatial import KDTree
from typer.testing import CliRunner

from napari_slidebank import SlideBankError, open_bank
from napari_slidebank.cli import app
from napari_slidebank.core.grid_names import core_name, read_core
from napari_slidebank.evidence.bank import Bank
from napari_slidebank.tissue.microarray import find_cores, stained

GRID = ["007,007,8,8", "9,9,Ü 10,Ü 10", "11,11,12,12"]
CASES = {core_name((row, col)): case for row, line in enumerate(GRID) for col, case in enumerate(line.split(","))}
del CASES["B-2"]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """3 x 4 places, 1 mm apart. B-2 is missing."""
    bank = array_bank(tmp_path_factory.mktemp("array") / "array.slidebank", 3, 4, missing=[(1, 1)])
    open_bank(bank.path).cores()
    return bank.path


@pytest.fixture
def bank(found, tmp_path):
    return open_bank(shutil.copy(found, tmp_path))


def cases(regions):
    return {one["name"]: one["case"] for one in regions}


def name_at(bank, x, y):
    regions = Bank(bank.path).view.regions.values()
    return next((one.name for one in regions if shapely.from_wkt(one.geometry).contains(shapely.Point(x, y))), None)


def joined(bank, lines, **options):
    (path := bank.path.with_name("map.csv")).write_text("\n".join(lines), encoding="utf-8")
    return cases(bank.cores(path, **options))


@pytest.mark.parametrize(
    "drawing", [{"turn": -25, "torn": 0.4}, {"pitch": 2.05, "bend": 0.1}, {"gap": 0.7, "missing": 0.3}, {"gap": 1}]
)
def test_every_core_of_an_untidy_array_gets_its_place(drawing):
    overview, truth = drawn_array(1, **drawing)
    cores = find_cores(stained(overview))
    distances, nearest = KDTree(cores.centers).query(list(truth.values()))
    assert len(cores.centers) == len(truth) and (distances < cores.radius).all()
    assert [(row, col) for col, row in cores.places[nearest].tolist()] == list(truth)


def test_a_section_is_no_array(sample_bank):
    with pytest.raises(SlideBankError, match="does not look like a tissue microarray"):
        open_bank(sample_bank.path).cores()


def test_names():
    assert [read_core(one) for one in ("A-1", "b12", "core C 03", "2b", "AA–1", "A-0", "12", "Liver")] == [
        *[(0, 0), (1, 11), (2, 2), (1, 1), (26, 0)],
        *[None] * 3,
    ]
    assert core_name((27, 9)) == "AB-10"


def test_cores_are_regions_that_hold_all_the_tissue(bank):
    regions = bank.regions()
    assert [one["name"] for one in regions] == list(CASES)
    assert sum(one["tissue_mm2"] for one in regions) == pytest.approx(bank.summary()["tissue_mm2"], abs=0.002)
    assert bank.within("c4").summary()["region"] == name_at(bank, 4000, 3000) == "C-4"
    for question in ("How much tissue is in core B3?", "tissue area of b-3", "Is there tumor in B 3?"):
        assert bank.ask(question)["region"] == "B-3"
    assert "no region called" in bank.ask("How much tumor is in core B-2?")["reason"]
    assert bank.ask("Is there tumor in a 1 mm focus?")["region"] is None
    bank.cores()
    assert bank.undo()["step"] == "the change to the cores" and bank.regions() == []


def test_the_grid_is_mended_and_stays_so(bank, tmp_path):
    for mending, first, last in (
        ({"turn": 90}, "A-3", "D-1"),
        ({"turn": 180, "mirror": True}, "C-1", "A-4"),
        ({"insert": ["A", "4"]}, "B-1", "D-5"),
        ({"drop": ["1"]}, None, "C-3"),
        ({"place": [("C-4", "A-1")]}, "C-4", "A-1"),
        ({"place": [("B-2", (4000, 3000))], "reject": ["a1"]}, None, "B-2"),
    ):
        bank.cores(**mending)
        bank.cores()
        assert (name_at(bank, 1000, 1000), name_at(bank, 4000, 3000)) == (first, last), mending
        bank.undo()
    joined(bank, GRID, place=[("B-2", (2000, 2000))])
    (shapes := tmp_path / "core.geojson").write_text(shapely.to_geojson(shapely.box(900, 900, 1100, 1100)))
    assert bank.region("A-1", shapes) == {"name": "A-1", "tissue_mm2": pytest.approx(0.04, abs=0.004), "case": "007"}
    bank.remove_region("A-2")
    assert "A-2" not in cases(bank.regions())
    assert cases(bank.cores(accept=["A-2"])) == CASES | {"B-2": "9"} and name_at(bank, 1200, 1000) is None
    assert set(cases(bank.cores(turn=90)).values()) == {None}
    assert cases(bank.cores(turn=270))["C-4"] == "12"
    for bad in ({"turn": 45}, {"reject": ["Z-9"]}, {"drop": ["Q"]}, {"place": [("A-99", "A-1")]}):
        with pytest.raises(SlideBankError):
            bank.cores(**bad)


@pytest.mark.parametrize(
    "lines",
    [
        GRID,
        ["TMA 3, cut in May", "", *(f";{line.replace(',', ';')}" for line in GRID), "", "0.6 mm cores"],
        ["Map", "Row,1,2,3,4", *(f"{row},{line}" for row, line in zip("ABC", GRID, strict=True)), "Made by AB"],
        [f"{row},{line}" for row, line in zip("ABC", GRID, strict=True)],
        ["1,2,3,4", *GRID],
        [
            "No.,Position,Patient ID",
            *(f"{n},{name.replace('-', '')},{case}" for n, (name, case) in enumerate(CASES.items())),
        ],
        ["case\trow\tcol", *(f"{case}\t{ord(name[0]) - 64}\t{name[2]}" for name, case in CASES.items())],
    ],
)
def test_a_map_is_read_as_a_grid_or_a_list(bank, lines):
    assert joined(bank, lines) == CASES


def test_a_workbook_with_merged_cells_and_its_own_labels(bank, tmp_path):
    sheet = (book := Workbook()).create_sheet("Map")
    book.worksheets[0].append(["Cut in May", "by AB"])
    for row in (["TMA 3"], [None, "A", "B", "C", "D"], [3, 7, None, 8], [2, 9, None, 10], [1, 11, None, 12]):
        sheet.append(row)
    for cells in ("A1:E1", *(f"{a}{row}:{b}{row}" for row in (3, 4, 5) for a, b in ("BC", "DE"))):
        sheet.merge_cells(cells)
    book.save(tmp_path / "map.xlsx")
    found = cases(bank.cores(tmp_path / "map.xlsx"))
    corners = [name_at(bank, x, y) for x, y in ((1000, 1000), (4000, 3000))]
    assert [(name, found[name]) for name in corners] == [("A-3", "7"), ("D-1", "12")]


def test_a_map_that_disagrees_is_not_joined(bank):
    for lines, cause in (
        (GRID[:2], "2 x 4 places"),
        ([*GRID, "13,13,14,14"], "4 x 4 places"),
        (["p,p,p", "q,q,q", "r,r,r", "s,s,s"], "4 x 3 places"),
        (["core,case", "A-1,1", "E-1,2"], "5 x 1 places"),
        (["core,case", "A-1,1", "A1,2"], "listed again"),
        (["core,case", "A-1,1", "left,2"], "no core's name"),
        (["core,arm", "A-1,treated"], "no column is named case"),
        (["Nothing"], "holds no cases"),
    ):
        with pytest.raises(SlideBankError, match=cause):
            joined(bank, lines)
    assert set(cases(bank.regions()).values()) == {None}
    assert joined(bank, ["core,case", "A-1,p"])["A-1"] == "p"
    assert (
        joined(bank, ["p,p,,q,q", "r,r,,s,s", "t,t,,u,u"])["C-5"]
        == "u"
        == cases(bank.regions())[name_at(bank, 4000, 3000)]
    )


def test_blanks_show_that_the_slide_lies_the_other_way(tmp_path):
    bank = open_bank(array_bank(tmp_path / "array.slidebank", 3, 4, missing=[(0, 0), (0, 1)]).path)
    lines = ["p,p,q,q", "r,r,s,s", "t,t,empty,-"]
    with pytest.raises(SlideBankError, match="fits if the grid is turned by 180"):
        joined(bank, lines)
    assert joined(bank, lines, turn=180)[name_at(bank, 4000, 3000)] == "p"


def test_the_command(bank):
    def run(*arguments):
        result = CliRunner().invoke(app, ["region", str(bank.path), *arguments, "--json"])
        return json.loads(result.stdout) if result.exit_code == 0 else str(result.exception)

    (path := bank.path.with_name("map.csv")).write_text("\n".join(GRID), encoding="utf-8")
    assert cases(run("--cores", "--map", str(path))) == CASES
    assert len(run("--cores", "--reject", "A-1, A-2", "--place", "B-2=2000,2000")) == len(CASES) - 1
    assert "one of these at a time" in run("--cores", "--margin", "100")
    assert np.isin(["tumor center", "B-2"], [one["name"] for one in run("--margin", "100")]).all()
    assert len(run("--cores", "--remove")) == 3
