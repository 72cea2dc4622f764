import shutil
import time

import numpy as np
import pytest
from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from imagehash_app.gui import desktop
from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.grid.drag import drag_data
from imagehash_app.gui.grid.tile import tooltip
from imagehash_app.gui.grid.view import MIN_TILE
from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.search.drops import unpack
from imagehash_app.gui.widgets.video_badge import VideoBadge
from imagehash_app.gui.wording import clock
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.passes.runner import Runner
from imagehash_app.records import ImageInfo
from tests.gui.driver import command, drop, paint_photos, settle, shown_names, urls
from tests.gui.keys import press, settle_edits
from tests.library.photos import subject_coverage
from tests.videos import scene, write_film

SCENES = [scene(seed) for seed in range(5)]
SHOT_SECONDS = 2


def shot_in(picture):
    """Which of the film's scenes this is, told by its pixels."""

    def levels(image):
        return np.asarray(image.convert("RGB").resize((16, 9)), float)

    image = picture if isinstance(picture, Image.Image) else ImageQt.fromqimage(picture)
    errors = [np.abs(levels(image) - levels(each)).mean() for each in SCENES]
    return int(np.argmin(errors)) if min(errors) < 12 else None


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filmed")
    paint_photos(folder / "photos")
    write_film(folder / "photos" / "film.mp4", SCENES, SHOT_SECONDS, (640, 360))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(folder / "home"))
        with AppLibrary(folder / "library.db") as library:
            library.passes.turn("videos", True)
            library.index(folder / "photos")
    return folder


@pytest.fixture
def window(launch, filmed, tmp_path):
    return launch(library=shutil.copy(filmed / "library.db", tmp_path / "library.db"))


@pytest.fixture
def only_videos(filmed, tmp_path):
    (folder := tmp_path / "clips").mkdir()
    shutil.copy(filmed / "photos" / "film.mp4", folder)
    return folder


def search(qtbot, window, shot, copies=False):
    window.querying.search_for(OfferedPicture(SCENES[shot], "still.png"), copies=copies)
    settle(qtbot, window)
    qtbot.waitUntil(lambda: shown_names(window)[:1] == ["film.mp4"], timeout=30_000)
    settle(qtbot, window)
    window.workspace.grid.setFocus()


def film_tile(qtbot, window):
    grid, row = window.workspace.grid, shown_names(window).index("film.mp4")
    grid.select_id(int(grid.ids()[row]))
    qtbot.waitUntil(lambda: grid._tile(row).thumbnail is not None)
    settle(qtbot, window)
    return grid._tile(row)


def do(qtbot, window, *chords):
    for chord in chords:
        press(window, chord)
        settle(qtbot, window)


