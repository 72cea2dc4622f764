"""The library's folders and labels. Choosing one narrows the grid to it."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QIcon, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from imagehash_app.gui.resources import icon
from imagehash_app.gui.thumbnails import display_name
from imagehash_app.gui.widgets.basics import button, heading_font, row
from imagehash_app.gui.widgets.offline_badge import IS_OFFLINE, BadgeDelegate
from imagehash_app.gui.wording import as_text, counted, file_name, plain_tooltip
from imagehash_app.records import Filters, FolderInfo

_Index = QModelIndex | QPersistentModelIndex
_FILTERS = Qt.ItemDataRole.UserRole


class LibraryTree(QTreeWidget):
    filters_chosen = Signal(object)
    folder_menu_requested = Signal(object)
    review_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.items: dict[Filters, QTreeWidgetItem] = {}
        self._contents: object = None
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
        """Rebuild the tree, keeping its place. If ``chosen`` has gone, all images are chosen."""
        if (images, folders, labels) != self._contents:
            self._contents = (images, folders, labels)
            expanded = {filters for filters, item in self.items.items() if item.isExpanded()}
            position = self.verticalScrollBar().value()
            with QSignalBlocker(self):
                self._fill(images, folders, labels)
                for filters in expanded & self.items.keys():
                    self.items[filters].setExpanded(True)
                if chosen in self.items:
                    self.setCurrentItem(self.items[chosen])
            self.doItemsLayout()
            self.verticalScrollBar().setValue(position)
        if chosen not in self.items:
            self.setCurrentItem(self.items[Filters()])

    def _fill(self, images: int, folders: list[FolderInfo], labels: dict[str, int]) -> None:
        self.items.clear()
        self.clear()
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance(f"{images:,}") + 24)
        top = self.invisibleRootItem()
        self._add(top, Filters(), "All images", images, self._icons["grid"])
        if folders:
            self._add_heading("FOLDERS")
        for folder in folders:
            self._add_folder(folder)
        if labels:
            self._offer_review(self._add_heading("LABELS"))
        for label in sorted(labels, key=str.casefold):
            self._add(top, Filters(label=label), as_text(label), labels[label], self._icons["tag"])

    def _add_folder(self, folder: FolderInfo) -> None:
        above = None if folder.path == folder.root else folder.path.parent
        parent = self.items.get(Filters(folder=above)) if above else None
        item = self._add(
            self.invisibleRootItem() if parent is None else parent,
            Filters(folder=folder.path),
            file_name(folder.path),
            folder.images,
            self._icons["folder"],
        )
        lines = [display_name(folder.path)]
        if not folder.online:
            lines.append("Offline: it cannot be reached, but can still be searched.")
            item.setData(0, Qt.ItemDataRole.AccessibleTextRole, f"{item.text(0)}, offline")
            item.setData(0, IS_OFFLINE, True)
        item.setToolTip(0, plain_tooltip("\n".join(lines)))

    def _add(
        self, parent: QTreeWidgetItem, filters: Filters, name: str, count: int, symbol: QIcon
    ) -> QTreeWidgetItem:
        item = self.items[filters] = QTreeWidgetItem(parent, [name, f"{count:,}"])
        item.setIcon(0, symbol)
        item.setToolTip(0, plain_tooltip(name))
        item.setData(0, _FILTERS, filters)
        item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, counted(count, "image"))
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return item

    def _add_heading(self, text: str) -> QTreeWidgetItem:
        heading = QTreeWidgetItem(self, [text])
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setFont(0, heading_font(self.font(), "section"))
        heading.setTextAlignment(0, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        return heading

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
            self.filters_chosen.emit(filters)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        item = self.itemAt(event.pos()) if by_mouse else self.currentItem()
        if item is not None and (filters := item.data(0, _FILTERS)) and filters.folder:
            self.setCurrentItem(item)
            below = self.viewport().mapToGlobal(self.visualItemRect(item).bottomLeft())
            self.folder_menu_requested.emit(event.globalPos() if by_mouse else below)

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        # A style sheet can round each cell, but not the row as one shape.
        if self.selectionModel().isSelected(index):
            colour = QGuiApplication.palette().highlight().color()
            colour.setAlphaF(0.32 if self.hasFocus() else 0.16)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawRoundedRect(option.rect, 6, 6)
        super().drawRow(painter, option, index)

    def drawBranches(self, painter: QPainter, rect: QRect, index: _Index) -> None:
        if self.model().hasChildren(index):
            arrow = self._icons["down" if self.isExpanded(index) else "right"]
            arrow.paint(painter, QRect(rect.right() - 10, rect.center().y() - 5, 12, 12))
