"""The review of proposed labels, and of labels that look wrong."""

import threading

from PySide6.QtWidgets import QPushButton

from imagehash_app.progress import Progress
from tests.gui.driver import hold_the_job_lane
from tests.gui.keys import labels_by_name, press, settle_edits


def relabel(qtbot, window, labels):
    library = window.state.library
    ids = {info.path.stem: info.id for info in library.images.info(library.images.ids())}
    library.labels.assign({ids[name]: names for name, names in labels.items()})
    window.state.refresh()
    settle_edits(qtbot, window)


def answer(qtbot, window, *chords):
    """Returns the name of the image that is then on show."""
    for chord in chords:
        press(window, chord)
        settle_edits(qtbot, window)
    return window.suggesting.page.card.name.text().removesuffix(".png")


def proposed(library):
    proposals = library.suggestions.proposals()
    return {(library.images.one(each.image_id).path.stem, each.label) for each in proposals}


def test_proposals_are_answered_undone_and_learned_from(qtbot, window):
    library, page = window.state.library, window.suggesting.page
    relabel(qtbot, window, {"bars-0": [], "bars-1": [], "discs-0": []})
    first = answer(qtbot, window, "Ctrl+R")
    kind = first.split("-")[0]
    assert (page.card.label.text(), page.left.text()) == (kind, "3 of 3 left")
    assert not any(each.image.isNull() for each in (page.card.picture, *page.card.examples))
    second = answer(qtbot, window, "Y")
    assert labels_by_name(library)[first] == {kind}
    refused = (second, page.card.label.text())
    third = answer(qtbot, window, "N")
    assert refused not in proposed(library)
    assert answer(qtbot, window, "Ctrl+Z") == second
    assert answer(qtbot, window, "Ctrl+Z") == first
    assert {(first, kind), refused} <= proposed(library)

    assert answer(qtbot, window, "Y", "S") == third
    assert answer(qtbot, window, "Left") == second
    answer(qtbot, window, "S", "N")
    assert page.interlude.advice.text().startswith("1 accepted, 1 rejected, 1 skipped.")
    answer(qtbot, window, "Return")
    assert window.pages.currentWidget() is window.workspace
    assert window.state.model.method == "stph"


def test_a_wrong_label_is_replaced_and_the_grid_is_left_alone(qtbot, window):
    page, grid = window.suggesting.page, window.workspace.grid
    relabel(qtbot, window, {"bars-2": ["discs"]})
    grid.select_id(int(grid.ids()[0]))
    window.tiles.find_similar()
    settle_edits(qtbot, window)
    window.workspace.sidebar.tree.findChildren(QPushButton)[-1].click()
    settle_edits(qtbot, window)
    assert answer(qtbot, window, "L") == "bars-2"
    assert page.card.context.text() == "Labelled “discs”, but looks like"
    answer(qtbot, window, "Y", "1")
    assert labels_by_name(window.state.library)["bars-2"] == {"bars"}
    assert page.interlude.title.text() == "Nothing to propose"
    answer(qtbot, window, "Esc")
    assert window.pages.currentWidget() is window.workspace
    assert window.state.search.query is not None
    assert window.status.message.text().startswith("1 label accepted.")


def test_too_few_labels_get_advice_even_during_a_long_job(qtbot, window):
    interlude = window.suggesting.page.interlude
    relabel(qtbot, window, {f"discs-{number}": [] for number in range(6)})
    press(window, "Ctrl+R")
    hold_the_job_lane(window)
    qtbot.waitUntil(lambda: interlude.title.text() == "No suggestions yet", timeout=30_000)
    assert interlude.isVisible()
    assert "two" in interlude.advice.text()
    assert not interlude.learn_button.isVisible()


def test_closing_the_window_stops_the_search_for_suggestions(qtbot, window, monkeypatch):
    running, ran_out = threading.Event(), threading.Event()

    def slow(limit, progress):
        for _ in range(1000):
            running.set()
            progress(Progress("Looking"))
            threading.Event().wait(0.01)
        ran_out.set()

    monkeypatch.setattr(window.state.library.suggestions, "proposals", slow)
    press(window, "Ctrl+R")
    assert running.wait(10)
    assert window.suggesting.page.interlude.title.text() == "Looking through your library"
    window.close()
    assert not ran_out.is_set()
