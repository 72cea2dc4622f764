"""The rows of the sidebar's tree, in order, as plain values."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path

from imagehash_app.gui.libraries.tree_sections import TreeSection
from imagehash_app.gui.wording import as_text, file_name
from imagehash_app.library.search.conditions import ANYTHING, Condition, where
from imagehash_app.records import FolderInfo
from imagehash_app.text import folded

LABELS = "LABELS"
_OFFLINE = "Offline: it cannot be reached, but can still be searched."


@dataclass(frozen=True)
class TreeRow:
    name: str
    filters: Condition | None = None
    symbol: str = ""
    root: Path | None = None
    above: Condition | None = None
    section: TreeSection | None = None
    key: Hashable | None = None

    @property
    def is_heading(self) -> bool:
        return self.filters is None and self.key is None

    @property
    def has_rows(self) -> bool:
        """Of a heading. Only a section's is shown with nothing under it."""
        return self.section is None or bool(self.section.rows)


@dataclass(frozen=True)
class TreeEntry:
    """A row, with what may change while it stays."""

    row: TreeRow
    count: int | None = None
    online: bool = True
    tip: str = ""


def entries_of(
    images: int, folders: list[FolderInfo], labels: dict[str, int], sections: list[TreeSection]
) -> Iterator[TreeEntry]:
    yield TreeEntry(TreeRow("All images", ANYTHING, "grid"), images)
    for section in sections:
        if section.title and (section.rows or section.add_tip):
            yield TreeEntry(TreeRow(section.title, section=section))
        for each in section.rows:
            name, symbol = " ".join(as_text(each.name).split()), each.symbol or section.symbol
            named = TreeRow(name, each.scope, symbol, section=section, key=each.key)
            yield TreeEntry(named, each.count, tip=each.tip)
    if folders:
        yield TreeEntry(TreeRow("FOLDERS"))
    yield from map(_folder_entry, folders)
    if labels:
        yield TreeEntry(TreeRow(LABELS))
    for label in sorted(labels, key=folded):
        yield TreeEntry(TreeRow(as_text(label), where(label=label), "tag"), labels[label])


def _folder_entry(folder: FolderInfo) -> TreeEntry:
    """Only a root has an icon. Below it, the room is better spent on the name."""
    is_root = folder.path == folder.root
    above, symbol = (None, "folder") if is_root else (where(folder=folder.path.parent), "")
    shown = TreeRow(file_name(folder.path), where(folder=folder.path), symbol, folder.root, above)
    return TreeEntry(shown, folder.images, folder.online, "" if folder.online else _OFFLINE)
