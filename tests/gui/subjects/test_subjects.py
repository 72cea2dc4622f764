"""The subject index in the window. The model is tiny and seeded, so only mechanics are tested."""

import shutil
import threading
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QMessageBox

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.errors import LibraryError
from imagehash_app.gui.models import model_offer
from imagehash_app.library.labels.suggestions import Suggestion
from imagehash_app.library.search.answering import Answering, all_good
from imagehash_app.library.search.candidates import Candidates
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress
from imagehash_app.records import LOOK, SUBJECT, Coverage
from tests.gui.driver import PER_KIND, command, drop, paint, search_words, settle, shown_names, urls
from tests.gui.keys import labels_by_name, press, settle_edits


def settle_subjects(qtbot, window):
    state = window.state
    lanes = (state.jobs, state.pass_jobs)
    qtbot.waitUntil(
        lambda: (
            not (any(x.pending for x in lanes) or state.reader.is_busy() or state.edits.is_busy())
        ),
        timeout=60_000,
    )


def turn_on(qtbot, window):
    command(window.menus.file, "Search by Subject").trigger()
    settle_subjects(qtbot, window)


def endless(progress):
    while True:
        progress(Progress("Downloading", 1, 4))
        threading.Event().wait(0.005)


def test_a_download_is_asked_for_holds_up_no_rescan_and_can_be_cancelled(
    qtbot, window, monkeypatch
):
    monkeypatch.setattr(
        model_offer, "provide", lambda _models, _folder, progress: endless(progress)
    )
    offer, progress = window.passes.offer, window.passes.progress
    press(window, "Home", "Ctrl+F")
    settle(qtbot, window)
    press(window, "Alt+2")
    assert window.workspace.grid.count() == 0 and offer.isVisible()
    offer.accept_button.click()
    settle(qtbot, window)
    question = window.findChild(QMessageBox)
    assert f"{SIGLIP2.pretrained.megabytes:,} MB" in question.informativeText()
    assert not window.state.pass_jobs.pending

    window.state.warned.emit("An earlier attempt failed.")
    next(each for each in question.buttons() if each.text() == "Download").click()
    assert window.notice.isHidden()
    qtbot.waitUntil(lambda: progress.text.text() == "Downloading · 25%")
    window.libraries.rescan()
    settle(qtbot, window)
    assert window.status.message.text() == "No changes found." and offer.isHidden()
    progress.button.click()
    settle_subjects(qtbot, window)
    assert window.state.subjects is None
    assert progress.isHidden() and offer.isVisible() and window.notice.isHidden()


def test_the_index_fills_follows_new_photos_and_takes_its_own_method(
    qtbot, tiny_siglip, launch, photos, tmp_path
):
    window = launch(folder := shutil.copytree(photos, tmp_path / "photos"))
    state, header = window.state, window.workspace.header
    turn_on(qtbot, window)
    assert state.subjects.images == 2 * PER_KIND and window.passes.progress.isHidden()

    window.passes.pause_or_resume()
    paint("bars", 99).save(folder / "bars" / "new.png")
    window.libraries.rescan()
    settle_subjects(qtbot, window)
    assert window.passes.progress.text.text() == "Describing subjects: 12 of 13 · paused"
    window.workspace.grid.setFocus()
    press(window, "Home", "Ctrl+F")
    settle(qtbot, window)
    press(window, "Alt+2")
    settle(qtbot, window)
    assert header.coverage.text().startswith("Searched 12 of 13 images")
    window.passes.progress.button.click()
    settle_subjects(qtbot, window)
    assert header.coverage.isHidden() and window.workspace.grid.count() == 13

    command(window.menus.method, "32 bits").trigger()
    settle(qtbot, window)
    assert (state.model_of(SUBJECT).bits, state.model_of(LOOK).bits) == (32, 256)
    assert window.workspace.inspector.code.caption.text() == "0 of 32 bits differ"
    command(window.menus.file, "Search by Subject").trigger()
    settle_subjects(qtbot, window)
    assert (state.subjects, header.method_button.text()) == (None, "Method: Automatic")
    assert window.notice.isHidden()


def test_only_the_first_launch_offers_it_unasked(qtbot, window, launch):
    offer = window.passes.offer
    assert offer.isVisible() and "by what is in them" in offer.text.text()
    assert window.state.subjects is None and not window.findChild(QMessageBox)
    path = window.state.library.path
    window.close()
    again = launch(library=path)
    assert again.workspace.grid.count() and again.passes.offer.isHidden()


