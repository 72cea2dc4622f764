"""The one value that says all that a search asks, and the one that answers it."""

from dataclasses import dataclass, field

import numpy as np

from imagehash_app.library.search.by_text import TextMatches
from imagehash_app.library.search.conditions import ANYTHING, Condition
from imagehash_app.library.search.sentences.parser import Sentence, Term
from imagehash_app.records import LOOK, Example, Listing, Order, Origin, Ranking


@dataclass(frozen=True, eq=False)
class Query:
    """A picture to search with, or a part of one."""

    example: Example
    name: str = ""
    source: Origin | None = None
    """The picture in detail, unless that is the example's own file."""
    cut_from: "Query | None" = None
    part: tuple[float, ...] | None = None
    """Its left, top, width and height, in fractions of the picture that it was cut from."""

    @property
    def whole(self) -> "Query":
        return self.cut_from or self

    @property
    def identity(self) -> object:
        """The digest, so that a file's copies count as one. Pasted pixels have none."""
        return self.example.digest or self


@dataclass(frozen=True)
class Mark:
    """A further example of what is wanted, or of what is not."""

    query: Query
    good: bool


Marks = tuple[Mark, ...]


@dataclass(frozen=True)
class Search:
    """With a picture or words it ranks. Otherwise it browses, in ``order``."""

    words: str = ""
    query: Query | None = None
    marks: Marks = ()
    condition: Condition = ANYTHING
    by: str = LOOK
    """The index that compares pictures."""
    order: Order = "date"
    by_date: bool = False
    """Whether the good matches of words are sorted by date."""
    wants_copies: bool = False

    @property
    def good(self) -> list[Example]:
        liked = [mark.query.example for mark in self.marks if mark.good]
        return [self.query.example, *liked] if self.query else liked

    @property
    def bad(self) -> list[Example]:
        return [mark.query.example for mark in self.marks if not mark.good]


@dataclass(frozen=True, eq=False)
class Results:
    """Image ids in order, with the ranking or the listing that put them so."""

    ids: np.ndarray
    ranking: Ranking | None = None
    listing: Listing | None = None
    sentence: Sentence = field(default_factory=Sentence)
    culprit: Term | Condition | None = None
    """If nothing matches: the term or filter without which something would."""
    changes: dict[int, str] = field(default_factory=dict)
    """For copies: how the query differs from each, by image id."""
    by_text: TextMatches | None = None
    shapes: np.ndarray | None = None
    """For tiles: each one's width over its height."""
    with_raws: frozenset[int] = frozenset()
    """For tiles: the images that also stand for a RAW file."""
    warning: str = ""
    """Says how many images could not be checked for a flaw that was asked about."""

    @property
    def good_ids(self) -> np.ndarray:
        """Without the weaker matches of words."""
        has_grades = self.ranking is not None and self.ranking.scores is not None
        return self.ids[: self.ranking.good] if self.ranking and has_grades else self.ids
