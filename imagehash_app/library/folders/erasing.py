"""Once a folder has left the library, no byte of its pictures or texts stays in the app's files."""

import glob
import os
from contextlib import suppress
from pathlib import Path

from imagehash_app.library import locations
from imagehash_app.library.paths import as_path
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import erasing, settings, trashed
from imagehash_app.store.connections import Connection

_DUE = "erasing_due"


def erase(db: Connection, folder: Path | None) -> None:
    """In the transaction that removes the folder. ``finish`` must follow, now or after a kill."""
    for row in trashed.moved(db) if folder else ():
        if folder in as_path(row.path).parents:
            trashed.remove(db, row.id)
        elif row.keeper and folder in as_path(row.keeper).parents:
            trashed.forget_keeper(db, row.id)
    erasing.erase_unused(db)
    settings.put(db, _DUE, True)


def finish(workspace: Workspace, progress: ProgressCallback) -> None:
    """SQLite leaves deleted rows in its files until it writes them anew."""
    with workspace.store.read() as db:
        if not settings.get(db, _DUE):
            return
        pictured = erasing.pictured(db)
    progress(Progress("Erasing what was removed"))
    workspace.thumbnails.keep_only(pictured)
    workspace.store.rewrite()
    for copy in glob.glob(f"{glob.escape(str(workspace.path))}.format-*.backup"):
        os.unlink(copy)  # The whole library, from before an upgrade.
    for log in locations.log_folder().glob("*.log*"):
        with suppress(OSError):
            os.truncate(log, 0)
    with workspace.store.write() as db:
        settings.put(db, _DUE, None)
        settings.note_change(db)
