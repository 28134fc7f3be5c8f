"""Outlines that people drew elsewhere: GeoJSON from QuPath and others, and the XML of ASAP, Aperio and HALO."""

import gzip
import io
import json
import math
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

import numpy as np
import shapely
import yaml
from defusedxml import DefusedXmlException, ElementTree
from shapely import affinity
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from ..core.errors import SlideBankError
from ..core.files import MEGABYTE, read_bytes

LIMIT_MB = 200
NESTING_LIMIT = 20
ASAP_KINDS = {"Dot": "points", "PointSet": "points", "Measurement": "line"}
APERIO_KINDS = {"1": "rectangle", "2": "ellipse", "3": "line", "4": "line", "5": "points"}
HALO_KINDS = {"Rectangle": "rectangle", "Ellipse": "ellipse", "Ruler": "line", "Pin": "points"}
EXCLUSIONS = {"exclusion", "exclusions", "exclude", "excluded", "ignore*", "_2"}  # QuPath's and CAMELYON16's are last
UNSUPPORTED = {
    ".qpdata": "is QuPath's own data file; in QuPath, choose File > Export objects as GeoJSON",
    ".qpproj": "is a QuPath project; in QuPath, choose File > Export objects as GeoJSON",
    ".ndpa": "is Hamamatsu NDPA, which is measured from the glass and not in pixels; convert it to GeoJSON in QuPath",
    **dict.fromkeys(
        (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".npy", ".nii", ".nrrd", ".h5", ".mat"),
        "is a label mask or another image, which does not say its scale and classes; save its outlines as GeoJSON",
    ),
}
WKT = re.compile(rb"\b(MULTI)?(POLYGON|LINESTRING|POINT)[ ZM]*\([ (]*-?\d")


class Shape(NamedTuple):
    geometry: BaseGeometry
    label: str
    smoothed: str = ""  # the class that it was, if an export of ours left out its specks


def read_annotations(
    path: str | Path, offset: tuple[float, float] = (0, 0), holes: Collection[str] = EXCLUSIONS
) -> list[Shape]:
    """`offset` is added to every point, for files whose origin is the corner of the scanned area.

    Shapes with a label among `holes` are cut out of the others.
    """
    path = Path(path)
    name, content = _unpacked(path)
    if cause := UNSUPPORTED.get(Path(name).suffix):
        raise SlideBankError(f"{path.name} {cause}.")
    try:
        if name.endswith((".xml", ".annotations")):
            found = list(_from_xml(root := ElementTree.fromstring(content)))
            # CAMELYON17's groups. Elsewhere, normal tissue is a class like any other.
            if root.tag == "ASAP_Annotations" and any(one.label.casefold() == "metastases" for one in found):
                holes = {*holes, "normal"}
        else:
            found = list(_from_geojson(json.loads(content)))
    except (json.JSONDecodeError, UnicodeDecodeError, ParseError) as error:
        if WKT.search(content[:4096].upper()):
            raise SlideBankError(f"{path.name} holds its outlines as WKT; save them as GeoJSON.") from error
        kind = "XML" if isinstance(error, ParseError) else "JSON"
        raise SlideBankError(f"{path.name} is not valid {kind} ({error}).") from error
    except DefusedXmlException as error:
        raise SlideBankError(f"{path.name} defines XML entities, which annotations never need.") from error
    except RecursionError as error:
        raise SlideBankError(f"{path.name} is nested deeper than the limit of {NESTING_LIMIT} levels.") from error
    except (ValueError, LookupError) as error:
        raise SlideBankError(f"Cannot read the annotations in {path.name}: {error}.") from error
    outlines = _cut_out(
        [one for one in found if one.label.casefold() not in holes],
        [one.geometry for one in found if one.label.casefold() in holes],
    )
    return [one._replace(geometry=affinity.translate(one.geometry, *offset)) for one in outlines if one.geometry]


def read_region(path: str | Path, offset: tuple[float, float] = (0, 0)) -> BaseGeometry:
    """The union of every outlined area."""
    areas = [annotation.geometry for annotation in read_annotations(path, offset) if annotation.geometry.area]
    if not areas:
        raise SlideBankError(f"{Path(path).name} outlines no area; draw a polygon, a rectangle or an ellipse.")
    return shapely.union_all(areas)


