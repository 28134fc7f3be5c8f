"""Outlines for a test to edit a bank with, and what comes of them."""

import json

import numpy as np
import shapely
from scipy import ndimage


def write_shapes(path, **classes):
    """An underscore in a class's name stands for a space."""
    features = [
        {
            "type": "Feature",
            "geometry": shape.__geo_interface__,
            "properties": {"classification": {"name": name.replace("_", " ")}},
        }
        for name, shapes in classes.items()
        for shape in shapes
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def middle_of(bank, signal, side_um=160):
    """A square where the map has most of a signal."""
    view = bank.view
    share = ndimage.uniform_filter(view.tissue_map.mask(signal) * 1.0, 2 * view.grid.count(side_um), mode="constant")
    row, col = np.unravel_index(share.argmax(), share.shape)
    return shapely.box(*view.grid.box_around((np.array([col, row]) + 0.5) * view.grid.square_px, side_um).edges)


def mm2(bank, shape):
    return shape.area * np.prod(bank.view.grid.mpp) / 1e6


def signal(public, name):
    return next(found for found in public.signals() if found["signal"] == name)


def exported(public, folder, name, source=None):
    public.export(folder / "out.geojson", detailed=source is not None)  # which keeps the user's apart
    features = json.loads((folder / "out.geojson").read_text())["features"]
    chosen = [
        one
        for one in features
        if one["properties"]["classification"]["name"] == name
        and source in (None, one["properties"]["metadata"].get("source"))
    ]
    return shapely.union_all([shapely.geometry.shape(one["geometry"]) for one in chosen] or [shapely.Polygon()])
