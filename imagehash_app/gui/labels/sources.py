"""Labels from and to elsewhere: folder names, keywords and label files."""

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFileDialog, QFrame, QMenu, QWidget

from imagehash_app.gui.desktop import standard_folder
from imagehash_app.gui.labels.controller import reversal
from imagehash_app.gui.labels.import_question import Answers, ImportQuestion
from imagehash_app.gui.menus import add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.undo import Step, UndoStack
from imagehash_app.gui.widgets.basics import Text, column, dialog_buttons, restyle, row
from imagehash_app.gui.widgets.dialogs import READ_ONLY
from imagehash_app.gui.widgets.path_list import PathList
from imagehash_app.gui.wording import as_text, counted, file_name
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.labels import AmbiguousLabelFile, ImportReport, LabelSources

_CSV_FILES = "CSV files (*.csv *.CSV *.tsv *.txt);;All files (*)"
_LABEL_FILES = "Label files (*.csv *.CSV *.tsv *.txt *.json *.jsonl);;All files (*)"
_DEPTHS = {
    1: "First sub-folder",
    2: "Second sub-folder",
    3: "Third sub-folder",
    4: "Fourth sub-folder",
    -1: "The folder that holds the image",
    0: "No labels from folders",
}
_EXAMPLE = ("Trips", "Italy", "Rome", "Markets")


class LabelSourceCommands(QObject):
    def __init__(self, state: AppState, menu: QMenu, parent: QWidget, undo: UndoStack) -> None:
        super().__init__(state)
        self._state, self._parent, self._undo = state, parent, undo
        self._folder = standard_folder(QStandardPaths.StandardLocation.DocumentsLocation)
        menu.addSeparator()
        self._commands = [
            add_command(menu, "&Import CSV or JSON…", self.import_csv),
            add_command(menu, "&Export CSV…", self.export_csv),
            add_command(menu, "Label &Sources…", self.choose_sources),
        ]
        self._state.overview_changed.connect(self._enable)
        self._enable()

    @cached_property
    def unmatched(self) -> PathList:
        hint = "These rows were left out. Every other row was imported."
        return PathList(self._parent, "Rows Not Imported", hint, "", "Reason")

    def import_csv(self) -> None:
        chosen, _ = QFileDialog.getOpenFileName(
            self._parent, "Import Labels", as_text(str(self._folder)), _LABEL_FILES, "", READ_ONLY
        )
        if chosen and (library := self._state.library):
            self._folder = Path(chosen).parent
            self._import(library, Path(chosen), {})

    def _import(self, library: AppLibrary, file: Path, answers: Answers) -> None:
        def attempt() -> ImportReport | AmbiguousLabelFile:
            try:
                return library.labels.import_csv(file, **answers)
            except AmbiguousLabelFile as doubt:
                return doubt

        def taking_back(outcome: ImportReport | AmbiguousLabelFile) -> Step | None:
            return reversal(library, outcome.undo) if isinstance(outcome, ImportReport) else None

        def show(outcome: ImportReport | AmbiguousLabelFile) -> None:
            if isinstance(outcome, ImportReport):
                self._show_import(outcome)
                return
            dialog = ImportQuestion(self._parent, file, outcome, answers)
            dialog.accepted.connect(lambda: self._import(library, file, dialog.answers()))
            dialog.open()

        if library is self._state.library:
            self._undo.perform("Import Labels", attempt, taking_back, show)

    def export_csv(self) -> None:
        start = as_text(str(self._folder / "labels.csv"))
        chosen, _ = QFileDialog.getSaveFileName(
            self._parent, "Export Labels", start, _CSV_FILES, "", READ_ONLY
        )
        if chosen and (library := self._state.library):
            path = Path(chosen)
            self._folder = path.parent
            # As an edit, so that the file holds every label that was set before it.
            self._state.edits.submit(
                partial(library.labels.export_csv, path), partial(self._show_export, path)
            )

    def choose_sources(self) -> None:
        if library := self._state.library:
            self._state.edits.submit(library.labels.sources, partial(self._ask, library))

    def _ask(self, library: AppLibrary, current: LabelSources) -> None:
        dialog = SourcesDialog(self._parent, current)
        dialog.accepted.connect(lambda: self._set_sources(library, current, dialog.sources()))
        dialog.open()

    def _set_sources(self, library: AppLibrary, former: LabelSources, chosen: LabelSources) -> None:
        if chosen != former and library is self._state.library:
            apply, revert = (partial(library.labels.set_sources, each) for each in (chosen, former))
            news = "The derived labels are up to date."
            self._undo.perform_pair("Change Label Sources", apply, revert, news)

    def _show_import(self, report: ImportReport) -> None:
        left_out = f" {counted(len(report.unmatched), 'row')} left out." if report.unmatched else ""
        self._state.informed.emit(f"Labelled {counted(report.images, self._state.noun)}.{left_out}")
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


class SourcesDialog(QDialog):
    def __init__(self, window: QWidget, current: LabelSources) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Label Sources")
        self.depth_choice = self._build_depths(current.folder_depth)
        self.keywords = QCheckBox("Use keywords as labels")
        self.keywords.setChecked(current.keywords)
        self._example = [Text(name, "folder") for name in _EXAMPLE]
        cancel, self.apply_button = dialog_buttons(self, "Apply")
        origin = "From Lightroom, digiKam and the like: XMP, IPTC and sidecars."
        promise = "Labels that you set yourself always win over these."
        column(
            *(Text("Folder names", "strong"), self.depth_choice, self._build_example(), 12),
            *(Text("Keywords", "strong"), self.keywords, Text(origin, "muted"), 16),
            row(Text(promise, "muted"), 16, None, cancel, self.apply_button),
            on=self,
            margins=(20, 18, 20, 16),
            spacing=8,
        )
        self.depth_choice.currentIndexChanged.connect(self._mark_example)
        self._mark_example()

    def sources(self) -> LabelSources:
        return LabelSources(self.depth_choice.currentData(), self.keywords.isChecked())

    def _build_depths(self, current: int) -> QComboBox:
        choice = QComboBox()
        choice.setAccessibleName("Folder that names the label")
        for depth, title in (_DEPTHS | {current: _DEPTHS.get(current, f"Level {current}")}).items():
            choice.addItem(title, depth)
        choice.setCurrentIndex(choice.findData(current))
        return choice

    def _build_example(self) -> QFrame:
        example = QFrame()
        example.setObjectName("examplePath")
        folders = [part for folder in self._example for part in (folder, Text("/", "muted"))]
        root, file = Text("Photos", "folder"), Text("001.jpg", "folder")
        parts = (root, Text("/", "muted"), *folders, file, None)
        row(*parts, on=example, margins=(12, 8, 12, 8), spacing=3)
        return example

    def _mark_example(self) -> None:
        depth = self.depth_choice.currentData()
        chosen = len(_EXAMPLE) if depth < 0 else depth
        for level, folder in enumerate(self._example, 1):
            restyle(folder, "chosen", level == chosen)
