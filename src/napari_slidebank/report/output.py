"""A report as a PDF, a web page, Markdown, JSON or plain text. Text from users and models stays text in each."""

import base64
import json
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from ..core.errors import SlideBankError
from ..core.files import check_output, replacing, write_text
from ..evidence.colors import DISSECTION_COLOR
from ..evidence.view import EvidenceView
from ..slide import Slide
from .caveats import wording
from .content import Content, content_of
from .pictures import RULER_MM, draw_pictures
from .records import SOURCES, Report
from .rows import Row

FORMATS = {".pdf": "pdf", ".html": "html", ".htm": "html", ".md": "md", ".markdown": "md", ".json": "json"}
# What starts markup anywhere, a link by itself, or a block at the start of a line.
_MARKUP = re.compile(r"[\\`*\[\]|~#$^{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=:]", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def report_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise SlideBankError(f"A report is saved as .pdf, .html, .md or .json, and {path.name} is none of them.")
    check_output(path)
    return FORMATS[path.suffix.lower()]


def save_report(view: EvidenceView, report: Report, path: str | Path, slide: Slide | None = None) -> list[str]:
    """Save it by the file's suffix, and return any warnings. The slide only makes its pictures sharper."""
    kind = report_format(path := Path(path))
    if kind == "pdf":
        from .pdf import write_pdf  # ReportLab is slow to import

        pictures = draw_pictures(view, slide, report, content := content_of(view, report))
        with replacing(path) as scratch:
            return write_pdf(content, pictures, scratch)
    if kind == "json":
        text = json.dumps(report.model_dump(mode="json"), indent=2)
    else:
        text = _render(view, slide, report, kind)
    write_text(path, f"{text.rstrip()}\n")
    return []


def plain_text(content: Content, report: Report) -> str:
    """For its author, so with what each open field needs."""

    def line(row: Row) -> str:
        marks = f" [{row.marks}]" if row.marks else ""
        return f"{row.label}{': ' if row.label else ''}{row.for_author}{marks} {row.detail}"

    sections = {
        content.title: [" · ".join(content.facts), *content.warnings, *map(line, content.case)],
        "Description": [*content.summary.splitlines(), *map(line, content.description)],
        **{heading: list(map(line, rows)) for heading, rows in content.tables.items()},
        "Conflicts": content.conflicts,
        "Notes": content.notes,
        "Caveats": [f"[{letter}] {text}" if letter else text for letter, text in content.caveats.items()],
        "Needs more information": [f"{one.label}: {one.reason}" for one in content.to_settle],
    }
    blocks = ["\n  ".join(map(one_line, [title, *lines])) for title, lines in sections.items() if lines]
    return "\n\n".join([*blocks, f"Rounds: {report.rounds}. {report.stopped}"])


def one_line(value: object) -> str:
    """Without line breaks, and without the control characters that a terminal would obey."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value)).split())


def _markdown_text(value: object) -> str:
    text = _MARKUP.sub(lambda mark: f"\\{mark[0]}", one_line(value))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text).translate(_ENTITIES)


def _render(view: EvidenceView, slide: Slide | None, report: Report, kind: str) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=kind == "html",
        finalize=_markdown_text if kind == "md" else None,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    content = content_of(view, report)
    values: dict[str, Any] = {"content": content, "wording": wording()}
    if kind == "html":
        # Each patch has one number: first those that are cited, then the places to look, then the rest.
        cited = [item for field in report.fields for item in field.evidence if item.level == "patch"]
        places = [item for field in report.fields for item in field.places]
        patches = {item.id: item for item in (*cited, *places, *report.examined)}
        values |= {"patches": patches, "number": {name: number for number, name in enumerate(patches, 1)}}
        values |= {"report": report, "sources": SOURCES, "patch_picture": partial(_patch_picture, view)}
        values |= {"pictures": draw_pictures(view, slide, report, content), "ruler": RULER_MM, "blue": DISSECTION_COLOR}
        templates.filters |= {"labelled": lambda name: report.field(name).label, "data_uri": _data_uri}
    return templates.get_template(f"report.{kind}.jinja").render(values)


def _patch_picture(view: EvidenceView, patch: str) -> bytes | None:
    """None for a patch that could not be read. A rebuild keeps the pictures of those that a report shows."""
    with suppress(SlideBankError):
        return view.image(patch)
    return None


def _data_uri(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
