"""Edit > Undo and Redo, for any feature that can say how to take its change back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton

from imagehash_app.gui.menus import add_command, menu_text
from imagehash_app.gui.state import AppState

Step: TypeAlias = Callable[[], "Step"]
"""Changes something, off the GUI thread, and returns the step that takes the change back."""
_Result = TypeVar("_Result")
_DEPTH = 1000


def alternate(first: Callable[[], object], second: Callable[[], object]) -> Step:
    """The step for two calls that take each other back."""

    def step() -> Step:
        first()
        return alternate(second, first)

    return step


@dataclass(eq=False)
class _Change:
    """Only the edit thread sets ``step`` and ``is_written``. The stack may be ahead of it."""

    name: str
    follow: Callable[[bool], None]
    step: Step | None = None
    is_written: bool = False

    def write(self, applied: bool) -> None:
        if self.step and self.is_written != applied:
            self.step, self.is_written = self.step(), applied


class UndoStack(QObject):
    """The stack moves at once, so that Undo works on a change that is still being written."""

    def __init__(self, state: AppState, menu: QMenu) -> None:
        super().__init__(state)
        self._state, self._edits = state, state.edits
        self._done: list[_Change] = []
        self._undone: list[_Change] = []
        keys = QKeySequence.StandardKey
        self.undo_action = add_command(menu, "&Undo", self.undo, keys.Undo)
        self.redo_action = add_command(menu, "&Redo", self.redo, "Ctrl+Shift+Z", keys.Redo)
        menu.addSeparator()
        state.library_changed.connect(self._clear)
        self._name_commands()

    def perform(
        self,
        name: str,
        work: Callable[[], _Result],
        reversal: Callable[[_Result], Step | None],
        done: Callable[[_Result], None] = lambda result: None,
        follow: Callable[[bool], None] = lambda applied: None,
    ) -> None:
        """Run ``work`` as an edit. ``reversal`` turns its result into the step that undoes it, or
        None if nothing changed. ``follow`` hears at once whenever the change is made (True) and
        when it is undone or fails (False)."""
        change = _Change(name, follow)

        def first_time() -> _Result:
            result = work()
            change.step, change.is_written = reversal(result), True
            return result

        def finish(result: Any) -> None:
            if change.step is None:
                self._forget(change)
            done(result)

        self._done = [*self._done[1 - _DEPTH :], change]
        self._undone.clear()
        self._edits.submit(first_time, finish, partial(self._recover, change))
        self._moved(change, applied=True)

    def perform_pair(
        self,
        name: str,
        do: Callable[[], object],
        undo: Callable[[], object],
        news: str = "",
        follow: Callable[[bool], None] = lambda applied: None,
    ) -> None:
        """``perform``, for two calls that take each other back. ``news`` is told on success."""
        tell = self._state.informed.emit if news else lambda _: None
        self.perform(name, do, lambda _: alternate(undo, do), lambda _: tell(news), follow)

    def attach(self, button: QPushButton) -> None:
        """Make a page's own Undo button do as the menu's command does."""
        button.clicked.connect(self.undo_action.trigger)
        button.setEnabled(False)
        self.undo_action.enabledChanged.connect(button.setEnabled)

    def undo(self) -> None:
        self._move(self._done, self._undone, "Undone")

    def redo(self) -> None:
        self._move(self._undone, self._done, "Redone")

    def _move(self, source: list[_Change], target: list[_Change], verb: str) -> None:
        if not source:
            return
        target.append(change := source.pop())
        applied = target is self._done
        self._edits.submit(
            partial(change.write, applied),
            lambda _: self._state.informed.emit(f"{verb}: {change.name}."),
            partial(self._recover, change),
        )
        self._moved(change, applied)

    def _recover(self, change: _Change) -> None:
        """After a failed write, move the change to the stack that matches the library."""
        seemed_applied = change in self._done
        if not seemed_applied and change not in self._undone:
            return
        self._forget(change)
        if change.step:
            (self._done if change.is_written else self._undone).append(change)
        if seemed_applied != change.is_written:
            change.follow(change.is_written)
        self._name_commands()

    def _moved(self, change: _Change, applied: bool) -> None:
        self._name_commands()
        change.follow(applied)

    def _forget(self, change: _Change) -> None:
        for changes in (self._done, self._undone):
            if change in changes:
                changes.remove(change)
        self._name_commands()

    def _clear(self) -> None:
        self._done.clear()
        self._undone.clear()
        self._name_commands()

    def _name_commands(self) -> None:
        for action, verb, changes in (
            (self.undo_action, "&Undo", self._done),
            (self.redo_action, "&Redo", self._undone),
        ):
            action.setEnabled(bool(changes))
            action.setText(f"{verb} {menu_text(changes[-1].name)}" if changes else verb)
