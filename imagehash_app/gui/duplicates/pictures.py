"""The pictures for the files on show: a preview at first, and every pixel once it is zoomed."""

import math
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
from PIL import Image, ImageChops
from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QImage

from imagehash_app.errors import AppError
from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.duplicates.comparison import Comparison
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.zoom_picture import Preview, failed_preview, full_side
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.records import ImageInfo

_PREVIEW_SIDE = 1600
_DIFFERENCE_SIDE = 4096
_DIFFERENCE_GAIN = 6
_GLOW = (255, 150, 40)
_SQUARES = 40
_SQUARE_OPACITY = 90

Layers = tuple[Image.Image, Image.Image | None]
"""A picture on its ground, and its alpha unless it is opaque."""


@dataclass(frozen=True)
class _Subject:
    """By content, so that identical files are decoded once."""

    digest: bytes
    less: bytes | None = None
    """For a difference, the keeper's content."""


class DuplicatePictures(QObject):
    def __init__(self, state: AppState, view: Comparison) -> None:
        super().__init__(state)
        self._state, self._view = state, view
        self._loaded: dict[_Subject, Preview] = {}
        self._asked: tuple[_Subject, int] | None = None
        view.view_changed.connect(self._show)

    def are_on_show(self) -> bool:
        return all(self._subject(image) in self._loaded for image in self._view.shown)

    def _subject(self, image: ImageInfo) -> _Subject:
        case = self._view.case
        if case and image is not case.keeper and self._view.difference_button.isChecked():
            return _Subject(image.digest, case.keeper.digest)
        return _Subject(image.digest)

    def _show(self) -> None:
        shown = self._view.shown
        digests = {image.digest for image in shown}
        self._loaded = {key: held for key, held in self._loaded.items() if key.digest in digests}
        for card, image in zip(self._view.cards, shown, strict=False):
            held = self._loaded.get(self._subject(image), Preview(0, QImage()))
            card.picture.show_picture(held.image, QSize(image.width, image.height), held.remark)
        is_zoomed = self._view.cards[0].picture.framing.zoom > 1
        wanted = [(image, min(full_side(image), _PREVIEW_SIDE)) for image in shown]
        wanted += [(image, full_side(image)) for image in shown if is_zoomed]
        for image, side in wanted:
            known = self._loaded.get(self._subject(image))
            if known is None or known.side < side:
                self._ask(image, side)
                return
        self._asked = None
        self._state.reader.drop("duplicate-pictures")

    def _ask(self, image: ImageInfo, side: int) -> None:
        library, case, subject = self._state.library, self._view.case, self._subject(image)
        if library and case and self._asked != (subject, side):
            self._asked = (subject, side)
            work = partial(_load, library, image, case.keeper if subject.less else None, side)
            self._state.reader.ask("duplicate-pictures", work, partial(self._keep, subject))

    def _keep(self, subject: _Subject, loaded: Preview) -> None:
        self._loaded[subject], self._asked = loaded, None
        self._show()


def chequered(picture: Image.Image, alpha: Image.Image | None) -> Image.Image:
    """With the squares by which editors show transparency, on a white or a dark ground."""
    if alpha is None:
        return picture
    side = max(1, max(picture.size) // _SQUARES)
    rows, columns = np.indices((picture.height // side + 1, picture.width // side + 1))
    squares = Image.fromarray(((rows + columns) % 2 * _SQUARE_OPACITY).astype(np.uint8))
    squares = squares.resize(
        (squares.width * side, squares.height * side), Image.Resampling.NEAREST
    )
    mask = ImageChops.multiply(squares.crop((0, 0, *picture.size)), ImageChops.invert(alpha))
    return Image.composite(Image.new("RGB", picture.size, "grey"), picture, mask)


def difference(picture: Layers, keeper: Layers) -> Image.Image:
    """The picture, dim and grey, aglow where its colour or its transparency differs. Compared at
    the smaller one's size."""
    size = min(picture[0].size, keeper[0].size, key=math.prod)
    one, other = (_bands(*each, size) for each in (picture, keeper))
    *colours, in_alpha = map(ImageChops.difference, one, other)
    # Where both are transparent, their grounds may differ, and the files do not.
    in_colour = ImageChops.multiply(reduce(ImageChops.lighter, colours), one[3])
    largest = ImageChops.lighter(in_colour, in_alpha)
    glow = largest.point(lambda level: min(255, level * _DIFFERENCE_GAIN))
    backdrop = one[1].point(lambda level: level // 4).convert("RGB")
    return Image.composite(Image.new("RGB", size, _GLOW), backdrop, glow)


def _bands(
    pixels: Image.Image, alpha: Image.Image | None, size: tuple[int, int]
) -> list[Image.Image]:
    bands = (*pixels.split(), alpha or Image.new("L", size, 255))
    return [band.resize(size, Image.Resampling.LANCZOS) for band in bands]


def _load(library: AppLibrary, image: ImageInfo, keeper: ImageInfo | None, side: int) -> Preview:
    preview = library.images.preview_with_alpha
    try:
        if keeper is None:
            return Preview(side, to_qimage(chequered(*preview(image.id, side))))
        if keeper.digest == image.digest:
            return Preview(side, QImage(), "No difference: the files are the same, byte for byte.")
        common = min(side, full_side(keeper), _DIFFERENCE_SIDE)
        pictures = (preview(each.id, common) for each in (image, keeper))
        return Preview(side, to_qimage(difference(*pictures)))
    except AppError as error:
        return failed_preview(side, error)
