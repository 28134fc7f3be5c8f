"""A foldable outline of wrapped text, whose lines can lead to the tissue."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import Any, NamedTuple

from qtpy.QtCore import QUrl
from qtpy.QtGui import QImage
from qtpy.QtWidgets import QTextBrowser

from ..core.boxes import Pixels
from .controls import Action, image_of

LINK_COLOR = "#3d9be0"  # readable in both themes
PICTURE_PX = 44


class Picture(NamedTuple):
    read: Callable[[], Pixels | None]  # called only once it is scrolled into sight
    action: Action


@dataclass
class Line:
    text: str
    heading: str = ""  # in bold, before the text
    links: Mapping[str, Action] = field(default_factory=dict)  # after the text
    children: Sequence["Line"] = ()
    unfolded: bool = False
    color: str | None = None  # of a dot before the line
    phrases: Mapping[str, Action] = field(default_factory=dict)  # links within the text
    pictures: Sequence[Picture] = ()  # below the text
    folds: bool = True


class Outline(QTextBrowser):
    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.lines: Sequence[Line] = ()
        self._actions: list[Action] = []
        self._pictures: list[Picture] = []
        self.setPlaceholderText(placeholder)
        self.setOpenLinks(False)
        self.setMinimumHeight(70)
        self.document().setDefaultStyleSheet(f"a {{ color: {LINK_COLOR}; text-decoration: none }}")
        self.anchorClicked.connect(self._follow)

    def show_lines(self, lines: Sequence[Line], *, keep_place: bool = False) -> None:
        self.lines, self._actions, place = lines, [], self.verticalScrollBar().value()
        self._pictures = []
        self.setHtml("".join(self._html(line, 0) for line in lines))
        self.verticalScrollBar().setValue(place if keep_place else 0)

    def loadResource(self, _: int, name: QUrl | str) -> Any:
        pixels = self._pictures[int(QUrl(name).path())].read()
        return QImage() if pixels is None else image_of(pixels)

    def _picture(self, picture: Picture) -> str:
        self._pictures.append(picture)
        size = f'width="{PICTURE_PX}" height="{PICTURE_PX}"'
        return self._link(f'<img src="picture:{len(self._pictures) - 1}" {size}>', picture.action)

    def _link(self, html: str, action: Action) -> str:
        self._actions.append(action)
        return f'<a href="{len(self._actions) - 1}">{html}</a>'

    def _text(self, line: Line) -> str:
        longest_first = sorted(map(re.escape, line.phrases), key=len, reverse=True)
        pieces = re.split(f"({'|'.join(longest_first)})", line.text) if line.phrases else [line.text]
        return "".join(
            self._link(escape(one), line.phrases[one]) if one in line.phrases else escape(one) for one in pieces
        )

    def _html(self, line: Line, depth: int) -> str:
        parts = [f'<span style="color: {line.color}">●</span>'] if line.color else []
        heading = line.heading and f"<b>{escape(line.heading)}</b>"
        if line.children and line.folds:
            heading = self._link(f"{'▾' if line.unfolded else '▸'}&nbsp;{heading}", partial(self._fold, line))
        parts += [heading, self._text(line).replace("\n", "<br>")]
        parts.append(" · ".join(self._link(f"<u>{escape(text)}</u>", action) for text, action in line.links.items()))
        rows = filter(None, [" ".join(filter(None, parts)), " ".join(map(self._picture, line.pictures))])
        html = "".join(f'<p style="margin: {2 if line.folds else 8}px 0 2px {12 * depth}px">{row}</p>' for row in rows)
        inner = depth + 1 if line.folds else depth
        return html + "".join(self._html(child, inner) for child in line.children if line.unfolded)

    def _fold(self, line: Line) -> None:
        line.unfolded = not line.unfolded
        self.show_lines(self.lines, keep_place=True)

    def _follow(self, url: QUrl) -> None:
        self._actions[int(url.toString())]()
