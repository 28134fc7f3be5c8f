"""How a mapper's map is to be read. It is stored in the bank, so nothing else knows a mapper's grid or thresholds."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Microns = Annotated[float, Field(ge=4, le=2000)]
SCORED_UM = 224.0  # across the field whose mean probability is a class's field score, as across a labelled field
SUSPECTED_FROM = 0.2  # a field score; nothing is `present` under it, or `absent` from it


class Focus(BaseModel):
    """What counts as a focus of a signal, and not as stray squares."""

    model_config = ConfigDict(frozen=True)

    span_um: Microns = 175  # with its blurred rim, about 0.2 mm
    gap_um: Microns = 50  # nests this near each other pass or fail together
    sure_from: float = 0.7
    sure_share: float = 0.285  # of a square as wide as the span


class Tally(BaseModel):
    """Calls on cases that the network was not fitted on. A case counts once, with the share of its calls that hold."""

    model_config = ConfigDict(frozen=True)

    cases: int = 0
    right: float = 0


class OperatingPoint(BaseModel):
    """The field scores at which a signal is called, where that was right 9 times in 10, and its cross-validation."""

    model_config = ConfigDict(frozen=True)

    present_from: float | None = None
    absent_under: float | None = None  # of the best field
    suspected_from: float = SUSPECTED_FROM  # for a pattern, where a field shows it more often than not
    present_slides: Tally = Tally()  # right if the scan's best field shows it
    present_fields: Tally = Tally()
    absent_slides: Tally = Tally()  # right if no labelled field of the scan shows it
    not_missed: Tally = Tally()  # of the scans that show it, those not called absent
    first_field: Tally = Tally()  # of the scans that show it, those whose best field does
    first_if_suspected: Tally = Tally()  # the same, of the scans whose best field is suspected


class MapCard(BaseModel):
    model_config = ConfigDict(frozen=True)

    square_um: Microns
    spot_squares: Annotated[int, Field(ge=1, le=100)]  # along the side of a spot, which has one vector of features
    foci: dict[str, Focus] = {}  # where a signal's differ from the default
    # These classes lie within other tissue: each is shown wherever it makes up this share of a square.
    shown_from: dict[str, Annotated[float, Field(gt=0, le=0.5)]] = {}
    lookalikes: dict[str, str] = {}  # a signal is not ruled out where there is its lookalike
    mapped_as: dict[str, tuple[str, ...]] = {}  # a signal that is no class is absent where all of these are
    stray_share: float = 1  # of the tissue; more than this, even without a focus, is not absent
    points: dict[str, OperatingPoint] = {}  # by class, from the head; tumor has a stricter rule of its own
    pattern_points: dict[str, OperatingPoint] = {}

    @property
    def spot_um(self) -> float:
        return self.square_um * self.spot_squares

    def focus(self, signal: str) -> Focus:
        return self.foci.get(signal, Focus())


# Of every head and every bank of format 1. They map dead tumor as debris.
SPOT_CARD = MapCard(square_um=25, spot_squares=3, lookalikes={"necrosis": "debris"})
