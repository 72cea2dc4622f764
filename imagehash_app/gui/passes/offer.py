"""A card above the grid that offers to turn a pass on, at a moment when it would help."""

from collections.abc import Callable

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QFrame

from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import Text, button, icon_button, row
from imagehash_app.gui.wording import counted
from imagehash_app.library.passes.table import SWITCHES, models_of


def _for_subjects(state: AppState) -> str:
    if state.awaits_subjects:
        return "Search by subject finds pictures of the same thing, and lets you search by words."
    has_phrase = state.search.words and not all(t.readings for t in state.results.sentence.terms)
    return "Search by subject also finds what is in the pictures." if has_phrase else ""


def _for_videos(state: AppState) -> str:
    waiting = state.overview.videos_waiting if state.overview else 0
    if not waiting or state.search.query or state.search.words:
        return ""
    them = "it" if waiting == 1 else "them"
    held = counted(waiting, "video")
    return f"Your folders hold {held}. Index {them}, and a search finds the very moment."


_INTRODUCTION = (
    "Find photos by what is in them: type “dog on a beach”, or drop a picture. "
    "It takes one download, and your photos stay on this computer."
)
_INTRODUCED = "subjects/introduced"
_PITCHES: dict[str, Callable[[AppState], str]] = {"videos": _for_videos, "subjects": _for_subjects}
"""For each pass, what to say now, if anything. The first that has something is shown."""
_DECLINED = {"subjects": "search/offer_declined"}


class Offer(QFrame):
    accepted = Signal(str)

    def __init__(self, state: AppState, settings: QSettings) -> None:
        super().__init__()
        self._state, self._settings = state, settings
        self._name, self._is_allowed = "", False
        self._is_first_launch = not settings.value(_INTRODUCED, False, bool)
        """It lasts until a launch has had photos to introduce search by subject with."""
        self.text = Text(wrap=True)
        self.accept_button = button("Turn on", primary=True)
        self.dismiss_button = icon_button("Do not offer this again", "close")
        card = QFrame()
        card.setObjectName("offer")
        parts = (self.text, self.accept_button, self.dismiss_button)
        row(*parts, on=card, margins=(12, 8, 8, 8), stretch=self.text)
        row(card, on=self, margins=(14, 4, 16, 2))
        self.accept_button.clicked.connect(lambda: self.accepted.emit(self._name))
        self.dismiss_button.clicked.connect(self._dismiss)
        state.search_changed.connect(self._show)
        state.results_changed.connect(self._show)
        self.hide()

    def set_allowed(self, is_allowed: bool) -> None:
        self._is_allowed = is_allowed
        self._show()

    def decline(self, name: str) -> None:
        self._settings.setValue(_setting(name), True)

    def _dismiss(self) -> None:
        self._state.informed.emit(
            f"File > Look Inside > {SWITCHES[self._name].title} turns it on at any time."
        )
        self.decline(self._name)
        self._show()

    def _show(self) -> None:
        state = self._state
        passes = state.overview.status.passes if state.overview and self._is_allowed else {}
        for name in (name for name in _PITCHES if name in passes and not passes[name].on):
            is_needed = name == "subjects" and state.awaits_subjects
            is_welcome = is_needed or not self._settings.value(_setting(name), False, bool)
            if is_welcome and (pitch := _PITCHES[name](state) or self._introduction(name)):
                self._name = name
                self.text.setText(pitch)
                self.accept_button.setText("Turn on…" if models_of(name) else "Turn on")
                self.dismiss_button.setVisible(not is_needed)
                return self.show()
        return self.hide()

    def _introduction(self, name: str) -> str:
        state = self._state
        is_browsing = len(state.results.ids) and not (state.search.query or state.search.words)
        if not (name == "subjects" and self._is_first_launch and is_browsing):
            return ""
        self._settings.setValue(_INTRODUCED, True)
        return _INTRODUCTION


def _setting(name: str) -> str:
    return _DECLINED.get(name, f"{name}/offer_declined")
