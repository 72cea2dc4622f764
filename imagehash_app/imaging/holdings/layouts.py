"""How each format stores its picture, and which further parts it has."""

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
from imagehash_app.imaging.holdings.holdings import Holding, any_such, exactly
from imagehash_app.imaging.holdings.trailers import DEPTH_MAP, GAIN_MAP, VIDEO, after_the_picture
from imagehash_app.imaging.metadata.containers import png_chunks
from imagehash_app.imaging.readers import netpbm, png
from imagehash_app.imaging.readers.base import Request, lift_pillow_limit
from imagehash_app.imaging.readers.tiff import open_tiff

LAYERS, FRAMES = "layers", "more frames"

_ARTWORK_FLAT_SHARE = 0.8
"""In drawings and screenshots, most pixels equal their neighbour. In a dithered photo few do."""
_FIREWORKS_LAYERS = b"mkTS"
_TIFF_MODES = {0: "L", 1: "L", 3: "P", 5: "CMYK", 8: "LAB"}
_TIFF_UNSPECIFIED_SAMPLE = 0
_TIFF_PARTS = {
    37724: LAYERS,  # Photoshop's.
    50784: LAYERS,  # SketchBook's.
    33922: "a location",  # GeoTIFF's tie points.
    34264: "a location",  # GeoTIFF's transformation.
}
_PSD_MODES = {3: "RGB", 4: "CMYK", 9: "LAB"}
_PSD_PROFILE = 1039
_HEIF_ALPHA = re.compile(rb"auxiliary:alpha|auxid:1")
_HEIF_DEPTH = re.compile(rb"auxiliary:depth|auxid:2")
_AV1_HIGH_DEPTH, _AV1_TWELVE_BITS = 0x40, 0x20


@dataclass
class Layout:
    """``colour`` is as in Pillow's ``info``. ``unseen`` names the parts that are not compared."""

    mode: str = "RGB"
    bits: int = 8
    colour: dict[Any, Any] = field(default_factory=dict)
    is_transparent: bool = False
    is_artwork: bool = False
    parts: list[Holding] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)

    @property
    def is_grey(self) -> bool:
        return self.mode in ("1", "L")

    @property
    def has_palette(self) -> bool:
        return self.mode in ("1", "P")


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
        layout.is_transparent = np.asarray(image.convert("RGBA").getchannel("A")).min() < 255
    if layout.has_palette:
        layout.is_artwork = _is_flat(np.asarray(image))
    if getattr(image, "is_animated", False):
        layout.unseen.append(FRAMES)
    return layout


def _is_flat(indices: np.ndarray) -> bool:
    same = indices[:, 1:] == indices[:, :-1]
    return bool(np.count_nonzero(same) >= _ARTWORK_FLAT_SHARE * same.size)


def _jpeg(file: BinaryIO) -> Layout:
    data = file.read()
    layout = _of_image(_opened("Jpeg", BytesIO(data)))
    layout.parts += after_the_picture(data)
    return layout


def _png(file: BinaryIO) -> Layout:
    layout, data = png.using(file, _of_image), FileBytes(file)
    layout.bits = data.number(24, 1)
    if layout.bits != 8 and layout.mode != "P" and "transparency" in layout.colour:
        layout.is_transparent = True  # Pillow does not find the transparent colour at this depth.
    if any(name == _FIREWORKS_LAYERS for name, _, _ in png_chunks(data)):
        layout.unseen.append(LAYERS)
    return layout


def _jpeg2000(file: BinaryIO) -> Layout:
    data = file.read()
    layout = _of_image(_opened("Jpeg2K", BytesIO(data)))
    # The first component's depth less one, in the codestream's header.
    layout.bits = data[data.index(b"\xff\x4f\xff\x51") + 42] % 128 + 1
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
    layout.is_transparent = channels in (2, 4) and _is_see_through(samples[..., -1])
    if samples.ndim > 2 + has_channels:
        layout.unseen.append(FRAMES)
    if any(name == b"jhgm" for name, _, _ in FileBytes(file).boxes(0, len(data))):
        layout.parts.append(any_such(GAIN_MAP))
    return layout


def _is_see_through(alpha: np.ndarray) -> bool:
    return bool(alpha.min() < (np.iinfo(alpha.dtype).max if alpha.dtype.kind in "iu" else 1))


