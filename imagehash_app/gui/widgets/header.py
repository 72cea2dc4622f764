"""The bar above the grid: what it shows, by which method, and how large."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QMenu, QSizePolicy, QSlider

from imagehash_app.gui.widgets.basics import ElidedText, button, column, row
from imagehash_app.gui.widgets.grid import DEFAULT_TILE, MAX_TILE, MIN_TILE

_MODES = {
    "Similar": "Pictures that look like yours (Alt+1)",
    "Copies": "The same picture, even if it was edited (Alt+2)",
}


class Header(QFrame):
    def __init__(self, method_menu: QMenu) -> None:
        super().__init__()
        self.title = ElidedText(kind="title")
        self.subtitle = ElidedText(kind="muted")
        self.method_button = button("Method")
        self.method_button.setToolTip("How similarity is measured")
        self.method_button.setMenu(method_menu)
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setAccessibleName("Thumbnail size")
        self.size_slider.setToolTip("Thumbnail size")
        self.size_slider.setRange(MIN_TILE, MAX_TILE)
        self.size_slider.setValue(DEFAULT_TILE)
        self.size_slider.setSingleStep(8)
        self.size_slider.setPageStep(40)
        self.size_slider.setFixedWidth(104)
        self.modes = QButtonGroup(self)
        heading = column(self.title, self.subtitle, spacing=1)
        row(
            heading,
            self.method_button,
            self._build_switch(),
            self.size_slider,
            on=self,
            margins=(16, 12, 16, 6),
            spacing=12,
            stretch=heading,
        )

    def _build_switch(self) -> QFrame:
        switch = QFrame()
        switch.setObjectName("modes")
        for number, (title, meaning) in enumerate(_MODES.items()):
            mode = button(title)
            mode.setCheckable(True)
            mode.setToolTip(meaning)
            self.modes.addButton(mode, number)
        row(*self.modes.buttons(), on=switch, margins=(3, 3, 3, 3), spacing=2)
        switch.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        return switch

    def show_mode(self, copies: bool) -> None:
        self.modes.button(int(copies)).setChecked(True)
        self.method_button.setVisible(not copies)

    def show_heading(self, title: str, subtitle: str) -> None:
        self.title.setText(title)
        self.subtitle.setText(subtitle)