def _cut_out(annotations: Iterable[Shape], exclusions: list[BaseGeometry]) -> Iterator[Shape]:
    holes = shapely.STRtree([hole for hole in exclusions if hole.area])
    for one in annotations:
        # An outline drawn inside an exclusion is an island, and stays.
        cuts = [hole for hole in holes.geometries[holes.query(one.geometry)] if not hole.covers(one.geometry)]
        yield one._replace(geometry=one.geometry.difference(shapely.union_all(cuts))) if cuts else one


def _unpacked(path: Path) -> tuple[str, bytes]:
    """The name, in lower case, and the content of the file, or of the one inside it."""
    name, content, most = path.name, read_bytes(path, LIMIT_MB), LIMIT_MB * MEGABYTE
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(most + 1)
        elif content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            files = [one for one in archive.namelist() if not (one.endswith("/") or Path(one).name.startswith("."))]
            if len(files) != 1:
                raise SlideBankError(f"{path.name} holds {len(files)} files; unzip it and choose the outlines.")
            name, content = files[0], archive.open(files[0]).read(most + 1)
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise SlideBankError(f"{path.name} is a damaged, cut-off or encrypted gzip or zip file.") from error
    if len(content) > most:
        raise SlideBankError(f"{path.name} unpacks to more than the limit of {LIMIT_MB} MB.")
    return name.lower().removesuffix(".gz"), content


def _from_geojson(node: Any, properties: Any = None, depth: int = 0) -> Iterator[Shape]:
    if depth > NESTING_LIMIT:
        raise RecursionError
    match node:
        case [*children] | {"features": [*children]} | {"geometries": [*children]}:
            for child in children:
                yield from _from_geojson(child, properties, depth + 1)
        case {"geometry": geometry}:
            if geometry is not None:
                yield from _from_geojson(geometry, node.get("properties"), depth + 1)
            for holder in (node, node.get("properties")):  # QuPath nests objects as its hierarchy does
                if isinstance(holder, dict) and (nested := holder.get("childObjects")):
                    yield from _from_geojson(nested, depth=depth + 1)
        case {"type": str(kind), "coordinates": _}:
            try:
                with np.errstate(invalid="ignore"):
                    geometry = shape(node)
            except (ValueError, TypeError, LookupError, OverflowError, shapely.errors.ShapelyError) as error:
                raise ValueError(f"a shape of type '{kind[:40]}' is malformed") from error
            yield Shape(_repaired(geometry), _geojson_label(properties), _smoothed_class(properties))
        case _ if WKT.search(str(node)[:4096].upper().encode()):
            raise ValueError("it holds its outlines as WKT; save them as GeoJSON")
        case _:
            raise ValueError("it holds something that is neither a GeoJSON feature nor a geometry")


def _geojson_label(properties: Any) -> str:
    match properties:
        case {"classification": str(text)} if text.lstrip().startswith("{"):
            return _geojson_label(properties | {"classification": _classification_in(text)})
        case {"classification": {"name": str(name)} | str(name)} if name.strip():
            return name.strip()
        case {"classification": {"names": [_, *_] as names}}:  # QuPath's derived classes.
            return ": ".join(name for name in names if isinstance(name, str))
        case {"name": str(name)}:
            return name.strip()
    return ""


def _smoothed_class(properties: Any) -> str:
    match properties:
        case {"metadata": {"smoothed": str(signal)}}:
            return signal
    return ""


@lru_cache(256)
def _classification_in(text: str) -> Any:
    """GeoPandas and GIS programs save QuPath's class as text: JSON, or Python's spelling of it. YAML reads both."""
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(f"the class {text[:40]!r} is neither a name nor JSON") from error


def _from_xml(root: Element) -> Iterator[Shape]:
    if root.tag == "ASAP_Annotations":
        for outline in root.iterfind("Annotations/Annotation"):
            vertices = sorted(outline.iter("Coordinate"), key=lambda vertex: int(vertex.get("Order", 0)))
            group = outline.get("PartOfGroup", "")
            label = _first("" if group == "None" else group, outline.get("Name"))
            yield Shape(_geometry(ASAP_KINDS.get(outline.get("Type", ""), "polygon"), vertices), label)
    elif root.tag == "Annotations":
        for layer in root.iterfind("Annotation"):
            yield from _from_aperio_layer(layer)
    else:
        raise ValueError("it is not the XML of ASAP, Aperio or HALO")