def _tiff(file: BinaryIO) -> Layout:
    with open_tiff(file) as tiff:
        page = tiff.pages.first
        mode = "1" if page.bitspersample == 1 else _TIFF_MODES.get(page.photometric, "RGB")
        layout = Layout(mode, int(np.max(page.bitspersample)))
        layout.colour["icc_profile"] = page.tags.valueof(Base.InterColorProfile)
        if layout.has_palette:
            layout.is_artwork = _is_flat(page.asarray(squeeze=False, maxworkers=1)[0, 0, ..., 0])
        extra = page.extrasamples
        if len(extra) > 1 or _TIFF_UNSPECIFIED_SAMPLE in extra:
            layout.unseen.append("more channels")
        elif extra:  # Samples lie along the first axis or the last.
            alpha = page.asarray(squeeze=False, maxworkers=1)[-1, ..., -1]
            layout.is_transparent = _is_see_through(alpha)
        if page.imagedepth > 1 or any(not each.aspage().is_reduced for each in tiff.pages[1:]):
            layout.unseen.append("more pages")
        for tag, name in _TIFF_PARTS.items():
            if (value := page.tags.valueof(tag)) is not None:
                layout.parts.append(exactly(name, _as_bytes(value)))
    return layout


def _as_bytes(value: object) -> bytes:
    return value if isinstance(value, bytes) else repr(value).encode()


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
    return _with_heif_parts(layout, FileBytes(file))


def _avif(file: BinaryIO) -> Layout:
    layout, data = _of_image(_opened("Avif", file)), FileBytes(file)
    for name, content in _heif_properties(data):
        if name == b"av1C" and content[2] & _AV1_HIGH_DEPTH:
            layout.bits = 12 if content[2] & _AV1_TWELVE_BITS else 10
        elif name == b"colr" and content.startswith(b"nclx"):
            primaries, transfer = struct.unpack_from(">4xHH", content)
            codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
            layout.colour.setdefault("nclx_profile", codes)
    return _with_heif_parts(layout, data)


def _with_heif_parts(layout: Layout, data: FileBytes) -> Layout:
    roles = [content for name, content in _heif_properties(data) if name == b"auxC"]
    for role in roles:
        if b"gainmap" in role:
            layout.parts.append(any_such(GAIN_MAP))
        elif _HEIF_DEPTH.search(role):
            layout.parts.append(any_such(DEPTH_MAP))
        elif not _HEIF_ALPHA.search(role):
            layout.parts.append(exactly("an auxiliary picture", role))
    if b"tmap" in data.between(*_heif_tables(data).get(b"iinf", (0, 0))):
        layout.parts.append(any_such(GAIN_MAP))
    boxes = data.boxes_by_name(0, data.size)
    if b"mpvd" in boxes or (b"moov" in boxes and FRAMES not in layout.unseen):
        layout.unseen.append(VIDEO)
    return layout


def _heif_tables(data: FileBytes) -> dict[bytes, tuple[int, int]]:
    start, end = data.boxes_by_name(0, data.size).get(b"meta", (0, 0))
    return data.boxes_by_name(start + 4, end)


def _heif_properties(data: FileBytes) -> list[tuple[bytes, bytes]]:
    """Those of all the file's pictures."""
    tables = data.boxes_by_name(*_heif_tables(data).get(b"iprp", (0, 0)))
    listed = data.boxes(*tables.get(b"ipco", (0, 0)))
    return [(name, data.between(start, end)) for name, start, end in listed]


def _decoded(file: BinaryIO, *unseen: str) -> Layout:
    layout = read_frame(file, Request(1, allow_large=True), lambda frame: _of_image(frame.image))
    layout.unseen += unseen
    return layout


def _netpbm(file: BinaryIO) -> Layout:
    layout, header = _decoded(file), netpbm.read_header(file)
    layout.parts += [exactly("a comment", comment) for comment in header.comments]
    if header.sample_type.itemsize > 1:  # Often measurements, which are compared only as 8 bits.
        layout.bits = 8 * header.sample_type.itemsize
        layout.unseen.append("its exact samples")
    rest = file.read()
    if b"P" in rest if header.is_plain else rest[header.raster_bytes :].strip():
        layout.unseen.append(FRAMES)
    return layout


def _tga(file: BinaryIO) -> Layout:
    layout, data = _decoded(file), FileBytes(file)
    if comment := data.read(18, data.number(0, 1)).strip(b"\0 "):
        layout.parts.append(exactly("a comment", comment))
    footer = data.read(data.size - 26, 26)
    if b"TRUEVISION" in footer and any(footer[:8]):  # Where the extension areas are.
        layout.unseen.append("its author's notes")
    return layout


_READERS: dict[str, Callable[[BinaryIO], Layout]] = {
    "JPEG": _jpeg,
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
    "TGA": _tga,
    "QOI": _decoded,
    "PCX": _decoded,
    # The picture is only one view of these, so none is ever taken for a plain copy.
    "DDS": lambda file: _decoded(file, "a texture's levels and faces"),
    **dict.fromkeys(("ICO", "CUR", "ICNS"), lambda file: _decoded(file, "an icon's sizes")),
    **dict.fromkeys(("KRA", "ORA"), lambda file: _decoded(file, LAYERS)),
    "SVG": lambda file: _decoded(file, "a vector drawing"),
    "RAW": lambda file: Layout(unseen=["raw sensor data"]),
}
