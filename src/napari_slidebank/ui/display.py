"""What is on the screen: which part of the slide, and which layers. The closer the view, the less is drawn on it."""

from dataclasses import dataclass

import numpy as np
from napari.components import ViewerModel

from ..bank.records import Point
from ..core.boxes import Box
from .frame import Frame, Role
from .layer_data import HEAT_OPACITY, MAP_OPACITY

ZOOM_PER_POWER = 0.1  # screen pixels per micron: 20x is half a micron per pixel
HIGH_POWER = 7  # from here the map is outlined, and cells can show
CLOSEST_JUMP = 20
USUAL_OPACITY = 0.5  # of the slider, at which the layers are as below
LOW_POWER_STEP = -2  # under 3.5x
MIDDLE_FILL, EDITED_FILL, FAINT_FILL, FAINT_LINES = 0.25, 0.15, 0.1, 0.5
# In screen pixels. Layers measure their lines in data, so these are set again as the zoom changes.
LINE_WIDTHS = {Role.OUTLINES: 1.8, Role.CELLS: 1.2, Role.ANCHORS: 1.2, Role.PATCHES: 1.2, Role.HIGHLIGHT: 2}
LINE_WIDTHS |= {
    Role.REGION: 3,
    Role.DISSECTION: 2.5,
    Role.EDITS: 1.5,
    Role.REGIONS: 2,
    Role.SKETCH: 2,
    Role.MEASURED: 2,
}


@dataclass(frozen=True)
class Display:
    step: int = 0  # doublings of the zoom from high power
    overlays: bool = True
    opacity: float = USUAL_OPACITY
    all_boxes: bool = False
    editing: bool = False  # a tool that works on the map is in hand
    has_view: bool = False  # until the build ends, there are no outlines to show up close
    has_heat: bool = False
    has_measurement: bool = False
    is_traced: bool = False  # whether the close map stands in for the map's squares

    @property
    def is_close(self) -> bool:
        return self.step >= 0

    @property
    def is_far(self) -> bool:
        return self.step <= LOW_POWER_STEP

    @property
    def is_on(self) -> bool:
        return self.overlays and self.opacity > 0

    @property
    def fills_all(self) -> bool:
        """Whether every class has its color. Otherwise only what is outlined has."""
        return (self.editing or not self.has_view or not self.is_close) and not self.has_heat

    def shows(self, role: Role) -> bool:
        is_bare = not (self.editing or self.has_measurement or self.has_heat)
        wanted = {
            Role.MAP: self.fills_all and not self.is_traced,
            Role.CLOSE_MAP: self.is_traced,
            Role.HEAT: not self.is_close,
            Role.OUTLINES: self.is_close,
            Role.CELLS: self.is_close,
            Role.EDITS: self.all_boxes or self.editing,
            Role.ANCHORS: self.all_boxes or (is_bare and self.is_far),
            Role.PATCHES: self.all_boxes and self.step >= LOW_POWER_STEP,  # further out they would be specks
        }
        return role == Role.SKETCH or (self.is_on and wanted.get(role, True))

    def opacity_of(self, role: Role) -> float:
        if not self.is_close:
            fill = MAP_OPACITY if self.is_far else MIDDLE_FILL
        else:
            fill = EDITED_FILL if self.fills_all else FAINT_FILL
        usual = {
            Role.MAP: fill,
            Role.CLOSE_MAP: fill,
            Role.HEAT: HEAT_OPACITY,
            Role.ANCHORS: 1 if self.all_boxes else FAINT_LINES,
        }
        return 1 if role == Role.SKETCH else min(usual.get(role, 1) * self.opacity / USUAL_OPACITY, 1)


class Viewport:
    """The part of a slide that is on the screen, in level-0 pixels and a microscope's powers."""

    def __init__(self, viewer: ViewerModel, frame: Frame) -> None:
        self.viewer, self.frame, self._camera = viewer, frame, viewer.scene.camera

    @property
    def power(self) -> float:
        return float(self._camera.zoom / ZOOM_PER_POWER)

    @property
    def screen_scale(self) -> float:
        """Screen pixels in one of level 0."""
        return float(self._camera.zoom * self.frame.scale.mean())

    def on_screen(self, widened: float = 1) -> Box:
        reach = widened / 2 * np.array(self.viewer.canvas.size) / self._camera.zoom
        middle = np.array(self._camera.center[-2:])
        return Box.from_edges(*self.frame.to_level0(middle - reach), *self.frame.to_level0(middle + reach))

    def close_view(self) -> Box | None:
        """What is on the screen, with room to pan, if the view is close enough to show cells."""
        return self.on_screen(1.3) if self.power >= HIGH_POWER else None

    def to_screen(self, point: Point) -> Point:
        """From the canvas's top left corner."""
        flips = [1 if direction in ("down", "right") else -1 for direction in map(str, self._camera.orientation2d)]
        from_middle = (self.frame.to_world(point) - self._camera.center[-2:]) * self._camera.zoom * flips
        y, x = from_middle + np.array(self.viewer.canvas.size) / 2
        return float(x), float(y)

    def center_on(self, point: Point) -> None:
        self._camera.center = (0, *self.frame.to_world(point))

    def jump_to(self, box: Box) -> None:
        fitting = 0.8 * min(np.array(self.viewer.canvas.size) / (self.frame.scale * (box.height, box.width)))
        self.center_on(box.center)
        self.zoom_to(min(fitting / ZOOM_PER_POWER, CLOSEST_JUMP))

    def zoom_to(self, power: float) -> None:
        self._camera.zoom = power * ZOOM_PER_POWER
        self.fit_to_zoom()

    def fit_to_zoom(self) -> None:
        """Called once the camera has come to rest."""
