"""Descriptors kept between runs, a file for each descriptor and set of images."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from imagehash_app.benchmark.dataset import Warn
from imagehash_app.library import locations

NPZ_ERRORS = (ValueError, EOFError, BadZipFile)


def cache_file(descriptor_key: str, data: Iterable[bytes]) -> Path:
    digest = hashlib.sha256(descriptor_key.encode())
    for part in data:
        digest.update(part)
    return locations.cache_folder() / "benchmark" / f"{digest.hexdigest()}.npz"


def load(file: Path) -> dict[str, np.ndarray] | None:
    """None if the file is missing or damaged."""
    with suppress(OSError, *NPZ_ERRORS), file.open("rb") as stream, np.load(stream) as arrays:
        return dict(arrays)
    return None


def save(file: Path, warn: Warn, arrays: dict[str, np.ndarray]) -> None:
    partial = file.with_suffix(f".{os.getpid()}.npz")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            np.savez(partial, **arrays)  # type: ignore[arg-type]
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        warn(f"The descriptors could not be cached: {error}")
