"""The query, large enough to draw a precise rectangle on."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QSizePolicy, QWidget

from imagehash_app.gui.search.part_picker import KEYS_HINT, PartPicker
from imagehash_app.gui.widgets.basics import Text, button, column, row


class PartDialog(QDialog):
    def __init__(self, window: QWidget, picture: QImage, part: QRectF | None) -> None:
        super().__init__(window)
        self.setWindowTitle("Search for a Part")
        self.picker = PartPicker()
        self.picker.setAccessibleName("Part to search for")
        self.picker.setAccessibleDescription(KEYS_HINT)
        self.picker.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.picker.show_picture(picture, part)
        cancel, search = button("Cancel"), button("Search", primary=True)
        cancel.clicked.connect(self.reject)
        search.clicked.connect(self.accept)
        hint = Text(f"Drag around the part to search for. {KEYS_HINT}", "muted", wrap=True)
        footer = row(hint, cancel, search, stretch=hint)
        column(self.picker, footer, on=self, margins=(16,) * 4, spacing=14, stretch=self.picker)
        search.setDefault(True)
        self.picker.setFocus()
        self.resize(window.size() * 0.85)
