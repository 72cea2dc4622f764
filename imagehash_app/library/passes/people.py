"""The pass that finds faces, and groups them into people."""

from collections.abc import Mapping
from typing import Any

from imagehash_app.descriptors.faces import PICTURE_SIDE, SFACE, VERSION, YUNET, Face, find_faces
from imagehash_app.library.passes.base import Pass, Switch
from imagehash_app.library.people.grouping import regroup
from imagehash_app.library.workers.steps import Step
from imagehash_app.progress import ProgressCallback
from imagehash_app.store import faces
from imagehash_app.store.connections import Connection
from imagehash_app.store.contents import ContentFile

_WORTH_GROUPING = 0.02
"""Part-way, grouping waits for this share of new faces, since it reads them all."""


class FindFaces(Pass):
    name = "people"
    stage = "Finding faces"
    version = VERSION
    step = Step(find_faces, PICTURE_SIDE, (YUNET, SFACE), takes_thumbnail=False)
    switch = Switch(
        "people",
        "Find People",
        "Measure faces, on this computer alone, to group them by person",
        asks_first=True,
    )

    def keep(self, db: Connection, outcomes: Mapping[ContentFile, Any]) -> None:
        if self.is_on(db):  # The user may have had every face forgotten since these were begun.
            super().keep(db, outcomes)

    def store(self, db: Connection, source: ContentFile, result: list[Face]) -> None:
        faces.put(db, source.content_id, result)

    def finish(self, progress: ProgressCallback, is_complete: bool) -> None:
        with self.workspace.store.read() as db:
            last, waiting = faces.tally(db)
        if is_complete or waiting > _WORTH_GROUPING * last:
            regroup(self.workspace.store)
