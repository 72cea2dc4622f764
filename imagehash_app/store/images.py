"""Indexed files, as searches and the window read them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import numpy as np

from imagehash_app.imaging.metadata.dates import local_time
from imagehash_app.records import NO_SHOT, ImageInfo, Place
from imagehash_app.store import former_folders, frames, labels, settings, shots
from imagehash_app.store.connections import Connection, id_list, parsed
from imagehash_app.store.files import PATH_PARTS, WITH_PATHS, Stamp
from imagehash_app.store.folders import full_path
from imagehash_app.store.opinions import effective
from imagehash_app.store.selection import DATE

Searchable = Literal["images", "moments"]
"""A moment is a frame of an image that is a video, other than its poster."""


def count(db: Connection) -> int:
    return db.execute("SELECT coalesce(sum(image_count), 0) FROM folders").fetchone()[0]


def departures(db: Connection) -> int:
    """Rises whenever a file stops holding its image."""
    return settings.get(db, "departures")


def note_departure(db: Connection) -> None:
    """Have searches load all codes again, and not only those of new images."""
    settings.put(db, "departures", departures(db) + 1)
    settings.note_change(db)


def table(db: Connection, source: Searchable = "images") -> np.ndarray:
    """A row (content id, image id) for each image, or for each moment, sorted."""
    return _pairs(db, source, ())


def described_since(db: Connection, key: str, last_vector: int, source: Searchable) -> np.ndarray:
    """As ``table``, for those whose vector was stored after that one."""
    described = f"""vectors NOT INDEXED CROSS JOIN {source} USING (content_id)
        WHERE vectors.rowid > ? AND descriptor_key = ?"""
    return _pairs(db, described, (last_vector, key))


def described_moments(db: Connection, key: str) -> int:
    sql = """SELECT coalesce(sum(described), 0) FROM frame_coverage
        CROSS JOIN images ON content_id = video_id WHERE descriptor_key = ?"""
    return db.execute(sql, (key,)).fetchone()[0]


def showing(db: Connection, content_id: int) -> np.ndarray:
    """Ids of the images that have this content, or a frame with it."""
    sql = """SELECT id FROM images
        WHERE content_id = coalesce((SELECT video_id FROM frames WHERE content_id = :id), :id)
        ORDER BY id"""
    return np.array([image_id for (image_id,) in db.execute(sql, {"id": content_id})], np.int64)


def frame_table(db: Connection) -> np.ndarray:
    """A row (frame's content id, video's content id, image id) for each frame, sorted."""
    joined = db.execute(
        """SELECT group_concat(frame), group_concat(video_id), group_concat(id) FROM (
            SELECT frames.content_id AS frame, video_id, id
            FROM frames CROSS JOIN images ON images.content_id = video_id ORDER BY frame
        )"""
    ).fetchone()
    return np.array([parsed(each) for each in joined]).T


def frame_at(db: Connection, image_id: int, time: float) -> int | None:
    """The content id of a video's stored frame."""
    sql = """SELECT frames.content_id FROM images CROSS JOIN frames ON video_id = images.content_id
        WHERE id = ? AND time = ?"""
    row = db.execute(sql, (image_id, time)).fetchone()
    return row and row[0]


def poster_times(db: Connection) -> dict[int, float]:
    """By image id, for every video."""
    sql = """SELECT id, time FROM videos CROSS JOIN frames USING (content_id)
        CROSS JOIN images USING (content_id)"""
    return dict(db.execute(sql))


def has_videos(db: Connection) -> bool:
    sql = "SELECT 1 FROM videos CROSS JOIN images USING (content_id)"
    return db.execute(sql).fetchone() is not None


def _pairs(db: Connection, source: str, values: tuple[int | str, ...]) -> np.ndarray:
    joined = db.execute(
        f"""SELECT group_concat(content_id), group_concat(id)
        FROM (SELECT content_id, id FROM {source} ORDER BY content_id)""",
        values,
    ).fetchone()
    return np.array([parsed(each) for each in joined]).T


def id_at(db: Connection, root_id: int, folder: bytes, name: bytes) -> int | None:
    row = db.execute(
        """SELECT images.id FROM images JOIN folders ON folders.id = folder_id
        WHERE root_id = ? AND path = ? AND name = ?""",
        (root_id, folder, name),
    ).fetchone()
    return row and row[0]


def holding(db: Connection, digest: bytes) -> list[int]:
    """The ids of the images with this content, the newest first."""
    sql = """SELECT images.id FROM contents JOIN images ON content_id = contents.id
        WHERE digest = ? ORDER BY images.id DESC"""
    return [image_id for (image_id,) in db.execute(sql, (digest,))]


