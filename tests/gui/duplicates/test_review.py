"""The Duplicates page, by keyboard, on scratch files and a scratch trash."""

import os
import shutil

import pytest
from PySide6.QtCore import QEvent, QFile, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from imagehash_app.errors import AppError
from imagehash_app.gui import desktop
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.duplicates.groups import Groups
from imagehash_app.library.search.conditions import where
from tests.gui.driver import command, hold_the_job_lane
from tests.gui.keys import press, settle_edits
from tests.library.photos import label, labels_at, photo


class FileWithNoTrash(QFile):
    def __getattribute__(self, name):
        return (lambda: False) if name == "moveToTrash" else super().__getattribute__(name)


class Desk:
    """The groups are four of "many", two of "pair", and "near" with its small copy."""

    def __init__(self, qtbot, window, root):
        self.qtbot, self.window, self.root = qtbot, window, root
        self.page = window.deduplicating.page
        self.view = self.page.comparison

    def press(self, *chords):
        for chord in chords:
            press(self.window, chord)
            settle_edits(self.qtbot, self.window)

    def answer(self, text):
        box = next(each for each in self.window.findChildren(QMessageBox) if each.isVisible())
        question = box.text()
        next(each for each in box.buttons() if text in each.text()).click()
        with self.qtbot.waitActive(self.window):
            self.window.activateWindow()
        settle_edits(self.qtbot, self.window)
        return question

    def files(self):
        return {path for path in self.root.rglob("*") if path.is_file()}

    def groups(self):
        return self.page.groups.model().rowCount()

    def fates(self):
        return [card.fate.text() for card in self.view.cards if card.isVisible()]


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    """Holds the photos, their library, and a spare set from which each test starts."""
    base = tmp_path_factory.mktemp("duplicates")
    root = base / "photos"
    for folder in ("album", "backup"):
        (root / folder).mkdir(parents=True)
    for name in ("album/many", "backup/many (1)", "backup/many (2)", "backup/many (3)"):
        photo(1, size=(320, 240)).save(root / f"{name}.png")
    for name in ("album/b pair", "backup/<b>pair"):
        photo(2, size=(320, 240)).save(root / f"{name}.png")
    photo(3, size=(2000, 1500)).save(root / "album/near.jpg", quality=90)
    photo(3, size=(400, 300)).save(root / "backup/near.jpg", quality=40)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(base / "home"))
        with AppLibrary(base / "library.db") as library:
            library.index(root)
    shutil.copytree(root, base / "spare")
    return base


@pytest.fixture
def desk(qtbot, launch, indexed, tmp_path, private_user_folders):
    (private_user_folders / "xdg-data").mkdir()
    root = shutil.copytree(indexed / "spare", indexed / "photos", dirs_exist_ok=True)
    library = shutil.copy(indexed / "library.db", tmp_path / "library.db")
    desk = Desk(qtbot, launch(library=library), root)
    desk.window.following.stop()
    desk.press("Ctrl+D")
    return desk


def test_trash_undo_and_redo_honour_the_keeper_and_the_spared(desk, private_user_folders):
    before = desk.files()
    assert desk.groups() == 3
    assert desk.fates() == ["Keeper", "Marked for trash", "Marked for trash"]
    old_keeper, chosen, spared, unseen = (image.path for image in desk.view.case.images)
    desk.press("K", "Right", "S")
    assert desk.fates() == ["Marked for trash", "Keeper", "Unmarked"]
    desk.press("Del")
    assert desk.files() == before
    assert "2 files" in desk.answer("Move to Trash")
    assert before - desk.files() == {old_keeper, unseen}
    trash = private_user_folders / "xdg-data" / "Trash" / "files"
    assert {path.name for path in trash.iterdir()} == {old_keeper.name, unseen.name}
    assert desk.groups() == 2

    desk.press("Ctrl+Z")
    assert desk.files() == before
    assert desk.view.case.keeper.path == chosen
    assert not any(card.picture.image.isNull() for card in desk.view.cards)
    desk.press("Ctrl+Shift+Z")
    assert before - desk.files() == {old_keeper, unseen}

    desk.press("A")
    desk.answer("Cancel")
    assert len(before - desk.files()) == 2
    desk.press("A")
    assert "2 duplicates" in desk.answer("Move to Trash")
    assert len(before - desk.files()) == 4
    assert desk.page.interlude.title.text() == "All reviewed"
    assert {path.name for path in desk.files()} >= {chosen.name, spared.name, "near.jpg"}
    desk.press("Esc")
    assert desk.window.pages.currentWidget() is desk.window.workspace


def test_a_refusal_stays_in_view_and_a_blocked_undo_can_be_tried_again(desk, monkeypatch):
    desk.press("Down")
    keeper, copy = (image.path for image in desk.view.shown)
    original = copy.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(desktop, "QFile", FileWithNoTrash)
        desk.press("Del")
    assert "no trash" in desk.view.cards[1].refusal.text()
    keeper.unlink()
    desk.press("Del")
    assert desk.view.cards[1].refusal.isVisible()
    assert "is gone" in desk.view.cards[1].refusal.text()
    assert copy.read_bytes() == original
    assert not desk.window.undo_stack.undo_action.isEnabled()

    shutil.copy(copy, keeper)
    desk.press("Del")
    assert not copy.exists()
    copy.write_bytes(b"newer")
    desk.press("Ctrl+Z")
    assert copy.read_bytes() == b"newer"
    assert "could not be put back" in desk.window.notice.message.text()
    copy.unlink()
    desk.press("Ctrl+Z")
    assert copy.read_bytes() == original


