"""The part of a slide that is on the screen, in level-0 pixels and a microscope's powers."""

import numpy as np
from napari.components import ViewerModel

from ..bank.records import Point
from ..core.boxes import Box
from .frame import Frame

ZOOM_PER_POWER = 0.1  # screen pixels per micron: 20x is half a micron per pixel
HIGH_POWER = 7  # from here the map is outlined, and cells can show
CLOSEST_JUMP = 20


class Viewport:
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
