"""Undo takes back the last thing done, in sight, and says what."""

from imagehash_app.gui.marks import OfferedPicture
from tests.gui.driver import command, settle, shown_names
from tests.gui.keys import labels_by_name, press, settle_edits
from tests.gui.labels.test_suggestions import answer, relabel
from tests.gui.search.test_marks import marked, search


def do_something_else(window):
    """Returns a list that is empty once it has been undone."""
    done = []
    window.undo_stack.perform_pair("Other", lambda: done.append(1), done.clear)
    return done


def mark(qtbot, window, row, key):
    grid = window.workspace.grid
    grid.setFocus()
    grid.select_id(int(grid.ids()[row]))
    answer(qtbot, window, key)


def test_marks_are_undone_in_turn_and_bring_their_search_back(qtbot, window, photos):
    undo, other = window.undo_stack.undo_action, do_something_else(window)
    plain = search(qtbot, window, photos / "bars" / "bars-0.png")
    mark(qtbot, window, 0, "B")  # The query itself, which is refused.
    assert undo.text() == "&Undo Other"
    mark(qtbot, window, 1, "B")
    assert undo.text() == f"&Undo Less Like This “{plain[1]}”"
    command(window.menus.image, "Clear Marks").trigger()
    answer(qtbot, window, "Ctrl+Z")
    assert marked(window) == {plain[1]: False}
    assert window.status.message.text() == "Undone: Clear Marks."

    window.querying.search_for(OfferedPicture(photos / "discs" / "discs-0.png"))
    settle(qtbot, window)
    answer(qtbot, window, "Ctrl+Z")
    assert (shown_names(window), marked(window)) == (plain, {})
    answer(qtbot, window, "Ctrl+Shift+Z")
    assert marked(window) == {plain[1]: False}

    window.workspace.grid.select_id(int(window.workspace.grid.ids()[2]))
    press(window, "G", "Ctrl+Z")  # Before its picture has been read.
    settle_edits(qtbot, window)
    assert (marked(window), other) == ({plain[1]: False}, [1])
    answer(qtbot, window, "Ctrl+Z", "Ctrl+Z")
    assert (marked(window), other) == ({}, [])


def test_a_review_page_undoes_only_what_it_shows(qtbot, window):
    library, button = window.state.library, window.suggesting.page.undo_button
    relabel(qtbot, window, {"bars-0": [], "bars-1": [], "discs-0": []})
    other = do_something_else(window)
    first = answer(qtbot, window, "Ctrl+R", "Ctrl+Z")
    assert (other, button.isEnabled()) == ([1], False)
    second = answer(qtbot, window, "Y")
    assert button.text() == "Undo Accept"
    assert answer(qtbot, window, "S", "Ctrl+Z") == second
    assert labels_by_name(library)[first]

    answer(qtbot, window, "S", "Esc", "Ctrl+D", "Ctrl+Z")
    assert not window.deduplicating.page.undo_button.isEnabled()
    assert labels_by_name(library)[first]
    answer(qtbot, window, "Esc", "Ctrl+Z")  # The skip went with the page.
    assert (labels_by_name(library)[first], other) == (set(), [1])
