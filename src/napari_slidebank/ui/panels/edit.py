"""Correcting the map, and letting it learn."""

from collections.abc import Callable, Sequence
from functools import partial

import shapely
from qtpy.QtCore import Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QApplication, QFileDialog, QInputDialog

from ...bank.tissue_map import State
from ...core.boxes import Box
from ...evidence.bank import Bank
from ...evidence.colors import STATE_COLORS, STATUS_COLORS, signal_color
from ...evidence.edit import editing, lessons
from ...evidence.edit.classes import EXCLUDED, GLASS, NOT_TUMOR, meaning, offered_classes, opposite
from ...evidence.edit.doubt import next_doubt
from ...evidence.edit.editing import Annotation
from ...exchange.edits import read_shapes
from ...tissue.wand import nest_at
from ..controls import Action, Choice, bind_keys, check_box, row, stack
from ..dialogs import file_to_save
from ..following import Follower
from ..panel import Panel
from ..selection import Place, Selection
from ..tools import Gesture, Toolbox
from ..workspace import Workspace

LESSONS = "Lessons (*.json)"
NOT_TISSUE = {NOT_TUMOR: STATUS_COLORS["absent"], EXCLUDED: STATE_COLORS[State.LEFT_OUT], GLASS: (255, 255, 255)}
NUMBER_KEYS = "1234567890"


