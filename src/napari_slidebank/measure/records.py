"""A measurement as it is returned, printed and drawn."""

from collections.abc import Callable
from typing import Self

from ..bank.work import Region
from ..evidence.amounts import Amount, NotApplicable, Part, Unmeasurable, Value
from ..vocabulary import Definition

Outcome = Value | Unmeasurable


def attempt(find: Callable[[], Value]) -> Outcome:
    """The value, or the reason why there is none."""
    try:
        return find()
    except Unmeasurable as reason:
        return reason.with_traceback(None)  # whose frames would keep the view and its maps alive


class Measurement(Amount):
    label: str
    region: str | None = None
    method: str
    caveat: str = ""
    provisional: bool = False  # it rests on what nobody has confirmed, so it settles no claim
    weight: float | None = None  # of a share or a density: the mm² or the nuclei that it is over
    applies: bool = True  # false where it has no value for want of anything of the kind
    parts: tuple[Part, ...] = ()
    sentence: str = ""

    @classmethod
    def plain(cls, name: str, definition: Definition, found: Outcome, region: Region | None) -> Self:
        """Without its caveat and its sentence."""
        value = found if isinstance(found, Value) else Value(0)
        return cls.of(
            name,
            definition.unit,
            found,
            label=f"{definition.label} (candidates)" if value.provisional else definition.label,
            region=region and region.name,
            method=" ".join(filter(None, [definition.definition, definition.source, value.note])),
            provisional=value.provisional,
            weight=value.weight,
            applies=not isinstance(found, NotApplicable),
            parts=value.parts,
        )
