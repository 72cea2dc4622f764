"""What the search for duplicates reads and remembers, and the pairs that are called distinct."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from imagehash_app.store.connections import Connection, id_list, integers

Question = tuple[bytes, bytes, str]
"""Two digests, the lesser first, and a topic."""


def dimensions(db: Connection, descriptor_key: str) -> np.ndarray:
    """A row (content id, width, height) for each described picture that an image holds, in order
    of digest, which is the same whatever order the files were read in."""
    return integers(
        db,
        """SELECT id, width, height FROM contents
        WHERE EXISTS (SELECT 1 FROM images WHERE content_id = contents.id)
        AND EXISTS (SELECT 1 FROM vectors WHERE content_id = contents.id AND descriptor_key = ?)
        AND id NOT IN (SELECT content_id FROM videos) ORDER BY digest""",
        (descriptor_key,),
    ).reshape(-1, 3)


def repeated(db: Connection) -> np.ndarray:
    """Ids of the contents that several images hold."""
    return integers(db, "SELECT content_id FROM images GROUP BY content_id HAVING count(*) > 1")


def holders(db: Connection, content_ids: Iterable[int]) -> dict[int, tuple[int, datetime | None]]:
    """The images that hold these contents, each with its content id and its time of capture."""
    rows = db.execute(
        """SELECT images.id, content_id, taken FROM json_each(?) AS wanted
        CROSS JOIN contents ON contents.id = wanted.value
        CROSS JOIN images ON content_id = contents.id""",
        (id_list(content_ids),),
    )
    return {id_: (content, taken and datetime.fromisoformat(taken)) for id_, content, taken in rows}


def members_of(db: Connection, root_id: int, folder: bytes) -> list[tuple[Any, ...]]:
    """Each image's name, content id, digest, width, height and time of capture."""
    sql = """SELECT name, content_id, digest, width, height, taken FROM folders
        CROSS JOIN images ON folder_id = folders.id CROSS JOIN contents ON contents.id = content_id
        WHERE root_id = ? AND path = ?"""
    rows = db.execute(sql, (root_id, folder))
    return [(*row, taken and datetime.fromisoformat(taken)) for *row, taken in rows]


def distinct_from(db: Connection) -> dict[bytes, set[bytes]]:
    """For each digest, those that it is no duplicate of. These may include itself."""
    others: dict[bytes, set[bytes]] = {}
    for first, second in db.execute("SELECT first, second FROM not_duplicates"):
        others.setdefault(first, set()).add(second)
        others.setdefault(second, set()).add(first)
    return others


def mark_distinct(db: Connection, pairs: Iterable[tuple[bytes, bytes]]) -> None:
    db.executemany("INSERT OR IGNORE INTO not_duplicates VALUES (?, ?)", map(sorted, pairs))


def unmark_distinct(db: Connection, pairs: Iterable[tuple[bytes, bytes]]) -> None:
    db.executemany("DELETE FROM not_duplicates WHERE first = ? AND second = ?", map(sorted, pairs))


def consecutive_shots(db: Connection, most_seconds: float) -> np.ndarray:
    """Pairs (n, 2) of contents that one camera took in a row. A RAW file and a JPEG are often one
    shot, so each format makes its own row."""
    return integers(
        db,
        """SELECT id, last_id FROM (
            SELECT id, lag(id) OVER shots AS last_id,
                julianday(taken) - julianday(lag(taken) OVER shots) AS days
            FROM contents WHERE taken NOT NULL AND camera != ''
            AND id NOT IN (SELECT content_id FROM videos)
            AND EXISTS (SELECT 1 FROM images WHERE content_id = contents.id)
            WINDOW shots AS (PARTITION BY camera, format ORDER BY taken, digest)
        ) WHERE round(days * 86400) <= ?""",
        (most_seconds,),
    ).reshape(-1, 2)


def answer_to(db: Connection, question: Question) -> float | None:
    sql = "SELECT answer FROM comparisons WHERE first = ? AND second = ? AND topic = ?"
    return next((answer for (answer,) in db.execute(sql, question)), None)


def add_answers(db: Connection, answers: Mapping[Question, float]) -> None:
    rows = ((*question, answer) for question, answer in answers.items())
    db.executemany("INSERT OR REPLACE INTO comparisons VALUES (?, ?, ?, ?)", rows)


_STALE = """FROM comparisons WHERE topic NOT IN (SELECT value FROM json_each(?))
    OR NOT EXISTS (SELECT 1 FROM contents WHERE digest = first)
    OR NOT EXISTS (SELECT 1 FROM contents WHERE digest = second)"""


def has_stale_answers(db: Connection, topics: Sequence[str]) -> bool:
    """On other topics than these, or about contents that the library does not hold."""
    return db.execute(f"SELECT 1 {_STALE}", (json.dumps(topics),)).fetchone() is not None


def forget_stale_answers(db: Connection, topics: Sequence[str]) -> None:
    db.execute(f"DELETE {_STALE}", (json.dumps(topics),))
