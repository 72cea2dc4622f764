"""Makes backups now and then and on request, and restores them."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from imagehash_app.gui.background.jobs import Job
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.dialogs import READ_ONLY, ask_for_new_file, confirm
from imagehash_app.gui.wording import as_text, counted, file_name
from imagehash_app.library.app_library import restore_into
from imagehash_app.user_folders import BACKUP_SUFFIX, backup_folder, backups_of

MINUTES_BETWEEN_BACKUPS = 30


class BackupController(QObject):
    """``reopen`` opens a library anew, and rescans it."""

    def __init__(
        self, state: AppState, menu: QMenu, parent: QWidget, reopen: Callable[[Path], None]
    ) -> None:
        super().__init__(state)
        self._state, self._parent, self._reopen = state, parent, reopen
        self._damaged: Path | None = None
        menu.addSeparator()
        add_command(menu, "Make a &Backup…", self._ask_where)
        add_command(menu, "&Restore a Backup…", self._ask_which)
        self._timer = QTimer(self, interval=MINUTES_BETWEEN_BACKUPS * 60_000)
        self._timer.timeout.connect(self._keep_up)
        self._timer.start()
        state.library_changed.connect(self._follow_library)
        state.found_damaged.connect(self._offer_latest)

    def _follow_library(self) -> None:
        if self._state.library:
            self._damaged = None
        self._keep_up()

    def _keep_up(self) -> None:
        if library := self._state.library:
            self._state.reader.prepare(library.backups.keep_up)

    def _ask_where(self) -> None:
        start = Path.home() / f"ImageHash {date.today()}{BACKUP_SUFFIX}"
        library = self._state.library
        if library and (
            path := ask_for_new_file(self._parent, "Back Up", start, {BACKUP_SUFFIX: "Backup"})
        ):
            news = f"Your work is backed up in “{file_name(path)}”."
            self._state.edits.submit(
                partial(library.backup, path), lambda _: self._state.informed.emit(news)
            )

    def _ask_which(self) -> None:
        if library := self._damaged or (self._state.library and self._state.library.path):
            start = backup_folder(library) if backups_of(library) else Path.home()
            kinds = f"Backups (*{BACKUP_SUFFIX});;All files (*)"
            chosen, _ = QFileDialog.getOpenFileName(
                self._parent, "Restore a Backup", as_text(str(start)), kinds, options=READ_ONLY
            )
            if chosen:
                self._restore(library, Path(chosen))

    def _offer_latest(self, library: Path) -> None:
        """Once: a damaged library fails again and again."""
        is_news, self._damaged = library != self._damaged, library
        for backup in backups_of(library)[:1] if is_news else ():
            made = datetime.fromtimestamp(backup.stat().st_mtime)
            confirm(
                self._parent,
                f"“{file_name(library)}” is damaged. Restore your work from its latest backup?",
                f"The backup is from {made.day} {made:%B %Y at %H:%M}. The damaged file is kept "
                "under another name, and your photos are read again.",
                "Restore",
                partial(self._restore, library, backup),
            )

    def _restore(self, library: Path, backup: Path) -> None:
        def finish(outcome: tuple[dict[str, int], Path | None]) -> None:
            self._reopen(library)
            self._state.informed.emit(f"Restored {counted(sum(outcome[0].values()), 'new item')}.")

        if self._damaged and self._state.library and self._state.library.path == library:
            self._state.leave_library()
        self._state.jobs.start(Job("Restoring", lambda _: restore_into(library, backup), finish))
