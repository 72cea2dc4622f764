"""The strip under the grid that holds images gathered from several searches."""

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from imagehash_app.gui.background.thumbnails import TileLoader, fitted
from imagehash_app.gui.grid.drag import drag_data, drag_out, dragged_ids
from imagehash_app.gui.grid.tile import draw_picture, tooltip
from imagehash_app.gui.marks import Picture
from imagehash_app.gui.widgets.basics import (
    SMOOTH,
    ElidedText,
    Index,
    Text,
    button,
    column,
    icon_button,
    restyle,
    row,
)
from imagehash_app.gui.widgets.keys import is_plain
from imagehash_app.gui.wording import counted, file_name
from imagehash_app.records import ImageInfo

_BOX = QSize(96, 64)
_PADDING = 4
_ID, _SIZE = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.SizeHintRole
_REMOVING_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace, Qt.Key.Key_T)


class Tray(QFrame):
    dropped = Signal(object)
    """The ids of the tiles that were let go over it."""

    def __init__(self, loader: TileLoader) -> None:
        super().__init__()
        self.strip = Strip(loader)
        self._count = ElidedText(kind="muted")
        self._hint = Text("Select images and press T, or drag them here.", "muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._hint.setFixedHeight(self.strip.height())
        self.remove_button, self.clear_button = button("Remove"), button("Clear")
        self.remove_button.setToolTip("Take the selected images out of the tray (Del)")
        self.copy_button = button("Copy to folder…", primary=True)
        self.sheet_button = button("Contact sheet…")
        self.close_button = icon_button("Hide the tray", "close")
        self._commands = (self.clear_button, self.sheet_button, self.copy_button)
        parts = (Text("TRAY", "section"), self._count, self.remove_button, *self._commands)
        heading = row(4, *parts, self.close_button, spacing=6, stretch=self._count)
        column(heading, self._hint, self.strip, on=self, margins=(12, 8, 10, 0), spacing=6)
        self.setAcceptDrops(True)
        self.strip.itemSelectionChanged.connect(self._offer_removal)
        self.show_images([])

    def show_images(self, images: list[ImageInfo]) -> None:
        self._count.setText(counted(len(images), "image") if images else "")
        self._hint.setHidden(bool(images))
        self.strip.setVisible(bool(images))
        self.strip.show_images(images)
        for command in self._commands:
            command.setEnabled(bool(images))
        self._offer_removal()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.source() is not None and bool(dragged_ids(event.mimeData())))
        restyle(self, "target", event.isAccepted())

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        restyle(self, "target", False)

    def dropEvent(self, event: QDropEvent) -> None:
        event.accept()
        restyle(self, "target", False)
        self.dropped.emit(dragged_ids(event.mimeData()))

    def _offer_removal(self) -> None:
        is_offered = bool(self.strip.selectedItems())
        self.remove_button.setVisible(is_offered)
        self.clear_button.setHidden(is_offered)


class Strip(QListWidget):
    removal_asked = Signal()
    search_asked = Signal(object)

    def __init__(self, loader: TileLoader) -> None:
        super().__init__()
        self._loader, self._images = loader, list[ImageInfo]()
        self.setAccessibleName("Images in the tray")
        self.setItemDelegate(_Thumbnails(loader, self))
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(_BOX.height() + 2 * _PADDING + 14)
        self.setDragEnabled(True)
        self.itemActivated.connect(lambda item: self.search_asked.emit(Picture(item.data(_ID))))
        loader.loaded.connect(self.viewport().update)

    def show_images(self, images: list[ImageInfo]) -> None:
        if images == self._images:
            return
        has_grown, self._images = len(images) > len(self._images), images
        place, offset = self.currentRow(), self.horizontalScrollBar().value()
        self.clear()
        for image in images:
            self.addItem(_item(image))
        self._loader.request([image.id for image in images], _BOX * self.devicePixelRatioF())
        self.doItemsLayout()
        bar = self.horizontalScrollBar()
        bar.setValue(bar.maximum() if has_grown else offset)
        if self.hasFocus():
            self.setCurrentRow(min(place, len(images) - 1))

    def selected_ids(self) -> list[int]:
        return [item.data(_ID) for item in self.selectedItems()]

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and _is_own_key(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _REMOVING_KEYS:
            self.removal_asked.emit()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar, turn = self.horizontalScrollBar(), event.angleDelta()
        bar.setValue(bar.value() - (turn.x() or turn.y()))

    def startDrag(self, actions: Qt.DropAction) -> None:
        thumbnail = self._loader.thumbnail(self._images[self.currentRow()])
        data = drag_data(self._loader, self.selected_ids())
        drag_out(self, data, thumbnail.image if thumbnail else None)


def _is_own_key(event: QEvent) -> bool:
    """The grid's shortcuts must not act on its selection while the user looks at this one."""
    if not isinstance(event, QKeyEvent):
        return False
    is_letter = event.text().isalpha() and is_plain(event)
    return is_letter or event.matches(QKeySequence.StandardKey.SelectAll)


def _item(image: ImageInfo) -> QListWidgetItem:
    item = QListWidgetItem()
    width = max(24, fitted(QSize(image.width, image.height), _BOX).width())
    item.setData(_ID, image.id)
    item.setData(_SIZE, QSize(width, _BOX.height()) + QSize(_PADDING, _PADDING) * 2)
    item.setData(Qt.ItemDataRole.AccessibleTextRole, file_name(image.path))
    item.setToolTip(tooltip(image, None))
    return item


class _Thumbnails(QStyledItemDelegate):
    def __init__(self, loader: TileLoader, parent: QListWidget) -> None:
        super().__init__(parent)
        self._loader = loader

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = QRectF(option.rect.topLeft(), index.data(_SIZE).toSizeF())
        is_selected = QStyle.StateFlag.State_Selected in option.state
        info = self._loader.info(index.data(_ID))
        thumbnail = info and self._loader.thumbnail(info)
        painter.save()
        painter.setRenderHints(SMOOTH)
        if is_selected:
            painter.setPen(QPen(option.palette.highlight(), 2))
            painter.drawRoundedRect(cell.adjusted(1, 1, -1, -1), 7, 7)
        target = cell.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        if thumbnail and thumbnail.image:
            target.setSize(fitted(thumbnail.image.size(), _BOX).toSizeF())
            target.moveCenter(cell.center())
            draw_picture(painter, thumbnail.image, target)
        else:
            painter.fillRect(target, option.palette.mid())
        painter.restore()
