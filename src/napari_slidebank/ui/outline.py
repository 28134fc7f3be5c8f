"""A foldable outline of wrapped text, whose lines can lead to the tissue."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from html import escape

from qtpy.QtCore import QUrl
from qtpy.QtWidgets import QTextBrowser

LINK_COLOR = "#3d9be0"  # readable in both themes
Action = Callable[[], object]


@dataclass
class Line:
    text: str
    heading: str = ""  # in bold, before the text
    links: dict[str, Action] = field(default_factory=dict)  # after the text
    children: Sequence["Line"] = ()
    unfolded: bool = False
    color: str | None = None  # of a dot before the line
    phrases: dict[str, Action] = field(default_factory=dict)  # links within the text

    def walk(self) -> Iterator["Line"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Outline(QTextBrowser):
    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.lines: Sequence[Line] = ()
        self._actions: list[Action] = []
        self.setPlaceholderText(placeholder)
        self.setOpenLinks(False)
        self.setMinimumHeight(70)
        self.document().setDefaultStyleSheet(f"a {{ color: {LINK_COLOR}; text-decoration: none }}")
        self.anchorClicked.connect(self._follow)

    def show_lines(self, lines: Sequence[Line], *, keep_place: bool = False) -> None:
        self.lines, self._actions, place = lines, [], self.verticalScrollBar().value()
        self.setHtml("".join(self._html(line, 0) for line in lines))
        self.verticalScrollBar().setValue(place if keep_place else 0)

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
        if line.children:
            heading = self._link(f"{'▾' if line.unfolded else '▸'}&nbsp;{heading}", partial(self._fold, line))
        parts += [heading, self._text(line).replace("\n", "<br>")]
        parts.append(" · ".join(self._link(f"<u>{escape(text)}</u>", action) for text, action in line.links.items()))
        html = f'<p style="margin: 2px 0 2px {12 * depth}px">{" ".join(filter(None, parts))}</p>'
        return html + "".join(self._html(child, depth + 1) for child in line.children if line.unfolded)

    def _fold(self, line: Line) -> None:
        line.unfolded = not line.unfolded
        self.show_lines(self.lines, keep_place=True)

    def _follow(self, url: QUrl) -> None:
        self._actions[int(url.toString())]()
