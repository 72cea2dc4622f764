"""Captions, and the library's names in bulk. Many texts come as one, with a NUL after each."""

import os
from collections.abc import Iterable

import numpy as np

from imagehash_app.store import labels
from imagehash_app.store.connections import Connection, column, id_list, parsed
from imagehash_app.store.engine import as_bytes, joined_bytes
from imagehash_app.store.folders import Root

Block = tuple[np.ndarray, np.ndarray, bytes]


def caption(db: Connection, file_id: int) -> tuple[str, str]:
    """With the further terms that find the file."""
    row = db.execute("SELECT caption, terms FROM captions WHERE file_id = ?", (file_id,)).fetchone()
    return row or ("", "")


def set_caption(db: Connection, file_id: int, text: str, terms: str = "") -> None:
    sql = "INSERT OR REPLACE INTO captions (file_id, caption, terms) SELECT id, ?, ? FROM files"
    db.execute(f"{sql} WHERE id = ?", (text, terms, file_id))


def captions(db: Connection, after: int, limit: int) -> Block | None:
    """Row ids, file ids and texts."""
    return _block(db, "file_id, caption || ' ' || terms FROM captions", after, limit)


def file_names(db: Connection, after: int, limit: int) -> Block | None:
    """File ids, folder ids and names, also of the files that are skipped or still unread."""
    return _block(db, "folder_id, name FROM files", after, limit)


def _block(db: Connection, source: str, after: int, limit: int) -> Block | None:
    ids, owners, joined = db.execute(
        f"""WITH block (id, owner, text) AS (SELECT id, {source} WHERE id > ? ORDER BY id LIMIT ?)
        SELECT group_concat(id), group_concat(owner), {joined_bytes("text || x'00'")} FROM block""",
        (after, limit),
    ).fetchone()
    return (parsed(ids), parsed(owners), as_bytes(joined)) if ids else None


def folder_paths(db: Connection, root: Root) -> tuple[np.ndarray, bytes]:
    """Ids, and paths that start with the root's name."""
    ids, joined = db.execute(
        f"""SELECT group_concat(id), {joined_bytes("? || '/' || path || x'00'")}
        FROM folders WHERE root_id = ?""",
        (os.path.basename(root.path), root.id),
    ).fetchone()
    return parsed(ids), as_bytes(joined)


def files_without_image(db: Connection) -> np.ndarray:
    sql = "SELECT id FROM files WHERE"
    return column(db, f"{sql} content_id IS NULL UNION ALL {sql} problem IS NOT NULL")


def files_in(db: Connection, folder_ids: Iterable[int]) -> np.ndarray:
    sql = "SELECT id FROM files WHERE folder_id IN (SELECT value FROM json_each(?))"
    return column(db, sql, (id_list(folder_ids),))


def label_names(db: Connection) -> list[str]:
    """The user's own and the keywords, in use or not."""
    return sorted(set(labels.stored_names(db, ("own_labels", "keywords"))))


def with_own_label(db: Connection, label: str) -> np.ndarray:
    sql = "SELECT id FROM own_labels CROSS JOIN files USING (content_id) WHERE label = ?"
    return column(db, sql, (label,))


def with_keyword(db: Connection, label: str) -> np.ndarray:
    """Straight from the index, which is many times faster than ``image_labels``."""
    return column(db, "SELECT file_id FROM keywords WHERE label = ?", (label,))


def with_removed_label(db: Connection, label: str) -> np.ndarray:
    sql = "SELECT id FROM removed_labels CROSS JOIN files USING (content_id) WHERE label = ?"
    return column(db, sql, (label,))
