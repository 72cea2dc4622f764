"""Favourite, stars, hide, trash and share, by keyboard, on scratch files and a scratch trash."""

import os
from zipfile import ZipFile

from PySide6.QtWidgets import QMessageBox

from imagehash_app.gui.acting import sharing
from imagehash_app.gui.libraries.tree_rows import COUNT
from imagehash_app.library.search.conditions import ANYTHING, where
from tests.gui.driver import command, paint, paint_photos, search_words, shown_names
from tests.gui.keys import press, settle_edits
from tests.imaging.handmade import dng

FAVOURITES, HIDDEN = where(favourite=True), where(hidden=True)


def settle(qtbot, window):
    settle_edits(qtbot, window)
    qtbot.waitUntil(lambda: not window.exporting.jobs.pending, timeout=60_000)
    settle_edits(qtbot, window)


def do(qtbot, window, *keys):
    for key in keys:
        press(window, key)
        settle(qtbot, window)


def choose(qtbot, window, scope):
    tree = window.workspace.sidebar.tree
    tree.setCurrentItem(tree.items[scope])
    settle(qtbot, window)
    window.workspace.grid.setFocus()


def count(window, scope):
    item = window.workspace.sidebar.tree.items.get(scope)
    return item and item.data(0, COUNT)


def current(window):
    return window.state.library.images.one(window.active_list.current_id())


def questions(window):
    return [box for box in window.findChildren(QMessageBox) if box.isVisible()]


def answer(qtbot, window, verb):
    [box] = questions(window)
    text = f"{box.text()} {box.informativeText()}"
    next(each for each in box.buttons() if verb in each.text()).click()
    settle(qtbot, window)
    with qtbot.waitActive(window):
        window.activateWindow()
    return text


def test_favourites_and_stars_in_grid_and_viewer(qtbot, window):
    names, heart = shown_names(window), window.acting.actions.favourite
    press(window, "Home", ".", ".", "Right", ".", "Right", "T")  # Quick keys see each other.
    do(qtbot, window, "Space", "4")
    assert heart.isChecked() and (current(window).rating, count(window, FAVOURITES)) == (4, "2")
    do(qtbot, window, "Right")
    assert not heart.isChecked()
    do(qtbot, window, "Left", "0")
    assert current(window).rating == 0
    do(qtbot, window, "Ctrl+Z", "Esc")
    assert current(window).rating == 4

    choose(qtbot, window, FAVOURITES)
    assert shown_names(window) == names[1:3]
    do(qtbot, window, "Home", ".")
    assert shown_names(window) == [current(window).path.name] == names[2:3]
    do(qtbot, window, "Ctrl+Z")
    assert shown_names(window) == names[1:3]


def test_hiding_moves_on_and_the_sidebar_has_the_way_back(qtbot, window):
    names = shown_names(window)
    assert count(window, HIDDEN) is None
    do(qtbot, window, "Home", "Space", "H", "H")
    assert window.viewing.is_open() and current(window).path.name == names[2]
    assert shown_names(window) == names[2:]
    counts = [count(window, each) for each in (HIDDEN, ANYTHING, where(label="bars"))]
    assert counts == ["2", "10", "4"]

    do(qtbot, window, "Esc")
    choose(qtbot, window, HIDDEN)
    assert shown_names(window) == names[:2]
    do(qtbot, window, "Home", "Ctrl+A")
    assert window.acting.actions.hide.iconText() == "Unhide"
    do(qtbot, window, "H")
    assert count(window, HIDDEN) is None and shown_names(window) == names


def test_a_sentence_finds_hidden_images_and_commands_take_its_first_result(qtbot, window):
    names = shown_names(window)
    do(qtbot, window, "Home", "H", "End", "H")
    for words, found in (("hidden", names[::11]), ("hidden discs", names[11:])):
        search_words(qtbot, window, words)
        assert shown_names(window) == found
    assert not window.workspace.grid.has_selection()
    assert command(window.menus.image, "Copy to Folder").isEnabled()
    do(qtbot, window, "H")
    assert shown_names(window) == []
    search_words(qtbot, window, "without hidden")
    assert shown_names(window) == names[1:]


