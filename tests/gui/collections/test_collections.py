import hashlib
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QToolButton

from imagehash_app.gui.export import controller
from imagehash_app.gui.grid.drag import drag_data
from imagehash_app.gui.libraries.tree_rows import COUNT
from imagehash_app.gui.widgets.naming import NameDialog
from imagehash_app.library import locations
from imagehash_app.library.search.conditions import ANYTHING, where
from tests.gui.driver import choose_in_row_menu, command, drop, shown_names, urls
from tests.gui.keys import press, settle_edits
from tests.library.photos import edit_photo, tinted_folder
from tests.released.make_library import ROOT

NAME = "R&D <b>100%</b>"
MEMBERS = ["discs-3.png", "bars-1.png", "discs-0.png"]


def do(qtbot, window, *keys):
    for key in keys:
        press(window, key)
        settle_edits(qtbot, window)


def give_name(qtbot, window, name):
    [dialog] = [each for each in window.findChildren(NameDialog) if each.isVisible()]
    dialog.field.setText(name)
    dialog.agree.click()
    settle_edits(qtbot, window)
    if not dialog_is_open(window):
        with qtbot.waitActive(window):
            window.activateWindow()


def dialog_is_open(window):
    return any(each.isVisible() for each in window.findChildren(NameDialog))


def members(window, name=NAME):
    return [path.name for path in window.state.library.collections.paths(name)]


def row_of(window, name=NAME):
    return window.workspace.sidebar.tree.items[where(collection=name)]


def tiles(window, *rows):
    return drag_data(window._loader, window.workspace.grid.ids()[list(rows)].tolist())


@pytest.fixture
def opened(qtbot, window, photos):
    """The window, on a collection."""
    window.state.library.collections.add(NAME, [photos / n.split("-")[0] / n for n in MEMBERS])
    window.state.refresh()
    settle_edits(qtbot, window)
    window.workspace.sidebar.tree.setCurrentItem(row_of(window))
    settle_edits(qtbot, window)
    window.workspace.grid.setFocus()
    return window


def test_a_picture_dropped_elsewhere_on_the_tree_is_searched_for(qtbot, opened, photos):
    tree = opened.workspace.sidebar.tree
    place = tree.visualItemRect(tree.items[ANYTHING]).center()
    drop(tree.viewport(), urls(photos / "bars" / "bars-0.png"), place)
    settle_edits(qtbot, opened)
    assert (opened.state.search.query.name, members(opened)) == ("bars-0.png", MEMBERS)


def test_a_click_on_a_heading_folds_its_section_and_no_other(qtbot, opened):
    tree = opened.workspace.sidebar.tree
    heading = tree.visualItemRect(tree.itemAbove(row_of(opened))).center()
    qtbot.mouseClick(tree.viewport(), Qt.LeftButton, pos=heading)
    opened.state.library.collections.add("Later")
    opened.state.refresh()
    settle_edits(qtbot, opened)
    hidden = {scope.value("collection") for scope, item in tree.items.items() if item.isHidden()}
    assert (hidden, shown_names(opened)) == ({NAME, "Later"}, MEMBERS)
    qtbot.mouseClick(tree.viewport(), Qt.LeftButton, pos=heading)
    assert not any(item.isHidden() for item in tree.items.values())


def test_it_is_made_and_filled_by_commands_and_drops(qtbot, window, photos, tmp_path):
    tree, names, news = window.workspace.sidebar.tree, shown_names(window), []
    window.state.informed.connect(news.append)
    do(qtbot, window, "End", "Ctrl+Shift+N")
    give_name(qtbot, window, NAME)
    do(qtbot, window, "Home")
    command(window.curating.add_menu, NAME.replace("&", "")).trigger()
    on_its_row = tree.visualItemRect(row_of(window)).center()
    assert drop(tree.viewport(), tiles(window, 0, 4), on_its_row).dropAction() == Qt.CopyAction
    settle_edits(qtbot, window)
    assert news[-1] == f"Added 1 image to “{NAME}”; 1 already there."

    inside = photos / names[5].split("-")[0] / names[5]
    drop(tree.viewport(), urls(inside, Path(shutil.copy(inside, tmp_path))), on_its_row)
    settle_edits(qtbot, window)
    assert members(window) == [names[row] for row in (-1, 0, 4, 5)]
    assert window.notice.message.text().startswith("1 file could not be added")
    assert (row_of(window).data(0, COUNT), window.state.search.query) == ("4", None)

    do(qtbot, window, *["Ctrl+Z"] * 4)
    assert news[-1] == f"Undone: New Collection “{NAME}”."
    assert where(collection=NAME) not in tree.items


