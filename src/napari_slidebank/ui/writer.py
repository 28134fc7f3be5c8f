"""napari's File > Save Selected Layers, as GeoJSON in the slide's level-0 pixels, with QuPath's origin."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import napari
import numpy as np
import shapely
from napari.layers import Image, Layer, Points

from ..core.errors import SlideBankError
from ..exchange.geojson import Feature, bank_features, write_geojson
from .frame import LayerData, Role, Vertices, role_of
from .layer_data import drawn_geometry
from .opening import open_file

KINDS = {
    Role.MAP: {"classes", "unconfirmed", "unjudged"},
    Role.ANCHORS: {"anchors"},
    Role.PATCHES: {"patches"},
    Role.REGIONS: {"regions", "rulers"},
}
PLACEMENT = ("scale", "translate", "rotate", "shear", "affine")


def write_layers(path: str, layers: Sequence[LayerData]) -> list[str]:
    """A bank's layers are written from the bank, with all their findings. Other shapes take their layer's name."""
    kinds: dict[str, set[str]] = {}
    features = []
    for data, settings, layer_type in layers:
        metadata = settings.get("metadata", {})
        if metadata.get("slidebank_role") in KINDS:
            kinds.setdefault(metadata["slidebank_file"], set()).update(KINDS[metadata["slidebank_role"]])
        elif layer_type == "shapes":
            features += _drawn_features(data, settings)
    for file, wanted in kinds.items():
        opened = open_file(Path(file))
        if opened.slide:
            opened.slide.close()
        if not opened.bank:
            raise SlideBankError(f"{Path(file).name} has no finished bank to save.")
        features += bank_features(opened.bank.view, wanted, from_bounds=True)
    write_geojson(features, Path(path))
    return [path]


def _slide_layer() -> Layer | None:
    """Ours, or else the lowest image of another reader."""
    viewer = napari.current_viewer()
    images = [layer for layer in (viewer.layers if viewer else ()) if isinstance(layer, Image)]
    return min(images, key=lambda layer: role_of(layer) != Role.SLIDE, default=None)


def _placing(settings: dict[str, Any]) -> Callable[[Vertices], Vertices]:
    """From a layer's own coordinates, through the world, to the slide's. Both are y then x."""
    placed = Points(ndim=settings.get("ndim", 2), **{key: settings[key] for key in PLACEMENT if key in settings})
    slide = _slide_layer()

    def place(vertices: Vertices) -> Vertices:
        world = np.array([placed.data_to_world(vertex) for vertex in vertices])[:, -2:]
        if slide is None:
            return world
        if role_of(slide):  # its layer may be a thumbnail, and puts a pixel's middle on whole numbers
            frame = slide.metadata["slidebank_frame"]
            return np.array([np.subtract(frame.to_level0(point), frame.offset)[::-1] for point in world])
        return np.array([slide.world_to_data(point)[-2:] + 0.5 for point in world])

    return place


def _drawn_features(shapes: Sequence[Any], settings: dict[str, Any]) -> list[Feature]:
    features, place = [], _placing(settings)
    for vertices, kind, color in zip(shapes, settings["shape_type"], settings["edge_color"], strict=False):
        geometry = shapely.set_precision(drawn_geometry(place(vertices), kind), 0.01)
        classification = {"name": settings["name"], "color": np.round(np.multiply(color[:3], 255)).astype(int).tolist()}
        if not geometry.is_empty:
            properties = {"objectType": "annotation", "classification": classification}
            features.append({"type": "Feature", "geometry": geometry.__geo_interface__, "properties": properties})
    return features
