"""Back and Forward, and the trail of searches that they walk through."""

from dataclasses import dataclass, field, replace
from functools import partial

from PIL import Image
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.grid.grid import Grid
from imagehash_app.gui.grid.header import Header
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.search import Query, Search

BACK, FORWARD = -1, 1
_MOUSE_BUTTONS = {Qt.MouseButton.BackButton: BACK, Qt.MouseButton.ForwardButton: FORWARD}
MOST_STEPS = 100
MOST_BYTES = 200 * 2**20
"""For the steps' pictures. One pasted photo can take a third of it."""
_JUMPS = {"picture", "copies", "by", "folder", "label", "place", "person"}


class History(QObject):
    def __init__(self, state: AppState, menus: Menus, grid: Grid, header: Header) -> None:
        super().__init__(state)
        self._state, self._grid = state, grid
        self._trail = Trail(self._state.search)
        self._is_restoring = False
        self._awaited: Step | None = None
        """A copy of the step whose place to return to, when its images arrive."""
        menu = menus.view
        menu.addSeparator()
        self._commands = {
            BACK: add_command(menu, "&Back", partial(self.go, BACK), "Alt+Left"),
            FORWARD: add_command(menu, "For&ward", partial(self.go, FORWARD), "Alt+Right"),
        }
        menus.of_grid.add(*self._commands.values())
        for direction, tool in ((BACK, header.back_button), (FORWARD, header.forward_button)):
            tool.clicked.connect(self._commands[direction].trigger)
            self._commands[direction].enabledChanged.connect(tool.setEnabled)
        self._state.library_changed.connect(self._forget)
        self._state.search_changed.connect(self._record)
        self._state.results_changed.connect(self._return_to_tile)
        self._grid.current_changed.connect(self._note_tile)
        self._grid.verticalScrollBar().valueChanged.connect(self._note_place)
        grid.window().installEventFilter(self)
        self._enable()

    def go(self, direction: int) -> None:
        if not self._commands[direction].isEnabled():
            return
        step = self._trail.move(direction)
        self._awaited = replace(step)
        self._is_restoring = True
        self._state.restore(step.search)
        self._is_restoring = False
        step.search = self._state.search  # Its folder or label may have gone since.
        self._enable()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QWidget) and event.type() == QEvent.Type.Show:
            # The native window sees a click before any widget can take it for its own.
            watched.windowHandle().installEventFilter(self)
        if not isinstance(event, QMouseEvent) or event.button() not in _MOUSE_BUTTONS:
            return False
        if event.type() == QEvent.Type.MouseButtonPress:
            self.go(_MOUSE_BUTTONS[event.button()])
        return True

    def _record(self) -> None:
        if not self._is_restoring:
            self._awaited = self._trail.last_browsing(self._state.search)
            self._trail.record(self._state.search)
            self._enable()

    def _forget(self) -> None:
        self._trail = Trail(self._state.search)

    def _note_tile(self) -> None:
        if (image_id := self._grid.current_id()) is not None:
            self._trail.current.image_id = image_id

    def _note_place(self) -> None:
        self._trail.current.top_id = self._grid.first_visible_id() if self._grid.count() else None

    def _return_to_tile(self) -> None:
        if (step := self._awaited) and len(self._state.results.ids):
            self._awaited = None
            if self._grid.has_selection() and not self._state.is_ranking:
                return  # The search was left for an image's day.
            if step.image_id is not None:
                self._grid.select_id(step.image_id)
            self._grid.scroll_to_id(step.top_id or int(self._grid.ids()[0]))

    def _enable(self) -> None:
        for direction, command in self._commands.items():
            command.setEnabled(self._trail.can_move(direction))


@dataclass
class Step:
    search: Search
    adjusted: set[str] = field(default_factory=set)
    """What the step changed. A further change to the same things replaces the step."""
    image_id: int | None = None
    """The tile that the user was last on."""
    top_id: int | None = None
    """The first in view, unless the grid was at its very top."""


class Trail:
    def __init__(self, start: Search) -> None:
        self._steps = [Step(start)]
        self._place = 0

    @property
    def current(self) -> Step:
        return self._steps[self._place]

    def can_move(self, direction: int) -> bool:
        return 0 <= self._place + direction < len(self._steps)

    def move(self, direction: int) -> Step:
        self._place += direction
        self.current.adjusted = set()
        return self.current

    def last_browsing(self, search: Search) -> Step | None:
        """Clearing a search leads back to where the user was before it."""
        is_cleared = (self.current.search.query or self.current.search.words) and not (
            search.query or search.words
        )
        earlier = reversed(self._steps[: self._place] if is_cleared else [])
        wanted = _aspects(search) | {"copies": None}
        return next(
            (replace(s) for s in earlier if _aspects(s.search) | {"copies": None} == wanted), None
        )

    def record(self, search: Search) -> None:
        """A run of adjustments to one thing, such as typing a name, makes one step. Words that
        do not continue the last are another search."""
        if search == self.current.search:
            return
        before, after = _aspects(self.current.search), _aspects(search)
        changed = {name for name in after if after[name] != before[name]}
        is_adjustment = not changed & _JUMPS and all(after[name] is not None for name in changed)
        types_on = search.words.startswith(self.current.search.words)
        amends = is_adjustment and changed == self.current.adjusted and types_on
        del self._steps[self._place + (not amends) :]
        self._steps.append(Step(search, changed if is_adjustment else set()))
        del self._steps[:-MOST_STEPS]
        while len(self._steps) > 2 and _bytes_held(self._steps) > MOST_BYTES:
            del self._steps[0]
        self._place = len(self._steps) - 1


def _aspects(search: Search) -> dict[str, object]:
    query = search.query
    return {name: search.condition.value(name) for name in FIELDS} | {
        "picture": query and query.whole,
        "part": query if query and query.cut_from else None,
        "marks": search.marks or None,
        "words": search.words or None,
        "by": query and search.by,
        "order": (search.by_date, search.order),
        "copies": search.wants_copies,
    }


def _bytes_held(steps: list[Step]) -> int:
    """Steps share pictures, and each counts once."""
    queries = {step.search.query for step in steps if step.search.query}
    queries |= {query.cut_from for query in queries if query.cut_from}
    queries |= {mark.query for step in steps for mark in step.search.marks}
    return sum(map(_size, queries))


def _size(query: Query) -> int:
    size = _pixel_bytes(query.example.pixels)
    if query.cut_from:  # The rest is the whole's.
        return size
    if isinstance(query.source, Image.Image):
        size += _pixel_bytes(query.source)
    elif isinstance(query.source, bytes):
        size += len(query.source)
    return size


def _pixel_bytes(image: Image.Image) -> int:
    return image.width * image.height * 4
