"""Renaming, merging and deleting a label of the sidebar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.labels.controller import quoted, reversal
from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import UndoStack
from imagehash_app.gui.widgets.dialogs import confirm
from imagehash_app.gui.widgets.naming import NameDialog, Outlook
from imagehash_app.gui.wording import counted
from imagehash_app.library.labels import Undo
from imagehash_app.library.labels.names import MAX_LABEL_LENGTH
from imagehash_app.text import identity

_UNTOUCHED = "Your folders and files are not changed."


class LabelRenaming(QObject):
    def __init__(self, state: AppState, menu: QMenu, tree: LibraryTree, undo: UndoStack) -> None:
        super().__init__(state)
        self._state, self._tree, self._undo = state, tree, undo
        self._awaited: tuple[str, str] | None = None
        """The label on show and its next name, until the sidebar has heard of that."""
        add_command(menu, "Restore &Folder and Keyword Names…", self._ask_to_restore)
        tree.label_menu_requested.connect(self._show_menu)
        tree.label_rename_requested.connect(self.ask_to_rename)
        tree.label_delete_requested.connect(self.ask_to_delete)
        state.overview_changed.connect(self._show_awaited)

    def ask_to_rename(self, label: str) -> None:
        def foresee(name: str) -> Outlook:
            if self._other(label, name):
                return Outlook("Merge", f"That label exists, so the two become one. {_UNTOUCHED}")
            return Outlook("Rename", _UNTOUCHED, name != label)

        self._ask(f"Rename {quoted([label])}", label, label, foresee)

    def ask_to_merge(self, label: str) -> None:
        def foresee(name: str) -> Outlook:
            if self._other(label, name):
                return Outlook("Merge", f"Its images get this label instead. {_UNTOUCHED}")
            return Outlook("Merge", "Type or choose one of your other labels.", False)

        self._ask(f"Merge {quoted([label])} into", label, "", foresee)

    def ask_to_delete(self, label: str) -> None:
        images = counted(self._counts().get(label, 0), self._state.noun)
        details = f"It comes off {images}. No image leaves the library. {_UNTOUCHED}"
        question = f"Delete the label {quoted([label])}?"
        confirm(self._tree, question, details, "Delete", partial(self._delete, label))

    def _show_menu(self, label: str, point: QPoint) -> None:
        menu = QMenu(self._tree)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setAccessibleName("Label")
        add_command(menu, "&Rename Label…", partial(self.ask_to_rename, label))
        add_command(menu, "&Merge Label into…", partial(self.ask_to_merge, label))
        add_command(menu, "&Delete Label…", partial(self.ask_to_delete, label))
        menu.popup(point)

    def _ask(self, heading: str, label: str, start: str, foresee: Callable[[str], Outlook]) -> None:
        others = [each for each in self._counts() if each != label]
        dialog = NameDialog(self._tree.window(), heading, start, foresee, MAX_LABEL_LENGTH, others)
        dialog.named.connect(partial(self._rename, label))
        dialog.open()

    def _counts(self) -> dict[str, int]:
        return self._state.overview.labels if self._state.overview else {}

    def _other(self, label: str, name: str) -> str | None:
        """The label, other than this one, that a name means."""
        alike = [
            each for each in self._counts() if each != label and identity(each) == identity(name)
        ]
        return name if name in alike else next(iter(alike), None)

    def _rename(self, label: str, name: str) -> None:
        other = self._other(label, name)
        name = other or name
        verb, done, link = ("Merge", "Merged", "into") if other else ("Rename", "Renamed", "to")
        change = f"{quoted([label])} {link} {quoted([name])}"

        def finish(_: Undo) -> None:
            self._state.informed.emit(f"{done} {change}.")

        def follow(applied: bool) -> None:
            old, new = (label, name) if applied else (name, label)
            is_shown = self._state.search.condition.value("label") == old and (applied or not other)
            self._awaited = (old, new) if is_shown else None

        if library := self._state.library:
            work, undo = partial(library.labels.rename, label, name), partial(reversal, library)
            self._undo.perform(f"{verb} {change}", work, undo, finish, follow)

    def _show_awaited(self) -> None:
        if self._awaited and self._awaited[0] not in self._counts():
            (_, label), self._awaited = self._awaited, None
            if label in self._counts():
                self._state.set_condition(self._state.search.condition.with_values(label=label))

    def _delete(self, label: str) -> None:
        def finish(token: Undo) -> None:
            images = counted(token.images, self._state.noun)
            self._state.informed.emit(f"Took {quoted([label])} off {images}.")

        if library := self._state.library:
            work, undo = partial(library.labels.delete, label), partial(reversal, library)
            self._undo.perform(f"Delete Label {quoted([label])}", work, undo, finish)

    def _ask_to_restore(self) -> None:
        if library := self._state.library:
            self._state.edits.submit(library.labels.renamed, self._confirm_restoring)

    def _confirm_restoring(self, renamed: dict[str, str | None]) -> None:
        if not renamed:
            self._state.informed.emit("No folder’s or keyword’s label was renamed or deleted.")
            return
        question = f"Bring back {counted(len(renamed), 'label')} that you renamed or deleted?"
        details = f"Folders and keywords will give {quoted(list(renamed)[:3])}"
        details += " and the others again." if len(renamed) > 3 else " again."
        confirm(self._tree, question, details, "Restore", self._restore)

    def _restore(self) -> None:
        if library := self._state.library:
            rescan = partial(library.roots.index, [])  # It reads the keywords again.
            job = Job("Restoring labels", rescan, lambda _: None, indexes=True)
            self._state.edits.submit(
                library.labels.forget_renames, lambda _: self._state.jobs.start(job)
            )
