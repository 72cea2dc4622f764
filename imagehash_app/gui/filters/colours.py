"""The filter bar's colour: a swatch for each name, a picker, and a field for a name or a code."""

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QConicalGradient, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QColorDialog, QWidget

from imagehash_app.gui.filters.controls import EntryBox
from imagehash_app.gui.widgets.basics import row
from imagehash_app.imaging.palette import COLOURS

_FIRST_PICK = "#87ceeb"
"""From white or black, the picker's field of hues would seem to do nothing."""


class Colours(QWidget):
    """``entry`` holds the value. The swatches write into it, and show what it says."""

    def __init__(self, entry: EntryBox) -> None:
        super().__init__()
        self.entry = entry
        self.buttons = {name: _Swatch(name.capitalize(), code) for name, code in COLOURS.items()}
        self.picker = _Swatch("Pick any colour")
        for name, swatch in self.buttons.items():
            swatch.clicked.connect(lambda is_on, name=name: self._choose(name if is_on else None))
        self.picker.clicked.connect(self._pick)
        self.entry.textChanged.connect(self._follow)
        row(*self.buttons.values(), self.picker, 4, self.entry, on=self, spacing=0)

    def parts(self) -> list[QWidget]:
        return [*self.buttons.values(), self.picker, self.entry]

    def _colour(self) -> str:
        try:
            return self.entry.value() or ""
        except ValueError:
            return ""

    def _follow(self) -> None:
        colour = self._colour()
        for name, swatch in self.buttons.items():
            swatch.setChecked(name == colour)
        self.picker.code = colour if colour.startswith("#") else ""
        self.picker.setChecked(bool(self.picker.code))
        self.picker.update()

    def _choose(self, colour: str | None) -> None:
        self.entry.show_value(colour)
        self.entry.chosen.emit()

    def _pick(self) -> None:
        self._follow()  # The click has toggled the picker.
        colour = self._colour()
        dialog = QColorDialog(QColor(COLOURS.get(colour, colour) or _FIRST_PICK), self.window())
        dialog.setWindowTitle("Find pictures with this colour")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda picked: self._choose(picked.name()))
        dialog.open()


class _Swatch(QAbstractButton):
    """Without a ``code`` it is a wheel of all hues."""

    def __init__(self, name: str, code: str = "") -> None:
        super().__init__()
        self.code = code
        self.setCheckable(True)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFixedSize(QSize(21, 26))

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, centre = self.palette(), QPointF(self.width() / 2, self.height() / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.isChecked() or self.hasFocus():
                ring = palette.text() if self.hasFocus() else palette.highlight()
                painter.setPen(QPen(ring, 2 if self.isChecked() else 1))
                painter.drawEllipse(centre, 9.5, 9.5)
            painter.setPen(QPen(palette.mid(), 1))
            painter.setBrush(QBrush(QColor(self.code)) if self.code else _wheel(centre))
            painter.drawEllipse(centre, 7, 7)


def _wheel(centre: QPointF) -> QBrush:
    wheel = QConicalGradient(centre, 90)
    for step in range(7):
        wheel.setColorAt(step / 6, QColor.fromHsv(step % 6 * 60, 210, 245))
    return QBrush(wheel)
