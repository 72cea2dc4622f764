"""Reads again what older formats hold wrongly: light art, which was lost on a white ground, and
HEIF pictures, which were described from their small previews."""

from contextlib import suppress

import numpy as np

from imagehash_app.descriptors import descriptor_named
from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.ground import may_show_ground
from imagehash_app.library.workers.pictures import from_thumbnail
from imagehash_app.library.workers.reader import Reader
from imagehash_app.library.workers.tasks import Described, Failed, Read, Task
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, outdated
from imagehash_app.store.contents import ContentFile

STAGE = "Checking images after the upgrade"
CONTENTS_PER_STEP = 128
ROUNDING = 2e-3


def redraw_outdated(workspace: Workspace, descriptor: str, progress: ProgressCallback) -> None:
    """Runs under the job lock. A file that is out of reach waits for a later run."""
    with workspace.store.read() as db:
        waiting = outdated.online(db)
    if not len(waiting):
        return
    key = descriptor_named(descriptor).key
    with Reader(workspace.readers(descriptor), descriptor) as reader:
        for first in range(0, len(waiting), CONTENTS_PER_STEP):
            position = Progress(STAGE, first, len(waiting))
            progress(position)
            suspects = _suspects(workspace, waiting[first : first + CONTENTS_PER_STEP])
            reader.submit(Task(each.content_id, each.path, each.size) for each in suspects.values())
            while reader.is_busy:
                progress(position)
                for task, outcome in reader.collect():
                    _store(workspace, suspects[task.key], outcome, key)


def _suspects(workspace: Workspace, ids: np.ndarray) -> dict[int, ContentFile]:
    """Most are cleared by their thumbnails, and their files are never opened."""
    with workspace.store.read() as db:
        sources = contents.sources(db, ids)
        heif = outdated.heif_among(db, ids)
    suspects = {
        each.content_id: each
        for each in sources
        if each.content_id in heif or _may_be_light_art(workspace, each)
    }
    with workspace.store.write() as db:
        outdated.settle(db, set(ids.tolist()) - suspects.keys())
    return suspects


def _may_be_light_art(workspace: Workspace, source: ContentFile) -> bool:
    with suppress(UnreadableImage):
        if jpeg := workspace.thumbnails.get(source.digest):
            return may_show_ground(from_thumbnail(jpeg))
    return True


def _store(workspace: Workspace, source: ContentFile, outcome: Read | Failed, key: str) -> None:
    if isinstance(outcome, Failed):
        if not outcome.try_again:
            with workspace.store.write() as db:
                outdated.settle(db, [source.content_id])
    elif outcome.digest == source.digest and (new := outcome.described):
        _adopt(workspace, source, new, key)


def _adopt(workspace: Workspace, source: ContentFile, new: Described, key: str) -> None:
    with workspace.store.read() as db:
        stored = contents.described_among(db, [source.content_id], key)
        former = contents.vectors(db, stored, key)
    has_changed = not len(former) or not np.allclose(former[0], new.vector, atol=ROUNDING)
    if has_changed:  # First, so that after a kill the content is still outdated.
        workspace.thumbnails.remove([source.digest])
        workspace.thumbnails.put({source.digest: new.thumbnail})
    with workspace.store.write() as db:
        if has_changed:
            outdated.replace_picture(db, source.content_id, new.palette)
            contents.add_vector(db, source.content_id, key, new.vector)
        outdated.settle(db, [source.content_id])
