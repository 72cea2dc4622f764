"""The library's folders and labels. Choosing one narrows the grid to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QRect, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from imagehash_app.gui.filters.conditions import combined, scope_of
from imagehash_app.gui.resources import icon
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.badges import IS_OFFLINE, BadgeDelegate
from imagehash_app.gui.widgets.basics import (
    RIGHT,
    Index,
    button,
    faded,
    fill_rounded,
    heading_font,
    row,
)
from imagehash_app.gui.wording import as_text, counted, display_name, file_name, plain_tooltip
from imagehash_app.records import Filters, FolderInfo

_FILTERS = Qt.ItemDataRole.UserRole
_ROWS_PER_TURN = 100
_LABELS = "LABELS"


@dataclass(frozen=True)
class _Row:
    """A heading has no filters."""

    name: str
    filters: Filters | None = None
    symbol: str = ""
    root: Path | None = None
    above: Filters | None = None


_Entry = tuple[_Row, int, bool]
"""A row, its number of images, and whether it is online."""


class LibraryTree(QTreeWidget):
    filters_chosen = Signal(object)
    folder_menu_requested = Signal(object)
    review_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.items: dict[Filters, QTreeWidgetItem] = {}
        self._contents: object = None
        self._rows: dict[_Row, QTreeWidgetItem] = {}
        self._chosen = Filters()
        self._steps: Iterator[None] = iter(())
        self._next_turn = QTimer(self, singleShot=True)
        self._next_turn.timeout.connect(self._take_steps)
        self._icons = {name: icon(name) for name in ("grid", "folder", "tag", "right", "down")}
        self.setAccessibleName("Folders and labels")
        self.setColumnCount(2)
        self.setItemDelegateForColumn(0, BadgeDelegate(self))
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setUniformRowHeights(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.currentItemChanged.connect(self._announce)

    def show_library(
        self, images: int, folders: list[FolderInfo], labels: dict[str, int], chosen: Filters
    ) -> None:
        """Change the rows that differ, some in each turn of the event loop, since there may be
        thousands. If ``chosen`` has gone, all images are chosen."""
        self._chosen = chosen
        if (images, folders, labels) != self._contents:
            self._contents = (images, folders, labels)
            self.setColumnWidth(1, self.fontMetrics().horizontalAdvance(f"{images:,}") + 24)
            self._steps = self._update(_entries(images, folders, labels))
        self._take_steps()

    def show_chosen(self, chosen: Filters) -> None:
        if chosen != self._chosen:
            self._chosen = chosen
            self._take_steps()

    def _take_steps(self) -> None:
        with QSignalBlocker(self):
            if len(list(islice(self._steps, _ROWS_PER_TURN))) == _ROWS_PER_TURN:
                self._next_turn.start()
                return
            item = self.items.get(self._chosen, self.items[Filters()])
            if item is not self.currentItem():
                self.setCurrentItem(item)
        if self._chosen not in self.items:
            self._announce(item)

    def _update(self, entries: Iterator[_Entry]) -> Iterator[None]:
        gone = dict(self._rows)
        last_under: dict[Filters | None, QTreeWidgetItem] = {}
        for wanted, count, online in entries:
            item = gone.pop(wanted, None) or self._insert(wanted, last_under.get(wanted.above))
            last_under[wanted.above] = item
            if wanted.filters:
                self.items[wanted.filters] = item
                _show_facts(item, wanted.filters, count, online)
            yield
        for old, item in reversed(gone.items()):  # Children first.
            del self._rows[old]
            if old.filters and self.items.get(old.filters) is item:
                del self.items[old.filters]
            (item.parent() or self.invisibleRootItem()).removeChild(item)
            yield

    def _insert(self, new: _Row, after: QTreeWidgetItem | None) -> QTreeWidgetItem:
        item = self._rows[new] = QTreeWidgetItem([new.name])
        parent = self.items[new.above] if new.above else self.invisibleRootItem()
        parent.insertChild(parent.indexOfChild(after) + 1 if after else 0, item)
        if new.filters:
            item.setIcon(0, self._icons[new.symbol])
            item.setData(0, _FILTERS, new.filters)
            item.setTextAlignment(1, RIGHT)
        else:
            self._make_heading(item)
        return item

    def _make_heading(self, item: QTreeWidgetItem) -> None:
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setFont(0, heading_font(self.font(), "section"))
        item.setTextAlignment(0, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        if item.text(0) == _LABELS:
            self._offer_review(item)

    def _offer_review(self, heading: QTreeWidgetItem) -> None:
        review, holder = button("Suggestions"), QWidget()
        review.setToolTip("Review proposed labels, and labels that look wrong")
        review.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The Labels menu serves the keyboard.
        review.clicked.connect(self.review_requested)
        row(None, review, on=holder)
        heading.setFirstColumnSpanned(True)
        self.setItemWidget(heading, 0, holder)

    def _announce(self, item: QTreeWidgetItem | None) -> None:
        if item is not None and (filters := item.data(0, _FILTERS)):
            self._chosen = filters
            self.filters_chosen.emit(filters)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        item = self.itemAt(event.pos()) if by_mouse else self.currentItem()
        if item is not None and (filters := item.data(0, _FILTERS)) and filters.folder:
            self.setCurrentItem(item)
            below = self.viewport().mapToGlobal(self.visualItemRect(item).bottomLeft())
            self.folder_menu_requested.emit(event.globalPos() if by_mouse else below)

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        # A style sheet can round each cell, but not the row as one shape.
        if self.selectionModel().isSelected(index):
            colour = QGuiApplication.palette().highlight().color()
            fill_rounded(painter, option.rect, faded(colour, 0.32 if self.hasFocus() else 0.16), 6)
        super().drawRow(painter, option, index)

    def drawBranches(self, painter: QPainter, rect: QRect, index: Index) -> None:
        if self.model().hasChildren(index):
            arrow = self._icons["down" if self.isExpanded(index) else "right"]
            arrow.paint(painter, QRect(rect.right() - 10, rect.center().y() - 5, 12, 12))


def _entries(images: int, folders: list[FolderInfo], labels: dict[str, int]) -> Iterator[_Entry]:
    yield _Row("All images", Filters(), "grid"), images, True
    if folders:
        yield _Row("FOLDERS"), 0, True
    for each in folders:
        above = None if each.path == each.root else Filters(folder=each.path.parent)
        folder = _Row(file_name(each.path), Filters(folder=each.path), "folder", each.root, above)
        yield folder, each.images, each.online
    if labels:
        yield _Row(_LABELS), 0, True
    for label in sorted(labels, key=str.casefold):
        yield _Row(as_text(label), Filters(label=label), "tag"), labels[label], True


def _show_facts(item: QTreeWidgetItem, filters: Filters, count: int, online: bool) -> None:
    if (item.text(1), not item.data(0, IS_OFFLINE)) == (f"{count:,}", online):
        return
    name = item.text(0)
    lines = [display_name(filters.folder) if filters.folder else name]
    if not online:
        lines.append("Offline: it cannot be reached, but can still be searched.")
    item.setText(1, f"{count:,}")
    item.setToolTip(0, plain_tooltip("\n".join(lines)))
    item.setData(0, IS_OFFLINE, None if online else True)
    item.setData(0, Qt.ItemDataRole.AccessibleTextRole, None if online else f"{name}, offline")
    item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, counted(count, "image"))


def connect_tree(state: AppState, tree: LibraryTree) -> None:
    """Keep the tree in step with the library, and its chosen row with the filters."""

    def fill() -> None:
        known = state.overview
        contents = (known.status.images, known.folders, known.labels) if known else (0, [], {})
        tree.show_library(*contents, scope_of(state.filters))

    tree.filters_chosen.connect(lambda scope: state.set_filters(combined(scope, state.filters)))
    state.library_changed.connect(fill)
    state.overview_changed.connect(fill)
    state.request_changed.connect(lambda: tree.show_chosen(scope_of(state.filters)))
