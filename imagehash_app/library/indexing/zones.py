"""Gives a local time to the files that know only UTC, from the photos beside them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from imagehash_app.imaging.metadata.dates import local_time
from imagehash_app.store import settings, shots
from imagehash_app.store.connections import Connection
from imagehash_app.store.shots import Clock

EPOCH = datetime(1970, 1, 1)
SAME_TRIP, SAME_OUTING = 2 * 86_400, 3600
_SLACK = 120
_ALL_ZONES = range(-12 * 3600, 14 * 3600 + 1, 1800)


def settle_zones(db: Connection, folder_id: int) -> None:
    clocks = shots.clocks_in(db, folder_id)
    places = np.flatnonzero([each.utc is None for each in clocks])
    zoned = [
        (c.local - 60 * c.zone, 60 * c.zone) for c in clocks if c.utc is None and c.zone is not None
    ]
    moments, zones = np.array(sorted(zoned), np.int64).reshape(-1, 2).T
    for place, clock in enumerate(clocks):
        if clock.utc is None:
            continue
        at = int(np.searchsorted(places, place))
        before, after = (
            [clocks[each] for each in some] for some in (places[:at][-1:], places[at:][:1])
        )
        gaps = np.abs(moments - clock.utc)
        stated = [int(zones[gaps.argmin()])] if (gaps <= SAME_TRIP).any() else []
        zone = _likeliest_zone(clock, clock.utc, stated, before, after)
        date = (EPOCH + timedelta(seconds=clock.utc + zone)).isoformat()
        if shots.set_details(db, clock.id, date=date, zone=zone // 60):
            settings.note_new_details(db)


def _likeliest_zone(
    clock: Clock, utc: int, stated: list[int], before: Sequence[Clock], after: Sequence[Clock]
) -> int:
    """In seconds. A camera numbers photos and films in one series, so the film lies between its
    neighbours by name. Many write their local time where UTC belongs, which is a zone of 0."""
    before, after = ([c for c in some if c.name[:3] == clock.name[:3]] for some in (before, after))

    def misfit(zone: int) -> float:
        gaps = [utc + zone - c.local for c in before] + [c.local - utc - zone for c in after]
        return min(map(abs, gaps)) if gaps and min(gaps) >= -_SLACK else np.inf

    home = int((local_time(utc) - EPOCH).total_seconds()) - utc
    if misfit(usual := min([*stated, 0, home], key=misfit)) <= SAME_OUTING:
        return usual
    if before and after and after[0].local - before[0].local <= SAME_OUTING:
        return min([*stated, home, *_ALL_ZONES], key=misfit)
    return [*stated, home][0]
