"""File > Library's ways to another: the built-in two, a new one, any file, a recent one."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, QSettings
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from imagehash_app.gui.menus import add_choice, add_command, add_menu, menu_text
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.dialogs import READ_ONLY
from imagehash_app.gui.wording import IS_GONE, as_text, file_name, folder_name, plain_tooltip
from imagehash_app.library import locations
from imagehash_app.library.sample.sample import sample_library

MOST_RECENT = 8
_FILE_TYPES = "Libraries (*.db);;All files (*)"


class LibraryMenu(QObject):
    def __init__(
        self,
        state: AppState,
        menu: QMenu,
        parent: QWidget,
        settings: QSettings,
        open_library: Callable[[Path], None],
    ) -> None:
        super().__init__(state)
        self._state, self._parent, self._settings = state, parent, settings
        self._open = open_library
        self._current: Path | None = None
        group = QActionGroup(self)
        known = {"&My Library": locations.default_library(), "&Sample Library": sample_library()}
        self._choices = {
            path: add_choice(menu, group, title, partial(open_library, path))
            for title, path in known.items()
        }
        menu.addSeparator()
        add_command(menu, "&New Library…", self._create, "Ctrl+N")
        add_command(menu, "Open &Library…", self._choose)
        self.recent = add_menu(menu, "Recen&t Libraries")
        self.recent.aboutToShow.connect(self._list_recent)
        self.recent.setEnabled(bool(self._recent_paths()))

    def name_of(self, path: Path) -> str:
        return self._choices[path].iconText() if path in self._choices else file_name(path)

    def show_current(self, current: Path | None) -> None:
        self._current = current
        for known, choice in self._choices.items():
            choice.setChecked(known == current)
        if current and current not in self._choices:
            self._remember([current, *(path for path in self._recent_paths() if path != current)])

    def _create(self) -> None:
        options = READ_ONLY | QFileDialog.Option.DontConfirmOverwrite
        chosen, _ = QFileDialog.getSaveFileName(
            self._parent, "New Library", self._start_folder(), _FILE_TYPES, options=options
        )
        if not chosen:
            return
        path = Path(chosen if chosen.lower().endswith(".db") else f"{chosen}.db")
        if os.path.lexists(path):
            advice = "Choose another name, or use File > Library > Open Library."
            self._state.warned.emit(f"“{file_name(path)}” exists, and was left as it is. {advice}")
        else:
            self._open(path)

    def _choose(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(
            self._parent, "Open Library", self._start_folder(), _FILE_TYPES, options=READ_ONLY
        )
        if chosen:
            self._open_existing(Path(chosen))

    def _open_existing(self, path: Path) -> None:
        """Opening a library that is not there would make an empty one in its place."""
        if os.path.exists(path):
            self._open(path)
        else:
            self._state.warned.emit(f"“{file_name(path)}” {IS_GONE}.")

    def _start_folder(self) -> str:
        folders = (path.parent for path in self._recent_paths())
        return as_text(str(next(filter(os.path.isdir, folders), Path.home())))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._recent_paths():
            # A missing one stays listed, since its drive may return.
            is_there = os.path.exists(path)
            place = _shortened(folder_name(path.parent)) if is_there else "not found"
            text = menu_text(f"{file_name(path)} ({place})")
            entry = add_command(self.recent, text, partial(self._open_existing, path))
            entry.setToolTip(plain_tooltip(str(path)))
            entry.setEnabled(is_there)
            entry.setCheckable(True)
            entry.setChecked(path == self._current)
        self.recent.addSeparator()
        add_command(self.recent, "&Clear the List", partial(self._remember, []))

    def _recent_paths(self) -> list[Path]:
        stored = self._settings.value("recent-libraries")
        names = bytes(stored.data()).split(b"\0") if isinstance(stored, QByteArray) else []
        return [Path(os.fsdecode(name)) for name in names if name]

    def _remember(self, paths: list[Path]) -> None:
        names = b"\0".join(map(os.fsencode, paths[:MOST_RECENT]))
        self._settings.setValue("recent-libraries", QByteArray(names))
        self.recent.setEnabled(bool(paths))


def _shortened(folder: str, most: int = 48) -> str:
    return folder if len(folder) <= most else f"…{folder[1 - most :]}"
