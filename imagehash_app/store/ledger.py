"""The ledger: what each pass has done for each content, must try again, or has failed at.

Callers name a row by its item: a content's id and a part of it, packed into one integer. The part
is 0, or the second at which a segment of a video starts.
"""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from imagehash_app.store import contents, images
from imagehash_app.store.connections import Connection, column, id_list
from imagehash_app.store.files import PATH_PARTS, WITH_PATHS
from imagehash_app.store.folders import full_path

Outcome = Literal["done", "again", "failed"]
PART_BITS = 24

_ITEM = f"(ledger.content_id << {PART_BITS} | part)"
_UNFINISHED = """ledger INDEXED BY ledger_unfinished
    LEFT JOIN frames ON frames.content_id = ledger.content_id
    CROSS JOIN images ON images.content_id = coalesce(video_id, ledger.content_id)"""
_OF_PASS = "pass = :name AND version = :version AND outcome != 'done'"
_IS_LACKING = """NOT EXISTS (SELECT 1 FROM ledger WHERE ledger.content_id = each.content_id
    AND pass = :name AND version = :version)"""


def item_of(content_id: int, part: int = 0) -> int:
    return content_id << PART_BITS | part


def content_and_part(item: int) -> tuple[int, int]:
    return divmod(item, 1 << PART_BITS)


class Ledger:
    """One pass's rows. Those of another version count for nothing."""

    def __init__(self, name: str, version: str = "1") -> None:
        self._names = {"name": name, "version": version}

    def put(self, db: Connection, item: int, outcome: Outcome, reason: str | None = None) -> None:
        self.remove(db, item)  # REPLACE would not run the trigger that keeps the count.
        sql = "INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?)"
        db.execute(sql, (*content_and_part(item), *self._names.values(), outcome, reason))

    def remove(self, db: Connection, item: int) -> None:
        sql = "DELETE FROM ledger WHERE content_id = ? AND part = ? AND pass = ?"
        db.execute(sql, (*content_and_part(item), self._names["name"]))

    def outcome(self, db: Connection, item: int) -> Outcome | None:
        sql = "SELECT outcome FROM ledger WHERE content_id = ? AND part = ? AND pass = ?"
        row = db.execute(sql, (*content_and_part(item), self._names["name"])).fetchone()
        return row and row[0]

    def untried_images(self, db: Connection) -> np.ndarray:
        """The items of the images that have no row, newest first."""
        if self.count(db, "done") + self.count(db, "again", "failed") >= images.count(db):
            return np.empty(0, np.int64)
        sql = f"""SELECT content_id FROM images AS each WHERE {_IS_LACKING}
            GROUP BY content_id ORDER BY max({contents.NEWNESS}) DESC, content_id"""
        return column(db, sql, self._names) << PART_BITS

    def untried(self, db: Connection) -> np.ndarray:
        """As ``untried_images``, and then those of frames."""
        sql = f"""SELECT DISTINCT content_id FROM moments AS each WHERE {_IS_LACKING}
            ORDER BY id DESC, time"""
        return np.concatenate([self.untried_images(db), column(db, sql, self._names) << PART_BITS])

    def items(self, db: Connection, outcome: Outcome, online_only: bool = False) -> np.ndarray:
        """Those with an outcome other than "done", newest first."""
        sql = f"""SELECT {_ITEM} FROM {_UNFINISHED} CROSS JOIN folders ON folders.id = folder_id
            WHERE {_OF_PASS} AND outcome = :outcome AND (folders.problem IS NULL OR NOT :online)
            GROUP BY 1 ORDER BY max({contents.NEWNESS}) DESC, 1"""
        return column(db, sql, self._names | {"outcome": outcome, "online": online_only})

    def count(self, db: Connection, *outcomes: Outcome) -> int:
        """How many images have one of these outcomes. "done" cannot be asked with another."""
        if outcomes == ("done",):
            return contents.coverage(db, "{name}/{version}".format(**self._names))
        sql = f"""SELECT count(DISTINCT images.id) FROM ledger INDEXED BY ledger_unfinished
            CROSS JOIN images USING (content_id) WHERE {_OF_PASS} AND instr(:outcomes, outcome)"""
        return db.execute(sql, self._names | {"outcomes": " ".join(outcomes)}).fetchone()[0]

    def give_up(self, db: Connection, content_id: int, reason: str) -> None:
        """On every part that is still to be tried."""
        sql = f"""UPDATE ledger SET outcome = 'failed', reason = :reason
            WHERE content_id = :id AND {_OF_PASS} AND outcome = 'again'"""
        db.execute(sql, self._names | {"id": content_id, "reason": reason})

    def problems_in_videos(self, db: Connection) -> list[tuple[Any, ...]]:
        """For each failure: the video's path and duration, the outcome, reason and part."""
        rows = db.execute(
            f"""SELECT duration, outcome, reason, part, {PATH_PARTS} FROM {_UNFINISHED} {WITH_PATHS}
            CROSS JOIN videos ON videos.content_id = video_id
            WHERE {_OF_PASS} AND reason NOT NULL""",
            self._names,
        )
        return sorted((full_path(*row[4:]), *row[:4]) for row in rows)


def retry_failed(db: Connection) -> None:
    db.execute("UPDATE ledger SET outcome = 'again', reason = NULL WHERE outcome = 'failed'")


def forget_picture(db: Connection, content_ids: Iterable[int]) -> None:
    """Forget all that was computed from the pixels of contents. The user's work stays."""
    among, ids = "content_id IN (SELECT value FROM json_each(?))", (id_list(content_ids),)
    for table in ("vectors", "fingerprints", "flaws", "ledger"):
        db.execute(f"DELETE FROM {table} WHERE {among}", ids)
    of_models = "model_id IN (SELECT id FROM models) AND view = 0"
    db.execute(f"DELETE FROM codes WHERE {of_models} AND {among}", ids)
    images.note_departure(db)
