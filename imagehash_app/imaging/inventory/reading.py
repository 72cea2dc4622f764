"""Reads a file's inventory. Pixels are decoded only for alpha and palettes, and in JPEG XL."""

from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageCms

from imagehash_app.imaging.colour import to_srgb
from imagehash_app.imaging.decode import decode
from imagehash_app.imaging.inventory.fields import items_in
from imagehash_app.imaging.inventory.inventory import (
    COLOUR,
    FULL_COLOUR,
    Inventory,
    Item,
    any_such,
    exactly,
)
from imagehash_app.imaging.inventory.layouts import Layout, layout_of
from imagehash_app.imaging.metadata.containers import read_record

VERSION = 4
"""Raise it when a file would give another inventory, so that remembered ones are read again."""

_DEEP_BITS = (10, 12, 16, 32)
_GREY_SPREAD = 3
"""Compression moves a grey pixel's channels no further apart."""


def read_inventory(file: BinaryIO, kind: str, digest: bytes, thumbnail: bytes | None) -> Inventory:
    """``kind`` is the format that decoding found. A ``thumbnail`` saves decoding the file to see
    whether it is grey. Raises what a decoder raises."""
    layout, record = layout_of(file, kind), read_record(file, is_thorough=True)
    is_listed = layout.unseen or layout.is_listed or record.is_complete
    held = dict((*layout.parts, *_qualities(layout)))
    # These are not compared, so only the same file is sure to hold the same.
    unseen = layout.unseen if is_listed else ["parts that this app cannot list"]
    held |= (exactly(name, name, digest) for name in unseen)
    depths = (bits for bits in _DEEP_BITS if bits <= layout.bits)
    held |= ((f"{bits} bits", "more depth of colour") for bits in depths)
    covered = set()
    if not layout.is_grey:
        covered.add(COLOUR)
        if _is_colourful(BytesIO(thumbnail) if thumbnail else file):
            held[COLOUR] = COLOUR
    if layout.has_palette:
        covered |= {FULL_COLOUR} if layout.is_artwork else set()
    elif COLOUR in held:
        if layout.mode != "CMYK":  # Inks reach fewer colours than the RGB that they came from.
            held[FULL_COLOUR] = FULL_COLOUR
    else:
        covered.add(FULL_COLOUR)
    return Inventory(held | dict(items_in(record)), frozenset(covered))


def _qualities(layout: Layout) -> Iterator[Item]:
    found = {"transparency": layout.is_transparent, "CMYK inks": layout.mode == "CMYK"}
    yield from (any_such(name) for name, is_there in found.items() if is_there)
    if not _is_srgb(layout):
        profile = layout.colour.get("icc_profile") or repr(layout.colour["nclx_profile"]).encode()
        yield exactly("a colour profile", "profile", profile)


def _is_srgb(layout: Layout) -> bool:
    """Every flavour of it leaves colours as they are. So does a profile that is not understood."""
    if profile := layout.colour.get("icc_profile"):
        try:
            space = ImageCms.ImageCmsProfile(BytesIO(profile)).profile.xcolor_space
        except (OSError, ValueError, TypeError):
            return False
        if space.strip() != "RGB" and not layout.is_grey:
            return False
    levels = np.arange(15, 256, 40, dtype=np.uint8)
    colours = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    probe = Image.fromarray(colours).convert("L" if layout.is_grey else "RGB")
    return to_srgb(probe, layout.colour).tobytes() == probe.convert("RGB").tobytes()


def _is_colourful(file: BinaryIO) -> bool:
    red, green, blue = (np.asarray(band, np.int16) for band in decode(file).pixels.split())
    return bool(max(np.abs(red - green).max(), np.abs(blue - green).max()) > _GREY_SPREAD)
