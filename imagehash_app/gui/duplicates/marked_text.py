"""A line of plain text, with the part that differs from its neighbours' highlighted."""

import re
from collections.abc import Sequence
from itertools import takewhile

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QGuiApplication, QPainter, QPaintEvent

from imagehash_app.gui.theme import CONTRAST
from imagehash_app.gui.widgets.basics import ElidedText, faded, fill_rounded

Parts = tuple[str, str, str]
"""What comes before the difference, the difference, and what comes after it."""


def differing_parts(texts: Sequence[str]) -> list[Parts]:
    """Split each text into the words that all start with, its own, and those all end with."""
    words = [re.findall(r"[^\W_]+|.", text, re.DOTALL) for text in texts]
    start = _shared_start(words)
    shared_end = _shared_start([each[start:][::-1] for each in words])
    parts = []
    for each in words:
        end = len(each) - shared_end
        parts.append(("".join(each[:start]), "".join(each[start:end]), "".join(each[end:])))
    return parts


def _shared_start(words: list[list[str]]) -> int:
    return len(list(takewhile(lambda same: len(set(same)) == 1, zip(*words, strict=False))))


class MarkedText(ElidedText):
    """When room is short, the shared parts are shortened before the difference is."""

    parts: Parts = ("", "", "")

    def show_parts(self, parts: Parts) -> None:
        self.parts = parts
        self.setText("".join(parts))
        self.update()

    def _fitted(self) -> Parts:
        (before, marked, after), metrics = self.parts, self.fontMetrics()
        modes, width = Qt.TextElideMode, metrics.horizontalAdvance
        if width(self.text()) <= self.width():
            return self.parts
        dots = width("…") + 1
        marked = metrics.elidedText(marked, modes.ElideMiddle, self.width() - 2 * dots)
        room = self.width() - width(marked)
        after = metrics.elidedText(after, modes.ElideRight, max(room // 2, room - width(before)))
        return metrics.elidedText(before, modes.ElideLeft, room - width(after)), marked, after

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, left = QGuiApplication.palette(), 0
        with QPainter(self) as painter:
            plain = painter.pen().color()
            for text, is_marked in zip(self._fitted(), (False, True, False), strict=True):
                width = self.fontMetrics().horizontalAdvance(text)
                box = QRectF(left, 0, width, self.height())
                if is_marked and text:
                    fill_rounded(painter, box, faded(palette.color(CONTRAST), 0.28), 3)
                painter.setPen(palette.text().color() if is_marked else plain)
                painter.drawText(
                    box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, text
                )
                left += width
