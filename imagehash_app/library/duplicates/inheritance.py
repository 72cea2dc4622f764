"""What a duplicate hands to its keeper as it goes, and takes back if it returns."""

import os
from typing import Any

from imagehash_app.library.folders.places import place_of
from imagehash_app.records import ImageInfo
from imagehash_app.store import (
    collections,
    contents,
    faces,
    former_folders,
    images,
    labels,
    opinions,
)
from imagehash_app.store.connections import Connection
from imagehash_app.store.labels import Own
from imagehash_app.store.opinions import Opinion

Handed = dict[str, Any]
"""Plain JSON, since it is kept with the record of the trash."""


def hand_to_keeper(db: Connection, image: ImageInfo, image_id: int, keeper_id: int) -> Handed:
    (keeper,) = images.info(db, [keeper_id])
    entries = collections.hand_to_keeper(db, image_id, keeper_id)
    former, heir = (contents.id_of(db, each.digest) or 0 for each in (image, keeper))
    faces.copy_answers(db, former, heir)  # They hold for it whether or not the file comes back.
    return {
        "keeper": keeper.digest.hex(),
        "labels": _hand_labels(db, image_id, keeper),
        "folders": _hand_folders(db, image, keeper),
        "opinions": _hand_opinions(db, image_id, keeper),
        "collected": [(each.id, each.file_id, os.fsdecode(each.path)) for each in entries],
        "digest": image.digest.hex(),
    }


def take_back(db: Connection, handed: Handed, image_id: int | None) -> None:
    """``image_id`` is the file's, if it is in the library again."""
    keeper, digest = bytes.fromhex(handed["keeper"]), bytes.fromhex(handed["digest"])
    if keeper_id := contents.id_of(db, keeper):
        own, (given, unhidden) = labels.own(db, keeper_id), handed["labels"]
        hidden = own.added & set(unhidden)
        labels.set_own(db, keeper_id, Own(own.added - set(given), own.removed | hidden))
    for name, value in handed["opinions"].items():
        if opinions.get(db, name, keeper) == value:
            opinions.put(db, name, {keeper: None})
    former_folders.remove(db, keeper, handed["folders"])
    for entry_id, file_id, path in handed["collected"]:
        source = collections.EntryFile(digest, image_id or file_id, os.fsencode(path))
        collections.point(db, [entry_id], source)


def _hand_labels(db: Connection, image_id: int, keeper: ImageInfo) -> tuple[list[str], list[str]]:
    """Those that the keeper was given, and which of them the user had once taken off it."""
    handed = labels.not_from_folders(db, image_id)
    # A keyword may be its folder's name too.
    handed |= labels.by_image(db, [image_id])[image_id] & labels.keywords(db, image_id)
    handed -= set(keeper.labels)
    content_id = contents.id_of(db, keeper.digest) or 0
    own = labels.own(db, content_id)
    if handed:
        labels.set_own(db, content_id, own.with_changes(add=handed))
    return sorted(handed), sorted(handed & own.removed)


def _hand_opinions(db: Connection, image_id: int, keeper: ImageInfo) -> dict[Opinion, int]:
    """Those of which neither the keeper's file nor the user has said anything."""
    offered, held = map(_opinions_of, (*images.info(db, [image_id]), keeper))
    handed = {
        name: value
        for name, value in offered.items()
        if value > 0 and not held[name] and opinions.get(db, name, keeper.digest) is None
    }
    for name, value in handed.items():
        opinions.put(db, name, {keeper.digest: value})
    return handed


def _opinions_of(image: ImageInfo) -> dict[Opinion, int]:
    """Not hiding: people hide a spare copy, and the keeper would vanish from view with it."""
    return {"favourite": image.is_favourite, "rating": image.rating}


def _hand_folders(db: Connection, image: ImageInfo, keeper: ImageInfo) -> list[str]:
    """So that an album can still be found. Its name may as well be "Backup", so it is no label."""
    names = former_folders.of(db, image.digest)
    if (place := place_of(db, image.path.parent)) and image.path.parent not in keeper.path.parents:
        root, relative = place
        names.add((relative or os.path.basename(root.path)).decode(errors="replace").rstrip("/"))
    names -= former_folders.of(db, keeper.digest)
    former_folders.add(db, keeper.digest, names)
    return sorted(names)
