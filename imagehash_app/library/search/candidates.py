"""Cuts a search's candidates down to its results, in which a video stands once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from imagehash_app.records import Ranking
from imagehash_app.store import frames, images
from imagehash_app.store.connections import Connection


@dataclass(frozen=True, eq=False)
class Candidates:
    """A ranking that may be too long, and may hold a video once for each of its frames.
    ``content_ids`` say which, and are 0 for an image that only its name has found."""

    ranking: Ranking
    content_ids: np.ndarray

    def amended(self, **changes: object) -> "Candidates":
        return replace(self, ranking=replace(self.ranking, **changes))  # type: ignore[arg-type]

    def taken(self, places: np.ndarray) -> "Candidates":
        """Those at these places, of which the good ones must come first."""
        ranking = self.ranking
        ranking = replace(
            ranking,
            ids=ranking.ids[places],
            distances=ranking.distances[places],
            scores=None if ranking.scores is None else ranking.scores[places],
            good=int(np.count_nonzero(places < ranking.good)),
        )
        return Candidates(ranking, self.content_ids[places])

    def results(self, db: Connection, top: int, max_distance: int | None) -> Ranking:
        """The first ``top`` that are near enough. With marks, those may rank anywhere."""
        ranking, has_videos = self.ranking, images.has_videos(db)
        kept = np.arange(len(ranking.ids))
        if max_distance is not None:
            kept = kept[ranking.distances <= max_distance]
        if has_videos:
            kept = kept[firsts(ranking.ids[kept])]
        best = self.taken(kept[: max(top, np.count_nonzero(kept < ranking.good))])
        times = _times(db, best.ranking.ids, best.content_ids) if has_videos else {}
        return replace(best.ranking, times=times)


def joined(parts: Sequence[Candidates]) -> Candidates:
    """All the good ones by score, and then the rest. The first part that has a code lends it."""
    if len(parts) == 1:
        return parts[0]
    rankings = [each.ranking for each in parts]
    is_weak = np.concatenate([np.arange(len(each.ids)) >= each.good for each in rankings])
    ids, distances, scores = (
        np.concatenate([getattr(each, name) for each in rankings])
        for name in ("ids", "distances", "scores")
    )
    order = np.lexsort((-scores, is_weak))
    order = order[firsts(ids[order])]
    ranking = replace(
        max(rankings, key=lambda each: each.bits),
        ids=ids[order],
        distances=distances[order],
        scores=scores[order],
        good=int(np.count_nonzero(~is_weak[order])),
    )
    return Candidates(ranking, np.concatenate([each.content_ids for each in parts])[order])


def firsts(image_ids: np.ndarray) -> np.ndarray:
    """The place where each image first stands, in order."""
    return np.sort(np.unique(image_ids, return_index=True)[1])


def _times(db: Connection, image_ids: np.ndarray, content_ids: np.ndarray) -> dict[int, float]:
    posters = images.poster_times(db)
    rows = np.flatnonzero(np.isin(image_ids, list(posters)))
    by_content = frames.times_of(db, content_ids[rows])
    pairs = zip(image_ids[rows].tolist(), content_ids[rows].tolist(), strict=True)
    return {id_: by_content.get(content_id, posters[id_]) for id_, content_id in pairs}
