"""Commands on a whole collection: naming, deleting and exporting it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from imagehash_app.gui.collections.edits import CollectionEdits, quoted
from imagehash_app.gui.export.controller import ExportController
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.dialogs import confirm
from imagehash_app.gui.widgets.naming import NameDialog, Outlook
from imagehash_app.gui.wording import counted
from imagehash_app.library.collections.names import MAX_NAME_LENGTH
from imagehash_app.records import CollectionInfo
from imagehash_app.text import identity

_Command = Callable[[CollectionInfo], None]


def named(state: AppState, name: str | None) -> CollectionInfo | None:
    known = state.overview.collections if state.overview and name else []
    return next((each for each in known if name and identity(each.name) == identity(name)), None)


class CollectionCommands(QObject):
    def __init__(
        self, state: AppState, window: QWidget, edits: CollectionEdits, exports: ExportController
    ) -> None:
        super().__init__(state)
        self._state, self._window, self._edits, self._exports = state, window, edits, exports

    def fill(self, menu: QMenu, target: Callable[[], CollectionInfo | None]) -> Callable[[], None]:
        """Add the commands to a menu. Call the result whenever ``target`` may have changed."""

        def add(text: str, run: _Command) -> QAction:
            return add_command(menu, text, lambda: run(chosen) if (chosen := target()) else None)

        always = [add("&Rename…", self.rename), add("&Delete…", self.delete)]
        menu.addSeparator()
        with_images = [
            add("&Copy to Folder…", self.copy_to_folder),
            add("Contact &Sheet…", self.make_sheet),
            add("&List as CSV or JSON…", self.list_images),
            menu.addSeparator(),
            add("Cl&ear", lambda chosen: self._edits.clear(chosen.name)),
        ]
        forget = add("&Forget Missing Images", lambda it: self._edits.forget_missing(it.name))

        def enable() -> None:
            chosen = target()
            for command in always:
                command.setEnabled(chosen is not None)
            for command in with_images:
                command.setEnabled(bool(chosen and chosen.images))
            forget.setVisible(bool(chosen and chosen.missing))

        enable()
        return enable

    def create(self, ids: Sequence[int] = ()) -> None:
        note = (
            f"It starts with {counted(len(ids), self._state.noun)}. No file is moved or copied."
            if ids
            else "Drag images onto it in the sidebar. No file is moved or copied."
        )
        self._ask(
            "New collection", None, Outlook("Create", note), partial(self._edits.create, ids=ids)
        )

    def rename(self, chosen: CollectionInfo) -> None:
        def use(name: str) -> None:
            if name != chosen.name:
                self._edits.rename(chosen.name, name)

        self._ask(f"Rename {quoted(chosen.name)}", chosen, Outlook("Rename"), use)

    def delete(self, chosen: CollectionInfo) -> None:
        go_ahead = partial(self._edits.delete, chosen.name)
        if chosen.images or chosen.missing:
            question = f"Delete the collection {quoted(chosen.name)}?"
            details = "Its images stay in the library, and no file is touched."
            confirm(self._window, question, details, "Delete", go_ahead)
        else:
            go_ahead()

    def copy_to_folder(self, chosen: CollectionInfo) -> None:
        def go_ahead() -> None:
            copy = partial(self._exports.copy_to_folder, numbered=in_order.isChecked())
            self._with_ids(chosen, copy)

        in_order = QCheckBox("&Number the names, to keep this order")
        question = f"Copy the files of {quoted(chosen.name)} to a folder?"
        details = "Their sidecars are copied too, and no file is replaced."
        confirm(self._window, question, details, "Choose Folder", go_ahead).setCheckBox(in_order)

    def make_sheet(self, chosen: CollectionInfo) -> None:
        self._with_ids(chosen, partial(self._exports.make_sheet, name=chosen.name))

    def list_images(self, chosen: CollectionInfo) -> None:
        self._with_ids(chosen, partial(self._exports.list_images, chosen.name))

    def _with_ids(self, chosen: CollectionInfo, use: Callable[[list[int]], None]) -> None:
        if library := self._state.library:
            written = self._state.edits.barrier()

            def read() -> list[int]:
                written()
                return library.collections.ids(chosen.name)

            self._state.reader.ask("collection", read, use)

    def _ask(
        self, heading: str, own: CollectionInfo | None, usual: Outlook, use: Callable[[str], None]
    ) -> None:
        def foresee(name: str) -> Outlook:
            if (holder := named(self._state, name)) and not (own and holder.id == own.id):
                return Outlook(usual.verb, "Another collection has this name.", is_allowed=False)
            return usual

        name = " ".join(own.name.split()) if own else ""
        dialog = NameDialog(self._window, heading, name, foresee, MAX_NAME_LENGTH)
        dialog.named.connect(use)
        dialog.open()
