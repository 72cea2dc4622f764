"""TIFF, and the camera RAW files that look like one, with a tiny thumbnail as their first page."""

from contextlib import suppress
from typing import BinaryIO

from PIL.ExifTags import Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2, TiffImageFile

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.readers import deep_tiff, raw
from imagehash_app.imaging.readers.base import CUT_SHORT, Frame, Request, load

_BIG_TIFF = b"+"
_REDUCED_RESOLUTION = 1
_SENSOR_DATA = (32803, 34892)
"""The photometric interpretations "colour filter array" and "linear raw"."""


def read(file: BinaryIO, request: Request) -> Frame:
    tags = _first_page_tags(file)
    if _may_be_raw(tags):
        if not _is_full_picture(tags):
            return raw.read(file, request)
        with suppress(raw.UnknownRaw):
            return raw.read_known(file, request)
    if deep_tiff.is_misread_by_pillow(tags):
        return deep_tiff.read(file, tags, request)
    file.seek(0)
    if file.read(4) == b"MM\0+":
        return deep_tiff.read(file, tags, request)
    file.seek(0)
    try:
        image = TiffImageFile(file)
    except SyntaxError:  # Pillow has no mode for these samples.
        return deep_tiff.read(file, tags, request)
    return load(image, request)


def _first_page_tags(file: BinaryIO) -> ImageFileDirectory_v2:
    header = file.read(8)
    byte_order = header[:2]
    if _BIG_TIFF in header[2:4]:  # Pillow knows only the little-endian spelling of this header.
        header = b"II+\0" + header[4:] + file.read(8)
    tags = ImageFileDirectory_v2(header, prefix=byte_order)
    file.seek(tags.next)
    tags.load(file)
    if not tags:  # Many writers put the tags last.
        raise UnreadableImage(CUT_SHORT)
    return tags


def _may_be_raw(tags: ImageFileDirectory_v2) -> bool:
    """A camera's name is not enough: TIFFs exported from a RAW file keep it."""
    if Base.DNGVersion in tags:
        return True
    return Base.Make in tags and (Base.SubIFDs in tags or not _is_full_picture(tags))


def _is_full_picture(tags: ImageFileDirectory_v2) -> bool:
    return (
        Base.ImageWidth in tags
        and not tags.get(Base.NewSubfileType, 0) & _REDUCED_RESOLUTION
        and tags.get(Base.PhotometricInterpretation) not in _SENSOR_DATA
    )
