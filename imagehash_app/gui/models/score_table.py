"""A report card's rows: a bar for each method's precision, beside what it costs."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPalette
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from imagehash_app.gui.widgets.basics import LEFT, RIGHT, Index, faded, fill_rounded, heading_font
from imagehash_app.hashing import METHODS
from imagehash_app.library.models.report_card import Report, Score, cells

_NAME, _PRECISION = 0, 1
_SHARE = Qt.ItemDataRole.UserRole
_TAG = Qt.ItemDataRole.AccessibleDescriptionRole
_PADDING = 10
_COLUMNS = ("Method", "Right results", "Bits", "Learning", "Size")
_WIDTHS_IN_DIGITS = (28, 0, 8, 12, 10)
_STYLE = """
QTableView, QHeaderView { background: transparent; border: none; outline: none; }
QTableView { selection-background-color: transparent; }
QHeaderView::section {
    background: transparent; color: palette(placeholder-text); border: none; padding: 4px 10px 8px;
}
"""


def plain_name(score: Score) -> str:
    return METHODS[score.model.method].caption if score.model else score.name


class ScoreTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, len(_COLUMNS))
        self.setAccessibleName("Methods, best first")
        self.setStyleSheet(_STYLE)
        self.setItemDelegate(_ScoreCells(self))
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self._add_header()

    def show_report(self, report: Report) -> None:
        self.setRowCount(0)
        self.setRowCount(len(report.methods) + 1)
        for row, score in enumerate((*report.methods, report.exact)):
            self._fill(row, score, "In use" if score.model == report.active else "")
        self.selectRow(0)

    def _add_header(self) -> None:
        header, digit = self.horizontalHeader(), self.fontMetrics().horizontalAdvance("0")
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for place, (title, digits) in enumerate(zip(_COLUMNS, _WIDTHS_IN_DIGITS, strict=True)):
            item = QTableWidgetItem(title)
            item.setTextAlignment(LEFT if place <= _PRECISION else RIGHT)
            self.setHorizontalHeaderItem(place, item)
            self.setColumnWidth(place, digits * digit)
        header.setSectionResizeMode(_PRECISION, QHeaderView.ResizeMode.Stretch)
        self.setMinimumWidth((sum(_WIDTHS_IN_DIGITS) + 17) * digit)

    def _fill(self, row: int, score: Score, tag: str) -> None:
        items = [QTableWidgetItem(text) for text in (plain_name(score), *cells(score)[1:])]
        items[_NAME].setData(_TAG, tag)
        items[_PRECISION].setData(_SHARE, score.precision / 100)
        tip = "The slow way, for reference: it compares whole descriptors, with no codes."
        if score.model:
            method = METHODS[score.model.method]
            tip = f"{method.summary}\n{method.title}"
        for place, item in enumerate(items):
            item.setToolTip(tip)
            self.setItem(row, place, item)


class _ScoreCells(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        palette, place = option.widget.window().palette(), index.column()
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        area = option.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        painter.save()
        painter.setClipRect(option.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if is_selected:
            tint = faded(palette.highlight().color(), 0.2 if option.widget.hasFocus() else 0.12)
            line = QRect(0, area.top(), painter.device().width(), area.height())
            fill_rounded(painter, line, tint, 8)
        elif index.row() == index.model().rowCount() - 1:  # Exact search stands apart.
            rule = QRect(option.rect.left(), area.top(), option.rect.width(), 1)
            painter.fillRect(rule, palette.midlight())
        font = heading_font(option.font, "strong") if place <= _PRECISION else option.font
        painter.setFont(font)
        painter.setPen(
            (palette.text() if place <= _PRECISION else palette.placeholderText()).color()
        )
        painter.drawText(area, LEFT if place == _NAME else RIGHT, index.data())
        metrics = QFontMetrics(font)
        if place == _PRECISION:
            area.setRight(area.right() - metrics.horizontalAdvance("100.0%") - 4)
            _draw_bar(painter, palette, area, index.data(_SHARE), is_selected)
        elif tag := index.data(_TAG):
            area.setLeft(area.left() + metrics.horizontalAdvance(index.data()) + 8)
            _draw_tag(painter, palette, area, tag)
        painter.restore()


def _draw_bar(painter: QPainter, palette: QPalette, area: QRect, share: float, lit: bool) -> None:
    bar = QRect(area.left(), area.center().y() - 3, area.width(), 8)
    fill_rounded(painter, bar, palette.midlight().color(), 4)
    bar.setWidth(round(share * bar.width()))
    fill_rounded(painter, bar, palette.highlight() if lit else palette.placeholderText(), 4)


def _draw_tag(painter: QPainter, palette: QPalette, area: QRect, text: str) -> None:
    painter.setFont(heading_font(painter.font(), "section"))
    pill = painter.fontMetrics().boundingRect(area, LEFT, text).adjusted(0, -1, 12, 1)
    fill_rounded(painter, pill, palette.midlight().color(), pill.height() / 2)
    painter.setPen(palette.text().color())
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
