"""Labels from and to elsewhere: folder names, keywords and CSV files."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QStandardPaths
from PySide6.QtWidgets import QFileDialog

from imagehash_app.gui.labels.changes import reversal
from imagehash_app.gui.labels.sources_dialog import SourcesDialog
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.undo import alternate
from imagehash_app.gui.widgets.dialogs import READ_ONLY
from imagehash_app.gui.widgets.path_list import PathList
from imagehash_app.gui.wording import as_text, counted, file_name
from imagehash_app.library.labels.labels import ImportReport, LabelSources
from imagehash_app.library.library import Library

if TYPE_CHECKING:
    from imagehash_app.gui.main_window import MainWindow

_CSV_FILES = "CSV files (*.csv *.CSV *.tsv *.txt);;All files (*)"


class SourceCommands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window.state)
        self._window, self._state = window, window.state
        documents = QStandardPaths.StandardLocation.DocumentsLocation
        self._folder = Path(QStandardPaths.writableLocation(documents))
        menu = window.menus.labels
        menu.addSeparator()
        self._commands = [
            add_command(menu, "&Import CSV…", self.import_csv),
            add_command(menu, "&Export CSV…", self.export_csv),
            add_command(menu, "Label &Sources…", self.choose_sources),
        ]
        self._state.overview_changed.connect(self._enable)
        self._enable()

    @cached_property
    def unmatched(self) -> PathList:
        hint = "These rows were left out. Every other row was imported."
        return PathList(self._window, "Rows Not Imported", hint, "", "Reason")

    def import_csv(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(
            self._window, "Import Labels", as_text(str(self._folder)), _CSV_FILES, "", READ_ONLY
        )
        if chosen and (library := self._state.library):
            self._folder = Path(chosen).parent
            self._window.undo_stack.perform(
                "Import Labels",
                partial(library.labels.import_csv, Path(chosen)),
                lambda report: reversal(library, report.undo),
                self._show_import,
            )

    def export_csv(self) -> None:
        start = as_text(str(self._folder / "labels.csv"))
        chosen, _ = QFileDialog.getSaveFileName(
            self._window, "Export Labels", start, _CSV_FILES, "", READ_ONLY
        )
        if chosen and (library := self._state.library):
            path = Path(chosen)
            self._folder = path.parent
            # As an edit, so that the file holds every label that was set before it.
            self._window.edits.submit(
                partial(library.labels.export_csv, path), partial(self._show_export, path)
            )

    def choose_sources(self) -> None:
        if library := self._state.library:
            self._window.edits.submit(library.labels.sources, partial(self._ask, library))

    def _ask(self, library: Library, current: LabelSources) -> None:
        dialog = SourcesDialog(self._window, current)
        dialog.accepted.connect(lambda: self._set_sources(library, current, dialog.sources()))
        dialog.open()

    def _set_sources(self, library: Library, former: LabelSources, chosen: LabelSources) -> None:
        if chosen != former and library is self._state.library:
            apply, revert = (partial(library.labels.set_sources, each) for each in (chosen, former))
            self._window.undo_stack.perform(
                "Change Label Sources",
                apply,
                lambda _: alternate(revert, apply),
                lambda _: self._state.informed.emit("The derived labels are up to date."),
            )

    def _show_import(self, report: ImportReport) -> None:
        left_out = f" {counted(len(report.unmatched), 'row')} left out." if report.unmatched else ""
        self._state.informed.emit(f"Labelled {counted(report.images, 'image')}.{left_out}")
        if report.unmatched:
            self.unmatched.show_rows(
                report.unmatched,
                lambda row: Path(row.path),
                lambda row: f"Line {row.line:,}: {row.reason}",
            )
            self.unmatched.present()

    def _show_export(self, path: Path, rows: int) -> None:
        self._state.informed.emit(f"Exported {counted(rows, 'row')} to “{file_name(path)}”.")

    def _enable(self) -> None:
        overview = self._state.overview
        for command in self._commands:
            command.setEnabled(bool(overview and overview.status.folders))
