"""Which layers show, and how strongly. The tissue comes first: the closer the view, the less is drawn on it."""

from dataclasses import dataclass

from .frame import Role
from .layer_data import HEAT_OPACITY, MAP_OPACITY

USUAL_OPACITY = 0.5  # of the slider, at which the layers are as below
LOW_POWER_STEP = -2  # under 3.5x
MIDDLE_FILL, EDITED_FILL, FAINT_FILL, FAINT_LINES = 0.25, 0.15, 0.1, 0.5
# In screen pixels. Layers measure their lines in data, so these are set again as the zoom changes.
LINE_WIDTHS = {Role.OUTLINES: 1.8, Role.CELLS: 1.2, Role.ANCHORS: 1.2, Role.PATCHES: 1.2, Role.HIGHLIGHT: 2}
LINE_WIDTHS |= {Role.REGION: 3, Role.NEW_ANCHOR: 2, Role.EDITS: 1.5, Role.REGIONS: 2, Role.SKETCH: 2, Role.MEASURED: 2}
LINE_WIDTHS[Role.DISSECTION] = 2.5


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
