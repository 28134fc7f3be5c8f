"""What all commands share. They import their work late, so that each starts quickly."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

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

SlidePath = Annotated[
    Path, typer.Argument(metavar="SLIDE", help="A slide's file or folder, or a Deep Zoom web address.")
]
BankPath = Annotated[Path, typer.Argument(metavar="BANK", help="A .slidebank file, or its slide.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Mpp = Annotated[float | None, typer.Option(help="Microns per pixel, where the file lacks it or has it wrong.")]
Scene = Annotated[int | None, typer.Option(help="One scene of a file, as `info` lists them. By default all.")]
Device = Annotated[str | None, typer.Option(help="Run models on auto, cpu, cuda, cuda:1 or mps.")]
FromBounds = Annotated[
    bool, typer.Option("--from-bounds", help="GeoJSON starts at the scanned area, as in QuPath for MRXS and SCN.")
]
InRegion = Annotated[str | None, typer.Option("--region", metavar="NAME", help="Only within this named region.")]
HasTumor = Annotated[bool, typer.Option("--has-tumor", help="You know that there is tumor: map where it is.")]
NoTumor = Annotated[bool, typer.Option("--no-tumor", help="You know that there is none.")]


def open_bank(path: Path, region: str | None = None, monitor: Monitor | None = None) -> "SlideBank":
    from ..api import SlideBank
    from ..evidence.bank import Bank

    return SlideBank(Bank(path).within(region), monitor)


def describe_summary(summary: Mapping[str, Any], tumor: Mapping[str, Any]) -> str:
    from ..bank.records import IMPRESSIONS

    status = IMPRESSIONS.get(tumor["impression"], tumor["status"])
    return "\n".join([*summary["warnings"], summary["summary"], f"Tumor: {status}. {tumor['reason']}"])


def tumor_word(has_tumor: bool, no_tumor: bool, unknown: bool = False) -> bool | None:
    if has_tumor + no_tumor + unknown > 1:
        raise SlideBankError("Give only one of --has-tumor, --no-tumor and --tumor-unknown.")
    return has_tumor if has_tumor or no_tumor else None


def show(value: object, as_json: bool, text: str | Table) -> None:
    """Print a command's result, for a program or for a person."""
    if as_json:
        print(json.dumps(value, indent=2, allow_nan=False, default=lambda record: record.model_dump(mode="json")))
    else:
        Console(soft_wrap=isinstance(text, str)).print(Text(text) if isinstance(text, str) else text)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    result = Table(*(Column(Text(name), overflow="fold") for name in columns), box=None)
    for row in rows:
        result.add_row(*(Text(str(cell)) for cell in row))
    return result


@contextmanager
def progress_monitor() -> Iterator[Monitor]:
    """Show events on standard error: as a bar on a terminal, and elsewhere as a line for each stage."""
    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def on_event(event: Event) -> None:
            if isinstance(event, Notice):
                print(event.text, file=sys.stderr)
            elif isinstance(event, Progress):
                if not console.is_terminal and event.stage != bar.tasks[0].description:
                    print(event.stage, file=sys.stderr)
                bar.update(task, description=event.stage, completed=event.done, total=event.total or 1)

        yield Monitor(on_event)


def read_points(typed: list[str] | None) -> list[tuple[float, float]]:
    if bad := [text for text in typed or () if not POINT.fullmatch(text)]:
        raise SlideBankError(f"{bad[0][:40]!r} is not a point; give level-0 pixels as X,Y.")
    return [(float(x), float(y)) for text in typed or () for x, y in POINT.findall(text)]


def read_numbers(typed: list[str] | None) -> list[int]:
    numbers: list[int] = []
    for part in ",".join(typed or ()).replace("–", "-").split(",") if typed else ():
        match = re.fullmatch(r"\s*(\d{1,3})\s*(?:-\s*(\d{1,3})\s*)?", part)
        if not (span := match and range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise SlideBankError(f"Give fields by their numbers, as 2 or 1,4-6, not {part[:40]!r}.")
        numbers += span
    return numbers
