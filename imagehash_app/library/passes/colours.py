"""The pass that gives palettes to the contents that a migration has queued."""

from imagehash_app.imaging.palette import palette_of
from imagehash_app.library.passes.base import QueuedPass
from imagehash_app.library.workers.steps import THUMBNAIL, Step
from imagehash_app.store import palettes
from imagehash_app.store.connections import Connection
from imagehash_app.store.contents import ContentFile


class Colours(QueuedPass):
    name = "colours"
    stage = "Reading colours from thumbnails"
    step = Step(palette_of, THUMBNAIL)

    def store(self, db: Connection, source: ContentFile, result: bytes) -> None:
        palettes.put(db, {source.content_id: result})
