"""The main window, which composes the widgets and the controllers."""

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from imagehash_app.gui.background.edits import Edits
from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.collections.controller import Collecting
from imagehash_app.gui.copies.controller import CopyFinding
from imagehash_app.gui.duplicates.controller import Deduplicating
from imagehash_app.gui.export.controller import Exporting
from imagehash_app.gui.filters.controller import Filtering
from imagehash_app.gui.grid.commands import TileCommands
from imagehash_app.gui.grid.inspector_controller import Inspecting
from imagehash_app.gui.labels.controller import Labelling
from imagehash_app.gui.labels.sources import SourceCommands
from imagehash_app.gui.labels.suggestions import Suggesting
from imagehash_app.gui.libraries.controller import Libraries
from imagehash_app.gui.libraries.folders import FolderCommands
from imagehash_app.gui.libraries.left_out import LeftOut
from imagehash_app.gui.libraries.watch import Following
from imagehash_app.gui.libraries.welcome import Welcome
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.models.comparison import Comparing
from imagehash_app.gui.models.controller import Methods
from imagehash_app.gui.search.controller import Querying
from imagehash_app.gui.search.drop_zones import Dropping
from imagehash_app.gui.search.history import History
from imagehash_app.gui.search.marks_controller import Marking
from imagehash_app.gui.search.parts import Parts
from imagehash_app.gui.search.results import ResultsFeed
from imagehash_app.gui.shell.activity import Activity
from imagehash_app.gui.shell.help import add_help
from imagehash_app.gui.shell.notice import Notice
from imagehash_app.gui.shell.pages import fit_commands_to_page
from imagehash_app.gui.shell.preferences import Preferring
from imagehash_app.gui.shell.status_bar import StatusBar
from imagehash_app.gui.shell.view_menu import View
from imagehash_app.gui.shell.workspace import Workspace
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import UndoStack
from imagehash_app.gui.viewer.controller import Viewing
from imagehash_app.gui.widgets.basics import column


class MainWindow(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        self.state = AppState(self)
        self.menus = Menus(self.menuBar())
        self.edits = Edits(self.state)
        self.undo_stack = UndoStack(self.state, self.edits, self.menus.edit)
        self._loader = TileLoader(self)
        self._add_widgets()
        self._add_controllers(settings)
        self.menus.file.addSeparator()
        add_command(self.menus.file, "&Quit", self.close, "Ctrl+Q", QKeySequence.StandardKey.Close)

    def _add_widgets(self) -> None:
        self.notice = Notice()
        self.welcome = Welcome()
        self.workspace = Workspace(self._loader, self.menus.method)
        self.status = StatusBar()
        self.pages = QStackedWidget()
        # The first page is blank: which of the others is right is known a moment after launch.
        for page in (QWidget(), self.welcome, self.workspace):
            self.pages.addWidget(page)
        self.setCentralWidget(QWidget())
        column(self.notice, self.pages, self.status, on=self.centralWidget(), stretch=self.pages)

    def _add_controllers(self, settings: QSettings) -> None:
        state, menus, workspace = self.state, self.menus, self.workspace
        self.querying = Querying(self, state, menus, workspace.sidebar.query_card, settings)
        self.libraries = Libraries(
            self, state, menus, self.pages, self.welcome, workspace, settings
        )
        self.dropping = Dropping(self, state, menus, self.querying, self.libraries)
        self.results = ResultsFeed(state, workspace, self._loader)
        self.inspecting = Inspecting(state, workspace.grid, workspace.inspector)
        self.tiles = TileCommands(state, menus, workspace, self.querying)
        self.folders = FolderCommands(self, state, menus.folder, workspace)
        self.left_out = LeftOut(self, state, menus.folder, self.status)
        self.following = Following(state)
        self.methods = Methods(self, state, menus.method, workspace.header)
        self.marking = Marking(self)
        self.labelling = Labelling(self)
        self.suggesting = Suggesting(self)
        self.label_sources = SourceCommands(self)
        self.comparing = Comparing(self)
        self.copy_finding = CopyFinding(self)
        self.parts = Parts(self)
        self.deduplicating = Deduplicating(self)
        self.activity = Activity(state, menus, self.status, self.notice)
        self.view = View(self, menus, workspace, settings)
        self.filtering = Filtering(self)
        self.exporting = Exporting(self)
        self.collecting = Collecting(self)
        self.viewing = Viewing(self)
        self.history = History(self)
        self.preferring = Preferring(self)
        add_help(self, menus.help)
        self.pages.currentChanged.connect(lambda: fit_commands_to_page(self))
        fit_commands_to_page(self)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isVisible():
            self.view.save()
        self.hide()  # A job may take a moment to reach the point where it can stop.
        self.following.stop()
        self.suggesting.stop()
        self.deduplicating.shutdown()
        self.collecting.shutdown()
        self.exporting.jobs.shutdown()
        self.edits.shutdown()
        self._loader.shutdown()
        self.state.close()
        event.accept()
