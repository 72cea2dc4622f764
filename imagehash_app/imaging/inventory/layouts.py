"""How each format stores its picture, and which of its parts are never compared."""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from imagehash_app.imaging.decode import read_frame
from imagehash_app.imaging.file_bytes import FileBytes, photoshop_resources
from imagehash_app.imaging.inventory.bookkeeping import is_bookkeeping
from imagehash_app.imaging.inventory.inventory import DITHERED_INDICES, Item, exactly
from imagehash_app.imaging.metadata.boxed import heif_properties
from imagehash_app.imaging.readers import netpbm, png
from imagehash_app.imaging.readers.base import DecodeRequest, lift_pillow_limit
from imagehash_app.imaging.readers.tiff import open_tiff

LAYERS, FRAMES = "layers", "more frames"

_ARTWORK_FLAT_SHARE = 0.8
"""In drawings and screenshots, most pixels equal their neighbour. In a dithered photo few do."""
_MOST_CLASSES = 64
_TIFF_MODES = {0: "L", 1: "L", 3: "P", 5: "CMYK", 8: "LAB"}
_TIFF_UNSPECIFIED_SAMPLE = 0
_PSD_MODES = {3: "RGB", 4: "CMYK", 9: "LAB"}
_PSD_PROFILE = 1039
_AV1_HIGH_DEPTH, _AV1_TWELVE_BITS = 0x40, 0x20


@dataclass
class Layout:
    """``colour`` is as in Pillow's ``info``. ``unseen`` names the parts that are not compared."""

    mode: str = "RGB"
    bits: int = 8
    colour: dict[Any, Any] = field(default_factory=dict)
    is_transparent: bool = False
    is_artwork: bool = False
    parts: list[Item] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    is_listed: bool = False
    """Every byte of the file is accounted for here, with no need of a record."""

    @property
    def is_grey(self) -> bool:
        return self.mode in ("1", "L")

    @property
    def has_palette(self) -> bool:
        return self.mode in ("1", "P")

    def note_indices(self, indices: np.ndarray) -> None:
        """In a mask they are classes. In a photo that was dithered they may be nothing."""
        same = indices[:, 1:] == indices[:, :-1]
        self.is_artwork = bool(np.count_nonzero(same) >= _ARTWORK_FLAT_SHARE * same.size)
        if self.mode == "P":
            is_data = self.is_artwork or len(np.unique(indices)) <= _MOST_CLASSES
            name = "a palette's index numbers" if is_data else DITHERED_INDICES
            self.parts.append(exactly(name, "indices", indices.astype(np.uint16).tobytes()))

    def note_alpha(self, samples: np.ndarray) -> None:
        """For samples (..., channels) that end with their alpha."""
        opaque = np.iinfo(samples.dtype).max if samples.dtype.kind in "iu" else 1
        self.is_transparent = bool(samples[..., -1].min() < opaque)
        hidden = samples[..., :-1][samples[..., -1] == 0]
        if hidden.any() and (hidden != opaque).any():  # Programs fill in black or white.
            self.parts.append(exactly("colour under its transparency", "hidden", hidden.tobytes()))


def layout_of(file: BinaryIO, kind: str) -> Layout:
    lift_pillow_limit()
    file.seek(0)
    return _READERS[kind](file)


def _opened(plugin: str, file: BinaryIO) -> Image.Image:
    return getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")(file)


def _of_image(image: Image.Image) -> Layout:
    mode = image.mode.removesuffix("A").removesuffix("X")
    layout = Layout("L" if mode.startswith(("I", "F")) else mode, colour=dict(image.info))
    if image.has_transparency_data:
        layout.note_alpha(np.asarray(image.convert("RGBA")))
    if layout.has_palette:
        layout.note_indices(np.asarray(image.getchannel(0)))
    if getattr(image, "is_animated", False):
        layout.unseen.append(FRAMES)
    return layout


def _png(file: BinaryIO) -> Layout:
    layout, data = png.using(file, _of_image), FileBytes(file)
    layout.bits = data.number(24, 1)
    if layout.bits != 8 and layout.mode != "P" and "transparency" in layout.colour:
        layout.is_transparent = True  # Pillow does not find the transparent colour at this depth.
    return layout


def _jpeg2000(file: BinaryIO) -> Layout:
    data = file.read()
    layout = _of_image(_opened("Jpeg2K", BytesIO(data)))
    # The first component's depth less one, in the codestream's header.
    layout.bits = data[(start := data.index(b"\xff\x4f\xff\x51")) + 42] % 128 + 1
    at = start + 2
    while data[at : at + 2] not in (b"\xff\x90", b""):  # Up to the first tile.
        end = at + 2 + int.from_bytes(data[at + 2 : at + 4])
        comment = data[at + 6 : end]
        if data[at : at + 2] == b"\xff\x64" and not is_bookkeeping(
            "comment", comment.decode("latin-1")
        ):
            layout.parts.append(exactly("a comment", "comment", comment))
        at = end
    return layout


