"""The map near the screen, drawn from its smooth outlines. A request holds all it needs, so it runs on any thread."""

from dataclasses import dataclass

from ..core.boxes import Box
from ..evidence.outlines import map_outlines, pattern_outlines
from ..evidence.view import EvidenceView
from .close_map import STEPS_SHOW_FROM_PX
from .display import Display
from .frame import Frame, LayerData
from .layer_data import close_map_data, outline_data
from .legend import STATE_NAMES
from .viewport import Viewport

# How many screens across, to leave room to pan. A faint fill can be coarser, since the outline covers its edge.
WIDENED_FILL, WIDENED_LINES, FAINT_SCALE = 1.3, 2.5, 0.5


@dataclass(frozen=True)
class Tracing:
    frame: Frame
    view: EvidenceView
    signal: str | None  # to outline
    fills_all: bool
    step: int
    box: Box
    scale: float  # the fill's pixels in one of level 0

    @classmethod
    def wanted(cls, viewport: Viewport, display: Display, view: EvidenceView, signal: str) -> "Tracing | None":
        """None from afar, where the map's own squares look smooth."""
        scale, fills_all = viewport.screen_scale, display.fills_all
        if not display.is_close and not (fills_all and view.grid.square_px[0] * scale >= STEPS_SHOW_FROM_PX):
            return None
        box = viewport.on_screen(WIDENED_FILL if fills_all else WIDENED_LINES).intersection(view.slide.box)
        outlined, scale = signal if display.is_close else None, scale if fills_all else scale * FAINT_SCALE
        return box and cls(viewport.frame, view, outlined, fills_all, display.step, box, scale)

    def covers(self, screen: Box) -> bool:
        seen = screen.intersection(self.view.slide.box)
        return not seen or self.box.intersection(seen) == seen

    def serves_for(self, other: "Tracing", screen: Box) -> bool:
        is_alike = (self.signal, self.fills_all, self.step) == (other.signal, other.fills_all, other.step)
        return self.view is other.view and is_alike and self.covers(screen)

    def run(self) -> list[LayerData]:
        frame, view, signal, box = self.frame, self.view, self.signal, self.box
        is_pattern = signal not in (None, "tumor") and signal in view.pattern_calls  # which a preview lacks so far
        mapped = map_outlines(view, box) if self.fills_all or not is_pattern else []
        if signal and is_pattern:
            outlined = pattern_outlines(view, signal, box)
        else:
            outlined = [one for one in mapped if one.kind in (signal, *STATE_NAMES)]
        fill = close_map_data(frame, view, mapped if self.fills_all else outlined, box, self.scale)
        return [fill, outline_data(frame, view, outlined, box)] if signal else [fill]
