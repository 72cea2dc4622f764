"""Finds the library's images of which a picture is an edited copy."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app.descriptors.fingerprint import CODE_BYTES, WINDOWS
from imagehash_app.errors import InvalidRequest, UnreadableImage
from imagehash_app.imaging.decode import decode
from imagehash_app.library.copies.fingerprints import fingerprint_missing
from imagehash_app.library.copies.query import CopyQuery
from imagehash_app.library.images.examples import Examples, Query
from imagehash_app.library.images.filters import allowed_ids
from imagehash_app.library.images.images import Images
from imagehash_app.library.workers.pictures import from_thumbnail, open_local
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import NO_FILTERS, Example, Filters, ImageInfo
from imagehash_app.search.copies.changes import Match, unchanged
from imagehash_app.search.copies.shortlist import GUESSES, Candidate, shortlist
from imagehash_app.store import contents, files, fingerprints, images, settings
from imagehash_app.store.connections import Connection
from imagehash_app.store.job_lock import job_lock

PATIENCE = 30
"""How many guesses in a row may fail before the rest of the shortlist is given up."""
LEAST_RESIZE = 1.1
NEVER_REDUCED_BELOW = 256  # Pixels; see the decoder.


@dataclass(frozen=True)
class Copy:
    """``changes`` say how the query differs from this image. ``distance`` is in bits, between the
    closest windows of the two."""

    image_id: int
    distance: int
    changes: tuple[str, ...]
    path: Path


class Copies:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._images = Images(workspace)
        self._ready_at: int | None = None

    def search(
        self, query: Query, top: int = 20, *, progress: ProgressCallback | None = None
    ) -> list[Copy]:
        """The images of which a picture is an edited copy, the likeliest original first."""
        example = Examples(self._workspace).read(query)
        self.prepare(progress or ignore_progress)
        return self.find(example, top)

    def is_ready(self) -> bool:
        """Whether ``prepare`` has seen every image. ``find`` searches only those that it has."""
        with self._workspace.store.read() as db:
            revision = settings.index_revision(db)
            if self._ready_at != revision and not fingerprints.has_untried(db):
                self._ready_at = revision
            return self._ready_at == revision

    def awaits_indexing(self) -> bool:
        """Whether an interrupted run of indexing left files unread."""
        with self._workspace.store.read() as db:
            return files.unread_count(db) > 0

    def prepare(self, progress: ProgressCallback = ignore_progress) -> None:
        """With nothing to do it takes no lock, so a busy or read-only library can be searched."""
        with self._workspace.store.read() as db:
            if not len(fingerprints.missing(db)):
                return
        with job_lock(self._workspace.path, progress):
            fingerprint_missing(self._workspace, progress)

    def find(self, example: Example, top: int = 20, filters: Filters = NO_FILTERS) -> list[Copy]:
        """Verified matches, the likeliest original first."""
        if top < 1:
            raise InvalidRequest(f"The number of results must be at least 1, not {top}.")
        query = CopyQuery(example.pixels, may_be_part=example.digest is None)
        with self._workspace.store.read() as db:
            allowed = allowed_ids(db, filters)
            count = GUESSES * max(top, PATIENCE)
            candidates = shortlist(_blocks(db, allowed), query.probes, count)
            if own := contents.id_of(db, example.digest or b""):
                candidates.insert(0, Candidate(own, 0, 0, 0))  # It must not be crowded out.
            holders = {each.id: _holders(db, each.id, allowed) for each in candidates}
        ranked = sorted(self._verified(example, query, candidates, holders), key=itemgetter(0))
        return [copy for _, copy in ranked[:top]]

    def _verified(
        self,
        example: Example,
        query: CopyQuery,
        candidates: list[Candidate],
        holders: dict[int, list[int]],
    ) -> Iterator[tuple[float, Copy]]:
        """Each match, with a key that sorts the likeliest original first."""
        failures, zoom = 0, self._zoom(example)
        for candidate in candidates:
            infos = self._images.info(holders.get(candidate.id, [])[:1])
            if not infos:
                continue
            if infos[0].digest == example.digest:
                match: Match | None = _at_full_size(
                    unchanged(example.pixels), _zoom(infos[0], example.pixels)
                )
            else:
                match = self._match(query, candidate, infos[0], zoom)
            failures = 0 if match else failures + 1
            if failures == PATIENCE:
                return
            if match:
                for info in self._images.info(holders.pop(candidate.id)):
                    copy = Copy(info.id, candidate.distance, match.changes, info.path)
                    yield -_originality(match), copy

    def _match(
        self, query: CopyQuery, candidate: Candidate, info: ImageInfo, zoom: float | None
    ) -> Match | None:
        try:
            pixels = from_thumbnail(self._images.thumbnail(info.id))
        except (UnreadableImage, InvalidRequest):  # Out of reach, or just removed.
            return None
        match = query.verify(candidate, pixels)
        if match is None:
            return None
        match = _at_full_size(match, _zoom(info, pixels))
        resized = () if zoom is None else _resized(match.scale / zoom)
        return replace(match, changes=match.changes + resized)

    def _zoom(self, example: Example) -> float | None:
        """Pixels of the query's file to one of the example's, if that can be known."""
        if example.digest is None:  # A boxed part, or a picture in memory.
            return None
        for info in self._images.info([example.image_id or 0]):
            return _zoom(info, example.pixels)
        if max(example.pixels.size) < NEVER_REDUCED_BELOW:
            return 1.0
        if example.path:
            with suppress(UnreadableImage, OSError):
                return self._workspace.decode(_longest_side, example.path) / max(
                    example.pixels.size
                )
        return None


def _longest_side(path: Path) -> int:
    with open_local(path) as file:
        picture = decode(file)
    return max(picture.width, picture.height)


def _zoom(info: ImageInfo, pixels: Image.Image) -> float:
    return max(info.width, info.height) / max(pixels.size)


def _at_full_size(match: Match, zoom: float) -> Match:
    """In pixels of the image's file, not of its thumbnail."""
    return replace(match, scale=match.scale * zoom, extent=match.extent * zoom**2)


def _resized(scale: float) -> tuple[str, ...]:
    if scale > LEAST_RESIZE:
        return ("smaller",)
    return ("larger",) if scale < 1 / LEAST_RESIZE else ()


def _originality(match: Match) -> float:
    """An original agrees with the query, accounts for all of it, and has the most pixels."""
    edits = len(set(match.changes) - {"smaller", "greyed", "retouched"})
    return match.agreement + 0.5 * match.explained + 0.075 * math.log2(match.extent) - 0.03 * edits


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
