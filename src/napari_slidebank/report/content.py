"""What a report tells its reader. The PDF, the page, the Markdown, the terminal and the window all set this out."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain, zip_longest
from string import ascii_uppercase

from ..bank.work import Star
from ..core.boxes import Box
from ..evidence.edit.remarks import lettered, notes_in, stars_in
from ..evidence.view import EvidenceView
from ..vocabulary.morphology import morphology
from .caveats import for_reader, letter_caveats, wording
from .checklist import DISSECTION
from .fields import lacks_tumor, where_of
from .records import SOURCES, Report, ReportField
from .revise import description_of
from .rows import Row, dissection_rows, finding_rows, number_rows, stated_row

BEST_FIELDS = 4
TO_DISSECT = "In the area to dissect"


@dataclass(frozen=True)
class ShownField:
    """A field of view, under its letter on the overview."""

    letter: str
    box: Box
    caption: str
    picture: str = ""  # its name among the bank's images


@dataclass(frozen=True)
class Content:
    title: str
    facts: tuple[str, ...]  # the slide, its stain, any region and the date
    warnings: tuple[str, ...]
    case: list[Row]
    summary: str  # only where the checklist has a template
    description: list[Row]
    findings: list[Row]
    numbers_title: str
    numbers: list[Row]
    dissection: list[Row]
    to_settle: list[ReportField]  # the open fields without a row, for the report's author
    left_open: str  # those of them that its reader would miss
    conflicts: list[str]
    notes: list[str]  # the user's
    fields_title: str
    fields: list[ShownField]
    caveats: dict[str, str]  # by their letters

    @property
    def tables(self) -> dict[str, list[Row]]:
        """By their headings."""
        tables = {"Findings": self.findings, self.numbers_title: self.numbers, TO_DISSECT: self.dissection}
        return {heading: rows for heading, rows in tables.items() if rows}

    @property
    def true_size_title(self) -> str:
        return f"The {'provisional ' if self.dissection[0].provisional else ''}area to dissect, at true size"

    def texts(self) -> Iterator[str]:
        yield from (self.title, *self.facts, *self.warnings, self.summary, self.left_open, *self.conflicts, *self.notes)
        for row in (*self.case, *self.description, *self.findings, *self.numbers, *self.dissection):
            yield from (row.label, row.value, row.detail)
        yield from (*(field.caption for field in self.fields), *self.caveats.values())


def content_of(view: EvidenceView, report: Report) -> Content:
    checklist, stars = report.checklist, stars_in(view)
    findings, numbers = list(finding_rows(view, report)), list(number_rows(view, report))
    dissection = list(dissection_rows(view, report.dissection)) if report.dissection else []
    description = list(_description(report))
    rows = [*description, *findings, *numbers, *dissection]
    marks, caveats = letter_caveats([(wording().by_user if row.by_user else "", *row.caveats) for row in rows])
    for row, own in zip(rows, marks, strict=True):
        row.marks = own
    shown = {row.field.name for row in rows if row.field}
    still_open = [one for one in report.fields if not one.supported and one.name not in shown]
    # Without tumor, nobody looks for its type or its size.
    to_settle = [one for one in still_open if not lacks_tumor(view, checklist.fields[one.name])]
    return Content(
        title=checklist.title,
        facts=tuple(filter(None, _facts(view, report))),
        warnings=view.warnings,
        case=[stated_row(one) for one in report.fields if one.supported and not checklist.fields[one.name].on_slide],
        summary=report.summary if checklist.template else "",
        description=description,
        findings=findings,
        numbers_title=f"Measured {where_of(view)}",
        numbers=numbers,
        dissection=dissection,
        to_settle=to_settle,
        left_open=_left_open(report, to_settle),
        conflicts=[
            f"“{one.overruled}”, from {SOURCES[one.overruled_source]}, yields to {SOURCES[one.kept_source]}: {one.kept}"
            for one in report.conflicts
        ],
        notes=[f"{note.number}. {note.text}" for note in notes_in(view) if note.text],
        fields_title="Starred fields" if stars else "Fields behind the findings",
        fields=_starred(stars) if stars else _best_fields(view, [*findings, *numbers]),
        caveats=caveats,
    )


def _facts(view: EvidenceView, report: Report) -> Iterator[str]:
    yield from (report.provenance["slide"], view.settings.stain_name)
    yield f"Only the region “{report.region}”" if report.region else report.provenance.get("region", "")
    yield date.today().isoformat()  # it shows the evidence as it is now


def _description(report: Report) -> Iterator[Row]:
    if report.description:
        yield Row("", " ".join(for_reader([report.description])), caveats=(wording().impression,))
    if report.prose:
        text = " ".join(sentence.text for sentence in report.prose)
        yield Row("", text, caveats=(f"Written by {report.language_model} from the findings.",))


def _left_open(report: Report, fields: list[ReportField]) -> str:
    specs, missing = report.checklist.fields, report.checklist.missing
    required = [field for field in fields if field.required and specs[field.name].measure != DISSECTION]
    labels = {
        missing[:1].upper() + missing[1:]: [field.label for field in required if field.kind == "image_related"],
        "Not given": [field.label for field in required if field.kind == "admin_required"],
    }
    return " ".join(f"{words}: {'; '.join(own)}." for words, own in labels.items() if own)


def _starred(stars: list[Star]) -> list[ShownField]:
    return [ShownField(letter, star.box, star.caption, star.picture) for letter, star in lettered(stars).items()]


def _best_fields(view: EvidenceView, rows: list[Row]) -> list[ShownField]:
    """The best of each finding in turn, then of what else the description names, and then the second best."""
    ranked: list[list[tuple[Box, str, str]]] = []
    for signal in (signals := dict.fromkeys(signal for row in rows for signal in row.signals)):
        found, label = view.findings[signal], view.label(signal)
        caption = label if found.status == "present" else f"Suspected {label.lower()}"
        ranked.append([(patch.box, caption, patch.id) for patch in found.evidence if patch.usable or found.by_user])
    for clause in described.clauses if (described := description_of(view)) else ():
        if clause.signal in morphology().features and clause.signal not in (*signals, "stroma"):
            ranked.append([(clause.box, f"Looks like {morphology().says(clause.signal)}", clause.patch)])
    for measured in (row.measurement for row in rows if row.measurement and not row.field):  # as of an immunostain
        ranked.append([(one.box, one.label, "") for one in measured.evidence if one.kind == "hot spot"])
    fields: list[ShownField] = []
    for box, caption, picture in filter(None, chain.from_iterable(zip_longest(*ranked))):
        if len(fields) < BEST_FIELDS and not any(box.intersection(one.box) for one in fields):
            fields.append(ShownField(ascii_uppercase[len(fields)], box, caption, picture))
    return fields
