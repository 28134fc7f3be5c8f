"""Commands that make a bank."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from . import flags
from .app import AsJson, FromBounds, SlidePath, app, progress_monitor, show

if TYPE_CHECKING:
    from ..api import SlideBank

Scene = Annotated[int | None, Option(help="One scene of a file, as `info` lists them. By default all.")]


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
    show(facts, as_json, *lines)


@app.command()
def build(
    context: typer.Context,
    slide: SlidePath,
    bank: Annotated[Path | None, Option(help="Where to save it. By default beside the slide.")] = None,
    mpp: flags.Mpp = None,
    scene: Scene = None,
    device: flags.Device = None,
    has_tumor: flags.HasTumor = False,
    no_tumor: flags.NoTumor = False,
    tumor_unknown: Annotated[bool, Option("--tumor-unknown", help="Take either word back.")] = False,
    region: Annotated[Path | None, Option(help="Examine only inside this GeoJSON, ASAP or Aperio XML.")] = None,
    from_bounds: FromBounds = False,
    max_anchors: flags.MaxAnchors = None,
    organ: flags.Organ = None,
    stain: flags.Stain = None,
    marker: Annotated[str | None, Option(help="The name of an immunostain's marker.")] = None,
    icc: flags.Icc = False,
    assume_he: flags.AssumeHe = False,
    head: flags.Head = None,
    ontology: flags.Ontology = None,
    encoder: flags.Encoder = None,
    start_from: flags.StartFrom = None,
    vlm: flags.Vlm = None,
    vlm_url: flags.ServerUrl = None,
    trust_remote_code: flags.TrustRemoteCode = False,
    as_json: AsJson = False,
) -> None:
    """Build a slide's bank, or resume an unfinished build."""
    from ..api import build_bank
    from ..evidence.edit.instructions import apply_tumor_flag

    # Apart from these, the command's options are the function's keywords.
    own = "has_tumor", "no_tumor", "tumor_unknown", "as_json"
    keywords = {name: value for name, value in context.params.items() if name not in own}
    with progress_monitor() as monitor:
        built = build_bank(**keywords, has_tumor=flags.tumor_word(has_tumor, no_tumor, tumor_unknown), _monitor=monitor)
    if tumor_unknown:
        apply_tumor_flag(built._bank, None)
    summary = built.summary()
    show(summary, as_json, *summary["warnings"], summary["summary"], headline(built), f"Bank: {summary['bank']}")


def headline(bank: "SlideBank") -> str:
    """The status of tumor or, on an immunostain, its indices."""
    from ..bank.records import IMPRESSIONS
    from ..measure import measure
    from ..vocabulary.measurements import measurements_for

    view = bank._bank.view
    if view.settings.stain.is_he:
        tumor = view.findings["tumor"]
        return f"Tumor: {IMPRESSIONS[tumor.impression] if tumor.impression else tumor.status}. {tumor.reason}"
    from ..answer.brief import in_brief

    return in_brief([measure(view, name) for name in measurements_for(view.settings.stain)])
