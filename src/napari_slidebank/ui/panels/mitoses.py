"""The gallery of candidate mitotic figures."""

import shapely
from qtpy.QtWidgets import QCheckBox, QWidget

from ...analyzers.candidates import LIKELY, Candidate, call_candidates
from ...analyzers.mitoses import figures
from ...analyzers.running import analyze
from ...bank.records import Point
from ...core.boxes import Pixels
from ...core.progress import Monitor
from ...evidence.bank import Bank
from ...measure import Measurement, measure
from ..controls import button, stack, tip
from ..gallery import Card, Gallery
from ..pages import Refresher
from ..sketching import Gesture
from ..toolbox import Toolbox
from ..workspace import Workspace

PICTURE_UM, PICTURE_PX, MOST_SHOWN = 28, 84, 200
CALLS = {"candidate": None, "confirmed": True, "rejected": False}


class MitosesPanel(QWidget):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__()
        self._workspace, self.figures, self._pictures = workspace, list[Candidate](), dict[Point, Pixels]()
        self.find_button = button("Find Mitoses", "Scan the tumor, or the chosen region, for candidates.", self._find)
        self.add_button = tools.add("Add", "Click a figure that was missed.", Gesture.CLICK, self._add)
        self.everywhere = QCheckBox("All")
        self.everywhere.setToolTip(tip("Show the candidates outside the hot spot too."))
        self.everywhere.toggled.connect(self.refresh)
        self.gallery = Gallery(workspace, PICTURE_PX, self.find_button, self.add_button, self.everywhere)
        self.gallery.called.connect(lambda index, is_mitosis: self._save(self.figures[index].point, is_mitosis))
        stack(self, self.gallery)
        workspace.bank_changed.connect(self._forget)
        Refresher(workspace, self, self.refresh)

    def _forget(self) -> None:
        self.figures = []
        self._pictures.clear()
        self.gallery.show_cards([])
        self.gallery.hint.setText("Press Find Mitoses, then call each candidate with Y or X.")

    def _find(self) -> None:
        def done(_: None) -> None:
            if self._workspace.layers:
                self._workspace.layers.fit_slide()

        self._workspace.run(
            "Finding mitoses", lambda bank, monitor: analyze(bank, "mitoses", monitor), done, limited=True
        )

    def refresh(self) -> None:
        view, slide = self._workspace.view, self._workspace.slide
        pictures, everywhere = self._pictures, self.everywhere.isChecked()

        def work(bank: Bank, _: Monitor) -> tuple[Measurement, list[Candidate]]:
            listed = [one for one in figures(bank.view) if everywhere or one.in_hot_spot or one.status == "confirmed"]
            # However many they are, all that the count waits for must be there to review.
            shown = [
                one
                for index, one in enumerate(listed)
                if index < MOST_SHOWN or (one.in_hot_spot and one.score >= LIKELY)
            ]
            for point in (one.point for one in shown if one.point not in pictures):
                if slide:
                    pictures[point] = slide.read(bank.view.grid.box_around(point, PICTURE_UM), (PICTURE_PX, PICTURE_PX))
            return measure(bank.view, "mitotic_count"), shown

        if view and view.table("mitoses"):
            self._workspace.run("Measuring", work, lambda found: self._fill(*found), limited=True)

    def _fill(self, measured: Measurement, shown: list[Candidate]) -> None:
        same = [one.point for one in self.figures] == [one.point for one in shown]
        current = self.figures[self.gallery.pictures.currentRow()].point if self.figures else None
        self.figures = shown
        self.gallery.hint.setText(measured.sentence)
        if not same and (view := self._workspace.view):
            cards = [
                Card(view.grid.box_around(one.point, PICTURE_UM), self._pictures.get(one.point), 40) for one in shown
            ]
            waiting = [index for index, one in enumerate(shown) if one.status == "candidate"]
            # The next key must call the figure that the user is looking at.
            start = next((index for index in waiting if shown[index].point == current), waiting[0] if waiting else 0)
            self.gallery.show_cards(cards, start)
        self.gallery.show_calls([f"{one.score:.2f}" for one in shown], [CALLS[one.status] for one in shown])
        if layers := self._workspace.layers:
            layers.show_measured(measured.evidence)
        self.gallery.show_current(move=False)

    def _add(self, point: shapely.Point) -> None:
        self._save((point.x, point.y), True)

    def _save(self, point: Point, is_mitosis: bool) -> None:
        confirm, reject = ([point], []) if is_mitosis else ([], [point])
        self._workspace.save(lambda bank: call_candidates(bank, "mitoses", confirm, reject))
