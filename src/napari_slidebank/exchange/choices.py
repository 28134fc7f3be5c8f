"""What the user wants in an export or a figure, by name."""

import re
from collections.abc import Collection, Iterable

from ..core.errors import SlideBankError
from ..evidence.view import EvidenceView

Names = str | Iterable[str]
NOTHING = "none"


def read_names(view: EvidenceView, typed: Names, known: Collection[str]) -> frozenset[str]:
    """Each is one of `known`, or a class or a pattern of the bank's map. One text may list several."""
    mapped, found = (*view.tissue_map.signals, *view.pattern_calls), set()
    for text in filter(str.strip, re.split("[,;]", typed if isinstance(typed, str) else ",".join(typed))):
        key = re.sub(r"[\s-]+", "_", text.strip().casefold())
        meant = (one for one in (key, f"{key}s", f"{key}es", key.removeprefix("macro")) if one in (*known, NOTHING))
        if (name := next(meant, None) or view.ontology.signal_named(text.strip())) not in (*known, NOTHING, *mapped):
            raise SlideBankError(
                f"There is nothing called “{text.strip()[:40]}” to choose; there are {', '.join(known)}, "
                f"and the map's classes and patterns, such as {mapped[0]}."
            )
        found.add(str(name))
    return frozenset(found - {NOTHING})
