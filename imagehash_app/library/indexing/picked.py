"""Keeps a folder excluded or protected when it is renamed or moved."""

import os
import time
from collections.abc import Collection
from dataclasses import dataclass

from imagehash_app.imaging.file_system import native
from imagehash_app.library.indexing.folder_signature import FolderSignature
from imagehash_app.store import folders, settings
from imagehash_app.store.connections import Connection, Connections
from imagehash_app.store.folders import FolderList, Root, exclusions, full_path, protections

LONGEST_MOVE_SECONDS = 86_400


@dataclass(frozen=True)
class _Stray:
    """A picked folder that is not where it was."""

    kind: FolderList
    root: Root
    relative: bytes
    signature: FolderSignature
    is_offline: bool

    @property
    def path(self) -> bytes:
        return full_path(self.root.path, self.relative)

    def is_at(self, path: bytes, status: os.stat_result, is_known: bool) -> bool:
        if self.signature.is_same_folder(path, status):
            return True
        # The backup of an unplugged or deleted folder holds the same images too.
        if self.is_offline or (is_known and not self._may_have_been_arriving(path, status)):
            return False
        return self.signature.has_same_images(path)

    def _may_have_been_arriving(self, path: bytes, status: os.stat_result) -> bool:
        """A move to another drive copies first, and a scan may see both folders."""
        is_recent = status.st_ctime > max(self.signature.since, time.time() - LONGEST_MOVE_SECONDS)
        return is_recent and os.path.basename(path) == os.path.basename(self.path)


class PickedFolders:
    """For one scan. It costs nothing more while every picked folder is in its place."""

    def __init__(self, store: Connections) -> None:
        self._store = store
        self._strays: list[_Stray] = []
        with store.read() as db:
            picked = [
                (kind, root, relative, text, _drives_over(db, root, relative))
                for kind in (exclusions, protections)
                for root in folders.roots(db)
                for relative, text in kind.signatures(db, root).items()
            ]
        for kind, root, relative, text, drives in picked:
            known = FolderSignature.parse(text) if text else None
            if known is None or _is_in_place(known, full_path(root.path, relative)):
                self._note_signature(kind, root, relative, known)
            else:
                is_offline = not all(map(holds_anything, drives))
                self._strays.append(_Stray(kind, root, relative, known, is_offline))

    def recognise(self, root: Root, relative: bytes, is_known: bool) -> bool:
        """Follow the picked folder that this may be. Returns whether it is now excluded."""
        if not self._strays:
            return False
        path = full_path(root.path, relative)
        try:
            status = os.stat(native(path))
        except OSError:
            return False
        # To add a folder as a root is to ask for its images.
        possible = [each for each in self._strays if relative or each.kind is protections]
        found = [each for each in possible if each.is_at(path, status, is_known)]
        for stray in found:
            self._follow(stray, root, relative)
        return any(stray.kind is exclusions for stray in found)

    def settle(self, scanned_whole: Collection[Root]) -> None:
        """Where a picked folder was replaced and has not turned up, the choice is the new one's."""
        for stray in self._strays:
            if stray.root in scanned_whole and not stray.is_offline:
                self._note_signature(stray.kind, stray.root, stray.relative, stray.signature)

    def _follow(self, stray: _Stray, root: Root, relative: bytes) -> None:
        """Another folder that has taken the old name keeps the choice too."""
        self._strays.remove(stray)
        is_vacant = not os.path.isdir(native(stray.path))
        with self._store.write() as db:
            if stray.relative in stray.kind.of(db, stray.root):  # Unless it has just been lifted.
                if is_vacant:
                    stray.kind.remove(db, stray.root, stray.relative)
                stray.kind.add(db, root, relative, stray.signature.text())
                settings.note_change(db, to_index=False)
        for place in ((stray.root, stray.relative), (root, relative)):
            self._note_signature(stray.kind, *place, stray.signature)

    def _note_signature(
        self, kind: FolderList, root: Root, relative: bytes, former: FolderSignature | None
    ) -> None:
        now = FolderSignature.of(full_path(root.path, relative), former.since if former else None)
        if now and now != former:
            with self._store.write() as db:
                kind.set_signature(db, root, relative, now.text())


def _is_in_place(signature: FolderSignature, path: bytes) -> bool:
    try:
        return signature.is_same_folder(path, os.stat(native(path))) or signature.has_same_images(
            path
        )
    except OSError:
        return False


def _drives_over(db: Connection, root: Root, relative: bytes) -> list[bytes]:
    mounts = (each for each in folders.mounts(db, root) if relative.startswith(each))
    return [root.path, *(full_path(root.path, each) for each in mounts)]


def holds_anything(path: bytes) -> bool:
    try:
        with os.scandir(native(path)) as entries:
            return any(entries)
    except OSError:
        return False
