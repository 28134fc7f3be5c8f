"""What all commands share: common options, parsing and printing. Each imports its work late, to start quickly."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ..core.errors import SlideBankError
from ..core.progress import Event, Monitor, Notice, Progress

if TYPE_CHECKING:
    from ..api import SlideBank

app = typer.Typer(
    help="Build an evidence bank for a whole-slide image and ask it questions. For research, not diagnosis.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

POINT = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*[,; ]\s*(\d{1,9}(?:\.\d+)?)\s*")

SlidePath = Annotated[Path, Argument(metavar="SLIDE", help="A slide's file or folder, or a Deep Zoom web address.")]
BankPath = Annotated[Path, Argument(metavar="BANK", help="A .slidebank file, or its slide.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON value.")]
InRegion = Annotated[str | None, Option("--region", metavar="NAME", help="Only within this named region.")]
Shapes = Annotated[Path | None, Option(help="Outlines as GeoJSON, ASAP XML or Aperio XML.")]
FromBounds = Annotated[
    bool, Option("--from-bounds", help="GeoJSON starts at the scanned area, as in QuPath for MRXS and SCN.")
]
TextModel = Annotated[str | None, Option(help="A CLIP or SigLIP model to search with: hub name or folder.")]


def open_bank(path: Path, region: str | None = None, monitor: Monitor | None = None) -> "SlideBank":
    from ..api import SlideBank
    from ..evidence.bank import Bank

    return SlideBank(Bank(path).within(region), monitor)


def read_point(typed: str) -> tuple[float, float]:
    if not (match := POINT.fullmatch(typed)):
        raise SlideBankError(f"{typed[:40]!r} is not a point; give level-0 pixels as X,Y.")
    return float(match[1]), float(match[2])


def read_points(typed: list[str] | None) -> list[tuple[float, float]]:
    return [read_point(text) for text in typed or ()]


def read_pairs(typed: list[str] | None, option: str, form: str) -> list[tuple[str, str]]:
    """The two sides of each KEY=VALUE."""
    if bad := [text for text in typed or () if "=" not in text]:
        raise SlideBankError(f"{option} takes {form}, and {bad[0][:60]!r} has no '='.")
    return [text.partition("=")[::2] for text in typed or ()]


def read_numbers(typed: list[str] | None) -> list[int]:
    numbers: list[int] = []
    for part in ",".join(typed).replace("–", "-").split(",") if typed else ():
        match = re.fullmatch(r"\s*(\d{1,3})\s*(?:-\s*(\d{1,3})\s*)?", part)
        if not (span := match and range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise SlideBankError(f"Give fields by their numbers, as 2 or 1,4-6, not {part[:40]!r}.")
        numbers += span
    return numbers


def show(value: object, as_json: bool, *lines: str) -> None:
    """Print a command's result, for a program or for a person."""
    if as_json:
        print(json.dumps(value, indent=2, allow_nan=False, default=lambda record: record.model_dump(mode="json")))
    else:
        print(re.sub(r"[\x00-\x08\x0b-\x1f]", "", "\n".join(lines)))  # a bank's text must not steer the terminal


def show_table(
    value: object, as_json: bool, columns: Sequence[str], rows: Iterable[Sequence[object]], notes: Iterable[str] = ()
) -> None:
    if as_json:
        return show(value, as_json)
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    caption = Text("\n".join(notes), justify="left")
    table = Table(*(Column(Text(name), overflow="fold") for name in columns), box=None, caption=caption)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    return Console().print(table)


@contextmanager
def progress_monitor() -> Iterator[Monitor]:
    """Show events on standard error: as a bar on a terminal, and elsewhere as a line for each stage."""
    stage = ""
    with _progress_bar() if sys.stderr.isatty() else nullcontext() as update_bar:

        def on_event(event: Event) -> None:
            nonlocal stage
            if isinstance(event, Notice):
                print(event.text, file=sys.stderr)
            elif isinstance(event, Progress) and update_bar:
                update_bar(event)
            elif isinstance(event, Progress) and event.stage != stage:
                stage = event.stage
                print(stage, file=sys.stderr)

        yield Monitor(on_event)


@contextmanager
def _progress_bar() -> Iterator[Callable[[Progress], None]]:
    from rich import console, progress

    label = progress.TextColumn("{task.description}", markup=False)
    columns = label, progress.BarColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda event: bar.update(task, description=event.stage, completed=event.done, total=event.total or 1)
