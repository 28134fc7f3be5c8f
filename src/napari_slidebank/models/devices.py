"""Where models run. A computer without a GPU learns that without loading torch."""

import ctypes
import os
import platform
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache, lru_cache, wraps
from importlib.util import find_spec
from typing import ParamSpec, TypeVar

from ..core.errors import SlideBankError

VARIABLE = "SLIDEBANK_DEVICE"
DEVICES = ("auto", "cpu", "cuda", "mps")
P = ParamSpec("P")
T = TypeVar("T")
_chosen: ContextVar[str | None] = ContextVar("device", default=None)
_mps = threading.RLock()


@contextmanager
def using(device: str | None) -> Iterator[None]:
    """For the models that this thread loads meanwhile. None leaves the choice as it is."""
    token = _chosen.set(device or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


def _choice() -> str:
    name = (_chosen.get() or os.environ.get(VARIABLE) or "auto").strip().lower()
    if name not in DEVICES and not re.fullmatch(r"cuda:\d+", name):
        raise SlideBankError(f"There is no device called {name[:40]}; choose auto, cpu, cuda, cuda:1 or mps.")
    return name


def best_device() -> str:
    """The user's choice, which must work; else a GPU that does, or the processor."""
    if (name := _choice()) == "auto":
        return gpu if (gpu := _gpu()) and not _fault(gpu) else "cpu"
    if name != "cpu" and (fault := _fault(name)):
        raise SlideBankError(f"The device {name} cannot be used ({fault}); choose the device cpu.")
    return name


def why_not_gpu() -> str | None:
    """A sentence, where there is a GPU that had to be passed over."""
    if _choice() == "auto" and (gpu := _gpu()) and (fault := _fault(gpu)):
        return f"This build of torch cannot use the graphics card ({fault}), so the processor does the work."
    return None


@cache
def _gpu() -> str | None:
    if not find_spec("torch"):  # as after `make demo`
        return None
    if sys.platform == "darwin" and platform.machine() == "arm64":
        import torch

        return "mps" if torch.backends.mps.is_available() else None
    with suppress(OSError):
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
        import torch

        return "cuda" if torch.cuda.is_available() else None
    return None


@cache
def _fault(device: str) -> str | None:
    """torch calls a card available even if it has no code for one so old, so give it work."""
    import torch

    try:
        with exclusive(device):
            ones = torch.ones(1, 1, 2, 2, device=device)
            torch.conv2d(ones, ones).add(1).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0].rstrip(".")[:120]
    return None


def exclusive(device: str) -> AbstractContextManager[object]:
    """Hold this around all use of a device. Apple's crashes when two threads call it at once."""
    return _mps if device == "mps" else nullcontext()


def loaded_once(load: Callable[P, T], count: int = 1) -> Callable[P, T]:
    """Keeps the latest models, and loads one again when another device is chosen."""
    on: Callable[..., T] = lru_cache(count)(lambda device, *arguments, **options: load(*arguments, **options))

    @wraps(load, updated=())
    def loaded(*arguments: P.args, **options: P.kwargs) -> T:
        with exclusive(device := best_device()):
            return on(device, *arguments, **options)

    return loaded
