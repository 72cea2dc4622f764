"""The conditions that narrow the grid, in a bar under the header."""

import re
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QWidget

from imagehash_app.gui.filters.colours import Colours
from imagehash_app.gui.filters.conditions import count_conditions, period
from imagehash_app.gui.filters.fields import ChoiceBox, EntryBox
from imagehash_app.gui.widgets.basics import Text, button, column, restyle, row
from imagehash_app.gui.widgets.keys import KeyedFrame
from imagehash_app.records import NO_FILTERS, ORIENTATIONS, Filters

_DATE_ADVICE = "Write a year, a month or a day: 2024, 2024-06 or 2024-06-30."
_SIZE_ADVICE = "Write a whole number of pixels, from 1 to 999999."
_DISTANCE_ADVICE = "Write a whole number of bits, as shown under each result."
_SIDE, _GAP = 16, 6
_RATINGS = {5: "5 stars", **{stars: f"{stars}+ stars" for stars in (4, 3, 2, 1)}, 0: "Not rejected"}
_FURTHER = ("since", "until", "orientation", "min_side", "max_side", "max_distance")
"""They are behind More, which leaves their room to the grid."""
_RANGES = {
    ("since", "until"): "The last date is before the first.",
    ("min_side", "max_side"): "The largest size is below the smallest.",
}


