"""Edit > Undo and Redo, for any feature that can say how to take its change back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from imagehash_app.gui.menus import add_command, menu_text
from imagehash_app.gui.state import AppState
from imagehash_app.gui.wording import plain_tooltip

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
class _Visit:
    """A stay on a page that has its own Undo button, for as long as it shows the same things."""

    page: QObject


@dataclass(eq=False)
class UndoEntry:
    """Only the edit thread sets ``step`` and ``is_written``. The stack may be ahead of it."""

    name: str
    follow: Callable[[bool], None]
    visit: _Visit | None
    is_stored: bool = True
    """False for one that only the window knows of, such as a mark. ``follow`` then does it all."""
    step: Step | None = None
    is_written: bool = False

    def write(self, applied: bool) -> None:
        if self.step and self.is_written != applied:
            self.step, self.is_written = self.step(), applied


class UndoStack(QObject):
    """The stack moves at once, so that Undo works on a change that is still being written.

    A review page hides the rest of the window, so there Undo stops at what was done elsewhere.
    """

    def __init__(self, state: AppState, menu: QMenu) -> None:
        super().__init__(state)
        self._state, self._edits = state, state.edits
        self._done: list[UndoEntry] = []
        self._undone: list[UndoEntry] = []
        self._visit: _Visit | None = None
        self._buttons: list[QPushButton] = []
        keys = QKeySequence.StandardKey
        self.undo_action = add_command(menu, "&Undo", self.undo, keys.Undo)
        self.redo_action = add_command(menu, "&Redo", self.redo, "Ctrl+Shift+Z", keys.Redo)
        menu.addSeparator()
        state.library_changed.connect(self.clear)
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
        change = UndoEntry(name, follow, self._visit)

        def first_time() -> _Result:
            result = work()
            change.step, change.is_written = reversal(result), True
            return result

        def finish(result: Any) -> None:
            if change.step is None:
                self.forget(change)
            done(result)

        self._push(change)
        self._edits.submit(first_time, finish, partial(self._recover, change))
        self._name_commands()
        follow(True)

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

    def note(self, name: str, follow: Callable[[bool], None]) -> UndoEntry:
        """Record a change that the caller makes in the window alone. ``follow`` takes it back
        (False) or makes it again (True). One made on a review page lasts only for that visit."""
        self._push(change := UndoEntry(name, follow, self._visit, is_stored=False))
        self._name_commands()
        return change

    def rename(self, change: UndoEntry, name: str) -> None:
        change.name = name
        self._name_commands()

    def forget(self, *changes: UndoEntry) -> None:
        for stack in (self._done, self._undone):
            stack[:] = [each for each in stack if each not in changes]
        self._name_commands()

    def attach(self, page: QWidget, button: QPushButton) -> None:
        """Give a review page its own Undo button, for the changes that can be seen there."""
        self._buttons.append(button)
        button.clicked.connect(self.undo_action.trigger)
        page.installEventFilter(self)
        self._name_commands()

    def renew_visit(self, page: QWidget) -> None:
        """The page has been filled afresh, and no longer shows what was done on it."""
        if self._visit and self._visit.page is page:
            self._turn_to(page)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not event.spontaneous():  # As when the window is minimised.
            if event.type() == QEvent.Type.Show:
                self._turn_to(watched)
            elif event.type() == QEvent.Type.Hide and self._visit and self._visit.page is watched:
                self._turn_to(None)
        return False

    def undo(self) -> None:
        self._move(self._done, self._undone, "Undone")

    def redo(self) -> None:
        self._move(self._undone, self._done, "Redone")

    def _push(self, change: UndoEntry) -> None:
        self._done = [*self._done[1 - _DEPTH :], change]
        self._undone.clear()

    def _turn_to(self, page: QObject | None) -> None:
        self._visit = None if page is None else _Visit(page)
        changes = (*self._done, *self._undone)
        self.forget(*(each for each in changes if each.visit and not each.is_stored))

    def _next_in(self, stack: list[UndoEntry]) -> UndoEntry | None:
        if not stack:
            return None
        made, now = stack[-1].visit, self._visit
        return stack[-1] if now is None or (made and made.page is now.page) else None

    def _move(self, source: list[UndoEntry], target: list[UndoEntry], verb: str) -> None:
        if not self._next_in(source):
            return
        target.append(change := source.pop())
        applied = target is self._done

        def finish(_: object = None) -> None:
            if not change.is_stored:
                change.follow(applied)
            self._state.informed.emit(f"{verb}: {change.name}.")

        if change.is_stored:
            self._edits.submit(
                partial(change.write, applied), finish, partial(self._recover, change)
            )
            change.follow(applied)
        elif self._edits.is_busy():  # A former keeper must be back from the trash first.
            self._edits.submit(lambda: None, finish)
        else:
            finish()
        self._name_commands()

    def _recover(self, change: UndoEntry) -> None:
        """After a failed write, move the change to the stack that matches the library."""
        seemed_applied = change in self._done
        if not seemed_applied and change not in self._undone:
            return
        self.forget(change)
        if change.step:
            (self._done if change.is_written else self._undone).append(change)
        if seemed_applied != change.is_written:
            change.follow(change.is_written)
        self._name_commands()

    def clear(self) -> None:
        self._done.clear()
        self._undone.clear()
        self._name_commands()

    def _name_commands(self) -> None:
        last = self._next_in(self._done)
        for action, verb, change in (
            (self.undo_action, "&Undo", last),
            (self.redo_action, "&Redo", self._next_in(self._undone)),
        ):
            action.setEnabled(change is not None)
            action.setText(f"{verb} {menu_text(change.name)}" if change else verb)
        name = last.name if last and last.visit and last.visit is self._visit else ""
        whole = f"Undo {name}".strip()
        for button in self._buttons:
            button.setEnabled(bool(name))
            button.setText(menu_text(whole.partition("“")[0]))  # The user's text may be any length.
            button.setAccessibleName(whole)
            button.setToolTip(plain_tooltip(whole) if name else "Nothing to undo on this page")
