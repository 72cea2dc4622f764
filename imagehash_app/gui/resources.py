"""The style sheet and the icons."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer

from imagehash_app.user_folders import resource


def app_icon() -> QIcon:
    return QIcon(str(resource("icons/app.svg")))


def icon(name: str, role: QPalette.ColorRole = QPalette.ColorRole.PlaceholderText) -> QIcon:
    """A line icon in one of the palette's colours, which follows the theme at any scale."""
    return QIcon(_TintedSvg(resource(f"icons/{name}.svg").read_bytes(), role))


class _TintedSvg(QIconEngine):
    def __init__(self, svg: bytes, role: QPalette.ColorRole) -> None:
        super().__init__()
        self._svg, self._role = svg, role
        self._renderers: dict[str, QSvgRenderer] = {}

    def clone(self) -> QIconEngine:
        return _TintedSvg(self._svg, self._role)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        disabled = mode == QIcon.Mode.Disabled
        group = QPalette.ColorGroup.Disabled if disabled else QPalette.ColorGroup.Active
        colour = QGuiApplication.palette().color(group, self._role).name()
        if colour not in self._renderers:
            tinted = self._svg.replace(b"currentColor", colour.encode())
            self._renderers[colour] = QSvgRenderer(tinted)
        self._renderers[colour].render(painter, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap
