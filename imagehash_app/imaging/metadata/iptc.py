"""Keywords in IPTC-IIM records, and the Photoshop resources that usually wrap them."""

from collections.abc import Iterator
from itertools import islice

from imagehash_app.imaging.file_bytes import MAX_PARTS, Block, Kind

_CHARACTER_SET, _KEYWORD = b"\x01\x5a", b"\x02\x19"  # Data sets 1:90 and 2:25.
_UTF8 = b"\x1b%G"
_LONGEST_KEYWORD = 64
_RESOURCES = {0x0404: Kind.IPTC, 0x0424: Kind.XMP}


def keywords(records: bytes) -> list[str]:
    data_sets = list(islice(_data_sets(records), MAX_PARTS))
    encoding = "utf-8" if (_CHARACTER_SET, _UTF8) in data_sets else "cp1252"
    values = (value.rstrip(b"\0") for tag, value in data_sets if tag == _KEYWORD)
    return [value.decode(encoding, errors="replace") for value in values]


def may_be_lossy(keyword: str) -> bool:
    """Beside XMP, such a keyword is likely a cut or garbled copy of one that is whole there."""
    return len(keyword) >= _LONGEST_KEYWORD or not keyword.isascii() or "?" in keyword


def photoshop_blocks(resources: bytes) -> Iterator[Block]:
    at = 0
    while resources.startswith(b"8BIM", at) and at + 12 <= len(resources):
        kind = _RESOURCES.get(int.from_bytes(resources[at + 4 : at + 6]))
        at += 6 + (resources[at + 6] + 2) // 2 * 2  # Past a counted name, padded to be even.
        length = int.from_bytes(resources[at : at + 4])
        if kind:
            yield kind, resources[at + 4 : at + 4 + length]
        at += 4 + length + length % 2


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
