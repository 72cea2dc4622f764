import threading

import pytest

from imagehash_app.gui.background.jobs import Job, JobQueue, ReadLane, explain
from imagehash_app.gui.shell import status_bar
from imagehash_app.progress import Progress


@pytest.fixture
def reader(qapp):
    yield (reader := ReadLane())
    reader.shutdown()


def test_a_superseded_answer_is_dropped(qtbot, reader):
    started, release, answers = threading.Event(), threading.Event(), []
    reader.ask("search", lambda: (started.set(), release.wait(10)), answers.append)
    assert started.wait(10)
    reader.ask("search", lambda: "new", answers.append)
    release.set()
    qtbot.waitUntil(lambda: not reader.is_busy())
    assert answers == ["new"]


def test_work_runs_off_the_gui_thread_and_answers_on_it(qtbot, reader):
    threads = []
    reader.ask(
        "x", threading.get_ident, lambda worker: threads.extend([worker, threading.get_ident()])
    )
    qtbot.waitUntil(lambda: bool(threads))
    assert threads[0] != threads[1] == threading.get_ident()


def test_a_failed_job_is_logged_and_the_next_one_runs(qtbot, caplog):
    jobs, messages, results = JobQueue(), [], []
    jobs.failed.connect(lambda error: messages.append(explain(error)))
    jobs.start(Job("Failing", lambda progress: 1 / 0, results.append))
    jobs.start(Job("Working", lambda progress: "done", results.append))
    qtbot.waitUntil(lambda: not jobs.pending)
    jobs.shutdown()
    assert results == ["done"]
    assert messages == ["Something went wrong: division by zero. Help > Show Log has the details."]
    assert "Traceback" in caplog.text


def test_time_left_follows_the_pace_of_the_stage(qtbot, monkeypatch):
    qtbot.addWidget(bar := status_bar.StatusBar())

    def show(second, progress):
        with monkeypatch.context() as patch:
            patch.setattr(status_bar.time, "monotonic", lambda: second)
            bar.show_progress(progress)
        return bar.detail.text()

    assert show(0, Progress("Reading", 0, 1900)) == "0 of 1,900"
    assert show(10, Progress("Reading", 100, 1900)) == "100 of 1,900  ·  about 3 minutes left"
    assert show(11, Progress("Training", 500, 600)) == "500 of 600"
