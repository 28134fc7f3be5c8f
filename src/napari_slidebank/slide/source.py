"""What the reader of each format hands over: pixels, scale, and a fingerprint that needs no gigabytes read."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import SlideBankError
from .planes import Plane

READ_BUDGET = 32 * 2**20
UNCOMPRESSED_BUDGET = 512 * 2**20  # their tiles' sizes say nothing of their content
SAMPLE_BYTES = 2**16


@dataclass(frozen=True)
class Source:
    planes: Sequence[Plane]  # level 0 first
    fingerprint: Callable[[], str]
    stated_mpp: tuple[float, float] | None = None  # plausible or not
    offset: tuple[int, int] = (0, 0)
    not_brightfield: str | None = None
    icc_profile: bytes | None = None


def fingerprint(files: Sequence[Path], index: bytes = b"", budget: int = READ_BUDGET) -> str:
    """Hash every file's size, and its bytes: all of them within the budget, else evenly spread samples.

    `index` is whatever else is cheap and changes with any part of the tissue, such as the tiles' compressed sizes.
    Names play no part, and neither does the order of `files`, except between files of one size.
    """
    sized = sorted(((file.stat().st_size, file) for file in files), key=lambda entry: entry[0])
    total = sum(size for size, _ in sized)
    stride = max(SAMPLE_BYTES, total * SAMPLE_BYTES // budget)
    digests, passed = [], 0
    for size, file in sized:
        digest = hashlib.sha256(str(size).encode())
        if starts := range(0 if total <= budget else -passed % stride, size, stride):
            with file.open("rb") as stream:
                for start in starts:
                    stream.seek(start)
                    digest.update(stream.read(SAMPLE_BYTES))
        digests.append(digest.digest())
        passed += size
    return hashlib.sha256(b"".join(sorted(digests)) + index).hexdigest()


def cut_off(path: Path) -> SlideBankError:
    return SlideBankError(f"{path.name} is cut off, as after an unfinished copy or download; copy it again.")
