"""The commands on folders."""

import shutil

from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from imagehash_app.gui.widgets.badges import IS_OFFLINE
from imagehash_app.library.search.conditions import where
from imagehash_app.library.workers.reader import Reader
from tests.gui.driver import PER_KIND, command, paint_photos, settle


def item_of(window, folder):
    return window.workspace.sidebar.tree.items[where(folder=folder)]


def run(qtbot, window, folder, text, answer=None):
    window.workspace.sidebar.tree.setCurrentItem(item_of(window, folder))
    command(window.menus.folder, text).trigger()
    if answer:
        [box] = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
        assert "untouched" in box.informativeText()
        next(each for each in box.buttons() if each.text().replace("&", "") == answer).click()
    settle(qtbot, window)


def test_exclude_include_and_remove_touch_no_file(qtbot, window, photos):
    grid, before = window.workspace.grid, sorted(photos.rglob("*"))
    run(qtbot, window, photos / "bars", "Exclude…", "Cancel")
    assert window.state.overview.status.excluded == ()
    assert not command(window.menus.folder, "Remove").isEnabled()
    run(qtbot, window, photos / "bars", "Exclude…", "Exclude")
    assert grid.count() == PER_KIND

    command(window.menus.folder, "Excluded Folders").trigger()
    window.left_out.excluded.commands["Include Again"].click()
    settle(qtbot, window)
    assert grid.count() == 2 * PER_KIND
    assert window.left_out.excluded.table.isHidden()

    run(qtbot, window, photos, "Remove", "Remove")
    assert window.pages.currentWidget() is window.welcome
    assert sorted(photos.rglob("*")) == before


def test_the_menu_key_opens_the_menu_on_folders_only(window, photos):
    tree = window.workspace.sidebar.tree
    for filters in (where(label="bars"), where(folder=photos)):
        tree.setCurrentItem(tree.items[filters])
        key = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(), QPoint())
        QApplication.sendEvent(tree, key)
        assert window.menus.folder.isVisible() == bool(filters.value("folder"))
    window.menus.folder.close()


def test_an_offline_root_is_marked_and_can_be_located(qtbot, launch, tmp_path, monkeypatch):
    window = launch(old := paint_photos(tmp_path / "old"))
    grid, inspector = window.workspace.grid, window.workspace.inspector
    window.workspace.header.info_button.click()
    new = old.rename(tmp_path / "new")
    run(qtbot, window, old, "Rescan")
    grid.select_id(int(grid.ids()[0]))
    settle(qtbot, window)
    assert item_of(window, old).data(0, IS_OFFLINE)
    assert command(window.menus.folder, "Locate").isEnabled()
    assert inspector.offline_note.isVisible()

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(new))
    inspector.locate_button.click()
    settle(qtbot, window)
    assert not item_of(window, new).data(0, IS_OFFLINE)
    assert grid.count() == 2 * PER_KIND


def test_a_folder_that_vanishes_while_it_is_indexed_is_a_warning(
    qtbot, window, tmp_path, monkeypatch
):
    card, submit = paint_photos(tmp_path / "card"), Reader.submit

    def unplugging(*arguments):
        shutil.rmtree(card, ignore_errors=True)
        submit(*arguments)

    monkeypatch.setattr(Reader, "submit", unplugging)
    window.libraries.add_folders([card])
    settle(qtbot, window)
    assert window.notice.isVisible()
    assert "card” vanished during indexing" in window.notice.message.text()