def step_to_shot(qtbot, window, shot):
    bar = window.viewing.page.frames
    for _ in bar.strip.times:
        if (now := bar.strip.times[bar.strip.place] // SHOT_SECONDS) != shot:
            do(qtbot, window, ">" if now < shot else ",")


def test_videos_are_offered_then_indexed_and_can_be_turned_off(qtbot, launch, only_videos):
    window = launch(only_videos)
    offer, grid = window.passes.offer, window.workspace.grid
    qtbot.waitUntil(offer.isVisible)
    assert "1 video." in offer.text.text()
    qtbot.waitUntil(lambda: grid._placeholder[0] == "No photos here, only 1 video")

    drop(grid, urls(only_videos / "film.mp4"))
    qtbot.waitUntil(lambda: "File > Look Inside > Index Videos" in window.notice.message.text())

    offer.accept_button.click()
    qtbot.waitUntil(lambda: shown_names(window) == ["film.mp4"], timeout=30_000)
    settle_edits(qtbot, window)
    switch = command(window.menuBar(), "Index Videos")
    assert switch.isChecked() and "video" not in offer.text.text()
    assert "image" not in window.status.summary.text()

    switch.trigger()
    qtbot.waitUntil(lambda: grid.count() == 0, timeout=30_000)
    settle_edits(qtbot, window)
    assert not switch.isChecked() and not offer.isVisible()


def test_new_photos_appear_while_videos_are_read(qtbot, launch, only_videos, monkeypatch):
    window = launch(only_videos)
    library, progress = window.state.library, window.passes.progress
    qtbot.waitUntil(window.passes.offer.isVisible)

    def never_finish(*_):
        time.sleep(0.02)
        return False

    with monkeypatch.context() as patch:
        patch.setattr(Runner, "_keep", never_finish)
        window.passes.offer.accept_button.click()
        qtbot.waitUntil(lambda: progress.text.text().startswith("Reading videos"), timeout=30_000)
        scene(9).save(only_videos / "new.jpg")
        qtbot.waitUntil(lambda: "new.jpg" in shown_names(window), timeout=30_000)
        progress.button.click()
        qtbot.waitUntil(window.state.pass_jobs.is_idle)
    window.libraries.rescan()
    settle(qtbot, window)
    assert (
        progress.text.text() == "Reading videos: 0 of 1 · paused"
        and library.status().passes["videos"].waiting
    )
    progress.button.click()
    qtbot.waitUntil(progress.isHidden, timeout=30_000)
    assert not progress.isVisible() and not library.status().passes["videos"].waiting


def test_late_frames_reach_the_subject_index(qtbot, launch, only_videos, tiny_siglip, monkeypatch):
    window = launch(only_videos)
    state = window.state
    qtbot.waitUntil(window.passes.offer.isVisible)
    state.library.passes.turn("subjects", True)
    window.passes.offer.accept_button.click()
    qtbot.waitUntil(lambda: bool(state.subjects and state.subjects.images), timeout=30_000)
    assert not state.library.status().passes["videos"].waiting
    qtbot.waitUntil(lambda: not subject_coverage(state.library).is_partial, timeout=30_000)


def test_a_declined_offer_stays_declined(qtbot, launch, only_videos):
    window = launch(only_videos)
    qtbot.waitUntil(window.passes.offer.isVisible)
    window.passes.offer.dismiss_button.click()
    assert not window.passes.offer.isVisible()
    window.close()
    again = launch()
    assert again.state.overview.videos_waiting == 1 and not again.passes.offer.isVisible()


@pytest.mark.parametrize("copies", [False, True])
def test_each_query_shows_its_own_frame_and_browsing_the_poster(qtbot, window, copies):
    inspector, grid = window.workspace.inspector, window.workspace.grid
    do(qtbot, window, "Ctrl+I")
    poster = shot_in(film_tile(qtbot, window).thumbnail.image)
    assert poster is not None and inspector.facts["Video"].text() == "0:10 long"
    for shot in (3, 4):
        search(qtbot, window, shot, copies)
        tile = film_tile(qtbot, window)
        assert shot_in(tile.thumbnail.image) == shot_in(inspector.preview.image) == shot
        assert tile.info.time // SHOT_SECONDS == shot
        said = f"ound at {clock(tile.info.time)} of 0:10"
        assert said in tooltip(tile.info, None, is_found=tile.is_found)
        assert said in inspector.facts["Video"].text() and said in grid.accessibleDescription()
    window.querying.clear()
    settle(qtbot, window)
    tile = film_tile(qtbot, window)
    assert shot_in(tile.thumbnail.image) == poster and not tile.is_found


def test_the_viewer_steps_through_frames_and_results_apart(qtbot, window, monkeypatch):
    opened = []
    monkeypatch.setattr(desktop, "open_with_system", lambda path: not opened.append(path.name))
    page, bar = window.viewing.page, window.viewing.page.frames
    search(qtbot, window, 2)
    do(qtbot, window, "Space")
    assert shot_in(page.picture.image) == 2 and page.picture.image.width() == 640
    assert bar.strip.found == bar.strip.place
    step_to_shot(qtbot, window, 3)
    assert shot_in(page.picture.image) == 3 and page.position.text().startswith("1 of")
    shots = [shot_in(bar.strip.thumbnails[time]) for time in bar.strip.times]
    assert shots == [time // SHOT_SECONDS for time in bar.strip.times]

    left = Qt.MouseButton.LeftButton
    qtbot.mouseClick(bar.strip, left, pos=bar.strip.cell(0).center().toPoint())
    settle(qtbot, window)
    assert shot_in(page.picture.image) == 0 and not bar.previous_button.isEnabled()
    qtbot.mouseClick(bar.line, left, pos=QPoint(bar.line.width() - 1, 5))
    do(qtbot, window, ".", "Return")
    assert shot_in(page.picture.image) == 4 and opened == ["film.mp4"]
    assert bar.advice.text().endswith(clock(bar.strip.times[-1]))

    do(qtbot, window, "Right", ".")
    assert page.position.text().startswith("2 of") and not bar.isVisible()
    do(qtbot, window, "Left", "Esc", "Space")
    assert shot_in(page.picture.image) == 2


def test_commands_act_on_the_frame_on_show(qtbot, window):
    state = window.state
    search(qtbot, window, 2)
    do(qtbot, window, "Space")
    step_to_shot(qtbot, window, 4)
    do(qtbot, window, "Ctrl+C", "G")
    copied = QApplication.clipboard().image()
    assert shot_in(copied) == 4 and copied.size() == QSize(640, 360)
    assert [shot_in(to_qimage(mark.query.example.pixels)) for mark in state.search.marks] == [4]
    step_to_shot(qtbot, window, 3)
    do(qtbot, window, "Ctrl+F")
    assert shot_in(
        to_qimage(state.search.query.example.pixels)
    ) == 3 and state.search.query.name.startswith("film.mp4 at 0:0")

    detail = state.library.examples.in_detail(state.search.query.example, None)
    assert shot_in(detail) == 3 and detail.size == (640, 360)
    window.parts.pick(QRectF(0, 0, 1, 1))
    settle(qtbot, window)
    assert state.search.query.cut_from and shot_in(state.search.query.example.pixels) == 3
    do(qtbot, window, "Alt+Left", "Alt+Left")
    assert state.search.query.name == "still.png" and len(state.search.marks) == 1


def test_a_mark_stays_on_the_frame_that_got_it(qtbot, window):
    search(qtbot, window, 3)
    do(qtbot, window, "B")
    assert shot_in(film_tile(qtbot, window).thumbnail.image) == 3
    do(qtbot, window, "B")
    assert window.state.search.marks == ()


def test_a_saved_search_for_a_frame_still_knows_its_video(qtbot, window):
    search(qtbot, window, 4)
    do(qtbot, window, "Ctrl+F")
    searches, asked = window.state.library.searches, window.state.search.query.example
    saved = searches.save("A frame", window.state.search)
    example = searches.open(saved.id).search.query.example
    assert asked.image_id and (example.image_id, example.digest) == (asked.image_id, asked.digest)
    detail = window.state.library.examples.in_detail(example, None)
    assert shot_in(detail) == 4 and detail.size == (640, 360)


def test_a_dropped_tile_brings_its_frame_and_a_dropped_file_its_poster(qtbot, window, only_videos):
    poster = shot_in(film_tile(qtbot, window).thumbnail.image)
    drop(window.workspace.grid, urls(only_videos / "film.mp4"))
    settle(qtbot, window)
    assert shot_in(to_qimage(window.state.search.query.example.pixels)) == poster
    search(qtbot, window, 4)
    data = drag_data(window._loader, [window.workspace.grid.current_id()])
    (picture,) = unpack(data, "", own_tiles=True).pictures
    assert picture.time // SHOT_SECONDS == 4


@pytest.mark.parametrize(("time", "duration"), [(3, 9), (754, 3599), (35_000, 35_999)])
def test_the_badge_gives_both_times_on_the_smallest_tile(qapp, time, duration):
    video = ImageInfo(*[None] * 11, duration=duration, time=time)
    room = MIN_TILE * 4 // 3 - 10
    badge = VideoBadge(video, True, QFont("DejaVu Sans", 8, QFont.Weight.DemiBold), room)
    assert badge.text.split() == [clock(time), "/", clock(duration)]
    assert QRect(0, 0, room, 60).contains(badge.place_on(QRect(0, 0, room, 60)))


def test_times_read_as_in_a_player():
    times = [clock(seconds) for seconds in (0.4, 59.9, 60, 3599.99999, 36_000)]
    assert times == ["0:00", "0:59", "1:00", "1:00:00", "10:00:00"]
    assert clock(0.4, is_length=True) == "0:01"
