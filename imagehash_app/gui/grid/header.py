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
    "Person": "Pictures of the person with the largest face in yours (Alt+4)",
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
        self._switch, self._details = self._build_switch(), QWidget()
        tools = row(self.sort_button, self.order_button, self.filter_button, spacing=2)
        row(self.subtitle, tools, self.size_slider, on=self._details, stretch=self.subtitle)
        self._rows = [row(6, self.title, spacing=10), row(6, spacing=0), row(4, spacing=0)]
        # The switch comes and goes without moving the grid.
        self.title.setMinimumHeight(self._switch.sizeHint().height())
        self._row_count = 0
        self._rows[1].addWidget(self._details)
        self._rows[2].addWidget(self._switch)
        self.under_box = row(margins=(6, 0, 0, 0))
        arrows = row(self.back_button, self.forward_button, spacing=0)
        column(
            row(
                arrows, self.box, self.method_button, self.info_button, spacing=6, stretch=self.box
            ),
            4,
            self.under_box,
            *self._rows,
            row(6, self.coverage, stretch=self.coverage),
            on=self,
            margins=(6, 8, 10, 0),
        )
        stops = (self.box, self.method_button, *self.modes.buttons(), self.size_slider)
        for before, after in pairwise(stops):
            self.setTabOrder(before, after)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where texts would be cut, the details take a row of their own, and then the switch."""
        title = _ROOM_FOR_A_TITLE * self.title.fontMetrics().averageCharWidth()
        spare = self.width() - self._switch.sizeHint().width()
        count = 1 if spare > 1.9 * title else 2 if spare > title else 3
        if count != self._row_count:
            self._row_count = count
            for each in self._rows:
                each.removeWidget(self._details)
                each.removeWidget(self._switch)
            self._rows[count > 1].addWidget(self._details, 1)
            side = Qt.AlignmentFlag.AlignLeft if count == 3 else Qt.AlignmentFlag.AlignRight
            self._rows[2 * (count == 3)].addWidget(self._switch, int(count > 1), side)
            self._rows[0].setAlignment(
                Qt.AlignmentFlag.AlignLeft if count > 1 else Qt.AlignmentFlag(0)
            )

    def _add_buttons(self) -> None:
        self.back_button = icon_button("Back", "previous")
        self.back_button.setToolTip("Back to the previous search (Alt+Left)")
        self.forward_button = icon_button("Forward", "right")
        self.forward_button.setToolTip("Forward to the next search (Alt+Right)")
        self.info_button = icon_button("Details (Ctrl+I)", "info")
        self.info_button.setCheckable(True)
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
        for each in (self.back_button, self.forward_button, self.info_button, *tools):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The View menu serves the keyboard.

    def _build_switch(self) -> QFrame:
        switch = segmented(self.modes, _MODES, "modes")
        for mode in self.modes.buttons():
            mode.setToolTip(_MODES[mode.text()])
        switch.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        return switch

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
