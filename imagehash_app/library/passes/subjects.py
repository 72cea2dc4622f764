"""One run of filling the subject index. It may take days, so it holds no lock that a rescan needs,
stores each batch as it arrives, and lets searches see the new images as it goes."""

import time
from concurrent.futures import Executor
from contextlib import suppress

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.errors import NotEnoughLabels
from imagehash_app.hashing import DEFAULT_METHOD
from imagehash_app.library import indexes
from imagehash_app.library.indexes import SUBJECT_DESCRIPTOR, WORDS
from imagehash_app.library.models.backfill import Backfill, encode_missing
from imagehash_app.library.models.encoder import Encoder, load_encoder
from imagehash_app.library.models.trainer import Trainer, is_outgrown, recipe_for, renewed
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import SUBJECT
from imagehash_app.store import contents, models, settings
from imagehash_app.store.job_lock import lock_if_free

STAGE = "Describing subjects"
FRAMES_STAGE = "Describing subjects in videos"
PUBLISH_SECONDS = 3.0
# Readers reload, and new photos are sorted in, at each publishing: both grow with the library.
PUBLISH_SECONDS_PER_IMAGE = 30 / 1_000_000


class Fill:
    def __init__(self, workspace: Workspace, progress: ProgressCallback) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._progress = progress
        self._encoders: list[Encoder] = []
        self._announced = 0
        self._last_content = -1

    def run(self, executor: Executor) -> int:
        with Reader(executor, SUBJECT_DESCRIPTOR) as reader:
            backfill = Backfill(self._workspace, reader, SIGLIP2.key)
            try:
                self._publish(backfill)
                if backfill.remaining:
                    SIGLIP2.pretrained.require()
                while backfill.remaining and self._describe_for_a_while(backfill):
                    self._publish(backfill)
            finally:
                self._announce(backfill)
        return backfill.described

    def _describe_for_a_while(self, backfill: Backfill) -> bool:
        """Returns whether the user still wants the index filled."""
        started = time.monotonic()
        while backfill.remaining:
            with self._store.read() as db:
                state, covered = indexes.subjects_state(db), indexes.subject_coverage(db)
                has_all_posters = contents.coverage(db, SIGLIP2.key) == covered.total
            if state != indexes.ON:
                return False
            done, total = backfill.described, backfill.described + backfill.remaining
            if has_all_posters and covered.is_partial:  # One film would hold the count for long.
                self._progress(Progress(FRAMES_STAGE, done, total))
            else:
                self._progress(Progress(STAGE, covered.images, covered.total))
            backfill.step(self._encoders)
            pause = PUBLISH_SECONDS + PUBLISH_SECONDS_PER_IMAGE * covered.total
            if time.monotonic() - started > pause or (backfill.described and not self._encoders):
                break
        return True

    def _publish(self, backfill: Backfill) -> None:
        """Let searches see what is stored, and put photos that a rescan has added in their turn."""
        self._announce(backfill)
        with self._store.read() as db:
            former, self._last_content = self._last_content, contents.last_id(db)
        if former != self._last_content or not backfill.remaining:
            backfill.look_for_work()
        with lock_if_free(self._store.path, indexes.TRAINING_LOCKS[SUBJECT]) as is_ours:
            if is_ours:
                self._train_if_due(is_complete=not backfill.remaining)
        self._follow_models()

    def _announce(self, backfill: Backfill) -> None:
        if backfill.described > self._announced:
            self._announced = backfill.described
            with self._store.write() as db:
                for index in (SUBJECT, WORDS):
                    settings.note_new_codes(db, index)

    def _train_if_due(self, is_complete: bool) -> None:
        with self._store.read() as db:
            size, sketch = contents.training_size(db, SIGLIP2.key), contents.sketch(db)
            words, pictures = (models.published(db, index) for index in (WORDS, SUBJECT))
            if not size or indexes.subjects_state(db) == indexes.OFF:
                return
        if _is_due(words, size, sketch, is_complete):
            self._trainer(is_complete).activate_words()
        if _is_due(pictures, size, sketch, is_complete):
            first = recipe_for(DEFAULT_METHOD, None, SUBJECT_DESCRIPTOR, index=SUBJECT)
            # If the labels have gone, the model that they taught is still better than none.
            with suppress(NotEnoughLabels):
                self._trainer(is_complete).activate(
                    renewed(pictures[0].recipe) if pictures else first
                )

    def _trainer(self, is_complete: bool) -> Trainer:
        return Trainer(self._workspace, self._steady_progress(), not is_complete, SUBJECT)

    def _steady_progress(self) -> ProgressCallback:
        """Other stages stay chances to cancel, but the bar goes on counting images."""
        with self._store.read() as db:
            covered = indexes.subject_coverage(db)
        return lambda _: self._progress(Progress(STAGE, covered.images, covered.total))

    def _follow_models(self) -> None:
        """A model that was published meanwhile lacks the images stored while it was trained."""
        with self._store.read() as db:
            published = [*models.published(db, SUBJECT), *models.published(db, WORDS)]
            if published == [each.model for each in self._encoders]:
                return
            self._encoders = [load_encoder(db, model) for model in published]
        for encoder in self._encoders:
            encode_missing(self._workspace, encoder, self._steady_progress())


def _is_due(published: list[models.Model], size: int, sketch: str, is_complete: bool) -> bool:
    if not published or published[0].recipe.descriptor_key != SIGLIP2.key:
        return True
    model = published[0]
    return is_outgrown(model, size, sketch) if is_complete else size >= 2 * model.library_size
