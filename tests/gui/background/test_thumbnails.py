"""The loader, and the grid that it feeds, on a real library."""

import os
import sys
import threading
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QDrag, QHelpEvent, QTextDocument
from PySide6.QtWidgets import QApplication, QToolTip

from imagehash_app.errors import UnreadableImage
from imagehash_app.gui.background import thumbnails
from imagehash_app.gui.background.thumbnails import TileLoader, to_qimage
from imagehash_app.gui.grid.drag import IMAGE_IDS_MIME
from imagehash_app.gui.grid.gestures import ThumbnailGrid
from imagehash_app.gui.wording import display_name
from imagehash_app.library.app_library import AppLibrary

BOX = QSize(120, 96)
ODD_NAME = os.fsdecode(b"caf\xe9 <i>%41#.png") if sys.platform == "linux" else "café %41#.png"


def red_of(info):
    return Image.open(info.path).getpixel((0, 0))[0]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Twenty flat pictures, each of its own red."""
    home, photos = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("photos")
    for number, name in enumerate([ODD_NAME, *(f"{n}.png" for n in range(19))]):
        Image.new("RGB", (300, 200), (12 * number, 90, 30)).save(photos / name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(home))
        with AppLibrary(home / "library.db") as library:
            library.index(photos)
            yield library


@pytest.fixture
def infos(library):
    return library.images.info(library.images.ids().tolist())


@pytest.fixture
def loader(qapp, library):
    loader = TileLoader()
    loader.set_library(library)
    yield loader
    loader.shutdown()


@pytest.fixture
def grid(qtbot, loader):
    grid = ThumbnailGrid(loader)
    qtbot.addWidget(grid)
    grid.resize(780, 420)
    grid.show()
    return grid


class Reads:
    """Notes the library's thumbnail reads, which can be held up or made to fail."""

    def __init__(self):
        self.ids, self.threads, self.failing = [], set(), False
        self.gate = threading.Event()
        self.gate.set()


@pytest.fixture
def reads(library, monkeypatch):
    reads, read = Reads(), type(library.images).thumbnail

    def watched(images, image_id, time=None):
        reads.ids.append(image_id)
        reads.threads.add(threading.current_thread())
        reads.gate.wait(5)
        if reads.failing:
            raise UnreadableImage("There is no thumbnail.")
        return read(images, image_id, time)

    monkeypatch.setattr(type(library.images), "thumbnail", watched)
    return reads


def load(qtbot, loader, infos, box=BOX):
    loader.request([info.id for info in infos], box)
    qtbot.waitUntil(lambda: all((t := loader.thumbnail(i)) and t.box == box for i in infos))


def test_a_qimage_has_the_same_pixels_at_an_odd_width():
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (3, 5, 3), np.uint8))
    image = to_qimage(picture)
    for x, y in np.ndindex(picture.size):
        assert image.pixelColor(x, y).getRgb()[:3] == picture.getpixel((x, y))


@pytest.mark.skipif(sys.platform == "win32", reason="its names are not bytes")
def test_any_name_is_shown_on_one_line():
    assert display_name(Path(os.fsdecode(b"/caf\xe9/\xc3\xa9\n<i>.jpg"))) == "/caf\ufffd/é␊<i>.jpg"


def test_tiles_show_their_own_pictures_in_any_order(qtbot, grid, infos, reads):
    def painted_reds():
        shot = grid.grab().toImage()
        return [shot.pixelColor(grid.tile_rect(row).center()).red() for row in range(8)]

    def assert_shown(shown):
        assert painted_reds() == pytest.approx([red_of(info) for info in shown], abs=4)

    grid.show_images(np.array([info.id for info in infos[:8]]))
    qtbot.waitUntil(lambda: assert_shown(infos[:8]))
    grid.show_images(grid.ids()[::-1])
    assert_shown(infos[7::-1])
    assert len(reads.ids) == 8
    assert threading.main_thread() not in reads.threads


def test_only_tiles_near_the_screen_are_loaded(qtbot, grid, loader, infos):
    first, last = infos[0], infos[-1]
    grid.show_images(np.array([first.id, *range(10**6, 2 * 10**6), last.id]))
    qtbot.waitUntil(lambda: loader.thumbnail(first) is not None)
    assert loader.info(last.id) is None
    grid.select_id(last.id)
    qtbot.waitUntil(lambda: loader.thumbnail(last) is not None)


