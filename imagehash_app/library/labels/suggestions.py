"""Proposes labels, from words or from other images, and finds labels that look wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.by_words import Nearest, Words
from imagehash_app.library.labels.labels import Labels, Undo
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.store import files, labels, opinions
from imagehash_app.store.connections import Connection

if TYPE_CHECKING:
    from imagehash_app.library.labels.review import LabelReview

_Finding = tuple[int, str, str | None, float]


@dataclass(frozen=True)
class Suggestion:
    """Give an image ``label``, in place of ``replaces`` if that is set. ``confidence`` runs from
    0 to 1."""

    image_id: int
    label: str
    replaces: str | None
    confidence: float


class Suggestions:
    """Learns from today's labels at each call, so it needs no trained STPH. Exact copies share
    their labels, and get one suggestion between them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._labels = Labels(workspace)

    def proposals(
        self, limit: int = 200, progress: ProgressCallback = ignore_progress
    ) -> list[Suggestion]:
        """For unlabelled images, the surest first. The labels take turns to fill the limit."""
        with self._store.read() as db:
            return _for_images(db, _review(db, limit, progress).proposals(limit))

    def suspects(
        self, limit: int = 100, progress: ProgressCallback = ignore_progress
    ) -> list[Suggestion]:
        """Labels that the other images' labels speak against, the most suspect first."""
        with self._store.read() as db:
            return _for_images(db, _review(db, limit, progress).suspects(limit))

    def from_words(
        self, names: Iterable[str], limit: int = 200, progress: ProgressCallback = ignore_progress
    ) -> list[Suggestion]:
        """Images that seem to show a name and lack it as a label. The names take turns."""
        _check_limit(limit)
        words = Words(self._workspace, names, progress)
        with self._store.read() as db:
            best = words.best(db, limit)
            return _for_images(db, ((id_, label, None, sure) for id_, label, sure in best))

    def nearest_names(
        self, names: Iterable[str], progress: ProgressCallback = ignore_progress
    ) -> Iterator[Nearest]:
        """One of the names for each image that the subject index covers, however poor the match."""
        words = Words(self._workspace, names, progress)
        with self._store.read() as db:
            yield from words.nearest(db)

    def accept(self, suggestion: Suggestion) -> Undo:
        remove = [suggestion.replaces] if suggestion.replaces else []
        return self._labels.edit([suggestion.image_id], [suggestion.label], remove)

    def reject(self, suggestion: Suggestion) -> None:
        """Never again propose this label for this picture, or doubt the one that it replaces."""
        with self._store.write() as db:
            if content_id := files.content_of(db, suggestion.image_id):
                labels.reject(db, content_id, suggestion.replaces or suggestion.label)

    def unreject(self, suggestion: Suggestion) -> None:
        with self._store.write() as db:
            if content_id := files.content_of(db, suggestion.image_id):
                labels.unreject(db, content_id, suggestion.replaces or suggestion.label)


def _review(db: Connection, limit: int, progress: ProgressCallback) -> "LabelReview":
    from imagehash_app.library.labels.review import LabelReview  # Slow to import.

    _check_limit(limit)
    return LabelReview(db, progress)


def _check_limit(limit: int) -> None:
    if limit < 1:
        raise InvalidRequest(f"The number of suggestions must be at least 1, not {limit}.")


def _for_images(db: Connection, findings: Iterable[_Finding]) -> list[Suggestion]:
    hidden = opinions.hidden_contents(db)
    return [
        Suggestion(labels.first_image(db, content_id), label, replaces, confidence)
        for content_id, label, replaces, confidence in findings
        if content_id not in hidden
    ]
