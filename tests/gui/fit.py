"""Finds what does not fit on a screen: controls that are clipped, and words that are cut."""

from itertools import combinations, takewhile
from unittest.mock import patch

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSplitter,
    QSplitterHandle,
    QStyle,
    QStyleOptionComboBox,
    QStyleOptionFrame,
    QWidget,
)

from imagehash_app.gui.duplicates.marked_text import MarkedText
from imagehash_app.gui.grid.selection_bar import SelectionBar
from imagehash_app.gui.search.drop_zones import DropZone
from imagehash_app.gui.search.suggestions import SuggestionList
from imagehash_app.gui.text.overlay import TextOverlay
from imagehash_app.gui.widgets.basics import ElidedText

USEFUL_LETTERS = 8
_OVERLAYS = (DropZone, QSplitterHandle, SelectionBar, SuggestionList, TextOverlay)


def shown_in(top):
    """It and its visible widgets, but not those of the windows that it owns."""
    inside = (each for each in top.findChildren(QWidget) if each.window() is top)
    return [top, *(each for each in inside if each.isVisible())]


def misfits(top, users_texts):
    """A line for each fault. Only ``users_texts`` may be shortened."""
    return [
        f"{_name(widget)} {fault}"
        for widget in shown_in(top)
        for faults in (
            _outside(widget),
            _squeezed(widget),
            _overlaps(widget),
            _clipped_text(widget),
            _cut_cells(widget, users_texts),
            _elisions(widget, users_texts),
        )
        for fault in faults
    ]


def _name(widget):
    text = widget.text() if isinstance(widget, QLabel | QAbstractButton) else ""
    ours = widget.parentWidget()
    while ours and type(ours).__module__.startswith("PySide6"):
        ours = ours.parentWidget()
    title = (text or widget.accessibleName() or widget.objectName()).strip()[:40]
    return f"{type(ours).__name__} > {type(widget).__name__} “{title}”"


def _outside(widget):
    """What scrolls may be taller than its view, but nobody looks for controls to the side."""
    if widget.isWindow() or widget.size().isEmpty():
        return
    parent, box = widget.parentWidget(), widget.geometry()
    area = parent.parentWidget()
    if isinstance(area, QAbstractScrollArea) and parent is area.viewport():
        box = QRect(box.x(), 0, box.width(), 1)
    if not parent.rect().contains(box):
        yield f"at {box.getRect()} lies outside its parent of {parent.size().toTuple()}"


def _squeezed(widget):
    """A size that is set by hand overrides the hint, except where it would cut words."""
    if isinstance(widget.parentWidget(), QLineEdit | QAbstractSpinBox):
        return  # Qt sizes a field's own parts.
    hint, by_hand = widget.minimumSizeHint(), widget.minimumSize()
    has_words = isinstance(widget, QLabel | QAbstractButton) and widget.text()
    if not has_words and not widget.layout():
        hint.setWidth(by_hand.width() or hint.width())
        hint.setHeight(by_hand.height() or hint.height())
    if isinstance(widget, QAbstractScrollArea | QHeaderView):
        hint = by_hand  # Their hint is only room for two scroll bars.
    if widget.hasHeightForWidth() and isinstance(widget, QLabel):
        hint.setHeight(widget.heightForWidth(widget.width()) if widget.text() else 0)
        hint.setWidth(0)
    if widget.width() < hint.width() or widget.height() < hint.height():
        yield f"has {widget.size().toTuple()} and needs {hint.toTuple()}"


def _overlaps(widget):
    children = [
        each
        for each in widget.children()
        if isinstance(each, QWidget) and each.isVisible() and not each.isWindow()
        if not isinstance(each, _OVERLAYS)
    ]
    for one, other in combinations(children, 2):
        if one.geometry().intersects(other.geometry()):
            yield f"has {_name(one)} over {_name(other)}"


