"""A measurement as it is returned, printed and drawn."""

from ..evidence.amounts import Amount, Part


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
