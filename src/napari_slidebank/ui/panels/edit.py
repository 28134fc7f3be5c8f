"""Correcting the map, and letting it learn."""

from collections.abc import Callable, Sequence
from functools import partial

import shapely
from qtpy.QtCore import Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QApplication, QCheckBox, QComboBox, QInputDialog, QShortcut, QWidget

from ...bank.tissue_map import State
from ...core.boxes import Box
from ...core.errors import SlideBankError
from ...evidence.bank import Bank
from ...evidence.colors import RGB, STATE_COLORS, STATUS_COLORS, signal_color
from ...evidence.edit import editing, lessons
from ...evidence.edit.classes import EXCLUDED, GLASS, NOT_TUMOR, meaning, offered_classes, opposite
from ...evidence.edit.doubt import next_doubt
from ...evidence.edit.editing import Annotation
from ...exchange.edits import read_shapes
from ...tissue.wand import nest_at
from ..controls import button, file_to_open, file_to_save, files_to_open, menu_button, row, stack, tip
from ..following import Follower
from ..selection import Place, Selection
from ..sketching import Gesture
from ..toolbox import Toolbox
from ..workspace import Workspace
from .outlines import outlines_to_open

LESSONS = "Lessons (*.json)"
NOT_TISSUE = {NOT_TUMOR: STATUS_COLORS["absent"], EXCLUDED: STATE_COLORS[State.LEFT_OUT], GLASS: (255, 255, 255)}
NUMBER_KEYS = "1234567890"


