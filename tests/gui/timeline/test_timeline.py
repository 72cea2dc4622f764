import os
import shutil
from datetime import datetime

import pytest
from PySide6.QtCore import QPoint, Qt

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.conditions import ANYTHING, where
from tests.gui.driver import command, paint, search_words, settle, shown_names
from tests.gui.keys import press

DAYS = {
    "2024-03-09": 14,
    "2024-03-08": 1,
    "2024-03-07": 1,
    "2024-01-20": 9,
    "2021-07-14": 12,
    "2021-06-01": 1,
    "2019-02-02": 1,
    "2019-01-01": 1,
}
MONTHS = ["March 2024", "January 2024", "July 2021", "June 2021", "February 2019", "January 2019"]


def add_day(photos, day, count, seed):
    (photos / day[:4]).mkdir(parents=True, exist_ok=True)
    for number in range(count):
        paint("discs", seed + number).save(path := photos / day[:4] / f"shot {seed + number}.bmp")
        os.utime(path, (datetime.fromisoformat(f"{day} 12:00").timestamp() - number,) * 2)


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    """The newest is "shot 0", and the oldest "shot 39"."""
    home, seed = tmp_path_factory.mktemp("dated"), 0
    for day, count in DAYS.items():
        add_day(home / "photos", day, count, seed)
        seed += count
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(home))
        with AppLibrary(home / "library.db") as library:
            library.index(home / "photos")
    return home


@pytest.fixture
def window(qtbot, launch, dated, tmp_path):
    window = launch(library=shutil.copy(dated / "library.db", tmp_path / "library.db"))
    window.resize(1280, 640)
    window.workspace.grid.set_tile_size(200)
    qtbot.waitUntil(lambda: window.workspace.grid.count() == 40)
    return window


def numbers(window):
    return [int(name[5:-4]) for name in shown_names(window)]


def titles(window):
    """Of days, only their months."""
    shown = [heading.title for heading in window.workspace.grid.headings()]
    if shown and window.state.results.listing.days is not None:
        return list(
            dict.fromkeys(f"{datetime.strptime(each, '%a %d %b %Y'):%B %Y}" for each in shown)
        )
    return shown


def sort_by(qtbot, window, order):
    command(window.workspace.header.sort_button.menu(), order).trigger()
    settle(qtbot, window)


def is_in_full_view(grid, row):
    below_pinned = grid.viewport().rect().adjusted(0, grid._pinned.geometry().bottom(), 0, 0)
    return below_pinned.contains(grid.tile_rect(row))


def test_the_timeline_obeys_the_filters_and_each_order_is_remembered(qtbot, window, dated, launch):
    assert (numbers(window), titles(window)) == (list(range(40)), MONTHS)
    window.state.set_condition(where(folder=dated / "photos" / "2021"))
    settle(qtbot, window)
    assert titles(window) == ["July 2021", "June 2021"]
    window.state.set_condition(ANYTHING)
    sort_by(qtbot, window, "Name")
    assert (numbers(window), titles(window)) == (list(range(40)), [])
    assert window.browsing.scrubber.isHidden()
    press(window, "Home")
    sort_by(qtbot, window, "Folder")
    assert titles(window) == ["2019", "2021", "2024"]
    assert window.workspace.grid.headings()[1].note == "13 images in photos"
    assert numbers(window) == [38, 39, *range(25, 38), *range(25)]
    assert window.workspace.grid.current_row() == 15
    assert is_in_full_view(window.workspace.grid, 15)
    library = window.state.library.path
    window.close()
    assert titles(launch(library=library)) == ["2019", "2021", "2024"]


