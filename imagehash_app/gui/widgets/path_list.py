"""A window that lists paths. Only the rows on screen are ever put into words."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QHeaderView, QPushButton, QTableView, QWidget

from imagehash_app.gui.widgets.basics import LEFT, Index, Text, button, column, row
from imagehash_app.gui.wording import as_text, file_name, folder_name, plain_tooltip

_TOP = QModelIndex()
_Role = Qt.ItemDataRole


class _PathRows(QAbstractTableModel):
    def __init__(self, titles: list[str], parent: QWidget) -> None:
        super().__init__(parent)
        self._titles = titles
        self.rows: Sequence[Any] = ()
        self.path_of: Callable[[Any], Path] = Path
        self.note_of: Callable[[Any], str] = str

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        is_title = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._titles[section] if is_title else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> str | None:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        entry = self.rows[index.row()]
        path = self.path_of(entry)
        folder = folder_name(path.parent) if path.parent.parts else ""
        texts = (file_name(path) if path.parts else "", folder, as_text(self.note_of(entry)))
        text = texts[index.column()]
        return text if role == _Role.DisplayRole else plain_tooltip(text)


class PathList(QDialog):
    """With a ``note_title`` there is a third column."""

    def __init__(
        self, window: QWidget, title: str, hint: str, when_empty: str, note_title: str = ""
    ) -> None:
        super().__init__(window)
        self.setWindowTitle(title)
        self.commands: dict[str, QPushButton] = {}
        self._model = _PathRows(["Name", "Folder", *filter(None, [note_title])], self)
        self.table = self._build_table(title)
        if note_title:  # A reason is a sentence or two, and its middle matters.
            self.table.setWordWrap(True)
            self.table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 12)
        self._hint, self._empty = Text(hint, "muted", wrap=True), Text(when_empty, "muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        close = button("Close")
        close.clicked.connect(self.reject)
        self._buttons = row(None, close)
        body = column(self.table, self._empty)
        parts = (self._hint, body, self._buttons)
        column(*parts, on=self, margins=(16, 14, 16, 14), spacing=12, stretch=body)
        self.resize(*((900, 480) if note_title else (620, 360)))

    def _build_table(self, title: str) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName(title)
        table.setModel(self._model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = table.horizontalHeader()
        header.setDefaultSectionSize(220)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setDefaultAlignment(LEFT)
        # Painting a header asks whether each whole column is selected, row by row.
        header.setSelectionModel(QItemSelectionModel(self._model, header))
        header.setSectionsClickable(False)
        table.selectionModel().selectionChanged.connect(self._enable)
        return table

    def add_command(
        self,
        text: str,
        run: Callable[[list[Path]], None],
        key: QKeySequence.StandardKey | None = None,
    ) -> None:
        """A button that acts on the selected paths. Return in the table presses the first."""
        pushed = button(text)
        pushed.setDefault(not self.commands)
        pushed.clicked.connect(lambda: run(self._selected()))
        if key is not None:
            QShortcut(key, self).activated.connect(pushed.click)
        self._buttons.insertWidget(len(self.commands), pushed)
        self.setTabOrder([self.table, *self.commands.values()][-1], pushed)
        self.commands[text] = pushed

    def show_rows(
        self,
        rows: Sequence[Any],
        path_of: Callable[[Any], Path],
        note_of: Callable[[Any], str] = str,
    ) -> None:
        model = self._model
        if rows != model.rows:
            current = self.table.currentIndex().row()
            kept = model.rows[current] if current >= 0 else None
            position = self.table.verticalScrollBar().value()
            model.beginResetModel()
            model.rows, model.path_of, model.note_of = rows, path_of, note_of
            model.endResetModel()
            self.table.selectRow(rows.index(kept) if kept and kept in rows else 0)
            self.table.verticalScrollBar().setValue(position)
        self.table.setVisible(bool(rows))
        self._hint.setVisible(bool(rows))
        self._empty.setVisible(not rows)
        self._enable()

    def present(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
        self.table.setFocus()

    def _selected(self) -> list[Path]:
        # By ranges: Qt's own list of rows would make an index object for each.
        spans = self.table.selectionModel().selection().toList()
        numbers = {number for span in spans for number in range(span.top(), span.bottom() + 1)}
        return [self._model.path_of(self._model.rows[number]) for number in sorted(numbers)]

    def _enable(self) -> None:
        has_selection = not self.table.selectionModel().selection().isEmpty()
        for pushed in self.commands.values():
            pushed.setEnabled(has_selection)
