"""A report's content on A4 paper. Its margins let it print on Letter too, without scaling."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from reportlab.graphics.shapes import Drawing, Line, Polygon, String
from reportlab.lib.colors import Color, HexColor, black
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, Image, Paragraph, SimpleDocTemplate, Spacer, Table

from ..evidence.colors import DISSECTION_COLOR
from .caveats import wording
from .content import Content
from .fonts import BOLD, LACKING, REGULAR, font_warnings, markup, own_font
from .pictures import GAP_MM, PAGE_MM, RULER_MM, Picture, Pictures, TrueSize
from .rows import Row

WIDTH, SIDE, TOP, BOTTOM = PAGE_MM * mm, 15 * mm, 15 * mm, 21 * mm
FRAME_PADDING = 6  # points, which ReportLab adds to each margin
PICTURE_SCALES = 1, 0.85, 0.7  # a smaller one is used only if it saves a page
COLUMN, LABEL, TALLEST_BESIDE = 96 * mm, 44 * mm, 190 * mm
QUIET, AMBER, RULE = "#555555", "#9a5200", HexColor("#d5d5d5")
TEXT = ParagraphStyle("text", fontName=REGULAR, fontSize=8.2, leading=11)
SMALL = ParagraphStyle("small", TEXT, fontSize=7.2, leading=9.4, textColor=HexColor(QUIET))
TITLE = ParagraphStyle("title", TEXT, fontName=BOLD, fontSize=15, leading=20)
HEADING = ParagraphStyle("heading", TEXT, fontName=BOLD, fontSize=9.5, leading=13, spaceBefore=7, spaceAfter=2)
WARNING = ParagraphStyle("warning", TEXT, textColor=HexColor(AMBER), spaceBefore=3)
BARE: list[Any] = [("VALIGN", (0, 0), (-1, -1), "TOP")]
BARE += [(f"{side}PADDING", (0, 0), (-1, -1), 0) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]


def write_pdf(content: Content, pictures: Pictures, path: Path) -> list[str]:
    """Returns any warnings on letters that may not show."""
    own_font(REGULAR), own_font(BOLD)
    warnings = font_warnings(" ".join(content.texts()))
    title = f"{content.title}: {content.facts[0]}"

    def foot(canvas: Canvas, document: SimpleDocTemplate) -> None:
        canvas.setViewerPreference("PrintScaling", "None")
        text = Paragraph(markup(f"{content.facts[0][:80]} · page {document.page} · {wording().research}"), SMALL)
        text.wrapOn(canvas, WIDTH, BOTTOM)
        text.drawOn(canvas, SIDE, BOTTOM - 6 * mm)

    margins = {"leftMargin": SIDE, "rightMargin": SIDE, "topMargin": TOP, "bottomMargin": BOTTOM}
    layout: dict[str, Any] = {side: margin - FRAME_PADDING for side, margin in margins.items()}
    about: dict[str, Any] = {"title": title, "author": "", "subject": "", "creator": "napari-slidebank"}
    by_pages: dict[int, bytes] = {}
    for scale in PICTURE_SCALES:
        document = SimpleDocTemplate(file := io.BytesIO(), pagesize=A4, initialFontName=REGULAR, **about, **layout)
        overview, *fields = (one.scaled(scale) for one in (pictures.overview, *pictures.fields))
        story = [*_story(content, pictures._replace(overview=overview, fields=fields))]
        story += [_text(LACKING, WARNING)] if LACKING in warnings else []
        document.build(story, onFirstPage=foot, onLaterPages=foot)
        by_pages.setdefault(document.page, file.getvalue())
        if document.page == 1:
            break
    path.write_bytes(by_pages[min(by_pages)])
    return warnings


def _story(content: Content, pictures: Pictures) -> Iterator[Flowable]:
    yield _text(content.title, TITLE)
    yield _text(" · ".join(content.facts))
    yield from (_text(warning, WARNING) for warning in content.warnings)
    if content.case:
        yield Spacer(0, 3)
        yield _table(content.case, WIDTH)
    if content.summary or content.description:
        yield from _heading("Description")
        yield from [_text(content.summary)] if content.summary else []
        yield from (Paragraph(_value(row), TEXT) for row in content.description)
    yield from _overview_and_tables(content, pictures.overview)
    yield Spacer(0, 5)
    for letter, text in content.caveats.items():
        yield Paragraph(f"{markup(letter, BOLD)} {markup(text)}", SMALL)
    for heading, lines in {"Conflicts": content.conflicts, "Notes at the arrows": content.notes}.items():
        yield from [*_heading(heading), *map(_text, lines)] if lines else []
    if pictures.true_size:
        template, advice = _Template(pictures.true_size), _text(wording().true_size)
        pair = _beside(template, [Spacer(0, 4), advice])
        yield from _heading(content.true_size_title, (pair or template).wrap(WIDTH, A4[1])[1])
        yield from [pair] if pair else [template, advice]
    if content.fields:
        yield from _heading(content.fields_title, _fields(content, pictures, rows=1).wrap(WIDTH, A4[1])[1])
        yield _fields(content, pictures)


def _text(text: str, style: ParagraphStyle = TEXT) -> Paragraph:
    return Paragraph(markup(text, style.fontName), style)


def _heading(text: str, room: float = 30) -> list[Flowable]:
    """It goes to the next page unless there is so much room under it."""
    return [CondPageBreak(room + 22), _text(text, HEADING)]


def _image(picture: Picture) -> Image:
    return Image(io.BytesIO(picture.jpeg), picture.width * mm, picture.height * mm, hAlign="LEFT")


def _value(row: Row) -> str:
    provisional = f' <font color="{AMBER}">provisional</font>' if row.provisional else ""
    marks = f'<font color="{QUIET}">&nbsp;<super rise="3" size="6">{row.marks}</super></font>' if row.marks else ""
    return markup(row.value) + provisional + marks


def _table(rows: Sequence[Row], width: float) -> Table:
    cells: list[list[Any]] = []
    style = [*BARE, ("RIGHTPADDING", (0, 0), (0, -1), 5)]
    for row in rows:
        top = len(cells)
        cells.append([_text(row.label), Paragraph(_value(row), TEXT)])
        if row.detail:
            cells.append([_text(row.detail, SMALL), ""])
            style.append(("SPAN", (0, top + 1), (1, top + 1)))
        last = (0, len(cells) - 1), (1, len(cells) - 1)
        style += [("TOPPADDING", (0, top), (1, top), 2), ("BOTTOMPADDING", *last, 2), ("LINEBELOW", *last, 0.4, RULE)]
    return Table(cells, [LABEL, width - LABEL], style=style, splitInRow=1, hAlign="LEFT")


def _beside(left: Flowable, right: list[Flowable]) -> Table | None:
    """None if they do not fit so."""
    pair = Table([[left, right]], [WIDTH - COLUMN, COLUMN], style=BARE)
    fits = left.wrap(WIDTH, A4[1])[0] <= WIDTH - COLUMN and pair.wrap(WIDTH, A4[1])[1] <= TALLEST_BESIDE
    return pair if fits else None


def _overview_and_tables(content: Content, overview: Picture) -> Iterator[Flowable]:
    tables, left_open = content.tables.items(), [Spacer(0, 8), _text(content.left_open)] if content.left_open else []
    narrow = [part for heading, rows in tables for part in (_text(heading, HEADING), _table(rows, COLUMN))]
    yield Spacer(0, 8)
    if pair := _beside(_image(overview), [*narrow, *left_open]):
        yield pair
        return
    yield _image(overview)
    for heading, rows in tables:
        yield from (*_heading(heading), _table(rows, WIDTH))
    yield from left_open


class _Template(Flowable):
    """The tissue and its outline at true size. It has two rulers, since a printer may scale either way."""

    MARGIN = 9 * mm

    def __init__(self, true_size: TrueSize) -> None:
        super().__init__()
        self._picture, self._outline, self._tissue = true_size
        self.width = self.MARGIN + max(self._picture.width, RULER_MM[0] + 8) * mm
        self.height = self.MARGIN + max(self._picture.height, RULER_MM[1] + 2) * mm

    def wrap(self, *_: float) -> tuple[float, float]:
        return self.width, self.height

    def draw(self) -> None:
        (jpeg, width, height), left, top = self._picture, self.MARGIN, self.height - self.MARGIN
        self.canv.drawImage(ImageReader(io.BytesIO(jpeg)), left, top - height * mm, width * mm, height * mm)
        lines, color = Drawing(self.width, self.height), Color(*(level / 255 for level in DISSECTION_COLOR))
        for rings, ink, thickness in ((self._tissue, HexColor(QUIET), 0.15), (self._outline, color, 0.4)):
            for points in ((ring * (mm, -mm) + (left, top)).ravel().tolist() for ring in rings):
                lines.add(Polygon(points, fillColor=None, strokeColor=ink, strokeWidth=thickness, strokeLineJoin=1))
        look: dict[str, Any] = {"strokeColor": black, "strokeWidth": 0.3}
        font: dict[str, Any] = {"fontName": REGULAR, "fontSize": 6}
        across, down = top + 2 * mm, left - 2 * mm
        lines.add(Line(left, across, left + RULER_MM[0] * mm, across, **look))
        lines.add(Line(down, top, down, top - RULER_MM[1] * mm, **look))
        for step in range(RULER_MM[0] + 1):
            x, y, tick = left + step * mm, top - step * mm, (1 if step % 5 else 1.6 if step % 10 else 2.2) * mm
            lines.add(Line(x, across, x, across + tick, **look))
            if step <= RULER_MM[1]:
                lines.add(Line(down, y, down - tick, y, **look))
            if step % 10 == 0:
                lines.add(String(x, across + 3 * mm, str(step), textAnchor="middle", **font))
            if step % 10 == 0 and step <= RULER_MM[1]:
                lines.add(String(down - 3 * mm, y - 2, str(step), textAnchor="end", **font))
        lines.add(String(left + (RULER_MM[0] + 2.5) * mm, across + 3 * mm, "mm", **font))
        lines.drawOn(self.canv, 0, 0)


def _fields(content: Content, pictures: Pictures, rows: int | None = None) -> Table:
    cells: list[Any] = [
        [_image(picture), Spacer(0, 2), _text(field.caption, SMALL), Spacer(0, 4)]
        for field, picture in zip(content.fields, pictures.fields, strict=True)
    ]
    columns, side = pictures.columns, pictures.fields[0].width
    grid = [(cells[start : start + columns] + [""] * columns)[:columns] for start in range(0, len(cells), columns)]
    widths = [(side + GAP_MM) * mm] * (columns - 1) + [side * mm]
    return Table(grid[:rows], widths, hAlign="LEFT", style=[*BARE, ("RIGHTPADDING", (0, 0), (-2, -1), GAP_MM * mm)])