def _from_aperio_layer(layer: Element) -> Iterator[Shape]:
    """HALO's layers differ only in the names of their shapes and vertices."""
    tags = [tag.get("Value") or tag.get("Name") for tag in layer.iterfind("Attributes/Attribute")]
    drawn, negative = [], []
    for region in layer.iterfind("Regions/Region"):
        kind = (APERIO_KINDS | HALO_KINDS).get(region.get("Type", ""), "polygon")
        vertices = [*region.iter("Vertex"), *region.iter("V")]
        geometry = _geometry("line" if kind == "polygon" and _is_open_halo_line(region) else kind, vertices)
        if region.get("NegativeROA") == "1":
            negative.append(geometry)
        else:
            label = _first(layer.get("Name"), region.get("Text"), *(tag for tag in tags if tag != "Description"))
            drawn.append(Shape(geometry, label))
    return _cut_out(drawn, negative)


def _is_open_halo_line(region: Element) -> bool:
    """HALO calls a freehand line a polygon too. An outline that is only left unclosed ends near its start."""
    points = [(_coordinate(vertex, "X"), _coordinate(vertex, "Y")) for vertex in region.iter("V")]
    if len(points) < 3:
        return False
    allowed = 0 if region.get("HasEndcaps") == "1" else shapely.LineString(points).length / 2
    return math.dist(points[0], points[-1]) > allowed


def _geometry(kind: str, vertices: Iterable[Element]) -> BaseGeometry:
    points = [(_coordinate(vertex, "X"), _coordinate(vertex, "Y")) for vertex in vertices]
    if len(points) == 1:
        return shapely.Point(points[0])
    if kind == "points" or not points:
        return shapely.MultiPoint(points)
    left, top, right, bottom = shapely.MultiPoint(points).bounds
    if kind == "ellipse":
        circle = shapely.Point((left + right) / 2, (top + bottom) / 2).buffer(1, quad_segs=32)
        return _repaired(affinity.scale(circle, (right - left) / 2, (bottom - top) / 2))
    if kind == "rectangle":  # Given by two opposite corners or by all four, in any order.
        return (shapely.box(left, top, right, bottom) if len(points) == 2 else shapely.MultiPoint(points)).convex_hull
    return _repaired(shapely.LineString(points) if kind == "line" or len(points) == 2 else shapely.Polygon(points))


def _coordinate(vertex: Element, axis: str) -> float:
    text = vertex.get(axis, "")
    try:
        value = float(text.replace(",", "."))  # ASAP writes numbers as the computer's locale does.
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"a vertex has {axis}='{text[:40]}', which is not a number")
    return value


def _repaired(geometry: BaseGeometry) -> BaseGeometry:
    """A freehand outline that crosses itself keeps all that it encloses."""
    if not np.isfinite(shapely.get_coordinates(geometry)).all():
        raise ValueError("a coordinate is not a finite number")
    flat = shapely.force_2d(geometry)
    if flat.is_valid:
        return flat
    whole = shapely.make_valid(flat, method="structure", keep_collapsed=not flat.envelope.area)
    # A hole that is reached along a slit stays one: unlike a loop of the pen, it does not touch the outside.
    loops = shapely.get_parts(shapely.get_parts(shapely.make_valid(flat)))
    holes = [shapely.Polygon(ring) for part in loops if isinstance(part, shapely.Polygon) for ring in part.interiors]
    inner = [hole for hole in holes if whole.contains_properly(hole) and _is_own_ring(hole, flat)]
    return whole.difference(shapely.union_all(inner)) if inner else whole


def _is_own_ring(hole: BaseGeometry, drawn: BaseGeometry) -> bool:
    """Where a line crosses itself, the loop has a corner that nobody drew."""
    return set(map(tuple, shapely.get_coordinates(hole))) <= set(map(tuple, shapely.get_coordinates(drawn)))


def _first(*labels: str | None) -> str:
    return next((label.strip() for label in labels if label and label.strip()), "")
