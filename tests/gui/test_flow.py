"""The main job, from the first launch to the ranked tiles."""

import shutil
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from imagehash_app.gui.background.jobs import Job
from imagehash_app.library import locations
from imagehash_app.library.library import Library
from imagehash_app.library.sample import sample
from imagehash_app.library.search.conditions import where
from imagehash_app.records import ModelInfo
from tests.gui.driver import (
    PER_KIND,
    command,
    drop,
    hold_the_job_lane,
    paint,
    paint_photos,
    settle,
    shown_names,
    urls,
)

LEFT = Qt.MouseButton.LeftButton


@pytest.mark.real_workers
def test_drop_a_folder_then_a_picture_then_switch_method(qtbot, launch, photos):
    window = launch()
    assert window.pages.currentWidget() is window.welcome

    drop(window.welcome, urls(photos))
    settle(qtbot, window)
    workspace = window.workspace
    assert window.pages.currentWidget() is workspace
    assert workspace.grid.count() == 2 * PER_KIND
    assert workspace.header.method_button.text() == "Method: Automatic"
    assert "Label Propagation Hashing (LPH), 256 bits" in workspace.header.method_button.toolTip()

    drop(workspace.grid, urls(photos / "discs" / "discs-3.png"))
    settle(qtbot, window)
    assert shown_names(window)[0] == "discs-3.png"
    assert workspace.grid.current_distance() == 0
    assert workspace.header.title.text() == "Similar to discs-3.png"
    assert workspace.inspector.code.caption.text() == "0 of 256 bits differ"

    command(window.menus.method, "My Labels").trigger()
    settle(qtbot, window)
    assert window.state.results.ranking.bits == 64
    assert [name.split("-")[0] for name in shown_names(window)[:PER_KIND]] == ["discs"] * PER_KIND
    assert window.notice.isHidden()


def test_the_menu_sets_code_length_and_descriptor(qtbot, window):
    command(window.menus.method, "32 bits").trigger()
    command(window.menus.method, "Layout Only, in Less").trigger()
    settle(qtbot, window)
    assert window.state.model == ModelInfo("lph", 32, "gist-384")
    assert command(window.menus.method, "32 bits").isChecked()


def test_the_inspector_draws_the_bits_that_make_the_distance(qtbot, window):
    grid, inspector = window.workspace.grid, window.workspace.inspector
    window.workspace.header.info_button.click()
    qtbot.mouseClick(grid.viewport(), LEFT, pos=grid.tile_rect(0).center())
    qtbot.keyClick(grid, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    settle(qtbot, window)
    qtbot.keyClick(grid, Qt.Key.Key_End)
    settle(qtbot, window)
    assert inspector.code.squares.differs.sum() == grid.current_distance() > 0
    assert inspector.name.text() == shown_names(window)[-1]
    assert inspector.facts["Dimensions"].text() == "120 × 90"
    assert inspector.facts["Dated by"].text() == "Last change of file"
    assert inspector.name.text().startswith(inspector.facts["Labels"].text())
    assert not inspector.preview.image.isNull()

    qtbot.keyClick(grid, Qt.Key.Key_Escape)
    settle(qtbot, window)
    assert window.workspace.header.title.text() == "All images"


def test_a_label_or_a_folder_narrows_the_search(qtbot, window, photos, monkeypatch):
    chosen = str(photos / "discs" / "discs-0.png")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([chosen], ""))
    command(window.menus.file, "Open Image").trigger()
    tree = window.workspace.sidebar.tree
    tree.expandAll()
    choices = {"bars": where(label="bars"), "discs": where(folder=photos / "discs")}
    for kind, filters in choices.items():
        qtbot.mouseClick(
            tree.viewport(), LEFT, pos=tree.visualItemRect(tree.items[filters]).center()
        )
        settle(qtbot, window)
        assert window.state.results.ranking is not None
        assert [name.split("-")[0] for name in shown_names(window)] == [kind] * PER_KIND


