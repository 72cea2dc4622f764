from pathlib import Path

from PySide6.QtWidgets import QTreeWidgetItemIterator

from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.records import Filters, FolderInfo

ROOT = Path("/photos")


def folders(numbers, images):
    paths = [ROOT, *(ROOT / f"{number:03}" for number in numbers)]
    return [FolderInfo(path=path, root=ROOT, images=images, online=True) for path in paths]


def rows(tree):
    return [(each.value().text(0), each.value().text(1)) for each in QTreeWidgetItemIterator(tree)]


def test_a_long_tree_changes_in_place(qtbot):
    qtbot.addWidget(tree := LibraryTree())
    chosen, announced = Filters(folder=ROOT / "300"), []
    tree.filters_chosen.connect(announced.append)
    tree.show_library(1, folders(range(0, 600, 2), 1), {"old": 1}, chosen)
    qtbot.waitUntil(lambda: tree.currentItem() is not None)
    item = tree.items[chosen]

    tree.show_library(2, folders(range(0, 600, 3), 2), {}, chosen)
    top = [("All images", "2"), ("FOLDERS", ""), ("photos", "2")]
    qtbot.waitUntil(lambda: rows(tree) == top + [(f"{n:03}", "2") for n in range(0, 600, 3)])
    assert tree.currentItem() is item and not announced

    tree.show_library(0, [], {}, chosen)
    qtbot.waitUntil(lambda: announced == [Filters()])
    assert rows(tree) == [("All images", "0")]
