"""The list of what the app has moved to the trash, from which it can be put back at any time."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from imagehash_app.gui.menus import add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.path_list import PathList
from imagehash_app.gui.wording import counted, display_name
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.duplicates.trash import Trashed


class TrashList(QObject):
    def __init__(self, state: AppState, menu: QMenu, parent: QWidget) -> None:
        super().__init__(state)
        self._state = state
        self._records: list[Trashed] = []
        hint = "These can be put back for as long as they are in the system’s trash."
        self.dialog = PathList(
            parent,
            "Moved to the Trash",
            hint,
            "Nothing is in the trash.",
            "When, and what was kept",
        )
        self.dialog.add_command("Put back", self._put_back)
        add_command(menu, "Moved to the Trash…", self.present)
        state.library_changed.connect(self.dialog.hide)

    def present(self) -> None:
        if library := self._state.library:
            self._state.reader.ask("trash", partial(_still_in_the_trash, library), self._show)

    def _show(self, records: list[Trashed]) -> None:
        self._records = records
        self.dialog.show_rows(records, lambda each: each.path, _note)
        self.dialog.present()

    def _put_back(self, paths: list[Path]) -> None:
        def finish(restored: list[object]) -> None:
            self._state.informed.emit(f"{counted(len(restored), 'file')} put back.")
            self.present()

        # Of two that had one name, only the later can have it again.
        latest = {each.path: each for each in reversed(self._records)}
        if library := self._state.library:
            chosen = [latest[path] for path in dict.fromkeys(paths)]
            self._state.edits.submit(
                lambda: list(map(library.trash.restore, chosen)), finish, self.present
            )


def _still_in_the_trash(library: AppLibrary) -> list[Trashed]:
    return [each for each in library.trash.records() if each.in_trash]


def _note(record: Trashed) -> str:
    when = f"{record.time.day} {record.time:%b %Y, %H:%M}"
    keeper = record.keeper and Path(*record.keeper.parts[-2:])
    return f"{when} · kept {display_name(keeper)}" if keeper else when
