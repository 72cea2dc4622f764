"""What must hold before a file goes to the trash. Each check raises ``TrashRefused``."""

import os
from contextlib import suppress
from pathlib import Path

from imagehash_app.errors import TrashRefused
from imagehash_app.imaging.file_system import native, real_path
from imagehash_app.imaging.metadata.neighbours import key_of, sidecars_of
from imagehash_app.imaging.walk import file_stamp
from imagehash_app.library.duplicates.companions import are_companions
from imagehash_app.library.folders.places import place_of
from imagehash_app.library.paths import as_path, image_at
from imagehash_app.library.workers.pictures import digest_of, open_local, reason_for
from imagehash_app.records import ImageInfo
from imagehash_app.store import contents, files
from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import protections


def state_of(path: Path) -> tuple[int, ...] | None:
    try:
        status = os.stat(native(path))
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_ctime_ns, *file_stamp(status)


def verified_states(image: ImageInfo, keeper: ImageInfo | None) -> dict[Path, object]:
    """By path, for a last look just before the move."""
    if keeper is None:
        return {image.path: _verified_state(image, "The file", "indexed")}
    states: dict[Path, object] = {
        keeper.path: _verified_state(keeper, "The keeper", "compared"),
        image.path: _verified_state(image, "The file", "compared"),
    }
    _require_same_video(image, keeper)
    _require_two_pictures(image.path, keeper.path)
    return states


def _verified_state(image: ImageInfo, role: str, seen: str) -> tuple[int, ...] | None:
    state = state_of(image.path)
    try:
        with open_local(image.path) as file:
            digest = digest_of(file)
    except FileNotFoundError:
        problem = "is gone, or its drive is offline."
    except OSError as error:
        problem = f"cannot be read. {reason_for(error)}"
    else:
        if digest == image.digest:
            return state
        problem = f"has changed since it was {seen}."
    raise TrashRefused(f"{role}, {image.path}, {problem} Nothing was moved.")


def _require_same_video(image: ImageInfo, keeper: ImageInfo) -> None:
    if (image.duration, keeper.duration) != (None, None) and image.digest != keeper.digest:
        raise TrashRefused(
            f"{image.path.name} and {keeper.path.name} differ, and a video is a duplicate only of "
            "the same bytes. Nothing was moved."
        )


def _require_two_pictures(path: Path, keeper: Path) -> None:
    with suppress(OSError):  # If one has just gone, the next check says so.
        if os.path.samefile(native(path), native(keeper)):
            raise TrashRefused(f"{path} and {keeper} are one file. It stays.")
    if are_companions(path, keeper):
        raise TrashRefused(f"{path.name} and {keeper.name} are a RAW pair, not duplicates.")


def require_in_view(db: Connection, path: Path) -> None:
    if place_of(db, path.parent) is None:
        raise TrashRefused(f"{path} is in a hidden or system folder. Nothing was moved.")


def protector(db: Connection, path: Path) -> Path | None:
    """The protected folder that the file is in."""
    real = Path(real_path(path))
    for folder in map(as_path, protections.paths(db)):
        if path.is_relative_to(folder) or real.is_relative_to(real_path(folder)):
            return folder
    return None


def own_sidecars(path: Path, keeper: Path | None) -> list[Path]:
    """Those that no other file relies on, not even the keeper through a link."""
    try:
        beside = sidecars_of(path)
        unshared = (each for each in beside if not each.is_shared)
        own = [each for each in unshared if each.goes_with_its_picture(if_unreadable=False)]
        films = {key_of(each.path.stem) for each in beside if each.is_video and each not in own}
        # A film that stays keeps what bears its name, as a.json does for a.mp4.
        going = [each.path for each in own if key_of(each.path.stem) not in films]
        kept = {real_path(each.path) for each in sidecars_of(keeper)} if own and keeper else set()
    except OSError as error:
        problem = f"The sidecars of {path.name} cannot be looked for. {reason_for(error)}"
        raise TrashRefused(f"{problem} Nothing was moved.") from error
    return [each for each in going if real_path(each) not in kept]


def indexed(db: Connection, image: ImageInfo) -> int:
    image_id = image_at(db, image.path)
    if image_id is None or files.content_of(db, image_id) != contents.id_of(db, image.digest):
        raise TrashRefused(f"{image.path} is no longer in the library. Nothing was moved.")
    return image_id
