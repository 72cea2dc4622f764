"""An image's code, drawn one square a bit against the query's."""

import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.theme import CONTRAST
from imagehash_app.gui.widgets.basics import Text, column, faded, fill_rounded, row


class CodeView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption = Text(kind="muted")
        self.squares = _Squares()
        column(row(Text("CODE", "section"), None, self.caption), self.squares, on=self, spacing=8)

    def show_code(self, code: np.ndarray | None, query: np.ndarray | None, bits: int) -> None:
        """Both codes are packed. One of another length is from a model that was just replaced."""
        if code is None or len(code) != math.ceil(bits / 8):
            self.hide()
            return
        own = np.unpackbits(code, count=bits).astype(bool)
        differs = np.zeros(bits, bool) if query is None else own != np.unpackbits(query, count=bits)
        comparison = "" if query is None else f"{differs.sum():,} of "
        self.caption.setText(f"{comparison}{bits:,} bits{'' if query is None else ' differ'}")
        self.squares.show_bits(own, differs)
        self.squares.setAccessibleDescription(self.caption.text())
        self.show()


class _Squares(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bits = self.differs = np.zeros(0, bool)
        self.setAccessibleName("Bits of the code")
        self.setToolTip(
            "One square a bit: strong for 1, pale for 0.\nOrange bits differ from the query’s."
        )

    def show_bits(self, bits: np.ndarray, differs: np.ndarray) -> None:
        self.bits, self.differs = bits, differs
        self.updateGeometry()
        self.update()

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return math.ceil(math.ceil(len(self.bits) / self._columns()) * width / self._columns())

    def _columns(self) -> int:
        return 16 if len(self.bits) <= 96 else 32 if len(self.bits) <= 384 else 64

    def paintEvent(self, event: QPaintEvent) -> None:
        columns = self._columns()
        pitch = self.width() / columns
        side = pitch * 0.8
        with QPainter(self) as painter:
            for index, (bit, differs) in enumerate(zip(self.bits, self.differs, strict=True)):
                line, place = divmod(index, columns)
                square = QRectF(place * pitch, line * pitch, side, side)
                fill_rounded(painter, square, self._colour(bit, differs), side / 4)

    def _colour(self, bit: bool, differs: bool) -> QColor:
        palette = self.palette()
        colour = palette.color(CONTRAST) if differs else palette.highlight().color()
        return faded(colour, 1.0 if bit else 0.5 if differs else 0.16)
