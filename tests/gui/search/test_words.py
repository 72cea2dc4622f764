"""The search box, in a library without the subject index: words find names."""

import json
import os

from PIL import Image
from PySide6.QtGui import QGuiApplication, QImage

from imagehash_app.gui.export import controller as exporting
from imagehash_app.library.search.conditions import where
from tests.gui.driver import PER_KIND, drop, paint_photos, search_words, settle, shown_names, urls
from tests.gui.keys import press


def kinds(window):
    return {name.split("-")[0] for name in shown_names(window)}


def test_typing_searches_after_a_pause_and_esc_steps_out(qtbot, window):
    box, grid = window.workspace.header.box, window.workspace.grid
    press(window, "Ctrl+K", "B", "A", "R", "S")  # B would otherwise mark a result.
    assert window.state.search.words == ""
    qtbot.waitUntil(lambda: grid.count() == PER_KIND)
    assert kinds(window) == {"bars"}
    assert window.workspace.header.subtitle.text() == "6 images"
    assert grid.current_distance() is None
    assert box.hasFocus()

    press(window, "Esc")
    settle(qtbot, window)
    assert (box.text(), grid.count(), box.hasFocus()) == ("", 2 * PER_KIND, True)
    press(window, "Esc")
    assert grid.hasFocus()


def test_nothing_found_is_an_answer_and_the_offer_can_be_declined(qtbot, window):
    offer = window.passes.offer
    search_words(qtbot, window, "<b>heron")
    assert window.workspace.header.title.text() == "“<b>heron”"
    assert window.workspace.header.subtitle.text() == "No good match"
    assert window.workspace.grid.count() == 0
    assert "also finds what is in" in offer.text.text()
    assert offer.isVisible() and window.notice.isHidden()
    offer.dismiss_button.click()
    search_words(qtbot, window, "discs")
    assert offer.isHidden()


def test_back_returns_to_each_search_but_not_to_each_letter(qtbot, window):
    box = window.workspace.header.box
    for words in ("ba", "bars", "discs"):
        search_words(qtbot, window, words)
    press(window, "Alt+Left")
    settle(qtbot, window)
    assert (box.text(), kinds(window)) == ("bars", {"bars"})
    press(window, "Alt+Left")
    assert box.text() == ""


def test_words_combine_with_a_picture_marks_and_filters(qtbot, window, photos):
    state, header = window.state, window.workspace.header
    search_words(qtbot, window, "bars")
    assert not header.modes.button(0).isVisible()
    drop(window.workspace.grid, urls(photos / "discs" / "discs-3.png"))
    settle(qtbot, window)
    assert (header.title.text(), kinds(window)) == ("Picture + “bars”", {"bars"})
    assert header.modes.button(0).isVisible()

    order = shown_names(window)
    press(window, "Home", "Right", "B")
    settle(qtbot, window)
    assert [mark.query.name for mark in state.search.marks] == [order[1]]
    assert shown_names(window)[1] == order[1]  # Held in place, in case it was a slip.
    state.change(marks=())
    state.set_condition(where(name="-4", max_distance=0))
    settle(qtbot, window)
    assert shown_names(window) == ["bars-4.png"]

    press(window, "Alt+3")
    assert header.box.text() == "" and state.is_finding_copies


def test_find_similar_starts_afresh(qtbot, window):
    search_words(qtbot, window, "bars")
    press(window, "Ctrl+F")
    settle(qtbot, window)
    assert (window.workspace.header.box.text(), kinds(window)) == ("", {"bars", "discs"})


def test_pasting_in_the_box_takes_text_as_words_and_pixels_as_a_picture(qtbot, window, photos):
    clipboard, box = QGuiApplication.clipboard(), window.workspace.header.box
    clipboard.setText("discs\n" * 3000)
    press(window, "Ctrl+K", "Ctrl+V", "Return")
    settle(qtbot, window)
    assert window.state.search.words.startswith("discs discs") and window.notice.isHidden()
    assert window.minimumSizeHint().width() <= 1024

    clipboard.setImage(QImage(str(photos / "bars" / "bars-2.png")))
    press(window, "Ctrl+K", "Esc", "Ctrl+V")
    settle(qtbot, window)
    clipboard.clear()
    assert (box.text(), shown_names(window)[0]) == ("", "bars-2.png")


def test_matches_are_sorted_by_date_and_exported_so(qtbot, launch, tmp_path, monkeypatch):
    folder = paint_photos(tmp_path / "photos") / "2023-07-14 Lake"
    folder.mkdir()
    for shade, (name, day) in enumerate({"a": 2, "b": 9, "c": 5}.items()):
        Image.new("RGB", (64, 64), (90 * shade, 40, 40)).save(path := folder / f"{name}.png")
        os.utime(path, (0, 1.6e9 + day * 86400))
    window = launch(folder.parent)
    search_words(qtbot, window, "Lake")
    window.workspace.header.order_button.click()
    settle(qtbot, window)
    assert shown_names(window) == ["b.png", "c.png", "a.png"]

    monkeypatch.setattr(exporting, "ask_for_new_file", lambda *_: tmp_path / "found.json")
    press(window, "Ctrl+E")
    qtbot.waitUntil(lambda: not window.exporting.jobs.pending)
    rows = json.loads((tmp_path / "found.json").read_text())
    assert [(row["path"][-5:], row["good"]) for row in rows] == [
        (name, True) for name in shown_names(window)
    ]
    assert "score" in rows[0] and "distance" not in rows[0]
