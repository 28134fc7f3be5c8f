"""A report as it is returned, printed as JSON and kept in the bank."""

from typing import Literal

from pydantic import Field

from ..answer.check import Evidence, Verdict
from ..bank.records import Point, Record, now
from ..measure import Measurement
from .checklist import Checklist, Kind

Source = Literal["user", "slide", "context", "draft"]  # each outranks those after it
SOURCES = {"user": "the user", "slide": "the slide", "context": "the case context", "draft": "the draft"}
ENTERED: dict[Source, str] = {"user": "Entered by the user.", "context": "Entered by the user as case context."}


class ReportField(Record):
    name: str
    label: str
    kind: Kind
    required: bool = True
    status: Literal["supported", "need_more_info"] = "need_more_info"
    value: str | None = None
    source: Source | None = None  # never the draft
    by_user: bool = False  # entered, reviewed or given as case context
    reason: str = ""
    caveat: str = ""
    evidence: tuple[Evidence, ...] = ()
    places: tuple[Evidence, ...] = ()  # to look at; they support nothing
    caliper: tuple[Point, Point] | None = None
    measurement: str | None = None  # the name of the one that it states

    @property
    def supported(self) -> bool:
        return self.status == "supported"


class Statement(Record):
    """Something that the draft or the case context says, judged on the bank."""

    source: Source
    text: str
    verdict: Verdict
    reason: str
    fields: tuple[str, ...] = ()


class Conflict(Record):
    kept_source: Source
    kept: str
    overruled_source: Source
    overruled: str
    fields: tuple[str, ...] = ()


class Retrieval(Record):
    field: str
    query: str
    how: str
    patches: tuple[Evidence, ...] = ()  # not seen before in this report
    known: tuple[Evidence, ...] = ()  # those that the bank already had on better fields


class Round(Record):
    number: int
    missing: dict[str, Kind]
    notes: tuple[str, ...] = ()  # from the language model's audit
    retrievals: tuple[Retrieval, ...] = ()
    filled: tuple[str, ...] = ()


class Sentence(Record):
    text: str
    cites: dict[str, str]  # the fields that it rests on, with their values when it was written


class Dropped(Record):
    text: str
    reason: str


class Report(Record):
    checklist: Checklist
    region: str | None = None  # that it is limited to
    summary: str = ""  # the checklist's template filled in, or else the stated fields
    description: str = ""  # what the tissue network sees
    fields: tuple[ReportField, ...] = ()
    measurements: tuple[Measurement, ...] = ()  # those that have a value, without their parts and outlines
    dissection: Measurement | None = None  # the area to macrodissect, with its outline
    conflicts: tuple[Conflict, ...] = ()
    statements: tuple[Statement, ...] = ()
    prose: tuple[Sentence, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    draft: str = ""
    context: str = ""
    representatives: tuple[Evidence, ...] = ()
    drafted: tuple[str, ...] = ()  # the fields that were supported before the first round
    rounds: int = 0
    trail: tuple[Round, ...] = ()
    stopped: str = ""
    notices: tuple[str, ...] = ()
    language_model: str | None = None
    text_image_model: str | None = None
    provenance: dict[str, str] = {}  # for people to read
    time: str = Field(default_factory=now)

    @property
    def passes(self) -> bool:
        return all(field.supported for field in self.fields if field.required)

    @property
    def examined(self) -> list[Evidence]:
        """The patches that were examined for it, in order."""
        retrieved = (patch for one in self.trail for found in one.retrievals for patch in found.patches)
        return [*self.representatives, *retrieved]

    def field(self, name: str) -> ReportField:
        return {field.name: field for field in self.fields}[name]
