"""Krita and OpenRaster: zip archives of layers, with the merged picture beside them."""

from dataclasses import replace
from io import BytesIO
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.readers import png
from imagehash_app.imaging.readers.base import NOT_AN_IMAGE, DecodeRequest, Frame

_FORMATS = {b"application/x-kr": "KRA", b"image/openraster": "ORA"}
# Krita's archival files, and old ones of both kinds, have only a small preview.
_PICTURES = ("mergedimage.png", "preview.png", "Thumbnails/thumbnail.png")
_MOST_UNPACKED = 256 << 20
_USUAL_GROWTH = 4


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    with ZipFile(file) as archive:
        names = set(archive.namelist())
        kind = "mimetype" in names and _FORMATS.get(_unpacked(archive, "mimetype")[:16])
        if not kind:
            raise UnreadableImage(NOT_AN_IMAGE)
        name = next((name for name in _PICTURES if name in names), None)
        if name is None:
            raise UnreadableImage("The file was saved without a merged picture.")
        return replace(png.read(BytesIO(_unpacked(archive, name)), request), format=kind)


def _unpacked(archive: ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("Neither format allows it, and its unpacking cannot be bounded.")
    if member.file_size > _MOST_UNPACKED:
        is_packed_data_there = member.compress_size <= archive.start_dir
        if not is_packed_data_there or member.file_size > _USUAL_GROWTH * member.compress_size:
            raise UnreadableImage(f"It unpacks to over the limit of {_MOST_UNPACKED >> 20} MB.")
    with archive.open(member) as stream:
        return stream.read(member.file_size)
