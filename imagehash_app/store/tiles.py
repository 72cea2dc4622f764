"""What the grid must know of all images before it can lay any out."""

import numpy as np

from imagehash_app.store.connections import Connection, id_list, parsed

_STEPS = 1000


def shapes(db: Connection, size: int, ids: np.ndarray | None = None) -> np.ndarray:
    """Widths over heights, by image id, of these images or of all."""
    only = "" if ids is None else "WHERE images.id IN (SELECT value FROM json_each(?))"
    sql = f"""SELECT group_concat(images.id), group_concat({_STEPS} * width / max(height, 1))
        FROM images CROSS JOIN contents ON contents.id = content_id {only}"""
    found, steps = db.execute(sql, () if ids is None else (id_list(ids.tolist()),)).fetchone()
    by_id = np.ones(size, np.float32)
    by_id[parsed(found)] = parsed(steps) / _STEPS
    return by_id


def raw_pairs(db: Connection, among: list[int] | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The ids of RAW files, and of the JPEG or HEIF that the camera saved with each. ``among``
    limits the RAW files by their contents' ids."""
    only = "" if among is None else "AND negative.id IN (SELECT value FROM json_each(?))"
    stem = "substr(raw.name, 1, length(raw.name) - 3)"
    raws, partners = db.execute(
        f"""SELECT group_concat(raw.id), group_concat(other.id)
        FROM contents AS negative CROSS JOIN files AS raw ON raw.content_id = negative.id
        CROSS JOIN files AS other ON other.folder_id = raw.folder_id
            AND other.name BETWEEN {stem} AND CAST({stem} || 'z' AS BLOB)
        CROSS JOIN contents ON contents.id = other.content_id
        WHERE negative.format = 'RAW' AND contents.format IN ('JPEG', 'MPO', 'HEIF')
            AND length(other.name) <= length(raw.name) + 1 AND other.dated_at = raw.dated_at
            AND raw.problem IS NULL AND other.problem IS NULL {only}""",
        () if among is None else (id_list(among),),
    ).fetchone()
    return parsed(raws), parsed(partners)
