"""The folders that the indexing benchmark reads. Each is made once, and kept for later runs."""

import shutil
from contextlib import contextmanager

import numpy as np
from PIL import Image

FILES_PER_FOLDER = 500
_CIFAR_RECORD = 1 + 3 * 32 * 32


@contextmanager
def building(folder):
    """A run that is interrupted leaves nothing that could be taken for the finished folder."""
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    yield draft
    draft.rename(folder)


def camera_files(data, scratch, count):
    """The camera photos in turn, made distinct in content and size by a closing comment."""
    folder = scratch / f"camera-{count}"
    if not folder.exists():
        photos = [path.read_bytes() for path in sorted((data / "camera").glob("*.jpg"))]
        with building(folder) as draft:
            for number in range(count):
                body, end, trailer = photos[number % len(photos)].rpartition(b"\xff\xd9")
                comment = b"\xff\xfe" + (number + 2).to_bytes(2) + b"." * number
                (draft / f"{number:04}.jpg").write_bytes(body + comment + end + trailer)
    return folder


def cifar_files(cifar, scratch, count):
    """CIFAR-10 as PNG files. Past its 60,000 images, their mirror images follow."""
    folder = scratch / f"cifar-{count}"
    if not folder.exists():
        records = np.concatenate([np.fromfile(f, np.uint8) for f in sorted(cifar.rglob("*.bin"))])
        images = records.reshape(-1, _CIFAR_RECORD)[:, 1:].reshape(-1, 3, 32, 32)
        with building(folder) as draft:
            for number in range(count):
                pixels = images[number % len(images)].transpose(1, 2, 0)
                path = draft / f"{number // FILES_PER_FOLDER:03}" / f"{number:06}.png"
                path.parent.mkdir(exist_ok=True)
                picture = Image.fromarray(pixels if number < len(images) else pixels[:, ::-1])
                picture.save(path, compress_level=1)
    return folder
