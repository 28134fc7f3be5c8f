"""The `slidebank` command: a thin front on the functions above it."""

import atexit
import gc
import io
import sys

from ..core.errors import SlideBankError, not_installed
from ..core.files import guarding_inputs
from . import (  # noqa: F401 - each registers its commands
    asking,
    building,
    editing,
    evaluating,
    exporting,
    fitting,
    measuring,
    models,
    regions,
    studying,
    viewing,
)
from .app import app


def main() -> None:
    gc.set_threshold(50_000)  # imports make many objects, and no garbage
    atexit.register(gc.freeze)  # or Python spends a third of a second collecting what the system is about to free
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show mm² or φ
    try:
        with guarding_inputs():
            app(prog_name="slidebank")
    except (SlideBankError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(1)
    except ModuleNotFoundError as error:
        sys.exit(not_installed(error))
