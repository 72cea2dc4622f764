"""Labelling the selected images, and undoing any change of labels."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property, partial

from PySide6.QtCore import QObject

from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.labels.popup import LabelPopup
from imagehash_app.gui.menus import Menus, add_command, add_menu, menu_text
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import Step, UndoStack
from imagehash_app.gui.widgets.pages import Pages
from imagehash_app.gui.wording import counted
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.labels import Undo

_LONGEST_NAME = 32


class LabelController(QObject):
    def __init__(
        self, state: AppState, menus: Menus, images: ActiveList, pages: Pages, undo: UndoStack
    ) -> None:
        super().__init__(state)
        self._state, self._list, self._pages, self._undo = state, images, pages, undo
        self._ids: list[int] = []
        """What the pop-up was opened on. An edit may take these out of a filtered grid."""
        self._last_added: list[str] = []
        menu = add_menu(menus.image, "La&bel")
        self._edit = add_command(menu, "La&bel Selection…", self.show_popup, "L")
        self._repeat = add_command(menu, "Add Last Label A&gain", self.repeat, "Shift+L")
        self._reset = add_command(menu, "&Reset to Derived Labels", self.reset)
        self._reset.setToolTip("Drop your own labels from the selection, for folders and keywords")
        menus.of_picture.add(menu.menuAction(), self._edit, self._repeat, self._reset)
        self._list.current_changed.connect(self._enable)
        self._list.selection_changed.connect(self._enable)
        self._state.results_changed.connect(self._enable)
        self._state.library_changed.connect(lambda: self._remember([]))
        self._enable()

    @cached_property
    def popup(self) -> LabelPopup:
        popup = LabelPopup(self._pages)
        popup.added.connect(self._add_from_popup)
        popup.removed.connect(self._remove)
        self._state.library_changed.connect(popup.hide)
        return popup

    def show_popup(self) -> None:
        library, overview = self._state.library, self._state.overview
        self._ids = self._list.chosen_ids()
        if library and overview and self._ids:
            # The overview may not yet hold a label that was made a moment ago.
            known = dict.fromkeys(self._last_added, 0) | overview.labels
            self.popup.present(len(self._ids), known, self._pages, self._state.noun)
            tally = partial(_tally, library, self._ids, self._state.edits.barrier())
            self._state.reader.ask("selection-labels", tally, self.popup.show_held)

    def repeat(self) -> None:
        self._add(self._list.chosen_ids(), self._last_added)

    def reset(self) -> None:
        ids = self._list.chosen_ids()
        self._perform(
            "Reset Labels", "Reset the labels of", lambda library: library.labels.reset(ids)
        )

    def _add_from_popup(self, label: str) -> None:
        self._add(self._ids, [label])
        self._remember(self.popup.labels_added())

    def _add(self, ids: list[int], labels: list[str]) -> None:
        self._perform(
            f"Add {quoted(labels)}",
            f"Added {quoted(labels)} to",
            lambda library: library.labels.edit(ids, add=labels),
        )

    def _remove(self, label: str) -> None:
        ids = self._ids
        self._perform(
            f"Remove {quoted([label])}",
            f"Removed {quoted([label])} from",
            lambda library: library.labels.edit(ids, remove=[label]),
        )
        if label in self._last_added:
            self._remember(self.popup.labels_added() or self._last_added)

    def _perform(self, name: str, news: str, work: Callable[[AppLibrary], Undo]) -> None:
        def announce(token: Undo) -> None:
            self._state.informed.emit(f"{news} {counted(token.images, self._state.noun)}.")

        if library := self._state.library:
            undo = partial(reversal, library)
            self._undo.perform(name, partial(work, library), undo, announce)

    def _remember(self, labels: list[str]) -> None:
        self._last_added = labels
        self._enable()

    def _enable(self) -> None:
        has_selection = self._list.current_id() is not None
        self._edit.setEnabled(has_selection)
        self._reset.setEnabled(has_selection)
        self._repeat.setEnabled(has_selection and bool(self._last_added))
        self._repeat.setText(f"Add {menu_text(quoted(self._last_added)) or 'Last Label'} A&gain")


def _tally(library: AppLibrary, ids: list[int], await_edits: Callable[[], None]) -> Counter[str]:
    await_edits()
    return Counter(label for info in library.images.info(ids) for label in info.labels)


def reversal(library: AppLibrary, token: Undo) -> Step | None:
    return _step(library, token) if token.images else None


def _step(library: AppLibrary, token: Undo) -> Step:
    return lambda: _step(library, library.labels.undo(token))


def quoted(labels: Iterable[str]) -> str:
    """Labels as they stand in a menu or a sentence."""
    return ", ".join(
        f"“{label}”" if len(label) <= _LONGEST_NAME else f"“{label[:_LONGEST_NAME]}…”"
        for label in labels
    )