def test_a_new_size_is_loaded_while_the_old_one_stays(qtbot, loader, infos):
    load(qtbot, loader, infos[:1])
    loader.request([infos[0].id], 2 * BOX)
    assert loader.thumbnail(infos[0]).image.size() == QSize(120, 80)
    load(qtbot, loader, infos[:1], 2 * BOX)
    assert loader.thumbnail(infos[0]).image.size() == QSize(240, 160)


def test_requests_that_were_scrolled_past_are_dropped(qtbot, loader, infos, reads):
    reads.gate.clear()
    loader.request([info.id for info in infos[:-1]], BOX)
    qtbot.waitUntil(lambda: len(reads.ids) == 2)
    loader.request([infos[-1].id], BOX)
    reads.gate.set()
    load(qtbot, loader, infos[-1:])
    assert len(reads.ids) == 3


def test_the_cache_drops_the_oldest_but_never_what_is_on_screen(qtbot, loader, infos, monkeypatch):
    monkeypatch.setattr(thumbnails, "CACHE_BYTES", 150_000)
    load(qtbot, loader, infos[:8])
    for info in infos[8:]:
        load(qtbot, loader, [info])
    assert [info for info in infos if loader.thumbnail(info)] == infos[-3:]


def test_refresh_retries_failures_and_keeps_the_rest_on_show(qtbot, loader, infos, reads):
    good, bad = infos[:2]
    load(qtbot, loader, [good])
    reads.failing = True
    load(qtbot, loader, [good, bad])
    assert loader.thumbnail(bad).image is None
    reads.failing, known = False, loader.info(good.id)

    loader.refresh()
    assert loader.info(good.id) is known
    load(qtbot, loader, [good, bad])
    qtbot.waitUntil(lambda: loader.info(good.id) is not known)
    assert loader.thumbnail(bad).image is not None
    assert reads.ids == [good.id, bad.id, bad.id]


def test_leaving_a_library_waits_for_its_reads_and_discards_them(qtbot, loader, infos, reads):
    reads.gate.clear()
    loader.request([info.id for info in infos], BOX)
    qtbot.waitUntil(lambda: len(reads.ids) == 2)
    threading.Timer(0.1, reads.gate.set).start()
    loader.set_library(None)
    assert reads.gate.is_set()
    qtbot.wait(20)
    assert len(reads.ids) == 2
    assert not any(loader.thumbnail(info) or loader.info(info.id) for info in infos)


def test_a_tooltip_shows_markup_in_a_name_as_text(qtbot, grid, loader, infos):
    odd = next(info for info in infos if info.path.name == ODD_NAME)
    grid.show_images(np.array([odd.id]))
    qtbot.waitUntil(lambda: loader.info(odd.id) is not None)
    point = grid.tile_rect(0).center()
    QApplication.sendEvent(grid.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, point))
    document = QTextDocument()
    document.setHtml(QToolTip.text())
    QToolTip.hideText()
    assert display_name(Path(ODD_NAME)) in document.toPlainText()


def test_a_drag_offers_copies_by_the_exact_bytes_of_their_names(qtbot, grid, infos, monkeypatch):
    drags = []
    monkeypatch.setattr(QDrag, "exec", lambda drag, actions: drags.append((drag, actions)))
    grid.show_images(np.array([info.id for info in infos]))
    grid.select_all()
    start, left = grid.tile_rect(1).center(), Qt.MouseButton.LeftButton
    qtbot.mousePress(grid.viewport(), left, pos=start)
    qtbot.mouseMove(grid.viewport(), start + QPoint(40, 0))
    qtbot.mouseRelease(grid.viewport(), left)

    [(drag, actions)] = drags
    assert actions == Qt.DropAction.CopyAction
    uris, ids = (drag.mimeData().data(kind).data() for kind in ("text/uri-list", IMAGE_IDS_MIME))
    assert [int(text) for text in ids.split(b",")] == grid.selected_ids() == grid.ids().tolist()
    expected = [unquote_to_bytes(info.path.as_uri()) for info in infos]
    assert [unquote_to_bytes(uri) for uri in uris.split()] == expected
