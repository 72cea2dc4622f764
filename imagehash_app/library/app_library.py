"""The door of the app's own window and commands. Unlike ``Library``, it may change at any time."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from imagehash_app.library.backup import backup_file, set_aside
from imagehash_app.library.library import Library, feature
from imagehash_app.library.locations import PathLike
from imagehash_app.store import settings
from imagehash_app.store.migrations import is_sound

if TYPE_CHECKING:
    from imagehash_app.library.duplicates.trash import Trash
    from imagehash_app.library.export.sharing import Sharing
    from imagehash_app.library.folders.roots import Protections, Roots
    from imagehash_app.library.folders.status import Folders
    from imagehash_app.library.images.batches import Batches
    from imagehash_app.library.images.examples import Examples
    from imagehash_app.library.images.images import Images
    from imagehash_app.library.labels.suggestions import Suggestions
    from imagehash_app.library.models.report_card import ReportCard
    from imagehash_app.library.opinions.opinions import Opinions
    from imagehash_app.library.passes.table import Passes
    from imagehash_app.library.people.people import FaceReview
    from imagehash_app.library.places.places import Places
    from imagehash_app.library.search.saved import Searches
    from imagehash_app.library.search.searcher import Searcher
    from imagehash_app.library.search.texts import Texts
    from imagehash_app.library.search.tiles import Tiles


class AppLibrary(Library):
    faces: "FaceReview" = feature("people.people:FaceReview", lambda it: (it.images.preview,))
    folders: "Folders" = feature("folders.status:Folders")
    opinions: "Opinions" = feature("opinions.opinions:Opinions")
    places: "Places" = feature("places.places:Places")
    protections: "Protections" = feature("folders.roots:Protections")
    report_card: "ReportCard" = feature("models.report_card:ReportCard")
    searches: "Searches" = feature("search.saved:Searches")
    sharing: "Sharing" = feature("export.sharing:Sharing")
    suggestions: "Suggestions" = feature("labels.suggestions:Suggestions")
    texts: "Texts" = feature("search.texts:Texts")
    tiles: "Tiles" = feature("search.tiles:Tiles")

    def __init__(self, path: PathLike | None = None) -> None:
        super().__init__(path)
        self.backups, self.using_workers = self._backups, self._workspace.using

    @property
    def batches(self) -> "Batches":
        return self._batches

    @property
    def examples(self) -> "Examples":
        return self._examples

    @property
    def images(self) -> "Images":
        return self._images

    @property
    def passes(self) -> "Passes":
        return self._passes

    @property
    def roots(self) -> "Roots":
        return self._roots

    @property
    def searcher(self) -> "Searcher":
        return self._searcher

    @property
    def trash(self) -> "Trash":
        return self._trash

    def date_labels(self, names: Collection[str]) -> set[str]:
        """Those of the labels that are only dates."""
        from imagehash_app.library.labels.dates import dated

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
