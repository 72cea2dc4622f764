"""Ranks by a face: first the images of its person, and then those with the likest faces."""

from collections.abc import Sequence

import numpy as np

from imagehash_app.descriptors.faces import DIMENSIONS, VERSION
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.people.answers import unit
from imagehash_app.library.search.candidates import Candidates, firsts
from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.matching.hamming import HammingIndex
from imagehash_app.matching.people import SAME
from imagehash_app.records import Coverage, Example, Ranking
from imagehash_app.store import contents, faces, images, settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.ledger import Ledger


def require_people(db: Connection) -> None:
    if not (settings.is_on(db, "people") or faces.tally(db)[0]):
        raise InvalidRequest(
            "Faces have not been looked for. Turn it on under People in the window, "
            "or run “imagehash-app index --people”."
        )


def by_face(
    catalogue: Catalogue,
    vector: np.ndarray,
    liked: Sequence[Example],
    mask: np.ndarray | None,
    top: int,
) -> Candidates:
    """Distances are between the vectors' signs. The cosines decide the order. In each of the
    library's images that is ``liked``, the likest face is taken for the person too."""
    db = catalogue.db
    table = catalogue.kept("faces", lambda: faces.table(db))
    cosines = unit(table.vectors) @ unit(vector)
    is_good = cosines >= SAME
    if is_good.any() and (group := table.groups[cosines.argmax()]):
        # The user's word on who is who counts for more than a likeness.
        is_anybody = np.array([each is None for each in table.persons])
        is_good = (table.groups == group) | (
            is_good & is_anybody & (table.persons[cosines.argmax()] is None)
        )
    for digest in filter(None, (each.digest for each in liked)):
        rows = np.flatnonzero(table.content_ids == contents.id_of(db, digest))
        is_good[rows[np.argsort(-cosines[rows])[:1]]] = True
    order = np.lexsort((-cosines, ~is_good))[
        : np.count_nonzero(is_good) + (top if mask is None else len(cosines))
    ]
    face_ids, ids = faces.with_images(db, table.ids[order].tolist())
    rows = table.ids.searchsorted(face_ids)
    kept = firsts(ids) if mask is None else np.intersect1d(firsts(ids), np.flatnonzero(mask[ids]))
    rows, code = rows[kept], np.packbits(vector > 0)
    distances = HammingIndex(np.packbits(table.vectors[rows] > 0, axis=1)).distances(code)
    coverage = Coverage(Ledger("people", VERSION).count(db, "done"), images.count(db))
    good = int(np.count_nonzero(is_good[rows]))
    ranking = Ranking(ids[kept], distances, code, DIMENSIONS, coverage, cosines[rows], good)
    return Candidates(ranking, table.content_ids[rows])
