"""The filter bar: opening it, and keeping it and its button in step with the filters."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QLineEdit, QWidget

from imagehash_app.gui.filters.bar import FilterBar
from imagehash_app.gui.filters.scope import count_conditions, filters_of, scope_of
from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState
from imagehash_app.library.search.conditions import ANYTHING, Condition, where


class FilterController(QObject):
    def __init__(self, state: AppState, menus: Menus, grid: Grid, header: Header) -> None:
        super().__init__(state)
        self._state, self._grid, self._header = state, grid, header
        self.bar = FilterBar()
        self.bar.hide()
        menu = menus.view
        menu.addSeparator()
        toggle = add_command(menu, "Fil&ters", self._reach_or_close, "Ctrl+L")
        self._clear = add_command(menus.search, "Clear &Filters", self._clear_all, "Ctrl+Shift+L")
        menus.of_grid.add(toggle, self._clear)
        self._header.filter_button.clicked.connect(self.set_open)
        self.bar.chosen.connect(self._apply)
        self.bar.dismissed.connect(lambda: self.set_open(False))
        state.library_changed.connect(self.bar.reset)
        state.search_changed.connect(self._follow)
        self._follow()

    def set_open(self, is_open: bool) -> None:
        """Closing the bar leaves its filters on, counted on the header's button."""
        (self.bar if is_open else self._grid).setFocus()
        self.bar.setVisible(is_open)
        self._header.filter_button.setChecked(is_open)
        for part in (self.bar, *self.bar.findChildren(QWidget)):
            part.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on anything in the bar that takes no text gives the keys back to the grid."""
        if event.type() == QEvent.Type.MouseButtonPress and isinstance(watched, QWidget):
            is_in_popup = watched.window() is not self.bar.window()
            if not is_in_popup and not isinstance(watched, QLineEdit):
                self._grid.setFocus()
        return False

    def _reach_or_close(self) -> None:
        focused = self.bar.window().focusWidget()
        self.set_open(not (self.bar.isVisible() and focused and self.bar.isAncestorOf(focused)))

    def _apply(self, conditions: Condition) -> None:
        values = {name: conditions.value(name) for name in self.bar.fields}
        self._state.set_condition(self._state.search.condition.with_values(**values))

    def _clear_all(self) -> None:
        self._state.set_condition(scope_of(self._state.search.condition))
        self.bar.clear()

    def _follow(self) -> None:
        state = self._state
        conditions = filters_of(state.search.condition)
        own = where(**{name: conditions.value(name) for name in self.bar.fields})
        self.bar.show_conditions(own, state.has_distances)
        self._header.show_filter_count(count_conditions(state.condition_in_effect))
        self._clear.setEnabled(conditions != ANYTHING)
