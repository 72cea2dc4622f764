"""Edit > Preferences: the settings that hold for all libraries."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QDialog,
    QFrame,
    QMenu,
    QPushButton,
    QSlider,
    QWidget,
)

from imagehash_app.errors import AppError
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.shell.view_menu import ViewMenu
from imagehash_app.gui.state import AppState
from imagehash_app.gui.theme import APPEARANCES
from imagehash_app.gui.widgets.basics import Text, column, dialog_buttons, row, segmented
from imagehash_app.library import preferences
from imagehash_app.library.preferences import MAX_WORKERS, Preferences
from imagehash_app.library.workers.pool import usable_cores

_CACHE_MEGABYTES = [128 << doublings for doublings in range(10)]
_AUTOMATIC = 0


class Steps(QSlider):
    """A slider over a few values, and over the present one even if it is not among them."""

    def __init__(
        self, name: str, values: Iterable[int], present: int, word: Callable[[int], str]
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._values, self._word = sorted({*values, present}), word
        self.reading = Text()
        self.setAccessibleName(name)
        self.setRange(0, len(self._values) - 1)
        self.setPageStep(1)
        self.setValue(self._values.index(present))
        self.valueChanged.connect(self._show_reading)
        self._show_reading()

    def chosen(self) -> int:
        return self._values[self.value()]

    def _show_reading(self) -> None:
        self.reading.setText(self._word(self.chosen()))
        self.setAccessibleDescription(self.reading.text())


class PreferencesDialog(QDialog):
    def __init__(self, window: QWidget, present: Preferences, appearance: str, cores: int) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Preferences")
        self.appearances = QButtonGroup(self)
        switch = self._build_appearances(appearance)
        counts = range(_AUTOMATIC, min(cores, MAX_WORKERS) + 1)
        self.workers = Steps(
            "Photos read at once", counts, present.workers or _AUTOMATIC, _workers_text
        )
        self.cache = Steps(
            "Space for thumbnails", _CACHE_MEGABYTES, present.thumbnail_cache_mb, _size_text
        )
        cancel, self.save_button = dialog_buttons(self, "Save")
        column(
            column(Text("Appearance", "strong"), switch, spacing=8),
            _setting(self.workers, "Fewer leave room for other work. Each takes a worker process."),
            _setting(
                self.cache, "On disk, for each library. Thumbnails are made again when needed."
            ),
            row(
                Text("These two apply from the next scan.", "muted"), None, cancel, self.save_button
            ),
            on=self,
            margins=(20, 18, 20, 16),
            spacing=22,
        ).setSizeConstraint(QBoxLayout.SizeConstraint.SetFixedSize)

    def preferences(self) -> Preferences:
        return Preferences(self.workers.chosen() or None, self.cache.chosen())

    def appearance(self) -> str:
        return list(APPEARANCES)[max(self.appearances.checkedId(), 0)]

    def _build_appearances(self, present: str) -> QFrame:
        switch = segmented(self.appearances, APPEARANCES.values(), "queues")
        self.appearances.button(list(APPEARANCES).index(present)).setChecked(True)
        for choice in switch.findChildren(QPushButton):
            choice.setAutoDefault(False)
        return switch


def _setting(steps: Steps, explanation: str) -> QBoxLayout:
    heading = row(Text(steps.accessibleName(), "strong"), None, steps.reading)
    return column(heading, steps, Text(explanation, "muted"), spacing=6)


def _workers_text(workers: int) -> str:
    return str(workers or "Automatic")


def _size_text(megabytes: int) -> str:
    return f"{megabytes:,} MB" if megabytes % 1024 else f"{megabytes // 1024:,} GB"


class PreferencesCommand(QObject):
    def __init__(self, state: AppState, menu: QMenu, parent: QWidget, view: ViewMenu) -> None:
        super().__init__(state)
        self._state, self._parent, self._view = state, parent, view
        menu.addSeparator()
        command = add_command(menu, "Pre&ferences…", self.ask, "Ctrl+,")
        command.setMenuRole(QAction.MenuRole.PreferencesRole)

    def ask(self) -> None:
        appearance = self._view.appearance()
        dialog = PreferencesDialog(self._parent, preferences.load(), appearance, usable_cores())
        dialog.accepted.connect(partial(self._save, dialog))
        dialog.open()

    def _save(self, dialog: PreferencesDialog) -> None:
        self._view.choose_appearance(dialog.appearance())
        try:
            preferences.save(dialog.preferences())
        except AppError as error:
            self._state.report(error)
