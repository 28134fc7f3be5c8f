"""Checklist reports that cite their evidence, after QCAgent's loop of audit, retrieval and revision."""

from .checklist import Checklist, checklist_names, load_checklist
from .loop import write_report
from .output import save_report
from .records import Report, ReportField
from .revise import latest_report, refresh_report
from .statements import fill_field

__all__ = [
    "Checklist",
    "Report",
    "ReportField",
    "checklist_names",
    "fill_field",
    "latest_report",
    "load_checklist",
    "refresh_report",
    "save_report",
    "write_report",
]
