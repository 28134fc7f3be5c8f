"""The command that measures an examiner."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..core.errors import SlideBankError
from ..core.files import user_folder
from . import flags
from .app import AsJson, app, progress_monitor, read_pairs, show


@app.command("eval")
def evaluate(
    context: typer.Context,
    source: Annotated[
        Path,
        Argument(
            metavar="SECTIONS|QUESTIONS|TILES",
            help="A CSV of sections with their diagnoses; WSI-VQA JSON or SlideBench CSV; or a folder of classes.",
        ),
    ],
    slides: Annotated[Path | None, Argument(metavar="[SLIDES]", help="Questions: the folder of their slides.")] = None,
    vlm: flags.Vlm = None,
    vlm_url: flags.ServerUrl = None,
    trust_remote_code: flags.TrustRemoteCode = False,
    head: flags.Head = None,
    ontology: flags.Ontology = None,
    mpp: flags.Mpp = None,
    banks: Annotated[Path | None, Option(help="A folder to keep the banks in.")] = None,
    fields: Annotated[Path | None, Option(help="Sections: a CSV of labelled 256 µm fields.")] = None,
    sheet: Annotated[Path | None, Option(help="Sections: the PNG of the worst mistakes.")] = None,
    steadiness: Annotated[bool, Option("--steadiness", help="Sections: map changed copies too.")] = False,
    max_anchors: flags.MaxAnchors = None,
    ablations: Annotated[bool, Option("--ablations", help="Questions: run the paper's ablations.")] = False,
    panel: Annotated[bool, Option("--panel", help="Questions: ask the panel, and without each agent.")] = False,
    consistency: Annotated[bool, Option("--consistency", help="Questions: ask again, reworded.")] = False,
    label: Annotated[list[str] | None, Option(help="Tiles: FOLDER=TISSUE[,TISSUE]. Repeatable.")] = None,
    patient: Annotated[list[str] | None, Option(help="Tiles: only names that start so. Repeatable.")] = None,
    per_class: Annotated[int | None, Option(min=1, help="Tiles: at most this many of each class.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure an examiner on sections with diagnoses, on questions with known answers, or on labelled tiles."""
    from ..slide.pixel_size import checked

    if mpp is not None:
        checked(mpp)
    options = flags.build_options(context)
    if not source.exists():
        raise SlideBankError(f"There is no file or folder at {source}.")
    if (fields or sheet or steadiness) and (slides or source.is_dir()):
        raise SlideBankError("--fields, --sheet and --steadiness are for a list of sections.")
    if source.is_dir():
        if slides or banks or max_anchors or ablations or panel or consistency:
            raise SlideBankError(f"{source} is a folder, so it is taken for tiles; the questions' file comes first.")
        from ..training.scoring.tiles import evaluate_tiles

        labels = {
            folder.strip(): [one.strip() for one in tissues.split(",") if one.strip()]
            for folder, tissues in read_pairs(label, "--label", "FOLDER=TISSUE")
        }
        with progress_monitor() as monitor:
            scored = evaluate_tiles(
                source, options, mpp, monitor, tissues_of=labels, patients=patient or (), per_class=per_class
            )
        show(scored, as_json, scored.describe())
        return
    if label or patient or per_class:
        raise SlideBankError("--label, --patient and --per-class are for a folder of tiles.")
    bank_folder = banks or user_folder("evaluation")
    if slides is None:
        from ..training.scoring.section_list import read_sections
        from ..training.scoring.sections import evaluate_sections

        if source.suffix.lower() == ".json" or ablations or panel or consistency:
            raise SlideBankError("Give the folder of slides after the file of questions.")
        sections, sheet = read_sections(source, fields), sheet or bank_folder / "mistakes.png"
        if not (sheet.parent == bank_folder or sheet.absolute().parent.is_dir()):
            raise SlideBankError(f"There is no folder {sheet.parent} to write to.")
        with progress_monitor() as monitor:
            measured = evaluate_sections(sections, options, mpp, bank_folder, sheet, monitor, steadiness=steadiness)
        show(measured, as_json, measured.describe())
        return
    from ..training.scoring.questions import Trial, evaluate_questions

    trial = Trial(banks=bank_folder, build=options, mpp=mpp, ablations=ablations, panel=panel, consistency=consistency)
    with progress_monitor() as monitor:
        results = evaluate_questions(source, slides, trial, monitor)
    show(results, as_json, results.describe())
