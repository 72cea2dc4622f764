"""Cuts a search's candidates down to its results, in which a video stands once."""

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

    def results(self, db: Connection, top: int, max_distance: int | None) -> Ranking:
        """The first ``top`` that are near enough. With marks, those may rank anywhere."""
        ranking, has_videos = self.ranking, images.has_videos(db)
        kept = np.arange(len(ranking.ids))
        if max_distance is not None:
            kept = kept[ranking.distances <= max_distance]
        if has_videos:
            kept = kept[firsts(ranking.ids[kept])]
        good = int(np.count_nonzero(kept < ranking.good))
        kept = kept[: max(top, good)]
        return replace(
            ranking,
            ids=ranking.ids[kept],
            distances=ranking.distances[kept],
            scores=None if ranking.scores is None else ranking.scores[kept],
            good=good,
            times=_times(db, ranking.ids[kept], self.content_ids[kept]) if has_videos else {},
        )


def firsts(image_ids: np.ndarray) -> np.ndarray:
    """The place where each image first stands, in order."""
    return np.sort(np.unique(image_ids, return_index=True)[1])


def _times(db: Connection, image_ids: np.ndarray, content_ids: np.ndarray) -> dict[int, float]:
    by_content = frames.times_of(db, content_ids[content_ids > 0])
    posters = {} if content_ids.all() else images.poster_times(db)
    return {
        image_id: time
        for image_id, content_id in zip(image_ids.tolist(), content_ids.tolist(), strict=True)
        if (time := by_content.get(content_id, posters.get(image_id))) is not None
    }