def _jxl(file: BinaryIO) -> Layout:
    """Pillow's plugin tells neither the depth nor the frames, and imagecodecs not the profile."""
    from imagecodecs import jpegxl_decode
    from pillow_jxl import Decoder

    data = file.read()
    samples = jpegxl_decode(data)
    *_, profile = Decoder()(data)[:4]
    has_channels = samples.ndim > 2 and samples.shape[-1] <= 4
    channels = samples.shape[-1] if has_channels else 1
    layout = Layout("L" if channels < 3 else "RGB", 8 * samples.itemsize)
    layout.colour["icc_profile"] = bytes(profile or b"")
    if channels in (2, 4):
        layout.note_alpha(samples)
    if samples.ndim > 2 + has_channels:
        layout.unseen.append(FRAMES)
    return layout


def _tiff(file: BinaryIO) -> Layout:
    with open_tiff(file) as tiff:
        page = tiff.pages.first
        mode = "1" if page.bitspersample == 1 else _TIFF_MODES.get(page.photometric, "RGB")
        layout = Layout(mode, int(np.max(page.bitspersample)))
        layout.colour["icc_profile"] = page.tags.valueof(Base.InterColorProfile)
        if layout.has_palette:
            layout.note_indices(page.asarray(squeeze=False, maxworkers=1)[0, 0, ..., 0])
        extra = page.extrasamples
        if len(extra) > 1 or _TIFF_UNSPECIFIED_SAMPLE in extra:
            layout.unseen.append("more channels")
        elif extra:  # Samples lie along the first axis or the last.
            samples = np.moveaxis(page.asarray(squeeze=False, maxworkers=1)[:, 0], 0, -1)
            layout.note_alpha(samples.reshape(page.imagelength, page.imagewidth, -1))
        if page.imagedepth > 1 or any(not each.aspage().is_reduced for each in tiff.pages[1:]):
            layout.unseen.append("more pages")
    return layout


def _psd(file: BinaryIO) -> Layout:
    """Even a flat one may hold paths, masks and guides, so it is never taken for a plain copy."""
    data = FileBytes(file)
    version, bits, mode = struct.unpack(">4xH16xHH", data.read(0, 26))
    at = 30 + data.number(26, 4)
    resources = dict(photoshop_resources(data.read(at + 4, data.number(at, 4))))
    at += 4 + data.number(at, 4)
    has_layers = data.number(at, 4 * version) > 0
    return Layout(
        _PSD_MODES.get(mode, "RGB"),
        bits,
        {"icc_profile": resources.get(_PSD_PROFILE)},
        unseen=[LAYERS if has_layers else "a Photoshop document"],
    )


def _heic(file: BinaryIO) -> Layout:
    from pillow_heif import HeifImageFile

    image = HeifImageFile(BytesIO(file.read()))
    layout = _of_image(image)
    layout.bits = image.info["bit_depth"]
    return layout


def _avif(file: BinaryIO) -> Layout:
    layout, data = _of_image(_opened("Avif", file)), FileBytes(file)
    for name, content in heif_properties(data):
        if name == b"av1C" and content[2] & _AV1_HIGH_DEPTH:
            layout.bits = 12 if content[2] & _AV1_TWELVE_BITS else 10
        elif name == b"colr" and content.startswith(b"nclx"):
            primaries, transfer = struct.unpack_from(">4xHH", content)
            codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
            layout.colour.setdefault("nclx_profile", codes)
    return layout


def _decoded(file: BinaryIO, *unseen: str) -> Layout:
    layout = read_frame(
        file, DecodeRequest(1, allow_large=True), lambda frame: _of_image(frame.image)
    )
    layout.unseen += unseen
    return layout


def _netpbm(file: BinaryIO) -> Layout:
    layout, header = _decoded(file), netpbm.read_header(file)
    layout.parts += [exactly("a comment", "comment", comment) for comment in header.comments]
    if header.sample_type.itemsize > 1:  # Often measurements, which are compared only as 8 bits.
        layout.bits = 8 * header.sample_type.itemsize
        layout.unseen.append("its exact samples")
    rest = file.read()
    is_longer = (
        re.search(rb"[^\d\s]", rest) if header.is_plain else rest[header.raster_bytes :].strip()
    )
    layout.is_listed = not is_longer
    return layout


_READERS: dict[str, Callable[[BinaryIO], Layout]] = {
    "JPEG": lambda file: _of_image(_opened("Jpeg", file)),
    "PNG": _png,
    "GIF": lambda file: _of_image(_opened("Gif", file)),
    "BMP": lambda file: _of_image(_opened("Bmp", file)),
    "WEBP": lambda file: _of_image(_opened("WebP", file)),
    "TIFF": _tiff,
    "AVIF": _avif,
    "HEIF": _heic,
    "JXL": _jxl,
    "JPEG2000": _jpeg2000,
    "PSD": _psd,
    **dict.fromkeys(("PBM", "PGM", "PPM", "PAM", "PFM"), _netpbm),
    **dict.fromkeys(("TGA", "QOI", "PCX"), _decoded),
    # The picture is only one view of these, so none is ever taken for a plain copy.
    "DDS": lambda file: _decoded(file, "a texture's levels and faces"),
    **dict.fromkeys(("ICO", "CUR", "ICNS"), lambda file: _decoded(file, "an icon's sizes")),
    **dict.fromkeys(("KRA", "ORA"), lambda file: _decoded(file, LAYERS)),
    "SVG": lambda file: _decoded(file, "a vector drawing"),
    "RAW": lambda file: Layout(unseen=["raw sensor data"]),
}
