"""The inside of a worker process: run each task that arrives, and send back its outcome."""

import os
import pickle
import signal
import struct
import sys
import threading
import time
import traceback
from queue import SimpleQueue
from typing import IO, NoReturn

_PR_SET_PDEATHSIG = 1
# A worker's pipes carry this greeting, then messages that each start with their length.
READY = b"imagehash-app worker ready\n"
_LENGTH = struct.Struct("<Q")
STILL_WORKING = b""

_SIGN_OF_LIFE_SECONDS = 0.25

_replies: IO[bytes] | None = None
_last_sign = 0.0
_signing = threading.Lock()  # A task may have several threads.


def serve() -> NoReturn:
    global _replies
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _die_with_parent()
    requests, replies = _take_pipes()
    tasks: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()
    _replies = replies
    replies.write(READY)
    replies.flush()
    while True:
        send(replies, _outcome(tasks.get()))


def keep_alive() -> None:
    """A long task calls this when it has got on, and its time limit starts again."""
    global _last_sign
    if _replies and time.monotonic() - _last_sign > _SIGN_OF_LIFE_SECONDS:
        _last_sign = time.monotonic()
        with _signing:
            send(_replies, STILL_WORKING)


def _die_with_parent() -> None:
    """Have the kernel end this process, even if a hung decoder never lets ``_listen`` run."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off the standard streams, where any library might print into them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard_stream in (0, 1, 2):
        os.dup2(nowhere, standard_stream)
    return pipes


def _listen(requests: IO[bytes], tasks: SimpleQueue[bytes]) -> NoReturn:
    """Keep reading while a task runs, because the end of the pipe means the parent has gone."""
    try:
        while True:
            tasks.put(receive(requests))
    finally:
        os._exit(0)


def _outcome(task: bytes) -> bytes:
    """The pickled pair of the task's result and its exception, one of which is None."""
    try:
        function, args, kwargs = pickle.loads(task)
        return pickle.dumps((function(*args, **kwargs), None))
    except BaseException as error:
        details = traceback.format_exc()
        error.add_note(f"In the worker process:\n{details}")
        try:
            return pickle.dumps((None, error))
        except Exception:
            return pickle.dumps((None, RuntimeError(details)))


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(_LENGTH.pack(len(message)))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """The next message. Raises EOFError once the other end has gone."""
    (length,) = _LENGTH.unpack(_read_exactly(pipe, _LENGTH.size))
    return _read_exactly(pipe, length)


def _read_exactly(pipe: IO[bytes], length: int) -> bytes:
    data = pipe.read(length)
    if len(data) < length:
        raise EOFError
    return data
