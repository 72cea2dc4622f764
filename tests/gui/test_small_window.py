"""Every screen, in a window of 1024×640, with long names. A new screen needs a stop on the tour."""

import pkgutil
import shutil
from datetime import date
from importlib import import_module
from unittest.mock import patch

import pytest
from PIL import ImageDraw, ImageFilter
from PIL.PngImagePlugin import PngInfo
from PySide6.QtCore import QRect, QRectF, QSize, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QWidget

from imagehash_app import gui
from imagehash_app.gui.labels.import_question import ImportQuestion
from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.models import comparison
from imagehash_app.gui.widgets.basics import ElidedText, Text, button
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.labels import AmbiguousLabelFile
from imagehash_app.library.search.conditions import ANYTHING, where
from imagehash_app.progress import Progress
from tests.faces import give_faces
from tests.gui.driver import command, drop, hold_the_job_lane, search_words, urls
from tests.gui.fit import misfits, shown_in
from tests.gui.keys import press, settle_edits
from tests.library.conftest import decoded  # noqa: F401
from tests.library.photos import TINTS, photo, save_tagged
from tests.library.test_copies import scene
from tests.videos import write_film

SMALL = QSize(1024, 640)
EVENT = "2023-07-14 Midsummer wedding of Annabel and Maximilian at Lake Windermere"
BACKUP = "Copied from the old laptop before it was sent away for repair"
NAME = "DSC_20230714_183059_the_first_dance_seen_from_the_gallery_final_edit"
LABEL = "grandmother’s eightieth birthday in the walled garden"
PERSON = "Annabel Featherstonehaugh-Cholmondeley"
WORDS = "the first dance seen from the gallery midsummer wedding annabel maximilian windermere"


class Tour:
    def __init__(self, qtbot, root):
        self.qtbot, self.root, self.window = qtbot, root, None
        self.faults, self.visited = {}, set()
        self.users_texts = {EVENT, BACKUP, NAME, LABEL, PERSON, WORDS}
        for path in (root, *root.rglob("*")):
            self.users_texts |= {str(path), path.name}

    def enter(self, window):
        self.window = window
        window.resize(SMALL)

    def settle(self):
        settle_edits(self.qtbot, self.window)

    def press(self, *chords):
        for chord in chords:
            press(self.window, chord)
            self.settle()

    def choose(self, text):
        command(self.window.menuBar(), text).trigger()
        self.settle()

    def look(self, screen, top=None):
        """A fault is told once, for the first screen that has it."""
        top = top or self.window
        for _ in range(4):  # Layouts pass a change up by one level at a time.
            QApplication.processEvents()
        assert top.isVisible(), screen
        faults = misfits(top, self.users_texts)
        if top.size().expandedTo(SMALL) != SMALL:
            faults.append(f"{type(top).__name__} has grown to {top.size().toTuple()}")
        for fault in faults:
            self.faults.setdefault(fault, screen)
        self.visited |= {type(each) for each in shown_in(top)}
        self.window.resize(SMALL)

    def look_and_close(self, screen, accept=False):
        """At the dialog or pop-up that has just been opened."""
        tops = QApplication.topLevelWidgets()
        (top,) = (each for each in tops if each.isVisible() and each is not self.window)
        try:
            self.look(screen, top)
        finally:
            (top.accept if accept else top.close)()
        with self.qtbot.waitActive(self.window):
            self.window.activateWindow()

    def look_at_modal(self, text):
        """For a command that returns only when its dialog is closed."""
        QTimer.singleShot(0, lambda: self.look_and_close(text))
        self.choose(text)


def browsing(tour):
    window = tour.window
    tour.look("browsing")
    tour.press("Home", "T", "Right", "T", "Ctrl+L", "Ctrl+I")
    tour.look("browsing, with the filters, favourites and details")
    window.filtering.bar.more_button.click()
    tour.look("all the filters")
    window.state.set_condition(where(folder=tour.root / EVENT, name="no such name"))
    tour.settle()
    tour.look("nothing matches")
    window.state.set_condition(ANYTHING)


