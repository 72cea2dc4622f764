"""How a tile looks, and a cache of painted tiles."""

import html
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetrics,
    QImage,
    QLinearGradient,
    QPainter,
    QPalette,
    QPen,
    QPixmap,
    QTransform,
)
from PySide6.QtWidgets import QStyle, QWidget

from imagehash_app.gui.background.thumbnails import Thumbnail, fitted
from imagehash_app.gui.grid.facts import stars
from imagehash_app.gui.widgets.badges import badge_size, draw_badge
from imagehash_app.gui.widgets.basics import LEFT, SMOOTH, faded, fill_rounded
from imagehash_app.gui.widgets.video_badge import VideoBadge
from imagehash_app.gui.wording import breakable, counted, display_name, file_name, video_note
from imagehash_app.records import REJECTED, ImageInfo

_PICTURE_RADIUS = 5
_INSET, _PILL_PADDING = 5, 6
_CENTRED = Qt.AlignmentFlag.AlignCenter
_WHITE, _SHADE = QColor(Qt.GlobalColor.white), QColor(0, 0, 0, 130)
"""What lies on a photo is white on dark in either theme."""


@dataclass(frozen=True)
class Tile:
    """``info`` and ``thumbnail`` are None until they have been loaded."""

    info: ImageInfo | None
    thumbnail: Thumbnail | None
    distance: int | None
    selected: bool
    is_named: bool
    focused: bool
    note: str = ""
    is_found: bool = False
    """Whether a video's frame is one that a search found, and not only its poster."""
    has_raw: bool = False
    line: str = ""
    """Of its text, that a search matched."""


def tooltip(
    info: ImageInfo, distance: int | None, note: str = "", is_found: bool = False, line: str = ""
) -> str:
    """Rich text in which the user's own text is escaped."""
    lines = [display_name(info.path.parent), f"{info.width:,} × {info.height:,} pixels"]
    if video := video_note(info, is_found):
        lines.append(video)
    if info.rating:
        lines.append(stars(info.rating))
    if distance is not None:
        lines.append(f"{counted(distance, 'bit')} of its search code differ from your picture’s.")
        lines.append("The fewer, the more alike.")
    if note:
        lines.append(f"Your picture against this one: {note}")
    if line:
        lines.append(f"“{line}”")
    if not info.online:
        lines.append("Offline: its folder cannot be reached")
    details = "<br>".join(map(html.escape, lines))
    return f"<p style='white-space:pre'><b>{html.escape(file_name(info.path))}</b><br>{details}</p>"


def draw_picture(painter: QPainter, image: QImage, target: QRectF) -> None:
    """Fill a rounded shape with the image: unlike a clip, that has smooth corners."""
    brush = QBrush(image)
    x_scale, y_scale = target.width() / image.width(), target.height() / image.height()
    brush.setTransform(QTransform(x_scale, 0, 0, y_scale, target.left(), target.top()))
    fill_rounded(painter, target, brush, _PICTURE_RADIUS)


