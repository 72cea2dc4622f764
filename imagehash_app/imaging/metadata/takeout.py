"""Google Takeout's record of a photo, which is a JSON file beside it or in another part."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import BinaryIO

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES
from imagehash_app.imaging.file_system import native
from imagehash_app.imaging.metadata import annotations, dates, exif
from imagehash_app.imaging.metadata.annotations import Annotations
from imagehash_app.imaging.metadata.people import LONGEST_NAME, MAX_PEOPLE, Named
from imagehash_app.text import tidied

_FAULTS = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
# "takeout-20240105T101500Z-002", or "Takeout 2" as a desktop unpacks the second archive.
_PART = re.compile(rb"(?i)(takeout-\d{8}T\d{6}Z)(?:-\d+)+|(takeout)(?:[ _-]?\(?\d+\)?)?")


def takeout_annotations(file: BinaryIO) -> Annotations:
    """Any other JSON says nothing."""
    with suppress(*_FAULTS):
        said = json.loads(file.read(MAX_BLOCK_BYTES))
        seconds = int(said["photoTakenTime"]["timestamp"])
        taken = dates.EPOCH + timedelta(seconds=seconds)
        is_dated = seconds not in (-1, 0) and dates.is_plausible(taken)
        fixes = (said.get(key) or {} for key in ("geoData", "geoDataExif"))
        positions = (
            exif.on_earth(each.get("latitude", 0), each.get("longitude", 0)) for each in fixes
        )
        names = (_text(each.get("name", ""))[:LONGEST_NAME] for each in said.get("people") or ())
        return Annotations(
            caption=annotations.caption_of([_text(said.get("description") or "")]),
            dates=(dates.Dated(taken, "takeout", is_utc=True),) * is_dated,
            position=next(filter(None, positions), None),
            people=tuple(Named(name) for name in names if name)[:MAX_PEOPLE],
            is_favourite=said.get("favorited") is True,
        )
    return Annotations()


def _text(value: str) -> str:
    return tidied(value.encode(errors="replace").decode().replace("\0", " "))


def same_folder_in_other_parts(folder: bytes) -> Iterator[bytes]:
    """Takeout splits a photo and its record across the archives of one export."""
    top, below = folder, list[bytes]()
    while (name := os.path.basename(top)) and b"takeout" in top.lower():
        if export := _export_of(name):
            with suppress(OSError):
                for other in sorted(os.listdir(native(parent := os.path.dirname(top)))):
                    if other != name and _export_of(other) == export:
                        yield os.path.join(parent, other, *reversed(below))
        top = os.path.dirname(top)
        below.append(name)


def _export_of(name: bytes) -> bytes | None:
    return (match[1] or match[2]).lower() if (match := _PART.fullmatch(name)) else None
