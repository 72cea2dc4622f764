"""Remakes the manual's screenshots from the sample library, in a temporary folder.

    .venv/bin/python packaging/screenshots.py

It needs the extra `dev`, since it works the window as the tests do. The picture of text also needs
the models in IMAGEHASH_APP_TEST_MODELS.
"""

import os
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps, ImageQt
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QMenu

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT))

from imagehash_app.gui.app import open_window, start_application  # noqa: E402
from imagehash_app.gui.main_window import MainWindow  # noqa: E402
from imagehash_app.gui.marks import OfferedPicture  # noqa: E402
from imagehash_app.library.sample.sample import paint_sample  # noqa: E402
from imagehash_app.library.sample.scenes import SCENES, paint_scene  # noqa: E402
from imagehash_app.library.search.conditions import ANYTHING, where  # noqa: E402
from tests.gui.driver import command  # noqa: E402
from tests.gui.keys import press  # noqa: E402
from tests.library.pages import page_of  # noqa: E402
from tests.videos import pan, write_film  # noqa: E402

TARGET = PROJECT / "docs" / "guide" / "images"
SIZE = 1280, 760
TICKET = """COAST RAILWAYS
Lisbon Oriente to Porto Campanha
Friday 14 March, 09:39
Coach 4, seat 52
Booking number CR-7731904
Total 31.90"""
NEW_YEAR_2025, DAY = 1_735_732_800, 86_400


def prepare_sample() -> Path:
    """The sample has no dates, duplicates, videos or unlabelled pictures of its own."""
    sample, dice = paint_sample(), random.Random(0)
    for name in ("Palms/palms-04.jpg", "Cities/cities-02.jpg", "Dunes/dunes-03.jpg"):
        shutil.copy(sample / name, sample / name.replace(".jpg", " copy.jpg"))
    for label in SCENES:
        paint_scene(label, 31).save(sample / f"{label.lower()}-31.jpg")
    scenes = [paint_scene(label, 32) for label in SCENES]
    write_film(sample / "tour.mp4", scenes, size=(480, 270), shot=pan)
    days = defaultdict[Path, list[int]](lambda: dice.sample(range(700), 3))  # A folder's outings.
    for path in sorted(sample.rglob("*.*")):
        day = dice.choice(days[path.parent])
        os.utime(path, (NEW_YEAR_2025 - DAY * day + dice.randrange(3600),) * 2)
    return sample


def settle(window: MainWindow) -> None:
    """Until no job has run for a second, since one job often starts another."""
    state, quiet = window.state, 0
    while quiet < 50:
        QApplication.processEvents()
        time.sleep(0.02)  # Unlike Qt's own wait, this lets the other threads run.
        is_working = state.jobs.pending or state.pass_jobs.pending
        quiet = 0 if is_working else quiet + (not state.reader.is_busy())


def tour(window: MainWindow, sample: Path) -> Iterator[str]:
    """Stops at each screen, with its name."""
    state, grid = window.state, window.workspace.grid

    def keys(*chords: str) -> None:
        for chord in chords:
            settle(window)
            press(window, chord)

    def choose(text: str) -> None:
        command(window.menuBar(), text).trigger()
        settle(window)

    yield "welcome"
    window.welcome.sample_button.click()
    settle(window)
    window.passes.offer.accept_button.click()
    settle(window)
    window.passes.offer.dismiss_button.click()  # That of search by subject.
    window.status.show_message("")
    yield "timeline"
    window.workspace.show_view(window.workspace.views.indexOf(window.people.page))
    yield "people"
    window.workspace.show_view(0)
    grid.setFocus()
    keys("Home", *["Right"] * 14, "Return")
    yield "viewer"
    keys("Esc")
    state.set_words("sailing or palms before December 2024")
    yield "words"
    state.set_words("")
    query = sample / "Balloons/balloons-01.jpg"
    window.querying.search_for(OfferedPicture(query, query.name))
    yield "picture"
    crop = ImageOps.mirror(Image.open(sample / "Cities/cities-01.jpg").crop((40, 20, 440, 300)))
    window.querying.search_for(OfferedPicture(crop, "crop.jpg"), copies=True)
    yield "copies"
    window.querying.clear()
    state.set_condition(where(colour="orange"))
    choose("Filters")
    yield "filters"
    choose("Filters")
    window.curating.edits.create("Moodboard", grid.ids()[::2].tolist())
    settle(window)
    state.set_condition(where(collection="Moodboard"))
    yield "collection"
    state.library.opinions.set("favourite", grid.ids(), True)
    state.set_condition(where(favourite=True))
    state.refresh()
    grid.setFocus()
    keys("Home")
    window.menus.image.popup(window.mapToGlobal(QPoint(380, 90)))
    yield "favourites"
    window.menus.image.close()
    state.set_condition(where(collection="Moodboard"))
    menu = window.menus.file
    menu.popup(window.mapToGlobal(QPoint(8, 28)))
    menu.setActiveAction(command(menu, "Export"))
    yield "export"
    command(menu, "Export").menu().hide()
    menu.setActiveAction(library := command(menu, "Library"))
    library.menu().setActiveAction(command(menu, "Make a Backup"))
    yield "backup"
    menu.close()
    window.activateWindow()
    grid.setFocus()
    state.set_condition(where(kind="video"))
    keys("Home", "Space", ".", ".", ".", ".")
    yield "video"
    keys("Esc")
    state.set_condition(ANYTHING)
    choose("Review Suggestions")
    yield "suggestion"
    window.suggesting.leave()
    choose("Find Duplicates")
    yield "duplicates"
    keys("Esc")
    yield from text_tour(window, sample)


def text_tour(window: MainWindow, sample: Path) -> Iterator[str]:
    """Only with the models that read text, in the folder that the tests take them from."""
    if models := os.environ.get("IMAGEHASH_APP_TEST_MODELS"):
        (sample / "Papers").mkdir()
        page_of(TICKET.splitlines(), (900, 620), 40, 72).save(sample / "Papers/IMG_0412.png")
        window.state.library.text.get_model(models)
        window.state.library.index(read_text=True)
        window.state.refresh()
        window.state.set_words("ticket 7731904")
        settle(window)
        window.viewing.open()
        window.viewing.page.details_button.click()
        yield "text"


def picture_of(window: MainWindow) -> Image.Image:
    picture = ImageQt.fromqpixmap(window.grab())
    for menu in filter(QMenu.isVisible, window.findChildren(QMenu)):
        picture.paste(ImageQt.fromqpixmap(menu.grab()), window.mapFromGlobal(menu.pos()).toTuple())
    return picture


def main() -> None:
    TARGET.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, IMAGEHASH_APP_HOME=home, QT_QPA_PLATFORM="offscreen")
        sample = prepare_sample()
        start_application()
        window = open_window()
        window.resize(*SIZE)
        try:
            for name in tour(window, sample):
                settle(window)
                picture_of(window).save(TARGET / f"{name}.webp", quality=80)
                print(name)
        finally:
            window.close()


if __name__ == "__main__":
    main()