def keeping(tour):
    window, state = tour.window, tour.window.state
    window.curating.commands.create([1, 2])
    tour.look_and_close("a new collection")
    window.curating.edits.create(BACKUP, window.workspace.grid.ids()[:5].tolist())
    tour.settle()
    state.set_condition(where(collection=BACKUP))
    tour.settle()
    tour.look("a collection")
    window.curating.commands.delete(max(state.overview.collections, key=lambda each: each.images))
    tour.look_and_close("the question before deleting a collection")
    window.curating.commands.copy_to_folder(state.overview.collections[0])
    tour.look_and_close("the question before copying a collection")
    state.set_condition(where(label=LABEL, colour="#c83c32", min_rating=3))
    tour.choose("Save Search")
    QApplication.activeModalWidget().field.setText(EVENT)
    tour.look_and_close("saving a search", accept=True)
    tour.settle()
    tour.look("a saved search, by colour and stars")
    names = window.label_names
    for ask in (names.ask_to_rename, names.ask_to_merge, names.ask_to_delete):
        ask(LABEL)
        tour.look_and_close(f"{ask.__name__} a label")
    state.set_condition(where(folder=tour.root / EVENT))
    for order in ("folder", "size", "date"):
        state.change(order=order)
        tour.settle()
        tour.look(f"a folder, by {order}")


def searching(tour):
    window, grid = tour.window, tour.window.workspace.grid
    drop(grid, urls(tour.root / EVENT / f"{NAME}-0.png"))
    tour.settle()
    grid.setFocus()
    tour.press("End")
    tour.look("a picture, in a folder")
    window.state.set_condition(where(min_side=10, orientation="landscape"))
    window.parts.pick(QRectF(0.1, 0.1, 0.7, 0.7))
    tour.settle()
    tour.look("a part, filtered")
    tour.choose("Search for a Part")
    tour.look_and_close("the part picker")
    grid.setFocus()
    tour.press("End", "G", "End", "B")
    tour.look("marks")
    tour.press("Alt+2")
    tour.look("the offer of search by subject")
    tour.choose("Search by Subject")
    tour.look_and_close("the offer of a download")
    window.parts.pick(None)
    tour.press("Alt+3")
    tour.look("copies")
    tour.press("Alt+1")
    search_words(tour.qtbot, window, WORDS)
    tour.look("a picture and words")
    window.state.set_query(None)
    tour.settle()
    tour.look("words")
    window.state.set_condition(ANYTHING)
    window.state.set_words("")
    tour.settle()


def sentences(tour):
    window = tour.window
    search_words(tour.qtbot, window, f"{PERSON} in Porto or Vienna in July 2019, without videos")
    assert len(window.understanding.chips.chips) >= 4 and window.workspace.grid.count()
    tour.look("a sentence's chips")
    search_words(tour.qtbot, window, f"{PERSON} in 2003")
    assert window.workspace.grid.remedy.isVisible()
    tour.look("a sentence that finds nothing")
    window.state.set_words("")
    window.workspace.show_view(1)
    tour.settle()
    assert window.placing.covers.covers
    tour.look("places")
    window.workspace.show_view(0)


def acting(tour):
    tour.window.workspace.grid.setFocus()
    tour.press("Home", "Ctrl+Shift+S")
    tour.look_and_close("sharing")
    tour.press("Del")
    tour.look_and_close("the question before trashing a picture")
    tour.press("H")
    tour.look("something hidden")
    tour.press("Ctrl+Z")


def viewing(tour):
    tour.window.workspace.grid.setFocus()
    tour.press("Home", "Space")
    tour.look("the viewer")
    tour.press("I")
    tour.look("the viewer's details")
    tour.press("I")
    tour.press("Esc")


def videos(tour):
    window, grid = tour.window, tour.window.workspace.grid
    tour.look("the offer to index videos")
    assert window.passes.offer.isVisible()
    window.passes.offer.accept_button.click()
    tour.qtbot.waitUntil(lambda: not window.state.overview.videos_waiting, timeout=60_000)
    tour.settle()
    window.state.set_condition(where(name=".mp4"))
    window.querying.search_for(OfferedPicture(scene(3)), copies=False)
    tour.settle()
    grid.setFocus()
    tour.press("Home", "T")
    tour.look("a video, found and a favourite")
    tour.press("Space", ".")
    tour.look("a video in the viewer")
    assert window.viewing.page.frames.isVisible()
    tour.press("Esc")
    window.state.set_condition(ANYTHING)
    window.querying.clear()


def people(tour):
    window, page = tour.window, tour.window.people.page
    window.workspace.show_view(window.workspace.views.indexOf(page))
    tour.settle()
    tour.look("the offer to find people")
    tour.choose("Find People")
    tour.look_and_close("the question before faces are measured")
    give_faces(window.state.library, [1, 1, 1, 2, 2, 3])
    window.state.refresh()
    tour.settle()
    page.setFocus()
    tour.press("N")
    QApplication.activeModalWidget().field.setText(LABEL)
    tour.look_and_close("naming a person", accept=True)
    page.rest_button.click()
    tour.settle()
    tour.look("everyone")
    page.forget_button.click()
    tour.look_and_close("the question before forgetting faces")
    page.setFocus()
    tour.press("Return")
    assert page.title.text() == LABEL
    tour.look("one person")
    window.workspace.show_view(0)


