"""Choosing the picture to search with."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QWidget

from imagehash_app.errors import InvalidRequest
from imagehash_app.gui.drops import Picture
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState, Query
from imagehash_app.gui.thumbnails import to_qimage
from imagehash_app.gui.widgets.query_card import QueryCard
from imagehash_app.gui.wording import file_name
from imagehash_app.imaging.formats import EXTENSIONS
from imagehash_app.library.library import Library


class Querying(QObject):
    def __init__(
        self, window: QWidget, state: AppState, menus: Menus, card: QueryCard, settings: QSettings
    ) -> None:
        super().__init__(state)
        self._window, self._state, self._settings = window, state, settings
        self.card = card
        add_command(menus.file, "&Open Image…", self.choose_image, QKeySequence.StandardKey.Open)
        self._clear = add_command(menus.edit, "C&lear Search", self.clear, "Esc")
        card.well.clicked.connect(self.choose_image)
        card.clear_button.clicked.connect(self.clear)
        state.request_changed.connect(self._show_query)

    def choose_image(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(EXTENSIONS))
        chosen, _ = QFileDialog.getOpenFileName(
            self._window,
            "Search with an Image",
            str(self._settings.value("folders/query", str(Path.home()))),
            f"Images ({patterns});;All files (*)",
            # Qt's own dialog would otherwise let a stray key delete or rename a photo.
            options=QFileDialog.Option.ReadOnly | QFileDialog.Option.HideNameFilterDetails,
        )
        if chosen:
            path = Path(chosen)
            self._settings.setValue("folders/query", str(path.parent))
            self.search_for(Picture(path, path.name))

    def search_for(self, picture: Picture) -> None:
        if library := self._state.library:
            self._state.reader.ask("query", partial(_read, library, picture), self._adopt)
        else:
            self._state.report(InvalidRequest("There is no library open to search in."))

    def clear(self) -> None:
        self._state.reader.drop("query")
        self._state.set_query(None)

    def _adopt(self, query: Query) -> None:
        state = self._state
        state.set_query(query)
        if state.overview and not state.overview.status.folders and not state.jobs.pending:
            state.warned.emit("There is nothing to search yet. Choose a folder of photos first.")

    def _show_query(self) -> None:
        query = self._state.query
        self._clear.setEnabled(query is not None)
        self.card.show_query(query.picture if query else None, query.name if query else "")


def _read(library: Library, picture: Picture) -> Query:
    if isinstance(picture.source, int):
        example = library.examples.of(picture.source)
        name = file_name(example.path) if example.path else ""
        return Query(example, name, to_qimage(example.pixels))
    name = file_name(Path(picture.name))
    example = library.examples.read(picture.source, f"“{name}”")
    return Query(example, name, to_qimage(example.pixels))
