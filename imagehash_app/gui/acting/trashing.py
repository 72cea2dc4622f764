"""Moving the chosen images to the trash, after asking, and back with Undo."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from imagehash_app.errors import AppError
from imagehash_app.gui import desktop
from imagehash_app.gui.background.jobs import Job, JobQueue, explain
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import Step, UndoStack
from imagehash_app.gui.widgets.dialogs import confirm
from imagehash_app.gui.widgets.path_list import PathList
from imagehash_app.gui.wording import counted, file_name, size_text
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.duplicates.trash import Trashed
from imagehash_app.progress import Cancelled, Progress, ProgressCallback, ignore_progress
from imagehash_app.records import ImageInfo, Skipped


@dataclass
class _Outcome:
    gone: list[tuple[ImageInfo, Trashed]] = field(default_factory=list)
    refused: list[Skipped] = field(default_factory=list)


class TrashCommand(QObject):
    """It runs as a job, which shows progress and can be stopped. What has gone can be undone."""

    _redone = Signal(object)

    def __init__(
        self, state: AppState, window: QWidget, images: ActiveList, undo: UndoStack, jobs: JobQueue
    ) -> None:
        super().__init__(state)
        self._state, self._window, self._list = state, window, images
        self._undo, self._jobs = undo, jobs
        self._redone.connect(self._show_refusals, Qt.ConnectionType.QueuedConnection)

    @cached_property
    def refusals(self) -> PathList:
        hint = "These files were left where they are."
        return PathList(self._window, "Files Not Moved to the Trash", hint, "", "Reason")

    def ask(self, ids: Sequence[int]) -> None:
        if library := self._state.library:
            written = self._state.edits.barrier()

            def read() -> list[ImageInfo]:
                written()
                return list(library.images.each(library.tiles.with_raws(ids)))

            self._state.reader.ask("trashing", read, partial(self._confirm, library, len(ids)))

    def _confirm(self, library: AppLibrary, tiles: int, images: list[ImageInfo]) -> None:
        if images:
            work, done = partial(_move, library, images), partial(self._finish, library)
            start = partial(self._jobs.start, Job("Moving to the trash", work, done))
            confirm(self._window, *_question(images, tiles), "Move to Trash", start)

    def _finish(self, library: AppLibrary, outcome: _Outcome) -> None:
        if library is not self._state.library:
            return
        if images := [image for image, _ in outcome.gone]:
            self._list.step_past([image.id for image in images])
            step = partial(self._restore, library, outcome)
            self._undo.perform("Move to Trash", lambda: None, lambda _: step)
            self._state.informed.emit(f"{_amount(images)} moved to the trash.")
        self._show_refusals(outcome.refused)

    def _show_refusals(self, refused: list[Skipped]) -> None:
        if len(refused) == 1:
            self._state.warned.emit(f"“{file_name(refused[0].path)}” stays. {refused[0].reason}")
        elif refused:
            self.refusals.show_rows(refused, lambda row: row.path, lambda row: row.reason)
            self.refusals.present()

    def _restore(self, library: AppLibrary, outcome: _Outcome) -> Step:
        """If it fails, Undo can be tried again for the files that are still in the trash."""
        problems, records = [], {each.id: each for each in library.trash.records()}
        for _, gone in reversed(outcome.gone):  # A shared sidecar went with its last picture.
            try:
                if gone.id in records:
                    library.trash.restore(gone)
            except Exception as error:  # Whatever it is, the other files must still come back.
                problems.append(explain(error))
                if records[gone.id].in_trash is None:  # It must not block Undo for ever.
                    outcome.gone = [each for each in outcome.gone if each[1] is not gone]
        if problems:
            raise AppError(f"{counted(len(problems), 'file')} could not be put back. {problems[0]}")
        return partial(self._move_again, library, [image for image, _ in outcome.gone])

    def _move_again(self, library: AppLibrary, images: list[ImageInfo]) -> Step:
        outcome = _move(library, images, ignore_progress)
        self._redone.emit(outcome.refused)
        return partial(self._restore, library, outcome)


def _move(library: AppLibrary, images: list[ImageInfo], progress: ProgressCallback) -> _Outcome:
    outcome = _Outcome()
    with suppress(Cancelled):
        for done, image in enumerate(images):
            progress(Progress("Moving to the trash", done, len(images)))
            try:
                outcome.gone.append((image, library.trash.move(image, None, desktop.move_to_trash)))
            except Exception as error:  # Whatever it is, the files before it must stay undoable.
                outcome.refused.append(Skipped(image.path, explain(error)))
    return outcome


def _amount(images: list[ImageInfo]) -> str:
    return f"{counted(len(images), 'file')} ({size_text(sum(each.size for each in images))})"


def _question(images: list[ImageInfo], tiles: int) -> tuple[str, str]:
    is_one = len(images) == 1
    what = f"“{file_name(images[0].path)}”" if is_one else _amount(images)
    details = (
        f"Any sidecar or Live Photo video goes with {'it' if is_one else 'its picture'}. "
        "Undo, or File > Moved to the Trash, puts everything back until the trash is emptied."
    )
    if (raws := len(images) - tiles) > 0:
        details = f"That includes {counted(raws, 'RAW file')} behind a JPEG. {details}"
    if favourites := sum(each.is_favourite for each in images):
        which = "It" if is_one else f"{favourites:,} of them"
        details = f"{which} {'is a favourite' if favourites == 1 else 'are favourites'}. {details}"
    return f"Move {what} to the trash?", details
