"""The pass that finds the blurry, dark, washed-out and blank pictures."""

import numpy as np

from imagehash_app.imaging.flaws import flaws_of
from imagehash_app.library.passes.base import Pass
from imagehash_app.library.workers.steps import THUMBNAIL, Step
from imagehash_app.store import flaws
from imagehash_app.store.connections import Connection
from imagehash_app.store.contents import ContentFile
from imagehash_app.store.ledger import Ledger


class Flaws(Pass):
    name = "flaws"
    stage = "Checking sharpness and light"
    step = Step(flaws_of, THUMBNAIL)

    @classmethod
    def rows(cls) -> Ledger:
        return Ledger(cls.name, cls.version)

    @classmethod
    def is_on(cls, db: Connection) -> bool:
        """The search that needs it runs it. A rescan only makes up for what was out of reach."""
        return cls.rows().count(db, "again") > 0

    def missing(self, db: Connection) -> np.ndarray:
        return np.concatenate([self.ledger.untried_images(db), self.ledger.items(db, "again")])

    def store(self, db: Connection, source: ContentFile, result: tuple[str, ...]) -> None:
        flaws.put(db, source.content_id, result)
