"""The Copies mode, and searching for a part of the query."""

import shutil
import threading

import numpy as np
import pytest
from PIL import Image, ImageOps
from PySide6.QtCore import QRectF, Qt

from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.search.parts import PartDialog
from tests.gui.driver import command, settle, shown_names
from tests.gui.keys import press


def texture(seed, size=(400, 300)):
    noise = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    return Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC)


def search(qtbot, window, source):
    window.querying.search_for(OfferedPicture(source, "query"))
    settle(qtbot, window)


def drag(qtbot, picker, start, end):
    start, end = (picker.on_screen(QRectF(*at, 0, 0)).topLeft().toPoint() for at in (start, end))
    qtbot.mousePress(picker, Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(picker, end)
    qtbot.mouseRelease(picker, Qt.MouseButton.LeftButton, pos=end)


def test_copies_are_prepared_found_and_named(qtbot, window, tmp_path):
    folder, workspace = tmp_path / "more", window.workspace
    folder.mkdir()
    texture(1).save(folder / "original.png")
    press(window, "Alt+3")
    search(qtbot, window, ImageOps.mirror(texture(1)))
    assert workspace.grid._placeholder[0] == "No copy in this library"
    assert not workspace.header.method_button.isVisible()
    assert not workspace.sidebar.query_card.marks.isVisible()

    shutil.copy(folder / "original.png", folder / "twin.png")
    window.libraries.add_folders([folder])
    settle(qtbot, window)
    assert sorted(shown_names(window)) == ["original.png", "twin.png"]
    assert "Mirrored" in workspace.inspector.changes.text()

    other = shown_names(window)[1]
    command(window.menus.image, "Find Copies").trigger()
    settle(qtbot, window)
    assert shown_names(window) == [other]
    assert workspace.inspector.changes.text() == "Identical file"

    press(window, "Alt+1")
    settle(qtbot, window)
    assert workspace.grid.count() == 14
    assert not workspace.inspector.changes.isVisible()


def test_a_tag_agrees_with_the_inspector_and_no_copy_hints_at_a_box(qtbot, window, tmp_path):
    (folder := tmp_path / "more").mkdir()
    (wide := texture(1, (450, 300))).save(folder / "original.png")
    window.libraries.add_folders([folder])
    settle(qtbot, window)
    press(window, "Alt+3")
    search(qtbot, window, wide.crop((45, 30, 405, 270)))
    tile = window.workspace.grid.tile_rect(0)
    assert tile.width() / tile.height() == pytest.approx(1.5, abs=0.02)
    assert list(window.workspace.grid._notes.values()) == ["yours is cropped"]
    assert window.workspace.inspector.changes.text() == "Cropped"
    search(qtbot, window, texture(2))
    assert "drag a box around it" in window.workspace.grid._placeholder[1]


def test_cancelled_preparation_does_not_claim_that_there_is_no_copy(qtbot, window):
    lane, release = window.state.pass_jobs, threading.Event()
    lane.tidy_up(release.wait)
    window.querying.search_for(OfferedPicture(texture(1), "query"), copies=True)
    qtbot.waitUntil(lambda: bool(lane.pending))
    assert window.workspace.grid._placeholder[0] == "Preparing to find copies"
    lane.cancel_all()
    release.set()
    settle(qtbot, window)
    assert window.workspace.grid._placeholder[0] == "No copy so far"


def test_a_part_is_cut_from_the_source_even_if_its_file_is_gone(qtbot, window, tmp_path):
    picture, path = Image.new("RGB", (2000, 1500), "blue"), tmp_path / "shot.png"
    picture.paste("red", (1000, 0, 2000, 750))
    picture.save(path)
    search(qtbot, window, path)
    path.unlink()
    whole, well = window.state.search.query, window.workspace.sidebar.query_card.well
    drag(qtbot, well, (0.6, 0.1), (0.9, 0.4))
    settle(qtbot, window)
    example = window.state.search.query.example
    assert (example.digest, example.image_id, max(example.pixels.size)) == (None, None, 384)
    assert [colour for _, colour in example.pixels.getcolors()] == [(255, 0, 0)]

    drag(qtbot, well, (0.75, 0.25), (0.0, 0.25))  # Moved, and stopped by the picture's edge.
    drag(qtbot, well, (0.3, 0.4), (0.45, 0.8))
    settle(qtbot, window)
    assert QRectF(*window.state.search.query.part).getCoords() == pytest.approx(
        (0, 0.1, 0.45, 0.8), abs=0.02
    )

    press(window, "Esc")
    assert window.state.search.query is whole
    assert well.part is None


def test_a_part_by_keyboard_in_the_larger_view(qtbot, window):
    search(qtbot, window, texture(1, (1000, 750)))
    press(window, "Ctrl+Shift+X")
    settle(qtbot, window)
    picker = window.findChild(PartDialog).picker
    assert picker.image.width() == 1000
    qtbot.keyClick(picker, Qt.Key.Key_Right)
    qtbot.keyClick(picker, Qt.Key.Key_Right)
    qtbot.keyClick(picker, Qt.Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(picker, Qt.Key.Key_Return)
    settle(qtbot, window)
    assert QRectF(*window.state.search.query.part).getRect() == pytest.approx(
        (0.27, 0.25, 0.5, 0.48)
    )
