"""The faces that were found, the groups that they form, and what the user has said of them."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from imagehash_app.store.connections import Connection, column, id_list, parsed
from imagehash_app.store.opinions import HIDDEN

Box = tuple[float, float, float, float]
"""A face's centre and size, in fractions of the upright picture."""
Standing = Literal["named", "unnamed", "hidden"]

_AMONG = "IN (SELECT value FROM json_each(?))"
_IN_IMAGES = """faces LEFT JOIN frames USING (content_id)
    CROSS JOIN images ON images.content_id = coalesce(video_id, faces.content_id)"""
_NOT_HIDDEN = f"images.content_id NOT IN {HIDDEN}"
_BOX = "faces.x, faces.y, faces.width, faces.height"


class Answer(NamedTuple):
    """That a face is a person, or is not. It names the face by its place, since a new version of
    the model finds it anew. ``person`` is a name or, without one, a random key that starts
    with a space."""

    content_id: int
    x: float
    y: float
    width: float
    height: float
    person: str
    standing: Standing
    is_them: bool
    vector: bytes = b""
    """By which the face is known again in a cropped or turned version. It is not in backups."""
    version: str = ""

    @property
    def key(self) -> tuple[int, float, float, str]:
        """Only one answer is stored for each."""
        return self.content_id, self.x, self.y, self.person


class FaceTable(NamedTuple):
    """A row for each face in the library, by id. ``groups`` are 0 where not yet decided."""

    ids: np.ndarray
    content_ids: np.ndarray
    boxes: np.ndarray
    qualities: np.ndarray
    groups: np.ndarray
    is_confirmed: np.ndarray
    persons: list[str | None]
    standings: list[Standing | None]
    vectors: np.ndarray


class Seen(NamedTuple):
    """A face, and where it can be seen. ``time`` is for a video."""

    id: int
    image_id: int
    time: float | None
    box: Box
    group: int | None
    name: str | None
    is_confirmed: bool


def put(db: Connection, content_id: int, found: Iterable[tuple[Box, float, np.ndarray]]) -> None:
    if db.execute("DELETE FROM faces WHERE content_id = ?", (content_id,)).rowcount:
        # The model has changed, so only their places tell which faces the answers meant.
        sql = "UPDATE face_answers SET vector = x'', version = '' WHERE content_id = ?"
        db.execute(sql, (content_id,))
    db.executemany(
        """INSERT INTO faces (content_id, x, y, width, height, quality, vector)
        VALUES (?, ?, ?, ?, ?, ?, ?)""",
        ((content_id, *box, quality, vector.tobytes()) for box, quality, vector in found),
    )


def table(db: Connection, beside: Iterable[int] | None = None) -> FaceTable:
    """Of all faces, or of those in the pictures that have one of the faces ``beside``."""
    some = f"AND content_id IN (SELECT content_id FROM faces WHERE id {_AMONG})"
    cursor = db.execute(
        f"""SELECT id, content_id, {_BOX}, quality, coalesce(group_id, 0), is_confirmed,
            person, standing, vector FROM faces
        WHERE EXISTS (SELECT 1 FROM images WHERE images.content_id = coalesce(
            (SELECT video_id FROM frames WHERE frames.content_id = faces.content_id),
            faces.content_id))
        {"" if beside is None else some} ORDER BY id""",
        () if beside is None else (id_list(beside),),
    )
    persons: list[str | None] = []
    standings: list[Standing | None] = []
    blocks, vectors = [np.empty((9, 0))], []
    while rows := cursor.fetchmany(500):  # Rows that die young spare the garbage collector.
        columns = [*zip(*rows, strict=True)]
        blocks.append(np.array(columns[:9], float))
        persons += columns[9]
        standings += columns[10]
        vectors.append(b"".join(columns[11]))
    numbers = np.hstack(blocks)
    ids, content_ids, groups = numbers[[0, 1, 7]].astype(np.int64)
    found = ids, content_ids, numbers[2:6].T, numbers[6]
    steps = np.frombuffer(b"".join(vectors), np.int8).reshape(-1, 128)
    return FaceTable(*found, groups, numbers[8] > 0, persons, standings, steps)


def tally(db: Connection) -> tuple[int, int]:
    """The last face's id, and how many are not yet grouped."""
    waiting = "SELECT count(*) FROM faces WHERE group_id IS NULL"
    return db.execute(f"SELECT coalesce(max(id), 0), ({waiting}) FROM faces").fetchone()


def assign(db: Connection, rows: Iterable[tuple[Any, ...]]) -> None:
    """Each is a group, its person and standing, whether the face is confirmed, and its id."""
    sql = "UPDATE faces SET group_id = ?, person = ?, standing = ?, is_confirmed = ? WHERE id = ?"
    db.executemany(sql, rows)


def guessed(db: Connection) -> np.ndarray:
    """The ids of the faces that are in a group without being confirmed."""
    return column(db, "SELECT id FROM faces WHERE group_id NOT NULL AND NOT is_confirmed")


def groups(db: Connection) -> list[tuple[int, str | None, Standing | None, int, int]]:
    """Each one's id, person and standing, how many images show it, and its best face. Hidden
    images do not count."""
    rows = db.execute(
        f"""SELECT group_id, person, standing, count(DISTINCT images.id), faces.id, max(quality)
        FROM {_IN_IMAGES} WHERE group_id NOT NULL AND {_NOT_HIDDEN} GROUP BY group_id"""
    )
    return [row[:5] for row in rows]


