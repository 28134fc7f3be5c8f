"""Any text as a PDF paragraph's markup: escaped, and each letter in a font that has it."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path

import matplotlib
from matplotlib import font_manager
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"  # they have Latin, Greek and Cyrillic, and come with matplotlib
SYSTEM_FONTS = ("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS", "WenQuanYi Zen Hei", "Droid Sans Fallback")
VIEWERS_FONTS = {"STSong-Light": "gbk", "HeiseiMin-W3": "shift_jis", "HYSMyeongJo-Medium": "euc_kr"}  # not embedded
MISSING = "\N{WHITE SQUARE}"
LACKING = f"{MISSING} stands for a letter that this PDF cannot print. The report saved as HTML has it."
NOT_EMBEDDED = "This computer has no font to embed for some letters, so they show only if the reader has one."
# These are joined, reordered or written from the right. ReportLab would set them as other words.
_SHAPED = re.compile("[\u0590-\u0dff\u0f00-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")
_UNSEEN = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")


@cache
def _embedded(path: str) -> TTFont | None:
    with suppress(TTFError, OSError):  # its outlines may be of another kind, or its license may forbid embedding
        pdfmetrics.registerFont(font := TTFont(Path(path).stem, path))
        return font
    return None


@cache
def own_font(name: str) -> TTFont:
    font = _embedded(str(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")))
    assert font
    return font


@cache
def _font_for(letter: str, wanted: str) -> str | None:
    if _SHAPED.match(letter):
        return None
    if letter == "\n" or ord(letter) in own_font(wanted).face.charToGlyph:
        return wanted
    installed = (_embedded(one.fname) for one in font_manager.fontManager.ttflist if one.name in SYSTEM_FONTS)
    for font in (own_font(REGULAR), *filter(None, installed)):
        if ord(letter) in font.face.charToGlyph:
            return str(font.fontName)
    for name, encoding in VIEWERS_FONTS.items():
        if letter.encode(encoding, "ignore"):
            pdfmetrics.registerFont(UnicodeCIDFont(name))
            return name
    return None


def font_warnings(text: str) -> list[str]:
    fonts = {_font_for(letter, REGULAR) for letter in _printable(text)}
    return [*([LACKING] if None in fonts else []), *([NOT_EMBEDDED] if fonts & VIEWERS_FONTS.keys() else [])]


def _printable(text: str) -> str:
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text.replace("\t", " ")))


def markup(text: str, font: str = REGULAR) -> str:
    runs = ((name, "".join(run)) for name, run in groupby(_printable(text), lambda letter: _font_for(letter, font)))
    return "".join(
        f'<font name="{name}">{escape(run, quote=False)}</font>' if name else MISSING * len(run) for name, run in runs
    ).replace("\n", "<br/>")
