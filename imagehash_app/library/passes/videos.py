"""The pass that reads the representative frames of videos, a segment at a time."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, BinaryIO

import numpy as np

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging import video
from imagehash_app.library import indexes
from imagehash_app.library.models.encoder import Encoders
from imagehash_app.library.passes.base import QueuedPass, Switch
from imagehash_app.library.paths import as_path
from imagehash_app.library.workers.child import keep_alive
from imagehash_app.library.workers.pictures import as_thumbnail
from imagehash_app.library.workers.pool import WorkerTimedOut
from imagehash_app.library.workers.steps import FILE, Step, describing
from imagehash_app.library.workers.tasks import Failed
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import LOOK, Skipped
from imagehash_app.store import frames, settings, videos
from imagehash_app.store.connections import Connection
from imagehash_app.store.contents import ContentFile
from imagehash_app.store.ledger import Ledger, item_of

PICTURES_PER_SEGMENT = 32
MOST_HANGS = 2
"""Each costs minutes, so after this many the rest of a video is given up."""


@dataclass(frozen=True)
class Segment:
    """Each frame's time, vector and thumbnail, and why the rest could not be read, if so."""

    frames: list[tuple[float, np.ndarray, bytes]]
    problem: str | None = None


class Videos(QueuedPass):
    """Frames are contents too, so the other passes take them up afterwards."""

    name = "videos"
    stage = "Reading videos"
    switch = Switch("videos", "Index Videos", "Find videos, and the moment in them", True)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        with workspace.store.read() as db:
            descriptor = indexes.descriptor_for(db, LOOK)
        look = describing(descriptor)
        self.step = Step(partial(_read, look), FILE, look.models, False, PICTURES_PER_SEGMENT)
        self._encoders = Encoders(descriptor_named(descriptor).key)
        self._hangs: Counter[int] = Counter()

    @classmethod
    def turn(cls, db: Connection, is_on: bool) -> None:
        """The next scan finds the videos. Turned off, they leave every list at once."""
        if is_on:
            super().turn(db, is_on)
        else:
            videos.turn_off(db)

    def total(self, db: Connection) -> int:
        return videos.count(db)

    def needs(self, source: ContentFile) -> bool:
        return self._hangs[source.content_id] < MOST_HANGS

    def keep(self, db: Connection, outcomes: Mapping[ContentFile, Any]) -> None:
        super().keep(db, outcomes)
        for source, outcome in outcomes.items():
            if outcome == Failed(WorkerTimedOut.reason, try_again=False):
                self._hangs[source.content_id] += 1
                if not self.needs(source):
                    self.ledger.give_up(db, source.content_id, WorkerTimedOut.reason)

    def store(self, db: Connection, source: ContentFile, result: Segment) -> None:
        thumbnails, vectors = {}, {}
        for time, vector, thumbnail in result.frames:
            digest = frames.digest_at(source.digest, time)
            if digest != frames.digest_at(source.digest, source.time or 0):  # That is the poster.
                thumbnails[digest] = thumbnail
                vectors[frames.add(db, source.content_id, digest, time)] = vector
        self.workspace.thumbnails.put(thumbnails)
        self._encoders.store(db, vectors)
        if result.problem:
            self.ledger.put(db, item_of(source.content_id, source.part), "failed", result.problem)
        settings.note_change(db)


def queue_segments(db: Connection, content_id: int, duration: float) -> None:
    for start in _spans(duration):
        Ledger(Videos.name).put(db, item_of(content_id, start), "again")


def unread_parts(db: Connection) -> tuple[Skipped, ...]:
    """For each video and cause, how much could not be read."""
    parts = []
    problems = Ledger(Videos.name).problems_in_videos(db)
    for (path, duration, outcome, cause), rows in groupby(problems, lambda row: row[:4]):
        spans = [_spans(duration)[row[4]] for row in rows]
        seconds = math.ceil(sum(end - start for start, end in spans))
        minute, second = divmod(int(spans[0][0]), 60)
        reason = f"Up to {seconds:,} s are missing, from {minute}:{second:02} on. {cause}"
        again = " Each rescan tries again." if outcome == "again" else ""
        parts.append(Skipped(as_path(path), reason + again))
    return tuple(parts)


def _spans(duration: float) -> dict[int, tuple[float, float]]:
    """The start and end of each segment, by its part in the ledger."""
    return {int(start): (start, end) for start, end in video.segments(duration)}


def _read(look: Step, file: BinaryIO, source: ContentFile) -> Segment:
    found, duration = [], source.duration or 0
    try:
        for still in video.representative_frames(file, *_spans(duration)[source.part], duration):
            vector = look.compute(still.pixels).astype(np.float16)
            found.append((still.time, vector, as_thumbnail(still.pixels)))
            keep_alive()
    except UnreadableImage as error:  # What came before the damage still counts.
        return Segment(found, str(error))
    return Segment(found)
