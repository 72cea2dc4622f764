"""Finds the videos that show a query, each at its closest frame."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from imagehash_app.descriptors import fingerprint
from imagehash_app.library.copies.fingerprints import StoredFingerprints
from imagehash_app.library.copies.judge import PATIENCE, Judge
from imagehash_app.library.copies.look_alikes import Found
from imagehash_app.library.copies.query import CopyCheck, Placement
from imagehash_app.library.images.images import Images
from imagehash_app.library.workspace import Workspace
from imagehash_app.matching.copies.frames import as_frame, code_gaps, pixel_gaps
from imagehash_app.matching.copies.shortlist import Candidate, shortlist_of_groups
from imagehash_app.records import ImageInfo
from imagehash_app.store import contents, frames, images

SHORTLISTED_FRAMES = 12
"""Of each video."""
FURTHER_TRIES = 4
"""Of a video's frames, once one matches."""
PATIENCE_ONCE_FOUND = 8
"""Another video with the same scene would be near the top of the shortlist too."""
STILL_VIDEOS = 3
COMPARED_FRAMES = 16
"""Of each video that aligns, the nearest by all their windows have their thumbnails compared."""


@dataclass(frozen=True)
class _Sighting:
    candidate: Candidate
    info: ImageInfo
    verdict: CopyCheck

    @property
    def closeness(self) -> tuple[bool, float]:
        """Every frame of a pan agrees where it overlaps. The closest has moved and zoomed least."""
        placement = self.verdict.placement
        moved = placement.drift + abs(np.log(placement.share)) / 2
        return self.verdict.is_match, self.verdict.agreement - moved


class FilmSearch:
    """A video is named by its content's id, and ``allowed`` holds image ids."""

    def __init__(
        self,
        workspace: Workspace,
        stored: StoredFingerprints,
        judge: Judge,
        allowed: np.ndarray | None,
    ) -> None:
        self._stored = stored
        self._store, self._images, self._judge = workspace.store, Images(workspace), judge
        with self._store.read() as db:
            table = images.frame_table(db)
        self._table = table if allowed is None else table[np.isin(table[:, 2], allowed)]

    def find(self, count: int) -> list[Found]:
        if not len(self._table):
            return []
        candidates = self._shortlist(count)
        seen = self._sightings(candidates).values()
        best = [self._closest(max(some, key=lambda each: each.closeness)) for some in seen]
        if not any(each.verdict.is_match for each in best):
            best = self._from_still_cameras(candidates)
        return [
            Found(
                each.info,
                self._holders(each.candidate.id),
                each.candidate.distance,
                each.verdict.placement,
                each.verdict.agreement,
                describe,
            )
            for each in best
            if (describe := each.verdict.describe)
        ]

    def _sightings(self, candidates: list[Candidate]) -> dict[int, list[_Sighting]]:
        seen: dict[int, list[_Sighting]] = defaultdict(list)
        tries, failures = Counter[int](), 0
        for candidate in candidates:
            video = int(self._videos_of(candidate.id))
            matched = [each.candidate.id for each in seen.get(video, ()) if each.verdict.is_match]
            if candidate.id in matched or tries[video] == FURTHER_TRIES:
                continue
            if sighting := self._sighting(candidate):
                seen[video].append(sighting)
            if matched:
                tries[video] += 1
            else:
                failures = 0 if sighting and sighting.verdict.is_match else failures + 1
            if failures >= (PATIENCE_ONCE_FOUND if tries else PATIENCE):
                break
        return seen

    def _from_still_cameras(self, candidates: list[Candidate]) -> list[_Sighting]:
        """Where no frame matches, the query is taken for a whole frame of the nearest videos."""
        nearest: dict[int, Candidate] = {}
        for candidate in candidates:
            nearest.setdefault(int(self._videos_of(candidate.id)), candidate)
        found = []
        for candidate in list(nearest.values())[:STILL_VIDEOS]:
            if info := self._info(candidate.id, self._holders(candidate.id)[0]):
                tried = [
                    self._closest(_Sighting(candidate, info, CopyCheck(placement, 0.0)))
                    for placement in self._judge.query.whole_frames()
                ]
                found.append(max(tried, key=lambda each: each.closeness))
        return found

    def _shortlist(self, count: int) -> list[Candidate]:
        blocks, probes = self._stored.of_frames(self._table[:, 0]), self._judge.query.frame_probes
        candidates = shortlist_of_groups(blocks, probes, self._videos_of, count, SHORTLISTED_FRAMES)
        with self._store.read() as db:
            own = contents.id_of(db, self._judge.example.digest or b"")
        if own and own in self._table[:, 0]:
            candidates.insert(0, Candidate(own, 0, 0, 0))
        return candidates

    def _closest(self, first: _Sighting) -> _Sighting:
        """Of the whole film, since a still camera's frames may be alike in their hundreds."""
        example = self._judge.example
        if first.info.picture_digest == example.digest:
            return first
        if not (frame := self._judge.thumbnail(first.info)):
            return first
        laid = as_frame(example.pixels, frame, first.verdict.placement.warp(example.pixels, frame))
        ids, codes = self._stored.of_video(int(self._videos_of(first.candidate.id)))
        waves = fingerprint.amplitudes(laid, fingerprint.windows(laid))
        gaps = code_gaps(*fingerprint.probes(waves), codes)
        rivals, nearest = {first.candidate.id: frame}, ids[np.argsort(gaps, kind="stable")]
        # A video that is being indexed has frames that this search does not know.
        for content_id in nearest[np.isin(nearest, self._table[:, 0])][:COMPARED_FRAMES].tolist():
            if (info := self._info(content_id, first.info.id)) and (
                pixels := self._judge.thumbnail(info)
            ):
                rivals[content_id] = pixels
        closest = list(rivals)[pixel_gaps(laid, list(rivals.values())).argmin()]
        if closest == first.candidate.id and first.verdict.is_match:
            return first
        other = self._sighting(replace(first.candidate, id=closest), first.verdict.placement)
        return other if other and other.verdict.is_match else first

    def _sighting(
        self, candidate: Candidate, if_still: Placement | None = None
    ) -> _Sighting | None:
        info = self._info(candidate.id, self._holders(candidate.id)[0])
        verdict = info and self._judge.verdict(candidate, info, if_still)
        return _Sighting(candidate, info, verdict) if info and verdict else None

    def _info(self, frame_id: int, image_id: int) -> ImageInfo | None:
        with self._store.read() as db:
            time = frames.times_of(db, [frame_id]).get(frame_id)
        infos = [] if time is None else self._images.info([image_id], {image_id: time})
        return infos[0] if infos else None

    def _videos_of(self, frame_ids: np.ndarray | int) -> np.ndarray:
        return self._table[np.searchsorted(self._table[:, 0], frame_ids), 1]

    def _holders(self, frame_id: int) -> list[int]:
        first, end = np.searchsorted(self._table[:, 0], [frame_id, frame_id + 1])
        return sorted(self._table[first:end, 2].tolist())
