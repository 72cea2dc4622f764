from datetime import date

import pytest
from PySide6.QtCore import Qt

from tests.gui.driver import command, search_words, settle, shown_names
from tests.library.photos import save_tagged
from tests.library.test_flaws import save_flawed

Key = Qt.Key


@pytest.fixture
def window(launch, tmp_path):
    folder = tmp_path / "photos"
    save_tagged(folder / "Regatta" / "a.jpg", 1, date(2019, 7, 14), "Porto", ["Noor"])
    save_tagged(folder / "b.jpg", 2, date(2018, 3, 1), "Izmir")
    save_tagged(folder / "c.jpg", 3, date(2017, 3, 1), "Faro", keywords=["turkey"])
    return launch(folder, tmp_path / "library.db")


def titles(window):
    return [chip.title for chip in window.understanding.chips.chips]


def test_a_chip_is_removed_by_its_key(qtbot, window):
    search_words(qtbot, window, "photos in Portugal without Noor")
    assert (titles(window), shown_names(window)) == (["Portugal", "without Noor"], ["c.jpg"])
    (chip := window.understanding.chips.buttons[1]).setFocus()
    qtbot.keyClick(chip, Key.Key_Delete)
    settle(qtbot, window)
    assert window.workspace.header.box.text() == "photos in Portugal"
    assert shown_names(window) == ["a.jpg", "c.jpg"]


def test_a_word_with_two_readings_can_be_narrowed_to_one(qtbot, window):
    search_words(qtbot, window, "Turkey")
    assert shown_names(window) == ["b.jpg", "c.jpg"]
    command(window.understanding.chips.buttons[0].menu(), "Only as Label").trigger()
    settle(qtbot, window)
    assert shown_names(window) == ["c.jpg"]


def test_a_suggestion_is_taken_with_the_keyboard(qtbot, window):
    box, suggestions = window.workspace.header.box, window.understanding.suggestions
    box.setFocus()
    qtbot.keyClicks(box, "2019 no")
    qtbot.waitUntil(lambda: [each.words for each in suggestions.completions] == ["Noor"])
    for key in (Key.Key_Down, Key.Key_Return):
        qtbot.keyClick(box, key)
    settle(qtbot, window)
    assert (box.text(), shown_names(window), suggestions.isVisible()) == (
        "2019 Noor",
        ["a.jpg"],
        False,
    )


def test_an_empty_result_offers_to_drop_its_cause(qtbot, window):
    search_words(qtbot, window, "Porto in 2003")
    remedy = window.workspace.grid.remedy
    assert (remedy.isVisible(), remedy.text()) == (True, "Leave out “2003”")
    remedy.click()
    settle(qtbot, window)
    assert (remedy.isVisible(), shown_names(window)) == (False, ["a.jpg"])


def test_a_town_on_the_places_page_opens_its_images(qtbot, window):
    window.workspace.show_view(1)
    settle(qtbot, window)
    covers = window.placing.covers
    shown = [(each.title, each.note) for each in covers.covers]
    assert shown[:3] == [("Countries", ""), ("Portugal", "2 images"), ("Turkey", "1 image")]
    covers.setCurrentIndex(covers.model().index(shown.index(("Porto", "1 image · Portugal"))))
    qtbot.keyClick(covers, Key.Key_Return)
    settle(qtbot, window)
    grid = window.workspace.grid
    assert (grid.isVisible(), shown_names(window), titles(window)) == (True, ["a.jpg"], ["Porto"])
    assert grid.headings()[0].note == "Regatta · Porto"
    grid.step(0)
    settle(qtbot, window)
    facts = window.workspace.inspector.facts
    assert (facts["Place"].text(), facts["People"].text()) == ("Porto, Portugal", "Noor")


def test_a_flaw_is_checked_for_when_it_is_first_said(qtbot, launch, tmp_path):
    window = launch(save_flawed(tmp_path / "flawed"), tmp_path / "flawed.db")
    search_words(qtbot, window, "washed out or dark")
    assert titles(window) == ["Washed out", "or Dark"]
    assert sorted(shown_names(window)) == ["3.jpg", "4.jpg"]
