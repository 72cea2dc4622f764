"""The order that a library is browsed in, and the ways to a month and to an image's day."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QActionGroup

from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.menus import Menus, add_choice, add_command, add_menu
from imagehash_app.gui.state import AppState
from imagehash_app.gui.timeline.headings import months_of
from imagehash_app.gui.timeline.scrubber import Scrubber
from imagehash_app.library.search.conditions import ANYTHING
from imagehash_app.records import Listing, Order

_ORDERS: dict[Order, tuple[str, str]] = {
    # In the menu, and on the header's button.
    "date": ("N&ewest First", "Newest first"),
    "newest": ("Ne&west First", "Newest first"),
    "oldest": ("&Oldest First", "Oldest first"),
    "name": ("&Name", "By name"),
    "folder": ("&Folder", "By folder"),
    "size": ("File &Size, Largest First", "By size"),
    "colour": ("&Most of the Colour First", "By colour"),
}
_IN_A_COLLECTION: tuple[Order, ...] = ("date", "newest", "oldest")
"""There the first of these is the user's own order."""
_SETTING = "view/order"


class TimelineController(QObject):
    summoned = Signal()
    """The grid is wanted in view."""

    def __init__(
        self,
        state: AppState,
        menus: Menus,
        grid: Grid,
        images: ActiveList,
        header: Header,
        settings: QSettings,
    ) -> None:
        super().__init__(state)
        self._state, self._grid, self._list = state, grid, images
        self._header, self._settings = header, settings
        self._awaited: int | None = None
        """The image whose day is to be shown, when the timeline arrives."""
        self._is_reordering = False
        self.scrubber = Scrubber(grid)
        self._add_commands(menus)
        order: Order = next((each for each in _ORDERS if each == settings.value(_SETTING)), "date")
        state.search = replace(state.search, order=order)
        state.search_changed.connect(self._follow_request)
        state.results_changed.connect(self._follow_results)
        images.current_changed.connect(self._enable)
        self._show_order()
        self._enable()

    def _add_commands(self, menus: Menus) -> None:
        self._menu, group = add_menu(menus.view, "S&ort By"), QActionGroup(self)
        self._choices = {
            order: add_choice(self._menu, group, text, partial(self._choose, order))
            for order, (text, _) in _ORDERS.items()
        }
        self._header.sort_button.setMenu(self._menu)
        self._go_to = add_command(menus.view, "&Go to Month", self._go_to_month, "Ctrl+G")
        menus.view.addSeparator()
        self._show_day = add_command(menus.image, "Show in Timeli&ne", self.show_day, "Ctrl+J")
        menus.of_grid.add(*self._choices.values(), self._go_to)
        menus.of_picture.add(self._show_day)

    def show_day(self) -> None:
        """Among all that was taken then, so the query and the filters go. Back returns to them."""
        state, image_id = self._state, self._list.current_id()
        if image_id is None:
            return
        self.summoned.emit()
        browsing = replace(state.search, query=None, marks=(), words="", condition=ANYTHING)
        state.restore(replace(browsing, order="date"))
        self._awaited = image_id

    def _choose(self, order: Order) -> None:
        if order != self._state.search.order:
            self._state.change(order=order)
            self._is_reordering = True
        if order != "colour":  # It lasts only as long as its filter.
            self._settings.setValue(_SETTING, order)

    def _go_to_month(self) -> None:
        self.scrubber.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _follow_request(self) -> None:
        self._awaited, self._is_reordering = None, False
        self._show_order()

    def _follow_results(self) -> None:
        grid, results = self._grid, self._state.results
        self.scrubber.show_months(*months_of(results.listing or Listing(results.ids)))
        if self._awaited is not None:
            grid.setFocus()
            grid.select_id(self._awaited)
            grid.show_with_heading(self._awaited)
        elif self._is_reordering:
            current = grid.current_id()
            grid.scroll_to(0)
            if current is not None and grid.has_selection():
                grid.show_with_heading(current)
        self._awaited, self._is_reordering = None, False
        self._show_order()
        self._enable()

    def _show_order(self) -> None:
        order, can_sort = self._state.search.order, self._state.results.listing is not None
        condition = self._state.search.condition
        offered = {*_ORDERS} - {"newest", "colour" if condition.value("colour") is None else ""}
        if is_collection := condition.value("collection") is not None:
            offered = {*_IN_A_COLLECTION}
        order = order if order in offered else "date"
        for each, choice in self._choices.items():
            choice.setVisible(each in offered)
        self._choices["date"].setText("&Your Order" if is_collection else _ORDERS["date"][0])
        self._choices[order].setChecked(True)
        self._menu.setEnabled(can_sort)
        title = "Your order" if is_collection and order == "date" else _ORDERS[order][1]
        self._header.show_sorting(title if can_sort else None)

    def _enable(self) -> None:
        self._go_to.setEnabled(not self.scrubber.isHidden())
        self._show_day.setEnabled(self._list.current_id() is not None)
