"""Turning passes on and off, and keeping them running while the window is open."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtWidgets import QMenu, QWidget

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.menus import add_command, add_menu, menu_text
from imagehash_app.gui.models.model_offer import Preparation, when_available
from imagehash_app.gui.passes.offer import Offer
from imagehash_app.gui.passes.progress_row import ProgressRow
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.dialogs import confirm
from imagehash_app.library.passes.table import SWITCHES, models_of
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.records import LOOK

_IN_THE_BACKGROUND = "The work is done in the background, newest first, and you can pause it."


class PassController(QObject):
    starting = Signal()
    """What was said of an earlier attempt no longer holds."""

    def __init__(
        self,
        state: AppState,
        menu: QMenu,
        window: QWidget,
        rescan: Callable[[], None],
        settings: QSettings,
    ) -> None:
        super().__init__(state)
        self._state, self._lane, self._window, self._rescan = state, state.pass_jobs, window, rescan
        self.offer, self.progress = Offer(state, settings), ProgressRow()
        self._starting: Job | None = None
        self._tried: object = None
        """How things stood at the last run. Another would only fail on the same images."""
        self._has_failed = False
        self._add_commands(menu)
        self.offer.accepted.connect(self.turn_on)
        self.progress.button.clicked.connect(self.pause_or_resume)
        state.library_changed.connect(self._start_afresh)
        state.overview_changed.connect(self._keep_running)
        state.scanned.connect(self._try_again)
        self._lane.changed.connect(self._show)
        self._lane.progressed.connect(self._advance)
        self._lane.failed.connect(self._note_failure)
        self._lane.stopped.connect(self._try_again)
        self._show()

    def _add_commands(self, menu: QMenu) -> None:
        first_separator = next(each for each in menu.actions() if each.isSeparator())
        inside = add_menu(menu, "Look &Inside")
        menu.insertMenu(first_separator, inside)
        self._switches = {
            name: add_command(inside, menu_text(switch.title), partial(self._follow_switch, name))
            for name, switch in SWITCHES.items()
        }
        for name, command in self._switches.items():
            command.setCheckable(True)
            command.setToolTip(SWITCHES[name].purpose)

    def turn_on(self, name: str) -> None:
        """It asks for any model that is not on this computer."""
        if not self._is_starting():
            purpose = f"{SWITCHES[name].purpose}. {_IN_THE_BACKGROUND}"
            start = partial(self._start, name)
            when_available(self._window, self._state, models_of(name), start, purpose)

    def pause_or_resume(self) -> None:
        library, is_halted = self._state.library, self._is_halted()
        if library and not self._is_starting():
            work = partial(library.passes.pause, not is_halted)
            self._state.edits.submit(work, lambda _: self._start_afresh())
        self._lane.cancel_all()

    def _follow_switch(self, name: str) -> None:
        state = self._state
        switch, is_wanted = SWITCHES[name], self._switches[name].isChecked()
        if is_wanted and switch.asks_first:
            turn_on = partial(self.turn_on, name)
            confirm(self._window, f"{switch.purpose}?", _IN_THE_BACKGROUND, switch.title, turn_on)
        elif is_wanted:
            self.turn_on(name)
        elif state.library:
            self.offer.decline(name)
            state.edits.submit(
                partial(state.library.passes.turn, name, False), lambda _: self._turned(name)
            )
            if name == "subjects":
                state.set_mode(LOOK, state.search.wants_copies)
        self._show()

    def _start(self, name: str, prepare: Preparation) -> None:
        if (library := self._state.library) is None:
            return

        def work(progress: ProgressCallback) -> None:
            prepare(progress)
            library.passes.turn(name, True)

        self.starting.emit()
        self._lane.cancel_all()
        self._starting = Job("Starting", work, lambda _: self._turned(name))
        self._lane.start(self._starting)

    def _turned(self, name: str) -> None:
        self._start_afresh()
        if SWITCHES[name].changes_the_scan:
            self._rescan()

    def _start_afresh(self) -> None:
        self._tried, self._has_failed = None, False
        self._show()

    def _try_again(self) -> None:
        self._tried = None
        self._state.refresh()

    def _note_failure(self) -> None:
        """The user has been told why, and it waits for them to resume."""
        self._has_failed = True

    def _keep_running(self) -> None:
        library, overview = self._state.library, self._state.overview
        if (
            library
            and overview
            and not (self._lane.pending or self._is_halted() or overview.is_read_only)
        ):
            due = {name: each for name, each in overview.status.passes.items() if each.waiting}
            # A kill may have cut training short, so each library gets a run at least.
            if (due or self._tried is None) and due != self._tried and self._state.jobs.is_idle():
                self._tried = due
                self._lane.start(Job("", library.passes.run, lambda _: None))
        self._show()

    def _is_starting(self) -> bool:
        return self._starting in self._lane.pending

    def _is_halted(self) -> bool:
        overview = self._state.overview
        return self._has_failed or bool(overview and overview.status.paused)

    def _advance(self, progress: Progress) -> None:
        self.progress.position = progress
        self._show()

    def _show(self) -> None:
        overview = self._state.overview
        passes = overview.status.passes if overview else {}
        can_change = bool(overview and not overview.is_read_only) and not self._is_starting()
        for name, command in self._switches.items():
            command.setEnabled(can_change)
            command.setChecked(name in passes and passes[name].on)
        self.offer.set_allowed(can_change)
        if self._is_starting():
            self.progress.show_download()
        elif self._lane.pending:
            self.progress.show_running(passes)
        else:
            halt = "stopped" if self._has_failed else "paused" if self._is_halted() else ""
            self.progress.show_resting(passes, halt if can_change else "")
