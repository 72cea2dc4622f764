"""Finds the text files that refer to a picture: annotations, pages, an album's list."""

import hashlib
import html
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from imagehash_app.imaging.file_system import native
from imagehash_app.imaging.formats import EXTENSIONS, VIDEO_EXTENSIONS, is_picture_name
from imagehash_app.imaging.inventory import Item, exactly
from imagehash_app.imaging.metadata.neighbours import Owners, key_of
from imagehash_app.library.workers.pictures import open_local

_SUFFIXES = "|".join(sorted(suffix[1:] for suffix in EXTENSIONS | VIDEO_EXTENSIONS))
_NAME_END = re.compile(rf"\.(?:{_SUFFIXES})(?![a-z\d]|\.[a-z\d])", re.IGNORECASE)
_BEFORE_A_PATH = re.compile(r'.*["<>\t\r\n]', re.DOTALL)
_LONGEST_PATH = 400
_LAST_WORD = re.compile(r"[a-z\d]*\.\w+$")
_ESCAPES = re.compile(r"(\\u[\da-fA-F]{4})+")
# Data sets list their images without a suffix, in a table's cells or as JSON's strings.
_TABLES, _LARGEST_TABLE = (".csv", ".tsv", ".txt", ".lst", ".json", ".jsonl", ".tex"), 64 << 20
_CELL = re.compile(
    r'(?:^|(?<=/))[^\s,;"/]+(?=[,;\s]|$)|(?<=[,;\t"{])[\w-]{5,}(?=[,;\t"}\r]|$)', re.MULTILINE
)
_LIST_FOLDERS = {"annotations", "imagesets", "splits", "lists", "meta", "metadata"}
_PIECE_BYTES = 16 << 20

_CHECKSUMS_AND_LOGS = re.compile(
    r"(.*\.)?(md5|sha\d*|b[23]|sfv|crc|xxh\d*|cksum|checksums?|hashes|hashdeep|mhl|log)(sums?)?"
    r"(\.txt|\.\d+)?|(\S*[-_])?log([-_\d][^.]*)?\.txt|\.ds_store|\._.*",
    re.IGNORECASE,
)
_CHECKSUM_LIST = re.compile(
    r"([#;%].*\n)*([\da-f]{32,} [ *]|\w+ \(.*\) = [\da-f]{32})", re.IGNORECASE
)
_OUR_EXPORT = re.compile(
    rb'\xef\xbb\xbfpath,(label|[\w,]*date_source[\w,]*)\r\n"|\[\n\{"path": .*"date_source"'
)


class References:
    """Reads each text once, and so does not see later changes."""

    def __init__(self) -> None:
        self._texts_in, self._lists_in = cache(_texts_in), cache(_lists_in)

    def to(self, picture: Path) -> Iterator[Item]:
        """Two pictures share an item if equal texts name them alike. Raises ``OSError``."""
        folder, above = picture.parent, picture.parent.parent
        texts = list(self._texts_in(folder))
        with suppress(PermissionError):  # The folder above may be somebody else's.
            texts += self._texts_in(above)
            for lists in (*self._lists_in(above), *self._lists_in(above.parent)):
                texts += self._texts_in(lists)
        for text in texts:
            for mention in text.mentions_of(picture):
                yield exactly(f"a mention in {text.path.name}", mention, text.digest)


class _NearbyText:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._paths: dict[str, set[str]] = defaultdict(set)
        """By their last word and suffix. Each may start with other text."""
        self._cells: set[str] = set()
        digest = hashlib.sha256()
        is_table = (
            path.suffix.lower() in _TABLES and os.path.getsize(native(path)) <= _LARGEST_TABLE
        )
        for piece in _pieces(path):
            digest.update(piece.encode(errors="replace"))
            self._cells.update(map(key_of, _CELL.findall(piece)) if is_table else ())
            for end in _NAME_END.finditer(piece):
                spelt = _BEFORE_A_PATH.sub(
                    "", piece[max(0, end.start() - _LONGEST_PATH) : end.end()], 1
                )
                for each in {key_of(spelt), key_of(_unescaped(spelt))}:
                    self._paths[_last_word(each)].add(each.replace("\\", "/"))
        self.digest = digest.digest()

    def mentions_of(self, picture: Path) -> Iterator[str]:
        """Its name, after its folder's if the text gives one."""
        name, folder = key_of(picture.name), key_of(picture.parent.name)
        for spelt in self._paths.get(_last_word(name), ()):
            before = spelt.removesuffix(name)
            if before == spelt or re.search(r"[a-z\d\u00c0-\u052f][_-]?$", before):
                continue
            if re.search(rf"(?<![\w-]){re.escape(folder)}/+$", before):
                yield f"{folder}/{name}"
            elif not self._means_another(before, picture):
                yield name
        if (
            len(picture.stem) > 1
            and key_of(picture.stem) in self._cells
            and not self._means_another("", picture)
        ):
            yield key_of(picture.stem)

    def _means_another(self, before: str, picture: Path) -> bool:
        """Whether the path leads from the text to another file. One that leads nowhere is stale."""
        relative = re.search(r"([^\s='(\[,;]*/)?$", before)
        meant = self.path.parent / (relative[0] if relative else "") / picture.name
        return os.path.isfile(native(meant)) and not os.path.samefile(
            native(meant), native(picture)
        )


def _lists_in(folder: Path) -> list[Path]:
    """The folders in which a data set keeps its lists, as COCO and Pascal VOC do."""
    names = next(os.walk(native(folder)), ("", [], []))[1]
    found = [folder / name for name in names if name.lower() in _LIST_FOLDERS]
    return found + [each / "Main" for each in found if each.name == "ImageSets"]


def _texts_in(folder: Path) -> list[_NearbyText]:
    """A picture's own sidecars are compared as such."""
    try:
        with os.scandir(native(folder)) as entries:
            names = [entry.name for entry in entries if entry.is_file()]
    except (FileNotFoundError, NotADirectoryError):
        return []
    owners = Owners(key_of(name) for name in names if is_picture_name(name))
    return [_NearbyText(folder / name) for name in names if _may_refer(name, owners)]


def _may_refer(name: str, owners: Owners) -> bool:
    suffix = os.path.splitext(name)[1].lower()
    if (is_picture_name(name) and suffix != ".svg") or suffix in VIDEO_EXTENSIONS:
        return False
    is_sidecar = suffix in (".xmp", ".json", ".txt", ".xml", ".aae") and owners.of(key_of(name))
    return not (is_sidecar or _CHECKSUMS_AND_LOGS.fullmatch(name))


def _pieces(path: Path) -> Iterator[str]:
    """Nothing for a file that is no text. Pieces overlap by a path's length."""
    with open_local(path) as file:
        head = file.read(1024)
        encoding = "utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
        is_binary = encoding == "utf-8" and b"\0" in head
        if is_binary or _OUR_EXPORT.match(head) or _CHECKSUM_LIST.match(head.decode("latin-1")):
            return
    with open(native(path), encoding=encoding, errors="replace") as text:
        piece = ""
        while more := text.read(_PIECE_BYTES):
            yield (piece := piece[-_LONGEST_PATH:] + more)


def _unescaped(spelt: str) -> str:
    """As JSON, a page or an address may spell it."""
    return unquote(html.unescape(_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), spelt)))


def _last_word(name: str) -> str:
    found = _LAST_WORD.search(name[-40:])
    return found[0] if found else name
