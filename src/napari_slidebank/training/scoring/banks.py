"""The banks that an evaluation builds."""

import hashlib
from pathlib import Path

from ...bank.files import SUFFIX
from ...builder.building import build_bank
from ...builder.options import BuildOptions
from ...core.progress import Monitor
from ...evidence.view import EvidenceView
from ...slide import open_slide


def bank_for(path: Path, banks: Path, mpp: float | None, options: BuildOptions, monitor: Monitor) -> EvidenceView:
    """A bank for each slide and examiner, apart from the user's own, and read without any reviews."""
    banks.mkdir(parents=True, exist_ok=True)
    examiner = hashlib.sha256(repr((mpp, options)).encode()).hexdigest()[:8]
    with open_slide(path, mpp=mpp) as slide:
        bank_path = banks / f"{path.stem[:80]}-{slide.fingerprint[:8]}-{examiner}{SUFFIX}"
        bank, _ = build_bank(slide, bank_path, options, monitor)
    return bank.view.unreviewed
