"""The pass that reads the text in pictures."""

from contextlib import suppress

import numpy as np

from imagehash_app.descriptors import SIGLIP2, writing
from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.library import indexes
from imagehash_app.library.passes.base import Pass, Switch
from imagehash_app.library.workers.steps import Step
from imagehash_app.records import Line
from imagehash_app.store import contents, writings
from imagehash_app.store.connections import Connection
from imagehash_app.store.contents import ContentFile
from imagehash_app.store.ledger import PART_BITS

_DOCUMENTS = ("a receipt", "a screenshot", "a page of text", "a ticket")
_LIKE_A_DOCUMENT = 0.09
_MOST_JUDGED = 20_000
"""Only the vectors of the newest are read, since this is done after every scan."""


class ReadText(Pass):
    name = "text"
    stage = "Reading text"
    version = writing.VERSION
    step = Step(
        writing.read_text,
        writing.GLANCE_SIDE,
        (writing.FINDER, writing.READER),
        takes_thumbnail=False,
        looks_closer=True,
    )
    switch = Switch("read_text", "Read Text", "Read the text in pictures, to search by its words")

    def store(self, db: Connection, source: ContentFile, result: list[Line]) -> None:
        writings.put(db, source.content_id, result)

    def missing(self, db: Connection) -> np.ndarray:
        """Likely documents first: those that look like one, and PNG files, as screenshots are."""
        if not len(items := super().missing(db)):
            return items
        ids = items >> PART_BITS
        likely = np.append(writings.pngs(db), self._like_documents(db, ids[:_MOST_JUDGED]))
        return items[np.argsort(~np.isin(ids, likely), kind="stable")]

    def _like_documents(self, db: Connection, ids: np.ndarray) -> np.ndarray:
        if indexes.has_words(db) and len(ids := contents.described_among(db, ids, SIGLIP2.key)):
            with suppress(ModelUnavailable):
                phrases = np.transpose([*map(self.workspace.describe_words, _DOCUMENTS)])
                likeness = contents.vectors(db, ids, SIGLIP2.key) @ phrases
                return ids[likeness.max(axis=1) >= _LIKE_A_DOCUMENT]
        return ids[:0]
