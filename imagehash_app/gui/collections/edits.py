"""Every change to a collection: written as an edit, announced, and named for Undo."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject

from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import Step, UndoStack
from imagehash_app.gui.wording import counted
from imagehash_app.library.collections import CollectionChange, Collections

_LONGEST_QUOTED = 40


def quoted(name: str) -> str:
    """On one line, and short enough for a menu."""
    line = " ".join(name.split())
    return f"“{line[:_LONGEST_QUOTED]}…”" if len(line) > _LONGEST_QUOTED else f"“{line}”"


class CollectionEdits(QObject):
    def __init__(self, state: AppState, undo: UndoStack) -> None:
        super().__init__(state)
        self._state, self._undo = state, undo

    def create(self, name: str, ids: Sequence[int]) -> None:
        held = f" with {counted(len(ids), self._state.noun)}" if ids else ""
        news = f"Made the collection {quoted(name)}{held}."
        self._perform(f"New Collection {quoted(name)}", lambda c: c.edit(name, ids), lambda _: news)

    def add(self, name: str, ids: Sequence[int]) -> None:
        self._perform(
            f"Add to {quoted(name)}",
            lambda collections: collections.edit(name, ids),
            lambda change: _additions(name, change.added, len(ids), self._state.noun),
        )

    def add_files(self, name: str, paths: Sequence[Path]) -> None:
        """Those that are in the library."""

        def add(ids: list[int]) -> None:
            if ids:
                self.add(name, ids)
            if strangers := len(paths) - len(ids):
                self._state.warned.emit(
                    f"{counted(strangers, 'file')} could not be added to {quoted(name)}: only "
                    "images in the library can be. File > Add Folder brings others in."
                )

        if library := self._state.library:
            self._state.edits.submit(lambda: library.collections.ids_at(paths), add)

    def remove(self, name: str, ids: Sequence[int]) -> None:
        self._perform(
            f"Remove from {quoted(name)}",
            lambda collections: collections.edit(name, remove=ids),
            lambda change: (
                f"Took {counted(change.removed, self._state.noun)} out of {quoted(name)}."
            ),
        )

    def place(self, name: str, ids: Sequence[int], before: int | None) -> None:
        self._perform(f"Reorder {quoted(name)}", lambda c: c.place(name, ids, before))

    def insert(self, name: str, ids: Sequence[int], before: int | None) -> None:
        self._perform(
            f"Add to {quoted(name)}",
            lambda collections: collections.place(name, ids, before),
            lambda change: _additions(name, change.added, len(ids), self._state.noun),
        )

    def shift(self, name: str, ids: Sequence[int], step: int, among: Sequence[int]) -> None:
        self._perform(f"Reorder {quoted(name)}", lambda c: c.shift(name, ids, step, among))

    def rename(self, name: str, new_name: str) -> None:
        news = f"Renamed {quoted(name)} to {quoted(new_name)}."
        self._perform(f"Rename {quoted(name)}", lambda c: c.rename(name, new_name), lambda _: news)

    def delete(self, name: str) -> None:
        news = f"Deleted {quoted(name)}. No file was touched."
        self._perform(f"Delete {quoted(name)}", lambda c: c.delete(name), lambda _: news)

    def clear(self, name: str) -> None:
        news = f"Emptied {quoted(name)}. No file was touched."
        self._perform(f"Clear {quoted(name)}", lambda c: c.clear(name), lambda _: news)

    def forget_missing(self, name: str) -> None:
        self._perform(
            f"Forget Missing Images of {quoted(name)}",
            lambda collections: collections.forget_missing(name),
            lambda change: f"Forgot {counted(change.removed, 'missing image')}.",
        )

    def _perform(
        self,
        title: str,
        work: Callable[[Collections], CollectionChange],
        news: Callable[[CollectionChange], str] | None = None,
    ) -> None:
        def announce(change: CollectionChange) -> None:
            if news:
                self._state.informed.emit(news(change))

        if library := self._state.library:
            collections = library.collections
            self._undo.perform(
                title,
                lambda: work(collections),
                lambda change: _undoing(collections, change) if change else None,
                announce,
            )


def _undoing(collections: Collections, change: CollectionChange) -> Step:
    return lambda: _undoing(collections, collections.undo(change))


def _additions(name: str, added: int, offered: int, kind: str) -> str:
    if not added:
        return f"Already in {quoted(name)}."
    rest = f"; {offered - added:,} already there" if added < offered else ""
    return f"Added {counted(added, kind)} to {quoted(name)}{rest}."
