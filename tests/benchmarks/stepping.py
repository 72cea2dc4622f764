"""Stepping through camera JPEGs in the viewer: from the key until the sharp picture is painted.

xvfb-run -s "-screen 0 1920x1200x24" python -m tests.benchmarks.stepping --photos DATA/camera
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEvent, QObject

from imagehash_app.library.app_library import AppLibrary
from tests.benchmarks.million_window import Session
from tests.gui.keys import press


class Watch(QObject):
    """Notes when the viewer paints another picture, decoded from its file."""

    def __init__(self, page):
        super().__init__()
        self._page, self._former, self.has_painted = page, None, False
        page.picture.installEventFilter(self)

    def start(self):
        self._former, self.has_painted = self._page.picture.image.cacheKey(), False

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            image = self._page.picture.image
            is_sharp = not image.isNull() and not self._page.remark.text()
            self.has_painted |= is_sharp and image.cacheKey() != self._former
        return False


def timed(session, watch, key, pace):
    """Milliseconds. The wait ends once the event loop has finished that painting."""
    watch.start()
    began = time.perf_counter()
    press(session.window, key)
    session.wait(lambda: watch.has_painted)
    taken = time.perf_counter() - began
    session.pause(pace - taken)
    return 1000 * taken


def measure(library, pace):
    session = Session(library)
    window, watch = session.window, Watch(session.window.viewing.page)
    session.wait(lambda: session.grid.count())
    session.pause(2)
    session.settle()
    window.activateWindow()
    session.grid.setFocus()
    session.pause(0.5)
    press(window, "Home")
    print(f"Opening the first picture: {timed(session, watch, 'Return', 2):.0f} ms\n")
    print("| View | Steps | Median | Slowest |\n|---|---|---|---|")
    steps = session.grid.count() - 1
    for view in ("A window", "Full screen"):
        keys = (["Right"] * steps + ["Left"] * steps) * 2
        times = [timed(session, watch, key, pace) for key in keys]
        name = f"{view}, {window.width()}×{window.height()}"
        print(f"| {name} | {len(times)} | {median(times):.0f} ms | {max(times):.0f} ms |")
        press(window, "F11")
        window.resize(window.screen().size())  # Xvfb has no window manager to do it.
        session.pause(1)
    window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, required=True, help="a folder of camera JPEGs")
    parser.add_argument("--pace", type=float, default=0.5, help="seconds from key to key")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["IMAGEHASH_APP_HOME"] = home
        with AppLibrary(path := Path(home, "library.db")) as library:
            library.index(options.photos)
        measure(path, options.pace)


if __name__ == "__main__":
    main()
