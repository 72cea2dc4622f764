"""TIFF, and the camera RAW files that look like one, with a tiny thumbnail as their first page."""

from typing import BinaryIO

from PIL import Image
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import TiffImageFile

from imagehash_app.imaging.metadata import capture_in
from imagehash_app.imaging.readers import raw
from imagehash_app.imaging.readers.base import Frame, Request, load

_REDUCED_RESOLUTION = 1
_SENSOR_DATA = (32803, 34892)
"""The photometric interpretations "colour filter array" and "linear raw"."""


def read(file: BinaryIO, request: Request) -> Frame:
    tags = _first_page_tags(file)
    file.seek(0)
    if _may_be_raw(tags):
        try:
            return raw.read(file, request, capture_in(tags))
        except raw.UnknownRaw:
            if not _is_full_picture(tags):
                raise
        file.seek(0)
    return load(TiffImageFile(file), request)


def _first_page_tags(file: BinaryIO) -> Image.Exif:
    tags = Image.Exif()
    tags.load_from_fp(file)
    return tags


def _may_be_raw(tags: Image.Exif) -> bool:
    """A camera's name is not enough: TIFFs exported from a RAW file keep it."""
    if Base.DNGVersion in tags:
        return True
    return Base.Make in tags and (Base.SubIFDs in tags or not _is_full_picture(tags))


def _is_full_picture(tags: Image.Exif) -> bool:
    return (
        Base.ImageWidth in tags
        and not tags.get(Base.NewSubfileType, 0) & _REDUCED_RESOLUTION
        and tags.get(Base.PhotometricInterpretation) not in _SENSOR_DATA
    )
