"""Where a slide's bank lives: beside it, in the user's data folder, or in a study."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from ..core.errors import SlideBankError
from ..core.files import is_writable, path_text, user_folder, write_text
from ..slide import Slide
from .records import SlideRecord
from .store import Store

ROSTER = "study.json"
SUFFIX = ".slidebank"
NETWORK_ROOTS = ("//", "/??/", "/net/", "/afs/")  # Windows shares, and folders that mount a host by its name


def _known_studies() -> list[str]:
    with suppress(OSError):
        return (user_folder("studies") / "known.txt").read_text(encoding="utf-8").splitlines()
    return []


def remember_study(folder: Path) -> None:
    if [name := path_text(folder.absolute())] != (known := _known_studies())[:1]:
        with suppress(OSError):
            user_folder("studies").mkdir(parents=True, exist_ok=True)
            write_text(user_folder("studies") / "known.txt", "\n".join(dict.fromkeys([name, *known])), own=True)


def _study_banks(slide: Path) -> Iterator[Path]:
    """Those named for a slide, in the studies used on this computer, the latest first, and in any beside it."""
    beside = (one.parent for near in slide.absolute().parents[:2] for one in sorted(near.glob(f"*/{ROSTER}")))
    for folder in (*map(Path, _known_studies()), *beside):
        with suppress(OSError):
            named = (one for one in folder.glob(f"*{SUFFIX}") if one.name.startswith(slide.stem))
            yield from sorted(named, key=lambda one: len(one.name))


def unfinished_path(bank_path: Path) -> Path:
    """A build grows here, so that a file with the bank's own name is always whole."""
    return bank_path.with_name(f"{bank_path.name}.unfinished")


def belongs_to(bank_path: Path, slide: Slide) -> bool:
    return Store(bank_path).record("slide", SlideRecord).fingerprint == slide.fingerprint


def find_bank(slide: Slide, *, in_studies: bool = True) -> Path | None:
    """The slide's bank, by content, so that renaming either file does not part them."""
    folder = slide.path.absolute().parent
    own_folder = sorted(user_folder("banks").glob(f"*-{slide.fingerprint[:12]}{SUFFIX}"))
    near = [*own_folder, folder / f"{slide.path.stem}{SUFFIX}", *sorted(folder.glob(f"*{SUFFIX}"))]
    for candidate in chain(near, _study_banks(slide.path) if in_studies else ()):
        try:
            if belongs_to(candidate, slide):
                return candidate
        except SlideBankError:
            continue
    return None


def default_bank_path(slide: Slide) -> Path:
    """Its existing bank; else beside the slide, or in the user's data folder where that is read-only."""
    folder = slide.path.absolute().parent
    if found := find_bank(slide, in_studies=False):  # a build with other settings must not change a study
        return found
    if not is_writable(folder):
        return user_folder("banks") / f"{slide.path.stem}-{slide.fingerprint[:12]}{SUFFIX}"
    scenes = "" if len(slide.scenes) == 1 else f"-scene-{slide.scene}" if slide.scene else "-all-scenes"
    beside = folder / f"{slide.path.stem}{scenes}{SUFFIX}"
    with suppress(SlideBankError):  # case.svs and case.ndpi each get a bank
        owner = Path(Store(beside).record("slide", SlideRecord).path).name
        if owner != slide.path.name and Path(owner).stem == slide.path.stem:
            return folder / f"{slide.path.name}{scenes}{SUFFIX}"
    return beside
