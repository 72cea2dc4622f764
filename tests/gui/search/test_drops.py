"""Everything that can be dropped or pasted."""

import base64
import os
import shutil

import pytest
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QGuiApplication, QImage

from imagehash_app.errors import AppError
from imagehash_app.gui.grid.drag import IMAGE_IDS_MIME
from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.search.drops import unpack
from tests.gui.driver import drop, settle, shown_names, urls
from tests.systems import needs_any_name


def text(content):
    mime = QMimeData()
    mime.setText(content)
    return mime


def test_what_browsers_drop_is_searched_for(qtbot, window, photos, tmp_path):
    def finds(name):
        settle(qtbot, window)
        return shown_names(window)[0] == name and window.workspace.grid.current_distance() == 0

    pixels = urls("https://example.invalid/a.png")
    pixels.setImageData(QImage(str(photos / "bars" / "bars-1.png")))
    drop(window.workspace.inspector, pixels)
    assert finds("bars-1.png")

    encoded = base64.b64encode((photos / "discs" / "discs-2.png").read_bytes()).decode()
    drop(window.workspace.sidebar.tree, urls(f"data:image/png;base64,{encoded}"))
    assert finds("discs-2.png")

    QGuiApplication.clipboard().setImage(QImage(str(photos / "bars" / "bars-4.png")))
    qtbot.keyClick(window.workspace.grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert finds("bars-4.png")
    QGuiApplication.clipboard().clear()


def test_a_temporary_file_is_read_before_the_drop_returns(photos, tmp_path):
    temporary = shutil.copy(photos / "bars" / "bars-0.png", tmp_path / "download.png")
    mime = urls(temporary)
    mime.setHtml("<img>")
    assert unpack(mime, "").pictures == [OfferedPicture(temporary.read_bytes(), "download.png")]


def test_bad_drops_are_explained_and_keep_the_search(qtbot, window, photos, tmp_path):
    dropped = drop(window, urls(photos / "bars" / "bars-2.png"))
    assert dropped.isAccepted()
    assert dropped.dropAction() == Qt.DropAction.CopyAction  # Although Shift asked for a move.
    settle(qtbot, window)
    (tmp_path / "<b>notes.jpg").write_text("not a picture")
    explanations = {
        "web address": urls("https://example.invalid/a.png"),
        "<b>notes.jpg": urls(tmp_path / "<b>notes.jpg"),
        "gone.jpg": urls(tmp_path / "gone.jpg"),
        "not a picture": text("hello"),
    }
    for cause, mime in explanations.items():
        drop(window, mime)
        settle(qtbot, window)
        assert window.notice.isVisible()
        assert cause in window.notice.message.text()
        assert window.dropping.overlay.isHidden()
        assert shown_names(window)[0] == "bars-2.png"


@needs_any_name
def test_an_odd_name_keeps_its_bytes(tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9 100%41 #1?")
    folder.mkdir()
    assert unpack(urls(folder), "").folders == [folder]


def test_a_pasted_path_names_its_folder(tmp_path):
    assert unpack(text(f"{tmp_path}\n"), "").folders == [tmp_path]


def test_tile_ids_count_only_in_their_own_window(tmp_path):
    mime = urls(tmp_path / "a.png")
    mime.setData(IMAGE_IDS_MIME, b"7,9")
    assert unpack(mime, "", own_tiles=True).pictures == [OfferedPicture(7), OfferedPicture(9)]
    assert unpack(mime, "").pictures == [OfferedPicture(tmp_path / "a.png", "a.png")]


def test_a_damaged_data_address_is_explained():
    with pytest.raises(AppError, match="damaged"):
        unpack(urls("data:image/png;base64,abcde"), "")
