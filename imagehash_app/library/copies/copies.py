"""Finds the library's images of which a picture is an edited copy."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.copies.films import FilmSearch
from imagehash_app.library.copies.fingerprints import StoredFingerprints
from imagehash_app.library.copies.judge import PATIENCE, Judge
from imagehash_app.library.copies.look_alikes import Found, LookAlikes
from imagehash_app.library.copies.query import CopyCheck
from imagehash_app.library.images.examples import Examples, PictureSource, part_of
from imagehash_app.library.images.images import Images
from imagehash_app.library.passes.fingerprints import Fingerprints
from imagehash_app.library.passes.runner import Runner
from imagehash_app.library.search.conditions import ANYTHING, Condition
from imagehash_app.library.search.evaluation import allowed_ids, without_hidden
from imagehash_app.library.workspace import Workspace
from imagehash_app.matching.copies.changes import Match
from imagehash_app.matching.copies.panels import MOST_AREA, panels
from imagehash_app.matching.copies.shortlist import GUESSES, Candidate, shortlist
from imagehash_app.progress import ProgressCallback, ignore_progress
from imagehash_app.records import Example, ImageInfo, Origin
from imagehash_app.store import contents, files, frames, images
from imagehash_app.store.connections import Connection

CROWD = 15
"""With this many look-alikes on the shortlist, others may have been crowded out of it."""
MOST_LOOK_ALIKES = 400
LOOKED_UP = 36  # Candidates at once: as many as most searches try.
CHANCE_AGREEMENT = 0.25
"""Unrelated pictures with one outline agree this far, which is no reason to search on."""
FIRM_AGREEMENT = 0.85
FIRM_IN_A_FILM = 0.7
"""Subtitles, controls and motion since the stored frame all cost agreement."""
LEAST_SHOWN = 0.3
"""Of an image's area, in a panel of a screenshot."""
_OF_THE_EDGES = {"cropped", "bordered", "extended"}
_OF_MOTION = {"cropped", "extended", "tilted", "retouched"}
"""What the time between the query and a stored frame is enough to cause."""
WHOLE_FRAME = 0.8
"""A query with between this share of a frame's area and its inverse is framed as the film is."""


@dataclass(frozen=True)
class Copy:
    """``changes`` say how the query differs from this image. ``distance`` is in bits, between the
    closest windows of the two."""

    image_id: int
    distance: int
    changes: tuple[str, ...]
    path: Path
    time: float | None = None
    """In a video, the seconds from its start to the frame."""


class Copies:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._images = Images(workspace)
        self._stored = StoredFingerprints(workspace)

    def search(
        self, query: PictureSource, top: int = 20, *, progress: ProgressCallback | None = None
    ) -> list[Copy]:
        """The images of which a picture is an edited copy, the likeliest original first."""
        example = Examples(self._workspace).read(query)
        self.prepare(progress or ignore_progress)
        source = query if isinstance(query, bytes | Image.Image) else None
        return self.find(example, top, source=source)

    def is_ready(self) -> bool:
        """Whether ``prepare`` has seen every image. ``find`` searches only those that it has."""
        ledger = Fingerprints(self._workspace).ledger
        with self._workspace.store.read() as db:
            return not (len(ledger.untried(db)) or len(ledger.items(db, "again", online_only=True)))

    def awaits_indexing(self) -> bool:
        """Whether an interrupted run of indexing left files unread."""
        with self._workspace.store.read() as db:
            return files.unread_count(db) > 0

    def prepare(self, progress: ProgressCallback = ignore_progress) -> None:
        """With nothing to do it takes no lock, so a busy or read-only library can be searched."""
        Runner(self._workspace, [Fingerprints(self._workspace)], progress).run()

    def find(
        self,
        example: Example,
        top: int = 20,
        condition: Condition = ANYTHING,
        *,
        source: Origin | None = None,
    ) -> list[Copy]:
        """Verified matches, the likeliest original first. ``source`` is what an example without
        a path was read from, whose detail tells look-alikes apart."""
        if top < 1:
            raise InvalidRequest(f"The number of results must be at least 1, not {top}.")
        in_detail = cache(partial(Examples(self._workspace).in_detail, example, source))
        with threadpool_limits(1, "blas"):  # The products are too small to share among threads.
            ranked = self._ranked(example, top, condition, in_detail)
            others = [found for found in ranked if found.info.picture_digest != example.digest]
            if all(found.placement.share > 1 / MOST_AREA for found in others):  # None fills it.
                ranked += self._shown_in(in_detail(), top, condition)
            return self._as_copies(ranked[:top])[:top]

    def _as_copies(self, ranked: list[Found]) -> list[Copy]:
        copies: dict[int, Copy] = {}
        for found in ranked:
            for info in self._images.info(found.holders):
                copy = Copy(info.id, found.distance, _changes(found), info.path, found.info.time)
                copies.setdefault(info.id, copy)
        return list(copies.values())

    def _ranked(
        self, example: Example, top: int, condition: Condition, in_detail: Callable[[], Image.Image]
    ) -> list[Found]:
        judge = Judge(self._workspace, example)
        with self._workspace.store.read() as db:
            allowed = allowed_ids(db, without_hidden(db, condition))
            has_videos = images.has_videos(db)
        search = _PictureSearch(self._workspace, self._stored, judge, allowed)
        search.check_shortlist(max(top, PATIENCE))
        if len(search.alike) >= CROWD and top < MOST_LOOK_ALIKES:
            search.check_shortlist(MOST_LOOK_ALIKES)
        look_alikes = LookAlikes(self._workspace, example.pixels, in_detail)
        pictures = look_alikes.settle(_by_originality(search.found.values()))
        if not has_videos:
            return pictures
        films = FilmSearch(self._workspace, self._stored, judge, allowed).find(max(top, PATIENCE))
        return _merged(pictures, look_alikes.settle(_by_originality(films)))

    def _shown_in(self, page: Image.Image, top: int, condition: Condition) -> list[Found]:
        """The images that a screenshot shows. The user has not pointed at them, so a loose match,
        or one with a corner of an image, would be a guess upon a guess."""
        shown = []
        for box in panels(page):
            panel = part_of(page, box)
            ranked = self._ranked(panel, top, condition, panel.pixels.copy)
            shown += [
                replace(found, describe=partial(_extended, found))
                for found in ranked
                if _is_firm(found) and found.placement.share >= LEAST_SHOWN
            ]
        return shown


