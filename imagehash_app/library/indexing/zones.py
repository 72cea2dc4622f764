"""Gives a local time to the files that know only UTC, from the photos beside them."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

import numpy as np

from imagehash_app.imaging.metadata.dates import EPOCH, local_time
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import settings, shots
from imagehash_app.store.connections import Connection
from imagehash_app.store.shots import Clock

SAME_TRIP, SAME_OUTING = 2 * 86_400, 3600
_SLACK = 120
_WHOLE_ZONES = range(-12 * 3600, 14 * 3600 + 1, 3600)
_HALF_ZONES = range(-12 * 3600 + 1800, 14 * 3600, 3600)
_UNSETTLED = "unsettled_folders"


def note_unsettled(db: Connection, file_ids: Iterable[int]) -> None:
    """Their folders wait until all files are read. The list is stored, since a run may stop."""
    if folder_ids := set(shots.folders_with_utc(db, file_ids)):
        _set_unsettled(db, _unsettled(db) | folder_ids)


def settle_zones(workspace: Workspace) -> None:
    with workspace.store.read() as db:
        waiting = _unsettled(db)
    for folder_id in waiting:
        with workspace.store.write() as db:
            _settle_folder(db, folder_id)
    if waiting:
        with workspace.store.write() as db:
            _set_unsettled(db, _unsettled(db) - waiting)


def _unsettled(db: Connection) -> set[int]:
    return set(map(int, str(settings.get(db, _UNSETTLED) or "").split()))


def _set_unsettled(db: Connection, folder_ids: set[int]) -> None:
    settings.put(db, _UNSETTLED, " ".join(map(str, folder_ids)) or None)


def _settle_folder(db: Connection, folder_id: int) -> None:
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
        stated = int(zones[gaps.argmin()]) if (gaps <= SAME_TRIP).any() else None
        shift = _likeliest_shift(clock, clock.utc, stated, before, after)
        date = (EPOCH + timedelta(seconds=clock.utc + (shift or 0))).isoformat()
        zone = stated if shift is None else shift
        if shots.set_details(db, clock.id, date=date, zone=zone and zone // 60):
            settings.note_new_details(db)


def _likeliest_shift(
    clock: Clock, utc: int, stated: int | None, before: Sequence[Clock], after: Sequence[Clock]
) -> int | None:
    """Seconds from UTC to the local time, or None for the many cameras that write their local time
    where UTC belongs. A camera numbers photos and films in one series, so the film lies between its
    neighbours by name."""
    before, after = ([c for c in some if c.name[:3] == clock.name[:3]] for some in (before, after))

    def misfit(shift: int | None) -> float:
        local = utc + (shift or 0)
        gaps = [local - c.local for c in before] + [c.local - local for c in after]
        return min(map(abs, gaps)) if gaps and min(gaps) >= -_SLACK else np.inf

    usual = int((local_time(utc) - EPOCH).total_seconds()) - utc if stated is None else stated
    is_surely_utc = clock.source == "takeout" or clock.name.startswith(b"PXL_")
    if is_surely_utc and stated is not None:
        return stated
    closest = usual if is_surely_utc or misfit(usual) <= misfit(None) else None
    if misfit(closest) <= SAME_OUTING:
        return closest
    if before and after and after[0].local - before[0].local <= SAME_OUTING:
        return next(
            (each for each in (*_WHOLE_ZONES, *_HALF_ZONES) if misfit(each) < np.inf), usual
        )
    return usual
