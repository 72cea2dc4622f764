"""What every reader is asked and answers, and the way to load that most formats share."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from io import SEEK_END
from typing import BinaryIO

from PIL import Image

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.metadata.exif import Capture, orientation_of

MAX_PIXELS = 500_000_000
LARGE_PIXELS = 50_000_000
TOO_LARGE = f"The image is larger than the limit of {MAX_PIXELS // 10**6} megapixels."
CUT_SHORT = "The file is cut short: part of the image is missing."
NOT_AN_IMAGE = "The file is not an image in a supported format."

# Odd EXIF is common, and nothing that a user can act on.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")


class LargeImage(Exception):
    """Decoding would take so much memory that it should not run beside other large images."""


@dataclass(frozen=True)
class DecodeRequest:
    least_side: int
    """A reader may skip detail as long as the longest side keeps this many pixels."""
    allow_large: bool
    may_use_preview: bool = False
    """The pixels are only to be described, so a large preview serves as well as the picture."""

    def admit(self, size: tuple[int, int], held: tuple[int, int] | None = None) -> None:
        """Refuse by the header. ``held`` is the size in memory, if it is not the full one."""
        if size[0] * size[1] > MAX_PIXELS:
            raise UnreadableImage(TOO_LARGE)
        width, height = held or size
        if width * height > LARGE_PIXELS and not self.allow_large:
            raise LargeImage


@dataclass(frozen=True, eq=False)
class Frame:
    """Loaded pixels, perhaps reduced. ``size`` is the full size, before ``orientation``."""

    image: Image.Image
    size: tuple[int, int]
    orientation: int
    format: str
    damaged: bool = False
    """The file is cut short, and these pixels are what is left of it."""
    capture: Capture = field(default_factory=Capture)
    """What a RAW file's preview says, for the formats that keep it nowhere else."""


Reader = Callable[[BinaryIO, DecodeRequest], Frame]


def lift_pillow_limit() -> None:
    """Pillow's own limit would refuse a 200 MP scan. It holds for the whole process."""
    if Image.MAX_IMAGE_PIXELS is not None:
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def load(image: Image.Image, request: DecodeRequest) -> Frame:
    """Decode an opened image, at a reduced scale where its format has one."""
    size = image.size
    least = request.least_side
    reduced = image.draft(None, (least, 1) if image.width >= image.height else (1, least))
    # A progressive JPEG keeps all its coefficients in memory, whatever the scale.
    request.admit(size, held=size if image.info.get("progressive") else image.size)
    image.load()
    size = size if reduced else image.size
    return Frame(image, size, orientation_of(image), image.format or "")


def bare_frame(image: Image.Image, format: str) -> Frame:
    """For a format that has no metadata."""
    if 0 in image.size:
        raise UnreadableImage("The image has no pixels.")
    return Frame(image, image.size, 1, format)


def exactly(file: BinaryIO, length: int) -> bytes:
    """The next bytes. No memory is set aside for a length that the file does not have."""
    start = file.tell()
    if start + length > file.seek(0, SEEK_END):
        raise EOFError
    file.seek(start)
    return file.read(length)


def plugin_reader(plugin: str, kind: str = "") -> Reader:
    """A reader for a format that one of Pillow's own plugins gets right unaided."""

    def read(file: BinaryIO, request: DecodeRequest) -> Frame:
        module = import_module(f"PIL.{plugin}ImagePlugin")
        return load(getattr(module, f"{kind or plugin}ImageFile")(file), request)

    return read