def test_the_trash_asks_first_and_undo_brings_all_back(
    qtbot, launch, tmp_path, private_user_folders
):
    photos = paint_photos(tmp_path / "photos")
    (photos / "bars" / "bars-1.xmp").write_text("<x/>")
    (private_user_folders / "xdg-data").mkdir()
    window, trash = launch(photos), private_user_folders / "xdg-data" / "Trash" / "files"
    names = shown_names(window)
    do(qtbot, window, "Home", ".", "Shift+Right", "Del")
    question = answer(qtbot, window, "Cancel")
    assert "2 files" in question and "1 of them is a favourite" in question
    assert shown_names(window) == names and not trash.exists()

    do(qtbot, window, "Del")
    answer(qtbot, window, "Move to Trash")
    assert set(os.listdir(trash)) == {*names[:2], "bars-1.xmp"}
    assert shown_names(window) == names[2:] and current(window).path.name == names[2]
    for key, shown in (("Ctrl+Z", names), ("Ctrl+Shift+Z", names[2:]), ("Ctrl+Z", names)):
        do(qtbot, window, key)
        assert shown_names(window) == shown
    assert os.listdir(trash) == [] and count(window, FAVOURITES) == "1"

    window.state.library.protections.add(photos / "discs")
    do(qtbot, window, "Home", "Space", "Del")
    answer(qtbot, window, "Move to Trash")
    assert window.viewing.is_open() and current(window).path.name == names[1]
    do(qtbot, window, "End", "Del")
    answer(qtbot, window, "Move to Trash")
    assert "protected" in window.notice.message.text() and os.listdir(trash) == names[:1]


def test_delete_keeps_its_meaning_in_a_collection_and_in_the_sidebar(qtbot, window):
    window.curating.edits.create("Best", window.active_list.ids()[:3].tolist())
    settle(qtbot, window)
    choose(qtbot, window, where(collection="Best"))
    do(qtbot, window, "Home", "Del")
    assert len(shown_names(window)) == 2 and not questions(window)
    do(qtbot, window, "Ctrl+Del")
    assert "to the trash?" in answer(qtbot, window, "Cancel")
    choose(qtbot, window, ANYTHING)
    do(qtbot, window, "Home")
    window.workspace.sidebar.tree.setFocus()
    do(qtbot, window, "Del")
    assert not questions(window)


def test_sharing_the_selection_as_a_zip(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "ask_for_destination", lambda *_: tmp_path)
    do(qtbot, window, "Home", "Shift+Right", "Ctrl+Shift+S")
    dialog = window.findChild(sharing.ShareDialog)
    assert not dialog.keep_position.isChecked()
    dialog.as_zip.click()
    dialog.agree.click()
    settle(qtbot, window)
    [made] = tmp_path.glob("*.zip")
    with ZipFile(made) as archive:
        assert archive.namelist() == ["bars-0.jpg", "bars-1.jpg"]


def test_a_raw_gets_what_its_jpeg_gets(qtbot, launch, tmp_path, private_user_folders):
    (private_user_folders / "xdg-data").mkdir()
    (folder := tmp_path / "photos").mkdir()
    scene, stem = paint("bars", 1), "DSC_20200101_120000"  # A pair has one date.
    scene.save(folder / f"{stem}.JPG")
    (folder / f"{stem}.dng").write_bytes(dng(scene, scene))
    (folder / f"{stem}.xmp").write_text("<x/>")
    window = launch(folder)
    do(qtbot, window, "Home", "H")
    assert shown_names(window) == []
    do(qtbot, window, "Ctrl+Z", "Home", "Del")
    assert "includes 1 RAW file" in answer(qtbot, window, "Move to Trash")
    assert os.listdir(folder) == []
    do(qtbot, window, "Ctrl+Z")
    assert len(os.listdir(folder)) == 3 and shown_names(window) == [f"{stem}.JPG"]
