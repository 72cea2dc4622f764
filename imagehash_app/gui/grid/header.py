"""The bar above the grid: what it shows, by which method, how filtered, and how large."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QButtonGroup, QFrame, QMenu, QSizePolicy, QSlider

from imagehash_app.gui.grid.view import DEFAULT_TILE, MAX_TILE, MIN_TILE
from imagehash_app.gui.resources import icon
from imagehash_app.gui.widgets.basics import (
    ElidedText,
    button,
    column,
    icon_button,
    restyle,
    row,
    segmented,
)
from imagehash_app.gui.wording import counted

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
        self._add_buttons()
        arrows = row(self.back_button, self.forward_button, spacing=0)
        upper = row(
            arrows, self.title, self.method_button, self._build_switch(), stretch=self.title
        )
        lower = row(6, self.subtitle, self.filter_button, self.size_slider, stretch=self.subtitle)
        column(upper, lower, on=self, margins=(10, 8, 16, 4), spacing=3)

    def _add_buttons(self) -> None:
        self.back_button = icon_button("Back", "previous")
        self.back_button.setToolTip("Back to the previous search (Alt+Left)")
        self.forward_button = icon_button("Forward", "right")
        self.forward_button.setToolTip("Forward to the next search (Alt+Right)")
        self.filter_button = button("Filters", "filter")
        self.filter_button.setObjectName("filters")
        self.filter_button.setToolTip("Narrow by name, camera, date, size or colour (Ctrl+L)")
        self.filter_button.setCheckable(True)
        for each in (self.back_button, self.forward_button, self.filter_button):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The View menu serves the keyboard.

    def _build_switch(self) -> QFrame:
        switch = segmented(self.modes, _MODES, "modes")
        for mode in self.modes.buttons():
            mode.setToolTip(_MODES[mode.text()])
        switch.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        return switch

    def show_mode(self, copies: bool) -> None:
        self.modes.button(int(copies)).setChecked(True)
        self.method_button.setVisible(not copies)

    def show_filter_count(self, count: int) -> None:
        text = f"{counted(count, 'filter')} on" if count else "Filters"
        role = QPalette.ColorRole.HighlightedText if count else QPalette.ColorRole.Text
        self.filter_button.setText(f" {text}")
        self.filter_button.setAccessibleName(text)
        self.filter_button.setIcon(icon("filter", role))
        restyle(self.filter_button, "primary", bool(count))

    def show_heading(self, title: str, subtitle: str) -> None:
        self.title.setText(title)
        self.subtitle.setText(subtitle)
