"""The People page. It shows everybody, or the faces of one person."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListView, QPushButton

from imagehash_app.gui.people.portraits import Portraits
from imagehash_app.gui.widgets.basics import ElidedText, Text, button, column, icon_button, row
from imagehash_app.gui.widgets.covers import CoverList
from imagehash_app.gui.widgets.keys import CommandFrame, is_plain

_Key = Qt.Key


class PeoplePage(CommandFrame):
    def __init__(self, portraits: Portraits) -> None:
        super().__init__()
        self.setObjectName("coverPage")
        self.title, self.summary = ElidedText(kind="hero"), Text(kind="muted", wrap=True)
        self.covers = CoverList("People", portraits, is_round=True)
        self.back_button = icon_button("All people (Esc)", "previous")
        self._keys: dict[int, QPushButton] = {}
        self.turn_on_button = button("Find people…", primary=True)
        self.photos_button = self._keyed("Show photos", _Key.Key_P)
        self.name_button = self._keyed("Name…", _Key.Key_N)
        self.yes_button = self._keyed("It is them", _Key.Key_Y)
        self.no_button = self._keyed("Not this person", _Key.Key_X)
        self.split_button = self._keyed("Split off", _Key.Key_S)
        self.hide_button = self._keyed("Hide", _Key.Key_H)
        self.rest_button, self.forget_button = button("Show everyone"), button("Forget faces…")
        self.rest_button.setCheckable(True)
        heading = row(self.back_button, self.title, self.forget_button, stretch=self.title)
        commands = row(self.turn_on_button, *self._keys.values(), self.rest_button, None, spacing=6)
        top = column(heading, self.summary, 8, commands, margins=(7, 0, 16, 4))
        column(top, self.covers, on=self, margins=(12, 12, 0, 0), stretch=self.covers)
        self.setFocusProxy(self.covers)

    def _keyed(self, text: str, key: Qt.Key) -> QPushButton:
        self._keys[key] = keyed = button(text)
        keyed.setToolTip(f"Key: {chr(key)}")
        keyed.setAccessibleDescription(keyed.toolTip())
        return keyed

    def show_level(self, is_one_person: bool, has_faces: bool, is_on: bool) -> None:
        for each in (self.back_button, self.yes_button, self.no_button, self.split_button):
            each.setVisible(is_one_person)
        for each in (self.photos_button, self.name_button, self.hide_button):
            each.setVisible(has_faces)
        for each in (self.rest_button, self.forget_button):
            each.setVisible(has_faces and not is_one_person)
        self.turn_on_button.setVisible(not (is_on or is_one_person))
        modes = QListView.SelectionMode
        self.covers.setSelectionMode(
            modes.ExtendedSelection if is_one_person else modes.SingleSelection
        )

    def _command_for(self, event: QKeyEvent) -> Callable[[], None] | None:
        pushed = self.back_button if event.key() == _Key.Key_Escape else self._keys.get(event.key())
        return pushed.click if pushed and pushed.isVisible() and is_plain(event) else None
