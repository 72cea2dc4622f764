"""Writes and restores backups, and keeps a few generations of them unasked."""

import logging
import os
import threading
from collections.abc import Set
from datetime import UTC, datetime
from pathlib import Path

from imagehash_app.errors import AppError, InvalidRequest, LibraryError
from imagehash_app.library import locations
from imagehash_app.library.backup import backup_file
from imagehash_app.library.locations import PathLike
from imagehash_app.store import saved_searches, settings, work
from imagehash_app.store.connections import SIDE_FILES, Connection, Connections
from imagehash_app.store.migrations import was_a_library
from imagehash_app.user_folders import (
    BACKUP_SUFFIX,
    backup_folder,
    backups_of,
    delete_damaged_copies,
)

LATEST_KEPT, DAYS_KEPT = 3, 7


class Backups:
    def __init__(self, store: Connections) -> None:
        self._store = store
        self._lock = threading.Lock()

    def write(self, file: PathLike) -> dict[str, int]:
        if (path := locations.absolute(file)).match("*.format-*.backup"):
            raise InvalidRequest(f"{path} has the name of a library's copy. Choose another.")
        with self._store.read() as db:
            return _write(db, path)

    def restore(self, file: PathLike) -> dict[str, int]:
        from imagehash_app.library.backup import merging

        backup, origin = backup_file.read(locations.absolute(file))
        self.keep_up()
        with self._store.write() as db:
            if origin == settings.get(db, "identity"):
                merging.drop_what_takes_away(backup)
            return merging.merge(db, backup)

    def keep_up(self) -> None:
        """Make a backup if the work has changed since the last one. A failure is only logged."""
        try:
            with self._lock, self._store.read() as db:
                identity, revision = (
                    settings.get(db, key) for key in ("identity", "work_revision")
                )
                own = [each for each in backups_of(self._store.path) if identity in each.name]
                ending = f"-{identity}-{revision}{BACKUP_SUFFIX}"
                if not revision or (own and own[0].name.endswith(ending)):
                    return
                (folder := backup_folder(self._store.path)).mkdir(parents=True, exist_ok=True)
                _write(db, path := folder / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}{ending}")
                _thin_out([path, *own])
        except (AppError, OSError) as error:
            logging.getLogger(__name__).warning("No backup was made. %s", error)

    def forget(self, digests: Set[bytes], roots: Set[bytes]) -> None:
        """Take the work on these pictures, and the choices in these roots, out of every one."""

        def is_kept(kind: str, row: work.Row) -> bool:
            if kind == "saved_search":
                return digests.isdisjoint(saved_searches.digests_in(row[1]))
            named = {value for value in row if isinstance(value, bytes)}
            return digests.isdisjoint(named) and roots.isdisjoint(named)

        delete_damaged_copies(self._store.path)
        for path in backups_of(self._store.path):
            try:
                kinds, origin = backup_file.read(path)
            except AppError:  # It restores nothing, but may still give something away.
                path.unlink()
            else:
                backup_file.write(
                    path,
                    {k: [r for r in rows if is_kept(k, r)] for k, rows in kinds.items()},
                    origin,
                )


def _write(db: Connection, path: Path) -> dict[str, int]:
    return backup_file.write(
        path, {kind: work.rows(db, kind) for kind in work.KINDS}, settings.get(db, "identity")
    )


def _thin_out(backups: list[Path]) -> None:
    """Of one library's, the latest first. A new library at its path pushes none of them out."""
    last_of_day = {path.name.partition("T")[0]: path for path in reversed(backups)}
    for path in set(backups[LATEST_KEPT:]) - set(sorted(last_of_day.values())[-DAYS_KEPT:]):
        path.unlink(missing_ok=True)


def set_aside(library: Path) -> Path:
    """Rename a damaged library, so that a new one can take its place."""
    if not was_a_library(library):
        raise LibraryError(f"{library} is not an image library, or it is damaged. Name a new one.")
    aside = Path(f"{library}.damaged-{datetime.now():%Y-%m-%d-%H%M%S-%f}")
    for suffix in (*SIDE_FILES, ""):
        if os.path.exists(f"{library}{suffix}"):
            os.rename(f"{library}{suffix}", f"{aside}{suffix}")
    for backup in backups_of(library):  # The new library gets a cache of its own.
        for cache in locations.cache_folder().glob(f"thumbnails-{backup.name.split('-')[-2]}.db*"):
            cache.unlink()
    return aside
