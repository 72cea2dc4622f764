import os

import numpy as np
from PySide6.QtCore import Qt

from tests.gui.driver import A_MOMENT, paint, search_words, shown_names
from tests.gui.keys import press
from tests.imaging.handmade import dng


def test_a_raw_with_its_jpeg_is_one_tile_and_tiles_have_their_pictures_shapes(
    qtbot, launch, tmp_path
):
    (folder := tmp_path / "photos").mkdir()
    scene = paint("bars", 1)
    for stem in ("DSC_20200101_120000", "alone"):
        (folder / f"{stem}.dng").write_bytes(dng(scene, scene))
    scene.save(folder / "DSC_20200101_120000.JPG")
    scene.resize((60, 90)).save(folder / "tall.jpg")
    os.utime(folder / "tall.jpg", (A_MOMENT,) * 2)
    window = launch(folder, tmp_path / "library.db")
    grid, library = window.workspace.grid, window.state.library
    assert shown_names(window) == ["alone.dng", "tall.jpg", "DSC_20200101_120000.JPG"]
    shapes = [rect.width() / rect.height() for rect in map(grid.tile_rect, (1, 2))]
    assert np.allclose(shapes, [2 / 3, 4 / 3], atol=0.02)
    files = library.images.info(library.tiles.with_raws(grid.ids()[2:].tolist()))
    assert [each.path.suffix for each in files] == [".JPG", ".dng"]
    search_words(qtbot, window, "raw files")
    assert shown_names(window) == ["alone.dng", "DSC_20200101_120000.dng"]


def test_the_selection_bar_leaves_the_last_line_in_view(window):
    bar, grid = window.workspace.selection_bar, window.workspace.grid
    grid.set_tile_size(320)
    press(window, "End")
    assert grid.verticalScrollBar().value() > 0
    assert grid.tile_rect(11).bottom() < bar.y()


def test_a_selection_shows_its_count_and_can_be_dropped(qtbot, window):
    bar, grid = window.workspace.selection_bar, window.workspace.grid
    assert bar.isHidden()
    grid.select_all()
    assert (bar.isVisible(), bar.count.text()) == (True, "12 selected")
    qtbot.mouseClick(bar.clear_button, Qt.MouseButton.LeftButton)
    assert (bar.isVisible(), grid.selected_ids()) == (False, [])
