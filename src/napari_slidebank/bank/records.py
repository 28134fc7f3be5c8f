"""What a bank holds. Changing a field changes the file format: see docs/bank-format.md."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ..core.boxes import Box
from ..vocabulary.stains import StoredStain, default_stain

Status = Literal["present", "absent", "unknown"]
Impression = Literal["suspected", "none_seen"]  # of a model that may not give a status
IMPRESSIONS = {"suspected": "Suspected", "none_seen": "None seen"}
Origin = Literal["build", "report", "user", "map", "look"]
Quality = Literal["ok", "unsure", "unparsed", "unfamiliar", "glass", "pen", "blur", "artifact", "unreadable"]
Point = tuple[float, float]  # level-0 pixels, x then y
PRESENT_FROM, ABSENT_UNDER = 0.6, 0.4  # a probability between the two is unknown
JUDGED_FOR_ABSENT = 0.9  # of the tissue


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class SlideRecord(Record):
    fingerprint: str
    path: str  # where it was last seen
    width: int
    height: int
    offset: tuple[int, int] = (0, 0)

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)


class SignOff(Record):
    by: str
    evidence: str | None  # the checksum of what was signed; None withdraws it
    time: str = Field(default_factory=now)


class Dissection(Record):
    """What the area to macrodissect must hold, and where it is looked for."""

    least_share: float | None = Field(ge=1, le=99)  # of tumor cells, in percent; None removes the outline
    region: str | None = None
    within: str | None = None  # that region as WKT, where the bank does not hold it


class Settings(Record):
    """All that decides what a build finds. A finished bank with equal settings is not built again."""

    mpp: tuple[float, float]
    head: str  # checksum of the tissue head
    ontology: str  # checksum of the user's extension, or empty
    region: str | None = None  # WKT
    max_anchors: int | None = None
    organ: str | None = None
    icc: bool = False
    vlm: str | None = None
    vlm_url: str | None = None
    encoder: str | None = None  # whose features are stored in place of the head's
    stain: StoredStain = Field(default_factory=default_stain)
    marker: str | None = None  # where the stain takes one

    @property
    def stain_name(self) -> str:
        return self.marker or self.stain.label


class Provenance(Record):
    version: str
    encoder: str
    feature_space: str  # taught signals carry over between banks in which this is equal
    device: str
    built: str = Field(default_factory=now)
    seconds: float = 0
    warnings: tuple[str, ...] = ()
    caveats: dict[str, str] = {}  # by signal, to be shown wherever it is
    patterns: tuple[str, ...] = ()  # the names of the logits that are stored for each spot
    unparsed_replies: int = 0


class Extent(Record):
    """How much of the map shows a signal."""

    area_mm2: float
    share: float
    foci: int  # those large and sure enough to count
    peak: float  # the highest mean probability over any field of a focus's size


class TumorCall(Record):
    """How strongly a mapper suspects that the slide holds tumor, and where."""

    status: Status  # by its thresholds; it is the slide's status only if it is earned
    earned: bool = False
    score: float  # the slide statistic
    probability: float = 0.5
    fields: tuple[Box, ...]  # the most suspicious first


class GlobalRecord(Record):
    summary: str
    tissue_mm2: float
    examined_fraction: float
    judged_fraction: float
    composition: dict[str, float]
    extents: dict[str, Extent]
    excluded_mm2: dict[str, float]  # by reason
    drawn_mm2: float = 0  # the tissue whose class is the user's
    suspicious_mm2: float = 0  # in `composition` it is unknown, not tumor
    tumor_diameter_mm: float | None = None
    caliper: tuple[Point, Point] | None = None
    tumor_axis_degrees: float | None = None

    @property
    def suspects_more_than_specks(self) -> bool:
        """Most benign slides have up to 3% suspected, and what that would measure only misleads."""
        return self.suspicious_mm2 > 0.03 * self.tissue_mm2


class Nuclei(Record):
    count: int
    per_mm2: float
    median_area_um2: float
    large_area_um2: float  # 90th percentile
    area_variation: float  # standard deviation over mean


class Observation(Record):
    """What an observer makes of one patch."""

    description: str
    confidence: float
    quality: Quality = "ok"
    probabilities: dict[str, float] = {}  # that each assessed signal is present
    nuclei: Nuclei | None = None


def patch_id(anchor: str, box: Box, magnification: int) -> str:
    return f"{anchor}/{magnification}x-{box.x}-{box.y}"


class Patch(Observation):
    id: str
    box: Box
    magnification: int

    @property
    def usable(self) -> bool:
        return self.quality == "ok"


class Finding(Record):
    """One signal in one anchor. The last four fields are set only by the user's work."""

    signal: str
    status: Status
    confidence: float
    patches: tuple[str, ...] = ()  # those that show this status, best first
    impression: Impression | None = Field(default=None, exclude=True)  # set by a view, where the status is unknown
    by_user: bool = False
    model_status: Status | None = None
    model_confidence: float | None = None
    note: str = ""

    @property
    def shown_status(self) -> str:
        return IMPRESSIONS.get(self.impression or "", self.status)

    def in_place_of(self, models: "Finding") -> "Finding":
        """With the model's finding kept beside it."""
        return self.model_copy(update={"model_status": models.status, "model_confidence": models.confidence})


class AnchorPlan(Record):
    box: Box
    targets: tuple[str, ...]
    views: tuple[tuple[Box, int], ...] = ()  # each patch's box and magnification

    def anchor_id(self, origin: Origin) -> str:
        """The same for the same place, so that reviews still apply after a rebuild."""
        purpose = "" if origin == "build" else f"{origin}-{self.targets[0]}-"
        return f"{purpose}{self.box.x}-{self.box.y}"


class Plan(Record):
    anchors: tuple[AnchorPlan, ...]
    unparsed_replies: int = 0  # while squares were scored


class Anchor(Record):
    id: str
    box: Box
    outline: tuple[Point, ...]  # the box, clipped to tissue
    origin: Origin
    targets: tuple[str, ...]  # what it was chosen to show
    patches: tuple[Patch, ...]
    findings: dict[str, Finding]
    after_sign_off: str | None = None  # the checksum that was signed when a report added it

    @property
    def description(self) -> str:
        return " ".join(f"[{patch.magnification}x] {patch.description}" for patch in self.patches if patch.usable)

    def finding(self, signal: str) -> Finding:
        return self.findings.get(signal) or Finding(signal=signal, status="unknown", confidence=0)

    def shows(self, signal: str) -> bool:
        return signal in self.findings and self.findings[signal].status == "present"

    def with_findings(self, findings: dict[str, Finding]) -> "Anchor":
        """In place of any on those signals."""
        return self.model_copy(update={"findings": self.findings | findings})

    @property
    def lead(self) -> Finding:
        """The finding on what the anchor was chosen to show."""
        return self.finding(self.targets[0])

    def status_of(self, patch: Patch, signal: str | None = None) -> Status:
        """What one patch says of a signal, by default the lead one."""
        finding = self.finding(signal or self.targets[0])
        if patch.id in finding.patches or finding.impression:
            return finding.status
        return "absent" if patch.usable and patch.probabilities.get(finding.signal, 1) < ABSENT_UNDER else "unknown"
