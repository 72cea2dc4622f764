"""The searches that Back and Forward walk through."""

from dataclasses import asdict, dataclass, field

from PIL import Image

from imagehash_app.gui.marks import Marks, Query
from imagehash_app.records import Filters

MOST_STEPS = 100
MOST_BYTES = 200 * 2**20
"""For the steps' pictures. One pasted photo can take a third of it."""
_JUMPS = {"picture", "copies", "folder", "label"}


@dataclass(frozen=True)
class Request:
    """All that decides what the grid shows."""

    query: Query | None
    marks: Marks
    wants_copies: bool
    filters: Filters


@dataclass
class Step:
    request: Request
    adjusted: set[str] = field(default_factory=set)
    """What the step changed, for as long as more of the same would amend it."""
    image_id: int | None = None
    """The tile that the user was last on."""


class Trail:
    def __init__(self, start: Request) -> None:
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

    def record(self, request: Request) -> None:
        """A run of adjustments to one thing, such as typing a name, makes one step."""
        if request == self.current.request:
            return
        before, after = _aspects(self.current.request), _aspects(request)
        changed = {name for name in after if after[name] != before[name]}
        is_adjustment = not changed & _JUMPS and all(after[name] is not None for name in changed)
        amends = is_adjustment and changed == self.current.adjusted
        del self._steps[self._place + (not amends) :]
        self._steps.append(Step(request, changed if is_adjustment else set()))
        del self._steps[:-MOST_STEPS]
        while len(self._steps) > 2 and _bytes_held(self._steps) > MOST_BYTES:
            del self._steps[0]
        self._place = len(self._steps) - 1


def _aspects(request: Request) -> dict[str, object]:
    query = request.query
    return {
        "picture": query and (query.cut_from or query),
        "part": query if query and query.cut_from else None,
        "marks": request.marks or None,
        "copies": request.wants_copies,
        **asdict(request.filters),
    }


def _bytes_held(steps: list[Step]) -> int:
    """Steps share pictures, and each counts once."""
    queries = {step.request.query for step in steps if step.request.query}
    queries |= {query.cut_from for query in queries if query.cut_from}
    queries |= {mark.query for step in steps for mark in step.request.marks}
    return sum(map(_size, queries))


def _size(query: Query) -> int:
    size = _pixel_bytes(query.example.pixels)
    if query.cut_from:  # The rest is the whole's.
        return size
    if isinstance(query.source, Image.Image):
        size += _pixel_bytes(query.source)
    elif isinstance(query.source, bytes):
        size += len(query.source)
    return size + query.picture.sizeInBytes()


def _pixel_bytes(image: Image.Image) -> int:
    return image.width * image.height * 4
