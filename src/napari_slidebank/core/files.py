"""Reading the files that people type, and writing without ever leaving half a file."""

import os
import platform
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import platformdirs

from .errors import SlideBankError

MEGABYTE, DAY_S = 1_000_000, 86_400
SLIDE_SUFFIXES = (
    *(".svs", ".ndpi", ".scn", ".qptiff", ".tif", ".tiff", ".btf", ".tf2", ".tf8"),
    *(".dcm", ".mrxs", ".bif", ".zarr", ".dzi", ".png", ".jpg", ".jpeg"),
)
ZARR_MARKERS = (".zgroup", ".zattrs", "zarr.json")
SQLITE = b"SQLite format 3\0"
SCRATCH = "slidebank-unfinished-"  # not hidden, so that the user sees what a killed writer has left
_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)


def user_folder(name: str) -> Path:
    """A folder of ours in the user's data folder, or under SLIDEBANK_HOME. It may not exist yet."""
    return Path(os.environ.get("SLIDEBANK_HOME") or platformdirs.user_data_path("napari-slidebank")) / name


def path_text(path: Path) -> str:
    """A path as valid Unicode, which a file name from an old share need not be."""
    return str(path).encode(errors="replace").decode()


def read_bytes(path: Path, limit_mb: int) -> bytes:
    note_input(path)
    try:
        with path.open("rb") as file:
            content = file.read(limit_mb * MEGABYTE + 1)
    except OSError as error:
        raise SlideBankError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > limit_mb * MEGABYTE:
        raise SlideBankError(f"{path.name} is larger than the limit of {limit_mb} MB for this kind of file.")
    return content


def read_text(path: Path, limit_mb: int) -> str:
    try:
        return read_bytes(path, limit_mb).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SlideBankError(f"{path.name} is not UTF-8 text; save it as UTF-8 (in Excel, 'CSV UTF-8').") from error


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Within one command, no output may replace a file that it has read."""
    token = _inputs.set(set())
    try:
        yield
    finally:
        _inputs.reset(token)


def note_input(path: Path) -> None:
    if (inputs := _inputs.get()) is not None:
        inputs.add(path)


def is_writable(path: Path) -> bool:
    """Windows calls every folder writable, and marks some read-only that are not. So there it is tried."""
    if platform.system() != "Windows":
        # The mode is asked too, since the system lets an administrator write to what is marked read-only.
        return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)
    trial = path / f"{SCRATCH}{uuid.uuid4().hex}" if path.is_dir() else path
    try:
        trial.open("r+b" if trial is path else "xb").close()
        if trial is not path:
            trial.unlink()
    except OSError:
        return False
    return True


def check_output(path: Path) -> None:
    """Refuse to write over a bank, a slide or an input."""
    if not os.path.isfile(path):  # noqa: PTH113 - Path's raises for a very long name
        return
    with suppress(OSError), path.open("rb") as file:
        if file.read(len(SQLITE)) == SQLITE:
            raise SlideBankError(f"{path.name} is a bank, which is never written over; name another file.")
    if (path.suffix.lower() in SLIDE_SUFFIXES and path.suffix.lower() != ".png") or path.name in ZARR_MARKERS:
        raise SlideBankError(f"{path.name} is a slide, which is never written over; name another file.")
    for source in _inputs.get() or ():
        with suppress(OSError, ValueError):
            if path.samefile(source):
                raise SlideBankError(f"{path.name} is an input of this command; name another file to write to.")


@contextmanager
def replacing(path: Path, *, own: bool = False) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds. The user never names our `own` files."""
    if not own:
        check_output(path)
        _remove_leftovers(path.parent)
    scratch = path.with_name(f"{SCRATCH}{_HOST}-{os.getpid()}-{uuid.uuid4().hex[:8]}{path.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())  # a share may report a full disk only now
        scratch.replace(path)
    except OSError as error:
        raise SlideBankError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def _remove_leftovers(folder: Path) -> None:
    """The scratch files of writers that were killed. On a share, another computer's may still be in use."""
    with suppress(OSError):
        for file in folder.glob(f"{SCRATCH}*-*-*"):
            import psutil  # slow to import, and there is seldom such a file

            host, process, _ = file.name.removeprefix(SCRATCH).split("-", 2)
            is_dead = host == _HOST and process.isdecimal() and not psutil.pid_exists(int(process))
            if is_dead or time.time() - file.stat().st_mtime > DAY_S:
                file.unlink()


def write_text(path: Path, text: str, *, own: bool = False) -> None:
    with replacing(path, own=own) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace", newline="")