class FilterBar(KeyedFrame):
    chosen = Signal(object)
    """The conditions, as ``Filters`` with no folder or label."""
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._conditions = NO_FILTERS
        self._add_fields()
        self.fields: dict[str, EntryBox | ChoiceBox] = {
            "name": self.name,
            "camera": self.camera,
            "since": self.since,
            "until": self.until,
            "orientation": self.orientation,
            "min_side": self.min_side,
            "max_side": self.max_side,
            "colour": self.colour.entry,
            "min_rating": self.rating,
            "max_distance": self.distance,
        }
        self._add_buttons()
        self.problem = Text(wrap=True)
        self.problem.setObjectName("filterProblem")
        self._arrange()
        self.setFocusProxy(self.name)
        for field in self.fields.values():
            field.chosen.connect(self._announce)
        self._rest.hide()
        self._read()

    def _add_buttons(self) -> None:
        self.clear_button, self.more_button = button("Clear"), button("More")
        self.clear_button.setAccessibleName("Clear the filters")
        self.more_button.setAccessibleName("More filters")
        self.more_button.setToolTip("Date, shape, size and likeness")
        for each in (self.clear_button, self.more_button):
            each.setFixedWidth(self.fontMetrics().horizontalAdvance("4 more") + 18)
        self.clear_button.clicked.connect(self.clear)
        self.more_button.clicked.connect(lambda: self.show_more(self._rest.isHidden()))

    def _add_fields(self) -> None:
        self.name = EntryBox("Part of the file name", "File name")
        self.camera = ChoiceBox("Camera", "Any camera")
        self.camera.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.camera.setMinimumContentsLength(6)
        self.name.setMinimumWidth(56)
        self.since = EntryBox("First date", "From", lambda text: period(text)[0], _DATE_ADVICE)
        self.until = EntryBox("Last date", "To", lambda text: period(text)[1], _DATE_ADVICE)
        self.orientation = ChoiceBox("Orientation", "Any shape")
        self.orientation.offer({name: name.capitalize() for name in ORIENTATIONS})
        self.min_side = EntryBox("Smallest longer side", "Min", _pixels, _SIZE_ADVICE)
        self.max_side = EntryBox("Largest longer side", "Max", _pixels, _SIZE_ADVICE)
        self.colour = Colours()
        self.rating = ChoiceBox("Rating", "Any rating")
        self.rating.offer(_RATINGS)
        self.distance = EntryBox("Greatest distance", "Any", _whole_number, _DISTANCE_ADVICE)
        for entry in (self.since, self.until):
            entry.fit("2024-06-30")
        for entry in (self.min_side, self.max_side, self.distance):
            entry.fit("0000")

    def _arrange(self) -> None:
        first = row(self.name, self.camera, self.rating, self.clear_button, spacing=_GAP)
        first.setStretchFactor(self.name, 1)
        first.setStretchFactor(self.camera, 1)
        second = row(self.colour, None, self.more_button, spacing=_GAP)
        dates, sizes, within = Text("Date", "muted"), Text("Size", "muted"), Text("Within", "muted")
        dates.setMinimumWidth(max(each.sizeHint().width() for each in (dates, sizes)))
        sizes.setMinimumWidth(dates.minimumWidth())
        self._cut_off, self._rest = QWidget(), QWidget()
        row(_phrase(within, self.distance, "bits"), on=self._cut_off)
        self._halves = (
            row(_phrase(dates, self.since, "–", self.until), None, self.orientation),
            row(_phrase(sizes, self.min_side, "–", self.max_side, "px"), None, self._cut_off),
        )
        self._folding = column(*self._halves, on=self._rest, spacing=_GAP)
        self._lines = (first, second, *self._halves)
        margins = (_SIDE, 8, _SIDE, 8)
        column(first, second, self._rest, self.problem, on=self, margins=margins, spacing=_GAP)

    def minimumSizeHint(self) -> QSize:
        widest = max(line.minimumSize().width() for line in self._lines)
        return QSize(widest + 2 * _SIDE, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fold()

    def _fold(self) -> None:
        """In a narrow window the further filters take two lines."""
        needed = sum(half.minimumSize().width() for half in self._halves) + _SIDE
        fits, direction = needed <= self.width() - 2 * _SIDE, QBoxLayout.Direction
        self._folding.setDirection(direction.LeftToRight if fits else direction.TopToBottom)
        self._folding.setSpacing(_SIDE if fits else _GAP)

    def follow_in_tab_order(self, previous: QWidget) -> None:
        first = (self.name, self.camera, self.rating, self.clear_button)
        second = (*self.colour.parts(), self.more_button)
        further = (self.fields[name] for name in _FURTHER)
        for before, after in pairwise((previous, *first, *second, *further)):
            self.setTabOrder(before, after)

    def show_more(self, is_shown: bool) -> None:
        self._rest.setVisible(is_shown)
        self._fold()
        self._title_more()

    def _title_more(self) -> None:
        """A filter that is folded away is still counted."""
        further = Filters(**{name: getattr(self._conditions, name) for name in _FURTHER})
        unseen = count_conditions(further) if self._rest.isHidden() else 0
        closed = f"{unseen} more" if unseen else "More"
        self.more_button.setText(closed if self._rest.isHidden() else "Less")
        restyle(self.more_button, "status", "on" if unseen else "off")

    def show_conditions(self, conditions: Filters, has_distances: bool) -> None:
        """What is being typed stays, unless the conditions were changed from elsewhere."""
        self._cut_off.setEnabled(has_distances)
        if conditions != self._conditions:
            self._fill(conditions)

    def reset(self) -> None:
        self._fill(NO_FILTERS)

    def clear(self) -> None:
        if self.clear_button.hasFocus():
            self.name.setFocus()
        self.reset()
        self.chosen.emit(NO_FILTERS)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def _fill(self, conditions: Filters) -> None:
        for name, field in self.fields.items():
            field.show_value(getattr(conditions, name))
        self._read()

    def _announce(self) -> None:
        self._read()
        self.chosen.emit(self._conditions)

    def _read(self) -> None:
        """A field that cannot be used is left out, and says why."""
        values: dict[str, Any] = dict.fromkeys(self.fields)
        problems: dict[str, str] = {}
        for name, field in self.fields.items():
            try:
                values[name] = field.value()
            except ValueError:
                problems[name] = field.toolTip()
        for (low, high), problem in _RANGES.items():
            if values[low] and values[high] and values[low] > values[high]:
                values[high], problems[high] = None, problem
        self._conditions = Filters(**values)
        self.clear_button.setEnabled(bool(problems) or self._conditions != NO_FILTERS)
        self.problem.setText(f"Not applied: {next(iter(problems.values()))}" if problems else "")
        self.problem.setVisible(bool(problems))
        self._title_more()
        for name, field in self.fields.items():
            status = "off" if values[name] is None else "on"
            restyle(field, "status", "wrong" if name in problems else status)


def _phrase(*parts: str | QWidget) -> QBoxLayout:
    widgets = (Text(part, "muted") if isinstance(part, str) else part for part in parts)
    return row(*widgets, spacing=4)


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"\d{1,6}", text):
        raise ValueError(text)
    return int(text)


def _pixels(text: str) -> int:
    if not (pixels := _whole_number(text)):
        raise ValueError(text)
    return pixels
