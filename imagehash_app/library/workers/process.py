"""One worker process, seen from the parent: how it is launched, asked and ended."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

import imagehash_app
from imagehash_app.errors import AppError
from imagehash_app.library.workers import WORKER_FLAG
from imagehash_app.library.workers.child import READY, STILL_WORKING, receive, send

_START_TIMEOUT = 120.0
_PREPARE_TIMEOUT = 600.0
_NICENESS = 10
_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# Otherwise glibc hands each picture's memory back, and the next pays for it again page by page.
_KEEP_FREED_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
    "MALLOC_ARENA_MAX": "1",  # Or else each thread would keep its own.
}
_BOOTSTRAP = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from imagehash_app.library.workers.child import serve; serve()"
)


class WorkerCrashed(Exception):
    """The process died while it ran this task."""

    reason = "The decoder crashed on it. The file may be damaged."


class WorkerTimedOut(WorkerCrashed):
    """The task ran for too long, so its process was killed."""

    reason = "Reading it took too long. The file may be damaged."


class WorkerUnavailable(AppError):
    """No process could be started, which is no fault of the task."""

    def __init__(self, cause: object) -> None:
        super().__init__(f"A worker process could not be started: {cause}")


class WorkerProcess:
    """Create it in a thread that outlives it: Linux kills it when that thread ends."""

    def __init__(self, low_priority: bool, threads: int) -> None:
        try:
            self._process = _launch(low_priority, threads)
        except OSError as error:
            raise WorkerUnavailable(error) from error
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self) -> None:
        """Skip what start-up prints. If start-up fails, its last line is the reason."""
        last_words = ""
        with self._killed_after(_START_TIMEOUT):
            for line in self._replies:
                if line.endswith(READY):
                    return
                last_words = line.decode(errors="replace").strip() or last_words
        self.close()
        raise WorkerUnavailable(last_words or f"it ended with status {self._process.returncode}.")

    def prepare(self, initializer: Callable[[], object]) -> None:
        """Run what must precede any task. If it fails, the process is ended."""
        try:
            _, error = pickle.loads(self.ask(pickle.dumps((initializer, (), {})), _PREPARE_TIMEOUT))
        except WorkerCrashed as crash:
            raise WorkerUnavailable(crash) from crash
        if error is not None:
            self.close()
            raise error

    def ask(self, task: bytes, timeout: float) -> bytes:
        reply = self._next_message(timeout, task)
        while reply == STILL_WORKING:
            reply = self._next_message(timeout)
        return reply

    def _next_message(self, timeout: float, task: bytes | None = None) -> bytes:
        with self._killed_after(timeout) as expired, suppress(EOFError, OSError):
            if task is not None:
                send(self._requests, task)
            reply = receive(self._replies)
            if not expired.is_set():
                return reply
        self.close()
        if expired.is_set():
            raise WorkerTimedOut(f"The worker was stopped after {timeout:g} seconds.")
        raise WorkerCrashed(f"The worker crashed with status {self._process.returncode}.")

    def kill(self) -> None:
        """Safe from any thread: whoever waits for a reply then sees the end of the pipe."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._replies.close()
        with suppress(OSError):  # Closing flushes what a dead worker left unread.
            self._requests.close()

    @contextmanager
    def _killed_after(self, seconds: float) -> Iterator[threading.Event]:
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            self.kill()

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        try:
            yield expired
        finally:
            timer.cancel()


def _launch(low_priority: bool, threads: int) -> subprocess.Popen[bytes]:
    """Start a worker in its own process group, which the terminal's Ctrl+C does not reach."""
    flags, group = 0, None
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS if low_priority else 0
    else:
        group = 0
    process = subprocess.Popen(
        _command(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=_KEEP_FREED_MEMORY | os.environ | dict.fromkeys(_THREAD_SETTINGS, str(threads)),
        creationflags=flags,
        process_group=group,
    )
    if sys.platform == "win32":
        from imagehash_app.library.workers.windows_job import end_with_this_process

        end_with_this_process(process.pid)
    elif low_priority:
        with suppress(OSError):  # Refused when the parent's priority is lower still.
            os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
    return process


def _command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, WORKER_FLAG]
    return [sys.executable, "-P", "-c", _BOOTSTRAP, *_import_path()]


def _import_path() -> list[str]:
    """The parent's import path, less the working folder unless the package lives there."""
    home = Path(imagehash_app.__file__).parents[1].resolve()
    try:
        working = Path.cwd()
    except FileNotFoundError:
        working = Path(os.devnull)
    folders = [(working / entry).resolve() for entry in sys.path]
    return [str(folder) for folder in [*folders, home] if folder != working or folder == home]
