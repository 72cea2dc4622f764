"""Large pictures, as the viewer and the review of duplicates hold them."""

import math
from dataclasses import dataclass

from PySide6.QtGui import QImage

from imagehash_app.errors import AppError
from imagehash_app.gui.wording import as_text
from imagehash_app.records import ImageInfo

_MOST_PIXELS = 110_000_000


@dataclass(frozen=True)
class Preview:
    """``side`` is the longest side that was asked for. The file may have given less."""

    side: int
    image: QImage
    remark: str = ""


def failed_preview(side: int, error: AppError) -> Preview:
    return Preview(side, QImage(), as_text(f"It cannot be shown. {error}"))


def full_side(image: ImageInfo) -> int:
    scale = min(1, math.sqrt(_MOST_PIXELS / (image.width * image.height)))
    return round(max(image.width, image.height) * scale)
