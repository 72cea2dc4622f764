import subprocess
import sys

from imagehash_app.__main__ import main_without_console
from imagehash_app.library.workers import WORKER_FLAG, child


def test_without_streams_even_a_missing_path_reaches_a_window_that_can_print(monkeypatch):
    received = []

    def window(arguments):
        received.append(arguments)
        sys.stdout.write("\udce9")
        sys.stderr.write("a library's progress bar")
        return 7

    monkeypatch.setattr("imagehash_app.gui.app.main", window)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    for name, value in {"argv": ["app", "gone.jpg"], "stdout": None, "stderr": None}.items():
        monkeypatch.setattr(sys, name, value)
    assert (main_without_console(), received) == (7, [["gone.jpg"]])


def test_the_launcher_serves_as_a_bundles_worker():
    launcher = "from imagehash_app.__main__ import main_without_console as main; main()"
    command = [sys.executable, "-c", launcher, WORKER_FLAG]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert worker.stdout.readline().endswith(child.READY)
