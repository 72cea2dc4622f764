"""The images that words name: by file name, folder, label or caption."""

import threading

import numpy as np

from imagehash_app.library.labels.sources import read_sources
from imagehash_app.library.search.lines import END, Lines
from imagehash_app.store import folders, former_folders, settings, texts
from imagehash_app.store.connections import Connection
from imagehash_app.text import folded

MAX_WORDS = 32
MAX_LENGTH = 1000
"""Anything longer is no name, and matches nothing."""

_NAMES_PER_BLOCK = 32_768
_CAPTIONS_PER_BLOCK = 8192


class Names:
    """Holds the library's texts in memory, and catches up with it at each call."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._revision = -1
        self._files = _Files()
        self._captions = _Captions()
        self._folders = _Folders()
        self._labels: _Labels | None = None

    def load(self, db: Connection) -> None:
        with self._lock:
            self._catch_up(db)

    def matching(self, db: Connection, words: str, partial: bool = False) -> np.ndarray:
        """The sorted ids of the images that have every word. The start of a word is enough with
        ``partial``, or if it has a digit."""
        if not (wanted := _longest_first(words)):
            return np.empty(0, np.int64)
        with self._lock:
            self._catch_up(db)
            found = self._files.is_image.copy()
            for word in wanted:
                found &= self._having(db, word, partial or any(map(str.isdigit, word)))
                if not found.any():
                    break
        return np.flatnonzero(found)

    def _having(self, db: Connection, word: str, may_go_on: bool) -> np.ndarray:
        """A mask by file id."""
        found = self._files.within(self._folders.having(word, may_go_on))
        found[self._files.having(word, may_go_on)] = True
        found[self._captions.having(word, may_go_on)] = True
        for ids in self._labels.having(db, word, may_go_on) if self._labels else ():
            found[ids] = True
        return found

    def _catch_up(self, db: Connection) -> None:
        revision = settings.edit_revision(db)
        if revision > self._revision:  # Another thread may have seen a later state than ``db``.
            self._files.catch_up(db)
            self._captions.catch_up(db)
            self._folders.catch_up(db)
            self._labels = _Labels(db)
            self._revision = revision


def _longest_first(words: str) -> list[str]:
    """Long words are the rarest, so they end a hopeless search soonest."""
    if len(words) > MAX_LENGTH:
        return []
    distinct = {word.rstrip(",;") or word for word in folded(words).replace(END, " ").split()}
    return sorted(distinct, key=len, reverse=True) if len(distinct) <= MAX_WORDS else []


def _lengthened(array: np.ndarray, length: int) -> np.ndarray:
    return np.pad(array, (0, length - len(array))) if length > len(array) else array


class _Files:
    """A file keeps its name and folder for as long as its id, so only new ids need reading."""

    def __init__(self) -> None:
        self._names = Lines()
        self._ids = np.empty(0, np.int32)
        self._folder_of = np.zeros(1, np.int32)  # By file id; 0 for one that is gone.
        self._index_revision = -1
        self.is_image = np.zeros(1, bool)

    def having(self, word: str, may_go_on: bool) -> np.ndarray:
        return self._ids.take(self._names.holding(word, may_go_on))

    def within(self, folder_ids: np.ndarray) -> np.ndarray:
        if not len(folder_ids):
            return np.zeros(len(self._folder_of), bool)
        is_wanted = np.zeros(folder_ids.max() + 2, bool)
        is_wanted[folder_ids] = True
        return is_wanted.take(self._folder_of, mode="clip")

    def catch_up(self, db: Connection) -> None:
        while block := texts.file_names(db, len(self._folder_of) - 1, _NAMES_PER_BLOCK):
            ids, folder_ids, names = block
            self._names.add(names)
            self._ids = np.concatenate([self._ids, ids], dtype=np.int32)
            self._folder_of = _lengthened(self._folder_of, ids.max() + 1)
            self._folder_of[ids] = folder_ids
        self.is_image = _lengthened(self.is_image, len(self._folder_of))
        if (revision := settings.index_revision(db)) != self._index_revision:
            self._find_images(db)
            self._index_revision = revision

    def _find_images(self, db: Connection) -> None:
        """Deletions show in their folders' counts, which spares reading every id again."""
        self.is_image = self._folder_of > 0
        self.is_image[texts.files_without_image(db)] = False
        held, counts = np.bincount(self._folder_of[self.is_image]), folders.image_counts(db)
        shrunk = [id_ for id_ in np.flatnonzero(held).tolist() if held[id_] != counts.get(id_)]
        is_gone = self.within(np.array(shrunk))
        is_gone[texts.files_in(db, shrunk)] = False
        self._folder_of[is_gone], self.is_image[is_gone] = 0, False


class _Captions:
    """A changed caption is a new row, which takes the place of the file's earlier one."""

    def __init__(self) -> None:
        self._texts = Lines()
        self._last_row = 0
        self._file_ids = np.empty(0, np.int32)  # By line; 0 for one that has been replaced.

    def having(self, word: str, may_go_on: bool) -> np.ndarray:
        return self._file_ids.take(self._texts.holding(word, may_go_on))

    def catch_up(self, db: Connection) -> None:
        blocks = []
        while block := texts.captions(db, self._last_row, _CAPTIONS_PER_BLOCK):
            rows, file_ids, captions = block
            self._texts.add(captions)
            self._last_row = int(rows.max())
            blocks.append(file_ids)
        if blocks:
            self._file_ids[np.isin(self._file_ids, np.concatenate(blocks))] = 0
            self._file_ids = np.concatenate([self._file_ids, *blocks], dtype=np.int32)


class _Folders:
    """Each one's path from its root, with the root's own name."""

    def __init__(self) -> None:
        self._ids = np.empty(0, np.int64)
        self._joined = b""
        self._paths = Lines()

    def having(self, word: str, may_go_on: bool) -> np.ndarray:
        return self._ids.take(self._paths.holding(word, may_go_on))

    def catch_up(self, db: Connection) -> None:
        parts = [texts.folder_paths(db, root) for root in folders.roots(db)]
        self._ids = np.concatenate([np.empty(0, np.int64), *(ids for ids, _ in parts)])
        if (joined := b"".join(paths for _, paths in parts)) != self._joined:
            self._joined, self._paths = joined, Lines(joined)


class _Labels:
    """Keywords, own labels and former folders, at one revision. A folder's label is in its path."""

    def __init__(self, db: Connection) -> None:
        self._revision = settings.edit_revision(db)
        self._uses_keywords = read_sources(db).keywords
        self._names = sorted({*texts.label_names(db), *former_folders.names(db)})
        self._lines = Lines("".join(name + END for name in self._names).encode())
        self._carriers: dict[int, np.ndarray] = {}

    def having(self, db: Connection, word: str, may_go_on: bool) -> list[np.ndarray]:
        if (
            settings.edit_revision(db) != self._revision
        ):  # An older view must not leave its answers.
            return _Labels(db).having(db, word, may_go_on)
        lines = set(self._lines.holding(word, may_go_on).tolist())
        for line in lines - self._carriers.keys():
            name = self._names[line]
            ids = [texts.with_own_label(db, name), self._by_keyword(db, name)]
            ids.append(former_folders.files_from(db, name))
            self._carriers[line] = np.concatenate(ids, dtype=np.int32)
        return [self._carriers[line] for line in lines]

    def _by_keyword(self, db: Connection, name: str) -> np.ndarray:
        if not self._uses_keywords or not len(ids := texts.with_keyword(db, name)):
            return np.empty(0, np.int64)
        return ids[~np.isin(ids, texts.with_removed_label(db, name))]
