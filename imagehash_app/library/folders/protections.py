"""The folders whose files the user never wants trashed."""

from pathlib import Path

from imagehash_app.library.folders.places import require_place
from imagehash_app.library.paths import as_path
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import settings
from imagehash_app.store.folders import protections


class Protections:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def paths(self) -> list[Path]:
        with self._store.read() as db:
            return [as_path(path) for path in protections.paths(db)]

    def add(self, path: Path) -> None:
        with self._store.write() as db:
            protections.add(db, *require_place(db, path))
            settings.note_change(db, to_index=False)

    def remove(self, path: Path) -> None:
        with self._store.write() as db:
            protections.remove(db, *require_place(db, path))
            settings.note_change(db, to_index=False)
