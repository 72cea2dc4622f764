"""Gives palettes to what formats before 9 indexed. It opens no original, so offline drives get
theirs too."""

import time
from collections.abc import Iterator
from contextlib import suppress

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.palette import palette_of
from imagehash_app.library.workers.pictures import from_thumbnail
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, palettes, settings
from imagehash_app.store.contents import ContentFile

STAGE = "Reading colours from thumbnails"
CONTENTS_PER_STEP = 256
RETRY_SECONDS = 86_400
"""A missing thumbnail comes back when its image is looked at. Asking at every rescan is slow."""

_TRIED = "palettes_tried"


def add_missing_palettes(workspace: Workspace, progress: ProgressCallback) -> None:
    with workspace.store.read() as db:
        if abs(time.time() - (settings.get(db, _TRIED) or 0)) < RETRY_SECONDS:
            return
        waiting = palettes.lacking(db)
    if not len(waiting):
        return
    for first in range(0, len(waiting), CONTENTS_PER_STEP):
        progress(Progress(STAGE, first, len(waiting)))
        with workspace.store.read() as db:
            sources = contents.sources(db, waiting[first : first + CONTENTS_PER_STEP])
        if found := dict(_from_thumbnails(workspace, sources)):
            with workspace.store.write() as db:
                palettes.put(db, found)
                settings.note_change(db, to_index=False)
    with workspace.store.write() as db:
        settings.put(db, _TRIED, int(time.time()))


def _from_thumbnails(
    workspace: Workspace, sources: list[ContentFile]
) -> Iterator[tuple[int, bytes]]:
    for source in sources:
        with suppress(UnreadableImage):
            if jpeg := workspace.thumbnails.get(source.digest):
                yield source.content_id, palette_of(from_thumbnail(jpeg))
