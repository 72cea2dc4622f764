"""What the review never preselects: similar shots, and files that hold something of their own."""

import shutil

import pytest
from PIL import ImageDraw, ImageFilter
from PIL.PngImagePlugin import PngInfo
from PySide6.QtWidgets import QMessageBox

from imagehash_app.library.app_library import AppLibrary
from tests.gui.duplicates.test_review import Desk
from tests.library.test_copies import scene

SHOTS = ["shot-0", "shot-1", "shot-2", "shot-3"]


def with_text(key, value):
    text = PngInfo()
    text.add_text(key, value)
    return text


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    """Four shots, ever softer, with a twin of the second; and a picture in three files."""
    base = tmp_path_factory.mktemp("caution")
    root = base / "photos"
    for folder in ("day", "art", "card"):
        (root / folder).mkdir(parents=True)
    for number, name in enumerate(SHOTS):
        shot = scene(0)
        ImageDraw.Draw(shot).circle((100 + 20 * number, 120), 6, "white", "black")
        shot.filter(ImageFilter.GaussianBlur(0.5 * number)).save(root / "day" / f"{name}.png")
    shutil.copy(root / "day/shot-1.png", root / "day/shot-1 copy.png")
    scene(1).save(root / "art/prompted.png", pnginfo=with_text("parameters", "a heron, at dawn"))
    scene(1).save(root / "art/credited.png", pnginfo=with_text("Author", "A. Maker"))
    scene(1).save(root / "art/copy.png")
    scene(2).save(root / "card/new.png")
    (root / "card/broken.jpg").write_bytes(b"\xff\xd8\xff cut short")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(base / "home"))
        with AppLibrary(base / "library.db") as library:
            library.index(root)
            library.duplicates.find(similar=True)  # Its verdicts are remembered.
    shutil.copytree(root, base / "spare")
    return base


@pytest.fixture
def desk(qtbot, launch, indexed, tmp_path, private_user_folders):
    (private_user_folders / "xdg-data").mkdir()
    root = shutil.copytree(indexed / "spare", indexed / "photos", dirs_exist_ok=True)
    library = shutil.copy(indexed / "library.db", tmp_path / "library.db")
    desk = Desk(qtbot, launch(library=library), root)
    desk.window.following.stop()
    return desk


def stems(images):
    return [image.path.stem for image in images]


@pytest.mark.slow
def test_a_large_library_looks_for_similar_shots_only_when_asked(desk, monkeypatch):
    monkeypatch.setattr("imagehash_app.gui.duplicates.controller.MOST_FOR_BOTH_TIERS", 5)
    desk.press("Ctrl+D")
    assert desk.page.tiers.button(1).text() == "Similar shots"
    desk.press("2")
    assert desk.page.tiers.button(1).text() == "Similar shots · 1"
    assert stems(desk.view.case.images) == SHOTS


def test_similar_shots_are_thinned_out_by_keyboard(desk):
    before = desk.files()
    desk.press("Ctrl+Shift+D", "Del", "A")
    case = desk.view.case
    assert stems(case.images) == SHOTS
    assert (desk.fates(), desk.files()) == (["Keeper", "Unmarked", "Unmarked"], before)
    assert not desk.window.findChildren(QMessageBox)

    desk.press("O")
    assert stems(case.doomed) == ["shot-0", "shot-2", "shot-3"]
    desk.press("X")
    assert case.keeper.path.stem == "shot-1"  # The last one that stays cannot be marked.
    desk.press("Left", "X", "X", "Right", "X")
    assert (case.keeper.path.stem, stems(case.doomed)) == ("shot-0", ["shot-1", "shot-2"])
    desk.press("Del")
    assert {path.stem for path in before - desk.files()} == {"shot-1", "shot-2"}
    assert desk.page.interlude.title.text() == "All reviewed"

    desk.press("1")  # The twin is now the only one of its kind.
    assert (desk.groups(), desk.view.case.group.kind) == (1, "near")
    desk.press("Ctrl+Z")
    assert (desk.files(), desk.view.case) == (before, case)
    assert desk.page.tiers.button(0).text() == "Duplicates · 2"


def test_a_file_with_something_of_its_own_goes_only_after_a_warning(desk):
    desk.press("Ctrl+D")
    if desk.view.case.group.kind == "exact":
        desk.press("Down")
    case, before = desk.view.case, desk.files()
    by_name = {image.path.stem: image for image in case.images}
    assert stems(case.doomed) == ["copy"]
    assert "which the keeper lacks" in "".join(card.caution.text() for card in desk.view.cards)
    desk.view.point_at(by_name["copy"])
    desk.press("K")
    assert case.doomed == []
    desk.view.point_at(by_name["prompted"])
    desk.press("S", "Del")
    [box] = desk.window.findChildren(QMessageBox)
    assert "“prompted.png”: It has a prompt" in box.informativeText()
    assert "sidecars" in box.informativeText()
    assert desk.files() == before
    desk.answer("Move to Trash")
    assert before - desk.files() == {by_name["prompted"].path}


def test_an_offline_file_is_doubted_and_an_unread_one_forbids_the_all_clear(desk):
    duplicates = desk.window.deduplicating
    (desk.root / "day/shot-1 copy.png").unlink()
    desk.press("Ctrl+D")
    [case] = [case for case in duplicates.decisions.review.open if case.group.kind == "exact"]
    assert case.doomed == []
    assert "offline" in case.caution(case.images[1])

    duplicates.find(desk.root / "card")
    desk.press("1")
    desk.press("1")
    assert desk.page.interlude.title.text() == "Not every file was checked"
    assert desk.page.unread.isVisible()
    desk.page.unread_button.click()
    table = duplicates.unread.table.model()
    assert (table.rowCount(), table.index(0, 0).data()) == (1, "broken.jpg")


def test_marking_the_twin_that_stays_spares_the_other(desk):
    twin = shutil.copy2(desk.root / "art/credited.png", desk.root / "day/credited.png")
    desk.window.state.library.index()
    desk.press("Ctrl+D")
    twin.unlink()  # The other tests share this folder.
    [case] = [c for c in desk.window.deduplicating.decisions.review.open if c.group.kind == "near"]
    case.keeper = next(each for each in case.images if each.path.stem == "prompted")
    stays, goes = (each for each in case.images if each.path.stem == "credited")
    assert (case.is_proposed(stays), case.twin_of(goes)) == (False, stays)
    case.choices[stays.path] = True
    assert not case.is_proposed(goes)
