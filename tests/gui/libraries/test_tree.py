from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QTreeWidgetItemIterator

from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.libraries.tree_rows import COUNT, shortened
from imagehash_app.gui.libraries.tree_sections import NamedRow
from imagehash_app.library.search.conditions import ANYTHING, where
from imagehash_app.records import FolderInfo

ROOT = Path("/photos")


def folders(numbers, images):
    paths = [ROOT, *(ROOT / f"{number:03}" for number in numbers)]
    return [FolderInfo(path=path, root=ROOT, images=images, online=True) for path in paths]


def rows(tree):
    items = (each.value() for each in QTreeWidgetItemIterator(tree))
    return [(item.text(0), item.data(0, COUNT) or "") for item in items]


def test_a_long_tree_changes_in_place(qtbot):
    qtbot.addWidget(tree := LibraryTree())
    chosen, announced = where(folder=ROOT / "300"), []
    tree.filters_chosen.connect(announced.append)
    tree.show_library(1, folders(range(0, 600, 2), 1), {"old": 1}, chosen)
    qtbot.waitUntil(lambda: tree.currentItem() is not None)
    item = tree.items[chosen]

    tree.show_library(2, folders(range(0, 600, 3), 2), {}, chosen)
    top = [("All images", "2"), ("FOLDERS", ""), ("photos", "2")]
    qtbot.waitUntil(lambda: rows(tree) == top + [(f"{n:03}", "2") for n in range(0, 600, 3)])
    assert tree.currentItem() is item and not announced

    tree.show_library(0, [], {}, chosen)
    qtbot.waitUntil(lambda: announced == [ANYTHING])
    assert rows(tree) == [("All images", "0")]


def test_another_feature_supplies_a_section(qtbot):
    qtbot.addWidget(tree := LibraryTree())
    tree.show()
    section, heard = tree.add_section("SAVED SEARCHES", "search"), []
    section.chosen.connect(heard.append)
    section.menu_requested.connect(lambda key, point: heard.append(f"menu of {key}"))
    tree.show_library(1, folders([], 1), {}, ANYTHING)
    section.show_rows([NamedRow(7, "Red\nbuses"), NamedRow(8, "<b>", 3)])
    assert rows(tree)[1:5] == [
        ("SAVED SEARCHES", ""),
        ("Red buses", ""),
        ("<b>", "3"),
        ("FOLDERS", ""),
    ]

    first, second = (tree.visualItemRect(tree.item_of(section, key)).center() for key in (7, 8))
    qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=first)
    qtbot.mouseClick(tree.viewport(), Qt.MouseButton.RightButton, pos=second)
    asking = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, second, second)
    QApplication.sendEvent(tree.viewport(), asking)
    assert (heard, tree.currentItem().text(0)) == ([7, "menu of 8"], "Red buses")

    section.show_current(None)
    assert tree.currentItem().text(0) == "All images"
    section.show_rows([])
    assert [name for name, _ in rows(tree)] == ["All images", "FOLDERS", "photos"]


@pytest.mark.parametrize(
    ("name", "neighbour", "kept"),
    [
        ("2023-07-14 Lake Garda", "2023-07-21 Verona", "Lake Garda"),
        ("2023-07-14 Lake Garda", "2024-01-01 New Year", "Lake Garda"),
        ("2023-07-14 Lake Garda", "2023-07-15 Lake Garda", "14 Lake"),
        ("20230714_Lake_Garda_Italy", "Scans", "Lake_Gar"),
        ("Wedding of Anna and Ben, day 2", "Wedding of Anna and Ben, day 1", "day 2"),
        ("2023-09-03 Wedding of Anna, day 2", "2023-09-02 Wedding of Anna, day 1", "y 2"),
        ("01 Brightwater Hotels roof, final set", "02 Brightwater Hotels pool, final set", "roof"),
        ("Portfolio, selected and retouched", "Scans", "Portfolio"),
        ("DCIM0000000000000000000017", "DCIM0000000000000000000018", "17"),
    ],
)
def test_a_shortened_name_keeps_what_tells_it_apart(qapp, name, neighbour, kept):
    metrics = LibraryTree().fontMetrics()
    width = metrics.horizontalAdvance("…14 Lake Garda")
    shown = shortened(name, [neighbour], metrics, width)
    assert kept in shown and metrics.horizontalAdvance(shown) <= width
