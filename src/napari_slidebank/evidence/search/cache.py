"""Arrays that were slow to compute. They go in the bank, or for a read-only one stay in memory while it is open."""

import hashlib
import json
from typing import Any
from weakref import WeakKeyDictionary

from numpy.typing import NDArray

from ...bank.arrays import pack_arrays, unpack_arrays
from ..bank import Bank

_unsaved: WeakKeyDictionary[Bank, dict[str, bytes]] = WeakKeyDictionary()


def recall(bank: Bank, *key: str) -> dict[str, NDArray[Any]] | None:
    name = _part_name(bank, key)
    data = _unsaved.get(bank, {}).get(name) or bank.store.find(name)
    return unpack_arrays(data) if data else None


def keep(bank: Bank, *key: str, **arrays: NDArray[Any]) -> None:
    part = {_part_name(bank, key): pack_arrays(compress=True, **arrays)}
    if bank.writable:
        bank.store.put(part, evidence=False)
    else:
        _unsaved.setdefault(bank, {}).update(part)


def _part_name(bank: Bank, key: tuple[str, ...]) -> str:
    digest = hashlib.sha256(json.dumps([bank.view.settings.model_dump_json(), *key]).encode()).hexdigest()
    return f"search/{digest[:24]}"
