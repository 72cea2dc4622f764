"""The pop-up that tags the selection: type, complete, Enter."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from imagehash_app.gui.labels.choices import LabelChoice, LabelChoices
from imagehash_app.gui.resources import icon
from imagehash_app.gui.widgets.basics import Text, column, key_hint, row
from imagehash_app.gui.widgets.keys import DELETE_CAP, is_delete
from imagehash_app.gui.wording import counted
from imagehash_app.library.labels import MAX_LABEL_LENGTH
from imagehash_app.text import folded, identity, tidied

_MOST_COMPLETIONS = 7
_MOST_LISTED = 200
_TOP, _TALLEST = 228, 400
_Key = Qt.Key


class LabelPopup(QFrame):
    """Each addition and removal is emitted as it is made, so closing never loses one."""

    added = Signal(str)
    removed = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self._selected = 0
        self._known: Mapping[str, int] = {}
        self._held: dict[str, int] = {}
        self._edited: dict[str, int] = {}
        """How many of the selected images have each label that was edited here: all or none."""
        self.title = Text(kind="strong")
        self.field = QLineEdit(placeholderText="Type a label", maxLength=MAX_LABEL_LENGTH)
        self.field.setAccessibleName("Label")
        symbol = self.field.addAction(icon("tag"), QLineEdit.ActionPosition.LeadingPosition)
        symbol.setText("Label")  # A screen reader takes it for a button.
        self._is_erasing = False
        self.field.installEventFilter(self)
        self.field.textChanged.connect(lambda: self._list())
        self.choices = LabelChoices()
        self.choices.chosen.connect(self._toggle)
        hints = (("Enter", "add"), ("Tab", "add more"), (DELETE_CAP, "remove"))
        keys = row(*(key_hint(*hint) for hint in hints), None, spacing=14)
        parts = (self.title, self.field, self.choices, keys)
        column(*parts, on=self, margins=(12, 12, 12, 10), spacing=10)
        self.setAccessibleName("Labels of the selection")
        self.setFixedWidth(max(360, self.minimumSizeHint().width()))

    def present(self, selected: int, known: Mapping[str, int], over: QWidget, noun: str) -> None:
        """``known`` counts the library's images by label."""
        self._selected, self._known, self._held, self._edited = selected, known, {}, {}
        self.title.setText(f"Label {counted(selected, noun)}")
        self.field.clear()
        self._list()
        # At the right, under the inspector's preview, where it hides least of the selection.
        top = max(0, min(_TOP, over.height() - _TALLEST))
        self.move(over.mapToGlobal(QPoint(over.width() - self.width() - 8, top)))
        self.show()
        self.field.setFocus()

    def show_held(self, held: Mapping[str, int]) -> None:
        """How many of the selected images had each label when the pop-up opened."""
        self._held = dict(held)
        self._list(keep_current=True)

    def labels_added(self) -> list[str]:
        return [label for label, count in self._edited.items() if count]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = event.type() == QEvent.Type.KeyPress
        return is_press and isinstance(event, QKeyEvent) and self._use_key(event)

    def _use_key(self, event: QKeyEvent) -> bool:
        key, choice = event.key(), self.choices.current()
        self._is_erasing = key == _Key.Key_Backspace and (
            self._is_erasing or bool(self.field.text())
        )
        if key in (_Key.Key_Up, _Key.Key_Down):
            self.choices.step(1 if key == _Key.Key_Down else -1)
        elif key in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Tab):
            if choice:
                self._set(choice.label, present=True)
            if key != _Key.Key_Tab:
                self.close()
        elif is_delete(event) and choice and choice.held and not self._deletes_text(event):
            self._set(choice.label, present=False)
        else:
            return False
        return True

    def _deletes_text(self, event: QKeyEvent) -> bool:
        """A key that is held down or tapped to clear the field must not go on to remove a label."""
        field = self.field
        has_text_ahead = field.hasSelectedText() or field.cursorPosition() < len(field.text())
        return has_text_ahead or self._is_erasing or event.isAutoRepeat()

    def _toggle(self, choice: LabelChoice) -> None:
        self._set(choice.label, present=choice.held < self._selected)

    def _set(self, label: str, present: bool) -> None:
        self._edited[label] = self._selected if present else 0
        (self.added if present else self.removed).emit(label)
        if self.field.text():
            self.field.clear()
        else:
            self._list(keep_current=True)

    def _list(self, keep_current: bool = False) -> None:
        typed = tidied(self.field.text())
        held = self._held | self._edited
        # A label that was just removed keeps its place, so that no row moves under the pointer.
        labels = sorted(
            {*held, *self._known},
            key=lambda label: (label not in held, -self._known.get(label, 0), folded(label)),
        )
        shown = _completions(typed, labels) if typed else labels[:_MOST_LISTED]
        choices = [LabelChoice(label, held.get(label, 0), self._selected) for label in shown]
        if typed and identity(typed) not in map(identity, shown):
            choices.append(LabelChoice(typed, 0, self._selected, is_new=True))
        former = self.choices.current() if keep_current else None
        first = choices[0].label if typed else None
        self.choices.show_choices(choices, former.label if former else first)
        self.adjustSize()


def _completions(typed: str, labels: list[str]) -> list[str]:
    """The label itself, then those that start with it, then those that hold it."""
    sought = folded(typed)

    def closeness(label: str) -> tuple[bool, ...]:
        return label != typed, folded(label) != sought, not folded(label).startswith(sought)

    matches = [label for label in labels if sought in folded(label)]
    return sorted(matches, key=closeness)[:_MOST_COMPLETIONS]
