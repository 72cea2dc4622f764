"""Which library is open, getting folders into it, and the welcome page of an empty one."""

import os
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QObject, QSettings, QStandardPaths, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from imagehash_app.errors import LibraryBusy
from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.desktop import standard_folder
from imagehash_app.gui.libraries.menu import LibraryMenu
from imagehash_app.gui.menus import add_command, add_menu
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import Text, button, column, row
from imagehash_app.gui.widgets.dialogs import ask_for_folder
from imagehash_app.gui.widgets.pages import Pages
from imagehash_app.library import locations
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.sample.sample import paint_sample, sample_library
from imagehash_app.progress import ProgressCallback
from imagehash_app.records import IndexReport
from imagehash_app.user_folders import resource


class LibraryController(QObject):
    opened = Signal(str, bool)
    """The name of the library now open, and whether it is the sample."""

    def __init__(
        self, state: AppState, menu: QMenu, pages: Pages, welcome: "Welcome", settings: QSettings
    ) -> None:
        super().__init__(state)
        self._state, self._pages, self._welcome, self._settings = state, pages, welcome, settings
        self._path: Path | None = None
        self._own = locations.default_library()
        self._opening: Path | None = None
        self._once_open: list[Callable[[], None]] = []
        self._rescan_is_due = False
        self._add_commands(menu)
        welcome.choose_button.clicked.connect(self.choose_folder)
        welcome.pictures_button.clicked.connect(lambda: self.add_folders([_pictures_folder()]))
        welcome.pictures_button.setVisible(os.path.isdir(_pictures_folder()))
        welcome.sample_button.clicked.connect(lambda: self.open(sample_library()))
        state.overview_changed.connect(self._follow_overview)
        state.jobs.changed.connect(self._turn_page)

    def _add_commands(self, menu: QMenu) -> None:
        add_command(menu, "&Add Folder…", self.choose_folder, "Ctrl+Shift+O")
        self._rescan = add_command(
            menu, "&Rescan Folders", self.rescan, "F5", QKeySequence.StandardKey.Refresh
        )
        self._rescan.setEnabled(False)
        menu.addSeparator()
        self.submenu = add_menu(menu, "&Library")
        self.menu = LibraryMenu(self._state, self.submenu, self._pages, self._settings, self.open)

    def last_used(self) -> Path:
        stored = self._settings.value("library")
        path = Path(os.fsdecode(bytes(stored.data()))) if isinstance(stored, QByteArray) else None
        return path if path and os.path.exists(path) else locations.default_library()

    def open(self, path: Path, then: Callable[[], None] = lambda: None) -> None:
        """Open a library and bring it up to date with the disk. ``then`` runs if it opens."""
        if path == self._opening:
            self._once_open.append(then)
            return
        self._opening, self._once_open = path, [then]
        if path == self._path:
            self._state.reader.drop("library")
            self._finish_opening(path, "")
        else:
            self._state.open_library(path, partial(self._finish_opening, path))
            QTimer.singleShot(500, self, partial(self._explain_wait, path))

    def _explain_wait(self, path: Path) -> None:
        if path == self._opening:
            self._state.informed.emit(f"Opening “{self.menu.name_of(path)}”…")

    def _finish_opening(self, path: Path, problem: str) -> None:
        self._opening = None
        if problem:
            way_out = "File > Library lets you make or open another."
            self._state.warned.emit(f"{problem} {way_out}")
            if self._path is None:
                self._own = path  # Folders must not go to a library that nobody asked for.
        elif path != self._path:
            self._adopt(path)
        self.menu.show_current(self._path)
        self._turn_page()
        for then in () if problem else self._once_open:
            then()

    def reopen(self, path: Path) -> None:
        """After its file has been replaced, or changed from outside."""
        self._path = None
        self.open(path)

    def open_own(self) -> None:
        self.open(self._own)

    def choose_folder(self) -> None:
        start = _pictures_folder() if os.path.isdir(_pictures_folder()) else Path.home()
        if chosen := ask_for_folder(self._pages, "Add a Folder", start):
            self.add_folders([chosen])

    def add_folders(self, folders: list[Path]) -> None:
        """Index folders in the user's own library, never among the sample's pictures."""

        def index() -> None:
            self._rescan_is_due = False  # The other folders are rescanned quietly, afterwards.
            paths = [locations.absolute(folder) for folder in folders]
            self._index("Indexing", lambda library, tell: library.roots.index(paths, tell))

        coming = self._opening
        self.open(coming if coming and coming != sample_library() else self._own, index)

    def rescan(self) -> None:
        if self._path == sample_library():
            self._index("Preparing the sample", _index_sample)
        else:
            self._index("Rescanning", lambda library, tell: library.roots.index([], tell))

    def _adopt(self, path: Path) -> None:
        self._path = path
        self._settings.setValue("library", QByteArray(os.fsencode(path)))
        is_sample = path == sample_library()
        self.opened.emit(self.menu.name_of(path), is_sample)
        self._rescan_is_due = not is_sample
        if is_sample:
            self.rescan()
        else:
            self._own = path

    def _index(
        self, title: str, work: Callable[[AppLibrary, ProgressCallback], IndexReport]
    ) -> None:
        if library := self._state.library:
            self._state.jobs.start(Job(title, partial(work, library), self._announce, indexes=True))

    def _announce(self, report: IndexReport) -> None:
        self._state.announce(report, "No changes found.")

    def _catch_up(self, library: AppLibrary) -> None:
        """The rescan on opening. Nobody asked for it, so it is no error if it cannot be done."""

        def work(progress: ProgressCallback) -> IndexReport:
            wait(state.warm_up)  # Being able to search comes first.
            with suppress(LibraryBusy):
                return library.roots.index([], progress)
            return IndexReport(0, 0, 0, 0)

        state = self._state
        if state.overview and state.overview.is_read_only:
            state.informed.emit("This library is read-only: it can be searched, but not updated.")
        else:
            state.jobs.start(Job("Rescanning", work, state.announce, indexes=True))

    def _follow_overview(self) -> None:
        overview = self._state.overview
        has_folders = bool(overview and overview.status.folders)
        self._rescan.setEnabled(has_folders or self._path == sample_library())
        if self._rescan_is_due and has_folders and self._state.library:
            self._catch_up(self._state.library)
        self._rescan_is_due = False
        if not self._state.jobs.pending and not has_folders and self._path != sample_library():
            self._show(self._welcome)
        else:
            self._turn_page()

    def _turn_page(self) -> None:
        state = self._state
        if state.jobs.pending or (state.overview and state.overview.status.folders):
            # A page that the user opened, such as the review, stays until they leave it.
            if self._pages.currentIndex() < self._pages.indexOf(self._pages.home):
                self._show(self._pages.home)
        elif state.library is None:
            self._show(self._welcome)

    def _show(self, page: QWidget) -> None:
        if not self._pages.shows(page):
            self._pages.enter(page)


