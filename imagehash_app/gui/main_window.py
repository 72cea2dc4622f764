"""The main window. It makes each feature's controller, hands it what it uses, and joins one
feature's signals to another's. Menus list their commands in the order that controllers are made.
"""

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QWidget

from imagehash_app.gui.acting.controller import ActingController
from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.backup.controller import BackupController
from imagehash_app.gui.collections.controller import CollectionController
from imagehash_app.gui.collections.former_tray import adopt_former_tray
from imagehash_app.gui.copies.controller import CopiesController
from imagehash_app.gui.duplicates.controller import DuplicatesController
from imagehash_app.gui.duplicates.trash_list import TrashList
from imagehash_app.gui.export.controller import ExportController
from imagehash_app.gui.filters.controller import FilterController
from imagehash_app.gui.grid.commands import TileCommands
from imagehash_app.gui.grid.inspector import InspectorController
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.labels.controller import LabelController
from imagehash_app.gui.labels.renaming import LabelRenaming
from imagehash_app.gui.labels.sources import LabelSourceCommands
from imagehash_app.gui.labels.suggestions import SuggestionController
from imagehash_app.gui.libraries.controller import LibraryController, Welcome
from imagehash_app.gui.libraries.folders import FolderCommands
from imagehash_app.gui.libraries.left_out import LeftOut
from imagehash_app.gui.libraries.tree import connect_tree
from imagehash_app.gui.libraries.watch import FolderWatch
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.models.comparison import ReportCardController
from imagehash_app.gui.models.controller import MethodController
from imagehash_app.gui.passes.controller import PassController
from imagehash_app.gui.people.controller import PeopleController
from imagehash_app.gui.people.tags import FaceTags
from imagehash_app.gui.places.controller import PlacesController
from imagehash_app.gui.saved_searches.controller import SavedSearchController
from imagehash_app.gui.saved_searches.resume import Resume
from imagehash_app.gui.search.controller import QueryController
from imagehash_app.gui.search.drop_zones import DropController
from imagehash_app.gui.search.history import History
from imagehash_app.gui.search.marks_controller import MarksController
from imagehash_app.gui.search.modes import ModeController
from imagehash_app.gui.search.parts import PartController
from imagehash_app.gui.search.results import ResultsController
from imagehash_app.gui.search.sentence import SentenceController
from imagehash_app.gui.search.words import WordsController
from imagehash_app.gui.shell.help import add_help
from imagehash_app.gui.shell.preferences import PreferencesCommand
from imagehash_app.gui.shell.status_bar import Notice, StatusBar, StatusController
from imagehash_app.gui.shell.view_menu import ViewMenu
from imagehash_app.gui.shell.workspace import BrowsePage
from imagehash_app.gui.state import AppState
from imagehash_app.gui.text.notes import MatchedLines
from imagehash_app.gui.text.overlay import TextOverlay
from imagehash_app.gui.timeline.controller import TimelineController
from imagehash_app.gui.undo import UndoStack
from imagehash_app.gui.viewer.controller import ViewerController
from imagehash_app.gui.widgets.basics import column
from imagehash_app.gui.widgets.pages import Pages


