"""Pictures that belong together, and so are no duplicates: a RAW file and its JPEG."""

import re
from collections.abc import Hashable, Sequence
from pathlib import Path

from imagehash_app.imaging.formats import RAW_EXTENSIONS

_RAW_SUFFIXES = "|".join(re.escape(suffix) for suffix in sorted(RAW_EXTENSIONS))
# What phones and developers add to the name of one shot's files.
_ROLE = re.compile(
    rf"""
    (?<=^img_)[eo](?=\d)  # Apple's edit, IMG_E1234.
    | (?<=^pxl_\d{{8}}_\d{{9}}).*  # Google's PXL_20240101_120000000.RAW-01.COVER.
    | (?<=.)(
        \.raw-\d+\..* | \.(mp|night|portrait|cover|original) | {_RAW_SUFFIXES} | ~\d+ | __highres
        | [-_\ ](raw|jpe?g|edit|edited|enhanced(-\w+)?|dxo\w*) | \ ?\(edited\)
    )+$
    """,
    re.VERBOSE,
)


def shot_of(path: Path) -> Hashable:
    """A key that companions share."""
    return _ROLE.sub("", path.stem.casefold())


def are_companions(a: Path, b: Path) -> bool:
    """A RAW file, and a picture developed from it under the same name and not far away."""
    return _is_raw(a) != _is_raw(b) and shot_of(a) == shot_of(b) and _are_near(a.parent, b.parent)


def _are_near(a: Path, b: Path) -> bool:
    """The paths differ in one folder at most: ``day`` and ``day/RAW``, ``RAW/day`` and
    ``JPG/day``."""
    shared = _shared_start(a.parts, b.parts)
    ends = a.parts[shared:][::-1], b.parts[shared:][::-1]
    return max(map(len, ends)) - _shared_start(*ends) <= 1


def _shared_start(a: Sequence[str], b: Sequence[str]) -> int:
    shortest = min(len(a), len(b))
    return next((at for at in range(shortest) if a[at] != b[at]), shortest)


def _is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW_EXTENSIONS
