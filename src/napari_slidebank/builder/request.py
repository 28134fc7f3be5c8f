"""From the arguments of a build, as a user types them, to its bank."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..bank.files import belongs_to
from ..core.errors import SlideBankError
from ..core.progress import Monitor
from ..evidence.bank import Bank
from ..slide import open_slide, open_where
from ..vocabulary.stains import read_stain
from .building import build_bank
from .options import BuildOptions


def read_options(*, stain: str | None = None, marker: str | None = None, **options: Any) -> BuildOptions:
    """Files get absolute paths, since a batch's workers start in other folders."""
    kind, named = read_stain(typed) if (typed := stain or marker) else (None, None)
    for name in ("head", "ontology", "start_from"):
        path = Path(options[name]) if options.get(name) else None
        is_hub_name = name == "head" and path and not path.exists()
        options[name] = path.absolute() if path and not is_hub_name else path
    options["encoder"] = str(options["encoder"]) if options.get("encoder") else None
    return BuildOptions(stain=kind, marker=marker or named, **options)


def build_file(
    slide: Path,
    bank: Path | None,
    monitor: Monitor,
    *,
    mpp: float | None = None,
    scene: int | None = None,
    icc: bool = False,
    region: str | Path | None = None,
    from_bounds: bool = False,
    **typed: Any,
) -> tuple[Bank, bool]:
    """The finished bank, and whether earlier work was reused. The other keywords are those of `BuildOptions`."""
    options, own_scene = read_options(**typed), None
    if scene is None and bank and os.path.isfile(bank):  # noqa: PTH113 - Path's raises for a very long name
        with suppress(SlideBankError):  # a bank keeps its scene
            own_scene = open_where(slide, partial(belongs_to, bank), mpp=mpp, icc=icc)
    with own_scene or open_slide(slide, mpp=mpp, icc=icc, scene=scene) as opened:
        if region:
            from ..exchange.annotations import read_region

            shape = read_region(Path(region), opened.offset if from_bounds else (0, 0))
            options = replace(options, region=shape, region_name=Path(region).stem)
        return build_bank(opened, bank, options, monitor)
