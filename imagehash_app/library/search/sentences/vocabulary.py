"""The words that name a condition in one library: its places, people, labels and the like."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.library.search.conditions import Is
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.sentences.tokens import key_of

LONGEST_NAME = 12
"""In words, or characters of a script without spaces."""

FILLERS = frozenset(
    """
    a about all also an any anything are as at both by can contain containing could did do either
    every everything featuring find for from get give had has have having i image images in
    including is just list me my need of on only our photo photograph photographs photos pic pics
    picture pictures please search see shot shots show showing some taken that the there to together
    took us using want was we were when where which who with you , . ! ? ;
    """.split()
)
"""They say nothing at the ends of a phrase."""
NEGATIONS = frozenset({"without", "not", "no", "neither", "except", "excluding", "minus"})
SMALL_WORDS = FILLERS | NEGATIONS | {"and", "or", "nor", "but", "&"}


class Entry(NamedTuple):
    condition: Is
    words: str
    images: int
    is_usual: bool = True


class Vocabulary:
    def __init__(self, catalogue: Catalogue) -> None:
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        for field in FIELDS.values():
            for words, value, images, is_usual in field.names(catalogue) if field.names else ():
                key = key_of(words)
                if images and len(key) > 1 and not SMALL_WORDS.issuperset(key.split()):
                    self._entries[key].append(Entry(Is(field.name, value), words, images, is_usual))
        self._keys = sorted(self._entries)

    @classmethod
    def of(cls, catalogue: Catalogue) -> "Vocabulary":
        return catalogue.kept("vocabulary", lambda: cls(catalogue))

    def readings(self, key: str) -> list[Is]:
        """A label answers to its plural and to its singular too."""
        others = [f"{key}s", f"{key}es", key.removesuffix("s"), key.removesuffix("es")]
        others += [re.sub("y$", "ies", key), re.sub("ies$", "y", key)]
        alike = (e for other in others for e in self._entries.get(other, ()) if len(other) > 2)
        entries = [*self._entries.get(key, ()), *(e for e in alike if e.condition.field == "label")]
        return list(dict.fromkeys(entry.condition for entry in entries))

    def starting(self, start: str) -> Iterator[Entry]:
        keys = (self._keys[at] for at in range(bisect_left(self._keys, start), len(self._keys)))
        return (
            e
            for key in takewhile(lambda key: key.startswith(start), keys)
            for e in self._entries[key]
        )