def duplicates(tour):
    page, kinds = tour.window.deduplicating.page, set()
    tour.press("Ctrl+D")
    for _ in range(page.groups.model().rowCount()):
        kinds.add(kind := page.comparison.case.group.kind)
        tour.look(f"{kind} duplicates")
        tour.press("Down")
    page.all_button.click()
    tour.look_and_close("the question before the trash")
    page.tiers.button(1).click()
    tour.settle()
    kinds.add(page.comparison.case.group.kind)
    tour.look("similar shots")
    assert kinds == {"exact", "near", "similar"}
    tour.window.deduplicating.find(tour.root / BACKUP)
    tour.look("looking for duplicates")
    tour.settle()
    tour.press("P")
    tour.look("a folder and the rest, with something to undo")
    page.unread_button.click()
    tour.look_and_close("files that were not compared")
    page.back_button.click()


def labelling(tour):
    window = tour.window
    window.workspace.grid.setFocus()
    tour.press("Home", "L")
    tour.look_and_close("the label pop-up")
    tour.choose("Review Suggestions")
    tour.look("a suggestion")
    tour.press("Y")
    tour.look("a suggestion, after an answer")
    while window.suggesting.page.card.isVisible():
        tour.press("S")
    tour.look("all reviewed")
    window.suggesting.ask_for_names(window.state.model, window.state.index)
    tour.look("labels from words")
    window.suggesting.leave()
    tour.choose("Label Sources")
    tour.look_and_close("label sources")
    file, options = tour.root / f"{NAME}.csv", ("path_column", "label_column", "relative_to")
    doubt = AmbiguousLabelFile(file, "Two columns could hold labels.", options, [LABEL, NAME])
    ImportQuestion(window, file, doubt, {}).open()
    tour.look_and_close("a question about a label file")


def comparing(tour):
    card = tour.window.comparing
    with patch.object(comparison, "QUICK_METHODS", ("lph", "pca-itq")):
        card.compare()
    tour.look("comparing methods", card.dialog)
    tour.settle()
    assert card.dialog.report
    tour.look_and_close("the report card")


def dialogs(tour):
    window = tour.window
    lists = ("Excluded Folders", "Skipped Files", "Damaged Files", "Other Files")
    for text in (
        *lists,
        "Moved to the Trash",
        "Preferences",
        "Keyboard Shortcuts",
        "About",
        "Manual",
    ):
        tour.choose(text)
        tour.look_and_close(text)
    tour.look_at_modal("Other…")
    for name in (EVENT, NAME):
        window.folders.exclude(tour.root / name)
        tour.look_and_close("the question before excluding")
    window.exporting.jobs.progressed.emit(Progress("Drawing the contact sheet", 1200, 48000))
    window.exporting.dialog.show()
    tour.look_and_close("an export")
    for menu in window.menuBar().findChildren(QMenu):
        if menu.actions():
            menu.popup(window.pos())
            tour.look(f"the {menu.accessibleName()} menu", menu)
            menu.close()


def news(tour):
    window, status = tour.window, tour.window.status
    window.state.warned.emit(f"{tour.root / EVENT / NAME}.png could not be read. " * 2)
    status.show_summary("1,234,567 images", 1234, [tour.root], 56789)
    window.passes.progress.show_state(
        ["Describing subjects: 123,456 of 1,234,567", "paused"], Progress("", 1, 9), "Resume"
    )
    tour.look("a problem, and a full status bar")
    window.state.informed.emit(f"“{EVENT}” was found in its new place.")
    tour.look("news")
    hold_the_job_lane(window)
    window.libraries.rescan()
    tour.qtbot.waitUntil(lambda: status.detail.text().startswith("3 of 10"))
    window.state.jobs.blockSignals(True)
    status.show_progress(Progress("Learning from your pictures (finding neighbours)", 1, 1234567))
    tour.look("a job, and another that waits")
    status.show_message("File > Look Inside > Search by Subject turns it on at any time.")
    tour.look("news during a job")
    window.state.jobs.blockSignals(False)
    window.state.jobs.cancel_all()


STOPS = (browsing, keeping, searching, viewing, duplicates, labelling, comparing, videos)
STOPS += (sentences, acting, people, dialogs, news)


