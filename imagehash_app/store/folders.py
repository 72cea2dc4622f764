"""Roots, their sub-folders, and those that the user has excluded or protected."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from imagehash_app.store.connections import Connection, id_list, insert


@dataclass(frozen=True)
class Root:
    id: int
    path: bytes


@dataclass(frozen=True)
class Folder:
    id: int
    root: Root
    relative: bytes
    is_mount: bool
    problem: str | None
    passed_over: str | None = None
    """As ``tally`` gives it."""
    videos_waiting: int = 0

    @property
    def path(self) -> bytes:
        return full_path(self.root.path, self.relative)


def full_path(root: bytes, folder: bytes, name: bytes = b"") -> bytes:
    return os.path.normpath(os.path.join(root, folder, name))


def roots(db: Connection) -> list[Root]:
    return [Root(*row) for row in db.execute("SELECT id, path FROM roots ORDER BY path")]


def add_root(db: Connection, path: bytes) -> Root:
    return Root(insert(db, "INSERT INTO roots (path) VALUES (?)", (path,)), path)


def move_root(db: Connection, root: Root, path: bytes) -> Root:
    db.execute("UPDATE roots SET path = ? WHERE id = ?", (path, root.id))
    db.execute("UPDATE folders SET is_mount = 0 WHERE root_id = ?", (root.id,))
    return Root(root.id, path)


def remove_root(db: Connection, root: Root) -> None:
    db.execute("DELETE FROM roots WHERE id = ?", (root.id,))
    db.execute("DELETE FROM settings WHERE name = ?", (f"drive:{root.path.hex()}",))


def absorb_root(db: Connection, inner: Root, outer: Root, relative: bytes) -> None:
    """Make ``inner`` the sub-folder ``relative`` of ``outer``, with all its files."""
    db.executemany(
        "UPDATE OR REPLACE folders SET root_id = ?, path = ? WHERE id = ?",
        [(outer.id, relative + each.relative, each.id) for each in under(db, inner)],
    )
    remove_root(db, inner)


def under(db: Connection, root: Root, relative: bytes = b"") -> list[Folder]:
    """A folder and all below it, parents first."""
    # "0" is the byte after "/", so the range holds exactly the paths that start with this one.
    end = relative[:-1] + b"0" if relative else None
    rows = db.execute(
        """SELECT id, path, is_mount, problem, passed_over, videos_waiting FROM folders
        WHERE root_id = :root AND path >= :start AND (:end IS NULL OR path < :end) ORDER BY path""",
        {"root": root.id, "start": relative, "end": end},
    )
    return [Folder(id_, root, path, bool(mount), *rest) for id_, path, mount, *rest in rows]


def exists(db: Connection, root: Root, relative: bytes) -> bool:
    sql = "SELECT 1 FROM folders WHERE root_id = ? AND path = ?"
    return db.execute(sql, (root.id, relative)).fetchone() is not None


def mounts(db: Connection, root: Root) -> list[bytes]:
    rows = db.execute("SELECT path FROM folders WHERE root_id = ? AND is_mount", (root.id,))
    return [relative for (relative,) in rows]


def set_problem(db: Connection, ids: Iterable[int], problem: str) -> None:
    sql = "UPDATE folders SET problem = ? WHERE id IN (SELECT value FROM json_each(?))"
    db.execute(sql, (problem, id_list(ids)))


def put(
    db: Connection,
    root: Root,
    relative: bytes,
    label: str | None,
    is_mount: bool,
    problem: str | None,
) -> int:
    db.execute(
        """INSERT INTO folders (root_id, path, label, is_mount, problem) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (root_id, path)
        DO UPDATE SET is_mount = excluded.is_mount, problem = excluded.problem""",
        (root.id, relative, label, is_mount, problem),
    )
    sql = "SELECT id FROM folders WHERE root_id = ? AND path = ?"
    return db.execute(sql, (root.id, relative)).fetchone()[0]


def tally(counts: Mapping[bytes, int]) -> str | None:
    """The stored form of a folder's counts by suffix. Equal counts give an equal text."""
    return json.dumps({key.decode(): counts[key] for key in sorted(counts)}) if counts else None


def set_passed_over(db: Connection, folder_id: int, tally: str | None, videos: int) -> None:
    sql = "UPDATE folders SET passed_over = ?, videos_waiting = ? WHERE id = ?"
    db.execute(sql, (tally, videos, folder_id))


def passed_over(db: Connection) -> dict[str, int]:
    """For the whole library, the commonest suffix first."""
    sql = """SELECT key, sum(value * times) AS total FROM (
            SELECT passed_over, count(*) AS times FROM folders
            WHERE passed_over NOT NULL GROUP BY passed_over
        ), json_each(passed_over) GROUP BY key ORDER BY total DESC, key"""
    return dict(db.execute(sql))


