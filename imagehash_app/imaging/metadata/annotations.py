"""What people write about a picture, in its file or a sidecar. No pixel is decoded.

The blocks of a file are found and parsed once. Each field of ``Annotations`` then has a function
that settles what its sources say.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES, MAX_PARTS
from imagehash_app.imaging.metadata import xmp
from imagehash_app.imaging.metadata.containers import Kind, blocks_in

MAX_KEYWORDS = 500
MAX_CAPTION_LENGTH = 2000

_MAX_BLOCKS = 16

# IPTC-IIM data sets 1:90, 2:05, 2:25 and 2:120.
_CHARACTER_SET, _TITLE, _KEYWORD, _CAPTION = b"\x01\x5a", b"\x02\x05", b"\x02\x19", b"\x02\x78"
_UTF8 = b"\x1b%G"
_LONGEST_KEYWORD = 64

# What cameras and programs write of their own accord. Photo managers copy it from EXIF to XMP.
_BOILERPLATE = re.compile(
    r"""
    ((olympus|(konica\ )?minolta|sanyo|samsung|kodak|ge|benq)\ )?digital\ (still\ )?camera
    | sony\ dsc | samsung(\ csc|\ camera\ pictures)? | exif_jpeg_\w+ | dcim[\\/].* | maker:.*
    | default | untitled | my\ beautiful\ picture | binary\ comment | lead\ technologies.*
    | created\ with\ (the\ )?gimp | processed\ with\ (vsco|snapseed|moldiv).*
    | file\ written\ by\ adobe.* | kodak\ action\ cam | m\de\d+l\d+-\d+r\d+b\d+  # Trail cameras.
    | (?-i: dav | sdr | cof | mde | nor | ptr | fbt | bty | rbt | r?hdr(pl)? | oznor\w* )  # Huawei.
    | <.*> | \{.*\} | imagej=.* | [\s?\ufffd.-]*  # Model names, scientific headers, blanks.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff]+")


@dataclass(frozen=True)
class Annotations:
    keywords: tuple[str, ...] = ()
    caption: str = ""
    """Titles and descriptions, a line each."""


def embedded_annotations(file: BinaryIO) -> Annotations:
    """Metadata that is broken or oversized counts as none. Raises only ``OSError``."""
    blocks: dict[Kind, list[bytes]] = defaultdict(list)
    try:
        wanted = (block for block in blocks_in(file) if block[0] != Kind.EXIF)
        for kind, block in islice(wanted, _MAX_BLOCKS):
            blocks[kind].append(block)
    except OSError:
        raise
    except Exception:  # What came before the damage still counts.
        pass
    return _annotations(blocks) if any(map(any, blocks.values())) else Annotations()


def sidecar_annotations(file: BinaryIO) -> Annotations:
    packet = file.read(MAX_BLOCK_BYTES + 1)
    if len(packet) > MAX_BLOCK_BYTES:
        return Annotations()
    return _annotations(defaultdict(list, {Kind.XMP: [packet]}))


def merged(*sources: Annotations) -> Annotations:
    keywords = dict.fromkeys(chain.from_iterable(each.keywords for each in sources))
    lines = chain.from_iterable(each.caption.splitlines() for each in sources)
    return Annotations(tuple(keywords)[:MAX_KEYWORDS], _joined(lines))


def _annotations(blocks: dict[Kind, list[bytes]]) -> Annotations:
    items = [item for packet in blocks[Kind.XMP] for item in xmp.items(packet)]
    iptc = [record for block in blocks[Kind.IPTC] for record in iptc_records(block)]
    return Annotations(_keywords(items, iptc), _caption(items, iptc, blocks))


def _keywords(items: list[xmp.Item], iptc: list[tuple[bytes, str]]) -> tuple[str, ...]:
    whole = xmp.keywords(items)
    older = [text for tag, text in iptc if tag == _KEYWORD]
    if whole:
        older = [text for text in older if len(text) < _LONGEST_KEYWORD and _is_plain(text)]
    return (*whole, *older)


def _caption(
    items: list[xmp.Item], iptc: list[tuple[bytes, str]], blocks: dict[Kind, list[bytes]]
) -> str:
    windows = [block.decode("utf-16-le", errors="replace") for block in blocks[Kind.WINDOWS_TEXT]]
    whole = _meant(xmp.captions(items) + windows)
    older = _meant(
        [text for tag, text in iptc if tag in (_TITLE, _CAPTION)]
        + [block.decode(errors="replace") for block in blocks[Kind.DESCRIPTION]]
    )
    if whole:
        older = [
            text
            for text in older
            if _is_plain(text) and not any(each.startswith(text) for each in whole)
        ]
    return _joined(whole + older)


def _meant(texts: list[str]) -> list[str]:
    starts = (text[: 2 * MAX_CAPTION_LENGTH].partition("\0")[0] for text in texts)
    lines = (_BLANKS.sub(" ", text).strip() for text in starts)
    return [line for line in lines if not is_boilerplate(line)]


def is_boilerplate(line: str) -> bool:
    return bool(_BOILERPLATE.fullmatch(line))


def _joined(lines: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys(lines))[:MAX_CAPTION_LENGTH]


def _is_plain(text: str) -> bool:
    """Beside Unicode fields, other text is likely a garbled copy of what is whole there."""
    return text.isascii() and "?" not in text


def iptc_records(records: bytes) -> list[tuple[bytes, str]]:
    data_sets = list(islice(_data_sets(records), MAX_PARTS))
    encoding = "utf-8" if (_CHARACTER_SET, _UTF8) in data_sets else "cp1252"
    return [(tag, data.rstrip(b"\0").decode(encoding, errors="replace")) for tag, data in data_sets]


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
