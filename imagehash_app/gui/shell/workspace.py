"""The main page: sidebar, grid and inspector."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QSplitter, QStackedWidget, QWidget

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.filters.bar import FilterBar
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.grid.inspector import Inspector
from imagehash_app.gui.grid.selection_bar import SelectionBar
from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.libraries.tree_sections import NamedRow
from imagehash_app.gui.search.query_card import QueryCard
from imagehash_app.gui.widgets.basics import Text, button, column, icon_button, row

_WELL_HEIGHTS = (108, 156)
_ROOM_BELOW_THE_WELL = 500


class Sidebar(QFrame):
    """The left panel: the query above, the library below."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Sidebar")
        self.setMinimumWidth(220)
        self.query_card = QueryCard()
        self.add_button = icon_button("Add a folder", "plus")
        self.tree = LibraryTree()
        self.leave_sample_button = button("Back to my library", "left")
        self.leave_sample_button.hide()
        inset = (6, 0, 6, 0)
        self.stack = column(
            row(self.query_card, margins=inset),
            row(Text("LIBRARY", "section"), None, self.add_button, margins=inset),
            self.tree,
            row(self.leave_sample_button, margins=inset),
            on=self,
            margins=(8, 10, 8, 12),
            spacing=4,
            stretch=self.tree,
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a low window, the query's picture gives way to the library."""
        lowest, highest = _WELL_HEIGHTS
        spare = self.height() - _ROOM_BELOW_THE_WELL
        self.query_card.well.setFixedHeight(min(max(spare, lowest), highest))


class BrowsePage(QSplitter):
    def __init__(self, loader: TileLoader, method_menu: QMenu) -> None:
        super().__init__()
        self.sidebar = Sidebar()
        self.header = Header(method_menu)
        self.grid = Grid(loader)
        self.inspector, self._wants_details = Inspector(), True
        self.selection_bar = SelectionBar(self.grid)
        centre = QWidget()
        self.centre = column(self.header, self.grid, on=centre, stretch=self.grid)
        self.views = QStackedWidget()
        """The grid comes first. The others each have a row in the sidebar."""
        self.views.addWidget(centre)
        self._view_rows = self.sidebar.tree.add_section("", "")
        self._view_rows.chosen.connect(self.show_view)
        self.sidebar.tree.filters_chosen.connect(lambda: self.show_view(0))
        for panel in (self.sidebar, self.views, self.inspector):
            self.addWidget(panel)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(1)
        self.setStretchFactor(1, 1)
        self.setSizes([224, 600, 280])
        self.setFocusProxy(self.grid)
        self.header.size_slider.valueChanged.connect(self.grid.set_tile_size)
        self.grid.tile_size_changed.connect(self.header.size_slider.setValue)

    def show_details(self, are_wanted: bool) -> None:
        """They are those of the grid's image, so they leave with the grid."""
        self._wants_details = are_wanted
        self.inspector.setVisible(are_wanted and not self.views.currentIndex())

    def add_view(self, page: QWidget, title: str, symbol: str) -> None:
        page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        added = NamedRow(self.views.addWidget(page), title, symbol=symbol)
        self._view_rows.show_rows([*self._view_rows.rows, added])

    def show_view(self, number: int) -> None:
        leaves_focus = self.views.currentIndex() and self.views.isAncestorOf(self.focusWidget())
        self.views.setCurrentIndex(number)
        if leaves_focus and not number:
            self.grid.setFocus()
        self._view_rows.show_current(number or None)
        self.show_details(self._wants_details)

    def add_bar(self, bar: FilterBar) -> None:
        self.centre.insertWidget(self.centre.indexOf(self.grid), bar)
        bar.follow_in_tab_order(self.header.size_slider)
