"""Works out which images the rows of a label file name, and what they ask for each."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.csv_file import Row, fault
from imagehash_app.library.labels.names import Spelling
from imagehash_app.store import folders, images, labels
from imagehash_app.store.connections import Connection


class NoMatch(Exception):
    """The message says why."""


class ImageFinder:
    """Paths are absolute or relative to a root. An exact match wins over one that differs in its
    slashes, outer spaces, letter case or encoding of accents, as paths from other systems do."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        roots = folders.roots(db)
        self._roots = [os.fsdecode(root.path) for root in roots]
        self._folders: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for folder in (each for root in roots for each in folders.under(db, root)):
            path = os.fsdecode(folder.path)
            self._folders[_loose(path)].append((folder.id, path))
        self._listings: dict[str, dict[str, list[tuple[int, str]]]] = {}

    def find(self, written: str) -> int:
        for paths in self._readings(written):
            alike = {id_: found for path in paths for id_, found in self._alike(path)}
            matches = {id_: found for id_, found in alike.items() if found in paths} or alike
            if len(matches) == 1:
                return next(iter(matches))
            if matches:
                choices = " or ".join(sorted(matches.values())[:3])
                raise NoMatch(f"It could be {choices}. Give the full path, spelled exactly.")
        raise NoMatch(_why_not(written))

    def _readings(self, written: str) -> Iterator[list[str]]:
        """The full paths that it may stand for, most literal first."""
        if "\0" in written:
            return
        yield self._in_roots(written)
        paths = self._in_roots(os.path.expanduser(written.strip().replace("\\", "/")))
        yield paths
        yield [os.path.realpath(path) for path in paths]

    def _in_roots(self, path: str) -> list[str]:
        return [os.path.normpath(os.path.join(root, path)) for root in self._roots]

    def _alike(self, path: str) -> list[tuple[int, str]]:
        folder, name = os.path.split(_loose(path))
        if folder not in self._listings:
            listing = self._listings[folder] = defaultdict(list)
            for folder_id, folder_path in self._folders.get(folder, ()):
                for image_id, stored in images.names_in(self._db, folder_id):
                    exact = os.fsdecode(stored)
                    listing[_loose(exact)].append((image_id, os.path.join(folder_path, exact)))
        return self._listings[folder].get(name, [])


def _loose(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _why_not(written: str) -> str:
    if not written.strip():
        return "The path is empty."
    if any("\udc80" <= character <= "\udcff" for character in written):
        return "The path is not UTF-8 text. Save the file as “CSV UTF-8”."
    if not os.path.isabs(os.path.expanduser(written.strip())):
        return "No indexed image has this path. A relative path starts inside an added folder."
    return "No indexed image has this path."


@dataclass(frozen=True)
class UnmatchedRow:
    line: int
    path: str
    reason: str


def match_rows(
    db: Connection, rows: list[Row], file: Path
) -> tuple[dict[int, set[str]], list[UnmatchedRow]]:
    finder, spelling = ImageFinder(db), Spelling(db)
    wanted: dict[int, set[str]] = defaultdict(set)
    unmatched = []
    for line, path, label in rows:
        try:
            names = {spelling.of(label)} if label.strip() else set()
            wanted[finder.find(path)] |= names
        except NoMatch as reason:
            unmatched.append(UnmatchedRow(line, path, str(reason)))
        except InvalidRequest as error:
            raise fault(file, line, str(error)) from error
    return wanted, unmatched


def unchanged_unlike_copies(
    db: Connection,
    wanted: dict[int, set[str]],
    pooled: dict[int, set[str]],
    content_of: dict[int, int],
) -> set[int]:
    """Copies in different folders have different derived labels, which one shared set of own
    labels cannot express. Where the file only repeats them, as an export does, they stay."""
    unlike = {content for image, content in content_of.items() if wanted[image] != pooled[content]}
    copies = [image for image, content in content_of.items() if content in unlike]
    present = labels.by_image(db, copies)
    return unlike - {content_of[image] for image in copies if wanted[image] != present[image]}
