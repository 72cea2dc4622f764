"""Files that belong together: a RAW and its JPEG, a Live Photo and its video, and sidecars."""

import os
from collections.abc import Hashable
from pathlib import Path

from imagehash_app.imaging.formats import RAW_EXTENSIONS
from imagehash_app.imaging.metadata.sidecars import SIDECAR_SUFFIX

_BESIDE_A_PHOTO = (SIDECAR_SUFFIX, ".aae", ".mov", ".mp4", *sorted(RAW_EXTENSIONS))


def shot_of(path: Path) -> Hashable:
    """A key that companions share."""
    return path.parent, path.stem.casefold()


def are_companions(a: Path, b: Path) -> bool:
    """A RAW file, and a picture developed from it under the same name."""
    is_one_shot = a.parent == b.parent and a.stem.casefold() == b.stem.casefold()
    return is_one_shot and _is_raw(a) != _is_raw(b)


def attachments(path: Path) -> list[Path]:
    """The sidecars, Live Photo video and RAW partner that lie beside a file."""
    # Asking for each name costs the same in a folder of any size, which listing it would not.
    stem = str(path.with_suffix(""))
    wanted = [(stem, suffix) for suffix in _BESIDE_A_PHOTO if suffix != path.suffix.lower()]
    found = []
    for start, suffix in (*wanted, (str(path), SIDECAR_SUFFIX)):
        spellings = filter(os.path.exists, (start + suffix, start + suffix.upper()))
        if name := next(spellings, None):
            found.append(Path(name))
    return found


def _is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW_EXTENSIONS
