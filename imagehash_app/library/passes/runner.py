"""Runs passes: feeds one pool of workers, and stores each batch as it arrives.

A run may take days. It holds the job lock only to store, so scans and training go in between.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.library.passes.backlog import Backlog
from imagehash_app.library.passes.base import Pass
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workers.steps import THUMBNAIL, PassTask, compute_steps
from imagehash_app.library.workers.tasks import CHANGED, Failed
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, images, settings, shots
from imagehash_app.store.contents import ContentFile
from imagehash_app.store.job_lock import background_turn
from imagehash_app.store.ledger import content_and_part

PUBLISH_SECONDS = 3.0
# Searches reload, and new photos are sorted in, at each publishing: both grow with the library.
PUBLISH_SECONDS_PER_IMAGE = 30 / 1_000_000

_Takers = dict[int, list[Backlog]]
"""By item, the passes that lack it."""


class Runner:
    """The first pass with work goes first, together with all that can share its decoding.

    Models are slow, so they come to a picture that another stands for only after all the rest.
    """

    def __init__(
        self,
        workspace: Workspace,
        passes: Sequence[Pass],
        progress: ProgressCallback,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._progress, self._should_stop = progress, should_stop
        self._backlogs = {each.name: Backlog(each) for each in passes}
        self._position, self._revision = Progress(""), -1
        self._unavailable: ModelUnavailable | None = None

    def run(self) -> int:
        """Returns how many items were done. A missing model is raised after the other passes."""
        try:
            self._look_for_work()
            while (group := self._next_group()) and not self._should_stop():
                self._work_on(group)
                # What a model has found may change the order in which the next pass works, and a
                # glance leaves work behind.
                steps = [each.of.step for each in group]
                self._look_for_work(not any(step.models or step.looks_closer for step in steps))
            if not self._should_stop():
                self._publish(is_complete=True)
        finally:
            self._announce()
        if self._unavailable:
            raise self._unavailable
        return sum(each.settled - len(each.failed) for each in self._backlogs.values())

    def _look_for_work(self, unless_unchanged: bool = False) -> None:
        with self._store.read() as db:
            if unless_unchanged and self._revision == settings.index_revision(db):
                return
            self._revision = settings.index_revision(db)
            self._pause = PUBLISH_SECONDS + PUBLISH_SECONDS_PER_IMAGE * images.count(db)
            for backlog in self._backlogs.values():
                backlog.refill(db)

    def _next_group(self) -> list[Backlog]:
        backlogs = self._backlogs.values()
        if not any(each.remaining or each.is_released for each in backlogs):
            for each in backlogs:
                each.release()
        due = [each for each in backlogs if each.remaining]
        if due and due[0].of.step.looks_closer:
            return due[:1]
        return [each for each in due if _share(each.of) == _share(due[0].of)]

    def _work_on(self, group: list[Backlog]) -> None:
        if not (group := [each for each in group if self._has_models(each)]):
            return
        steps = [each.of.step for each in group]
        is_slow = any(step.models for step in steps)
        # A close look has no memory to spare for another's model, so in company it only glances.
        leaders = [each for each in group if not each.of.step.looks_closer] or group
        due = 0.0  # The first results are published at once.
        # BLAS threads spin after every small product, on the cores that the workers need.
        with (
            threadpool_limits(1, "blas"),
            Reader(self._workspace.executor(*steps), compute_steps, is_slow) as reader,
        ):
            while (first := self._next_group()[:1]) and first[0] in leaders:
                self._report(first[0])
                if self._should_stop():
                    break
                pixelless = self._feed(reader, self._take(reader, leaders, group))
                stored = self._keep(reader, [*pixelless, *reader.collect()])
                if stored and time.monotonic() >= due:
                    self._publish(is_complete=False)
                    self._look_for_work(unless_unchanged=True)
                    due = time.monotonic() + self._pause
        if any(each.running for each in group):  # An earlier pass has work again.
            for each in group:
                each.running.clear()
            self._look_for_work()

    def _has_models(self, backlog: Backlog) -> bool:
        try:
            for model in backlog.of.step.models:
                model.require()
        except ModelUnavailable as error:
            self._unavailable = error
            del self._backlogs[backlog.of.name]
        return backlog.of.name in self._backlogs

    def _report(self, backlog: Backlog) -> None:
        self._position = Progress(backlog.of.stage, backlog.settled, backlog.total)
        self._progress(self._position)

    def _take(self, reader: Reader, leaders: list[Backlog], group: list[Backlog]) -> _Takers:
        """Each leader chooses its share of the next items."""
        room = reader.room // max(each.of.step.load for each in group)
        items = [item for each in leaders for item in each.next(-(-room // len(leaders)))]
        takers = {}
        for item in dict.fromkeys(items):
            if led := [each for each in leaders if each.take(item)]:
                takers[item] = led + [each for each in group if each.take(item)]
        if leaders[0].of.step.models and not leaders[0].is_released:
            for item in self._stood_for(list(takers)):
                for each in takers.pop(item):
                    each.held.append(item)
        return takers

    def _stood_for(self, items: list[int]) -> list[int]:
        ids = [content_and_part(item)[0] for item in items]
        with self._store.read() as db:
            found = shots.stood_for(db, ids)
        return [item for item, id_ in zip(items, ids, strict=True) if id_ in found]

    def _feed(self, reader: Reader, takers: _Takers) -> list[tuple[PassTask, Failed]]:
        """Returns those that have no pixels to read."""
        tasks = []
        for item, source in self._sources(list(takers)).items():
            wanted = [each for each in takers[item] if each.of.needs(source)]
            for each in wanted:
                each.running.add(item)
            if steps := {each.of.name: each.of.step for each in wanted}:
                tasks.append(PassTask(item, source.path, source.size, source=source, steps=steps))
        ways = [(task, self._first_way(task)) for task in tasks]
        reader.submit(way for _, way in ways if way)
        return [(replace(task, is_last_try=True), CHANGED) for task, way in ways if not way]

    def _sources(self, items: Sequence[int]) -> dict[int, ContentFile]:
        """Without those that have left the library."""
        places = {item: content_and_part(item) for item in items}
        with self._store.read() as db:
            found = contents.sources(db, [content_id for content_id, _ in places.values()])
        by_id = {source.content_id: source for source in found}
        return {
            item: replace(by_id[id_], part=part)
            for item, (id_, part) in places.items()
            if id_ in by_id
        }

    def _first_way(self, task: PassTask) -> PassTask | None:
        """A frame's thumbnail costs far less than a seek in its video."""
        side = task.side
        is_small = side == THUMBNAIL or (task.source.time is not None and side <= WORKING_SIZE)
        from_thumbnail = self._from_thumbnail(task) if is_small or not task.source.online else None
        return from_thumbnail or (task if task.source.online else None)

    def _from_thumbnail(self, task: PassTask) -> PassTask | None:
        is_taken = any(step.takes_thumbnail for step in task.steps.values())
        jpeg = self._workspace.thumbnails.get(task.source.digest) if is_taken else None
        return replace(task, thumbnail=jpeg, is_suspect=False) if jpeg else None

    def _other_way(self, task: PassTask) -> PassTask | None:
        if task.is_last_try:
            return None
        if not task.thumbnail:
            return self._from_thumbnail(replace(task, is_last_try=True))
        self._workspace.thumbnails.remove([task.source.digest])  # It is made again on demand.
        return replace(task, thumbnail=b"", is_suspect=False, is_last_try=True)

    def _keep(self, reader: Reader, finished: list[tuple[PassTask, Any]]) -> bool:
        """Store a batch in one transaction. Returns whether there was any."""
        ready = {}
        for task, outcome in finished:
            if isinstance(outcome, Failed) and (other := self._other_way(task)):
                reader.submit([other])
            else:
                ready[task.key] = task, outcome
        if not ready:
            return False
        with background_turn(self._store.path, lambda _: self._progress(self._position)):
            present = self._sources(list(ready))
            outcomes: dict[str, dict[ContentFile, Any]] = defaultdict(dict)
            for item, (task, outcome) in ready.items():
                for name in task.steps:
                    result = outcome if isinstance(outcome, Failed) else outcome[name]
                    if self._backlogs[name].settle(item, result) and item in present:
                        outcomes[name][task.source] = result
            with self._store.write() as db:
                for name, by_source in outcomes.items():
                    self._backlogs[name].of.keep(db, by_source)
        return True

    def _announce(self) -> None:
        for backlog in self._backlogs.values():
            if backlog.announced < backlog.settled:
                backlog.announced = backlog.settled
                with self._store.write() as db:
                    backlog.of.announce(db)

    def _publish(self, is_complete: bool) -> None:
        """Part-way, training stays a chance to cancel, but the bar goes on counting items."""
        self._announce()
        progress = self._progress if is_complete else lambda _: self._progress(self._position)
        for backlog in self._backlogs.values():
            backlog.of.finish(progress, is_complete)


def _share(each: Pass) -> tuple[bool, int]:
    """Equal for passes that can share workers and a decoding."""
    return bool(each.step.models), min(each.step.needs, 1)
