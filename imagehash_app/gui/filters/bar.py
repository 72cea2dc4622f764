"""The conditions that narrow the grid, in a bar under the header."""

from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from imagehash_app.gui.filters.colours import Colours
from imagehash_app.gui.filters.controls import ChoiceBox, EntryBox
from imagehash_app.gui.filters.scope import count_conditions
from imagehash_app.gui.widgets.basics import Text, button, column, restyle, row
from imagehash_app.gui.widgets.keys import KeyedFrame
from imagehash_app.library.search.conditions import ANYTHING, Condition, where
from imagehash_app.library.search.fields import FIELDS, backward_ranges

_SIDE, _GAP = 16, 6
_PAIRS_IN_A_ROW = 3
_FURTHER = [name for name, field in FIELDS.items() if field.place == "more"]
"""They are behind More, which leaves their room to the grid."""


class FilterBar(KeyedFrame):
    """It has a control for the fields that are easier to pick than to say."""

    chosen = Signal(object)
    """The condition that its controls give together."""
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._conditions = ANYTHING
        self.fields: dict[str, Any] = {
            name: (ChoiceBox if field.kind.choices else EntryBox)(field)
            for name, field in FIELDS.items()
            if field.place in ("bar", "more")
        }
        self.colour = Colours(self.fields["colour"])
        self._add_buttons()
        self.problem = Text(wrap=True)
        self.problem.setObjectName("filterProblem")
        self._arrange()
        self.setFocusProxy(self.fields["name"])
        for field in self.fields.values():
            field.chosen.connect(self._announce)
        self._rest.hide()
        self._read()

    def _add_buttons(self) -> None:
        self.clear_button, self.more_button = button("Clear"), button("More")
        self.clear_button.setAccessibleName("Clear the filters")
        self.more_button.setAccessibleName("More filters")
        self.more_button.setToolTip("Size and likeness")
        for each in (self.clear_button, self.more_button):
            each.setFixedWidth(self.fontMetrics().horizontalAdvance("4 more") + 18)
        self.clear_button.clicked.connect(self.clear)
        self.more_button.clicked.connect(lambda: self.show_more(self._rest.isHidden()))

    def _arrange(self) -> None:
        common = [each for name, each in self.fields.items() if name not in (*_FURTHER, "colour")]
        first = row(*common, self.clear_button, spacing=_GAP)
        second = row(self.colour, None, self.more_button, spacing=_GAP)
        self._rest = QWidget()
        further = QGridLayout(self._rest)
        further.setContentsMargins(0, 0, 0, 0)
        further.setVerticalSpacing(_GAP)
        further.setColumnStretch(2 * _PAIRS_IN_A_ROW, 1)
        for place, name in enumerate(_FURTHER):
            line, pair = divmod(place, _PAIRS_IN_A_ROW)
            further.addWidget(Text(FIELDS[name].title, "muted"), line, 2 * pair)
            further.addWidget(self.fields[name], line, 2 * pair + 1)
        self._tab_order = [*common, self.clear_button, *self.colour.parts(), self.more_button]
        margins = (_SIDE, 8, _SIDE, 8)
        column(first, second, self._rest, self.problem, on=self, margins=margins, spacing=_GAP)

    def follow_in_tab_order(self, previous: QWidget) -> None:
        further = (self.fields[name] for name in _FURTHER)
        for before, after in pairwise((previous, *self._tab_order, *further)):
            self.setTabOrder(before, after)

    def show_more(self, is_shown: bool) -> None:
        self._rest.setVisible(is_shown)
        self._title_more()

    def _title_more(self) -> None:
        """A filter that is folded away is still counted."""
        further = where(**{name: self._conditions.value(name) for name in _FURTHER})
        unseen = count_conditions(further) if self._rest.isHidden() else 0
        closed = f"{unseen} more" if unseen else "More"
        self.more_button.setText(closed if self._rest.isHidden() else "Less")
        restyle(self.more_button, "status", "on" if unseen else "off")

    def show_conditions(self, conditions: Condition, has_distances: bool) -> None:
        """What is being typed stays, unless the conditions were changed from elsewhere."""
        self.fields["max_distance"].setEnabled(has_distances)
        if conditions != self._conditions:
            self._fill(conditions)

    def reset(self) -> None:
        self._fill(ANYTHING)

    def clear(self) -> None:
        if self.clear_button.hasFocus():
            self.setFocus()
        self.reset()
        self.chosen.emit(ANYTHING)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    def _fill(self, conditions: Condition) -> None:
        for name, field in self.fields.items():
            field.show_value(conditions.value(name))
        self._read()

    def _announce(self) -> None:
        self._read()
        self.chosen.emit(self._conditions)

    def _read(self) -> None:
        """A field that cannot be used is left out, and says why."""
        values, problems = {}, {}
        for name, field in self.fields.items():
            try:
                if (value := field.value()) is not None:
                    values[name] = value
            except ValueError:
                problems[name] = f"{FIELDS[name].title}. {FIELDS[name].kind.advice}"
        for end in backward_ranges(values):
            del values[end.name]
            problems[end.name] = f"{end.title}: the last value is before the first."
        self._conditions = where(**values)
        self.clear_button.setEnabled(bool(problems) or self._conditions != ANYTHING)
        self.problem.setText(f"Not applied: {next(iter(problems.values()))}" if problems else "")
        self.problem.setVisible(bool(problems))
        self._title_more()
        for name, field in self.fields.items():
            status = "on" if name in values else "off"
            restyle(field, "status", "wrong" if name in problems else status)
