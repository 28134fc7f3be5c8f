"""One assertion about a slide, and whether two can both be true."""

import math
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict

from ..vocabulary.measurements import definitions
from ..vocabulary.migrations import CurrentName
from ..vocabulary.ontology import TUMOR, Ontology
from .units import all_units

Stance = Literal["present", "absent", "uncertain"]
AMOUNTS = {"share": "%", "area": "mm²"}  # of any mapped signal, with their units
RANKS = ("dominant", "rarest")
OPPOSITE: dict[Stance, Stance] = {"present": "absent", "absent": "present", "uncertain": "uncertain"}


class Claim(BaseModel):
    """With a `measurement`, the stance says whether the value lies from `low` to `high`; None is an open end."""

    model_config = ConfigDict(frozen=True)

    text: str = ""
    signal: str | None = None
    stance: Stance = "present"
    measurement: Annotated[str | None, CurrentName] = None  # its name; or of a signal, an amount or a rank
    low: float | None = None
    high: float | None = None
    others: tuple[str, ...] = ()  # the signals that a share includes, or that `dominant` and `rarest` compare with
    concept: str | None = None
    qualifier: str | None = None
    part: str | None = None  # of a measurement: one by its name, "each", or "any"
    beyond: Literal["specimen", "elsewhere"] | None = None  # it is of more than this section, or of other tissue
    because: str = ""  # the reason that the text gives

    @property
    def covered(self) -> bool:
        return bool(self.signal or self.measurement or self.concept)

    @property
    def allows_zero(self) -> bool:
        """'Under 5% necrosis' holds where there is none."""
        return self.measurement in AMOUNTS and not self.low

    @property
    def measurement_name(self) -> str:
        return f"{self.signal}_{self.measurement}" if self.measurement in AMOUNTS else self.measurement or ""

    @property
    def unit(self) -> str:
        """Of its measurement. A claim's shares are fractions of 1."""
        named = definitions().get(self.measurement or "")
        return named.unit if named else AMOUNTS.get(self.measurement or "", "%")

    @property
    def gist(self) -> tuple[object, ...]:
        """What it says, whatever its wording."""
        subject = (self.signal, self.concept, self.qualifier) if self.covered else (self.qualifier or self.text,)
        return (*subject, self.stance, self.measurement, self.low, self.high, self.others, self.part)

    def negated(self) -> "Claim":
        return self.model_copy(update={"stance": OPPOSITE[self.stance]})


class Alternative(Claim):
    """Of the alternatives in a list of claims, only one need hold."""


def claim_on(name: str, text: str = "", part: str | None = None) -> Claim:
    """A claim without a value. The tumor's area and share take the form that they have for any signal."""
    if (amount := name.removeprefix(f"{TUMOR}_")) in AMOUNTS:
        return Claim(text=text, signal=TUMOR, measurement=amount, part=part)
    return Claim(text=text, signal=TUMOR if name == "tumor_diameter" else None, measurement=name, part=part)


def denial(claims: list[Claim]) -> list[Claim]:
    """What holds when not all of the claims do."""
    denied = [claim.negated() for claim in claims]
    return [Alternative(**claim.model_dump()) for claim in denied] if len(denied) > 1 else denied


def compatible(ontology: Ontology, a: Claim, b: Claim) -> bool | None:
    """False when the rules show that both cannot hold; None when the vocabulary does not cover one of them."""
    if "uncertain" in (a.stance, b.stance) or a.beyond != b.beyond or a.part != b.part:
        return True
    if not (a.covered or b.covered) and a.qualifier and a.qualifier == b.qualifier:
        return a.stance == b.stance
    if not (a.covered and b.covered):
        return None
    return not (_refutes(ontology, a, b) or _refutes(ontology, b, a))


def entails(ontology: Ontology, a: Claim, b: Claim) -> bool:
    """Whether `b` adds nothing to `a`: 'under 50% necrosis' to 'no necrosis', or 'tumor' to 'carcinoma'."""
    if a.gist == b.gist:
        return True
    if a.qualifier or b.qualifier or a.others or b.others or b.stance != "present":
        return False
    if b.measurement not in (*AMOUNTS, "tumor_diameter"):
        return a.stance == "present" and not b.measurement and b.signal in _found(ontology, a)
    if a.signal != b.signal or not a.measurement:
        return a.signal == b.signal and a.stance == "absent" and not b.low
    (a_low, a_high), (b_low, b_high) = _range(a), _range(b)
    return a.stance == "present" and a.measurement == b.measurement and b_low <= a_low and a_high <= b_high


def _refutes(ontology: Ontology, a: Claim, b: Claim) -> bool:
    """Whether what `a` affirms rules out `b`."""
    if a.stance != "present":
        return False
    if a.concept or b.concept:
        return b.stance == "absent" and (a.concept, a.qualifier) == (b.concept, b.qualifier)
    if a.measurement and b.measurement:
        return a.qualifier == b.qualifier and _measurements_clash(ontology, a, b)
    found = _found(ontology, a)
    if b.stance == "absent":
        # "No extensive necrosis" denies only extensive necrosis.
        return not b.measurement and b.signal in found and b.qualifier in (None, a.qualifier)
    excluded = {other for name in found if name in ontology.signals for other in ontology.signals[name].excludes}
    return bool(excluded & _found(ontology, b))


def _found(ontology: Ontology, claim: Claim) -> set[str]:
    """The signals that an affirmative claim needs. 'Less than 5% necrosis' needs none."""
    if claim.measurement == "rarest" or claim.allows_zero:
        return set()
    return ontology.implied_by(claim.signal) if claim.signal else set()


def _measurements_clash(ontology: Ontology, a: Claim, b: Claim) -> bool:
    if a.others or b.others:
        return a.measurement == b.measurement == "dominant" and (a.others, b.others) == ((b.signal,), (a.signal,))
    same = a.measurement == b.measurement and a.signal == b.signal
    (a_low, a_high), (b_low, b_high) = _range(a), _range(b)
    if b.stance == "absent":
        return same and b_low <= a_low and a_high <= b_high
    if same:
        # "More than 2 mm" and "less than 2 mm" share only the bound, which neither includes.
        return a_high < b_low or (a_high == b_low and a.low is None and b.high is None)
    if not (a.signal and b.signal):
        return False
    apart = a.signal not in ontology.lineage(b.signal) and b.signal not in ontology.lineage(a.signal)
    match a.measurement, b.measurement:
        case "dominant", "dominant":
            return apart
        case "dominant", "share":
            return apart and b_low > 0.5
        case "share", "share":
            return apart and a_low + b_low > 1 + 1e-9
    return False


def _range(claim: Claim) -> tuple[float, float]:
    return claim.low or 0.0, math.inf if claim.high is None else claim.high


def follows_from_absence(ontology: Ontology, claim: Claim) -> bool:
    """Whether finding no focus settles a qualified claim: 'no extensive necrosis', but not 'no focal' or 'in liver'."""
    units = all_units(ontology, claim.qualifier or "")
    is_slight = claim.stance != "present" and any(unit.name == "slight" or unit.kind == "site" for unit in units)
    is_understood = not any(unit.kind == "unknown" for unit in units)
    return is_understood and not is_slight and bool(claim.low or not claim.measurement)