class MainWindow(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.state, self.menus = AppState(self), Menus(self.menuBar())
        self.undo_stack = UndoStack(self.state, self.menus.edit)
        self._loader, self._cover_loader = TileLoader(self), TileLoader(self)
        self.notice, self.welcome = Notice(), Welcome()
        self.workspace, self.status = BrowsePage(self._loader, self.menus.method), StatusBar()
        self.pages = Pages(self.welcome, self.workspace)
        self.setCentralWidget(QWidget())
        column(self.notice, self.pages, self.status, on=self.centralWidget(), stretch=self.pages)
        self._add_controllers(self.state, self.menus, settings)
        self._join_features()
        self._fit_commands_to_page()
        add_help(self.menus.help, self.menuBar())
        self.menus.file.addSeparator()
        add_command(self.menus.file, "&Quit", self.close, "Ctrl+Q", QKeySequence.StandardKey.Close)

    def _add_controllers(self, state: AppState, menus: Menus, settings: QSettings) -> None:
        pages, undo, workspace = self.pages, self.undo_stack, self.workspace
        grid, header, inspector = workspace.grid, workspace.header, workspace.inspector
        card, tree = workspace.sidebar.query_card, workspace.sidebar.tree
        self.active_list = images = ActiveList(grid)
        self.querying = queries = QueryController(state, menus, card, settings)
        self.libraries = LibraryController(state, menus.file, pages, self.welcome, settings)
        self.backing_up = BackupController(
            state, self.libraries.submenu, pages, self.libraries.reopen
        )
        self.passes = PassController(state, menus.file, pages, self.libraries.rescan, settings)
        self.dropping = DropController(
            state, menus, queries, header.box, self.libraries.add_folders
        )
        self.typing = WordsController(state, menus, header.box, grid, self.dropping.paste)
        self.understanding = SentenceController(state, header, grid)
        self.modes = ModeController(state, menus, header, settings)
        self.saving = SavedSearchController(state, menus, tree, undo)
        connect_tree(state, tree)
        self.results = ResultsController(state, grid, header, self._loader)
        self.inspecting = InspectorController(state, images, inspector)
        self.tiles = TileCommands(state, menus, images, inspector, queries.search_for)
        self.browsing = TimelineController(state, menus, grid, images, header, settings)
        self.placing = PlacesController(state, workspace, self._cover_loader)
        self.people = PeopleController(state, workspace, undo)
        self.folders = FolderCommands(state, menus.folder, tree, inspector)
        self.left_out = LeftOut(state, menus.folder, pages)
        self.following = FolderWatch(state)
        self.methods = MethodController(state, menus.method, header.method_button)
        self.marking = MarksController(state, menus, grid, images, queries, undo)
        self.labelling = LabelController(state, menus, images, pages, undo)
        self.suggesting = SuggestionController(state, menus.labels, pages, undo, self.methods.train)
        self.label_sources = LabelSourceCommands(state, menus.labels, pages, undo)
        self.label_names = LabelRenaming(state, menus.labels, tree, undo)
        self.comparing = ReportCardController(
            state, self.methods.advanced, pages, self.methods.train
        )
        self.copy_finding = CopiesController(state, grid, header)
        self.parts = PartController(state, menus, card)
        self.deduplicating = DuplicatesController(state, menus, pages, undo)
        self.trash_list = TrashList(state, menus.file, pages)
        self.activity = StatusController(state, menus, self.status, self.notice)
        self.view = ViewMenu(menus, workspace, settings)
        self.filtering = FilterController(state, menus, grid, header)
        self.exporting = ExportController(state, menus, images, pages, self.deduplicating)
        self.curating = CollectionController(state, menus, tree, grid, images, undo, self.exporting)
        state.library_changed.connect(lambda: adopt_former_tray(state, settings))
        self.acting = ActingController(state, menus, tree, images, undo, self.exporting)
        self.viewing = ViewerController(state, menus, images, pages, (self.menuBar(), self.status))
        self.face_tags = FaceTags(state, self.viewing.page)
        self.matched_lines = MatchedLines(state, grid)
        self.text_overlay = TextOverlay(state, self.viewing.page)
        self.history = History(state, menus, grid, header)
        self.resuming = Resume(state, grid, self.saving)
        self.preferring = PreferencesCommand(state, menus.edit, pages, self.view)

    def _join_features(self) -> None:
        workspace, sidebar, viewer = self.workspace, self.workspace.sidebar, self.viewing.page
        sidebar.stack.addWidget(self.deduplicating.button)
        workspace.add_bar(self.filtering.bar)
        workspace.centre.insertWidget(workspace.centre.indexOf(workspace.grid), self.passes.offer)
        self.status.background.addWidget(self.passes.progress)
        self.suggesting.page.form.turn_on_button.clicked.connect(
            lambda: self.passes.turn_on("subjects")
        )
        self.face_tags.chosen.connect(self.people.find)
        self.people.wanted.connect(lambda: self.passes.turn_on("people"))
        self.passes.starting.connect(self.notice.hide)
        self.methods.labels_needed.connect(self.suggesting.ask_for_names)
        self.comparing.labels_needed.connect(self.suggesting.ask_for_names)
        self.typing.summoned.connect(self.viewing.leave)
        workspace.inspector.date_link.clicked.connect(self.browsing.show_day)
        self.browsing.summoned.connect(self.viewing.leave)
        workspace.header.box.picture_button.clicked.connect(self.querying.choose_image)
        sidebar.add_button.clicked.connect(self.libraries.choose_folder)
        sidebar.leave_sample_button.clicked.connect(self.libraries.open_own)
        sidebar.tree.review_requested.connect(self.suggesting.review_either)
        workspace.inspector.label_button.clicked.connect(self.labelling.show_popup)
        self.status.skipped_button.clicked.connect(lambda: self.left_out.skipped.present())
        self.status.others_button.clicked.connect(lambda: self.left_out.others.present())
        viewer.reveal_button.clicked.connect(self.tiles.reveal)
        viewer.frames.play_button.clicked.connect(self.tiles.open_with_system)
        self.acting.take_delete_in(viewer)
        viewer.add_actions(self.acting.actions)
        workspace.selection_bar.add_actions(self.acting.actions)
        self.dropping.offered.connect(self.marking.add)
        self.curating.row_drops.missed.connect(self.dropping.take_drop)
        self.libraries.opened.connect(self._name_library)
        self.pages.currentChanged.connect(self._fit_commands_to_page)
        workspace.views.currentChanged.connect(self._fit_commands_to_page)
        for signal in (self.state.search_changed, self.typing.summoned):
            signal.connect(lambda: workspace.show_view(0))
        self.state.library_changed.connect(
            lambda: self._cover_loader.set_library(self.state.library)
        )

    def _name_library(self, name: str, is_sample: bool) -> None:
        self.setWindowTitle(name)
        self.workspace.sidebar.leave_sample_button.setVisible(is_sample)

    def _fit_commands_to_page(self) -> None:
        """No command acts on a part of the window that is out of sight."""
        shows_grid = self.pages.shows(self.workspace) and not self.workspace.views.currentIndex()
        self.menus.of_grid.set_enabled(shows_grid)
        self.menus.of_picture.set_enabled(shows_grid or self.viewing.is_open())

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isVisible():
            self.view.save()
        self.hide()  # A job may take a moment to reach the point where it can stop.
        self.following.stop()
        self.suggesting.stop()
        self.deduplicating.shutdown()
        self.exporting.jobs.shutdown()
        self._loader.shutdown()
        self._cover_loader.shutdown()
        self.state.close()
        event.accept()