def test_verdicts_and_protection_last_and_held_keys_do_nothing(desk):
    before, first = desk.files(), desk.view.case
    for key in (Qt.Key.Key_Down, Qt.Key.Key_N, Qt.Key.Key_Delete, Qt.Key.Key_A):
        held = QKeyEvent(QEvent.Type.KeyPress, key, Qt.KeyboardModifier.NoModifier, "", True)
        QApplication.sendEvent(desk.window.focusWidget(), held)
    desk.press("Right")
    assert (desk.view.case, desk.groups(), desk.files()) == (first, 3, before)
    assert not desk.window.findChildren(QMessageBox)

    desk.press("End", "N", "Ctrl+Z")
    assert (desk.groups(), desk.view.case.group.kind) == (3, "near")
    desk.press("N", "Ctrl+D")
    assert desk.groups() == 2

    desk.press("Right", "Right", "P", "Del")
    assert desk.fates() == ["Keeper", "Protected", "Protected"]
    assert desk.files() == before
    desk.press("Esc")
    desk.window.state.set_condition(where(folder=desk.root / "backup"))
    protect = command(desk.window.menus.folder, "Protect")
    assert protect.isChecked()
    protect.trigger()
    settle_edits(desk.qtbot, desk.window)
    assert desk.window.state.library.protections.paths() == []

    desk.window.state.set_condition(where(folder=desk.root / "album"))
    command(desk.window.menus.folder, "Compare with the Rest").trigger()
    settle_edits(desk.qtbot, desk.window)
    cases = desk.window.deduplicating.decisions.review.open
    doomed = [image for case in cases for image in case.doomed]
    assert {image.path for image in doomed} == set(desk.root.glob("album/*.png"))
    assert doomed == sorted(doomed, key=lambda image: -image.size)


def test_zoom_is_linked_and_sharp_and_the_page_has_its_states(desk, monkeypatch):
    desk.press("End", "Left")
    large, small = (card.picture for card in desk.view.cards[:2])
    assert [card.folder.parts[1] for card in desk.view.cards[:2]] == ["album", "backup"]
    assert large.image.width() < 2000
    desk.press("Z", "Shift+Right")
    assert large.magnification() == pytest.approx(1)
    assert large.image.width() == 2000
    assert large.framing == small.framing
    assert large.framing.x > 0.5
    plain = small.image
    desk.press("D")
    assert small.image != plain
    desk.press("Home")
    assert "No difference" in small.message

    hold_the_job_lane(desk.window)
    press(desk.window, "Ctrl+D")
    assert "starts when" in desk.page.interlude.advice.text()
    press(desk.window, "Esc")
    desk.press("Ctrl+.")
    assert desk.window.pages.currentWidget() is desk.window.workspace

    def fail(*arguments, **options):
        raise AppError("The disk is full.")

    monkeypatch.setattr(desk.window.state.library.duplicates, "find", fail)
    desk.press("Ctrl+D")
    assert desk.page.interlude.advice.text() == "The disk is full."
    monkeypatch.setattr(
        desk.window.state.library.duplicates, "find", lambda *_, **__: Groups([], {})
    )
    desk.press("Ctrl+D", "Del")
    assert desk.page.interlude.title.text() == "No duplicates"


def test_a_name_that_qt_cannot_spell_never_trashes_its_neighbour(tmp_path):
    odd, neighbour = tmp_path / os.fsdecode(b"caf\xe9.jpg"), tmp_path / "caf.jpg"
    for path in (odd, neighbour):
        path.write_bytes(b"picture")
    with pytest.raises(AppError, match="characters"):
        desktop.move_to_trash(odd)
    assert odd.exists()
    assert neighbour.exists()


def test_undo_takes_back_the_labels_inherited_from_several_files(desk):
    library, keeper = desk.window.state.library, desk.root / "album/near.jpg"
    second = desk.root / "backup/near-2.jpg"
    photo(3, size=(800, 600)).save(second, quality=80)
    library.index()
    label(library, desk.root / "backup/near.jpg", "beach")
    label(library, second, "holiday")
    desk.press("Esc", "Ctrl+D")
    while desk.view.case.group.kind == "exact":
        desk.press("N")
    desk.press("Del")
    assert labels_at(library, keeper) == ("album", "beach", "holiday")
    desk.press("Ctrl+Z")
    second.unlink()  # The other tests share this folder.
    assert labels_at(library, keeper) == ("album",)


def test_a_fault_in_trashing_or_restoring_is_logged_and_shown(desk, monkeypatch, caplog):
    trash = desk.window.state.library.trash
    desk.press("Down")
    with monkeypatch.context() as patch:
        patch.setattr(trash, "move", lambda *_: 1 / 0)
        desk.press("Del")
    assert "was not moved to the trash" in caplog.text and "ZeroDivisionError" in caplog.text
    desk.press("Del")
    monkeypatch.setattr(trash, "restore", lambda _: {}["lost"])
    desk.press("Ctrl+Z")
    assert "1 file could not be put back" in desk.window.notice.message.text()
    assert "KeyError" in caplog.text


def test_undo_takes_back_choices_and_brings_their_group_into_view(desk):
    before, case, proposed = desk.files(), desk.view.case, desk.fates()
    desk.press("K", "Right", "S", "Down")
    assert desk.view.case is not case
    assert desk.page.undo_button.text() == "Undo Unmark"
    desk.press("Ctrl+Z")
    assert (desk.view.case, desk.fates()) == (
        case,
        ["Marked for trash", "Keeper", "Marked for trash"],
    )
    desk.press("Del")
    desk.answer("Move to Trash")
    press(desk.window, "Ctrl+Z")  # The former keeper is still in the trash at the second.
    desk.press("Ctrl+Z")
    assert (desk.files(), desk.fates()) == (before, proposed)
    assert not desk.page.undo_button.isEnabled()
