"""Walks through a JSON file an entry at a time.

COCO's largest file has 450 MB, nearly all of it outlines that we do not need. Loaded whole, it
takes gigabytes. Here ``json`` decodes each entry, and only the brackets around them are ours.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.files.rows import LONGEST_ENTRY, fault

_NOT_SPACE = re.compile(r"[^ \t\r\n]")
# Numbers serve only as ids and labels, so they stay as they are written, which is also quicker.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


class JsonStream:
    def __init__(self, text: TextIO, file: Path) -> None:
        self._text, self._file = text, file
        self._buffer, self._at, self._has_more = "", 0, True
        self._line, self._counted_to = 1, 0

    @property
    def line(self) -> int:
        self._line += self._buffer.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def peek(self) -> str:
        """The next character that is not a space, or none at the end."""
        while True:
            found = _NOT_SPACE.search(self._buffer, self._at)
            self._at = found.start() if found else len(self._buffer)
            if not self._has_more or len(self._buffer) - self._at >= LONGEST_ENTRY:
                return found[0] if found else ""
            self._read_on()

    def value(self) -> Any:
        self.peek()
        try:
            value, self._at = _DECODER.raw_decode(self._buffer, self._at)
        except json.JSONDecodeError as error:
            self._at = error.pos
            limit = f", or has an entry of over {LONGEST_ENTRY:,} characters" * self._has_more
            raise self.fault(f"It is not valid JSON{limit} ({error.msg}).") from error
        except RecursionError as error:
            raise self.fault("Its JSON is nested too deeply.") from error
        return value

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The array that comes next, each entry with its line."""
        return (self.object() for _ in self._entries("[", "]"))

    def object(self) -> tuple[int, dict[str, Any]]:
        if self.peek() not in ("{", ""):
            raise self.fault("An entry is not a JSON object with keys such as “path” and “label”.")
        return self.line, self.value()

    def keys(self) -> Iterator[str]:
        """Of the object that comes next. The caller reads or skips each one's value."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"':
                raise self.fault("It is not valid JSON (expecting a name in double quotes).")
            name = self.value()
            self._take(":")
            yield name

    def skip(self) -> None:
        for _ in self._entries("[", "]") if self.peek() == "[" else [None]:
            self.value()

    def end(self) -> None:
        if self.peek():
            raise self.fault("More follows the end of its JSON. JSON Lines are named “.jsonl”.")

    def fault(self, cause: str) -> InvalidRequest:
        return fault(self._file, self.line, cause)

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() == closing:
            self._take(closing)
            return
        yield
        while self._take("," + closing) == ",":
            yield

    def _take(self, allowed: str) -> str:
        if not (found := self.peek()):
            raise self.fault("Its JSON is cut short.")
        if found not in allowed:
            raise self.fault(f"It is not valid JSON (expecting {' or '.join(map(repr, allowed))}).")
        self._at += 1
        return found

    def _read_on(self) -> None:
        self._line, more = self.line, self._text.read(2 * LONGEST_ENTRY)
        self._buffer, self._has_more = self._buffer[self._at :] + more, bool(more)
        self._at = self._counted_to = 0