class EditPanel(Panel):
    def __init__(self, workspace: Workspace, tools: Toolbox) -> None:
        super().__init__(workspace)
        self._follower, self._added, self._doubts, size = Follower(workspace), list[str](), list[Box](), tools.size
        self.classes = Choice("The class that the tools give. The number keys choose it.")
        self.classes.setMaxVisibleItems(20)
        self.add_button = self.button("New Class…", "Add a class of your own, such as in situ.", self._add_class)
        self.brush = tools.add("Brush (B)", "Drag to paint the class.", Gesture.BRUSH, self._paint)
        how = "Drag to take your edits off."
        eraser = tools.add("Eraser (E)", how, Gesture.BRUSH, partial(self._paint, name="erase"))
        how = "Drag around tissue, or click its corners and double-click."
        self.polygon = tools.add("Polygon (P)", how, Gesture.POLYGON, self._paint)
        how = "Click a nest or a gland to give it the class. Shift-click takes the class off it."
        wand = tools.add("Wand (W)", how, Gesture.CLICK, self._take_nest)
        relabel = tools.add(
            "Relabel (R)", "Click a piece of the map to give it the class.", Gesture.CLICK, self._relabel
        )
        how = "Map the rest of the slide again from all your edits, after each one."
        self.learn = check_box("Learn from my edits", how)
        self.learn.clicked.connect(self._switch_learning)
        doubt = self.button("Next Doubt (N)", "Go to the place whose label would help most.", self._next_doubt)
        actions: dict[str, Action] = {
            "Import Outlines as Edits…": self._import,
            "Save a Lesson from This Slide…": lambda: self._save_lesson([]),
            "Save a Lesson from This and Other Banks…": self._save_joint_lesson,
            "Apply a Lesson…": self._apply_lesson,
        }
        more = self.menu("Import outlines, and carry lessons between slides", actions)
        keyed = {"B": self.brush, "E": eraser, "P": self.polygon, "W": wand, "R": relabel}
        top = row(self.classes, self.add_button, more, stretch=self.classes)
        stack(self, top, row(*keyed.values()), row(size, self.learn, doubt, stretch=size))
        bind_keys(self, {key: tool.click for key, tool in keyed.items()} | {"N": doubt.click, "L": self.learn.click})
        bind_keys(self, {key: partial(self._choose, index) for index, key in enumerate(NUMBER_KEYS)})
        bind_keys(self, {"[": lambda: size.setValue(int(size.value() / 1.3))})
        bind_keys(self, {"]": lambda: size.setValue(int(size.value() * 1.3))})
        workspace.slide_changed.connect(self._doubts.clear)
        workspace.evidence_changed.connect(self._follow)
        workspace.jobs.failed.connect(self._follow)

    def _choose(self, index: int) -> None:
        if index < self.classes.count():
            self.classes.setCurrentIndex(index)

    def _follow(self) -> None:
        if not (view := self.workspace.view):
            self.classes.clear()
            return
        chosen, offered = self.classes.currentData(), offered_classes(view)
        keys = {key if key in NOT_TISSUE else view.label(key): key for key in offered}
        keys |= {name: key for name in self._added if (key := view.ontology.key_for(name)) not in offered}
        self.classes.clear()
        for index, (name, key) in enumerate(keys.items()):
            color = NOT_TISSUE.get(key) or signal_color(key, view.tissue_map)
            self.classes.addItem(f"{name} ({NUMBER_KEYS[index]})" if index < len(NUMBER_KEYS) else name, name)
            self.classes.setItemData(index, QColor(*color), Qt.ItemDataRole.DecorationRole)
        same = (name for name in keys if chosen and view.ontology.key_for(name) == view.ontology.key_for(chosen))
        self.classes.choose(next(same, None))
        self.learn.setChecked(view.work.learnt_until >= 0 or (self.learn.isChecked() and not view.work.edits))

    def _add_class(self) -> None:
        view = self.view
        name, given = QInputDialog.getText(self, "New Class", "Its name")
        if given and (name := name.strip()):
            meaning(view, name)  # which refuses a name that cannot be a class
            self._added.append(name)
            self.classes.offer({name: name})
            self._follow()

    def _edit(self, shapes: Callable[[Bank], Sequence[Annotation]]) -> None:
        self._follower.edit(shapes, self.learn.isChecked() or None)

    def _paint(self, shape: shapely.Geometry, name: str | None = None) -> None:
        stroke = Annotation(shape, name or self.classes.currentData())
        self._edit(lambda _: [stroke])

    def _take_nest(self, point: shapely.Point) -> None:
        name, slide = self.classes.currentData(), self.workspace.require_slide()
        takes_off = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier

        def nest(bank: Bank) -> list[Annotation]:
            shape = nest_at(slide, bank.view.grid.mpp, (point.x, point.y))
            return [Annotation(shape, opposite(bank.view, name) if takes_off else name)]

        self._edit(nest)

    def _relabel(self, point: shapely.Point) -> None:
        name = self.classes.currentData()
        self._edit(lambda bank: [Annotation(editing.piece_at(bank.view, (point.x, point.y)), name)])

    def _import(self) -> None:
        if found := self.outlines_to_open("Import Outlines as Edits"):
            self._edit(lambda bank: read_shapes(bank, *found))

    def _switch_learning(self, on: bool) -> None:
        """Before the first edit, the choice waits for that."""
        if on:
            self._follower.get_ready()
        if (view := self.workspace.view) and view.work.edits:
            self.workspace.save(lambda bank: editing.edit(bank, [], on), lambda notes: self.say(*notes))

    def _next_doubt(self) -> None:
        def show(box: Box) -> None:
            self._doubts.append(box)
            place = Place(box, "The map is unsure of much tissue like this. Paint what it is, or go on to the next.")
            self.select(Selection("Next doubt", (place,)))

        self.workspace.run("Looking", lambda bank, _: next_doubt(bank.view, self._doubts), show, limited=True)

    def _save_joint_lesson(self) -> None:
        folder = str(self.bank.path.parent)
        if others := QFileDialog.getOpenFileNames(self, "The Other Banks", folder, "Banks (*.slidebank)")[0]:
            self._save_lesson(others)

    def _save_lesson(self, others: Sequence[str]) -> None:
        if path := file_to_save(self, "Save a Lesson", self.bank.path.with_name("study.lesson.json"), LESSONS)[0]:
            self.workspace.save(
                lambda bank: lessons.save_lesson(lessons.gather_lesson([bank, *map(Bank, others)]), path),
                lambda note: self.say(f"Saved {path.name}. {note} Build Options can start other slides from it."),
            )

    def _apply_lesson(self) -> None:
        if path := self.file_beside_bank("Apply a Lesson", LESSONS):
            self.workspace.save(lambda bank: lessons.start_from(bank, lessons.read_lesson(path)))
