"""Choosing the pictures to search with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog

from imagehash_app.errors import AppError, InvalidRequest
from imagehash_app.gui import marks
from imagehash_app.gui.filters.scope import scope_of
from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.search.drops import held_in_memory
from imagehash_app.gui.search.query_card import QueryCard
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.dialogs import READ_ONLY
from imagehash_app.gui.wording import clock, file_name
from imagehash_app.imaging.formats import DOWNLOADED_PATTERNS, EXTENSIONS, is_video_name
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.conditions import Condition
from imagehash_app.library.search.search import Query


@dataclass(frozen=True)
class Readings:
    """The pictures that could be read, and what kept the others out."""

    pictures: list[Query]
    problem: Exception | None


class QueryController(QObject):
    def __init__(self, state: AppState, menus: Menus, card: QueryCard, settings: QSettings) -> None:
        super().__init__(state)
        self._state, self.card, self._settings = state, card, settings
        add_command(menus.file, "&Open Image…", self.choose_image, QKeySequence.StandardKey.Open)
        self._clear = add_command(menus.search, "C&lear Search", self._step_back, "Esc")
        menus.of_picture.add(self._clear)
        card.well.clicked.connect(self.choose_image)
        card.clear_button.clicked.connect(self.clear_picture)
        state.search_changed.connect(self._show_query)

    def choose_image(self) -> None:
        if pictures := self.ask_for_pictures("Search with Images"):
            self.search_for(*pictures)

    def ask_for_pictures(self, title: str) -> list[OfferedPicture]:
        suffixes = [*sorted(EXTENSIONS), *DOWNLOADED_PATTERNS]
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
        chosen, _ = QFileDialog.getOpenFileNames(
            self.card.window(),
            title,
            str(self._settings.value("folders/query", str(Path.home()))),
            f"Images ({patterns});;All files (*)",
            options=READ_ONLY | QFileDialog.Option.HideNameFilterDetails,
        )
        if chosen:
            self._settings.setValue("folders/query", str(Path(chosen[0]).parent))
        return [OfferedPicture(path, path.name) for path in map(Path, chosen)]

    def search_for(self, *pictures: OfferedPicture, copies: bool | None = None) -> None:
        """The first is the query, and the others are good examples. ``copies`` sets the mode, and
        starts afresh; without it the pictures join any words."""
        if library := self._state.library:
            is_tile = any(isinstance(each.source, int) for each in pictures)
            read = partial(_read_search, library, pictures)
            self._state.reader.ask("query", read, partial(self._adopt, copies, is_tile))
        else:
            self._state.report(InvalidRequest("There is no library open to search in."))

    def clear(self) -> None:
        self._state.reader.drop("query")
        self._state.set_query(None, words="")

    def clear_picture(self) -> None:
        self._state.reader.drop("query")
        self._state.set_query(None)

    def _step_back(self) -> None:
        if self.card.well.part is None:
            self.clear()
        else:
            self.card.well.picked.emit(None)

    def _adopt(self, copies: bool | None, is_tile: bool, readings: Readings) -> None:
        if readings.pictures:
            changes: dict[str, Any] = (
                {} if copies is None else {"wants_copies": copies, "words": ""}
            )
            if is_tile:
                changes["condition"] = self._without_filters()
            self._start(*readings.pictures, **changes)
        if readings.problem:
            self._state.report(readings.problem)

    def _without_filters(self) -> Condition:
        """They served to find the tile, and would now find little else."""
        condition = self._state.search.condition
        kept = scope_of(condition).with_values(max_distance=condition.value("max_distance"))
        if kept != condition:
            news = "The filters were cleared for this search. Back restores them."
            self._state.informed.emit(news)
        return kept

    def _start(self, query: Query, *others: Query, **changes: Any) -> None:
        state, liked = self._state, marks.added((), others, good=True)
        state.set_query(query, marks.without(liked, [query]), **changes)
        if state.overview and not state.overview.status.folders and not state.jobs.pending:
            state.warned.emit("There is nothing to search yet. Choose a folder of photos first.")

    def _show_query(self) -> None:
        query = self._state.search.query
        self._clear.setEnabled(bool(query or self._state.search.words))
        self.card.show_query(query)


def _read_search(library: AppLibrary, pictures: Sequence[OfferedPicture]) -> Readings:
    """Keeps the query's bytes, since its file may be gone when a part of it is wanted."""
    readings = read_pictures(library, pictures)
    for query in readings.pictures[:1]:
        if isinstance(query.source, Path) and query.example.image_id is None:
            readings.pictures[0] = replace(query, source=held_in_memory(query.source))
    return readings


def read_pictures(library: AppLibrary, pictures: Sequence[OfferedPicture]) -> Readings:
    """One bad file among several does not spoil the search."""
    read: list[Query] = []
    problems: list[AppError] = []
    try:
        marks.check_count(len(pictures))
    except InvalidRequest as error:
        return Readings([], error)
    for picture in pictures:
        try:
            read.append(_read(library, picture))
        except AppError as error:
            problems.append(error)
    if len(problems) > 1:
        summary = f"{len(problems)} of the {len(pictures)} pictures were left out. {problems[0]}"
        return Readings(read, InvalidRequest(summary))
    return Readings(read, problems[0] if problems else None)


def _read(library: AppLibrary, picture: OfferedPicture) -> Query:
    if isinstance(picture.source, int):
        return _read_indexed(library, picture.source, picture.time)
    name = file_name(Path(picture.name))
    if is_video_name(name) and not library.status().videos:
        raise InvalidRequest(
            f"“{name}” is a video. Choose File > Look Inside > Index Videos first, "
            "or search with a screenshot."
        )
    example = library.examples.read(picture.source, f"“{name}”")
    return Query(example, name, picture.source)


def _read_indexed(library: AppLibrary, image_id: int, time: float | None) -> Query:
    info, example = library.images.one(image_id, time), library.examples.of_frame(image_id, time)
    name = file_name(info.path) + ("" if info.time is None else f" at {clock(info.time)}")
    return Query(example, name)
