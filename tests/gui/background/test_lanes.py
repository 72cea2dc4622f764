"""The window never waits on the disk, and no error in the background is lost."""

import threading
from pathlib import Path
from types import SimpleNamespace

from imagehash_app.gui import state as state_module
from imagehash_app.gui.background.jobs import Job, JobQueue, ReadLane
from imagehash_app.gui.models.model_offer import when_available
from imagehash_app.library.app_library import AppLibrary
from tests.gui.driver import PER_KIND, settle


def fail(message):
    raise OSError(message)


def test_a_slow_library_opens_in_the_background(qtbot, window, photos, tmp_path, monkeypatch):
    former, release, closed = window.state.library, threading.Event(), []

    class Slow(AppLibrary):
        def __init__(self, path):
            started.set()
            assert release.wait(10)
            super().__init__(path)

        def close(self):
            closed.append(self.path.name)
            super().close()

    started = threading.Event()
    monkeypatch.setattr(state_module, "AppLibrary", Slow)
    window.libraries.open(tmp_path / "given-up.db")
    assert started.wait(10)
    window.libraries.open(tmp_path / "wanted.db")
    window.libraries.add_folders([photos / "bars"])
    assert window.state.library is former
    release.set()
    settle(qtbot, window)
    assert window.state.library.path.name == "wanted.db"
    assert window.workspace.grid.count() == PER_KIND
    assert closed == ["given-up.db"]


def test_polling_and_checking_weights_stay_off_the_gui_thread(qtbot, window, monkeypatch):
    library, threads, ready = window.state.library, [], []
    revision = library.revision

    def noting(read):
        return lambda: threads.append(threading.current_thread()) or read()

    monkeypatch.setattr(library, "revision", noting(revision))
    with AppLibrary(library.path) as other:
        other.labels.edit(other.images.ids()[:1].tolist(), add=["elsewhere"])
    qtbot.waitUntil(lambda: "elsewhere" in window.state.overview.labels)
    when_available(window, window.state, [SimpleNamespace(find=noting(Path))], ready.append)
    qtbot.waitUntil(lambda: bool(ready))
    assert len(threads) >= 3
    assert threading.main_thread() not in threads


def test_errors_that_nobody_waits_for_are_logged(qtbot, caplog):
    jobs, reader, running, release = (
        JobQueue(),
        ReadLane(),
        threading.Semaphore(0),
        threading.Event(),
    )

    def fail_late(message, gate):
        running.release()
        gate.wait(10)
        fail(message)

    jobs.tidy_up(lambda: fail("in a chore"))
    reader.prepare(lambda: fail("ahead of need"))
    reader.ask("topic", lambda: fail_late("superseded", release), print)
    job = Job("Late", lambda _: fail_late("while closing", job.cancelled), print)
    jobs.start(job)
    assert running.acquire(timeout=10) and running.acquire(timeout=10)
    reader.ask("topic", int, print)
    release.set()
    qtbot.waitUntil(lambda: not reader.is_busy())
    jobs.shutdown()
    reader.shutdown()
    logged = {str(record.exc_info[1]) for record in caplog.records}
    assert logged == {"in a chore", "ahead of need", "superseded", "while closing"}
