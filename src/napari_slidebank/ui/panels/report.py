"""The report of the tissue in view, with each finding leading to its tissue."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QInputDialog

from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...report import (
    Checklist,
    Report,
    ReportField,
    checklist_names,
    fill_field,
    latest_report,
    refresh_report,
    write_report,
)
from ...report.content import Content, content_of
from ...report.request import save_with_slide
from ...report.rows import Row
from ...report.vocabulary import shipped_name
from ..controls import Action, Choice, row, stack, tip
from ..dialogs import file_to_open, file_to_save
from ..outline import Line, Outline
from ..panel import Page
from ..selection import Place, Selection, select_evidence, select_measured, select_signal
from ..workspace import Workspace
from .options import ModelsDialog

KINDS = "PDF (*.pdf);;Web page, with the audit trail (*.html);;Markdown (*.md);;JSON (*.json)"
Shown = tuple[Report, Content] | None


def _with_content(bank: Bank, report: Report | None) -> Shown:
    return (report, content_of(bank.view, report)) if report else None


class ReportPanel(Page):
    def __init__(self, workspace: Workspace, models: ModelsDialog) -> None:
        super().__init__(workspace)
        self._models, self._given = models, {"context": "", "draft": ""}
        self.report: Report | None = None
        names = {name: name.capitalize() for name in checklist_names()}
        self.checklist = Choice("The checklist whose fields the report must fill.", names)
        how = "Fill the checklist for the region chosen above, and look for what is missing."
        self.write_button = self.button("Write Report", how, self._write)
        self.save_button = self.button("Save…", "Save it as a PDF, a web page, Markdown or JSON.", self._save)
        actions: dict[str, Action] = {
            "Use Your Own Checklist…": self._add_checklist,
            "Give Case Context…": partial(self._give, "context", "What is known of the case, as in 'Site: cecum'"),
            "Give a Draft from Elsewhere…": partial(self._give, "draft", "A draft to check against the slide"),
        }
        more = self.menu("Your own checklist, case context and a draft", actions)
        self.fields = Outline("Choose a checklist and press Write Report.")
        stack(self, row(self.checklist, self.write_button, self.save_button, more, stretch=self.checklist), self.fields)
        workspace.bank_changed.connect(lambda: self._show(None))
        workspace.slide_changed.connect(lambda: self._given.update(context="", draft=""))
        workspace.dissection_changed.connect(self.outdate)

    def refresh(self) -> None:
        before = self.report and (self.report.time, self.report.checklist)

        def read(bank: Bank, _: object) -> tuple[Shown, Checklist | str | None]:
            report = latest_report(bank)
            if not report or (report.time, report.checklist) == before:  # the user may have chosen another since
                return _with_content(bank, report), None
            return _with_content(bank, report), shipped_name(report.checklist, bank.view.ontology) or report.checklist

        self.workspace.run("Reading the report", read, lambda found: self._reopen(*found), limited=True)

    def _reopen(self, shown: Shown, checklist: Checklist | str | None) -> None:
        """So that Write Report writes the same report again."""
        self._show(shown)
        if not (self.report and checklist):
            return
        self._given = {kind: getattr(self.report, kind) or text for kind, text in self._given.items()}
        if checklist not in self.checklist.values():
            self.checklist.addItem(self.report.checklist.title, checklist)
        self.checklist.choose(checklist)

    def _add_checklist(self) -> None:
        if path := file_to_open(self, "Use Your Own Checklist", "Checklists (*.yaml *.yml)"):
            self.checklist.addItem(path.stem, str(path))
            self.checklist.choose(str(path))

    def _give(self, kind: str, prompt: str) -> None:
        text, given = QInputDialog.getMultiLineText(self, kind.capitalize(), prompt, self._given[kind])
        if given:
            self._given[kind] = text

    def _write(self) -> None:
        models, checklist = self._models.chosen, self.checklist.currentData()
        write = partial(write_report, context=self._given["context"], draft=self._given["draft"])
        write = partial(write, text_image=models.text_image, llm=models.writer, llm_url=models.writer_url)

        def work(bank: Bank, monitor: Monitor) -> Shown:
            return _with_content(bank, write(bank, checklist, monitor))

        if self.workspace.may_contact(models.writer_url):
            self.workspace.run("Writing", work, self._show, limited=True)

    def _save(self) -> None:
        def save(report: Report, path: Path, bank: Bank) -> str:
            bank = bank.within(report.region)  # a stroke or another region may be waiting its turn
            return " ".join([f"Saved {path.name}.", *save_with_slide(bank, refresh_report(bank.view, report), path)])

        if self.report and (path := file_to_save(self, "Save Report", self.bank.path.with_suffix(".pdf"), KINDS)[0]):
            self.workspace.save(partial(save, self.report, path), self.say)

    def _fill(self, field: ReportField) -> None:
        region = self.report.region if self.report else None

        def save(text: str) -> None:
            self.workspace.save(
                lambda bank: fill_field(bank.within(region), field.name, text), lambda _: self.outdate()
            )

        question = tip(f"{field.label}. It is marked as entered by you; leave it empty to clear it.")
        self.workspace.prompt("Fill In", question, save, (field.source == "user" and field.value) or "").open()

    def _show(self, shown: Shown) -> None:
        unfolded = {line.heading: line.unfolded for line in self.fields.lines if line.children}
        self.report = shown[0] if shown else None  # first, since the lines' links read its checklist
        lines = list(self._lines(*shown)) if shown else []
        for line in lines:
            line.unfolded = unfolded.get(line.heading, line.unfolded)
        self.save_button.setEnabled(shown is not None)
        self.fields.show_lines(lines, keep_place=True)

    def _lines(self, report: Report, content: Content) -> Iterator[Line]:
        yield Line(f"· {report.region}" if report.region else "", content.title)
        yield from map(Line, filter(None, [*dict.fromkeys([*content.warnings, *report.notices]), content.summary]))
        yield from map(self._row_line, [*content.case, *content.description])
        sections = {heading: list(map(self._row_line, rows)) for heading, rows in content.tables.items()}
        sections["Conflicts"] = list(map(Line, content.conflicts))
        sections[content.fields_title] = []
        for one in content.fields:
            show = partial(self.select, Selection(one.letter, (Place(one.box, one.caption),)))
            sections[content.fields_title].append(Line(one.caption, links={one.letter: show}))
        sections["Still open"] = [Line(one.reason, f"{one.label}:", self._links(one)) for one in content.to_settle]
        sections["Caveats"] = [Line(text, letter) for letter, text in content.caveats.items()]
        yield from (Line("", heading, children=own, unfolded=True) for heading, own in sections.items() if own)

    def _row_line(self, one: Row) -> Line:
        label, marks = f"{one.label}: " if one.label else "", f" [{one.marks}]" if one.marks else ""
        has_tissue = one.measurement or one.signals or (one.field and one.field.evidence)
        show: dict[str, Action] = {one.label: partial(self._select, one)} if has_tissue else {}
        links = self._links(one.field) if one.field else {}
        return Line(f"{label}{one.for_author}{marks} {one.detail}".strip(), links=links, phrases=show)

    def _select(self, one: Row) -> None:
        view, field, found = self.workspace.view, one.field, one.measurement
        if found and found.evidence:
            selection = select_measured(found)
        elif field and field.evidence:
            selection = select_evidence(field.label, field.evidence, caliper=field.caliper)
        elif view and one.signals:
            selection = select_signal(view, one.signals[0])
        else:
            selection = Selection(f"{one.label}: {one.value}", note=found.method if found else "")
        self.select(selection)

    def _links(self, field: ReportField) -> dict[str, Action]:
        links: dict[str, Action] = {}
        signals = self.report.checklist.fields[field.name].shown_by if self.report else ()
        if field.places and not field.supported and len(signals) == 1:
            look = self.workspace.look_wanted.emit
            links["look"] = partial(look, signals[0], self.workspace.region, self.outdate)
        elif field.places:
            places = select_evidence(f"Places to look: {field.label}", field.places)
            links["look"] = partial(self.select, places)
        return links | {"change" if field.supported else "fill in": partial(self._fill, field)}
