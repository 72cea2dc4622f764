"""What follows the picture in a JPEG file: more views, maps of light and depth, or a video."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from PIL.JpegImagePlugin import JpegImageFile

from imagehash_app.imaging.holdings.holdings import Holding, any_such, exactly

GAIN_MAP, DEPTH_MAP, VIDEO = "a gain map", "a depth map", "a motion photo's video"

_END = b"\xff\xd9"
_NEXT_PICTURE = re.compile(rb"[\0\xff]*?(?=\xff\xd8\xff)")
_GAIN_MAP = re.compile(rb"hdr-gain-map|hdrgainmap|iso:ts:21496", re.IGNORECASE)
_DEPTH_MAP = re.compile(rb"depthdata|depthmap|portraiteffects", re.IGNORECASE)
_MP_ENTRIES = 0xB002
_MOST_PICTURES = 64
# Messengers leave a checksum there, and Samsung's phones a time and a country code.
_LONGEST_STAMP, _LONGEST_SAMSUNG_STAMP = 64, 1024


def after_the_picture(data: bytes) -> Iterator[Holding]:
    """The pictures are found by their markers: editors leave the offsets of the index stale."""
    image, at = _picture_at(data, 0)
    previews = _previews(image)
    for number in range(1, _MOST_PICTURES):
        if not (padding := _NEXT_PICTURE.match(data, at)):
            break
        try:
            image, at = _picture_at(data, padding.end())
        except (SyntaxError, OSError):
            break
        headers = b"".join(segment for _, segment in image.applist)
        if _GAIN_MAP.search(headers):
            yield any_such(GAIN_MAP)
        elif _DEPTH_MAP.search(headers):
            yield any_such(DEPTH_MAP)
        elif number not in previews:
            yield exactly("a second view", data[padding.end() : at])
    rest = data[at:].strip(b"\0\xff")
    if b"ftyp" in rest:
        yield exactly(VIDEO, rest)
    elif len(rest) > (_LONGEST_SAMSUNG_STAMP if rest.endswith(b"SEFT") else _LONGEST_STAMP):
        yield exactly("data after the picture", rest)


def _picture_at(data: bytes, start: int) -> tuple[JpegImageFile, int]:
    """Its headers, and where it ends."""
    file = BytesIO(data)
    file.seek(start)
    image = JpegImageFile(file)  # Passes over the thumbnail, which has an end marker of its own.
    end = data.find(_END, file.tell())
    return image, len(data) if end < 0 else end + len(_END)


def _previews(image: JpegImageFile) -> set[int]:
    """Many cameras add the picture once more, at the size of a television."""
    with suppress(SyntaxError, TypeError):
        entries = enumerate((image._getmp() or {}).get(_MP_ENTRIES, ()))
        return {at for at, entry in entries if "Thumbnail" in entry["Attribute"]["MPType"]}
    return set()
