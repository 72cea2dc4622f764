"""HEIC and HEIF. The library loads on first use, and is not registered with Pillow."""

from io import BytesIO
from typing import BinaryIO

from imagehash_app.imaging.readers.base import Frame, Request, load


def read(file: BinaryIO, request: Request) -> Frame:
    from pillow_heif import HeifImageFile

    # Read here, because the plugin would report a failing disk as damaged content.
    return load(HeifImageFile(BytesIO(file.read())), request)