def set_labels(db: Connection, labels: dict[int, str | None]) -> None:
    rows = [(label, folder_id) for folder_id, label in labels.items()]
    db.executemany("UPDATE folders SET label = ? WHERE id = ?", rows)


def labelled(db: Connection, label: str) -> list[bytes]:
    """The paths of the folders that give this label."""
    sql = "SELECT roots.path, folders.path FROM folders JOIN roots ON roots.id = root_id"
    return [full_path(*row) for row in db.execute(f"{sql} WHERE label = ?", (label,))]


def remove(db: Connection, ids: Iterable[int]) -> int:
    """Returns the number of images that went with them."""
    listed = (id_list(ids),)
    (images,) = db.execute(
        "SELECT count(*) FROM images WHERE folder_id IN (SELECT value FROM json_each(?))", listed
    ).fetchone()
    db.execute("DELETE FROM folders WHERE id IN (SELECT value FROM json_each(?))", listed)
    return images


def image_counts(db: Connection) -> dict[int, int]:
    """By folder id, without sub-folders."""
    return dict(db.execute("SELECT id, image_count FROM folders WHERE image_count"))


@dataclass(frozen=True)
class FolderList:
    """Sub-folders that the user has picked. Their paths are relative, so they follow a root."""

    table: str

    def of(self, db: Connection, root: Root) -> list[bytes]:
        rows = db.execute(f"SELECT path FROM {self.table} WHERE root_id = ?", (root.id,))
        return [relative for (relative,) in rows]

    def paths(self, db: Connection) -> list[bytes]:
        return sorted(
            full_path(root.path, each) for root in roots(db) for each in self.of(db, root)
        )

    def signatures(self, db: Connection, root: Root) -> dict[bytes, str | None]:
        sql = f"SELECT path, signature FROM {self.table} WHERE root_id = ?"
        return dict(db.execute(sql, (root.id,)))

    def add(self, db: Connection, root: Root, relative: bytes, signature: str | None) -> None:
        sql = f"INSERT OR REPLACE INTO {self.table} VALUES (?, ?, ?)"
        db.execute(sql, (root.id, relative, signature))

    def set_signature(self, db: Connection, root: Root, relative: bytes, signature: str) -> None:
        sql = f"UPDATE {self.table} SET signature = ? WHERE root_id = ? AND path = ?"
        db.execute(sql, (signature, root.id, relative))

    def remove(self, db: Connection, root: Root, relative: bytes) -> None:
        db.execute(f"DELETE FROM {self.table} WHERE root_id = ? AND path = ?", (root.id, relative))

    def hand_over(self, db: Connection, old: Root, new: Root, relative: bytes) -> None:
        """Keep the entries of a root that is becoming the folder ``relative`` of another."""
        for path, signature in self.signatures(db, old).items():
            self.add(db, new, relative + path, signature)


exclusions = FolderList("exclusions")  # Kept out of the library.
protections = FolderList("protections")  # Nothing in them goes to the trash.


@dataclass(frozen=True)
class DormantChoice:
    """An exclusion or a protection, with the path that its root had."""

    kind: FolderList
    root: bytes
    relative: bytes
    signature: str | None


def dormant(db: Connection) -> list[DormantChoice]:
    kinds = {each.table: each for each in (exclusions, protections)}
    rows = db.execute("SELECT * FROM dormant_choices")
    return [DormantChoice(kinds[kind], *rest) for kind, *rest in rows if kind in kinds]


def add_dormant(db: Connection, choice: DormantChoice) -> None:
    row = choice.kind.table, choice.root, choice.relative, choice.signature
    db.execute("INSERT OR REPLACE INTO dormant_choices VALUES (?, ?, ?, ?)", row)


def remove_dormant(db: Connection, choice: DormantChoice) -> None:
    sql = "DELETE FROM dormant_choices WHERE kind = ? AND root = ? AND path = ?"
    db.execute(sql, (choice.kind.table, choice.root, choice.relative))


def hashed_name(name: bytes) -> str:
    """By which a file in a signature can be found again, and does not give its name away."""
    return hashlib.sha256(name).hexdigest()[:12]


def with_hashed_names(signature: str | None) -> str | None:
    """Brings the signature of a library before format 11 to their present form."""
    if signature is None:
        return None
    *facts, images = json.loads(signature)
    for image in images:
        image[0] = "/".join(map(hashed_name, os.fsencode(image[0]).split(b"/")))
    return json.dumps([*facts, images])


def relative_paths(db: Connection) -> dict[int, str]:
    """By id, each with a slash after every name."""
    return {
        id_: path.decode(errors="replace")
        for id_, path in db.execute("SELECT id, path FROM folders")
    }


def last_names(db: Connection) -> dict[int, str]:
    return {id_: path.rstrip("/").rpartition("/")[2] for id_, path in relative_paths(db).items()}