class _PictureSearch:
    """``found`` holds the matches by content id, and ``alike`` also those that only align."""

    def __init__(
        self,
        workspace: Workspace,
        stored: StoredFingerprints,
        judge: Judge,
        allowed: np.ndarray | None,
    ) -> None:
        self._store = workspace.store
        self._stored, self._judge, self._allowed = stored, judge, allowed
        self._tried: set[Candidate] = set()
        self.found: dict[int, Found] = {}
        self.alike: set[int] = set()

    def check_shortlist(self, length: int) -> None:
        blocks = self._stored.of_pictures(self._allowed)
        candidates = shortlist(blocks, self._judge.query.probes, GUESSES * length)
        with self._store.read() as db:
            own = contents.id_of(db, self._judge.example.digest or b"")
            if own and not frames.times_of(db, [own]):
                candidates.insert(0, Candidate(own, 0, 0, 0))  # It must not be crowded out.
        failures = 0
        for candidate, info, holders in self._with_images(candidates):
            if candidate in self._tried or self._is_settled(candidate.id):
                continue
            self._tried.add(candidate)
            verdict = self._judge.verdict(candidate, info)
            if verdict:
                self._note(candidate, info, holders, verdict)
            failures = 0 if verdict and verdict.agreement > CHANCE_AGREEMENT else failures + 1
            if failures >= PATIENCE + len(self.alike):  # Each look-alike has wrong guesses too.
                return

    def _with_images(
        self, candidates: list[Candidate]
    ) -> Iterator[tuple[Candidate, ImageInfo, list[int]]]:
        """Each with the first image that holds it, and the ids of all. A batch costs far less."""
        for first in range(0, len(candidates), LOOKED_UP):
            batch = candidates[first : first + LOOKED_UP]
            with self._store.read() as db:
                holders = {each.id: _holders(db, each.id, self._allowed) for each in batch}
                infos = {
                    info.id: info
                    for info in images.info(db, [ids[0] for ids in holders.values() if ids])
                }
            yield from ((each, infos[ids[0]], ids) for each in batch if (ids := holders[each.id]))

    def _is_settled(self, content_id: int) -> bool:
        """Where everything matches a little, as small pages do, so may the source upside down."""
        found = self.found.get(content_id)
        return found is not None and (found.agreement >= FIRM_AGREEMENT or len(self.alike) < CROWD)

    def _note(
        self, candidate: Candidate, info: ImageInfo, holders: list[int], verdict: CopyCheck
    ) -> None:
        self.alike.add(candidate.id)
        former = self.found.get(candidate.id)
        if (describe := verdict.describe) and not (former and former.agreement > verdict.agreement):
            self.found[candidate.id] = Found(
                info, holders, candidate.distance, verdict.placement, verdict.agreement, describe
            )


def _merged(pictures: list[Found], films: list[Found]) -> list[Found]:
    """A photo comes before a film that shows it, unless the query is framed as the film is, and
    not as the photo."""
    if not (pictures and films):
        return pictures + films
    is_a_frame = WHOLE_FRAME < films[0].placement.share < 1 / WHOLE_FRAME
    is_the_photo = _OF_THE_EDGES.isdisjoint(pictures[0].match.changes)
    return films + pictures if is_a_frame and not is_the_photo else pictures + films


def _changes(found: Found) -> tuple[str, ...]:
    unsure = set() if found.info.time is None else _OF_MOTION
    return tuple(word for word in found.match.changes if word not in unsure)


def _by_originality(matches: Iterable[Found]) -> list[Found]:
    """A crowd of one size stands where the one that agrees best does."""
    by_size = defaultdict(list)
    for found in sorted(matches, key=lambda found: -found.agreement):
        by_size[found.info.width, found.info.height].append(found)
    runs = []
    for same in by_size.values():
        runs += [same] if len(same) >= CROWD else [[each] for each in same]
    runs.sort(key=lambda run: (-_originality(run[0].match), run[0].distance))
    return [found for run in runs for found in run]


def _is_firm(found: Found) -> bool:
    return found.agreement >= (FIRM_AGREEMENT if found.info.time is None else FIRM_IN_A_FILM)


def _extended(found: Found) -> Match:
    """A panel's edges are only roughly the image's."""
    others = [word for word in found.match.changes if word not in _OF_THE_EDGES]
    return replace(found.match, changes=(*others, "extended"))


def _originality(match: Match) -> float:
    """An original agrees with the query, accounts for all of it, and has the most pixels."""
    edits = len(set(match.changes) - {"smaller", "greyed", "retouched"})
    return match.agreement + 0.5 * match.explained + 0.075 * math.log2(match.extent) - 0.03 * edits


def _holders(db: Connection, content_id: int, allowed: np.ndarray | None) -> list[int]:
    ids = images.showing(db, content_id)
    return (ids if allowed is None else ids[np.isin(ids, allowed)]).tolist()