def test_stph_without_labels_asks_for_names_and_keeps_lph(qtbot, launch, photos):
    window = launch(photos / "bars")
    command(window.menus.method, "My Labels").trigger()
    settle(qtbot, window)
    form = window.suggesting.page.form
    assert form.entry.hasFocus() and form.turn_on_button.isVisible()
    assert "two or more labels" in form.advice.text()
    assert command(window.menus.method, "Automatic").isChecked()


def test_searching_works_during_a_job_and_cancel_stops_it(qtbot, window, photos):
    hold_the_job_lane(window)
    drop(window, urls(photos / "bars" / "bars-1.png"))
    qtbot.waitUntil(lambda: window.state.results.ranking is not None, timeout=20_000)
    qtbot.waitUntil(lambda: window.status.detail.text().startswith("3 of 10"))
    qtbot.mouseClick(window.status.cancel_button, LEFT)
    settle(qtbot, window)
    assert not window.status.cancel_button.isVisible()
    assert window.notice.isHidden()


def test_cancelling_a_training_keeps_the_previous_model(qtbot, window, monkeypatch):
    inside, go_on, train = threading.Event(), threading.Event(), Library.train

    def train_with_a_pause(*arguments, progress, **options):
        def pause(step):
            inside.set()
            go_on.wait(10)
            progress(step)

        return train(*arguments, progress=pause, **options)

    monkeypatch.setattr(Library, "train", train_with_a_pause)
    command(window.menus.method, "My Labels").trigger()
    qtbot.waitUntil(inside.is_set, timeout=20_000)
    qtbot.mouseClick(window.status.cancel_button, LEFT)
    go_on.set()
    settle(qtbot, window)
    assert window.state.library.status().method == "lph"
    assert command(window.menus.method, "Automatic").isChecked()
    assert window.status.message.text() == "Learning from your labels was cancelled."


def test_closing_mid_job_stops_it_and_those_that_wait(window):
    ran = []
    hold_the_job_lane(window)
    window.state.jobs.start(Job("Next", ran.append, print))
    window.close()
    assert not ran
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("job")]


def test_a_launch_restores_the_layout_and_library_and_rescans(qtbot, launch, tmp_path):
    photos = paint_photos(tmp_path / "photos")
    first = launch(photos, tmp_path / "mine.db")
    first.workspace.header.size_slider.setValue(200)
    command(first.menus.view, "Details").trigger()
    first.close()
    paint("bars", 99).save(photos / "bars" / "new.png")

    second = launch(photos / "bars" / "new.png")
    assert second.state.library.path == tmp_path / "mine.db"
    assert second.workspace.grid.tile_size() == 200
    assert second.workspace.inspector.isVisible()
    assert shown_names(second)[0] == "new.png"


def test_the_sample_is_kept_apart_from_the_users_photos(qtbot, launch, photos, monkeypatch):
    monkeypatch.setattr(sample, "PICTURES_PER_LABEL", 1)
    window = launch()
    qtbot.mouseClick(window.welcome.sample_button, LEFT)
    settle(qtbot, window)
    assert window.state.library.path == sample.sample_library()
    assert window.workspace.grid.count() == len(sample.SCENES)

    qtbot.mouseClick(window.workspace.sidebar.leave_sample_button, LEFT)
    settle(qtbot, window)
    assert window.pages.currentWidget() is window.welcome

    command(window.menus.file, "Sample Library").trigger()
    qtbot.waitUntil(lambda: window.state.library.path == sample.sample_library())
    started = []
    window.state.jobs.started.connect(lambda job: started.append(job.title))
    drop(window, urls(photos / "bars"))
    settle(qtbot, window)
    assert started == ["Indexing"]
    assert window.state.library.path == locations.default_library()
    assert window.workspace.grid.count() == PER_KIND


def test_a_file_that_is_no_library_is_explained_and_left_alone(launch, photos, tmp_path):
    original = photos / "bars" / "bars-0.png"
    foreign = shutil.copy(original, tmp_path / "foreign.db")
    window = launch(photos, foreign)
    assert window.notice.isVisible()
    assert "Something went wrong" not in window.notice.message.text()
    assert window.pages.currentWidget() is window.welcome
    assert foreign.read_bytes() == original.read_bytes()
    assert not locations.default_library().exists()
