"""Finished tiles, so that scrolling copies pixels and draws only the tiles that are new."""

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.grid.layout import GridLayout
from imagehash_app.gui.grid.tile import Tile, TilePainter


class TileCache:
    """Holds the tiles of the last repaint, and no more."""

    def __init__(self) -> None:
        self._look: tuple[object, ...] = ()
        self._pixmaps: dict[Tile, QPixmap] = {}

    def pixmaps(self, tiles: list[Tile], grid: QWidget, layout: GridLayout) -> list[QPixmap]:
        palette, size = grid.palette(), layout.rect(0).size()
        colours = (palette.cacheKey(), palette.currentColorGroup())
        look = (colours, grid.font().key(), grid.devicePixelRatioF(), size)
        known = self._pixmaps if look == self._look else {}
        self._look = look
        self._pixmaps = {
            tile: known[tile] if tile in known else _render(tile, grid, size, layout.picture_box)
            for tile in set(tiles)
        }
        return [self._pixmaps[tile] for tile in tiles]


def _render(tile: Tile, grid: QWidget, size: QSize, picture_box: QSize) -> QPixmap:
    pixmap = QPixmap(size * grid.devicePixelRatioF())
    pixmap.setDevicePixelRatio(grid.devicePixelRatioF())
    pixmap.fill(grid.palette().base().color())
    with QPainter(pixmap) as painter:
        tiles = TilePainter(painter, grid.palette(), grid.font(), picture_box)
        tiles.draw_tile(QRect(QPoint(), size), tile)
    return pixmap
