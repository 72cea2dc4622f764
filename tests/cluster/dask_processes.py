"""A real scheduler and workers on loopback."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


class Dask:
    def __init__(self, folder):
        self._folder = folder
        self._processes = []
        self._file = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"
        )
        self.address = None

    def wait_for_scheduler(self):
        wait_until(lambda: self._file.exists() and self._file.read_text().rstrip().endswith("}"))
        self.address = json.loads(self._file.read_text())["address"]

    def add_worker(self):
        options = "--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"
        return self._start("worker", *options, "--local-directory", self._folder)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()

    def _start(self, command, *options):
        common = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", self._file
        settings = {
            "PYTHONPATH": str(PROJECT),
            "IMAGEHASH_APP_HOME": str(self._folder / "home"),
            "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
        }
        with open(self._folder / f"{len(self._processes)}.log", "wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", command, *common, *options],
                stdout=log,
                stderr=log,
                cwd=self._folder,
                env=os.environ | settings,
            )
        self._processes.append(process)
        return process
