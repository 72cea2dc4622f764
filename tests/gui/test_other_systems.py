"""The Mac's delete key and trash, and what the Recycle Bin cannot take."""

import os
import subprocess

import pytest
from PySide6.QtCore import Qt

from imagehash_app.errors import AppError
from imagehash_app.gui import desktop, finder
from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.widgets import keys
from imagehash_app.imaging import file_system
from tests.gui.labels.test_labels import open_popup
from tests.systems import needs_symlinks

BACKSPACE = Qt.Key.Key_Backspace


@pytest.mark.parametrize("on_mac", [True, False])
def test_backspace_deletes_in_the_sidebar_of_a_mac_only(qtbot, window, monkeypatch, on_mac):
    monkeypatch.setattr(keys, "ON_MAC", on_mac)
    tree, asked = window.findChild(LibraryTree), []
    tree.label_delete_requested.connect(asked.append)
    tree.setCurrentItem(
        next(item for scope, item in tree.items.items() if scope.value("label") == "bars")
    )
    qtbot.keyClick(tree, BACKSPACE)
    assert asked == (["bars"] if on_mac else [])


def test_backspace_removes_a_label_but_not_while_it_erases_text(qtbot, window, monkeypatch):
    monkeypatch.setattr(keys, "ON_MAC", True)
    popup = open_popup(qtbot, window, "Home", "Shift+End")
    removed = []
    popup.removed.connect(removed.append)
    qtbot.keyClicks(popup.field, "ba")
    for _ in range(4):
        qtbot.keyClick(popup.field, BACKSPACE)
    assert (popup.field.text(), removed) == ("", [])
    qtbot.keyClick(popup.field, Qt.Key.Key_Down)
    qtbot.keyClick(popup.field, BACKSPACE)
    assert removed == ["bars"]
    popup.close()


@pytest.fixture
def osascript(monkeypatch, tmp_path):
    """Stands in for it. Each call is noted, and raises ``failure`` if there is one."""

    def run(command, **options):
        run.calls.append(command)
        if run.failure:
            raise run.failure
        moved = tmp_path / "in the trash é .jpg"
        os.rename(command[-1], moved)
        return subprocess.CompletedProcess(command, 0, bytes(moved) + b"\n")

    run.calls, run.failure = [], None
    monkeypatch.setattr(finder.subprocess, "run", run)
    monkeypatch.setattr(finder, "_is_on_a_disk", lambda path: True)
    return run


@pytest.fixture
def picture(tmp_path):
    path = tmp_path / "it's & (end tell).jpg"
    path.write_text("picture")
    return path


def test_finder_gets_the_path_as_an_argument_and_says_where_it_went(
    osascript, picture, monkeypatch
):
    monkeypatch.setattr(desktop, "_finder", finder.Finder())
    assert desktop.move_to_trash(picture).read_text() == "picture"
    assert osascript.calls == [["osascript", "-e", finder._SCRIPT, str(picture)]]


@pytest.mark.parametrize(
    ("failure", "calls"),
    [(subprocess.CalledProcessError(1, "osascript"), 2), (subprocess.TimeoutExpired("", 60), 1)],
)
def test_a_file_that_finder_leaves_is_for_qt_to_move(osascript, picture, failure, calls):
    osascript.failure, one = failure, finder.Finder()
    assert (one.trash(picture), one.trash(picture), len(osascript.calls)) == (None, None, calls)


@needs_symlinks
def test_finder_is_given_no_link_and_no_file_on_a_share(osascript, picture, monkeypatch):
    link = picture.with_name("link.jpg")
    link.symlink_to(picture)
    assert finder.Finder().trash(link) is None
    monkeypatch.setattr(finder, "_is_on_a_disk", lambda path: False)
    assert (finder.Finder().trash(picture), osascript.calls) == (None, [])


@pytest.mark.parametrize("name", ["a.jpg.", "a" * 250 + ".jpg"])
def test_the_recycle_bin_is_given_no_path_that_it_would_misread(tmp_path, monkeypatch, name):
    monkeypatch.setattr(file_system, "WINDOWS", True)
    namesake = tmp_path / "a.jpg"
    namesake.touch()
    with pytest.raises(AppError, match="Rename it or its folder"):
        desktop.move_to_trash(tmp_path / name)
    assert namesake.exists()
