"""Where a figure's panels go, in mm from its top left."""

import math
from typing import NamedTuple

GAP_MM = 1.5
COLUMN_MM = 85  # of a journal, which is as narrow as a figure gets
LEAST_INSET_MM, AMPLE_INSET_MM = 15, 60  # the least that holds a letter and a scale bar


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def overlap(self, other: "Rect") -> float:
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        return max(across, 0) * max(min(self.y + self.height, other.y + other.height) - max(self.y, other.y), 0)


def arrange(aspect: float, insets: int, inset_aspect: float, width: float, height: float) -> tuple[float, list[Rect]]:
    """The figure's width, and the main panel followed by the insets. An aspect is a width over a height."""
    layouts = [[Rect(0, 0, across := min(width, height * aspect), across / aspect)]]
    if insets:
        ways = [(way, columns) for way in (_beside, _below) for columns in range(1, min(insets, 6) + 1)]
        layouts = [way(aspect, insets, columns, inset_aspect, width, height) for way, columns in ways]
    rects = max(layouts, key=_merit)
    used = max(rect.x + rect.width for rect in rects)
    whole = max(used, min(COLUMN_MM, width))
    return whole, [rect._replace(x=rect.x + (whole - used) / 2) for rect in rects]


def _beside(aspect: float, count: int, columns: int, inset_aspect: float, width: float, height: float) -> list[Rect]:
    rows = math.ceil(count / columns)
    gaps = (rows - 1) * GAP_MM
    side = (width - columns * GAP_MM - aspect * gaps) / (aspect * rows / inset_aspect + columns)
    side = max(min(side, (height - gaps) / rows * inset_aspect), 1e-3)
    down = rows * side / inset_aspect + gaps
    return [Rect(0, 0, down * aspect, down), *_grid(count, columns, side, inset_aspect, down * aspect + GAP_MM, 0)]


def _below(aspect: float, count: int, columns: int, inset_aspect: float, width: float, height: float) -> list[Rect]:
    side = (width - (columns - 1) * GAP_MM) / columns
    down = max(min(width / aspect, height - math.ceil(count / columns) * (side / inset_aspect + GAP_MM)), 1e-3)
    main = Rect((width - down * aspect) / 2, 0, down * aspect, down)
    return [main, *_grid(count, columns, side, inset_aspect, 0, down + GAP_MM)]


def _grid(count: int, columns: int, side: float, aspect: float, x: float, y: float) -> list[Rect]:
    places = (divmod(index, columns) for index in range(count))
    down = side / aspect
    return [Rect(x + column * (side + GAP_MM), y + row * (down + GAP_MM), side, down) for row, column in places]


def _merit(rects: list[Rect]) -> float:
    """A large main panel, insets that are large enough, and little blank paper."""
    areas = [rect.width * rect.height for rect in rects]
    paper = max(rect.x + rect.width for rect in rects) * max(rect.y + rect.height for rect in rects)
    return math.sqrt(areas[0]) * (min(rects[-1].width, AMPLE_INSET_MM) - LEAST_INSET_MM) * (sum(areas) / paper) ** 4
