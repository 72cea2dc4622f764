"""The entry point: a command goes to the command line, and anything else opens the window."""

import atexit
import gc
import os
import sys
from contextlib import redirect_stderr, redirect_stdout

from imagehash_app.cli import COMMANDS, version_line
from imagehash_app.library.workers import WORKER_FLAG

_INTERRUPTED = 130


def main() -> int:
    arguments = sys.argv[1:]
    if arguments == [WORKER_FLAG]:
        from imagehash_app.library.workers.child import serve

        serve()
    if arguments == ["--version"]:  # Without the time that it takes to set up every command.
        print(version_line())
        return 0
    try:
        return _open_window(arguments) if _is_for_window(arguments) else _run_command()
    except KeyboardInterrupt:
        return _INTERRUPTED


def main_without_console() -> int:
    """For a launcher that can print nothing: the window explains even a path that is missing."""
    arguments = sys.argv[1:]
    if arguments == [WORKER_FLAG]:
        return main()
    # Windows gives such a program no streams, and libraries write to them unasked.
    with (
        open(os.devnull, "w", encoding="utf-8", errors="replace") as nowhere,
        redirect_stdout(sys.stdout or nowhere),
        redirect_stderr(sys.stderr or nowhere),
    ):
        return _open_window(arguments)


def _is_for_window(arguments: list[str]) -> bool:
    """At most one existing path, and ``--library``. The command line explains everything else."""
    words = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--library":
            next(remaining, None)
        elif not argument.startswith("--library="):
            words.append(argument)
    return len(words) <= 1 and all(word not in COMMANDS and os.path.exists(word) for word in words)


def _open_window(arguments: list[str]) -> int:
    from imagehash_app.gui.system_packages import why_no_window

    if sys.platform == "linux" and (reason := why_no_window()):
        print(reason, file=sys.stderr)
        return 1

    from imagehash_app.gui import app

    return app.main(arguments)


def _run_command() -> int:
    gc.set_threshold(50_000)  # Imports make many objects and no garbage.
    atexit.register(gc.freeze)  # Nor is any worth finding at the end.
    from imagehash_app.cli import app

    return app.main()


if __name__ == "__main__":
    sys.exit(main())
