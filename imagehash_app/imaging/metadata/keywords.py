"""The keywords that photo managers write into a file or its sidecar. No pixel is decoded."""

from itertools import islice
from typing import BinaryIO

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES, Kind
from imagehash_app.imaging.metadata import iptc, xmp
from imagehash_app.imaging.metadata.containers import blocks_in

_MAX_BLOCKS = 8


def embedded_keywords(file: BinaryIO) -> list[str]:
    """Metadata that is broken or oversized counts as none. Raises only ``OSError``."""
    found: dict[Kind, list[str]] = {Kind.XMP: [], Kind.IPTC: []}
    try:
        for kind, block in islice(blocks_in(file), _MAX_BLOCKS):
            found[kind] += xmp.keywords(block) if kind is Kind.XMP else iptc.keywords(block)
    except OSError:
        raise
    except Exception:  # What came before the damage still counts.
        pass
    if found[Kind.XMP]:
        return found[Kind.XMP] + [name for name in found[Kind.IPTC] if not iptc.may_be_lossy(name)]
    return found[Kind.IPTC]


def sidecar_keywords(file: BinaryIO) -> list[str]:
    packet = file.read(MAX_BLOCK_BYTES + 1)
    return xmp.keywords(packet) if len(packet) <= MAX_BLOCK_BYTES else []
