"""Checking statements against a bank, and the panel of WSI-Agents (Lyu et al., 2025)."""

from ..check import CheckedClaim
from .classifiers import interpretation_map
from .log import LogNode, log_tree
from .panel import ask_panel, conversation
from .records import PanelAnswer, Verification
from .statement import verifications, verify
from .zoo import Zoo, read_zoo

__all__ = [
    "CheckedClaim",
    "LogNode",
    "PanelAnswer",
    "Verification",
    "Zoo",
    "ask_panel",
    "conversation",
    "interpretation_map",
    "log_tree",
    "read_zoo",
    "verifications",
    "verify",
]
