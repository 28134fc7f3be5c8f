"""Ask questions of a whole-slide image, and see the tissue behind every answer.

The names in `__all__` are the public API; docs/api.md describes them.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.errors import SlideBankError

if TYPE_CHECKING:
    from .api import SlideBank, build_bank, open_bank, save_lesson, slide_info, study, try_vlm

__all__ = ["SlideBank", "SlideBankError", "build_bank", "open_bank", "save_lesson", "slide_info", "study", "try_vlm"]

# ONNX Runtime reports to Microsoft as soon as it is imported, unless this is set. Every entry point and worker
# passes through here first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> Any:
    """Import the API at first use, so that napari's search for plugins stays quick."""
    if name in __all__:
        return getattr(import_module(".api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
