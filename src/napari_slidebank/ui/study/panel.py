"""A study's slides: build them in the background, review one after another, and take the table."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from qtpy.QtCore import QModelIndex, QSize, QSortFilterProxyModel, Qt
from qtpy.QtWidgets import QStackedWidget, QTabBar, QTableView, QWidget

from ...builder.options import BuildOptions
from ...core.progress import Event, Monitor, Notice, Progress
from ...studies.blocks import carry_study
from ...studies.cases import case_column
from ...studies.comparing import Comparison
from ...studies.digest import sign_off
from ...studies.listing import Entry, list_study, own_columns
from ...studies.parts import REGION, region_names, with_cores
from ...studies.readable import Table
from ...studies.results import Result
from ...studies.roster import enroll
from ...studies.saving import write_study
from ...studies.table import study_rows
from ...studies.task import Job, Outcome
from ...studies.working import analyze_study, build_waiting, spare_workers, teach_study
from ..controls import Action, Choice, bind_keys, label, line_edit, row, stack, timer, tip, without_flags
from ..dialogs import file_to_open, file_to_save, folder_to_open
from ..jobs import Jobs, explain
from ..panel import Panel
from ..workspace import Workspace
from .compare import ComparePanel
from .model import LOOK, SORTED_BY, StudyModel, why_look
from .questions import QuestionsPanel, open_part

NEXT_KEY, SETTLE_MS, WIDEST_TEXT_PX = "J", 1500, 170
TABLES = "Spreadsheet (*.xlsx);;Table (*.csv)"
START = "Add a folder of slides or a slide list, or open a study."


def _identity(entry: Entry) -> tuple[object, ...]:
    """The same for a slide and its named regions, but not for its cores."""
    is_core = entry.digest and entry.part in entry.digest.cores
    return entry.slide, entry.bank, entry.part if is_core else None, *entry.columns.items()


def _listing(folder: Path, by: str, monitor: Monitor) -> tuple[list[Entry], dict[str, str], Table]:
    """The slides, what a row can be, and the table."""
    rows = with_cores(entries := list_study(folder, monitor))
    units, case = {"slide": "By slide or core" if any(one.part for one in rows) else "By slide"}, case_column(rows)
    units |= {case: f"By {case}"} if case else {}
    if region_names(rows):
        units |= {REGION: "By region"} | ({f"{case},{REGION}": f"By {case} and region"} if case else {})
    units |= {name: f"By {name}" for name in own_columns(rows) if name.lower() not in (*units, "mpp", REGION)}
    table = Table(*study_rows(entries, by if by in units else "slide"))
    _ = table.texts  # computed here, off the window's thread
    return entries, units, table


class StudyPanel(Panel):
    def __init__(self, workspace: Workspace, options: Callable[[], tuple[BuildOptions, bool]]) -> None:
        """`options` gives the build's, and whether to apply color profiles."""
        super().__init__(workspace)
        self._options, self.entries = options, list[Entry]()
        self.folder: Path | None = None
        # Long work has a queue of its own, so that the list stays current and slides can be reviewed meanwhile.
        self.jobs, self.long_jobs, self.message = Jobs(self), Jobs(self), label(START)
        self.model, self.sorted, self.table = StudyModel(), QSortFilterProxyModel(self), QTableView()
        self.sorted.setSourceModel(self.model)
        self.sorted.setSortRole(SORTED_BY)
        self.sorted.setFilterKeyColumn(-1)
        self.sorted.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        table = self.table
        table.setModel(self.sorted)
        table.setSortingEnabled(True)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setWordWrap(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(28)
        table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        table.horizontalHeader().setResizeContentsPrecision(50)
        table.clicked.connect(self._clicked)
        self.filter = line_edit("Filter")
        self.filter.textChanged.connect(self.sorted.setFilterFixedString)
        self.filter.textChanged.connect(self._follow_rows)
        self.rows = Choice("What the table has a row for, here and when it is saved", letters=14)
        self.rows.activated.connect(self.refresh)
        self.compare = ComparePanel(self.jobs, self.chosen)
        self.compare.opened.connect(partial(open_part, workspace))
        self.compare.said.connect(self._say)
        self.questions = QuestionsPanel(workspace, self.jobs, self.chosen)
        self.questions.plotted.connect(self._plot)
        self.tabs, self.pages = QTabBar(self), QStackedWidget(self)
        for name, page in (("Table", table), ("Compare", self.compare), ("Ask", self.questions)):
            self.tabs.addTab(name)
            self.pages.addWidget(page)
        self.tabs.setDrawBase(False)
        self.tabs.currentChanged.connect(self.pages.setCurrentIndex)
        self.tabs.currentChanged.connect(self._follow_rows)
        self.message.setWordWrap(False)
        top = row(*self._buttons(), self.filter, stretch=self.filter)
        stack(self, top, row(self.tabs, self.message, stretch=self.message), self.pages, stretch=self.pages)
        workspace.evidence_changed.connect(timer(self, SETTLE_MS, self.refresh).start)
        self.long_jobs.busy_changed.connect(lambda busy: self.build_button.setText("Stop" if busy else "Build All"))
        for jobs in (self.jobs, self.long_jobs):
            jobs.failed.connect(lambda error: self._say(explain(error)))
        self.long_jobs.reported.connect(self._report)
        self.jobs.reported.connect(self._report_if_long)
        bind_keys(self, {NEXT_KEY: self.next_button.click})

    def sizeHint(self) -> QSize:
        return QSize(800, 280)

    def _buttons(self) -> list[QWidget]:
        how = "Build what is new or has changed, while you review."
        self.build_button = self.button("Build All", how, self._build)
        self.next_button = self.button(f"Next ({NEXT_KEY})", "Open the next slide that is not signed off.", self._next)
        how = "Say that you have checked the open slide. A change withdraws that."
        self.sign_button = self.button("Sign Off", how, self._sign)
        self.export_button = self.button("Save Table…", "As a workbook to read, or as CSV for scripts.", self._export)
        lists = "Tables (*.xlsx *.csv *.tsv *.txt)"
        actions: dict[str, Action] = {
            "Add a Folder of Slides…": lambda: self._add(folder_to_open(self, "A Folder of Slides")),
            "Add a Slide List…": lambda: self._add(file_to_open(self, "A Slide List", lists)),
            "Open a Study…": lambda: self.open(folder_to_open(self, "Open a Study")),
            "Withdraw the Open Slide's Sign-Off": partial(self._sign, withdraw=True),
            "Apply My Edits' Lesson to the Rest": lambda: self._work(partial(teach_study, self.entries)),
            "Carry From Each Block's H&&E": lambda: self._work(partial(carry_study, self.entries)),
            "Count All Cells on All": lambda: self._work(partial(analyze_study, self.entries, "cells")),
            "Find Mitoses on All": lambda: self._work(partial(analyze_study, self.entries, "mitoses")),
        }
        more = self.menu("Add slides, and work on all", actions)
        more.setText("Study •••")
        more.setFixedWidth(84)
        return [more, self.build_button, self.next_button, self.sign_button, self.rows, self.export_button]

    def shown(self) -> list[Entry]:
        """The slides of the rows, as sorted and filtered."""
        return [entry for group in self._groups() for entry in group]

    def _groups(self) -> list[Sequence[Entry]]:
        rows = (self.sorted.mapToSource(self.sorted.index(index, 0)).row() for index in range(self.sorted.rowCount()))
        return [self.model.table.groups[index] for index in rows]

    def chosen(self) -> list[Entry]:
        """The slides and cores that the filter leaves, in the list's order. A slide's regions are not among them."""
        shown = set(map(_identity, self.shown()))
        return [entry for entry in with_cores(self.entries) if _identity(entry) in shown]

    def open(self, folder: Path | None) -> None:
        if folder:
            self.folder = folder.absolute()
            self.rows.clear()
            self.compare.asked = None
            self.refresh()

    def refresh(self) -> None:
        if self.folder:
            self.jobs.run("Listing", partial(_listing, self.folder, self.rows.currentData() or "slide"), self._fill)

    def _fill(self, listing: tuple[list[Entry], dict[str, str], Table]) -> None:
        self.entries, units, table = listing
        if table != self.model.table or not self.rows.count():  # or opening a slide would disturb the table
            self._show(units, table)
        index = self._mark_open()
        self._say_why(self._groups()[index][0] if index >= 0 else None)

    def _show(self, units: dict[str, str], table: Table) -> None:
        self.rows.offer(units)
        headings = self.model.headings
        sorted_by = headings[min(self.sorted.sortColumn(), len(headings) - 1)] if self.model.rowCount() else LOOK
        order = self.sorted.sortOrder() if sorted_by != LOOK else Qt.SortOrder.AscendingOrder
        self.model.show(table)
        headings = self.model.headings
        self.table.sortByColumn(headings.index(sorted_by if sorted_by in headings else LOOK), order)
        self.table.resizeColumnsToContents()
        for column in range(len(table.texts)):
            self.table.setColumnWidth(column, min(self.table.columnWidth(column), WIDEST_TEXT_PX))
        self._follow_rows()

    def _say_why(self, entry: Entry | None) -> None:
        """How the study stands, and why the open slide needs a look."""
        states = ", ".join(f"{count} {state}" for state, count in Counter(one.state for one in self.entries).items())
        why = f" This one: {why_look(entry)}" if entry and why_look(entry) else ""
        if not self.long_jobs.busy:
            self._say(f"{states}.{why}" if states else START)

    def _follow_rows(self) -> None:
        if self.pages.currentWidget() is self.compare:
            self.compare.refresh()

    def _plot(self, asked: Callable[[Sequence[Entry]], Comparison | None]) -> None:
        self.compare.asked = asked
        self.tabs.setCurrentIndex(self.pages.indexOf(self.compare))

    def _mark_open(self) -> int:
        bank, region, groups = self.workspace.bank, self.workspace.region, self._groups()
        own = [index for index, group in enumerate(groups) if bank and any(one.bank == bank.path for one in group)]
        index = next((index for index in own if any(one.within == region for one in groups[index])), [*own, -1][0])
        self.table.selectRow(index)
        return index

    def _say(self, text: str) -> None:
        self.message.setText(without_flags(text))
        self.message.setToolTip(tip(text))

    def _report(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._say(event.text)
            self.refresh()
        elif isinstance(event, Progress):
            self.message.setText(f"{event.stage}: {event.done} of {event.total}." if event.total else f"{event.stage}…")

    def _report_if_long(self, event: Event) -> None:
        if isinstance(event, Progress) and event.total > 3:
            self._report(event)
        elif isinstance(event, Notice):  # such as the rows that a new list has dropped
            self.say(event.text)

    def _add(self, source: Path | None) -> None:
        if source and (folder := self.folder or folder_to_open(self, "Where to Keep the Study's Banks")):
            self.jobs.run("Adding", partial(enroll, folder, source), lambda _: self.open(folder))

    def _build(self) -> None:
        if self.long_jobs.busy:
            self.long_jobs.cancel()
            return
        options, icc = self._options()
        if (folder := self.folder) and self.workspace.may_contact(options.vlm_url):
            self._work(partial(build_waiting, Job(out=folder, options=options, icc=icc)))

    def _work(self, work: Callable[..., list[Outcome]]) -> None:
        def done(outcomes: list[Outcome]) -> None:
            self.refresh()
            self.workspace.limit_to(self.workspace.region)  # the open slide may be among them
            if failed := [f"{one.member.slide.name}: {one.error}" for one in outcomes if one.error]:
                self.workspace.failed.emit(f"{len(failed)} of {len(outcomes)} slides failed. {failed[0]}")

        self.long_jobs.run("Starting", lambda monitor: work(monitor, workers=spare_workers()), done, self.refresh)

    def _clicked(self, index: QModelIndex) -> None:
        """A number leads to what it was measured on."""
        group, result = self._groups()[index.row()], self.model.results.get(index.column())
        self._open(next((one for one in group if result and result.of([one]).applies), group[0]), result)

    def _open(self, entry: Entry, result: Result | None = None) -> None:
        if entry.bank and entry.digest:
            open_part(self.workspace, entry.bank, entry.part or (entry.within if result else None), result)
        else:
            self.workspace.go_to(entry.slide)
        self._say_why(entry)

    def _next(self) -> None:
        """A sign-off is of a whole slide, so this passes over its other cores and regions."""
        banks = {one.bank: one for one in self.shown() if one.bank}
        order, bank = list(banks), self.workspace.bank
        at = order.index(bank.path) if bank and bank.path in banks else -1
        waiting = (path for path in order[at + 1 :] + order[: max(at, 0)] if banks[path].state in ("built", "changed"))
        if path := next(waiting, None):
            self.workspace.go_to(path)
            self._say_why(banks[path])
            self._mark_open()
        else:
            self.message.setText("No other slide awaits a look.")

    def _sign(self, withdraw: bool = False) -> None:
        self.workspace.save(lambda bank: sign_off(bank, withdraw=withdraw), lambda _: self.refresh())

    def _export(self) -> None:
        if not (folder := self.folder):
            self.message.setText(START)
            return
        by = self.rows.currentData() or "slide"
        if path := file_to_save(self, "Save the Table", folder / "study.xlsx", TABLES)[0]:
            self.jobs.run(
                "Saving",
                lambda monitor: write_study(list_study(folder, monitor), by, path),
                lambda _: self.message.setText(f"Wrote {path.name}."),
            )
