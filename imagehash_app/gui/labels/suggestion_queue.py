"""The queues of suggestions, and reading what the review page shows of one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtGui import QImage

from imagehash_app.errors import AppError, UnreadableImage
from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.labels.suggestion_card import EXAMPLES
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.labels.suggestions import Suggestion, Suggestions
from imagehash_app.library.search.conditions import where
from imagehash_app.library.search.search import Query, Search
from imagehash_app.progress import ProgressCallback

BATCH = 100
"""Suggestions in one sitting. The next batch gains from the answers to this one."""
_PER_NAME = 15
_PICTURE_PIXELS = 1600


@dataclass(frozen=True)
class ReviewKind:
    title: str
    key: str
    find: Callable[[Suggestions, Sequence[str], ProgressCallback], list[Suggestion]]
    """It is given the names that the user typed, if any."""
    while_busy: str
    when_empty: tuple[str, str]


FROM_WORDS = ReviewKind(
    "From words",
    "Ctrl+Shift+K",
    lambda suggestions, names, tell: suggestions.from_words(names, _PER_NAME * len(names), tell),
    "Finding the images that best match each name.",
    ("Nothing to propose", "No further image is a good match for these names."),
)
KINDS = (
    ReviewKind(
        "Proposed labels",
        "Ctrl+R",
        lambda suggestions, _, progress: suggestions.proposals(BATCH, progress),
        "Comparing the images that have no label with those that have one.",
        (
            "Nothing to propose",
            "Every image has a label already, or is unlike those that have one.",
        ),
    ),
    ReviewKind(
        "Labels that look wrong",
        "Ctrl+Shift+R",
        lambda suggestions, _, progress: suggestions.suspects(BATCH, progress),
        "Checking each labelled image against the others that share its label.",
        ("No label looks wrong", "Each labelled image resembles others that share its label."),
    ),
    FROM_WORDS,
)


@dataclass(eq=False)
class Queue:
    """``advice`` says why there is nothing to review, if the library could not look."""

    waiting: list[Suggestion]
    advice: str = ""
    accepted: list[Suggestion] = field(default_factory=list)
    rejected: list[Suggestion] = field(default_factory=list)
    skipped: list[Suggestion] = field(default_factory=list)

    def move(self, suggestion: Suggestion, pile: list[Suggestion]) -> None:
        """Put it at the front of one of this queue's piles."""
        for each in self._piles().values():
            if suggestion in each:
                each.remove(suggestion)
        pile.insert(0, suggestion)

    def total(self) -> int:
        return sum(map(len, self._piles().values()))

    def summary(self) -> str:
        return ", ".join(f"{len(pile):,} {name}" for name, pile in self._piles().items() if pile)

    def _piles(self) -> dict[str, list[Suggestion]]:
        return {
            "waiting": self.waiting,
            "accepted": self.accepted,
            "rejected": self.rejected,
            "skipped": self.skipped,
        }


@dataclass(frozen=True, eq=False)
class Pictures:
    path: Path
    picture: QImage
    examples: list[QImage]


def read_pictures(library: AppLibrary, suggestion: Suggestion) -> Pictures | None:
    """None if the image has left the library, or cannot be shown."""
    try:
        path = library.images.one(suggestion.image_id).path
        picture = to_qimage(library.images.preview(suggestion.image_id, _PICTURE_PIXELS))
    except AppError:
        return None
    return Pictures(path, picture, _examples(library, suggestion))


def _examples(library: AppLibrary, suggestion: Suggestion) -> list[QImage]:
    """The images with the label that are most like this one, since they are the reason for it."""
    with_label = where(label=suggestion.label)
    try:
        query = Query(library.examples.of(suggestion.image_id))
        ids = library.searcher.answer(Search(query=query, condition=with_label), EXAMPLES + 1).ids
    except AppError:  # There may be no model yet.
        ids = library.images.ids(with_label)
    examples = []
    for image_id in ids[ids != suggestion.image_id][:EXAMPLES].tolist():
        with suppress(UnreadableImage):
            examples.append(QImage.fromData(library.images.thumbnail(image_id)))
    return examples
