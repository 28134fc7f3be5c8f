import gzip
import json
import math
import zipfile

import pytest
import shapely

from napari_slidebank.core.errors import SlideBankError
from napari_slidebank.exchange import annotations
from napari_slidebank.exchange.annotations import read_annotations, read_region

CORNERS = [[10, 20], [110, 20], [110, 70], [10, 70]]
SQUARE = {"type": "Polygon", "coordinates": [[*CORNERS, CORNERS[0]]]}
FEATURE = {"type": "Feature", "geometry": SQUARE, "properties": {"classification": {"name": "Tumor"}, "name": "a"}}


@pytest.fixture
def save(tmp_path):
    def save(content, name="marks.geojson"):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def aperio(*regions):
    body = "".join(
        f'<Region Type="{kind}" NegativeROA="{negative}"><Vertices>'
        + "".join(f'<Vertex X="{x}" Y="{y}"/>' for x, y in points)
        + "</Vertices></Region>"
        for kind, negative, points in regions
    )
    return f'<Annotations><Annotation Name="Tumor"><Regions>{body}</Regions></Annotation></Annotations>'


@pytest.mark.parametrize(
    "content",
    [
        {"type": "FeatureCollection", "features": [FEATURE, {"type": "Feature", "geometry": None}]},
        [FEATURE],
        FEATURE,
        FEATURE | {"geometry": {"type": "GeometryCollection", "geometries": [SQUARE]}},
        FEATURE | {"geometry": {"type": "Polygon", "coordinates": [[[x, y, 3] for x, y in CORNERS]]}},
        gzip.compress(json.dumps(FEATURE).encode()),
        json.dumps(FEATURE).encode("utf-8-sig"),
    ],
    ids=["collection", "list", "feature", "geometry collection", "open ring with z", "gzip", "byte-order mark"],
)
def test_every_form_of_geojson_gives_the_same_outline(save, content):
    [(geometry, label, _)] = read_annotations(save(content))
    assert geometry.equals(shapely.box(10, 20, 110, 70))
    assert label == "Tumor"


@pytest.mark.parametrize(
    ("properties", "label"),
    [
        ({"classification": {"names": ["Tumor", "Positive"]}}, "Tumor: Positive"),
        ({"classification": "Stroma"}, "Stroma"),
        ({"classification": '{ "name": "Tumor", "color": [ 200, 0, 0 ] }', "name": "a"}, "Tumor"),
        ({"classification": "{'names': ['Tumor', 'Positive']}"}, "Tumor: Positive"),
        ({"classification": None, "name": " edge "}, "edge"),
        (None, ""),
    ],
)
def test_label_is_the_class_else_the_name(save, properties, label):
    assert read_annotations(save(FEATURE | {"properties": properties}))[0].label == label


def test_offset_is_added(save):
    assert read_region(save(SQUARE), offset=(1000, 5)).bounds == (1010, 25, 1110, 75)


def test_crossed_outline_keeps_both_lobes(save):
    region = read_region(save({"type": "Polygon", "coordinates": [[[0, 0], [10, 10], [10, 0], [0, 10], [0, 0]]]}))
    assert region.is_valid
    assert region.area == 50


def test_points_and_lines_are_kept_but_are_no_region(save):
    path = save([{"type": "Point", "coordinates": [1, 2]}, {"type": "LineString", "coordinates": CORNERS}])
    assert [found.geometry.geom_type for found in read_annotations(path)] == ["Point", "LineString"]
    with pytest.raises(SlideBankError, match="outlines no area"):
        read_region(path)


