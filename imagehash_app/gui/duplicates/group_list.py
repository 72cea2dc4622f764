"""The groups of duplicates. It is a table because a list view lays out every row."""

from PySide6.QtCore import QAbstractListModel, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.duplicates.review import Case
from imagehash_app.gui.theme import CONTRAST
from imagehash_app.gui.widgets.basics import Index, faded, fill_rounded
from imagehash_app.gui.widgets.video_badge import draw_on_small_picture
from imagehash_app.gui.wording import counted, file_name, size_text, video_note

_THUMBNAIL = 44


def _summary(case: Case) -> str:
    if case.refusals:
        return f"{counted(len(case.refusals), 'file')} not moved"
    kind = "shots" if case.is_similar else "files"
    gain = size_text(case.gain) if case.doomed else "unmarked"
    return f"{len(case.present()):,} {kind} · {gain}"


class _Cases(QAbstractListModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.cases: list[Case] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.cases)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        case = self.cases[index.row()]
        parts = (file_name(case.keeper.path), video_note(case.keeper), _summary(case))
        return ", ".join(filter(None, parts))


class _Row(QStyledItemDelegate):
    def __init__(self, view: "DuplicateList", model: _Cases, loader: TileLoader) -> None:
        super().__init__(view)
        self._view, self._model, self._loader = view, model, loader

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        case, palette = self._model.cases[index.row()], QGuiApplication.palette()
        box = option.rect.adjusted(8, 1, -8, -1)
        if index.row() == self._view.currentIndex().row():
            fill_rounded(painter, box, faded(palette.highlight().color(), 0.22), 8)
        well = QRect(box.left() + 6, box.center().y() - _THUMBNAIL // 2 + 1, _THUMBNAIL, _THUMBNAIL)
        self._paint_thumbnail(painter, well, case)
        if case.keeper.duration is not None:
            draw_on_small_picture(painter, well, case.keeper)
        metrics = painter.fontMetrics()
        line = QRect(well.right() + 11, box.center().y() - metrics.height(), 0, metrics.height())
        line.setRight(box.right() - 6)
        note = palette.color(CONTRAST) if case.refusals else palette.placeholderText().color()
        name = file_name(case.keeper.path)
        for text, colour in ((name, palette.text().color()), (_summary(case), note)):
            painter.setPen(colour)
            fitted = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, line.width())
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, fitted)
            line.translate(0, metrics.height() + 1)

    def _paint_thumbnail(self, painter: QPainter, well: QRect, case: Case) -> None:
        held = self._loader.thumbnail(case.keeper)
        if held is None or held.image is None:
            painter.fillRect(well, QGuiApplication.palette().alternateBase())
            return
        side = min(held.image.width(), held.image.height())
        square = QRect(0, 0, side, side)
        square.moveCenter(held.image.rect().center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(well, held.image, square)


class DuplicateList(QTableView):
    chosen = Signal(int)

    def __init__(self, loader: TileLoader) -> None:
        super().__init__()
        self._loader, self._model = loader, _Cases(self)
        self.setModel(self._model)
        self.setItemDelegate(_Row(self, self._model, loader))
        self.setAccessibleName("Groups of duplicates")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        height = max(_THUMBNAIL, 2 * self.fontMetrics().height()) + 14
        self.verticalHeader().setDefaultSectionSize(height)
        self.selectionModel().currentRowChanged.connect(lambda index: self.chosen.emit(index.row()))
        loader.loaded.connect(self.viewport().update)

    def show_cases(self, cases: list[Case], current: int) -> None:
        with QSignalBlocker(self):
            if cases is not self._model.cases:
                position = self.verticalScrollBar().value()
                self._model.beginResetModel()
                self._model.cases = cases
                self._model.endResetModel()
                self.updateGeometries()
                self.verticalScrollBar().setValue(position)
            self.setCurrentIndex(self._model.index(current))
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        first = max(self.rowAt(0), 0)
        count = self.height() // self.verticalHeader().defaultSectionSize() + 2
        ids = [case.keeper.id for case in self._model.cases[first : first + count]]
        self._loader.request(ids, QSize(_THUMBNAIL, _THUMBNAIL) * 2 * self.devicePixelRatioF())
        super().paintEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # The page has all the keys.
