"""Method > Advanced > Compare Methods."""

from unittest.mock import Mock

from PySide6.QtCore import Qt

from imagehash_app.gui.models import comparison
from imagehash_app.hashing.baselines.sh import SH
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.labels.labels import LabelSources
from tests.gui.driver import command, hold_the_job_lane, settle
from tests.sixty_photos import sixty_photos


def test_one_click_uses_the_best(qtbot, launch, tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "QUICK_METHODS", ("lsh",))
    monkeypatch.setattr(comparison, "SLOW_METHODS", ("sh",))
    window = launch(library=sixty_photos(tmp_path_factory, tmp_path))
    dialog = window.comparing.dialog
    command(window.menus.method, "Compare").trigger()
    settle(qtbot, window)
    assert dialog.isVisible()
    assert dialog.table.rowCount() == 2
    dialog.slow_button.click()
    settle(qtbot, window)
    best = dialog.report.best
    assert dialog.table.rowCount() == 3
    assert dialog.table.item(0, 1).text() == f"{best.precision:.1f}%"
    assert window.state.model.method == "lph"

    dialog.table.selectRow(2)
    assert not dialog.use_button.isEnabled()
    assert dialog.plot.accessibleDescription().startswith("Exact search")
    dialog.table.selectRow(0)
    qtbot.keyClick(dialog.table, Qt.Key.Key_Return)
    settle(qtbot, window)
    assert window.state.model == best.model
    assert dialog.isHidden()


def test_cancelling_or_failing_closes_the_card(qtbot, window):
    dialog, compare = window.comparing.dialog, command(window.menus.method, "Compare")
    hold_the_job_lane(window)
    compare.trigger()
    dialog.close_button.click()
    assert [job.cancelled.is_set() for job in window.state.jobs.pending] == [False, True]
    window.state.jobs.cancel_running()
    settle(qtbot, window)
    assert window.notice.isHidden()

    compare.trigger()
    settle(qtbot, window)
    assert "at least 50" in window.notice.message.text()
    assert dialog.isHidden()


def test_the_card_says_that_a_taught_model_was_not_judged(
    qtbot, launch, tmp_path_factory, tmp_path, monkeypatch
):
    monkeypatch.setattr(comparison, "QUICK_METHODS", ("lsh",))
    with AppLibrary(file := sixty_photos(tmp_path_factory, tmp_path)) as library:
        library.train("cca-itq")
        library.labels.set_sources(LabelSources(folder_depth=0))
    window = launch(library=file)
    window.comparing.compare()
    settle(qtbot, window)
    assert (
        "(CCA-ITQ), which you use now, could not be judged" in window.comparing.dialog.basis.text()
    )
    window.comparing.dialog.teach_button.click()
    assert window.suggesting.page.form.isVisible()


def test_the_card_names_a_method_that_fails(qtbot, launch, tmp_path_factory, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "QUICK_METHODS", ("sh", "lsh"))
    monkeypatch.setattr(SH, "_learn", Mock(side_effect=ValueError("SVD did not converge")))
    window = launch(library=sixty_photos(tmp_path_factory, tmp_path))
    window.comparing.compare()
    settle(qtbot, window)
    dialog = window.comparing.dialog
    assert (dialog.isVisible(), dialog.table.rowCount()) == (True, 2)
    assert dialog.basis.text().endswith("\nSH failed and is left out: SVD did not converge.")