def _pictures_folder() -> Path:
    return standard_folder(QStandardPaths.StandardLocation.PicturesLocation)


def _index_sample(library: AppLibrary, progress: ProgressCallback) -> IndexReport:
    return library.roots.index([locations.absolute(paint_sample(progress))], progress)


class Welcome(QFrame):
    """The first page, shown while the library has no folders."""

    def __init__(self) -> None:
        super().__init__()
        self.choose_button = button("Choose a folder…", "folder", primary=True)
        self.pictures_button = button("Index Pictures", "image")
        self.sample_button = button("Try the sample library", "grid")
        art = QSvgWidget(str(resource("welcome.svg")))
        art.setFixedSize(440, 170)
        title = Text("Find any photo, by example or by words", "hero")
        pitch = Text(
            "Add a folder, then drop in a picture or type what you are looking for.", "muted"
        )
        promise = Text("Everything stays on this computer. Your photos are never changed.", "muted")
        for text in (title, pitch, promise):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = (self.choose_button, self.pictures_button, self.sample_button)
        choices = row(None, *buttons, None, spacing=10)
        parts = (None, row(None, art, None), 28, title, 10, pitch, 30, choices, None, promise)
        column(*parts, on=self, margins=(24, 24, 24, 24))
        self.setFocusProxy(self.choose_button)
