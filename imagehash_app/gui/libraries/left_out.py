"""The lists of what the library leaves out: skipped files and excluded folders."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.desktop import copy_paths, reveal_path
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.path_list import PathList
from imagehash_app.records import IndexReport


class LeftOut(QObject):
    """Each list is made when it is first asked for, and then follows the library."""

    def __init__(self, state: AppState, menu: QMenu, parent: QWidget) -> None:
        super().__init__(state)
        self._state, self._parent = state, parent
        menu.addSeparator()
        add_command(menu, "&Excluded Folders…", lambda: self.excluded.present())
        add_command(menu, "S&kipped Files…", lambda: self.skipped.present())

    @cached_property
    def skipped(self) -> PathList:
        hint = "These files could not be indexed. Each is tried again when it changes."
        paths = PathList(self._parent, "Skipped Files", hint, "No files were skipped.", "Reason")

        def fill() -> None:
            overview = self._state.overview
            rows = overview.status.skipped if overview else ()
            paths.show_rows(rows, lambda file: file.path, lambda file: file.reason)

        self._equip(paths, fill)
        return paths

    @cached_property
    def excluded(self) -> PathList:
        hint = "The library ignores these folders and all that they hold."
        empty = "No folders are excluded.\nRight-click one in the sidebar to exclude it."
        paths = PathList(self._parent, "Excluded Folders", hint, empty)

        def fill() -> None:
            overview = self._state.overview
            paths.show_rows(overview.status.excluded if overview else (), lambda folder: folder)

        paths.add_command("Include Again", self._include)
        self._equip(paths, fill)
        return paths

    def _equip(self, paths: PathList, fill: Callable[[], None]) -> None:
        state = self._state
        paths.add_command("Show in File Manager", lambda chosen: reveal_path(state, chosen[0]))
        paths.add_command("Copy Path", partial(copy_paths, state), QKeySequence.StandardKey.Copy)
        state.overview_changed.connect(fill)
        state.library_changed.connect(fill)
        fill()

    def _include(self, folders: list[Path]) -> None:
        if library := self._state.library:
            for folder in folders:
                work = partial(library.roots.include, folder)
                self._state.jobs.start(Job("Indexing", work, self._announce, indexes=True))

    def _announce(self, report: IndexReport) -> None:
        self._state.announce(report, "The folder is included again.")
