"""Checklist reports, with each field leading to its tissue."""

from functools import partial

from qtpy.QtWidgets import QComboBox, QInputDialog, QWidget

from ...report import Report, ReportField, checklist_names, fill_field, latest_report, save_report, write_report
from ..controls import button, file_to_open, file_to_save, menu_button, row, stack, tip
from ..outline import Action, Line, Outline
from ..selection import select_evidence
from ..workspace import Workspace
from .check import VERDICT_COLORS
from .models import ModelsDialog

KINDS = "Web page (*.html);;Markdown (*.md);;JSON (*.json)"


class ReportPanel(QWidget):
    def __init__(self, workspace: Workspace, models: ModelsDialog) -> None:
        super().__init__()
        self._workspace, self._models = workspace, models
        self.report: Report | None = None
        self._given = {"context": "", "draft": ""}
        self.checklist = QComboBox()
        self.checklist.setToolTip(tip("The checklist whose fields the report must fill."))
        for name in checklist_names():
            self.checklist.addItem(name, name)
        self.write_button = button("Write Report", "Fill the checklist, and look for what is missing.", self._write)
        self.save_button = button("Save…", "Save it as a web page, Markdown or JSON.", self._save)
        more = menu_button(
            "Your own checklist, case context and a draft",
            {
                "Use Your Own Checklist…": self._add_checklist,
                "Give Case Context…": partial(self._give, "context", "What is known of the case, as in 'Site: cecum'"),
                "Give a Draft from Elsewhere…": partial(self._give, "draft", "A draft to check against the slide"),
            },
        )
        self.fields = Outline("Choose a checklist and press Write Report.")
        stack(self, row(self.checklist, self.write_button, self.save_button, more, stretch=self.checklist), self.fields)
        workspace.evidence_changed.connect(self._reload)
        workspace.slide_changed.connect(lambda: self._given.update(context="", draft=""))
        self._reload()

    def _reload(self, _: object = None) -> None:
        self._show(latest_report(self._workspace.bank) if self._workspace.bank else None)

    def _add_checklist(self) -> None:
        if path := file_to_open(self, "Use Your Own Checklist", "Checklists (*.yaml *.yml)"):
            self.checklist.addItem(path.stem, str(path))
            self.checklist.setCurrentIndex(self.checklist.count() - 1)

    def _give(self, kind: str, prompt: str) -> None:
        text, given = QInputDialog.getMultiLineText(self, kind.capitalize(), prompt, self._given[kind])
        if given:
            self._given[kind] = text

    def _write(self) -> None:
        models, checklist = self._models.chosen, self.checklist.currentData()
        write = partial(write_report, context=self._given["context"], draft=self._given["draft"])
        write = partial(write, text_image=models.text_image, llm=models.writer, llm_url=models.writer_url)
        if self._workspace.may_contact(models.writer_url):
            self._workspace.run("Writing", lambda bank, monitor: write(bank, checklist, monitor), self._show)

    def _save(self) -> None:
        workspace, report = self._workspace, self.report
        if not (workspace.bank and report):
            return
        path, _ = file_to_save(self, "Save Report", workspace.bank.path.with_suffix(".html"), KINDS)
        if path:
            said = partial(workspace.said.emit, f"Saved {path.name}.")
            workspace.save(lambda bank: save_report(bank.view, report, path), lambda _: said())

    def _fill(self, field: ReportField) -> None:
        def save(text: str) -> None:
            self._workspace.save(lambda bank: fill_field(bank, field.name, text), self._reload)

        prompt = tip(f"{field.label}. It is marked as entered by you; leave it empty to clear it.")
        dialog = self._workspace.input_dialog(self, "Fill In", prompt, save)
        dialog.setTextValue(field.value if field.value and field.source == "user" else "")
        dialog.open()

    def _show(self, report: Report | None) -> None:
        self.report, lines = report, []
        self.save_button.setEnabled(report is not None)
        if report:
            supported = sum(field.supported for field in report.fields)
            lines = [Line(f"{supported} of {len(report.fields)} fields are supported. {report.stopped}")]
            lines += [Line(text) for text in (*report.notices, *(sentence.text for sentence in report.prose))]
            for conflict in report.conflicts:
                overruled = f"{conflict.overruled_source}: {conflict.overruled}"
                text = f"{conflict.kept} ({conflict.kept_source}) overrules the {overruled}"
                lines.append(Line(text, "Conflict", color=VERDICT_COLORS["contradicted"]))
            lines += map(self._field_line, sorted(report.fields, key=lambda field: not field.supported))
        self.fields.show_lines(lines, keep_place=True)

    def _field_line(self, field: ReportField) -> Line:
        links: dict[str, Action] = {}
        select = self._workspace.selected.emit
        if field.evidence:
            links["show"] = partial(select, select_evidence(field.label, field.evidence, caliper=field.caliper))
        if field.places:
            links["where to look"] = partial(select, select_evidence(f"Places to look: {field.label}", field.places))
        signals = self.report.checklist.fields[field.name].shown_by if self.report else ()
        if field.places and not field.supported and len(signals) == 1:
            links["go through the fields"] = partial(self._workspace.look_wanted.emit, signals[0], None, self._reload)
        links["change" if field.supported else "fill in"] = partial(self._fill, field)
        stated = ". ".join(filter(None, [f"{field.value}{' (yours)' if field.by_user else ''}", field.caveat]))
        text = stated if field.supported else field.reason
        color = VERDICT_COLORS["supported" if field.supported else "unverifiable"]
        return Line(text.strip(), f"{field.label}:", links, color=color)
