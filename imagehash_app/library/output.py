"""Writes a file that the user asked for. It appears only once it is whole."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from imagehash_app.errors import InvalidRequest


@contextmanager
def whole_file(path: Path, replaceable: Collection[str]) -> Iterator[BinaryIO]:
    """An existing file is replaced only if it has one of these suffixes, or is empty."""
    draft = path.parent / f".export-{secrets.token_hex(4)}.part"
    try:
        _require_replaceable(path, replaceable)
        try:
            with open(draft, "xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _require_replaceable(path, replaceable)
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be written: {error.strerror}.") from error


def _require_replaceable(path: Path, suffixes: Collection[str]) -> None:
    """A slip of the shell's completion must not cost a photo, a sidecar or the library."""
    if not path.exists():
        return
    if not path.is_file() or (path.stat().st_size and path.suffix.lower() not in suffixes):
        raise InvalidRequest(f"{path} exists, and is left as it is. Choose another name.")
    if not os.access(path, os.W_OK):
        raise InvalidRequest(f"{path} is read-only. Choose another name.")
