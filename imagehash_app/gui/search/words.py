"""Keeping the search box and the words of the search in step."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.grid.search_box import SHORTCUT, SearchBox
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState


class WordsController(QObject):
    summoned = Signal()
    """The box is about to take the focus, and must be in view."""

    def __init__(
        self,
        state: AppState,
        menus: Menus,
        box: SearchBox,
        results: QWidget,
        paste: Callable[[], None],
    ) -> None:
        super().__init__(state)
        self._state, self.box = state, box
        summon = add_command(
            menus.search, "Search by &Words", self.summon, SHORTCUT.toString(), "/"
        )
        menus.of_picture.add(summon)
        box.asked.connect(state.set_words)
        box.entered.connect(self._warm_up)
        box.left.connect(results.setFocus)
        box.picture_pasted.connect(paste)
        state.library_changed.connect(lambda: box.show_words(""))
        state.query_changed.connect(self._follow_words)
        state.search_changed.connect(self._prompt)
        state.overview_changed.connect(self._prompt)
        self._shown = ""
        self._prompt()

    def summon(self) -> None:
        self.summoned.emit()
        self.box.setFocus()
        self.box.selectAll()

    def _follow_words(self) -> None:
        """A picture that arrives in the middle of the typing does not undo it."""
        words = self._state.search.words
        if words != self._shown or not self.box.is_being_typed_in():
            self.box.show_words(words)
        self._shown = words

    def _warm_up(self) -> None:
        if library := self._state.library:
            self._state.reader.prepare(library.searcher.load_words)

    def _prompt(self) -> None:
        state = self._state
        if state.subjects is None:
            prompt = "Search, or drop a picture"
        elif state.search.query:
            prompt = "Add words: “at night”"
        else:
            prompt = "Try “dog on a beach”, or drop a picture"
        self.box.setPlaceholderText(prompt)
