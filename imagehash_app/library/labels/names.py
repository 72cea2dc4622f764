"""How labels are spelled."""

import re
from collections import defaultdict

from imagehash_app.errors import InvalidRequest
from imagehash_app.store import labels
from imagehash_app.store.connections import Connection
from imagehash_app.text import identity, tidied

MAX_LABEL_LENGTH = 200

_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


def tidy_label(name: str) -> str:
    label = tidied(name)
    if not 0 < len(label) <= MAX_LABEL_LENGTH:
        raise InvalidRequest(f"A label has 1 to {MAX_LABEL_LENGTH} characters, not {len(label):,}.")
    if _NOT_TEXT.search(label):
        raise InvalidRequest(f"The label {label!r} holds bytes that are not text.")
    return label


class Spelling:
    """Spells each name as the library does already. It serves one transaction."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._stored: dict[str, list[str]] = defaultdict(list)
        for name in labels.stored_names(db):
            self._stored[identity(name)].append(name)
        self._settled: dict[str, list[str]] = {}

    def of(self, name: str) -> str:
        key = identity(name)
        if key not in self._settled:
            in_use = [each for each in self._stored[key] if labels.is_in_use(self._db, each)]
            self._settled[key] = in_use or [tidy_label(name)]
        # Folders named "Rose" and "rose" are two labels, and either may be meant.
        spellings = self._settled[key]
        return name if name in spellings else spellings[0]
