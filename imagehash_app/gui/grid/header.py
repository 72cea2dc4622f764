"""The bar above the grid: the search box, what is shown, by which method, and how large."""

from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QMenu, QSizePolicy, QSlider, QWidget

from imagehash_app.gui.grid.search_box import SearchBox
from imagehash_app.gui.grid.view import DEFAULT_TILE, MAX_TILE, MIN_TILE
from imagehash_app.gui.resources import icon
from imagehash_app.gui.widgets.basics import (
    ElidedText,
    Text,
    button,
    column,
    icon_button,
    restyle,
    row,
    segmented,
)
from imagehash_app.gui.wording import counted

_MODES = {
    "Looks alike": "Pictures with the layout and colours of yours (Alt+1)",
    "Same subject": "Pictures of the same thing, however they look (Alt+2)",
    "Copies": "The same picture, even if it was edited (Alt+3)",
}
_ROOM_FOR_A_TITLE = 45
"""In average letters."""


class Header(QFrame):
    def __init__(self, method_menu: QMenu) -> None:
        super().__init__()
        self.box = SearchBox()
        self.title = ElidedText(kind="title")
        self.subtitle = Text(kind="muted", wrap=True)
        self.coverage = Text(kind="muted", wrap=True)
        self.coverage.hide()
        self.method_button = button("Method")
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
        self._switch = self._build_switch()
        tools = row(self.sort_button, self.order_button, self.filter_button, spacing=2)
        self._title_row = row(6, self.title, None, self._switch)
        # The switch comes and goes without moving the grid.
        self._title_row.addStrut(self._switch.sizeHint().height())
        self._subtitle_row = row(6, self.subtitle, tools, self.size_slider, stretch=self.subtitle)
        self._spare_row = row(4, None)
        self._is_narrow = False
        column(
            row(arrows, self.box, self.method_button, stretch=self.box),
            2,
            self._title_row,
            self._subtitle_row,
            self._spare_row,
            row(6, self.coverage, stretch=self.coverage),
            on=self,
            margins=(10, 10, 16, 4),
            spacing=3,
        )
        stops = (self.box, self.method_button, *self.modes.buttons(), self.size_slider)
        for before, after in pairwise(stops):
            self.setTabOrder(before, after)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where texts would be cut, the switch takes a row of its own, and the slider its place."""
        title = _ROOM_FOR_A_TITLE * self.title.fontMetrics().averageCharWidth()
        is_narrow = self.width() < title + self._switch.sizeHint().width()
        if is_narrow != self._is_narrow:
            self._is_narrow = is_narrow
            for each in (self._title_row, self._subtitle_row, self._spare_row):
                each.removeWidget(self._switch)
                each.removeWidget(self.size_slider)
            if is_narrow:
                self._title_row.addWidget(self.size_slider)
                self._spare_row.insertWidget(1, self._switch)
            else:
                self._title_row.addWidget(self._switch)
                self._subtitle_row.addWidget(self.size_slider)

    def _add_buttons(self) -> None:
        self.back_button = icon_button("Back", "previous")
        self.back_button.setToolTip("Back to the previous search (Alt+Left)")
        self.forward_button = icon_button("Forward", "right")
        self.forward_button.setToolTip("Forward to the next search (Alt+Right)")
        self.filter_button = button("Filters", "filter")
        self.filter_button.setObjectName("filters")
        self.filter_button.setToolTip("Narrow by name, stars, shape or colour (Ctrl+L)")
        self.filter_button.setCheckable(True)
        self.order_button = button("Order", "sort")
        self.order_button.setObjectName("order")
        self.order_button.setToolTip("Sort the good matches by how well they match, or by date")
        self.sort_button = button("Sort", "sort")
        self.sort_button.setObjectName("sort")
        self.sort_button.setToolTip("Sort by date, name, folder or size")
        tools = (self.sort_button, self.order_button, self.filter_button)
        for each in (self.back_button, self.forward_button, *tools):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The View menu serves the keyboard.

    def _build_switch(self) -> QFrame:
        switch = segmented(self.modes, _MODES, "modes")
        for mode in self.modes.buttons():
            mode.setToolTip(_MODES[mode.text()])
        switch.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        return switch

    def add_beside_title(self, widget: QWidget) -> None:
        self._title_row.insertWidget(self._title_row.indexOf(self.title) + 1, widget)

    def show_mode(self, number: int | None, copies: bool) -> None:
        """Without a picture, ``number`` is None and there is no switch."""
        self._switch.setVisible(number is not None)
        if number is not None:
            self.modes.button(number).setChecked(True)
        self.method_button.setVisible(not copies)

    def show_order(self, by_date: bool | None) -> None:
        text = "Newest first" if by_date else "Best first"
        self.order_button.setText(f" {text}")
        self.order_button.setAccessibleName(text)
        self.order_button.setVisible(by_date is not None)

    def show_sorting(self, text: str | None) -> None:
        """None where the images have an order of their own."""
        self.sort_button.setText(f" {text or ''}")
        self.sort_button.setVisible(text is not None)

    def show_filter_count(self, count: int) -> None:
        text = f"{counted(count, 'filter')} on" if count else "Filters"
        role = QPalette.ColorRole.HighlightedText if count else QPalette.ColorRole.Text
        self.filter_button.setText(f" {text}")
        self.filter_button.setAccessibleName(text)
        self.filter_button.setIcon(icon("filter", role))
        restyle(self.filter_button, "primary", bool(count))

    def show_heading(self, title: str, subtitle: str, coverage: str = "") -> None:
        self.title.setText(title)
        self.subtitle.setText(subtitle)
        self.coverage.setText(coverage)
        self.coverage.setVisible(bool(coverage))
