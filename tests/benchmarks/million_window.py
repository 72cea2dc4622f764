"""The measured half of ``million``: a fresh process that opens the window and works it."""

import json
import re
import sys
import time
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer

from imagehash_app.gui.app import open_window, start_application
from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.records import ModelInfo
from tests.library.photos import rank

PATIENCE_SECONDS = 900
SCREENFUL, REPEATS = 25, 3
SCROLL_STEPS, SCROLL_PIXELS, FRAME_SECONDS = 300, 120, 0.016


class Session:
    def __init__(self, library):
        self.app = start_application()
        self.window = open_window(library=library)
        self.window.resize(1440, 900)
        self.state, self.grid = self.window.state, self.window.workspace.grid
        self.problems = []
        self.state.warned.connect(self.problems.append)
        self._beats = []
        self._pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(lambda: self._beats.append(time.perf_counter()))
        self._pulse.start()

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            self.app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            if self.problems or time.monotonic() > deadline:
                self.window.close()
                sys.exit(f"The window did not get there. {self.problems}")

    def pause(self, seconds):
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end)

    def settle(self):
        self.wait(lambda: self.state.jobs.is_idle() and not self.state.reader.is_busy())

    def browse(self):
        self.window.querying.clear()
        self.settle()

    def search(self, source):
        """Seconds until the ranked tiles are painted. Their thumbnails follow."""
        former, began = self.state.search.query, time.perf_counter()
        self.window.querying.search_for(OfferedPicture(source, "query.jpg"))
        self.wait(lambda: self.state.search.query is not former)
        before = self.state.results
        self.wait(lambda: self.state.results is not before and self.state.results.ranking)
        self.grid.viewport().repaint()
        return time.perf_counter() - began

    def time_searches(self, title, paths):
        ranked, pictured = [], []
        for path in paths:
            pixels = self.state.library.examples.read(path).pixels
            self.browse()  # Or a repeated query would find its tiles painted.
            self.pause(0.5)
            began = time.perf_counter()
            ranked.append(self.search(pixels))
            self.wait(self._thumbnails_are_in)
            pictured.append(time.perf_counter() - began)
        figure = f"{1000 * median(ranked):.0f} ms (slowest {1000 * max(ranked):.0f})"
        row(f"Pixels to ranked tiles, {title}, median of {len(paths)}", figure, "100 ms")
        row(f"The same, with {SCREENFUL} thumbnails", f"{1000 * median(pictured):.0f} ms", "")

    def _thumbnails_are_in(self):
        tiles = map(self.grid._tile, reversed(range(SCREENFUL)))
        return all(tile.thumbnail for tile in tiles)

    def scroll(self):
        bar = self.grid.verticalScrollBar()
        for _ in range(SCROLL_STEPS):
            bar.setValue(bar.value() + SCROLL_PIXELS)
            self.pause(FRAME_SECONDS)

    def time_frames(self):
        """Painting alone, in steps that a fast wheel would take."""
        bar, times = self.grid.verticalScrollBar(), []
        for _ in range(SCROLL_STEPS):
            began = time.perf_counter()
            bar.setValue(bar.value() + SCROLL_PIXELS)
            self.app.sendPostedEvents(None, QEvent.Type.UpdateRequest)
            times.append(time.perf_counter() - began)
            self.pause(FRAME_SECONDS)
        spread("A frame while scrolling", times, "16 ms")

    def time_resizing(self):
        times = []
        for width in (*range(1432, 1200, -8), 1440):
            began = time.perf_counter()
            self.window.resize(width, 900)
            self.app.sendPostedEvents()
            self.grid.repaint()
            times.append(time.perf_counter() - began)
            self.pause(0.05)
        spread("A frame while resizing", times, "50 ms")

    def report_cover(self):
        """At the top of the timeline."""
        room = self.grid.viewport().rect()
        tiles = [self.grid.tile_rect(row) for row in range(200)]
        area = sum((tile & room).width() * (tile & room).height() for tile in tiles)
        share = area / room.width() / room.height()
        whole = sum(map(room.contains, tiles))
        row(
            "Whole pictures in view; the grid's share under pictures",
            f"{whole}; {share:.0%}",
            "24; 85%",
        )

    def time_jumps(self):
        scrubber, times = self.window.browsing.scrubber, []
        for month in range(1, 240, 6):
            began = time.perf_counter()
            scrubber.go_to(month)
            self.grid.repaint()
            times.append(time.perf_counter() - began)
            self.pause(0.05)
        spread("A jump to a month, until it is painted", times, "50 ms")

    def until_shown(self, change):
        before, began = self.state.results, time.perf_counter()
        change()
        self.wait(lambda: self.state.results is not before)
        self.grid.repaint()
        seconds = time.perf_counter() - began
        self.settle()
        return seconds

    def time_orders(self):
        times = {order: [] for order in ("name", "folder", "size", "date")}
        for _ in range(REPEATS):
            for order, seconds in times.items():
                seconds.append(self.until_shown(partial(self.state.change, order=order)))
        for order, seconds in times.items():
            spread(f"Sorting by {order}", seconds, "1 s")

    def time_refreshes(self):
        times = [self.until_shown(self.state.refresh) for _ in range(REPEATS)]
        spread("A refresh of the sidebar and the grid, as during indexing", times, "")

    def train(self, model, retrain=False):
        self.window.methods.train(model, retrain=retrain)
        self.settle()

    @contextmanager
    def watching(self, activity):
        self._beats[:] = [time.perf_counter()]
        yield
        beats = [*self._beats, time.perf_counter()]
        stall = max(later - earlier for earlier, later in pairwise(beats))
        title = f"Longest stall while {activity} ({beats[-1] - beats[0]:.0f} s)"
        row(title, f"{1000 * stall:.0f} ms", "50 ms")


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def spread(title, seconds, target):
    figure = f"{1000 * median(seconds):.1f} ms (slowest {1000 * max(seconds):.0f})"
    row(f"{title}, median of {len(seconds)}", figure, target)


