"""Commands that open napari: `view`, and the demo, which first works through the skin sample."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..core.errors import SlideBankError
from . import flags
from .app import AsJson, SlidePath, app, progress_monitor, show
from .asking import describe_answer

if TYPE_CHECKING:
    from ..evidence.bank import Bank

BEFORE = ("What does this slide show?", "How much of the tissue is stroma?", "Is there tumor?")
AFTER = ("Is there tumor?", "What is the HER2 status?")
NOTE = "Entered by the demo, as an example."


@app.command()
def view(slide: SlidePath, mpp: flags.Mpp = None) -> None:
    """Open a slide, a bank or a study's folder in napari, with the dock."""
    from ..slide import slide_path

    if not slide_path(slide).exists():
        raise SlideBankError(f"There is no file at {slide}.")
    if not _has_display():
        raise SlideBankError("There is no display to open napari on.")
    from ..models.runtime import import_onnxruntime

    with suppress(SlideBankError):  # viewing needs no model, and a build says what is wrong
        import_onnxruntime()
    from ..ui.launch import launch

    launch(slide, mpp)


@app.command()
def demo(
    out: Annotated[Path, Option(help="The folder for its files.")] = Path("demo"),
    window: Annotated[bool, Option(help="Open napari afterwards, where there is a display.")] = True,
    as_json: AsJson = False,
) -> None:
    """Build a bank for a small skin slide, decide whether it has tumor, ask it a few questions and export it."""
    from ..answer.asking import ask
    from ..builder.building import build_bank
    from ..builder.options import BuildOptions
    from ..exchange.figure import write_figure
    from ..exchange.geojson import bank_features, write_geojson
    from ..slide import open_slide, sample_slide

    out.mkdir(parents=True, exist_ok=True)
    files = {"bank": out / "sample.slidebank", "geojson": out / "sample.geojson", "overview": out / "overview.png"}
    with progress_monitor() as monitor:
        monitor.step("Fetching the sample")
        with open_slide(sample_slide()) as slide:
            bank, _ = build_bank(slide, files["bank"], BuildOptions(organ="skin"), monitor)
        _undo_earlier_demo(bank)
        before = [ask(bank, question, (), monitor) for question in BEFORE]
        decision = _decide(bank)
        after = [ask(bank, question, (), monitor) for question in AFTER]
    write_geojson(bank_features(bank.view), files["geojson"])
    write_figure(bank, files["overview"], only=["map", "stars", "notes"])
    written = {name: str(path) for name, path in files.items()}
    told = [*map(describe_answer, before), decision, *map(describe_answer, after)]
    text = "\n\n".join([*told, f"Wrote {', '.join(written.values())}"])
    show(written | {"answers": before + after, "decision": decision}, as_json, text)
    if window and _has_display():
        from ..ui.launch import launch

        launch(bank.path, deciding=True)


def _undo_earlier_demo(bank: "Bank") -> None:
    steps = bank.view.work.steps
    if all(getattr(step, "note", "") == NOTE for step in steps):
        for _ in steps:
            bank.store.undo()


def _decide(bank: "Bank") -> str:
    """Take the steps that a pathologist takes in the gallery, unless someone has worked on this bank."""
    from ..evidence.tumor_finding import fields_to_decide

    if bank.view.work.steps:
        return "This bank holds your own work, so the demo leaves the decision on tumor to you."
    lines = ["The model ranks fields, and the pathologist decides. As an example, the demo presses the keys:"]
    for number, field in enumerate(fields_to_decide(bank.view), 1):
        bank.review("tumor", "absent", anchor=field.id, note=NOTE)
        lines.append(f"  X      field {number}, at x {field.box.x}, y {field.box.y}, is not tumor")
    bank.review("tumor", "absent", note=NOTE)
    return "\n".join([*lines, "  Enter  the slide has no tumor"])


def _has_display() -> bool:
    return not sys.platform.startswith("linux") or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
