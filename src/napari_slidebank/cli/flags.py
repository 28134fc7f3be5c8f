"""The options of a build, which several commands take."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from ..core.errors import SlideBankError

if TYPE_CHECKING:
    from ..builder.options import BuildOptions

Mpp = Annotated[float | None, Option(help="Microns per pixel, where the file lacks it or has it wrong.")]
Device = Annotated[str | None, Option(help="Run models on auto, cpu, cuda, cuda:1 or mps.")]
HasTumor = Annotated[bool, Option("--has-tumor", help="You know that there is tumor: map where it is.")]
NoTumor = Annotated[bool, Option("--no-tumor", help="You know that there is none.")]
MaxAnchors = Annotated[int | None, Option(help="Examine at most this many anchors of a slide.")]
Organ = Annotated[str | None, Option(help="Warn if the model was never tested on this organ.")]
Stain = Annotated[str | None, Option(help="he, ki67, nuclear, cytoplasmic, membrane, or a marker: CD8.")]
Icc = Annotated[bool, Option("--icc", help="Apply the slide's color profile.")]
AssumeHe = Annotated[bool, Option("--assume-he", help="Go on even if it does not look like H&E.")]
Head = Annotated[Path | None, Option(help="A head from `slidebank fit`, or a WSInfer model.")]
Ontology = Annotated[Path | None, Option(help="YAML that extends the vocabulary.")]
Encoder = Annotated[str | None, Option(help="An image encoder for learning and search: hub name or folder.")]
StartFrom = Annotated[Path | None, Option(help="A lesson from `slidebank lesson` to start from.")]
Vlm = Annotated[str | None, Option(help="Use this vision-language model: preset, hub name or folder.")]
ServerUrl = Annotated[str | None, Option(help="The OpenAI-compatible server that runs it.")]
TrustRemoteCode = Annotated[bool, Option("--trust-remote-code", help="Run the model's own code.")]


def build_options(context: typer.Context, has_tumor: bool | None = None) -> "BuildOptions":
    """From those of a command's options that are a build's too."""
    from ..builder.options import BuildOptions
    from ..builder.request import read_options

    typed = {one.name: context.params[one.name] for one in fields(BuildOptions) if one.name in context.params}
    typed["has_tumor"] = has_tumor
    return read_options(**typed)


def tumor_word(has_tumor: bool, no_tumor: bool, unknown: bool = False) -> bool | None:
    if has_tumor + no_tumor + unknown > 1:
        raise SlideBankError("Give only one of --has-tumor, --no-tumor and --tumor-unknown.")
    return has_tumor if has_tumor or no_tumor else None