def group_of(db: Connection, face_id: int) -> tuple[int, str | None, Standing | None] | None:
    sql = "SELECT group_id, person, standing FROM faces WHERE id = ? AND group_id NOT NULL"
    return db.execute(sql, (min(max(face_id, 0), 2**62),)).fetchone()


def in_group(db: Connection, group_id: int, with_hidden: bool = False) -> np.ndarray:
    """Faces' ids, the best first."""
    sql = f"""SELECT faces.id FROM {_IN_IMAGES} WHERE group_id = ? AND (? OR {_NOT_HIDDEN})
        GROUP BY faces.id ORDER BY quality DESC"""
    return column(db, sql, (group_id, with_hidden))


def in_hidden_images(db: Connection) -> np.ndarray:
    sql = f"""SELECT id FROM faces WHERE content_id IN {HIDDEN}
        OR content_id IN (SELECT content_id FROM frames WHERE video_id IN {HIDDEN})"""
    return column(db, sql)


def seen(db: Connection, face_ids: Sequence[int]) -> list[Seen]:
    """In the order asked for."""
    found = {each.id: each for each in _seen(db, f"faces.id {_AMONG}", id_list(face_ids))}
    return [found[id_] for id_ in face_ids if id_ in found]


def seen_in(db: Connection, digest: bytes) -> list[Seen]:
    return _seen(db, "faces.content_id = (SELECT id FROM contents WHERE digest = ?)", digest)


def _seen(db: Connection, condition: str, value: object) -> list[Seen]:
    rows = db.execute(
        f"""SELECT faces.id, min(images.id), time, {_BOX}, group_id,
            iif(standing = 'named', person, NULL), is_confirmed
        FROM {_IN_IMAGES} WHERE {condition} GROUP BY faces.id""",
        (value,),
    )
    return [Seen(*row[:3], row[3:7], *row[7:]) for row in rows]  # type: ignore[call-arg]


def images_in_group(db: Connection, group_id: int, with_hidden: bool = False) -> np.ndarray:
    sql = f"SELECT DISTINCT images.id FROM {_IN_IMAGES} WHERE group_id = ? AND (? OR {_NOT_HIDDEN})"
    return column(db, sql, (group_id, with_hidden))


def with_images(db: Connection, face_ids: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Each face's id as often as there are images of it, in order, and those images' ids."""
    sql = f"""SELECT group_concat(faces.id), group_concat(images.id)
        FROM json_each(?) AS wanted CROSS JOIN {_IN_IMAGES} WHERE faces.id = wanted.value"""
    found, image_ids = db.execute(sql, (id_list(face_ids),)).fetchone()
    return parsed(found), parsed(image_ids)


def images_of(db: Connection, names: Sequence[str]) -> np.ndarray:
    sql = f"SELECT images.id FROM {_IN_IMAGES} WHERE standing = 'named' AND person {_AMONG}"
    return column(db, sql, (json.dumps(names),))


def names(db: Connection) -> dict[str, int]:
    """With how many faces each has."""
    return dict(
        db.execute("SELECT person, count(*) FROM faces WHERE standing = 'named' GROUP BY 1")
    )


def answers(db: Connection) -> list[Answer]:
    return [Answer(*row) for row in db.execute("SELECT * FROM face_answers")]


def written(db: Connection) -> list[Answer]:
    """The names that other programs put on regions, as if they were answers."""
    rows = db.execute(
        """SELECT DISTINCT content_id, x, y, width, height, written_people.name FROM written_people
        CROSS JOIN images ON images.id = file_id WHERE x NOT NULL ORDER BY 1, 6"""
    )
    return [Answer._make((*row, "named", True, b"", "")) for row in rows]


def change_answers(db: Connection, removed: Iterable[Answer], added: Iterable[Answer]) -> None:
    sql = "DELETE FROM face_answers WHERE (content_id, x, y, person) = (?, ?, ?, ?)"
    db.executemany(sql, (each.key for each in removed))
    sql = """INSERT OR REPLACE INTO face_answers
        SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 FROM contents WHERE id = ?1"""
    db.executemany(sql, added)


def reopen(db: Connection, answers: Iterable[Answer]) -> None:
    """The faces that these are about are grouped afresh, unless they are confirmed."""
    sql = "UPDATE faces SET group_id = NULL WHERE (content_id, x, y, is_confirmed) = (?, ?, ?, 0)"
    db.executemany(sql, (each[:3] for each in answers))


def copy_answers(db: Connection, former_id: int, heir_id: int) -> None:
    """To another version of the picture, unless that has answers of its own."""
    db.execute(
        """INSERT INTO face_answers
        SELECT ?2, x, y, width, height, person, standing, is_them, vector, version FROM face_answers
        WHERE content_id = ?1 AND NOT EXISTS (SELECT 1 FROM face_answers WHERE content_id = ?2)""",
        (former_id, heir_id),
    )


def portrait(db: Connection, face_id: int) -> bytes | None:
    row = db.execute("SELECT jpeg FROM portraits WHERE face_id = ?", (face_id,)).fetchone()
    return row and row[0]


def keep_portrait(db: Connection, face_id: int, jpeg: bytes) -> None:
    sql = "INSERT OR REPLACE INTO portraits SELECT id, ? FROM faces WHERE id = ?"
    db.execute(sql, (jpeg, face_id))


def forget_all(db: Connection, pass_name: str) -> None:
    for each in ("portraits", "faces", "face_answers"):
        db.execute(f"DELETE FROM {each}")
    db.execute("DELETE FROM ledger WHERE pass = ?", (pass_name,))
