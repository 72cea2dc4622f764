"""The switch that says what a picture is searched for: its look, subject, copies or person."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QActionGroup

from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.menus import Menus, add_choice, add_command, add_menu
from imagehash_app.gui.state import AppState
from imagehash_app.records import FACE, LOOK, SUBJECT

_COMMANDS = (
    "Search for What Looks Al&ike",
    "Search for the Same &Subject",
    "Search for &Copies",
    "Search for the Same &Person",
)
_INDEXES = (LOOK, SUBJECT)
_COPIES, _PERSON = 2, 3


class ModeController(QObject):
    """The choice between look and subject is remembered, for libraries that have both. Until the
    user makes one, a picture is searched by subject once that index has covered the library."""

    def __init__(self, state: AppState, menus: Menus, header: Header, settings: QSettings) -> None:
        super().__init__(state)
        self._state, self._header, self._settings = state, header, settings
        self._is_new_library = self._is_covered = False
        menu, group = add_menu(menus.edit, "Search &Mode"), QActionGroup(self)
        self._choices = [
            add_choice(menu, group, text, partial(self._choose, number), f"Alt+{number + 1}")
            for number, text in enumerate(_COMMANDS)
        ]
        menu.addSeparator()
        self._by_date = add_command(menu, "Sort Good Matches by Dat&e", self._toggle_order)
        self._by_date.setCheckable(True)
        menus.of_picture.add(*self._choices, self._by_date)
        header.modes.idClicked.connect(lambda number: self._choices[number].trigger())
        header.order_button.clicked.connect(self._toggle_order)
        state.library_changed.connect(self._switch_library)
        state.overview_changed.connect(self._recall)
        state.search_changed.connect(self._follow_search)
        state.results_changed.connect(self._show)
        self._show()

    def _choose(self, number: int) -> None:
        if number == _COPIES:
            self._state.set_mode(self._state.search.by, wants_copies=True)
        elif number == _PERSON:
            self._state.set_mode(FACE)
        else:
            self._settings.setValue("search/by", _INDEXES[number])
            self._state.set_mode(_INDEXES[number])

    def _toggle_order(self) -> None:
        self._state.change(by_date=not self._state.search.by_date)

    def _switch_library(self) -> None:
        self._is_new_library, self._is_covered = True, False

    def _recall(self) -> None:
        state, is_new, self._is_new_library = self._state, self._is_new_library, False
        passes = state.overview.status.passes if state.overview else {}
        # Photos that are added later take only a moment, and must not switch it back and forth.
        self._is_covered = bool(state.subjects) and (
            self._is_covered or not passes["subjects"].waiting
        )
        if is_new or state.search.query is None:
            self._preset(is_new)
        self._show()

    def _follow_search(self) -> None:
        if self._state.search.query is None:
            self._preset(is_new=False)
        self._show()

    def _preset(self, is_new: bool) -> None:
        """Set the index for the next picture. It is not announced, as no step to go back from."""
        state, chosen = self._state, self._settings.value("search/by")
        if chosen not in _INDEXES:
            by = SUBJECT if self._is_covered and state.may_turn_to_subjects else LOOK
            state.search = replace(state.search, by=by)
        elif is_new or state.search.by == FACE:  # The next picture may show nobody.
            state.search = replace(state.search, by=chosen if state.subjects else LOOK)

    def _show(self) -> None:
        state = self._state
        by = state.search.by
        number = (
            _COPIES if state.search.wants_copies else _PERSON if by == FACE else _INDEXES.index(by)
        )
        has_people = bool(state.overview and state.overview.status.passes["people"].on)
        self._choices[_PERSON].setVisible(has_people)
        self._header.modes.button(_PERSON).setVisible(has_people)
        self._choices[number].setChecked(True)
        self._header.show_mode(number if state.search.query else None, state.is_finding_copies)
        ranking = state.results.ranking
        can_sort = bool(state.search.words and ranking and ranking.good > 1)
        self._header.show_order(state.search.by_date if can_sort else None)
        self._by_date.setChecked(state.search.by_date)
        self._by_date.setEnabled(can_sort)
