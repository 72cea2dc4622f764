"""The ways into and out of the Duplicates page, and the search that fills it."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence

from imagehash_app.gui.background.jobs import Job, or_reason
from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.desktop import copy_paths, reveal_path
from imagehash_app.gui.duplicates.decisions import Decisions
from imagehash_app.gui.duplicates.page import DuplicatesPage
from imagehash_app.gui.duplicates.review import DuplicatesReview, Tier
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import UndoStack
from imagehash_app.gui.widgets.basics import button
from imagehash_app.gui.widgets.pages import Pages
from imagehash_app.gui.widgets.path_list import PathList
from imagehash_app.gui.wording import file_name
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.progress import ProgressCallback

MOST_FOR_BOTH_TIERS = 1000
"""Similar shots take far longer to find, so a larger library looks for them only when asked."""


class DuplicatesController(QObject):
    """The groups last for one visit to the page. Verdicts are kept by the library."""

    def __init__(self, state: AppState, menus: Menus, pages: Pages, undo: UndoStack) -> None:
        super().__init__(state)
        self._state, self._pages = state, pages
        self._against: Path | None = None
        self._tier = Tier.DUPLICATES
        self._job: Job | None = None
        self._loader = TileLoader(self)
        self.page = DuplicatesPage(self._loader)
        pages.addWidget(self.page)
        self._add_ways_in(menus)
        self.decisions = Decisions(state, menus.folder, self.page, undo)
        self.page.back_button.clicked.connect(self.leave)
        self.page.again_button.clicked.connect(self._look_again)
        self.page.tiers.idClicked.connect(self._seek_tier)
        self.page.unread_button.clicked.connect(self._list_unread)
        undo.attach(self.page, self.page.undo_button)
        self._state.overview_changed.connect(self._enable)
        self._state.search_changed.connect(self._enable)
        self._state.query_changed.connect(self.leave)
        self._state.library_changed.connect(self._switch_library)
        self._state.jobs.stopped.connect(lambda job: self.leave() if job is self._job else None)
        self._enable()

    def _add_ways_in(self, menus: Menus) -> None:
        menus.file.addSeparator()
        self._everywhere = add_command(menus.file, "Find &Duplicates", self.find, "Ctrl+D")
        # The page has a tab for them, so their shortcut needs no entry in a menu.
        self._shots = QAction("Similar Shots", self, shortcut=QKeySequence("Ctrl+Shift+D"))
        self._shots.triggered.connect(lambda: self.find(None, Tier.SIMILAR))
        self.page.window().addAction(self._shots)
        menus.folder.addSeparator()
        self._in_folder = add_command(
            menus.folder,
            "&Compare with the Rest",
            lambda: self.find(self._state.search.condition.value("folder")),
        )
        self._in_folder.setToolTip("Find this folder's pictures that are also elsewhere")
        self.button = button("Find duplicates", "duplicates")
        self.button.setObjectName("findDuplicates")
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The File menu serves the keyboard.
        self.button.setToolTip("Review files that are in the library more than once (Ctrl+D)")
        self.button.clicked.connect(self._everywhere.trigger)

    def find(self, against: Path | None = None, tier: Tier = Tier.DUPLICATES) -> None:
        if not (library := self._state.library):
            return
        self._give_up()
        self._against, self._tier = against, tier
        page, jobs = self.page, self._state.jobs
        page.title.setText(f"“{file_name(against)}” and the rest" if against else "")
        page.title.setVisible(against is not None)
        self._pages.setCurrentWidget(page)
        waits = any(not job.cancelled.is_set() for job in jobs.pending)
        advice = "It starts when the work shown below is done. " if waits else ""
        advice += "Nothing is moved until you say so."
        sought = "similar shots" if tier is Tier.SIMILAR else "duplicates"
        page.show_interlude("duplicates", f"Looking for {sought}", advice, [])
        work = partial(or_reason, _find, library, against, tier, self._state.edits.barrier())
        job = Job("Finding duplicates", work, lambda found: self._show(job, found))
        self._job = job
        jobs.start(job)

    @cached_property
    def unread(self) -> PathList:
        hint = "These files were not compared, so they may be nowhere else in your library."
        paths, state = PathList(self.page, "Files Not Read", hint, "", "Reason"), self._state
        paths.add_command("Show in File Manager", lambda chosen: reveal_path(state, chosen[0]))
        paths.add_command("Copy Path", partial(copy_paths, state))
        return paths

    def _list_unread(self) -> None:
        if review := self.decisions.review:
            self.unread.show_rows(sorted(review.unread), Path, review.unread.__getitem__)
            self.unread.present()

    def _seek_tier(self, tier: int) -> None:
        if (review := self.decisions.review) and not review.has_sought(Tier(tier)):
            self.find(self._against, Tier(tier))

    def _look_again(self) -> None:
        review = self.decisions.review
        self.find(self._against, review.tier if review else self._tier)

    def leave(self) -> None:
        self._pages.leave(self.page)
        self._give_up()

    def shutdown(self) -> None:
        self.decisions.trashing.stop()
        self._loader.shutdown()

    def _give_up(self) -> None:
        if job := self._job:
            self._job = None
            self._state.jobs.cancel(job)
        self.decisions.begin(None)
        self.page.clear()

    def _show(self, job: Job, found: DuplicatesReview | str) -> None:
        if job is not self._job:
            return
        self._job, page = None, self.page
        ways_on = [page.interlude.more_button, page.interlude.leave_button]
        if isinstance(found, str):
            page.show_interlude("close", "The search did not finish", found, ways_on)
        else:
            advice = "No picture is in your library twice."
            if self._against:
                advice = f"No picture in “{file_name(self._against)}” is elsewhere in your library."
            self.decisions.begin(found, advice)

    def _switch_library(self) -> None:
        self.leave()
        self.decisions.trashing.stop()
        self._loader.set_library(self._state.library)

    def _enable(self) -> None:
        overview = self._state.overview
        has_images = overview is not None and overview.status.images > 0
        self._everywhere.setEnabled(has_images)
        self._shots.setEnabled(has_images)
        self.button.setEnabled(has_images)
        self._in_folder.setEnabled(self._has_a_rest())

    def _has_a_rest(self) -> bool:
        """False if the chosen folder holds every image: “no duplicates” would then mislead."""
        overview, chosen = self._state.overview, self._state.search.condition.value("folder")
        return overview is not None and any(
            folder.path == chosen and folder.images < overview.status.images
            for folder in overview.folders
        )


def _find(
    library: AppLibrary,
    against: Path | None,
    tier: Tier,
    await_edits: Callable[[], None],
    tell: ProgressCallback,
) -> DuplicatesReview:
    await_edits()
    similar = tier is Tier.SIMILAR or library.status().images <= MOST_FOR_BOTH_TIERS
    groups = library.duplicates.find(against, tell, similar)
    return DuplicatesReview(groups, library.protections.paths(), tier, similar)
