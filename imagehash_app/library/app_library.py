"""The door of the app's own window and commands. Unlike ``Library``, it may change at any time."""

from collections.abc import Collection
from pathlib import Path

from imagehash_app.library.backup import backup_file, set_aside
from imagehash_app.library.export.sharing import Sharing
from imagehash_app.library.folders.roots import Protections
from imagehash_app.library.folders.status import Folders
from imagehash_app.library.labels.dates import dated
from imagehash_app.library.labels.suggestions import Suggestions
from imagehash_app.library.library import Library
from imagehash_app.library.locations import PathLike
from imagehash_app.library.models.report_card import ReportCard
from imagehash_app.library.opinions.opinions import Opinions
from imagehash_app.library.people.people import FaceReview
from imagehash_app.library.places.places import Places
from imagehash_app.library.search.saved import Searches
from imagehash_app.library.search.texts import Texts
from imagehash_app.library.search.tiles import Tiles
from imagehash_app.store import settings
from imagehash_app.store.migrations import is_sound


class AppLibrary(Library):
    def __init__(self, path: PathLike | None = None) -> None:
        super().__init__(path)
        self.backups, self.passes, self.roots = self._backups, self._passes, self._roots
        self.examples, self.images = self._examples, self._images
        self.searcher, self.trash = self._searcher, self._trash
        self.faces = FaceReview(self._workspace, self._images.preview)
        self.using_workers = self._workspace.using
        self.folders = Folders(self._workspace)
        self.opinions = Opinions(self._workspace)
        self.places = Places(self._workspace)
        self.protections = Protections(self._workspace)
        self.report_card = ReportCard(self._workspace)
        self.searches = Searches(self._workspace)
        self.sharing = Sharing(self._workspace)
        self.suggestions = Suggestions(self._workspace)
        self.texts = Texts(self._workspace)
        self.tiles = Tiles(self._workspace)

    def date_labels(self, names: Collection[str]) -> set[str]:
        """Those of the labels that are only dates."""
        with self._store.read() as db:
            return {name for name, rest in dated(db, names).items() if not rest}

    def revision(self) -> int:
        """Changes whenever the images, folders, labels or model do, in any process."""
        with self._store.read() as db:
            return settings.revision(db)


def restore_into(path: Path, backup: Path) -> tuple[dict[str, int], Path | None]:
    """As ``Library.restore``, for a library that may be damaged or missing. Also returns where a
    damaged one was set aside."""
    backup_file.read(backup)  # Before anything is made or moved.
    aside = None if is_sound(path) else set_aside(path)
    with Library(path) as library:
        return library.restore(backup), aside
