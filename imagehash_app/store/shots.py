"""What each file's metadata says: its date, place, people, stars, lens and exposure."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from imagehash_app.records import NO_SHOT, Shot
from imagehash_app.store import tiles
from imagehash_app.store.connections import Connection, column, id_list

_BURST_SECONDS = 2
_FILES_OF_A_SHOT = 3  # Such as a RAW file, its JPEG and a clip.


def of_files(db: Connection, file_ids: Iterable[int]) -> dict[int, Shot]:
    """Without the files that say nothing of theirs."""
    rows = db.execute(
        """SELECT file_id, lens, shutter, aperture, iso, focal_length FROM shots
        WHERE file_id IN (SELECT value FROM json_each(?))""",
        (id_list(file_ids),),
    )
    return {file_id: Shot(*values) for file_id, *values in rows}


def set_shot(db: Connection, file_id: int, shot: Shot) -> bool:
    """Returns whether it changed."""
    if shot == of_files(db, [file_id]).get(file_id, NO_SHOT):
        return False
    sql = "INSERT OR REPLACE INTO shots SELECT id, ?, ?, ?, ?, ? FROM files WHERE id = ?"
    db.execute(sql, (*astuple(shot), file_id))
    return True


def set_details(db: Connection, file_id: int, **columns: object) -> bool:
    """Returns whether any changed."""
    names, values = ", ".join(columns), ", ".join(f":{name}" for name in columns)
    sql = f"UPDATE files SET ({names}) = ({values}) WHERE id = :id AND ({names}) IS NOT ({values})"
    return bool(db.execute(sql, {"id": file_id, **columns}).rowcount)


def set_people(db: Connection, file_id: int, boxes: Mapping[str, Sequence[float] | None]) -> bool:
    """Returns whether they changed."""
    rows = {(file_id, name, *(box or (None,) * 4)) for name, box in boxes.items()}
    if rows == set(db.execute("SELECT * FROM written_people WHERE file_id = ?", (file_id,))):
        return False
    db.execute("DELETE FROM written_people WHERE file_id = ?", (file_id,))
    db.executemany("INSERT INTO written_people VALUES (?, ?, ?, ?, ?, ?)", rows)
    return True


def people_of(db: Connection, file_ids: Iterable[int]) -> dict[int, list[str]]:
    found = defaultdict(list)
    wanted = "json_each(?1) CROSS JOIN images ON images.id = value"
    named = "CROSS JOIN faces ON standing = 'named' AND faces.content_id"
    sql = f"""SELECT file_id, name FROM json_each(?1) CROSS JOIN written_people ON file_id = value
        UNION SELECT images.id, person FROM {wanted} {named} = images.content_id
        UNION SELECT images.id, person FROM {wanted}
        CROSS JOIN frames ON video_id = images.content_id {named} = frames.content_id"""
    for file_id, name in db.execute(sql, (id_list(file_ids),)):
        found[file_id].append(name)
    return found


def people(db: Connection) -> dict[str, int]:
    """Each name, with its number of files."""
    return dict(db.execute("SELECT name, count(*) FROM written_people GROUP BY name"))


def images_of_people(db: Connection, names: Sequence[str]) -> np.ndarray:
    sql = """SELECT images.id FROM json_each(?)
        CROSS JOIN written_people ON written_people.name = value
        CROSS JOIN images ON images.id = file_id"""
    return column(db, sql, (json.dumps(names),))


def stood_for(db: Connection, content_ids: list[int]) -> set[int]:
    """Those that show much the same as another: a RAW file beside its JPEG, and a burst's frames
    after the first. Only each one's neighbours by name are looked at, so a few cost little."""
    sql = f"""SELECT content_id FROM files WHERE id IN (SELECT value FROM json_each(?))
        UNION SELECT shot.id FROM json_each(?) CROSS JOIN contents AS shot ON shot.id = value
        CROSS JOIN images AS own ON own.content_id = shot.id
        WHERE shot.camera != '' AND shot.id NOT IN (SELECT content_id FROM videos) AND EXISTS (
            SELECT 1 FROM contents AS earlier WHERE earlier.id IN (
                SELECT content_id FROM images WHERE folder_id = own.folder_id AND name < own.name
                ORDER BY name DESC LIMIT {_FILES_OF_A_SHOT}
            ) AND earlier.id != shot.id
            AND (earlier.camera, earlier.format) = (shot.camera, shot.format)
            AND abs(strftime('%s', earlier.taken) - strftime('%s', shot.taken)) <= {_BURST_SECONDS}
        )"""
    raws, _ = tiles.raw_pairs(db, content_ids)
    return set(column(db, sql, (id_list(raws), id_list(content_ids))).tolist())


class Clock(NamedTuple):
    """A file's local time and, if only that is known, its time in UTC. Both are in seconds."""

    id: int
    name: bytes
    local: int
    zone: int | None
    utc: int | None
    source: str | None


def folders_with_utc(db: Connection, file_ids: Iterable[int]) -> list[int]:
    """Those of these files' folders that hold one whose local time is not stated."""
    sql = """SELECT DISTINCT folder_id FROM files AS given
        WHERE id IN (SELECT value FROM json_each(?))
        AND EXISTS (SELECT 1 FROM files WHERE folder_id = given.folder_id AND utc_at NOT NULL)"""
    return column(db, sql, (id_list(file_ids),)).tolist()


def clocks_in(db: Connection, folder_id: int) -> list[Clock]:
    """In order of name."""
    sql = """SELECT id, name, dated_at, zone, utc_at, date_source FROM images WHERE folder_id = ?
        AND dated_at NOT NULL AND (utc_at NOT NULL OR dated_at % 86400) ORDER BY name_key"""
    return [Clock(*row) for row in db.execute(sql, (folder_id,))]
