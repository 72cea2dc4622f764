"""Results go to standard output, and messages to standard error. Names stay text in both."""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Mapping
from typing import TextIO

_UNSHOWABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_BYTES_OR_ESCAPES = "imagehash-app-output"


def keep_file_names_intact() -> None:
    """Write names as the file system spells them, so that another program can open them."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error(_BYTES_OR_ESCAPES, _bytes_or_escapes)
        sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors=_BYTES_OR_ESCAPES)
    if isinstance(sys.stderr, io.TextIOWrapper):
        # Windows would write a redirected stream in its code page, which spells few names.
        sys.stderr.reconfigure(encoding=sys.getfilesystemencoding(), errors="backslashreplace")


def print_json(record: Mapping[str, object]) -> None:
    print_line(json.dumps(record, default=os.fspath))


def print_line(text: str = "", end: str = "\n") -> None:
    _write(text, sys.stdout, end)


def tell(message: str) -> None:
    _write(message, sys.stderr)


def complain(problem: object) -> None:
    tell(f"Error: {problem}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _bytes_or_escapes(error: UnicodeError) -> tuple[str | bytes, int]:
    """A name's stray bytes pass. A label that the locale cannot spell is escaped."""
    assert isinstance(error, UnicodeEncodeError)
    try:
        return codecs.lookup_error(sys.getfilesystemencodeerrors())(error)
    except UnicodeError:
        return codecs.backslashreplace_errors(error)


def _write(text: str, stream: TextIO | None, end: str = "\n") -> None:
    if stream is None:  # A windowed build has no streams.
        return
    if stream.isatty():  # A terminal would obey a name's control characters and marks of direction.
        text = _UNSHOWABLE.sub(lambda match: ascii(match[0])[1:-1], text)
    print(text, end=end, file=stream, flush=True)
