"""Puts the line that matched on each tile that its text found."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.state import AppState
from imagehash_app.gui.wording import as_text


class MatchedLines(QObject):
    """A common word may match 100,000 images, so a line is read when its tile is first drawn."""

    def __init__(self, state: AppState, grid: Grid) -> None:
        super().__init__(state)
        self._state, self._grid = state, grid
        self._known: dict[int, str] = {}
        self._wanted: set[int] = set()
        self._asking = QTimer(self, singleShot=True, interval=0)
        self._asking.timeout.connect(self._ask)
        state.results_changed.connect(self._start_afresh)

    def line_of(self, image_id: int) -> str:
        matches = self._state.results.by_text
        is_new = image_id not in self._known and image_id not in self._wanted
        if matches and is_new and matches.content_of(image_id):
            self._wanted.add(image_id)
            self._asking.start()
        return self._known.get(image_id, "")

    def _start_afresh(self) -> None:
        self._known, self._wanted = {}, set()
        self._state.reader.drop("lines")
        self._grid.show_lines(self.line_of)

    def _ask(self) -> None:
        library, matches = self._state.library, self._state.results.by_text
        if library and matches and (ids := list(self._wanted)):
            work = partial(library.texts.matched, matches, ids)
            self._state.reader.ask("lines", work, partial(self._show, ids))

    def _show(self, ids: list[int], lines: dict[int, str]) -> None:
        self._known |= {id_: as_text(lines.get(id_, "")) for id_ in ids}
        self._wanted.difference_update(ids)
        self._grid.show_lines(self.line_of)
