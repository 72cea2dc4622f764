from datetime import date

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog

from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.library.search.conditions import ANYTHING, where
from imagehash_app.library.search.kinds import period
from tests.gui.driver import paint, settle, shown_names
from tests.gui.keys import press


def enter(qtbot, window, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    settle(qtbot, window)


def placeholder(window):
    return window.workspace.grid._placeholder[0]


def test_a_period_spans_its_year_month_or_day():
    assert period("2023") == (date(2023, 1, 1), date(2023, 12, 31))
    assert period("2024-2") == (date(2024, 2, 1), date(2024, 2, 29))
    assert period("2024/06/30") == (date(2024, 6, 30),) * 2
    for text in ("24", "0000", "2024-13", "2024-0", "2023-02-29", "June", "1/2/2024"):
        with pytest.raises(ValueError):
            period(text)


def test_filters_combine_with_the_sidebar_and_stay_in_sight(qtbot, window):
    bar, header, tree = window.filtering.bar, window.workspace.header, window.workspace.sidebar.tree
    press(window, "Ctrl+L", "-", "3")
    qtbot.waitUntil(lambda: sorted(shown_names(window)) == ["bars-3.png", "discs-3.png"])
    tree.setCurrentItem(discs := tree.items[where(label="discs")])
    window.state.refresh()
    settle(qtbot, window)
    assert (shown_names(window), tree.currentItem()) == (["discs-3.png"], discs)
    assert bar.minimumSizeHint().width() <= 700

    enter(qtbot, window, bar.fields["min_side"], "121")
    assert (shown_names(window), placeholder(window)) == ([], "No images match the filters")
    press(window, "Ctrl+L")
    assert not bar.isVisible()
    assert header.filter_button.text().strip() == "2 filters on"

    press(window, "Ctrl+Shift+L")
    settle(qtbot, window)
    assert window.state.search.condition == where(label="discs")
    assert (len(shown_names(window)), bar.fields["name"].text()) == (6, "")
    assert header.filter_button.text().strip() == "Filters"


def test_shape_and_colour_narrow_the_grid(qtbot, launch, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name, size, colour, camera, year in (
        ("a", (90, 60), (220, 20, 20), "Leica Q", 2019),
        ("b", (60, 90), (20, 60, 220), "Leica Q", 2021),
        ("c", (90, 60), (20, 60, 220), "Ricoh GR", 2021),
    ):
        exif = Image.Exif()
        exif[0x0110] = camera
        exif.get_ifd(0x8769)[0x9003] = f"{year}:12:31 23:30:00"
        Image.new("RGB", size, colour).save(folder / f"{name}.jpg", exif=exif)
    window = launch(folder)
    bar = window.filtering.bar
    window.workspace.header.filter_button.click()
    settle(qtbot, window)

    def found_then_cleared():
        settle(qtbot, window)
        names = "".join(sorted(name[0] for name in shown_names(window)))
        bar.clear_button.click()
        return names

    bar.fields["orientation"].setFocus()
    press(window, "P")
    assert found_then_cleared() == "b"
    for colour in ("red", "blue"):
        bar.colour.buttons[colour].click()
    assert found_then_cleared() == "bc"


def test_a_field_that_cannot_be_used_says_so(qtbot, window):
    bar = window.filtering.bar
    press(window, "Ctrl+L")
    bar.more_button.click()
    enter(qtbot, window, bar.fields["min_side"], "large")
    assert bar.problem.isVisible() and "whole number of pixels" in bar.problem.text()
    assert window.state.search.condition == ANYTHING
    enter(qtbot, window, bar.fields["min_side"], "2020")
    enter(qtbot, window, bar.fields["max_side"], "2019")
    assert "before the first" in bar.problem.text()
    assert window.state.search.condition == where(min_side=2020)
    bar.clear_button.click()
    assert not bar.problem.isVisible()


def test_the_cut_off_applies_to_rankings_alone(qtbot, window):
    bar, state = window.filtering.bar, window.state
    window.querying.search_for(OfferedPicture(paint("bars", 99), "new"))
    settle(qtbot, window)
    distances = state.results.ranking.distances
    limit = int(distances[3])
    press(window, "Ctrl+L")
    enter(qtbot, window, bar.fields["max_distance"], str(limit))
    assert len(state.results.ids) == (distances <= limit).sum() < 12
    enter(qtbot, window, bar.fields["max_distance"], "0")
    assert (shown_names(window), placeholder(window)) == (
        [],
        "Nothing is that alike (within 0 bits)",
    )

    press(window, "Esc")
    assert state.search.query and not bar.isVisible()
    press(window, "Esc")
    settle(qtbot, window)
    assert len(state.results.ids) == 12 and not bar.fields["max_distance"].isEnabled()


def test_filters_apply_to_copies(qtbot, window):
    window.state.set_condition(where(name="discs"))
    window.querying.search_for(OfferedPicture(paint("bars", 2), "copy"), copies=True)
    settle(qtbot, window)
    assert (shown_names(window), placeholder(window)) == ([], "No copy matches the filters")
    window.filtering.bar.clear()
    settle(qtbot, window)
    assert "bars-2.png" in shown_names(window)


def test_a_colour_is_clicked_typed_or_picked(qtbot, window):
    bar, state = window.filtering.bar, window.state
    colours = bar.colour
    press(window, "Ctrl+L")

    def checked():
        return [each.toolTip() for each in colours.parts()[:-1] if each.isChecked()]

    enter(qtbot, window, colours.entry, "Gray")
    assert (state.search.condition.value("colour"), checked()) == ("grey", ["Grey"])
    assert window.workspace.header.sort_button.text().strip() == "By colour"
    colours.buttons["grey"].click()
    assert (state.search.condition.value("colour"), colours.entry.text(), state.search.order) == (
        None,
        "",
        "date",
    )
    enter(qtbot, window, colours.entry, "F80")
    assert (state.search.condition.value("colour"), checked()) == ("#ff8800", ["Pick any colour"])

    colours.picker.click()
    dialog = window.findChild(QColorDialog)
    assert dialog.currentColor().name() == "#ff8800"
    dialog.setCurrentColor(QColor("#123456"))
    dialog.accept()
    assert state.search.condition.value("colour") == colours.entry.text() == "#123456"
    enter(qtbot, window, colours.entry, "#12")
    assert (state.search.condition.value("colour"), checked(), bar.problem.isVisible()) == (
        None,
        [],
        True,
    )


def test_the_bar_fits_a_small_window_and_counts_what_it_folds_away(qtbot, window):
    bar = window.filtering.bar
    window.resize(1024, 640)
    press(window, "Ctrl+L")
    window.state.set_condition(where(min_side=1, max_side=999, orientation="landscape"))
    settle(qtbot, window)
    assert (bar.more_button.text(), bar.fields["min_side"].isVisible()) == ("1 more", False)
    assert bar.height() < 100
    bar.more_button.click()
    settle(qtbot, window)
    assert all(field.isVisible() for field in bar.fields.values())
    assert window.size().toTuple() == (1024, 640)
