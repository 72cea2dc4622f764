"""A file's keywords as labels: read with the file, or alone when only a sidecar has changed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.names import Spelling, tidy_label
from imagehash_app.library.workers.pictures import open_local
from imagehash_app.library.workers.tasks import Keywords, read_keywords
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import files, labels, settings
from imagehash_app.store.connections import Connection

FILES_PER_TRANSACTION = 200


def store_keywords(db: Connection, by_file: dict[int, Keywords]) -> bool:
    """Returns whether any changed."""
    spelling, has_changed = Spelling(db), False
    for file_id, keywords in by_file.items():
        stored = labels.keywords(db, file_id)
        names = set(map(spelling.of, _usable(keywords.names)))
        if not keywords.is_complete:
            names |= stored
            files.forget_sidecars(db, file_id)
        if names != stored:
            labels.set_keywords(db, file_id, names)
            has_changed = True
    return has_changed


def _usable(keywords: Iterable[str]) -> Iterator[str]:
    for keyword in keywords:
        with suppress(InvalidRequest):  # Blank, too long or not text.
            yield tidy_label(keyword)


def refresh_keywords(workspace: Workspace, progress: ProgressCallback) -> None:
    """Read the files that are queued for their keywords alone."""
    with workspace.store.read() as db:
        total = files.unread_count(db, keywords_only=True)
    for done in range(0, total, FILES_PER_TRANSACTION):
        progress(Progress("Reading keywords", done, total))
        with workspace.store.read() as db:
            batch = files.unread(db, 0, FILES_PER_TRANSACTION, keywords_only=True)
        by_file = {each.file_id: _read_alone(each) for each in batch}
        with workspace.store.write() as db:
            if store_keywords(db, by_file):
                settings.note_change(db, to_index=False)
            for file_id in by_file:
                files.leave_queue(db, file_id)


def _read_alone(unread: files.Unread) -> Keywords:
    try:
        with open_local(unread.path) as file:
            return read_keywords(file, unread.path, unread.sidecars)
    except OSError:
        return Keywords(is_complete=False)