class TilePainter:
    """Draws tiles, and what lies over them."""

    def __init__(self, painter: QPainter, palette: QPalette, font: QFont) -> None:
        self._painter, self._palette = painter, palette
        self._text, self._faint = palette.text().color(), palette.placeholderText().color()
        self._accent = palette.highlight().color()
        self._font, self._pill_font = _resized(font, 0.92), _resized(font, 0.8)
        self._pill_font.setWeight(QFont.Weight.DemiBold)
        self._metrics, self._pill_metrics = QFontMetrics(self._font), QFontMetrics(self._pill_font)
        painter.setRenderHints(SMOOTH)

    def draw_tile(self, rect: QRect, tile: Tile) -> None:
        self._painter.fillRect(rect, self._palette.alternateBase())
        if tile.thumbnail is not None:
            self._draw_thumbnail(rect, tile.thumbnail.image)
        room = rect.adjusted(_INSET, _INSET, -_INSET, -_INSET)
        if tile.distance is not None:
            text = counted(tile.distance, "bit")
            room.setTop(self._draw_pill(room, text, Qt.AlignmentFlag.AlignTop).bottom() + 3)
        if tile.info is not None:
            self._draw_details(rect, room, tile, tile.info)
        if tile.selected or tile.focused:
            self._draw_outline(QRectF(rect), tile)

    def draw_band(self, rect: QRect) -> None:
        self._draw_shape(QRectF(rect), 2, faded(self._accent, 0.18), QPen(self._accent, 1))

    def draw_placeholder(self, area: QRect, font: QFont, title: str, hint: str) -> None:
        width = min(area.width() - 48, 60 * self._metrics.averageCharWidth())
        left, middle = area.center().x() - width // 2, area.top() + area.height() * 9 // 20
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
        title_font = _resized(font, 1.4)
        title_font.setWeight(QFont.Weight.DemiBold)
        above, below = QRect(left, 0, width, middle), QRect(left, middle + 8, width, middle)
        self._draw_text(above, flags | Qt.AlignmentFlag.AlignBottom, title, title_font, self._text)
        self._draw_text(below, flags | Qt.AlignmentFlag.AlignTop, hint, font, self._faint)

    def _draw_thumbnail(self, rect: QRect, image: QImage | None) -> None:
        if image is None:
            self._draw_text(rect, _CENTRED, "No preview", self._font, self._faint)
            return
        target = QRect(QPoint(), fitted(image.size(), rect.size()))
        target.moveCenter(rect.center())
        is_rounding = min(target.width() / rect.width(), target.height() / rect.height()) > 0.96
        place = rect if is_rounding else target
        self._painter.drawImage(place, image)
        # A white page on the light ground, or a night sky on the dark, would have no edge.
        self._draw_shape(QRectF(place), 0, faded(self._text, 0), QPen(faded(self._text, 0.1), 1))

    def _draw_details(self, rect: QRect, room: QRect, tile: Tile, info: ImageInfo) -> None:
        """From the bottom up. Each takes its part of ``room``."""
        if tile.is_named:
            room.setBottom(self._draw_name(rect, info) - 2)
        if tile.note:
            room.setBottom(self._draw_note(room, tile.note) - 3)
        if tile.line:
            room.setBottom(self._draw_line(room, tile.line) - 3)
        if not info.online:
            draw_badge(
                self._painter, QRect(room.topLeft(), badge_size(self._pill_font)), self._pill_font
            )
        rating = stars(info.rating) if info.rating == REJECTED else "★" * info.rating
        taken = QRect()
        if liking := " ".join(filter(None, ["♥" * info.is_favourite, rating])):
            taken = self._draw_pill(room, liking, Qt.AlignmentFlag.AlignBottom)
        if info.duration is not None:
            badge = VideoBadge(info, tile.is_found, self._pill_font, room.width())
            place = badge.place_on(room)
            badge.draw(
                self._painter, place.translated(0, -(taken.height() + 2) * place.intersects(taken))
            )
        elif tile.has_raw:
            self._draw_pill(
                room, "+RAW", Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight
            )

    def _draw_outline(self, rect: QRectF, tile: Tile) -> None:
        """A line in the ground's colour sets it off from any picture."""
        width = 1 + tile.focused + 2 * tile.selected
        tint, ground = faded(self._accent, 0.2 * tile.selected), self._palette.base()
        self._draw_shape(rect, 0, tint, QPen(ground, width + 1.5))
        self._draw_shape(rect, 0, faded(self._accent, 0), QPen(self._accent, width))
        if tile.selected:
            badge = QRectF(rect.right() - 27, rect.top() + 8, 19, 19)
            self._draw_shape(badge, 10, self._accent, QPen(_WHITE, 1.5))
            self._draw_text(badge.toRect(), _CENTRED, "✓", self._pill_font, _WHITE)

    def _draw_note(self, room: QRect, note: str) -> int:
        """Returns its top."""
        flags = _CENTRED | Qt.TextFlag.TextWordWrap
        inside = room.adjusted(_PILL_PADDING, 0, -_PILL_PADDING, 0)
        tag = self._pill_metrics.boundingRect(inside, flags, note)
        tag.adjust(-_PILL_PADDING, -2, _PILL_PADDING, 2)
        tag.moveBottom(room.bottom())
        tag = tag.intersected(room)
        self._draw_shape(QRectF(tag), _PICTURE_RADIUS, self._accent)
        words = tag.adjusted(_PILL_PADDING - 1, 0, 1 - _PILL_PADDING, 0)
        self._draw_text(words, flags, note, self._pill_font, _WHITE)
        return tag.top()

    def _draw_line(self, room: QRect, line: str) -> int:
        """As a note, on up to three rows. Returns its top."""
        width, metrics = room.width() - 2 * _PILL_PADDING, self._pill_metrics
        cut = metrics.elidedText(line, Qt.TextElideMode.ElideRight, 2 * width)
        return self._draw_note(
            room, breakable(cut, max(width // metrics.horizontalAdvance("D"), 1))
        )

    def _draw_name(self, rect: QRect, info: ImageInfo) -> int:
        """Returns the top of the text."""
        line = rect.adjusted(_INSET + 1, rect.height() - self._metrics.height() - 4, -_INSET, -3)
        shade = QLinearGradient(0, line.top() - line.height(), 0, rect.bottom())
        shade.setStops([(0, faded(_SHADE, 0)), (1, faded(_SHADE, 0.75))])
        self._painter.fillRect(rect, shade)
        name = file_name(info.path)
        if self._metrics.horizontalAdvance(name) > line.width():
            # Drop the suffix, then the middle: files often differ only in their last digits.
            name = self._metrics.elidedText(
                Path(name).stem, Qt.TextElideMode.ElideMiddle, line.width()
            )
        self._draw_text(line, LEFT, name, self._font, _WHITE)
        return line.top()

    def _draw_pill(self, room: QRect, text: str, corner: Qt.AlignmentFlag) -> QRect:
        size = self._pill_metrics.size(0, text) + QSize(2 * _PILL_PADDING - 2, 1)
        pill = QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, corner, size, room)
        self._draw_shape(QRectF(pill), 4, _SHADE)
        self._draw_text(pill, _CENTRED, text, self._pill_font, _WHITE)
        return pill

    def _draw_shape(
        self, rect: QRectF, radius: float, fill: QColor, outline: QPen | None = None
    ) -> None:
        inset = 0 if outline is None else outline.widthF() / 2
        self._painter.setPen(Qt.PenStyle.NoPen if outline is None else outline)
        self._painter.setBrush(fill)
        self._painter.drawRoundedRect(rect.adjusted(inset, inset, -inset, -inset), radius, radius)

    def _draw_text(self, rect: QRect, flags: int, text: str, font: QFont, ink: QColor) -> None:
        self._painter.setFont(font)
        self._painter.setPen(ink)
        self._painter.drawText(rect, flags, text)


def _resized(font: QFont, factor: float) -> QFont:
    resized = QFont(font)
    # A style sheet may give the size in pixels, and the size in points is then -1.
    if font.pixelSize() > 0:
        resized.setPixelSize(round(font.pixelSize() * factor))
    else:
        resized.setPointSizeF(font.pointSizeF() * factor)
    return resized


class TileCache:
    """Keeps the tiles of the last repaint, so that scrolling draws only the new ones."""

    def __init__(self) -> None:
        self._look: tuple[object, ...] = ()
        self._pixmaps: dict[tuple[Tile, QSize], QPixmap] = {}

    def pixmaps(self, tiles: list[tuple[Tile, QSize]], grid: QWidget) -> list[QPixmap]:
        colours = (grid.palette().cacheKey(), grid.palette().currentColorGroup())
        look = (colours, grid.font().key(), grid.devicePixelRatioF())
        known = self._pixmaps if look == self._look else {}
        self._look = look
        self._pixmaps = {key: known.get(key) or _render(*key, grid) for key in set(tiles)}
        return [self._pixmaps[key] for key in tiles]


def _render(tile: Tile, size: QSize, grid: QWidget) -> QPixmap:
    pixmap = QPixmap(size * grid.devicePixelRatioF())
    pixmap.setDevicePixelRatio(grid.devicePixelRatioF())
    pixmap.fill(grid.palette().base().color())
    with QPainter(pixmap) as painter:
        tiles = TilePainter(painter, grid.palette(), grid.font())
        tiles.draw_tile(QRect(QPoint(), size), tile)
    return pixmap
