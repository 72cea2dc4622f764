"""The lists of what the library leaves out: skipped, damaged and unread files, and excluded
folders."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QHeaderView, QMenu, QTableWidget, QTableWidgetItem, QWidget

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.desktop import copy_paths, reveal_path
from imagehash_app.gui.menus import add_command, add_menu
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import LEFT, Text, button, column, row
from imagehash_app.gui.widgets.path_list import PathList
from imagehash_app.records import IndexReport


class OtherFiles(QDialog):
    """How many files of each kind the library does not read."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Other Files")
        self._hint = Text("", "muted", wrap=True)
        self.table = QTableWidget(0, 2)
        self.table.setShowGrid(False)
        self.table.setTabKeyNavigation(False)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.verticalHeader().hide()
        self.table.setAccessibleName("Other Files")
        self.table.setHorizontalHeaderLabels(["Suffix", "Files"])
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(LEFT)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        close = button("Close")
        close.clicked.connect(self.reject)
        parts = (self._hint, self.table, row(None, close))
        column(*parts, on=self, margins=(16, 14, 16, 14), spacing=12, stretch=self.table)
        self.resize(380, 400)

    def show_counts(self, counts: dict[str, int]) -> None:
        unread = (
            "These kinds of file are in your folders but are not read, so no search finds them."
        )
        self._hint.setText(unread if counts else "Your folders hold no other kinds of file.")
        self.table.setRowCount(len(counts))
        for number, (suffix, count) in enumerate(counts.items()):
            self.table.setItem(number, 0, QTableWidgetItem(suffix or "No suffix"))
            self.table.setItem(number, 1, QTableWidgetItem(f"{count:,}"))

    def present(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()


class LeftOut(QObject):
    """Each list is made when it is first asked for, and then follows the library."""

    def __init__(self, state: AppState, menu: QMenu, parent: QWidget) -> None:
        super().__init__(state)
        self._state, self._parent = state, parent
        menu.addSeparator()
        menu = add_menu(menu, "Left &Out")
        add_command(menu, "&Excluded Folders…", lambda: self.excluded.present())
        add_command(menu, "S&kipped Files…", lambda: self.skipped.present())
        add_command(menu, "Dama&ged Files…", lambda: self.damaged.present())
        add_command(menu, "Ot&her Files…", lambda: self.others.present())

    @cached_property
    def skipped(self) -> PathList:
        hint = "These files could not be indexed. Each is tried again when it or the app changes."
        paths = PathList(self._parent, "Skipped Files", hint, "No files were skipped.", "Reason")

        def fill() -> None:
            overview = self._state.overview
            rows = overview.status.skipped if overview else ()
            paths.show_rows(rows, lambda file: file.path, lambda file: file.reason)

        self._equip(paths, fill)
        return paths

    @cached_property
    def damaged(self) -> PathList:
        hint = "These files are cut short or broken. Each was indexed from the part that is sound."
        paths = PathList(self._parent, "Damaged Files", hint, "No indexed file is damaged.")

        def fill() -> None:
            overview = self._state.overview
            files = list(overview.status.damaged) if overview else []
            files += [video.path for video in overview.status.unread_parts] if overview else []
            paths.show_rows(list(dict.fromkeys(files)), lambda path: path)

        self._equip(paths, fill)
        return paths

    @cached_property
    def others(self) -> OtherFiles:
        dialog = OtherFiles(self._parent)

        def fill() -> None:
            overview = self._state.overview
            dialog.show_counts(overview.status.passed_over if overview else {})

        self._follow(fill)
        return dialog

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
        self._follow(fill)

    def _follow(self, fill: Callable[[], None]) -> None:
        self._state.overview_changed.connect(fill)
        self._state.library_changed.connect(fill)
        fill()

    def _include(self, folders: list[Path]) -> None:
        if library := self._state.library:
            for folder in folders:
                work = partial(library.roots.include, folder)
                self._state.jobs.start(Job("Indexing", work, self._announce, indexes=True))

    def _announce(self, report: IndexReport) -> None:
        self._state.announce(report, "The folder is included again.")