def report_memory(when):
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    row(f"Peak memory of the window's process, {when}", f"{int(peak) * 1024e-6:.0f} MB", "600 MB")


def measure_browsing(plan):
    session = Session(Path(plan["library"]))
    session.wait(session.grid.count)
    session.grid.repaint()
    row("Launch until the first tiles show", f"{time.time() - plan['launched']:.2f} s", "5 s")
    session.settle()
    session.grid.scroll_to(0)  # It reopens where it was left, but only the top has thumbnails.
    session.report_cover()
    session.time_frames()
    session.time_resizing()
    session.time_jumps()
    with session.watching("refreshing"):
        session.time_refreshes()
    with session.watching("sorting"):
        session.time_orders()
    report_memory("after browsing")
    session.window.close()


def measure_searching(plan):
    queries = [Path(each) for each in plan["queries"]]
    session = Session(Path(plan["library"]))
    session.wait(session.window.windowHandle().isExposed)
    session.window.repaint()
    row("Launch until the window shows", f"{time.time() - plan['launched']:.2f} s", "1.5 s")
    session.wait(lambda: session.state.library)
    session.search(queries[0])
    row("Launch until a search answers", f"{time.time() - plan['launched']:.2f} s", "5 s")
    session.settle()
    session.time_searches("LPH", queries)
    session.browse()
    with session.watching("scrolling"):
        session.scroll()
    report_memory("after searching and scrolling")
    with session.watching("switching to STPH"):
        session.train(ModelInfo("stph", 64, session.state.model.descriptor))
    session.search(Path(plan["tied"]))
    wanted = session.state.overview.status.images // 5  # Twice as many as were made to tie.
    tied = rank(session.state.library, session.state.search.query.example, wanted).distances == 0
    session.time_searches(f"STPH with {tied.sum():,} at distance 0", [Path(plan["tied"])] * 5)
    session.browse()
    with session.watching("retraining LPH and re-encoding"):
        session.train(ModelInfo("lph", 256, session.state.model.descriptor), retrain=True)
    with session.watching("indexing real photos"):
        session.window.libraries.add_folders([Path(plan["newcomers"])])
        session.settle()
    report_memory("after retraining and indexing too")
    session.window.close()


if __name__ == "__main__":
    {"browsing": measure_browsing, "searching": measure_searching}[sys.argv[1]](
        json.loads(sys.argv[2])
    )
