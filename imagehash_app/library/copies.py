"""Finds the library's images of which a picture is an edited copy."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from imagehash_app.descriptors.fingerprint import CODE_BYTES, WINDOWS
from imagehash_app.errors import InvalidRequest, UnreadableImage
from imagehash_app.library.copy_query import CopyQuery
from imagehash_app.library.fingerprinting import fingerprint_missing
from imagehash_app.library.images import Images, matching
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import NO_FILTERS, Example, Filters, ImageInfo
from imagehash_app.search.changes import Match
from imagehash_app.search.shortlist import Candidate, shortlist
from imagehash_app.store import contents, fingerprints, images, settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.job_lock import job_lock

PATIENCE = 50
"""How many guesses in a row may fail before the rest of the shortlist is given up."""
LEAST_RESIZE = 1.1


@dataclass(frozen=True)
class Copy:
    """``changes`` say how the query differs from this image. ``distance`` is in bits, between the
    closest windows of the two."""

    image_id: int
    distance: int
    changes: tuple[str, ...]


class Copies:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._images = Images(workspace)
        self._ready_at: int | None = None

    def is_ready(self) -> bool:
        """Whether ``prepare`` has seen every image. ``find`` searches only those that it has."""
        with self._workspace.store.read() as db:
            revision = settings.revision(db)
            if self._ready_at != revision and not fingerprints.has_untried(db):
                self._ready_at = revision
            return self._ready_at == revision

    def prepare(self, progress: ProgressCallback = ignore_progress) -> None:
        with job_lock(self._workspace.path, progress):
            fingerprint_missing(self._workspace, progress)

    def find(self, example: Example, top: int = 20, filters: Filters = NO_FILTERS) -> list[Copy]:
        """Verified matches, the likeliest original first."""
        if top < 1:
            raise InvalidRequest(f"The number of results must be at least 1, not {top}.")
        query = CopyQuery(example.pixels)
        with self._workspace.store.read() as db:
            allowed = None if filters == NO_FILTERS else matching(db, filters)
            candidates = shortlist(_blocks(db, allowed), query.probes, 3 * top + PATIENCE)
            own = contents.id_of(db, example.digest) if example.digest else None
            if own:  # The same bytes need no verifying, and must not be crowded out.
                candidates.insert(0, Candidate(own, 0, 0, 0))
            holders = {each.id: _holders(db, each.id, allowed) for each in candidates}
        ranked = sorted(self._verified(example, query, candidates, holders), key=lambda x: -x[0])
        return [copy for _, copy in ranked[:top]]

    def _verified(
        self,
        example: Example,
        query: CopyQuery,
        candidates: list[Candidate],
        holders: dict[int, list[int]],
    ) -> Iterator[tuple[float, Copy]]:
        """Each match, with how likely it is to be the original."""
        failures, zoom = 0, 1.0
        for candidate in candidates:
            infos = self._images.info(holders[candidate.id][:1])
            if not infos or failures >= PATIENCE:
                continue
            if infos[0].digest == example.digest:
                zoom = max(infos[0].width, infos[0].height) / max(example.pixels.size)
                match: Match | None = Match(1.0, zoom, 1.0, ())
            else:
                match = self._match(query, candidate, infos[0], zoom)
            failures = 0 if match else failures + 1
            if match:
                for image_id in holders[candidate.id]:
                    yield _originality(match), Copy(image_id, candidate.distance, match.changes)
                holders[candidate.id] = []

    def _match(
        self, query: CopyQuery, candidate: Candidate, info: ImageInfo, zoom: float
    ) -> Match | None:
        try:
            # The cache holds only our own upright sRGB JPEGs, which need none of the decoder.
            pixels = Image.open(io.BytesIO(self._images.thumbnail(info.id))).convert("RGB")
        except (UnreadableImage, InvalidRequest):  # Out of reach, or just removed.
            return None
        match = query.verify(candidate, pixels)
        if match is None:
            return None
        scale = match.scale * max(info.width, info.height) / max(pixels.size)
        resized = ("smaller",) * (match.scale > LEAST_RESIZE)
        return Match(match.agreement, scale, match.explained, match.changes + resized)


def _originality(match: Match) -> float:
    """An original agrees with the query, accounts for all of it, and has the most pixels."""
    edits = len(set(match.changes) - {"smaller", "greyed", "retouched"})
    return match.agreement + 0.5 * match.explained + 0.2 * math.log2(match.scale) - 0.02 * edits


def _blocks(db: Connection, allowed: np.ndarray | None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    wanted = None
    if allowed is not None:
        table = images.table(db)
        wanted = table[np.isin(table[:, 1], allowed), 0]
    for ids, codes in fingerprints.blocks(db):
        if wanted is not None:
            nearby = wanted[slice(*np.searchsorted(wanted, [ids.min(), ids.max() + 1]))]
            is_wanted = np.isin(ids, nearby)
            ids, codes = ids[is_wanted], codes[is_wanted]
        if len(ids):
            yield ids, codes.reshape(len(ids), WINDOWS, CODE_BYTES)


def _holders(db: Connection, content_id: int, allowed: np.ndarray | None) -> list[int]:
    ids = fingerprints.holders(db, content_id)
    return (ids if allowed is None else ids[np.isin(ids, allowed)]).tolist()
