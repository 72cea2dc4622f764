"""The list in the label pop-up. A tick marks what all the selection has, a dash what some has."""

from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from imagehash_app.gui.resources import icon
from imagehash_app.gui.widgets.basics import RIGHT
from imagehash_app.gui.wording import as_text

_VISIBLE_ROWS = 8


@dataclass(frozen=True)
class LabelChoice:
    label: str
    held: int
    selected: int
    is_new: bool = False

    def icon_and_note(self) -> tuple[str, str]:
        if self.is_new:
            return "plus", "New label"
        if not self.held:
            return "tag", ""
        if self.held < self.selected:
            return "dash", f"{self.held:,} of {self.selected:,}"
        return "tick", f"All {self.held:,}" if self.held > 1 else ""


class LabelChoices(QTreeWidget):
    """It never takes the focus: the field steers it."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[LabelChoice] = []
        self._icons = {name: icon(name) for name in ("plus", "tag", "dash", "tick")}
        self.setAccessibleName("Matching labels")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        # Queued, because choosing rebuilds the list, whose click is still being handled.
        self.clicked.connect(self._choose_current, Qt.ConnectionType.QueuedConnection)

    def show_choices(self, choices: list[LabelChoice], current: str | None) -> None:
        position = self.verticalScrollBar().value()
        self.shown = choices
        self.clear()
        items = {choice.label: self._add(choice) for choice in choices}
        self.setVisible(bool(choices))
        self.ensurePolished()
        self.setFixedHeight(min(len(choices), _VISIBLE_ROWS) * self.sizeHintForRow(0))
        self.doItemsLayout()
        if current in items:
            self.verticalScrollBar().setValue(position)
            self.setCurrentItem(items[current])

    def current(self) -> LabelChoice | None:
        row = self.currentIndex().row()
        return self.shown[row] if row >= 0 else None

    def step(self, direction: int) -> None:
        """Move up or down, and round at either end."""
        if self.shown:
            row = self.currentIndex().row()
            target = row + direction if row >= 0 else min(direction, 0)
            self.setCurrentIndex(self.model().index(target % len(self.shown), 0))

    def _choose_current(self) -> None:
        if choice := self.current():
            self.chosen.emit(choice)

    def _add(self, choice: LabelChoice) -> QTreeWidgetItem:
        symbol, note = choice.icon_and_note()
        item = QTreeWidgetItem(self, [as_text(choice.label), note])
        item.setIcon(0, self._icons[symbol])
        held = f"On {choice.held:,} of {choice.selected:,} selected"
        item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, held)
        item.setTextAlignment(1, RIGHT)
        return item
