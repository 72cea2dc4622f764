"""Contact sheets: A4 pages in a PDF, or one tall PNG. They may be drawn on any thread."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QImage, QImageWriter, QPageSize, QPainter, QPdfWriter

from imagehash_app.errors import AppError, InvalidRequest
from imagehash_app.gui.background.thumbnails import fitted, to_qimage
from imagehash_app.gui.widgets.basics import LEFT, RIGHT
from imagehash_app.gui.wording import counted, file_name, noun_for
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.output import whole_file
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import ImageInfo

MOST_IMAGES = {".pdf": 2000, ".png": 200}

# In dots, on a page 1,984 wide.
_DOTS_PER_INCH = 240
_COLUMNS, _ROWS_PER_PAGE = 4, 5
_MARGIN, _HEADING, _GAP, _LINE = 110, 100, 36, 34
_BOX = QSize(414, 380)
_PITCH = QSize(_BOX.width() + _GAP, _BOX.height() + 2 * _LINE + 50)
_WIDTH = 2 * _MARGIN + _COLUMNS * _PITCH.width() - _GAP
_INK, _MUTED, _BLANK = QColor("#1b1d22"), QColor("#6b7280"), QColor("#f1f2f4")
_CENTRED = Qt.AlignmentFlag.AlignCenter

_Pictures = Callable[[int, ImageInfo], QImage]


def write_sheet(
    path: Path, library: AppLibrary, ids: Sequence[int], progress: ProgressCallback
) -> int:
    """The name's suffix picks the format, and the rest of it is the title."""
    suffix = path.suffix.lower()
    if suffix not in MOST_IMAGES:
        raise InvalidRequest(
            f"A contact sheet's name must end in .pdf or .png, unlike {path.name}."
        )
    if len(ids) > MOST_IMAGES[suffix]:
        limits = f"{MOST_IMAGES['.pdf']:,} images as a PDF, or {MOST_IMAGES['.png']} as a PNG"
        raise InvalidRequest(f"A contact sheet holds up to {limits}. These are {len(ids):,}.")
    # A PNG that is there may be somebody's only copy of a picture.
    with whole_file(path, (".pdf",)) as file:
        images, buffer = library.images.info(ids), QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        pictures = partial(_picture, library, len(images), progress)
        draw = _draw_pdf if suffix == ".pdf" else _draw_png
        draw(buffer, _Sheet(file_name(Path(path.stem)), images, pictures))
        file.write(buffer.data().data())
    return len(images)


def _picture(
    library: AppLibrary, total: int, progress: ProgressCallback, place: int, image: ImageInfo
) -> QImage:
    progress(Progress("Drawing the contact sheet", place, total))
    with suppress(AppError):
        return to_qimage(library.images.preview(image.id, _BOX.width()))
    return QImage()


class _Sheet:
    def __init__(self, title: str, images: list[ImageInfo], pictures: _Pictures) -> None:
        self.title, self.images, self._pictures = title, images, pictures

    def draw_page(self, painter: QPainter, places: range, remark: str = "") -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        heading = QRect(_MARGIN, _MARGIN - 20, _WIDTH - 2 * _MARGIN, 70)
        _write(painter, heading.adjusted(0, 0, -560, 0), self.title, 48, _INK, LEFT)
        count = counted(len(self.images), noun_for(self.images))
        _write(painter, heading, count + remark, 28, _MUTED, RIGHT)
        for place in places:
            row, column = divmod(place - places.start, _COLUMNS)
            corner = QPoint(column * _PITCH.width(), _HEADING + row * _PITCH.height())
            self._draw_cell(painter, QRect(corner + QPoint(_MARGIN, _MARGIN), _BOX), place)

    def _draw_cell(self, painter: QPainter, box: QRect, place: int) -> None:
        image = self.images[place]
        painter.fillRect(box, _BLANK)
        if (picture := self._pictures(place, image)).isNull():
            _write(painter, box, "No preview", 26, _MUTED, _CENTRED)
        else:
            target = QRect(QPoint(), fitted(picture.size(), _BOX))
            target.moveCenter(box.center())
            painter.drawImage(target, picture)
        line = QRect(box.left(), box.bottom() + 12, box.width(), _LINE)
        _write(painter, line, file_name(image.path), 26, _INK, LEFT)
        facts = f"{image.width:,} × {image.height:,}  ·  {file_name(image.path.parent)}"
        _write(painter, line.translated(0, _LINE), facts, 22, _MUTED, LEFT)


def _draw_pdf(buffer: QBuffer, sheet: _Sheet) -> None:
    pdf = QPdfWriter(buffer)
    pdf.setTitle(sheet.title)
    pdf.setResolution(_DOTS_PER_INCH)
    pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    pdf.setPageMargins(QMarginsF())
    places, per_page = range(len(sheet.images)), _COLUMNS * _ROWS_PER_PAGE
    pages = [places[first : first + per_page] for first in places[::per_page]]
    with QPainter(pdf) as painter:
        for number, page in enumerate(pages, start=1):
            if number > 1:
                pdf.newPage()
            remark = f"  ·  page {number} of {len(pages)}" if len(pages) > 1 else ""
            sheet.draw_page(painter, page, remark)


def _draw_png(buffer: QBuffer, sheet: _Sheet) -> None:
    rows = math.ceil(len(sheet.images) / _COLUMNS)
    height = 2 * _MARGIN + _HEADING + rows * _PITCH.height() - _GAP
    canvas = QImage(_WIDTH, height, QImage.Format.Format_RGB32)
    canvas.fill(Qt.GlobalColor.white)
    with QPainter(canvas) as painter:
        sheet.draw_page(painter, range(len(sheet.images)))
    QImageWriter(buffer, b"png").write(canvas)


def _write(
    painter: QPainter, rect: QRect, text: str, dots: int, ink: QColor, align: Qt.AlignmentFlag
) -> None:
    font = QFont()
    font.setPixelSize(dots)
    painter.setFont(font)
    painter.setPen(ink)
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, rect.width())
    painter.drawText(rect, align, fitting)
