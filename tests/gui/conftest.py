import gc
import shutil
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from imagehash_app.gui.app import open_window
from imagehash_app.library.app_library import AppLibrary
from tests.gui.driver import paint_photos, settle


@pytest.fixture(scope="session")
def indexed_photos(tmp_path_factory):
    """A folder of labelled pictures, and a library of them that tests copy."""
    folder = tmp_path_factory.mktemp("indexed")
    photos = paint_photos(folder / "photos")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(folder / "home"))
        with AppLibrary(folder / "library.db") as library:
            library.index(photos)
    return photos, folder / "library.db"


@pytest.fixture
def photos(indexed_photos):
    return indexed_photos[0]


@pytest.fixture
def launch(qtbot, threads_for_workers):
    """Opens windows. The test fails if a thread outlives them."""
    threads_before, windows = set(threading.enumerate()), []

    def launch(target=None, library=None):
        windows.append(window := open_window(target, library))
        with qtbot.waitActive(window):
            window.activateWindow()
        settle(qtbot, window)
        return window

    yield launch
    for window in windows:
        window.close()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    windows.clear()
    gc.collect(1)
    assert set(threading.enumerate()) <= threads_before


@pytest.fixture
def window(launch, indexed_photos, tmp_path):
    return launch(library=shutil.copy(indexed_photos[1], tmp_path / "library.db"))