def test_asap_with_decimal_commas_and_shuffled_vertices(save):
    vertices = "".join(f'<Coordinate Order="{n}" X="{CORNERS[n][0]},5" Y="{CORNERS[n][1]}"/>' for n in (2, 0, 1, 3))
    xml = f"""<ASAP_Annotations><Annotations>
        <Annotation Name="a" Type="Spline" PartOfGroup="metastasis"><Coordinates>{vertices}</Coordinates></Annotation>
        <Annotation Name="b" Type="PointSet" PartOfGroup="None"><Coordinates>{vertices}</Coordinates></Annotation>
        <Annotation Name="unfinished" Type="Polygon"><Coordinates/></Annotation>
        </Annotations></ASAP_Annotations>"""
    area, points = read_annotations(save(xml, "MARKS.XML"))
    assert area.geometry.equals(shapely.box(10.5, 20, 110.5, 70))
    assert (area.label, points.label, points.geometry.geom_type) == ("metastasis", "b", "MultiPoint")


@pytest.mark.parametrize(("tumor", "exclusion"), [("Tumor", "Exclusion"), ("_0", "_2"), ("metastases", "normal")])
def test_asap_exclusions_are_cut_out_and_islands_stay(save, tumor, exclusion):
    def square(group, low, high):
        corners = [(low, low), (high, low), (high, high), (low, high)]
        vertices = "".join(f'<Coordinate Order="{n}" X="{x}" Y="{y}"/>' for n, (x, y) in enumerate(corners))
        return f'<Annotation Type="Polygon" PartOfGroup="{group}"><Coordinates>{vertices}</Coordinates></Annotation>'

    outlines = square(tumor, 0, 100) + square(exclusion, 20, 60) + square("_1", 30, 40)
    path = save(f"<ASAP_Annotations><Annotations>{outlines}</Annotations></ASAP_Annotations>", "a.xml")
    assert read_region(path).area == 100**2 - 40**2 + 10**2


def test_what_qupath_ignores_is_cut_out(save):
    hole = shapely.geometry.mapping(shapely.box(20, 30, 30, 40))
    ignored = {"type": "Feature", "geometry": hole, "properties": {"classification": {"name": "Ignore*"}}}
    assert read_region(save([FEATURE, ignored])).area == 5000 - 100


@pytest.mark.parametrize(
    ("kind", "points", "area"),
    [
        (0, CORNERS, 5000),
        (1, CORNERS, 5000),
        (1, CORNERS[::2], 5000),
        (2, CORNERS[::2], 1250 * math.pi),
        (4, CORNERS[::2], 0),
    ],
)
def test_aperio_shapes(save, kind, points, area):
    [(geometry, label, _)] = read_annotations(save(aperio((kind, 0, points)), "marks.xml"))
    assert (geometry.area, *geometry.bounds) == pytest.approx((area, 10, 20, 110, 70), rel=1e-3)
    assert label == "Tumor"


