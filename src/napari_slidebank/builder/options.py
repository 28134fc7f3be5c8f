"""What a user can ask of a build."""

import os
from dataclasses import dataclass
from pathlib import Path

import shapely

from ..core.errors import SlideBankError
from ..core.forms import asked
from ..models.devices import DEVICES
from ..vocabulary.stains import Stain, stains


@dataclass(frozen=True, kw_only=True)
class BuildOptions:
    region: shapely.Geometry | None = None  # level-0 pixels
    region_name: str = "Region"  # in a bank that covers more
    start_at: tuple[float, float] | None = None  # the tissue nearest to this level-0 point is mapped first
    organ: str | None = asked(None, "Organ", "You are warned if the model was never tested on it.")
    max_anchors: int | None = asked(None, "Most anchors (0: all)", "Fewer make a slow examiner quicker.", max=9999)
    start_from: Path | None = asked(None, "Start from", "A lesson saved from other slides.", filter="*.json")
    head: Path | None = asked(
        None,
        "Your tissue head",
        "One that you have fitted, or a WSInfer model's file, folder or hub name.",
        filter="*.safetensors torchscript_model.pt",
    )
    encoder: str | None = asked(
        None, "Your encoder", "A foundation model's hub name or folder, for learning and search."
    )
    ontology: Path | None = asked(None, "Your vocabulary", "More signals and words.", filter="*.yaml *.yml")
    device: str | None = asked(None, "Run models on", "auto takes a graphics card that works.", choices=DEVICES)
    vlm: str | None = None
    vlm_url: str | None = None
    trust_remote_code: bool = asked(False, "Let these models run their own code", "Only if you trust their makers.")
    stain: Stain | None = None  # None keeps a bank's own, and is H&E for a new one
    marker: str | None = None
    assume_he: bool = asked(False, "Assume H&&E", "Go on even if the slide does not look like it.")
    has_tumor: bool | None = None  # it counts once, when it changes; None leaves the bank's word as it is

    def __post_init__(self) -> None:
        if self.max_anchors is not None and self.max_anchors < 1:
            raise SlideBankError("A bank needs at least 1 anchor.")
        if self.encoder and os.path.isdir(folder := Path(self.encoder).expanduser()):  # noqa: PTH112
            object.__setattr__(self, "encoder", str(folder.resolve()))  # the same from any working folder
        if self.marker and not (self.stain and self.stain.takes_marker):
            names = " or ".join(stain.name for stain in stains().values() if stain.takes_marker)
            raise SlideBankError(f"A marker's name goes only with the stain {names}.")
        if self.stain and not self.stain.is_he and (self.head or self.vlm):
            raise SlideBankError("A tissue head or a vision-language examiner is for H&E, and not for an immunostain.")
        if self.vlm_url and not self.vlm:
            raise SlideBankError("A server's address needs the name of its model too (--vlm).")
