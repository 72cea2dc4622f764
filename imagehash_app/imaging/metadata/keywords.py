"""The keywords that photo managers write into a file or its sidecar. No pixel is decoded."""

from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES, MAX_PARTS
from imagehash_app.imaging.metadata import xmp
from imagehash_app.imaging.metadata.containers import Kind, blocks_in

_MAX_BLOCKS = 8

_CHARACTER_SET, _KEYWORD = b"\x01\x5a", b"\x02\x19"  # IPTC-IIM data sets 1:90 and 2:25.
_UTF8 = b"\x1b%G"
_LONGEST_KEYWORD = 64


def embedded_keywords(file: BinaryIO) -> list[str]:
    """Metadata that is broken or oversized counts as none. Raises only ``OSError``."""
    found: dict[Kind, list[str]] = {Kind.XMP: [], Kind.IPTC: []}
    try:
        for kind, block in islice(blocks_in(file), _MAX_BLOCKS):
            found[kind] += xmp.keywords(block) if kind is Kind.XMP else _iptc_keywords(block)
    except OSError:
        raise
    except Exception:  # What came before the damage still counts.
        pass
    if found[Kind.XMP]:
        return found[Kind.XMP] + [name for name in found[Kind.IPTC] if not _may_be_lossy(name)]
    return found[Kind.IPTC]


def sidecar_keywords(file: BinaryIO) -> list[str]:
    packet = file.read(MAX_BLOCK_BYTES + 1)
    return xmp.keywords(packet) if len(packet) <= MAX_BLOCK_BYTES else []


def _iptc_keywords(records: bytes) -> list[str]:
    data_sets = list(islice(_data_sets(records), MAX_PARTS))
    encoding = "utf-8" if (_CHARACTER_SET, _UTF8) in data_sets else "cp1252"
    values = (value.rstrip(b"\0") for tag, value in data_sets if tag == _KEYWORD)
    return [value.decode(encoding, errors="replace") for value in values]


def _may_be_lossy(keyword: str) -> bool:
    """Beside XMP, such a keyword is likely a cut or garbled copy of one that is whole there."""
    return len(keyword) >= _LONGEST_KEYWORD or not keyword.isascii() or "?" in keyword


def _data_sets(records: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 0
    while records.startswith(b"\x1c", at):
        tag, length = records[at + 1 : at + 3], int.from_bytes(records[at + 3 : at + 5])
        at += 5
        if length & 0x8000:  # The rest is the length of the length.
            width = length & 0x7FFF
            length = int.from_bytes(records[at : at + width])
            at += width
        if at + length > len(records):
            return
        yield tag, records[at : at + length]
        at += length