def test_the_scrubber_reaches_every_month_by_key_and_by_mouse(qtbot, window):
    grid, scrubber = window.workspace.grid, window.browsing.scrubber

    def after(*keys):
        press(window, *keys)
        return scrubber.label.text()

    assert [after("Ctrl+G"), *(after("Down") for _ in MONTHS)] == [*MONTHS, MONTHS[-1]]
    assert [after("PgUp"), after("PgUp"), after("Home", "PgDown")] == [MONTHS[n] for n in (4, 2, 2)]
    assert grid.first_visible_id() == grid.ids()[25]
    press(window, "Return")
    assert (grid.current_row(), grid.hasFocus(), scrubber.label.isVisible()) == (25, True, False)

    first_places = {}
    for y in range(scrubber.height()):
        qtbot.mouseClick(scrubber, Qt.MouseButton.LeftButton, pos=QPoint(10, y))
        first_places.setdefault(scrubber.label.text(), grid.verticalScrollBar().value())
    assert list(first_places) == MONTHS
    assert first_places["January 2024"] == grid.top_of(16)


def test_no_key_leaves_a_tile_under_the_pinned_month(window):
    grid = window.workspace.grid
    press(window, "End")
    while grid.current_row() > 4:
        press(window, "Up")
        assert is_in_full_view(grid, grid.current_row())


def test_a_result_leads_to_its_day_and_back(qtbot, window):
    grid = window.workspace.grid
    wanted = int(grid.ids()[35])
    press(window, "Ctrl+I")
    sort_by(qtbot, window, "File Size")
    window.state.set_condition(where(name="shot 3"))
    settle(qtbot, window)
    for lead in (
        lambda: press(window, "Space", "Ctrl+J"),
        lambda: qtbot.mouseClick(window.workspace.inspector.date_link, Qt.MouseButton.LeftButton),
    ):
        grid.select_id(wanted)
        if window.state.search.query is None:
            press(window, "Ctrl+F")
        settle(qtbot, window)
        lead()
        settle(qtbot, window)
        assert (titles(window), grid.selected_ids(), grid.isVisible()) == (MONTHS, [wanted], True)
        assert is_in_full_view(grid, 35)
        press(window, "Alt+Left")
        settle(qtbot, window)
        assert window.state.search.query is not None


def test_the_view_holds_still_while_newer_images_arrive(qtbot, window, tmp_path):
    grid = window.workspace.grid
    held = int(grid.ids()[25])
    grid.scroll_to(grid.top_of(25) + 30)
    before = grid.tile_rect(25)
    add_day(tmp_path / "new", "2025-05-05", 7, 100)
    window.libraries.add_folders([tmp_path / "new"])
    qtbot.waitUntil(lambda: grid.count() == 47, timeout=60_000)
    assert (grid.ids()[32], grid.tile_rect(32)) == (held, before)
    assert titles(window) == ["May 2025", *MONTHS]


def test_oldest_first_turns_the_timeline_and_its_scrubber_round(qtbot, window):
    sort_by(qtbot, window, "Oldest")
    assert (numbers(window), titles(window)) == (list(range(39, -1, -1)), MONTHS[::-1])
    press(window, "Ctrl+G", "PgDown")
    assert window.browsing.scrubber.label.text() == "June 2021"


def test_the_pinned_heading_is_that_of_the_first_tile_in_view(window):
    grid = window.workspace.grid
    for row in (8, 14, 16, 25):
        grid.scroll_to(grid.top_of(row))
        assert row in grid._layout.rows_of(grid._pinned.shown[1])


@pytest.mark.parametrize("key", ["Esc", "Alt+Left"])
def test_leaving_a_search_returns_to_the_place_in_the_timeline(qtbot, window, key):
    grid = window.workspace.grid
    grid.scroll_to(top := grid.top_of(16))
    search_words(qtbot, window, "2019")
    press(window, key)
    settle(qtbot, window)
    assert (grid.count(), grid.verticalScrollBar().value()) == (40, top)


def test_labels_that_are_only_dates_are_not_in_the_sidebar(window):
    assert "2021" in window.state.overview.labels
    assert where(label="2021") not in window.workspace.sidebar.tree.items
