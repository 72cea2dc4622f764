"""IPTC's data sets, as newspapers and older photo managers write them."""

import codecs
from contextlib import suppress
from typing import NamedTuple

from imagehash_app.imaging.file_bytes import MAX_PARTS

_CHARACTER_SET, _UTF8 = (1, 90), b"\x1b%G"


class DataSet(NamedTuple):
    """``number`` is the record's and the data set's, such as (2, 25) for a keyword."""

    number: tuple[int, int]
    text: str


def data_sets(block: bytes) -> tuple[list[DataSet], bytes]:
    """Those that are whole, and the bytes that follow them."""
    found, at = list[tuple[tuple[int, int], bytes]](), 0
    while block.startswith(b"\x1c", at) and len(found) < MAX_PARTS:
        start, length = at + 5, int.from_bytes(block[at + 3 : at + 5])
        if length & 0x8000:  # The rest is the length of the length.
            start += length & 0x7FFF
            length = int.from_bytes(block[at + 5 : start])
        if start + length > len(block):
            break
        found.append(((block[at + 1], block[at + 2]), block[start : start + length]))
        at = start + length
    is_flagged = (_CHARACTER_SET, _UTF8) in found
    texts = [DataSet(number, _text(data.rstrip(b"\0"), is_flagged)) for number, data in found]
    return texts, block[at:]


def _text(data: bytes, is_flagged: bool) -> str:
    """The Metadata Working Group's rule for a record without the flag: a value that is valid UTF-8
    is taken as such, because text in another encoding hardly ever is."""
    if is_flagged:
        return data.decode(errors="replace")
    with suppress(UnicodeDecodeError):
        # Writers cut a long value at a count of bytes, so its last character may be unfinished.
        # That alone is no sign of UTF-8: "Café" ends so in Windows-1252.
        text = codecs.getincrementaldecoder("utf-8")().decode(data)
        if not text.isascii():
            return text
    return data.decode("cp1252", errors="replace")
