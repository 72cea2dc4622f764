"""The pass that makes the fingerprints by which edited copies are found."""

import numpy as np

from imagehash_app.descriptors.fingerprint import fingerprint
from imagehash_app.library.passes.base import Pass
from imagehash_app.library.workers.steps import THUMBNAIL, Step
from imagehash_app.store import fingerprints
from imagehash_app.store.connections import Connection
from imagehash_app.store.contents import ContentFile


class Fingerprints(Pass):
    name = "copies"
    stage = "Preparing to find copies"
    step = Step(fingerprint, THUMBNAIL)

    @classmethod
    def is_on(cls, db: Connection) -> bool:
        """It runs only when somebody looks for copies."""
        return False

    def store(self, db: Connection, source: ContentFile, result: np.ndarray) -> None:
        fingerprints.put(db, source.content_id, result.tobytes())
