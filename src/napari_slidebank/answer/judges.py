"""Choosing an answer's judge. Its model is loaded only here."""

from ..core.progress import Monitor
from ..evidence.view import EvidenceView
from ..models.vlm.loading import language_model
from .judge import Judge
from .measured_judge import MeasuredJudge
from .vlm_judge import VlmJudge


def make_judge(view: EvidenceView, monitor: Monitor) -> Judge:
    """The judge of the examiner that built the bank."""
    if not (name := view.settings.vlm):
        return MeasuredJudge(view)
    return VlmJudge(view, language_model(name, view.settings.vlm_url, monitor, named_by_bank=True))
