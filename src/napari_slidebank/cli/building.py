"""Commands that make a bank."""

from pathlib import Path
from typing import Annotated

import typer

from .app import (
    AsJson,
    Device,
    FromBounds,
    HasTumor,
    Mpp,
    NoTumor,
    Scene,
    SlidePath,
    app,
    describe_summary,
    progress_monitor,
    show,
    tumor_word,
)


@app.command()
def info(slide: SlidePath, scene: Scene = None, as_json: AsJson = False) -> None:
    """Print a slide's size, levels, scenes and microns per pixel."""
    from ..api import slide_info

    facts = slide_info(slide, scene=scene)
    mpp = f"{facts['mpp']:.4g} µm/px" if facts["mpp"] else "unknown µm/px (build needs --mpp)"
    lines = [f"{facts['width']} x {facts['height']} px, {facts['levels']} level(s), {mpp}"]
    if len(facts["scenes"]) > 1:
        lines += [f"It has {len(facts['scenes'])} scenes, which lie side by side unless --scene chooses one:"]
        lines += ["  {scene}  {width} x {height} px  {name}".format(**one) for one in facts["scenes"]]
    show(facts, as_json, "\n".join(lines))


@app.command()
def build(
    context: typer.Context,
    slide: SlidePath,
    bank: Annotated[Path | None, typer.Option(help="Where to save it. By default beside the slide.")] = None,
    mpp: Mpp = None,
    scene: Scene = None,
    device: Device = None,
    has_tumor: HasTumor = False,
    no_tumor: NoTumor = False,
    tumor_unknown: Annotated[bool, typer.Option("--tumor-unknown", help="Take either word back.")] = False,
    region: Annotated[Path | None, typer.Option(help="Examine only inside this GeoJSON, ASAP or Aperio XML.")] = None,
    from_bounds: FromBounds = False,
    max_anchors: Annotated[int | None, typer.Option(help="Examine at most this many anchors.")] = None,
    organ: Annotated[str | None, typer.Option(help="Warn if the model was never tested on this organ.")] = None,
    stain: Annotated[
        str | None, typer.Option(help="he, ki67, nuclear, cytoplasmic, membrane, or a marker: CD8.")
    ] = None,
    marker: Annotated[str | None, typer.Option(help="The name of an immunostain's marker.")] = None,
    icc: Annotated[bool, typer.Option("--icc", help="Apply the slide's color profile.")] = False,
    assume_he: Annotated[bool, typer.Option("--assume-he", help="Go on even if it does not look like H&E.")] = False,
    head: Annotated[Path | None, typer.Option(help="A head from `slidebank fit`, or a WSInfer model.")] = None,
    ontology: Annotated[Path | None, typer.Option(help="YAML that extends the vocabulary.")] = None,
    encoder: Annotated[
        str | None, typer.Option(help="An image encoder for learning and search: hub name or folder.")
    ] = None,
    start_from: Annotated[Path | None, typer.Option(help="A lesson from `slidebank lesson` to start from.")] = None,
    vlm: Annotated[str | None, typer.Option(help="A vision-language model: preset, hub name or folder.")] = None,
    vlm_url: Annotated[str | None, typer.Option(help="The OpenAI-compatible server that runs it.")] = None,
    trust_remote_code: Annotated[bool, typer.Option("--trust-remote-code", help="Run the model's own code.")] = False,
    as_json: AsJson = False,
) -> None:
    """Build a slide's bank, or resume an unfinished build."""
    from ..answer.brief import in_brief
    from ..api import build_bank
    from ..evidence.edit.instructions import apply_tumor_flag
    from ..measure import measure
    from ..vocabulary.measurements import measurements_for

    # Apart from these, the command's options are the function's keywords.
    own = "has_tumor", "no_tumor", "tumor_unknown", "as_json"
    keywords = {name: value for name, value in context.params.items() if name not in own}
    with progress_monitor() as monitor:
        built = build_bank(**keywords, has_tumor=tumor_word(has_tumor, no_tumor, tumor_unknown), _monitor=monitor)
    if tumor_unknown:
        apply_tumor_flag(built._bank, None)
    summary, tumor = built.summary(), built.signals()[0]
    text = describe_summary(summary, tumor)
    if not (built_as := built._bank.view.settings.stain).is_he:
        indices = in_brief([measure(built._bank.view, name) for name in measurements_for(built_as)])
        text = "\n".join([*summary["warnings"], summary["summary"], indices])
    show(summary, as_json, f"{text}\nBank: {summary['bank']}")
