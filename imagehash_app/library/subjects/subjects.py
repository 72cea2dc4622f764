"""The switch of the subject index, which the library remembers."""

from collections.abc import Callable
from concurrent.futures import Executor

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.library import indexes
from imagehash_app.library.locations import PathLike, absolute
from imagehash_app.library.models.download import download, take_from_folder
from imagehash_app.library.subjects.fill import Fill
from imagehash_app.library.workers.model_worker import model_workers
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import Coverage
from imagehash_app.store.job_lock import lock_if_free

_FILL_LOCK = "fill-lock"


class Subjects:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self.model = SIGLIP2.pretrained

    def get_model(
        self, folder: PathLike | None = None, *, progress: ProgressCallback | None = None
    ) -> None:
        """Take the model from a folder or, if it is not on this computer yet, download it."""
        if folder is not None:
            take_from_folder(self.model, absolute(folder), progress or ignore_progress)
        elif not self.model.find():
            download(self.model, progress or ignore_progress)

    def turn_on(self) -> None:
        self.model.require()
        self._switch(indexes.ON, (indexes.OFF, indexes.PAUSED))

    def turn_off(self) -> None:
        """What has been described is kept, for the day that it is turned on again."""
        self._switch(indexes.OFF, (indexes.ON, indexes.PAUSED))

    def pause(self) -> None:
        self._switch(indexes.PAUSED, (indexes.ON,))

    def resume(self) -> None:
        self._switch(indexes.ON, (indexes.PAUSED,))

    def coverage(self) -> Coverage:
        with self._store.read() as db:
            return indexes.subject_coverage(db)

    def fill(
        self,
        progress: ProgressCallback = ignore_progress,
        executor: Callable[[], Executor] | None = None,
    ) -> int:
        """Describe the images that the index lacks, and return how many. Does nothing while the
        index is off or paused, or another window or command is filling it."""
        with self._store.read() as db:
            if indexes.subjects_state(db) != indexes.ON:
                return 0
        with lock_if_free(self._store.path, _FILL_LOCK) as is_ours:
            if not is_ours:
                return 0
            return Fill(self._workspace, progress).run((executor or self._own_workers)())

    def _own_workers(self) -> Executor:
        return model_workers(indexes.SUBJECT_DESCRIPTOR, self._workspace.workers)

    def _switch(self, state: str, former_states: tuple[str, ...]) -> None:
        with self._store.write() as db:
            if indexes.subjects_state(db) in former_states:
                indexes.set_subjects_state(db, state)
