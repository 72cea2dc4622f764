"""Decoders that crash, hang or need much memory, in real worker processes."""

import os
import struct
import zlib
from itertools import pairwise

import pytest
from PIL import Image

from imagehash_app.errors import UnreadableImage
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.workers import reader
from imagehash_app.library.workers.pool import WorkerPool
from imagehash_app.library.workspace import Workspace
from tests.library import faults
from tests.library.photos import indexed_paths, save_photo

# Every worker runs this at start-up. A file's name tells the decoder how to behave.
SABOTAGE = """
import os, pathlib, signal, time
from imagehash_app.library.workers import pictures, tasks

if os.name == "posix":
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
notes = pathlib.Path(__file__).parent
real_decode = tasks.decode

def decode(file, *arguments, **options):
    name = pathlib.Path(os.fsdecode(file.name)).stem
    if name == "crash" or (name == "unlucky" and not (notes / name).exists()):
        (notes / name).touch()
        os.kill(os.getpid(), signal.SIGSEGV)
    if name == "hang":
        sum(range(10**12))
    if name == "greedy":
        raise MemoryError
    start = time.monotonic()
    picture = real_decode(file, *arguments, **options)
    (notes / f"{name}.span").write_text(f"{start} {time.monotonic()}")
    return picture

tasks.decode = pictures.decode = decode
"""


@pytest.fixture
def notes(tmp_path, monkeypatch):
    folder = tmp_path / "sabotage"
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(SABOTAGE)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder


def reasons(library):
    return {each.path.stem: each.reason for each in library.status().skipped}


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(99)))


@pytest.mark.slow
def test_a_crash_or_a_hang_costs_one_file(tmp_path, notes, monkeypatch):
    monkeypatch.setattr(Workspace, "executor", lambda *_: WorkerPool(2, timeout=1.5))
    photos = tmp_path / "photos"
    good = {save_photo(photos / f"{name}.jpg") for name in ("a", "d", "z")}
    crash, *_ = (save_photo(photos / f"{name}.jpg") for name in ("crash", "hang", "greedy"))
    before = faults.fingerprint(photos)
    with AppLibrary(tmp_path / "library.db") as library:
        assert library.index(photos).skipped == 3
        assert indexed_paths(library) == good
        assert "crashed" in reasons(library)["crash"]
        assert "too long" in reasons(library)["hang"]
        assert "memory" in reasons(library)["greedy"]
        with pytest.raises(UnreadableImage, match="crashed"):
            library.search(crash)
        assert library.search(photos / "a.jpg")[0].path == photos / "a.jpg"
        assert library.index().skipped == 1  # Only a lack of memory may pass by itself.
        dies_once = save_photo(tmp_path / "other" / "unlucky.jpg")
        assert library.index(dies_once.parent).added == 1
        assert (notes / "unlucky").exists()
    assert faults.fingerprint(photos) == before


@pytest.mark.slow
def test_large_images_take_turns_and_larger_ones_are_skipped(tmp_path, notes, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_FILES", 1)
    monkeypatch.setattr(Workspace, "executor", lambda *_: WorkerPool(2))
    photos = tmp_path / "photos"
    photos.mkdir()
    for number in range(3):
        Image.new("1", (8000, 6400 + number)).save(photos / f"large-{number}.png")
    (photos / "giant.png").write_bytes(png_header(25_000, 20_001))
    with AppLibrary(tmp_path / "library.db") as library:
        assert library.index(photos).added == 3
        assert "500 " in reasons(library)["giant"]
    spans = sorted([*map(float, each.read_text().split())] for each in notes.glob("large*.span"))
    assert len(spans) == 3
    assert all(end <= next_start for (_, end), (next_start, _) in pairwise(spans))
