"""PBM, PGM, PPM, PAM and PFM.

Pillow reads neither PAM nor colour PFM, and reads plain and deep files a sample at a time, which
takes a minute for a photo.
"""

import re
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from PIL import Image

from imagehash_app.imaging.colour import to_8_bits
from imagehash_app.imaging.readers.base import DecodeRequest, Frame, bare_frame, exactly

_LONGEST_HEADER = 1 << 20
_COMMENT = re.compile(rb"#[^\r\n]*+")
_FIELD = rb"(?:\s|#[^\r\n]*+)++([-+.\w]++)"
_HEADER_END = rb"(?:#[^\r\n]*+)?\s"
_PLAIN = (b"P1", b"P2", b"P3")
_KINDS = {
    b"P1": ("PBM", 1),
    b"P2": ("PGM", 1),
    b"P3": ("PPM", 3),
    b"P4": ("PBM", 1),
    b"P5": ("PGM", 1),
    b"P6": ("PPM", 3),
    b"Pf": ("PFM", 1),
    b"PF": ("PFM", 3),
}
_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


@dataclass(frozen=True)
class NetpbmHeader:
    text: bytes
    format: str
    size: tuple[int, int]
    channels: int
    white: float
    """In PFM, only its sign counts, which gives the byte order."""

    @property
    def is_plain(self) -> bool:
        return self.text.startswith(_PLAIN)

    @property
    def comments(self) -> list[bytes]:
        return _COMMENT.findall(self.text)

    @property
    def sample_type(self) -> np.dtype:
        if self.format == "PFM":
            return np.dtype("<f4" if self.white < 0 else ">f4")
        return np.dtype("u1" if self.white < 256 else ">u2")

    @property
    def raster_bytes(self) -> int:
        """Of a file that is not plain."""
        width, height = self.size
        if self.format == "PBM":
            return (width + 7) // 8 * height
        return width * height * self.channels * self.sample_type.itemsize


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    header = read_header(file)
    request.admit(header.size)
    samples = _plain_samples(file, header) if header.is_plain else _binary_samples(file, header)
    width, height = header.size
    return bare_frame(_image(samples.reshape(height, width, -1), header), header.format)


def read_header(file: BinaryIO) -> NetpbmHeader:
    """Leaves the file at its first sample."""
    file.seek(0)
    start = file.read(_LONGEST_HEADER)
    header = _pam_header(start) if start.startswith(b"P7") else _pnm_header(start)
    is_white_valid = header.format == "PFM" or 1 <= header.white <= 65535
    if min(header.size) < 1 or header.channels not in _MODES or not is_white_valid:
        raise ValueError("The header makes no sense.")
    file.seek(len(header.text))
    return header


def _pnm_header(start: bytes) -> NetpbmHeader:
    name, channels = _KINDS[start[:2]]
    found = re.match(b".." + _FIELD * (2 if name == "PBM" else 3) + _HEADER_END, start)
    if not found:
        raise ValueError("The header lacks a field.")
    text = found[0]
    if text.endswith(b"\r") and start.startswith(b"\r\n", 2) and start.startswith(b"\n", len(text)):
        text += b"\n"  # Written on Windows, where every line ends so.
    width, height, white, *_ = (*found.groups(), b"1")
    return NetpbmHeader(text, name, (int(width), int(height)), channels, float(white))


def _pam_header(start: bytes) -> NetpbmHeader:
    text = start[: start.index(b"\n", start.index(b"\nENDHDR") + 1) + 1]
    fields = dict(re.findall(rb"^[ \t]*+(\w++)[ \t]++(\d++)", text, re.MULTILINE))
    size = int(fields[b"WIDTH"]), int(fields[b"HEIGHT"])
    return NetpbmHeader(text, "PAM", size, int(fields[b"DEPTH"]), int(fields[b"MAXVAL"]))


def _plain_samples(file: BinaryIO, header: NetpbmHeader) -> np.ndarray:
    text = _COMMENT.sub(b"", file.read()).partition(b"P")[0]  # Another picture may follow.
    if header.format == "PBM":  # Its digits need no space between them.
        samples = np.frombuffer(text.translate(None, b" \t\r\n\v\f"), np.uint8) == ord("0")
    else:
        samples = np.fromstring(text.strip(b"\0\x1a \t\r\n"), np.uint16, sep=" ")
    count = header.size[0] * header.size[1] * header.channels
    if len(samples) < count:
        raise EOFError
    return samples[:count]


def _binary_samples(file: BinaryIO, header: NetpbmHeader) -> np.ndarray:
    samples = np.frombuffer(exactly(file, header.raster_bytes), header.sample_type)
    if header.format == "PBM":  # A set bit is black.
        return np.unpackbits(~samples.reshape(header.size[1], -1), axis=1, count=header.size[0])
    return samples


def _image(samples: np.ndarray, header: NetpbmHeader) -> Image.Image:
    if header.format == "PFM":
        levels = to_8_bits(samples[::-1])  # Its rows run upwards.
    elif header.white == 255:
        levels = samples.astype(np.uint8, copy=False)
    elif header.white > 255 and header.channels == 1:
        return Image.fromarray(_scaled(samples[..., 0], header.white, np.uint16))
    else:
        levels = _scaled(samples, header.white, np.uint8)
    is_inks = header.channels == 4 and b"TUPLTYPE CMYK" in header.text
    mode = "CMYK" if is_inks else _MODES[header.channels]
    return Image.frombytes(mode, header.size, np.ascontiguousarray(levels).data)


def _scaled(samples: np.ndarray, white: float, to: type[np.unsignedinteger]) -> np.ndarray:
    table = np.linspace(0, np.iinfo(to).max, int(white) + 1).round().astype(to)
    return np.stack([table.take(row, mode="clip") for row in samples])
