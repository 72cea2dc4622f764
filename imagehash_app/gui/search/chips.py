"""Chips that show the conditions of a search. Each can be removed, or read in another way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QToolButton, QWidget

from imagehash_app.gui.menus import add_command, menu_text
from imagehash_app.gui.resources import icon
from imagehash_app.gui.widgets.basics import icon_button, row
from imagehash_app.gui.widgets.keys import is_delete
from imagehash_app.gui.wording import shortened
from imagehash_app.library.search.conditions import Condition, Is
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.periods import Period
from imagehash_app.library.search.sentences.parser import Term

_GAP = 6
SYMBOLS = {
    **{name: name for name in ("person", "place", "date", "camera", "collection")},
    **{"label": "tag", "album": "folder", "kind": "image", "words": "search", "says": "search"},
    **{"min_rating": "star", "favourite": "heart", "since": "date", "until": "date"},
}


@dataclass(frozen=True)
class Chip:
    """``source`` is a term of the sentence or a filter. ``readings`` are the titles of the fields
    that it may be narrowed to, with None for its plain words."""

    source: Term | Condition
    title: str
    symbol: str
    meaning: str
    readings: tuple[tuple[str | None, str], ...] = ()


def chip_of(source: Term | Condition) -> Chip:
    if isinstance(source, Condition):
        leaves = list(source.leaves())
        title = ", ".join(map(_title, leaves))
        field = FIELDS[leaves[0].field]
        return Chip(source, title, SYMBOLS.get(field.name, "filter"), field.title)
    fields = dict.fromkeys(each.field for each in source.readings)
    readings: list[tuple[str | None, str]] = [(name, FIELDS[name].title) for name in fields]
    meanings = [title for _, title in readings] + ["Words"] * source.may_look
    chip = chip_of(source.readings[0]) if fields else Chip(source, source.words, "search", "")
    lead = "without " if source.negated else "or " if source.is_alternative else ""
    others = [*readings * (len(meanings) > 1), (None, "Words")] if fields else []
    meaning = " or ".join(meanings).capitalize()
    return replace(
        chip, source=source, title=lead + chip.title, meaning=meaning, readings=(*others,)
    )


def _title(leaf: Is) -> str:
    field, value = FIELDS[leaf.field], leaf.wanted
    if field.kind.choices:
        return field.kind.choices[value]
    if isinstance(value, bool):
        return field.title
    if isinstance(value, Period):
        return value.title
    if field.name == "person" and value.startswith("#") and value[1:].isdigit():
        return "Person without a name"
    if field.name == "place":
        return value.split(",")[0]
    return str(value) if field.names else f"{field.title}: {value}"


class ChipRow(QWidget):
    """The chips flow onto as many lines as they need."""

    removed = Signal(object)
    reread = Signal(object, object)
    """A term, and the one field to read it as."""

    def __init__(self) -> None:
        super().__init__()
        self.chips: Sequence[Chip] = ()
        self.buttons: list[QToolButton] = []
        self.setAccessibleName("What was understood")
        self._frames: list[QFrame] = []
        self.hide()

    def show_chips(self, chips: Sequence[Chip], after: QWidget) -> None:
        """They follow ``after`` in the order of the Tab key."""
        if chips == self.chips:
            return
        if self.isAncestorOf(self.window().focusWidget()):
            after.setFocus()
        self.chips, self.buttons = chips, []
        for frame in self._frames:
            frame.hide()
            frame.deleteLater()  # Its own button may be the cause of this.
        self._frames = [*map(self._build, chips)]
        for before, following in pairwise([after, *self.buttons]):
            self.setTabOrder(before, following)
        self.setVisible(bool(chips))
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        left = top = height = 0
        for frame in self._frames:
            size = frame.sizeHint()
            if left and left + size.width() > self.width():
                left, top = 0, height + _GAP
            frame.setGeometry(left, top, size.width(), size.height())
            frame.show()
            left, height = left + size.width() + _GAP, top + size.height()
        self.setFixedHeight(height)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = self.window().focusWidget()
        if focused in self.buttons and (is_delete(event) or event.key() == Qt.Key.Key_Backspace):
            self.removed.emit(self.chips[self.buttons.index(focused)].source)
        else:
            event.ignore()

    def _build(self, chip: Chip) -> QFrame:
        frame, name = QFrame(self), icon_button(f"{chip.meaning}: {chip.title}", chip.symbol)
        frame.setObjectName("chip")
        name.setText(menu_text(shortened(chip.title)))
        name.setToolTip(chip.meaning)
        name.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        name.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        name.setMenu(menu := QMenu(name))
        menu.setAccessibleName("Readings")
        for field, title in chip.readings:
            choose = partial(self.reread.emit, chip.source, field)
            choice = add_command(menu, f"Only as {title}", choose)
            choice.setIcon(icon(SYMBOLS.get(field or "words", "filter")))
        add_command(menu, "Remove", partial(self.removed.emit, chip.source))
        remove = icon_button("Remove", "close")
        remove.setIconSize(QSize(12, 12))
        remove.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Delete does it.
        remove.clicked.connect(lambda: self.removed.emit(chip.source))
        row(name, remove, on=frame, margins=(4, 0, 3, 0), spacing=0)
        self.buttons.append(name)
        return frame
