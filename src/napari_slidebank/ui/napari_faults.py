"""Ways around two faults of napari's window, which show whenever a layer comes or goes."""

from napari.components import ViewerModel
from qtpy.QtCore import QCoreApplication, QEvent, QObject, Qt
from qtpy.QtWidgets import QWidget

STRAYS = ("QtWrappedLabel", "QColorSwatchEdit")
OFF_SCREEN = Qt.WidgetAttribute.WA_DontShowOnScreen


class LayerGuard(QObject):
    """napari shows parts of a new layer's controls before they have a parent, so each flashes as a window.

    And as it removes a layer, it sends the drawing commands that wait to whichever OpenGL context is current.
    If that is Qt's own, the next click can crash the program.
    """

    def __init__(self, viewer: ViewerModel, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._strays: list[QWidget] = []
        self._listeners = {
            viewer.layers.events.inserting: self._watch,
            viewer.layers.events.inserted: self._release,
            viewer.layers.events.removing: self._take_context,
        }
        for emitter, listener in self._listeners.items():
            emitter.connect(listener, position="last")

    def let_go(self) -> None:
        for emitter, listener in self._listeners.items():
            emitter.disconnect(listener)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_suspect = type(watched).__name__ in STRAYS and event.type() == QEvent.Type.Show
        if is_suspect and isinstance(watched, QWidget) and watched.isWindow():
            watched.setAttribute(OFF_SCREEN)
            self._strays.append(watched)
        return False

    def _watch(self) -> None:
        if application := QCoreApplication.instance():
            application.installEventFilter(self)

    def _release(self) -> None:
        if application := QCoreApplication.instance():
            application.removeEventFilter(self)
        while self._strays:
            self._strays.pop().setAttribute(OFF_SCREEN, False)

    def _take_context(self) -> None:
        self.parent().makeCurrent()  # type: ignore[union-attr]