def test_aperio_negative_region_is_a_hole_that_may_hold_an_island(save):
    xml = aperio((0, 0, CORNERS), (1, 1, [(20, 30), (60, 60)]), (1, 0, [(30, 40), (40, 50)]))
    assert read_region(save(xml, "marks.xml")).area == 5000 - 1200 + 100


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"features": [', "not valid JSON"),
        ("a.json", {"question": "?"}, "neither a GeoJSON feature"),
        ("a.json", {"type": "Polygon", "coordinates": [[1, 2]]}, "'Polygon' is malformed"),
        ("a.json", {"type": "Point", "coordinates": [math.nan, 2]}, "not a finite number"),
        ("a.json", "[" * 30 + "]" * 30, "nested deeper"),
        ("a.json", "[" * 5000, "nested deeper"),
        ("a.json.gz", gzip.compress(b"[]", mtime=0)[:-5], "cut-off or encrypted gzip"),
        ("a.json.gz", gzip.compress(b" " * 1_000_001, mtime=0), "limit of 1 MB"),
        ("a.zip", b"PK\3\4", "cut-off or encrypted"),
        ("a.qpdata", b"\xac\xed\0\5", "QuPath's own data file"),
        ("a.ndpi.ndpa", "<annotations/>", "Hamamatsu NDPA"),
        ("a.xml", "<Annotations>", "not valid XML"),
        ("a.xml", "<svg/>", "not the XML of ASAP"),
        ("a.wkt", "POLYGON ((0 0, 9 0, 9 9, 0 0))", "as WKT"),
        ("a.csv", 'class,geometry\nTumor,"MultiPolygon(((0 0, 9 0, 9 9, 0 0)))"', "as WKT"),
        ("a.json", [{"location": "POLYGON ((0 0, 9 0, 9 9, 0 0))"}], "as WKT"),
        ("mask.PNG", b"\x89PNG", "label mask"),
        ("mask.ome.tif", b"II*\0", "label mask"),
        ("a.json", FEATURE | {"properties": {"classification": '{"name": "Tum'}}, "neither a name nor JSON"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><Annotations/>', "entities"),
        ("a.xml", aperio((0, 0, [("left", 2)])), "X='left'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_name_the_cause(save, monkeypatch, name, content, cause):
    monkeypatch.setattr(annotations, "LIMIT_MB", 1)
    with pytest.raises(SlideBankError, match=cause):
        read_annotations(save(content, name))


def test_real_files(test_data):
    found = {path.name: read_annotations(path) for path in (test_data / "annotations").iterdir()}
    assert all(geometry.is_valid for outlines in found.values() for geometry, *_ in outlines)
    assert all(read_region(test_data / "annotations" / name).area > 0 for name in found)
    assert [one.label for one in found["camelyon16-tumor_076.xml"]] == ["metastasis"] * 39
    assert len(found["TCGA-EJ-5518-01Z-00-DX1.xml"]) == 4
    assert len(found["histoqc-holed.geojson"][0].geometry.interiors) > 0


def test_a_zip_is_read_like_the_one_file_in_it(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.geojson", json.dumps(FEATURE))
        archive.writestr("__MACOSX/._a.geojson", "Mac OS X")
    assert read_region(path).area == 5000
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.geojson", json.dumps(FEATURE))
    with pytest.raises(SlideBankError, match="holds 2 files"):
        read_region(path)


def test_a_child_counts_as_if_it_stood_alone(save):
    child = {"geometry": shapely.box(20, 30, 30, 40).__geo_interface__, "properties": {"classification": "Ignore*"}}
    assert read_region(save(FEATURE | {"properties": {"childObjects": [child]}})).area == 4900


@pytest.mark.parametrize("turn", [1, -1])
def test_a_hole_that_is_reached_by_a_slit_stays_a_hole(save, turn):
    hole = [[30, 30], [40, 30], [40, 40], [30, 40], [30, 30]][::turn]
    assert (
        read_region(save({"type": "Polygon", "coordinates": [[*CORNERS, CORNERS[0], *hole, CORNERS[0]]]})).area == 4900
    )


def halo(*regions):
    return aperio(*regions).replace("<Vertex ", "<V ").replace("NegativeROA", 'HasEndcaps="0" NegativeROA')


@pytest.mark.parametrize(
    ("kind", "points", "area"),
    [
        ("Polygon", [*CORNERS, CORNERS[0]], 5000),
        ("Polygon", CORNERS, 5000),
        ("Polygon", [(10, 20), (60, 70), (110, 20)], 0),  # a freehand line
        ("Rectangle", CORNERS[::2], 5000),
        ("Ellipse", CORNERS[::2], 1250 * math.pi),
        ("Ruler", CORNERS[::2], 0),
    ],
)
def test_halo_shapes(save, kind, points, area):
    [(geometry, label, _)] = read_annotations(save(halo((kind, 0, points)), "slide.annotations"))
    assert (geometry.area, *geometry.bounds) == pytest.approx((area, 10, 20, 110, 70), rel=1e-3)
    assert label == "Tumor"


def test_halo_negative_region_is_a_hole(save):
    xml = halo(("Rectangle", 1, [(20, 30), (60, 60)]), ("Rectangle", 0, CORNERS[::2]))
    assert read_region(save(xml, "slide.annotations")).area == 5000 - 1200
