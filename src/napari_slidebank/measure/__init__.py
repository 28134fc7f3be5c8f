"""Measurements: from a view and an entry of measurements.yaml to one typed record. It loads no model."""

from ..evidence.amounts import Shown
from .dissection import keep_dissection, kept_dissection
from .measuring import extent, measure, measure_all
from .records import Measurement
from .signals import all_findings, finding_of

__all__ = [
    "Measurement",
    "Shown",
    "all_findings",
    "extent",
    "finding_of",
    "keep_dissection",
    "kept_dissection",
    "measure",
    "measure_all",
]