class EditPanel(QWidget):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__()
        self._workspace, self._added, self._doubts = workspace, list[str](), list[Box]()
        self._follower = Follower(workspace)
        self.tools = tools
        self.classes = QComboBox()
        self.classes.setToolTip(tip("The class that the tools give. The number keys choose it."))
        self.classes.setMaxVisibleItems(20)
        self.classes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.add_button = button("New Class…", "Add a class of your own, such as in situ.", self._add_class)
        self.brush = tools.add("Brush (B)", "Drag to paint the class.", Gesture.BRUSH, self._paint)
        self.eraser = tools.add(
            "Eraser (E)", "Drag to take your edits off.", Gesture.BRUSH, partial(self._paint, name="erase")
        )
        how = "Drag around tissue, or click its corners and double-click."
        self.polygon = tools.add("Polygon (P)", how, Gesture.POLYGON, self._paint)
        how = "Click a nest or a gland to give it the class. Shift-click takes the class off it."
        self.wand = tools.add("Wand (W)", how, Gesture.CLICK, self._take_nest)
        self.relabel = tools.add(
            "Relabel (R)", "Click a piece of the map to give it the class.", Gesture.CLICK, self._relabel
        )
        self.learn = QCheckBox("Learn from my edits")
        self.learn.setToolTip(tip("Map the rest of the slide again from all your edits, after each one."))
        self.learn.clicked.connect(self._switch_learning)
        self.doubt_button = button("Next Doubt (N)", "Go to the place whose label would help most.", self._next_doubt)
        more = menu_button(
            "Import outlines, and carry lessons between slides",
            {
                "Import Outlines as Edits…": self._import,
                "Save a Lesson from This Slide…": partial(self._save_lesson, with_others=False),
                "Save a Lesson from This and Other Banks…": partial(self._save_lesson, with_others=True),
                "Apply a Lesson…": self._apply_lesson,
            },
        )
        stack(
            self,
            row(self.classes, self.add_button, more, stretch=self.classes),
            row(self.brush, self.eraser, self.polygon, self.wand, self.relabel),
            row(tools.size, self.learn, self.doubt_button, stretch=tools.size),
        )
        self._bind_keys()
        workspace.slide_changed.connect(self._doubts.clear)
        workspace.evidence_changed.connect(self._follow)
        workspace.jobs.failed.connect(self._follow)
        self._follow()

    def _bind_keys(self) -> None:
        """They work anywhere in the window while this tab is in front, except in a text box."""
        size = self.tools.size
        keys: dict[str, Callable[[], object]] = {
            "B": self.brush.click,
            "E": self.eraser.click,
            "P": self.polygon.click,
            "W": self.wand.click,
            "R": self.relabel.click,
            "N": self.doubt_button.click,
            "L": self.learn.click,
            "[": lambda: size.setValue(int(size.value() / 1.3)),
            "]": lambda: size.setValue(int(size.value() * 1.3)),
            **{key: partial(self._choose, index) for index, key in enumerate(NUMBER_KEYS)},
        }
        for key, action in keys.items():
            QShortcut(key, self).activated.connect(action)

    def _choose(self, index: int) -> None:
        if index < self.classes.count():
            self.classes.setCurrentIndex(index)

    def _follow(self) -> None:
        view, chosen, colors = self._workspace.view, self.classes.currentData(), dict[str, RGB]()
        if view:
            names = offered_classes(view)
            colors = {
                name if name in NOT_TISSUE else view.label(name): NOT_TISSUE.get(name)
                or signal_color(name, view.tissue_map)
                for name in names
            }
            added = {name: view.ontology.key_for(name) for name in self._added}
            colors |= {name: signal_color(key, view.tissue_map) for name, key in added.items() if key not in names}
            self.learn.setChecked(view.work.learnt_until >= 0 or (self.learn.isChecked() and not view.work.edits))
        self.classes.clear()
        for index, (name, color) in enumerate(colors.items()):
            self.classes.addItem(f"{name} ({NUMBER_KEYS[index]})" if index < len(NUMBER_KEYS) else name, name)
            self.classes.setItemData(index, QColor(*color), Qt.ItemDataRole.DecorationRole)
        if view and chosen:
            same = (name for name in colors if view.ontology.key_for(name) == view.ontology.key_for(chosen))
            self.classes.setCurrentIndex(max(self.classes.findData(next(same, None)), 0))

    def _add_class(self) -> None:
        if not (self._workspace.has_bank() and (view := self._workspace.view)):
            return
        name, given = QInputDialog.getText(self, "New Class", "Its name")
        if given and (name := name.strip()):
            try:
                meaning(view, name)
            except SlideBankError as error:
                self._workspace.failed.emit(str(error))
                return
            self._added.append(name)
            self.classes.addItem(name, name)
            self.classes.setCurrentIndex(self.classes.count() - 1)
            self._follow()

    def _edit(self, shapes: Callable[[Bank], Sequence[Annotation]]) -> None:
        self._follower.edit(shapes, self.learn.isChecked() or None)

    def _say(self, notes: Sequence[str]) -> None:
        if notes:
            self._workspace.said.emit(" ".join(notes))

    def _paint(self, shape: shapely.Geometry, name: str | None = None) -> None:
        stroke = Annotation(shape, name or self.classes.currentData())
        self._edit(lambda _: [stroke])

    def _take_nest(self, point: shapely.Point) -> None:
        name, takes_off = (
            self.classes.currentData(),
            QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier,
        )

        def nest(bank: Bank) -> list[Annotation]:
            shape = nest_at(self._workspace.require_slide(), bank.view.grid.mpp, (point.x, point.y))
            return [Annotation(shape, opposite(bank.view, name) if takes_off else name)]

        self._edit(nest)

    def _relabel(self, point: shapely.Point) -> None:
        name = self.classes.currentData()
        self._edit(lambda bank: [Annotation(editing.piece_at(bank.view, (point.x, point.y)), name)])

    def _import(self) -> None:
        if found := outlines_to_open(self, self._workspace, "Import Outlines as Edits"):
            self._edit(lambda bank: read_shapes(bank, *found))

    def _switch_learning(self, on: bool) -> None:
        """Before the first edit, the choice waits for that."""
        if on:
            self._follower.get_ready()
        if (view := self._workspace.view) and view.work.edits:
            self._workspace.save(lambda bank: editing.edit(bank, [], on), self._say)

    def _next_doubt(self) -> None:
        def show(box: Box) -> None:
            self._doubts.append(box)
            place = Place(box, "The map is unsure of much tissue like this. Paint what it is, or go on to the next.")
            self._workspace.selected.emit(Selection("Next doubt", (place,)))

        self._workspace.run("Looking", lambda bank, _: next_doubt(bank.view, self._doubts), show, limited=True)

    def _save_lesson(self, with_others: bool) -> None:
        workspace = self._workspace
        if not (workspace.has_bank() and workspace.bank):
            return
        folder = workspace.bank.path.parent
        others = files_to_open(self, "The Other Banks", "Banks (*.slidebank)", folder) if with_others else []
        if (others or not with_others) and (
            path := file_to_save(self, "Save a Lesson", folder / "study.lesson.json", LESSONS)[0]
        ):
            workspace.save(
                lambda bank: lessons.save_lesson(lessons.gather_lesson([bank, *map(Bank, others)]), path),
                lambda note: self._say([f"Saved {path.name}. {note} Build Options can start other slides from it."]),
            )

    def _apply_lesson(self) -> None:
        if self._workspace.has_bank() and (path := file_to_open(self, "Apply a Lesson", LESSONS)):
            self._workspace.save(lambda bank: lessons.start_from(bank, lessons.read_lesson(path)))
