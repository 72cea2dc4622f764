"""A picture at full size as its file stores it: not turned, not converted, and with its alpha."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from io import SEEK_END
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile, get_sampling

from imagehash_app.imaging import colour, vp8
from imagehash_app.imaging.decode import read_frame
from imagehash_app.imaging.file_bytes import FileBytes
from imagehash_app.imaging.metadata.containers import read_record
from imagehash_app.imaging.metadata.exif import FRACTION_OF_TAKEN, TAKEN
from imagehash_app.imaging.metadata.record import Record
from imagehash_app.imaging.readers.base import MAX_PIXELS, DecodeRequest, Frame
from imagehash_app.imaging.readers.tiff import open_tiff

_LOSSY_FORMATS = {"JPEG", "RAW", "AVIF", "HEIF", "JXL", "JPEG2000"}
_PNG_DEPTH_AT = 24
_FORMATS_WITH_FRAMES = {"GIF", "PNG", "WEBP", "AVIF", "HEIF"}


@dataclass(frozen=True, eq=False)
class Compression:
    tables: np.ndarray
    """A JPEG's quantisation steps (2, 8, 8), for lightness and for colour. Otherwise zeros."""
    step: float | None
    """Another lossy codec's largest step: 0 if there is no such codec, None if it is not known."""
    subsampling: int = 0
    """Of a JPEG's colour, as Pillow numbers it."""

    @property
    def is_jpeg(self) -> bool:
        return self.step == 0 and bool(self.tables.any())

    @property
    def is_lossless(self) -> bool:
        return self.step == 0 and not self.tables.any()


LOSSLESS = Compression(np.zeros((2, 8, 8), np.float32), 0)
UNSTATED = Compression(LOSSLESS.tables, None)


@dataclass(frozen=True, eq=False)
class Stored:
    pixels: Image.Image
    """Eight bits deep, in the file's own colour space, without the alpha."""
    alpha: Image.Image | None
    """None for an opaque picture."""
    deep_digest: bytes | None
    """Of the samples, if they have more than the eight bits that ``pixels`` keeps."""
    profile: dict[str, Any]
    orientation: int
    format: str
    length: int
    """Of the file, in bytes."""
    compression: Compression
    has_palette: bool
    has_more_frames: bool
    exposed_at: tuple[str, str] | None
    """The second of capture as EXIF spells it, and the fraction, which may be empty."""

    @property
    def area(self) -> int:
        return self.pixels.width * self.pixels.height

    @cached_property
    def miniature(self) -> Image.Image:
        return self.pixels.resize((32, 32), Image.Resampling.BOX, reducing_gap=2)


def decode_stored(file: BinaryIO, allow_large: bool) -> Stored:
    """It raises as ``decode`` does."""
    return read_frame(
        file, DecodeRequest(MAX_PIXELS, allow_large), lambda frame: _stored(frame, file)
    )


def _stored(frame: Frame, file: BinaryIO) -> Stored:
    image = frame.image
    pixels, alpha = _without_alpha(image)
    return Stored(
        pixels,
        alpha,
        deep_digest=_deep_digest(frame, file),
        profile={key: image.info.get(key) for key in ("icc_profile", "nclx_profile")},
        orientation=frame.orientation,
        format=frame.format,
        length=file.seek(0, SEEK_END),
        compression=_compression(frame, file),
        has_palette=image.mode == "P",
        exposed_at=_exposed_at(read_record(file)),
        has_more_frames=_has_more_frames(frame, file),  # Last, since counting moves the image on.
    )


def _without_alpha(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    if not image.has_transparency_data or image.mode.startswith("I"):
        flat = colour.flatten(image)
        return flat.copy() if image.format in _FORMATS_WITH_FRAMES else flat, None
    whole = image.convert("LA" if image.mode == "La" else "RGBA")
    alpha = whole.getchannel("A")
    return whole.convert("RGB"), None if alpha.getextrema() == (255, 255) else alpha


def _deep_digest(frame: Frame, file: BinaryIO) -> bytes | None:
    if (samples := _deep_samples(frame, file)) is None:
        return None
    digest = hashlib.sha256()
    for row in samples:  # As one type, whatever the file's width and byte order.
        digest.update(row.astype(np.float64).tobytes())
    return digest.digest()


def _deep_samples(frame: Frame, file: BinaryIO) -> np.ndarray | None:
    """Pillow keeps those of a grey PNG, and only the high byte of colours."""
    if frame.format == "TIFF":
        with open_tiff(file) as tiff:
            page = tiff.pages.first
            if np.max(page.bitspersample) <= 8:
                return None
            return np.moveaxis(page.asarray(squeeze=False, maxworkers=1)[:, 0], 0, -1)
    if frame.image.mode == "F" or frame.image.mode.startswith("I"):
        return np.asarray(frame.image)
    if frame.format == "PNG" and FileBytes(file).number(_PNG_DEPTH_AT, 1) > 8:
        from imagecodecs import png_decode

        file.seek(0)
        return png_decode(file.read())
    return None


def _compression(frame: Frame, file: BinaryIO) -> Compression:
    image = frame.image
    if frame.format == "WEBP":
        return Compression(LOSSLESS.tables, vp8.coarsest_step(file) or 0)
    # A CMYK or RGB JPEG has steps too, but not for lightness and colour.
    is_usual = image.mode == "L" or (image.mode == "RGB" and image.info.get("adobe_transform") != 0)
    if isinstance(image, JpegImageFile) and is_usual:
        lightness, *colours = (image.quantization[number] for *_, number in image.layer)
        tables = [lightness, np.max(colours or [lightness], axis=0)]
        return Compression(np.array(tables, np.float32).reshape(2, 8, 8), 0, get_sampling(image))
    is_lossy = frame.format in _LOSSY_FORMATS or "jpeg" in str(image.info.get("compression"))
    return UNSTATED if is_lossy else LOSSLESS


def _exposed_at(record: Record) -> tuple[str, str] | None:
    """Not EXIF's ``DateTime``, which is when the file was saved."""
    taken, fraction = ("".join(record.tag_texts(tag)[:1]) for tag in (TAKEN, FRACTION_OF_TAKEN))
    second = "".join(filter(str.isdigit, taken[:19]))
    return (second, fraction) if second.strip("0") else None


def _has_more_frames(frame: Frame, file: BinaryIO) -> bool:
    """It is also true of a file whose frames cannot be counted."""
    try:
        if frame.format != "TIFF":
            return frame.format in _FORMATS_WITH_FRAMES and frame.image.is_animated  # type: ignore[attr-defined]
        with open_tiff(file) as tiff:
            return sum(not getattr(page, "is_reduced", False) for page in tiff.pages[:16]) > 1
    except Exception:  # Decoders raise nearly every type on damaged input.
        return True
