"""Moving duplicates to the trash and back. The work runs on the edit thread."""

import logging
import os
import threading
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from imagehash_app.errors import AppError
from imagehash_app.gui import desktop
from imagehash_app.gui.background.jobs import explain
from imagehash_app.gui.duplicates.review import Case
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import Step, UndoStack
from imagehash_app.gui.wording import as_text, counted, size_text
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.duplicates.trash import Trashed
from imagehash_app.records import ImageInfo

_FILES_BETWEEN_REPORTS = 20
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Move:
    case: Case
    image: ImageInfo
    keeper: ImageInfo
    trashed: Trashed | None = None


@dataclass
class _Outcome:
    gone: list[_Move] = field(default_factory=list)
    refused: dict[_Move, str] = field(default_factory=dict)
    back: dict[_Move, ImageInfo] = field(default_factory=dict)


class TrashController(QObject):
    """A case changes only once its files have truly moved."""

    changed = Signal(object)
    """The cases whose files went, were refused or came back."""
    progressed = Signal(int, int)
    """Files done, and files in all. Both are 0 at the end."""
    _ended = Signal(object)

    def __init__(self, state: AppState, undo_stack: UndoStack) -> None:
        super().__init__(state)
        self._state, self._undo_stack = state, undo_stack
        self._stop = threading.Event()
        self._ended.connect(self._record)

    def trash(self, cases: list[Case]) -> None:
        moves = [
            _Move(case, image, case.twin_of(image) or case.keeper)
            for case in cases
            for image in case.doomed
        ]
        if moves and (library := self._state.library):
            self._undo_stack.perform(
                "Move to Trash",
                partial(self._move, library, moves),
                lambda gone: partial(self._restore, library, gone) if gone else None,
            )

    def stop(self) -> None:
        """After the file in hand. What has gone by then can be undone."""
        self._stop.set()

    def _move(self, library: AppLibrary, moves: list[_Move]) -> list[_Move]:
        outcome = _Outcome()
        self._stop.clear()
        for done, move in enumerate(moves):
            if self._stop.is_set():
                break
            if done and done % _FILES_BETWEEN_REPORTS == 0:
                self.progressed.emit(done, len(moves))
            try:
                move.trashed = library.trash.move(move.image, move.keeper, desktop.move_to_trash)
                outcome.gone.append(move)
            except Exception as error:  # Whatever it is, the files before it must stay undoable.
                _log.exception("%s was not moved to the trash", move.image.path)
                outcome.refused[move] = as_text(str(error) or type(error).__name__)
        self._ended.emit(outcome)
        return outcome.gone

    def _move_again(self, library: AppLibrary, moves: list[_Move]) -> Step:
        return partial(self._restore, library, self._move(library, moves))

    def _restore(self, library: AppLibrary, moves: list[_Move]) -> Step:
        outcome, problems = _Outcome(), []
        for move in reversed(moves):  # Last first, since each gave its labels to the keeper.
            try:
                if move.trashed:
                    back, move.trashed = library.trash.restore(move.trashed), None
                    # The library knows no modification time until the next scan.
                    outcome.back[move] = replace(back or move.image, date=move.image.date)
            except Exception as error:  # Whatever it is, the other files must still come back.
                problems.append(explain(error))
                # Undo can be tried again, but a file that left the trash must not block it.
                if move.trashed and not os.path.lexists(move.trashed.in_trash or ""):
                    move.trashed = None
        self._ended.emit(outcome)
        if problems:
            raise AppError(f"{counted(len(problems), 'file')} could not be put back. {problems[0]}")
        return partial(self._move_again, library, moves)

    def _record(self, outcome: _Outcome) -> None:
        restored: dict[Case, dict[Path, ImageInfo]] = defaultdict(dict)
        for move, image in outcome.back.items():
            restored[move.case][move.image.path] = image
        for case, images in restored.items():
            case.take_back(images)
        for move in outcome.gone:
            move.case.lose(move.image.path, move.keeper)
        for move, reason in outcome.refused.items():
            move.case.refusals[move.image.path] = reason
        moves = [*outcome.refused, *outcome.gone, *outcome.back]
        self.progressed.emit(0, 0)
        self.changed.emit(list(dict.fromkeys(move.case for move in moves)))
        self._announce(outcome)

    def _announce(self, outcome: _Outcome) -> None:
        news = []
        if outcome.gone:
            size = size_text(sum(move.image.size for move in outcome.gone))
            news.append(f"{counted(len(outcome.gone), 'file')} ({size}) moved to the trash.")
        if outcome.refused:
            news.append(f"{counted(len(outcome.refused), 'file')} could not be moved.")
        if news:
            self._state.informed.emit(" ".join(news))
