"""The sidebar's tree: folders, labels, and the sections that other features supply (see
``TreeSection``). Choosing a folder or a label narrows the grid to it."""

from collections.abc import Hashable, Iterator
from itertools import islice

from PySide6.QtCore import QPoint, QRect, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from imagehash_app.gui.filters.scope import combined, scope_of
from imagehash_app.gui.libraries.tree_entries import LABELS, TreeEntry, TreeRow, entries_of
from imagehash_app.gui.libraries.tree_rows import COUNT, IS_FOLDED, RowDelegate
from imagehash_app.gui.libraries.tree_sections import TreeSection
from imagehash_app.gui.resources import icon
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.badges import IS_OFFLINE
from imagehash_app.gui.widgets.basics import Index, button, faded, fill_rounded, icon_button, row
from imagehash_app.gui.widgets.keys import is_delete
from imagehash_app.gui.wording import counted, display_name, plain_tooltip
from imagehash_app.library.search.conditions import ANYTHING, Condition
from imagehash_app.records import FolderInfo

_ROW = Qt.ItemDataRole.UserRole
_ROWS_PER_TURN = 100


class LibraryTree(QTreeWidget):
    filters_chosen = Signal(object)
    folder_menu_requested = Signal(object)
    label_menu_requested = Signal(object, object)
    """The label, and a point on the screen."""
    label_rename_requested = Signal(object)
    label_delete_requested = Signal(object)
    review_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.items: dict[Condition, QTreeWidgetItem] = {}
        self._contents: tuple[int, list[FolderInfo], dict[str, int]] | None = None
        self._sections: list[TreeSection] = []
        self._rows: dict[TreeRow, QTreeWidgetItem] = {}
        self._folded: set[TreeRow] = set()
        self._chosen = ANYTHING
        self._steps: Iterator[None] = iter(())
        self._next_turn = QTimer(self, singleShot=True)
        self._next_turn.timeout.connect(self._take_steps)
        self._icons = {name: icon(name) for name in ("grid", "folder", "tag", "right", "down")}
        self.setAccessibleName("Folders and labels")
        self.setItemDelegate(RowDelegate(self))
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setUniformRowHeights(True)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentItemChanged.connect(self._announce)

    def add_section(self, title: str, symbol: str, add_tip: str = "") -> TreeSection:
        """``symbol`` names the icon of its rows."""
        section = TreeSection(self, title, symbol, add_tip)
        self._sections = sorted([*self._sections, section], key=lambda each: each.title)
        section.rows_changed.connect(self._show_rows)
        section.current_changed.connect(self._take_steps)
        return section

    def item_of(self, section: TreeSection, key: Hashable) -> QTreeWidgetItem | None:
        rows = self._rows.items()
        return next((item for at, item in rows if at.section is section and at.key == key), None)

    def place_at(self, point: QPoint) -> tuple[TreeSection | None, Hashable | None]:
        """The section at this point of the viewport, and the row's key. Its heading has none."""
        found = _row_of(self.itemAt(point))
        return (found.section, found.key) if found else (None, None)

    def show_library(
        self, images: int, folders: list[FolderInfo], labels: dict[str, int], chosen: Condition
    ) -> None:
        """If ``chosen`` has gone, all images are chosen."""
        self._chosen = chosen
        if (images, folders, labels) != self._contents:
            self._contents = (images, folders, labels)
            self._steps = self._update(entries_of(*self._contents, self._sections))
        self._take_steps()

    def _show_rows(self) -> None:
        if self._contents:
            self._steps = self._update(entries_of(*self._contents, self._sections))
            self._take_steps()

    def _take_steps(self) -> None:
        """Change the rows that differ, some in each turn of the event loop, since there may be
        thousands."""
        if self._contents is None:
            return
        with QSignalBlocker(self):
            if len(list(islice(self._steps, _ROWS_PER_TURN))) == _ROWS_PER_TURN:
                self._next_turn.start()
                return
            if (item := self._item_to_highlight()) is not self.currentItem():
                self.setCurrentItem(item)
        # A collection may only have been renamed, which its controller knows.
        if self._chosen not in self.items and self._chosen.value("collection") is None:
            self._announce(self.items[ANYTHING])

    def _item_to_highlight(self) -> QTreeWidgetItem:
        for section in self._sections:
            if section.current is not None and (item := self.item_of(section, section.current)):
                return item
        return self.items.get(self._chosen, self.items[ANYTHING])

    def _update(self, entries: Iterator[TreeEntry]) -> Iterator[None]:
        gone = dict(self._rows)
        last_under: dict[Condition | None, QTreeWidgetItem] = {}
        is_folded = False
        for entry in entries:
            wanted = entry.row
            item = gone.pop(wanted, None) or self._insert(wanted, last_under.get(wanted.above))
            last_under[wanted.above] = item
            if wanted.filters:
                self.items[wanted.filters] = item
            if wanted.is_heading:
                is_folded = wanted in self._folded
                item.setData(0, IS_FOLDED, is_folded if wanted.has_rows else None)
            else:
                _show_facts(item, entry)
                if item.isHidden() != is_folded:
                    item.setHidden(is_folded)
            yield
        for old, item in reversed(gone.items()):  # Children first.
            del self._rows[old]
            if old.filters and self.items.get(old.filters) is item:
                del self.items[old.filters]
            (item.parent() or self.invisibleRootItem()).removeChild(item)
            yield

    def _insert(self, new: TreeRow, after: QTreeWidgetItem | None) -> QTreeWidgetItem:
        item = self._rows[new] = QTreeWidgetItem([new.name])
        parent = self.items[new.above] if new.above else self.invisibleRootItem()
        parent.insertChild(parent.indexOfChild(after) + 1 if after else 0, item)
        item.setData(0, _ROW, new)
        if new.symbol:
            item.setIcon(0, self._icons.get(new.symbol) or icon(new.symbol))
        if new.is_heading:
            self._make_heading(item, new)
        return item

    def _make_heading(self, item: QTreeWidgetItem, heading: TreeRow) -> None:
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        if heading.section and heading.section.add_tip:
            add = icon_button(heading.section.add_tip, "plus")
            add.clicked.connect(lambda: self._unfold(heading))
            add.clicked.connect(heading.section.add_requested)
            self._put_beside(item, add)
        elif heading.name == LABELS:
            review = button("Suggestions")
            review.setToolTip("Review proposed labels, and labels that look wrong")
            review.clicked.connect(self.review_requested)
            self._put_beside(item, review)

    def _unfold(self, heading: TreeRow) -> None:
        self._folded.discard(heading)
        self._show_rows()

    def _put_beside(self, heading: QTreeWidgetItem, control: QAbstractButton) -> None:
        control.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The menus serve the keyboard.
        holder = QWidget()
        row(None, control, on=holder, margins=(0, 0, 3, 0))
        self.setItemWidget(heading, 0, holder)

    def _announce(self, item: QTreeWidgetItem | None) -> None:
        if not (chosen := _row_of(item)) or chosen.is_heading:
            return
        for section in self._sections:
            section.current = None
        if chosen.filters:
            self._chosen = chosen.filters
            self.filters_chosen.emit(chosen.filters)
        elif chosen.section:
            chosen.section.current = chosen.key
            chosen.section.chosen.emit(chosen.key)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            return  # Asking for a row's menu must not replace the search that is on screen.
        former, pressed = self.currentItem(), self.itemAt(event.position().toPoint())
        if (heading := _row_of(pressed)) and heading.is_heading:
            self._folded ^= {heading} if heading.has_rows else set()
            self._show_rows()
            return
        super().mousePressEvent(event)
        if pressed is former and (again := _row_of(pressed)) and not again.filters:
            self._announce(pressed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current = _row_of(self.currentItem())
        label = current and current.filters and current.filters.value("label")
        if current and current.section and event.key() == Qt.Key.Key_F2:
            current.section.rename_requested.emit(current.key)
        elif current and current.section and is_delete(event):
            current.section.delete_requested.emit(current.key)
        elif label and event.key() == Qt.Key.Key_F2:
            self.label_rename_requested.emit(label)
        elif label and is_delete(event):
            self.label_delete_requested.emit(label)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        item = self.itemAt(event.pos()) if by_mouse else self.currentItem()
        if item is None or not (asked := _row_of(item)) or asked.is_heading:
            return
        below = self.viewport().mapToGlobal(self.visualItemRect(item).bottomLeft())
        point = event.globalPos() if by_mouse else below
        if asked.section:
            asked.section.menu_requested.emit(asked.key, point)
        elif asked.filters and asked.filters.value("label"):
            self.label_menu_requested.emit(asked.filters.value("label"), point)
        elif asked.filters and asked.filters.value("folder"):
            self.setCurrentItem(item)
            self.folder_menu_requested.emit(point)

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


def _row_of(item: QTreeWidgetItem | None) -> TreeRow | None:
    return None if item is None else item.data(0, _ROW)


def _show_facts(item: QTreeWidgetItem, entry: TreeEntry) -> None:
    name, folder = entry.row.name, entry.row.filters and entry.row.filters.value("folder")
    lines = [name, display_name(folder) if folder else "", entry.tip]
    tip = plain_tooltip("\n".join(filter(None, lines)))
    count = "" if entry.count is None else f"{entry.count:,}"
    if (item.data(0, COUNT), item.toolTip(0)) == (count, tip):
        return
    item.setData(0, COUNT, count)
    item.setToolTip(0, tip)
    item.setData(0, IS_OFFLINE, None if entry.online else True)
    spoken = None if entry.online else f"{name}, offline"
    item.setData(0, Qt.ItemDataRole.AccessibleTextRole, spoken)
    if entry.count is not None:
        item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, counted(entry.count, "image"))


def connect_tree(state: AppState, tree: LibraryTree) -> None:
    """Keep the tree in step with the library, and its chosen row with the filters."""

    def fill() -> None:
        known = state.overview
        scope = scope_of(state.search.condition)
        if known is None:
            return tree.show_library(0, [], {}, scope)
        dates = known.date_labels - {scope.value("label")}  # The timeline serves for those.
        labels = {name: count for name, count in known.labels.items() if name not in dates}
        shown = known.status.images - len(known.tally.hidden)
        return tree.show_library(shown, known.folders, labels, scope)

    tree.filters_chosen.connect(
        lambda scope: state.set_condition(combined(scope, state.search.condition))
    )
    state.library_changed.connect(fill)
    state.overview_changed.connect(fill)
    state.search_changed.connect(fill)