def damaged(db: Connection) -> list[bytes]:
    rows = db.execute(
        f"""SELECT {PATH_PARTS} FROM contents CROSS JOIN images ON content_id = contents.id
        {WITH_PATHS} WHERE damaged"""
    )
    return sorted(full_path(*path) for path in rows)


def names_in(db: Connection, folder_id: int) -> list[tuple[int, bytes]]:
    return db.execute("SELECT id, name FROM images WHERE folder_id = ?", (folder_id,)).fetchall()


def contents_of(db: Connection, ids: Iterable[int]) -> dict[int, int]:
    """Content ids by image id, without the images that are no longer indexed."""
    sql = "SELECT id, content_id FROM images WHERE id IN (SELECT value FROM json_each(?))"
    return dict(db.execute(sql, (id_list(ids),)))


def paths(db: Connection, ids: Iterable[int]) -> dict[int, Path]:
    """In the order asked for, without those that are no longer indexed."""
    rows = db.execute(
        f"""SELECT images.id, {PATH_PARTS} FROM json_each(?) AS wanted
        CROSS JOIN images ON images.id = wanted.value {WITH_PATHS} ORDER BY wanted.key""",
        (id_list(ids),),
    )
    return {id_: Path(os.fsdecode(full_path(*parts))) for id_, *parts in rows}


def digest_if_unchanged(db: Connection, image_id: int, stamp: Stamp) -> bytes | None:
    """That of a still picture whose file had this size and mtime when it was read."""
    sql = """SELECT digest FROM images JOIN contents ON contents.id = content_id
        WHERE images.id = ? AND images.size = ? AND mtime_ns = ?
        AND content_id NOT IN (SELECT content_id FROM videos)"""
    row = db.execute(sql, (image_id, *stamp)).fetchone()
    return row and row[0]


def info(db: Connection, ids: Iterable[int]) -> list[ImageInfo]:
    """In the order asked for, without those that are no longer indexed."""
    wanted = list(ids)
    carried, known = labels.by_image(db, wanted), shots.of_files(db, wanted)
    former, people = former_folders.by_image(db, wanted), shots.people_of(db, wanted)
    rows = db.execute(
        f"""SELECT images.id, digest, contents.size, width, height, format, {DATE}, date_source,
            mtime_ns, camera, folders.problem IS NULL, coalesce(caption, ''), damaged,
            {effective("rating")}, duration, time, latitude, longitude,
            {effective("favourite")}, {effective("hidden")}, town, region, country,
            {PATH_PARTS}
        FROM json_each(?) AS wanted CROSS JOIN images ON images.id = wanted.value
        JOIN contents ON contents.id = images.content_id {WITH_PATHS}
        LEFT JOIN videos ON videos.content_id = contents.id
        LEFT JOIN frames ON frames.content_id = contents.id
        LEFT JOIN places ON places.id = place_id
        LEFT JOIN captions ON file_id = images.id ORDER BY wanted.key""",
        (id_list(wanted),),
    )
    return [
        _info(
            row,
            labels=tuple(sorted(carried[row[0]])),
            shot=known.get(row[0], NO_SHOT),
            former_folders=tuple(former[row[0]]),
            people=tuple(people[row[0]]),
        )
        for row in rows
    ]


def info_at(db: Connection, ids: Iterable[int], times: Mapping[int, float]) -> list[ImageInfo]:
    """As ``info``, with each video at its stored frame nearest to the time given for it."""
    return [_at(db, each, times.get(each.id)) for each in info(db, ids)]


def _at(db: Connection, image: ImageInfo, time: float | None) -> ImageInfo:
    if time is None or image.duration is None:
        return image
    time, digest = frames.nearest(db, image.id, time)
    return replace(image, time=time, frame_digest=None if digest == image.digest else digest)


def _info(row: tuple[Any, ...], **others: Any) -> ImageInfo:
    id_, digest, size, width, height, format_, date, date_source, mtime, *rest = row
    camera, online, caption, damaged, rating, duration, time, *rest = rest
    latitude, longitude, is_favourite, is_hidden, town, region, country, *path = rest
    return ImageInfo(
        id=id_,
        path=Path(os.fsdecode(full_path(*path))),
        digest=digest,
        size=size,
        width=width,
        height=height,
        format=format_,
        date=datetime.fromisoformat(date) if date else local_time((mtime or 0) // 10**9),
        camera=camera,
        online=bool(online),
        caption=caption,
        damaged=bool(damaged),
        date_source=date_source or ("exif" if date else "mtime"),
        rating=rating,
        duration=duration,
        time=time,
        position=None if latitude is None else (latitude, longitude),
        place=Place(town or "", region or "", country or ""),
        is_favourite=bool(is_favourite),
        is_hidden=bool(is_hidden),
        **others,
    )