def test_a_dropped_picture_goes_by_subject_with_its_copies_first(
    qtbot, tiny_siglip, window, photos, tmp_path, monkeypatch
):
    state, grid = window.state, window.workspace.grid
    turn_on(qtbot, window)
    paint("discs", 3).save(copy := tmp_path / "copy.jpg", quality=90, subsampling=0)
    # To this model, the copy is just like another picture.
    describe, other = Workspace._run_model, paint("bars", 1)
    monkeypatch.setattr(Workspace, "_run_model", lambda self, run, _: describe(self, run, other))
    drop(grid, urls(copy))
    settle(qtbot, window)
    assert state.index == SUBJECT and shown_names(window)[:2] == ["discs-3.png", "bars-1.png"]

    press(window, "Alt+1")
    window.querying.clear()
    drop(grid, urls(copy))
    settle(qtbot, window)
    assert state.index == LOOK


def test_a_chosen_method_outlasts_subjects_and_words(qtbot, tiny_siglip, window):
    button = window.workspace.header.method_button
    command(window.menus.method, "My Labels").trigger()
    settle(qtbot, window)
    chosen = button.text()
    turn_on(qtbot, window)
    search_words(qtbot, window, "heron")
    assert button.text() == chosen != "Method: Automatic"
    top = [each.text().replace("&", "") for each in window.menus.method.actions() if each.text()]
    assert [text.split()[-1] for text in top[1:]] == ["(LPH)", "(STPH)", "Advanced"]


def test_a_fill_that_gets_nowhere_or_fails_is_not_repeated(qtbot, tiny_siglip, window, monkeypatch):
    fills, progress = [], window.passes.progress

    def fill(_progress):
        fills.append(None)
        if len(fills) > 1:
            raise LibraryError("The disk is full.")

    monkeypatch.setattr(window.state.library.passes, "run", fill)
    turn_on(qtbot, window)
    window.state.refresh()
    settle_subjects(qtbot, window)
    assert len(fills) == 1
    for _ in range(2):
        window.libraries.rescan()
        settle_subjects(qtbot, window)
    assert (len(fills), window.notice.message.text()) == (2, "The disk is full.")
    progress.button.click()
    settle_subjects(qtbot, window)
    assert len(fills) == 3


def test_good_matches_stand_apart_from_weaker_ones(qtbot, window, monkeypatch):
    library, grid = window.state.library, window.workspace.grid
    ids = library.images.ids()
    ranked = replace(all_good(ids, Coverage(12, 12)).ranking, scores=np.linspace(0.2, 0, len(ids)))
    dated = sorted(library.images.info(ids[:3]), key=lambda each: each.date, reverse=True)
    newest = [each.id for each in dated]
    good = {"three": 3, "none": 0}

    def by_phrase(_, way):
        ranking = replace(ranked, good=good[way.phrase])
        return Candidates(ranking, np.zeros_like(ids))

    monkeypatch.setattr(Answering, "_by_phrase", by_phrase)
    search_words(qtbot, window, "three")
    assert [each.title for each in grid.headings()] == ["Good matches", "Weaker matches"]
    assert grid.tile_rect(3).left() == grid.tile_rect(0).left()
    grid.select_all()
    assert grid.selected_ids() == ids[:3].tolist()
    window.workspace.header.order_button.click()
    settle(qtbot, window)
    assert grid.ids().tolist() == [*newest, *ids[3:]]
    search_words(qtbot, window, "none")
    assert [each.title for each in grid.headings()] == ["No good match"]
    assert not grid.grab().isNull()


def test_names_lead_through_proposals_to_stph(
    qtbot, tiny_siglip, launch, photos, tmp_path, monkeypatch
):
    (folder := tmp_path / "photos").mkdir()
    for path in photos.rglob("*.png"):
        shutil.copy(path, folder)
    window = launch(folder)
    page, library = window.suggesting.page, window.state.library
    ids = library.images.ids().tolist()

    def from_words(names, limit, progress):  # To the tiny model, no picture shows any name.
        assert names == ("heron", "receipt")
        return [Suggestion(each, names[n // PER_KIND], None, 0.9) for n, each in enumerate(ids)]

    monkeypatch.setattr(library.suggestions, "from_words", from_words)
    command(window.menus.method, "My Labels").trigger()
    settle(qtbot, window)
    qtbot.keyClicks(page.form.entry, "heron, receipt,, heron")
    page.form.turn_on_button.click()
    settle_subjects(qtbot, window)
    press(window, "Return")
    settle(qtbot, window)
    while page.card.isVisible():
        press(window, "Y")
        settle_edits(qtbot, window)
    assert set().union(*labels_by_name(library).values()) == {"heron", "receipt"}
    press(window, "Return")
    settle_subjects(qtbot, window)
    assert window.state.model_of(LOOK).method == "stph"
