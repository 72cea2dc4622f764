"""What a library holds: its tree of folders, and its status."""

import os
from collections import Counter

from imagehash_app.library import indexes
from imagehash_app.library.passes.table import PAUSED, Passes
from imagehash_app.library.passes.videos import unread_parts
from imagehash_app.library.paths import as_path
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import FolderInfo, Skipped, Status
from imagehash_app.store import files, folders, images, models, opinions, settings, videos
from imagehash_app.store.connections import Connection
from imagehash_app.store.folders import Folder, Root, exclusions, protections


class Folders:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def tree(self) -> list[FolderInfo]:
        """The roots, and those of their sub-folders that show images; parents first."""
        with self._store.read() as db:
            counts = Counter(folders.image_counts(db)) - Counter(opinions.hidden_by_folder(db))
            return [info for root in folders.roots(db) for info in _branch(db, root, counts)]


def read_status(db: Connection, passes: Passes) -> Status:
    roots = folders.roots(db)
    skipped = files.skipped(db)
    offline = []
    for folder in (folder for root in roots for folder in _topmost_unlisted(db, root)):
        below = folders.under(db, folder.root, folder.relative)
        if not folder.relative or files.any_in(db, [each.id for each in below]):
            offline.append(as_path(folder.path))
        else:
            skipped.append((folder.path, f"The folder cannot be read. {folder.problem}"))
    model = next(iter(models.published(db)), None)
    return Status(
        images=images.count(db),
        method=model.recipe.method if model else None,
        bits=model.bits if model else None,
        requested_bits=model.recipe.bits if model else None,
        descriptor=model.recipe.descriptor if model else None,
        skipped=tuple(Skipped(as_path(path), reason) for path, reason in sorted(skipped)),
        folders=tuple(as_path(root.path) for root in roots),
        offline=tuple(offline),
        excluded=tuple(map(as_path, exclusions.paths(db))),
        protected=tuple(map(as_path, protections.paths(db))),
        damaged=tuple(map(as_path, images.damaged(db))),
        passed_over=folders.passed_over(db),
        indexes=indexes.summaries(db),
        subjects_paused=indexes.has_subjects(db) and settings.is_on(db, PAUSED),
        videos=videos.is_on(db),
        unread_parts=unread_parts(db),
        passes=passes.status(db),
        paused=settings.is_on(db, PAUSED),
    )


def _topmost_unlisted(db: Connection, root: Root) -> list[Folder]:
    topmost: list[Folder] = []
    for folder in folders.under(db, root):
        if folder.problem and not (topmost and folder.relative.startswith(topmost[-1].relative)):
            topmost.append(folder)
    return topmost


def _branch(db: Connection, root: Root, counts: dict[int, int]) -> list[FolderInfo]:
    stored = folders.under(db, root)
    offline = {folder.relative for folder in stored if folder.problem}
    totals: Counter[tuple[bytes, ...]] = Counter({(): 0})
    for folder in stored:
        if count := counts.get(folder.id):
            names = tuple(folder.relative.split(b"/")[:-1])
            totals.update({names[:depth]: count for depth in range(len(names) + 1)})
    return [
        FolderInfo(
            path=as_path(os.path.join(root.path, *names)),
            root=as_path(root.path),
            images=totals[names],
            online=b"/".join((*names, b"")) not in offline,
        )
        for names in sorted(totals, key=lambda names: [(name.lower(), name) for name in names])
    ]