def _clipped_text(widget):
    """Where a size hint does not speak for the text."""
    width = widget.fontMetrics().horizontalAdvance
    if isinstance(widget, QLabel) and widget.wordWrap() and widget.text():
        box = QRect(0, 0, widget.contentsRect().width(), 0)
        needed = widget.fontMetrics().boundingRect(box, Qt.TextFlag.TextWordWrap, widget.text())
        text, spare = "a word that cannot wrap", box.width() - needed.width()
    elif isinstance(widget, QPushButton) and (cap := widget.findChild(QLabel)):
        text = widget.text()
        spare = cap.x() - widget.layout().contentsMargins().left() - width(text)
    elif isinstance(widget, QLineEdit) and not widget.text():
        text = widget.placeholderText()
        spare = _room_in_field(widget) - width(text)
    elif isinstance(widget, QComboBox) and widget.currentIndex() <= 0:
        text = widget.currentText() or widget.placeholderText()
        spare = _room_in_choice(widget) - width(text)
    else:
        return
    if spare < 0:
        yield f"lacks {-spare} pixels for “{text}”"


def _room_in_field(field):
    field.initStyleOption(option := QStyleOptionFrame())
    room = field.style().subElementRect(QStyle.SubElement.SE_LineEditContents, option, field)
    icons = (each for each in field.findChildren(QAbstractButton) if each.isVisible())
    return room.width() - 4 - sum(each.width() for each in icons)


def _room_in_choice(choice):
    choice.initStyleOption(option := QStyleOptionComboBox())
    parts = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
    return choice.style().subControlRect(*parts, choice).width()


def _cut_cells(view, users_texts):
    """Qt shortens these itself, out of sight of ``_elisions``."""
    if isinstance(view, QHeaderView):
        for section in range(view.count()):
            if 0 < view.sectionSize(section) < view.sectionSizeFromContents(section).width():
                yield f"cuts “{view.model().headerData(section, view.orientation())}”"
    elif isinstance(view, QAbstractItemView):
        room = view.viewport().rect()
        points = (
            QPoint(x, y) for x in range(4, room.width(), 24) for y in range(4, room.height(), 12)
        )
        for index in {view.indexAt(point) for point in points}:
            text, cell = index.data(), view.visualRect(index)
            if isinstance(text, str) and not any(_users_letters(text, users_texts)):
                box = cell.adjusted(3, 0, -3, 0)
                wraps = Qt.TextFlag.TextWordWrap if view.property("wordWrap") else 0
                needed = view.fontMetrics().boundingRect(box, wraps, text)
                if needed.width() > box.width() or needed.height() > box.height():
                    yield f"cuts “{text}”"


def _elisions(widget, users_texts):
    """Paints a widget that paints itself, and listens to what it shortens."""
    if isinstance(widget, ElidedText):
        metrics = widget.fontMetrics()
        least = min(metrics.horizontalAdvance(widget.text()), 12 * metrics.averageCharWidth())
        if widget.width() < least:
            yield f"has only {widget.width()} pixels"
    elif type(widget).__module__.startswith("PySide6") or isinstance(widget, QScrollArea):
        return
    elif widget.layout() or isinstance(widget, QSplitter):
        return  # Its parts have their own turn.
    for text, shown in _shortened_by(widget):
        start = _shared_start(text, shown)
        end = len(text) - _shared_start(text[::-1], shown[::-1])
        lost = list(zip(text, _users_letters(text, users_texts), strict=True))[start:end]
        if any(letter.isalnum() and not is_users for letter, is_users in lost):
            yield f"cuts our own words: “{shown}”"
        elif len(shown) <= USEFUL_LETTERS and not isinstance(widget, MarkedText):
            yield f"leaves too little of a name: “{shown}”"


def _shared_start(one, other):
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def _shortened_by(widget):
    shortened, elide = {}, QFontMetrics.elidedText

    def listen(metrics, text, *rest):
        shortened[text] = elide(metrics, text, *rest)
        return shortened[text]

    with patch.object(QFontMetrics, "elidedText", listen):
        widget.grab()
    return [(text, shown) for text, shown in shortened.items() if shown != text]


def _users_letters(text, users_texts):
    """For each letter, whether the user wrote it."""
    if len(text) > USEFUL_LETTERS and any(text.strip("…") in each for each in users_texts):
        return [True] * len(text)
    letters = [False] * len(text)
    for each in users_texts:
        if (start := text.find(each)) >= 0:
            letters[start : start + len(each)] = [True] * len(each)
    return letters
