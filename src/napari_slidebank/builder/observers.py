"""Choosing a build's observer. Its model is loaded only here."""

from collections.abc import Callable

import numpy as np

from ..analyzers.analyzer import analyzers
from ..analyzers.running import Runner
from ..bank.records import Settings
from ..bank.tables import Tables
from ..bank.tissue_map import TissueMap
from ..core.progress import Monitor
from ..core.scales import PATCH_PX
from ..slide import Slide
from ..vocabulary import Ontology
from .measured_observer import MeasuredObserver
from .observer import Observer


def make_observer(
    slide: Slide,
    ontology: Ontology,
    tables: Tables | None,
    settings: Settings,
    monitor: Monitor,
    *,
    named_by_bank: bool = False,
    trust_remote_code: bool = False,
) -> Callable[[TissueMap], Observer]:
    """Load the observer's model now, so that a wrong name fails before the survey. Give it the map later.

    Without `tables` it counts no cells.
    """
    vlm, vlm_url = settings.vlm, settings.vlm_url
    if vlm:
        from ..models.vlm.loading import language_model
        from .vlm_observer import VlmObserver

        reader = language_model(vlm, vlm_url, monitor, named_by_bank=named_by_bank, trust_remote_code=trust_remote_code)
        if vlm_url:
            reader.write("Reply with one word.", [np.full((PATCH_PX, PATCH_PX, 3), 255, np.uint8)], max_tokens=4)
        return lambda tissue_map: VlmObserver(reader, slide, ontology, tissue_map.grid.mpp)
    if tables is None or not settings.stain.is_he:
        return lambda tissue_map: MeasuredObserver(tissue_map, ontology, None)
    counter = analyzers(settings.stain)["cells"]
    return lambda tissue_map: MeasuredObserver(tissue_map, ontology, Runner(counter, tables, slide))