def paint_library(root):
    """Enough for a report card, with every kind of duplicate and of file that is left out."""
    for folder, tint in zip((EVENT, LABEL, BACKUP), TINTS.values(), strict=False):
        (root / folder).mkdir(parents=True)
        for number in range(20):
            photo(len(folder) * 20 + number, tint).save(root / folder / f"{NAME}-{number}.png")
    for number, tint in enumerate(TINTS.values()):
        photo(number, tint).save(root / f"{NAME}-{number}.png")
    for number in range(4):
        shutil.copy(root / EVENT / f"{NAME}-0.png", root / BACKUP / f"{NAME}-0 ({number}).png")
        shot = scene(0)
        ImageDraw.Draw(shot).circle((100 + 20 * number, 120), 6, "white", "black")
        shot.filter(ImageFilter.GaussianBlur(number / 2)).save(root / EVENT / f"{NAME}{number}.png")
    for folder, key in ((EVENT, "parameters"), (BACKUP, "Author"), (LABEL, "Copyright")):
        (note := PngInfo()).add_text(key, LABEL)
        scene(1).save(root / folder / f"{NAME}.png", pnginfo=note)
    (root / BACKUP / f"{NAME}.jpg").write_bytes(b"\xff\xd8\xff cut short")
    (root / BACKUP / f"{NAME}.txt").write_text(LABEL)
    save_tagged(root / EVENT / f"{NAME}-abroad.jpg", 9, date(2019, 7, 14), "Porto", [PERSON])
    write_film(root / EVENT / f"{NAME}-film.mp4", map(scene, (2, 3, 4)))


@pytest.fixture
def widest_font(qapp):
    """The last of the theme's fonts, which a bare machine has. The others need less room."""
    font = qapp.font()
    wide = QFont("DejaVu Sans")
    wide.setPointSizeF(9.75)
    qapp.setFont(wide)
    yield
    qapp.setFont(font)


def screens(window):
    """The classes of every page, dialog and pop-up."""
    for module in pkgutil.walk_packages(gui.__path__, f"{gui.__name__}."):
        import_module(module.name)
    pages = {type(window.pages.widget(number)) for number in range(window.pages.count())}
    kinds = [QWidget]
    for kind in kinds:
        kinds += kind.__subclasses__()
    ours = (kind for kind in kinds if kind.__module__.startswith(gui.__name__))
    return pages | {k for k in ours if issubclass(k, QDialog) or k.__name__.endswith("Popup")}


@pytest.mark.usefixtures("decoded", "widest_font")
def test_nothing_is_clipped_on_any_screen(qtbot, launch, tmp_path):
    paint_library(root := tmp_path / "photos")
    with AppLibrary(tmp_path / "library.db") as library:
        library.index(root)
    tour = Tour(qtbot, root)
    tour.enter(window := launch())
    tour.look("welcome")
    window.libraries.open(tmp_path / "library.db")
    qtbot.waitUntil(lambda: window.workspace.grid.count() > 0)
    for stop in STOPS:
        tour.settle()
        stop(tour)
    faults = [f"{screen}: {fault}" for fault, screen in tour.faults.items()]
    assert not faults, "\n".join(faults)
    assert screens(window) - tour.visited == set(), "These need a stop on the tour."


@pytest.mark.parametrize(
    ("make", "box", "fault"),
    [
        (lambda: button("Move to trash"), (0, 0, 50, 40), "needs"),
        (lambda: button("Undo"), (250, 0, 100, 40), "outside"),
        (lambda: button("Undo"), (0, 150, 100, 40), " over "),
        (lambda: Text("Nothing is moved until you say so.", wrap=True), (0, 0, 90, 20), "needs"),
        (lambda: Text(NAME, wrap=True), (0, 0, 90, 100), "cannot wrap"),
        (lambda: ElidedText("Similar to the pasted picture"), (0, 0, 120, 20), "our own words"),
        (lambda: ElidedText(NAME), (0, 0, 40, 20), "too little"),
    ],
)
def test_each_kind_of_misfit_is_noticed(qtbot, make, box, fault):
    qtbot.addWidget(top := QWidget())
    top.resize(300, 200)
    for widget, place in ((ElidedText(NAME), (0, 170, 300, 30)), (make(), box)):
        assert not misfits(top, {NAME})
        widget.setParent(top)
        widget.setGeometry(QRect(*place))
        widget.show()
        top.show()
    assert fault in " ".join(misfits(top, {NAME}))