def test_it_shows_in_its_own_order_which_keys_and_drags_change(qtbot, opened):
    (a, b, c), grid = MEMBERS, opened.workspace.grid
    assert shown_names(opened) == [a, b, c]
    do(qtbot, opened, "Home", "]")
    assert shown_names(opened) == [b, a, c]
    drop(grid.viewport(), tiles(opened, 2), grid.tile_rect(0).topLeft() + QPoint(5, 5))
    settle_edits(qtbot, opened)
    assert shown_names(opened) == [c, b, a]
    drop(grid.viewport(), tiles(opened, 0, 1), grid.viewport().rect().bottomRight() - QPoint(9, 40))
    settle_edits(qtbot, opened)
    assert shown_names(opened) == [a, c, b]
    do(qtbot, opened, "Home", "Del", "Del")
    assert shown_names(opened) == [b]
    do(qtbot, opened, *["Ctrl+Z"] * 5)
    assert shown_names(opened) == [a, b, c]

    do(qtbot, opened, "End", "Ctrl+F")
    assert shown_names(opened) == [c, a, b]
    assert not command(opened.menus.image, "Move Later").isEnabled()


def test_the_grid_follows_a_rename_and_leaves_a_deleted_one(qtbot, opened):
    tree = opened.workspace.sidebar.tree
    tree.findChild(QToolButton).click()
    give_name(qtbot, opened, NAME.lower())
    assert dialog_is_open(opened)
    give_name(qtbot, opened, "Other")

    tree.setFocus()
    do(qtbot, opened, "F2")
    give_name(qtbot, opened, "Été")
    assert (tree.currentItem().text(0), shown_names(opened)) == ("Été", MEMBERS)
    do(qtbot, opened, "Ctrl+Z")
    assert (tree.currentItem().text(0), shown_names(opened)) == (NAME, MEMBERS)

    choose_in_row_menu(opened, "Delete")
    question = opened.findChild(QMessageBox)
    next(each for each in question.buttons() if each.text() == "Delete").click()
    settle_edits(qtbot, opened)
    assert (tree.currentItem().text(0), len(shown_names(opened))) == ("All images", 12)
    opened.undo_stack.undo()
    settle_edits(qtbot, opened)
    assert members(opened) == MEMBERS and not opened.notice.isVisible()


def test_exports_keep_the_order(qtbot, opened, tmp_path, monkeypatch):
    (out := tmp_path / "out").mkdir()
    monkeypatch.setattr(controller, "ask_for_destination", lambda *_: out)
    monkeypatch.setattr(
        QFileDialog,
        "getSaveFileName",
        lambda *asked: (f"{tmp_path / Path(asked[2]).name}.json", ""),
    )
    for text in ("List", "Copy to Folder"):
        choose_in_row_menu(opened, text)
        if question := opened.findChild(QMessageBox):
            question.checkBox().click()
            next(each for each in question.buttons() if each.text() == "Choose Folder").click()
        settle_edits(qtbot, opened)
        qtbot.waitUntil(lambda: not opened.exporting.jobs.pending)
    assert sorted(os.listdir(out)) == [f"0{n} {name}" for n, name in enumerate(MEMBERS, start=1)]
    rows = json.loads((tmp_path / "R&D b 100% b.json").read_text())
    assert [Path(row["path"]).name for row in rows] == MEMBERS


def test_a_library_of_format_7_opens_with_its_labels_decisions_and_tray(qtbot, launch, tmp_path):
    released = Path(__file__).parents[2] / "released" / "format-7.db"
    file = Path(shutil.copy(released, tmp_path)).resolve()
    gathered = ["green-2.jpg", "red-3.jpg", "blue-0.jpg", "red-1.jpg"]
    with closing(sqlite3.connect(file)) as db:
        sql = "SELECT files.id, digest FROM files JOIN contents ON contents.id = content_id"
        entries = [db.execute(f"{sql} WHERE name = ?", (n.encode(),)).fetchone() for n in gathered]
        distinct = db.execute("SELECT * FROM not_duplicates").fetchall()
    photos = tinted_folder(tmp_path / "photos", each=4)
    shutil.copy(edit_photo(Path(shutil.copy(photos / "red" / "red-2.jpg", tmp_path))), photos)
    entries[1] = (999, entries[1][1])  # It has moved since, and so has another id.
    entries.insert(2, (998, hashlib.sha256((photos / "red-2.jpg").read_bytes()).digest()))
    settings = QSettings(str(locations.config_folder() / "window.ini"), QSettings.Format.IniFormat)
    key = f"trays/{hashlib.sha256(bytes(file)).hexdigest()[:16]}"
    settings.setValue(key, " ".join(f"{id_}:{digest.hex()}" for id_, digest in entries))
    settings.sync()

    window = launch(library=file)  # Its drive is offline.
    settle_edits(qtbot, window)
    library, tree = window.state.library, window.workspace.sidebar.tree
    assert members(window, "Tray") == gathered
    assert row_of(window, "Tray").data(0, COUNT) == "4"
    assert tree.items[where(label="favourite")].data(0, COUNT) == "1"
    assert (library.status().protected, library.status().excluded) == (
        (ROOT / "blue",),
        (ROOT / "private",),
    )
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT * FROM not_duplicates").fetchall() == distinct != []

    library.roots.relocate(ROOT, photos)  # The entry that no file held finds one.
    assert members(window, "Tray") == [*gathered[:2], "red-2.jpg", *gathered[2:]]
    window.curating.edits.clear("Tray")
    settle_edits(qtbot, window)
    window.close()
    settle_edits(qtbot, again := launch(library=file))
    assert members(again, "Tray") == []
