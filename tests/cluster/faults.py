"""Stand-ins for ``read_files``, which the workers import by name."""

import os
import signal
import time
from pathlib import Path

from imagehash_app.library.workers.tasks import read_files


def crash_on_poison(home_pid, tasks, *rest, **options):
    """A file named "unlucky" crashes only on the cluster."""
    names = [b"poison.png"] if os.getppid() == home_pid else [b"poison.png", b"unlucky.png"]
    if any(os.path.basename(task.path) in names for task in tasks):
        os.kill(os.getpid(), signal.SIGKILL)
    return read_files(tasks, *rest, **options)


def stall_once(note, tasks, *rest, **options):
    """The first caller notes its Dask worker's process id, and hangs."""
    try:
        os.symlink(str(os.getppid()), note)
    except FileExistsError:
        return read_files(tasks, *rest, **options)
    time.sleep(60)
    raise AssertionError("Nobody stopped this worker.")


def stalled_worker(note):
    return int(Path(note).readlink().name)


def kill_the_dask_worker(home_pid):
    if os.getppid() != home_pid:
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(60)
    return "ran at home"
