"""The main page: sidebar, grid and inspector."""

from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.grid.grid import MarkingGrid
from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.grid.inspector import Inspector
from imagehash_app.gui.shell.sidebar import Sidebar
from imagehash_app.gui.widgets.basics import column


class Workspace(QSplitter):
    def __init__(self, loader: TileLoader, method_menu: QMenu) -> None:
        super().__init__()
        self.sidebar = Sidebar()
        self.header = Header(method_menu)
        self.grid = MarkingGrid(loader)
        self.inspector = Inspector()
        centre = QWidget()
        self.centre = column(self.header, self.grid, on=centre, stretch=self.grid)
        for panel in (self.sidebar, centre, self.inspector):
            self.addWidget(panel)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(1)
        self.setStretchFactor(1, 1)
        self.setSizes([244, 600, 296])
        self.setFocusProxy(self.grid)
        self.header.size_slider.valueChanged.connect(self.grid.set_tile_size)
        self.grid.tile_size_changed.connect(self.header.size_slider.setValue)
