"""Headings that divide the grid, and how they are drawn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPalette

from imagehash_app.gui.widgets.basics import LEFT

_GAP = 10


@dataclass(frozen=True)
class Heading:
    title: str
    note: str = ""


@dataclass(frozen=True, eq=False)
class Sections:
    """Runs of tiles, each under a heading. None of them is empty."""

    starts: np.ndarray
    """The first row of each, rising from 0."""
    heading: Callable[[int], Heading]
    """By a section's number. It is asked only for those in view, so there may be very many."""


def heading_height(font: QFont) -> int:
    return QFontMetrics(font).height() + 2 * _GAP


def draw_heading(
    painter: QPainter, palette: QPalette, font: QFont, rect: QRect, heading: Heading
) -> None:
    """The title, its note, and a rule across what is left of ``rect``."""
    strong = QFont(font)
    strong.setWeight(QFont.Weight.DemiBold)
    room = rect.adjusted(2, 0, 0, -4)
    parts = (heading.title, strong, palette.text()), (heading.note, font, palette.placeholderText())
    for text, face, ink in parts:
        metrics = QFontMetrics(face)
        if text := metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width()):
            painter.setFont(face)
            painter.setPen(ink.color())
            painter.drawText(room, LEFT, text)
            room.setLeft(room.left() + metrics.horizontalAdvance(text) + _GAP)
    if room.width() > 0:
        painter.fillRect(room.left(), room.center().y() + 1, room.width(), 1, palette.mid())
