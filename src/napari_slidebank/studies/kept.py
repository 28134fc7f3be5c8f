"""The digest that a bank keeps of itself, so that a study need not measure a new bank again.

It counts only for the very evidence, sign-off and code that it was made from.
"""

import hashlib
import os
import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import psutil

from ..bank.records import Record, SignOff
from ..bank.store import DIGEST, Store
from ..core.errors import SlideBankError
from ..evidence.bank import Bank
from ..vocabulary import definitions
from .digest import Digest, digest_of

LIBRARIES = ("numpy", "scipy", "shapely", "scikit-image", "scikit-learn")  # that measure and learn
SOURCE_SUFFIXES = (".py", ".yaml", ".onnx", ".safetensors")


class _Kept(Record):
    made_from: str
    digest: Digest


@cache
def installed() -> str:
    """A checksum of the code, its vocabulary, weights and libraries. Another release may measure otherwise."""
    started, facts = psutil.Process().create_time(), list[object](map(version, LIBRARIES))
    for folder, _, names in sorted(os.walk(Path(__file__).parents[1])):
        for file in (Path(folder, name) for name in sorted(names) if name.endswith(SOURCE_SUFFIXES)):
            facts.append(zlib.crc32(file.read_bytes()))
            if file.stat().st_ctime > started:  # upgraded under a running program, which may still run the old code
                facts.append(started)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]


def _state(store: Store) -> str:
    """With the steps and the map themselves, since damage and other programs leave the revision as it is."""
    signed = [one.model_dump_json() for one in store.entries("sign-off", SignOff, last=1)]
    facts = installed(), list(definitions()), store.revision(), signed, store.stored_steps()
    parts = (part for name in ("slide", "settings", "map") for part in store.each(name))
    return hashlib.sha256(b"".join([repr(facts).encode(), *parts])).hexdigest()


def keep_digest(bank: Bank) -> None:
    """For the end of slow work, beside which it costs little. Any change to the evidence removes it."""
    with suppress(SlideBankError):  # it only saves time
        if bank.writable:
            state = _state(bank.store)  # first, so that a change meanwhile leaves it void
            bank.store.put({DIGEST: _Kept(made_from=state, digest=digest_of(bank))}, evidence=False)


def read_digest(path: Path) -> Digest:
    store = Store(path)
    with suppress(SlideBankError):
        if (kept := store.record(DIGEST, _Kept)).made_from == _state(store):
            return kept.digest
    return digest_of(Bank(path))
