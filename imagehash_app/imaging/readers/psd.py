"""The composite picture that Photoshop stores beside its layers."""

from dataclasses import replace
from typing import BinaryIO

from imagehash_app.imaging.readers.base import Frame, Request, plugin_reader


def read(file: BinaryIO, request: Request) -> Frame:
    frame = plugin_reader("Psd")(file, request)
    # The composite is on white already, and a fourth channel may be a saved selection.
    return replace(frame, image=frame.image.convert("RGB")) if frame.image.mode == "RGBA" else frame
