"""Searching for a part of the query alone."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from PIL import Image
from PySide6.QtCore import QObject, QRectF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QSizePolicy, QWidget

from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.search.part_picker import KEYS_HINT, PartPicker
from imagehash_app.gui.search.query_card import QueryCard
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import Text, column, dialog_buttons, row
from imagehash_app.library.images.examples import part_of
from imagehash_app.library.search.search import Query

_Detail = Callable[[], Image.Image]


class PartController(QObject):
    def __init__(self, state: AppState, menus: Menus, card: QueryCard) -> None:
        super().__init__(state)
        self._state, self._card = state, card
        self._whole: Query | None = None
        self._detail: _Detail | None = None
        """Decodes the whole query in detail, once, when a part is first wanted."""
        self._enlarge = add_command(
            menus.search, "Search f&or a Part…", self.enlarge, "Ctrl+Shift+X"
        )
        menus.of_grid.add(self._enlarge)
        card.well.picked.connect(self.pick)
        card.part_button.clicked.connect(self.enlarge)
        card.whole_button.clicked.connect(lambda: self.pick(None))
        self._state.search_changed.connect(self._follow_query)
        self._enlarge.setEnabled(False)

    def pick(self, part: QRectF | None) -> None:
        state, whole = self._state, self._whole
        if whole is None or self._detail is None:
            return
        if part is None:
            state.reader.drop("part")
            self._adopt(whole)
        else:
            state.reader.ask("part", partial(_cut, whole, self._detail, part), self._adopt)

    def enlarge(self) -> None:
        if detail := self._detail:
            self._state.reader.ask("enlarged", lambda: to_qimage(detail()), self._open_dialog)

    def _open_dialog(self, picture: QImage) -> None:
        dialog = PartDialog(self._card.window(), picture, self._card.well.part)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self.pick(dialog.picker.part))
        dialog.open()

    def _adopt(self, query: Query) -> None:
        self._state.set_query(query, self._state.search.marks)

    def _follow_query(self) -> None:
        state = self._state
        whole = state.search.query and state.search.query.whole
        if whole is state.search.query:
            state.reader.drop("part")
        if whole is not self._whole:
            state.reader.drop("enlarged")
            self._whole, self._detail = whole, None
            if whole and state.library:
                in_detail = state.library.examples.in_detail
                self._detail = cache(partial(in_detail, whole.example, whole.source))
        self._enlarge.setEnabled(whole is not None)


def _cut(whole: Query, detail: _Detail, part: QRectF) -> Query:
    example = part_of(detail(), (part.left(), part.top(), part.right(), part.bottom()))
    box = part.left(), part.top(), part.width(), part.height()
    return replace(whole, example=example, name=f"part of {whole.name}", cut_from=whole, part=box)


class PartDialog(QDialog):
    """The query, large enough to draw a precise rectangle on."""

    def __init__(self, window: QWidget, picture: QImage, part: QRectF | None) -> None:
        super().__init__(window)
        self.setWindowTitle("Search for a Part")
        self.picker = PartPicker()
        self.picker.setAccessibleName("Part to search for")
        self.picker.setAccessibleDescription(KEYS_HINT)
        self.picker.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.picker.show_picture(picture, part)
        cancel, search = dialog_buttons(self, "Search")
        hint = Text(f"Drag around the part to search for. {KEYS_HINT}", "muted", wrap=True)
        footer = row(hint, cancel, search, stretch=hint)
        column(self.picker, footer, on=self, margins=(16,) * 4, spacing=14, stretch=self.picker)
        self.picker.setFocus()
        self.resize(window.size() * 0.85)
