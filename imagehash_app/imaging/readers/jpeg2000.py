"""JPEG 2000, whose deep colour Pillow rounds to 8 bits in a way that wraps white to black."""

from dataclasses import replace
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from imagehash_app.imaging.readers.base import DecodeRequest, Frame, load

_CODESTREAM = b"\xff\x4f\xff\x51"
_COMPONENTS_OFFSET = 42
_8_BITS = 7


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    data = file.read()
    frame = load(Jpeg2KImageFile(BytesIO(data)), request)
    components = len(frame.image.getbands())
    first = data.index(_CODESTREAM) + _COMPONENTS_OFFSET
    depths = slice(first, first + 3 * components, 3)
    if components == 1 or max(data[depths]) <= _8_BITS:
        return frame

    # Told that it has 8 bits, the decoder clamps instead, which shows which zeros were bright.
    shallow = bytearray(data)
    shallow[depths] = [_8_BITS] * components
    bright = np.asarray(Jpeg2KImageFile(BytesIO(shallow))) > 127
    samples = np.array(frame.image)
    samples[bright & (samples == 0)] = 255
    image = Image.frombytes(frame.image.mode, frame.image.size, samples.tobytes())
    image.info = frame.image.info
    return replace(frame, image=image)
