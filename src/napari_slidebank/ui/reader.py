"""napari's File > Open and File > Open Sample."""

from collections.abc import Callable
from pathlib import Path

from ..slide import LUNG_CREDIT, is_slide_path, lung_sample, sample_slide
from .frame import LayerData, Role
from .layer_data import anchor_shapes, map_data, patch_shapes, shapes_data
from .opening import is_bank_path, open_file


def get_reader(path: str | list[str]) -> Callable[[str], list[LayerData]] | None:
    return read if isinstance(path, str) and (is_slide_path(path) or is_bank_path(Path(path))) else None


def read(path: str | Path) -> list[LayerData]:
    """A slide as a lazy pyramid; a bank as its slide, map, anchors and patches."""
    import napari

    opened = open_file(Path(path))
    if viewer := napari.current_viewer():
        viewer.canvas.overlays.scale_bar.visible = True
    layers, frame = [opened.base_layer()], opened.frame
    if opened.bank and is_bank_path(Path(path)):
        view = opened.bank.view
        layers += [
            map_data(frame, view.tissue_map),
            shapes_data(frame, Role.ANCHORS, anchor_shapes(view.anchors_shown())),
            shapes_data(frame, Role.PATCHES, patch_shapes(view.anchors_shown())),
        ]
    return layers


def read_sample() -> list[LayerData]:
    return read(sample_slide())


def read_lung_sample() -> list[LayerData]:
    from napari.utils.notifications import show_info

    layers = read(lung_sample())
    show_info(LUNG_CREDIT)
    return layers
