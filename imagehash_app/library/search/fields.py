"""The table of fields. The options, keywords, saved searches and filter bar all follow from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.collections.names import require_collection
from imagehash_app.library.labels.names import Spelling
from imagehash_app.library.paths import ids_under
from imagehash_app.library.search import colours, kinds
from imagehash_app.library.search.conditions import Condition, Is, all_of
from imagehash_app.store import collections, labels, selection
from imagehash_app.store.connections import Connection
from imagehash_app.text import folded

ORIENTATIONS = ("landscape", "portrait", "square")


@dataclass(frozen=True)
class Field:
    """``select`` is SQL on an image and its content, with the value as ``?``, or a function that
    gives image ids. A field without one is applied by the ranking."""

    name: str
    title: str
    help: str
    kind: kinds.Kind
    select: str | Callable[[Connection, Any], np.ndarray] | None
    place: Literal["sidebar", "bar", "more"] = "more"
    """Where the window sets it: the filter bar shows those of "more" only when asked."""
    hint: str = "Any"
    """What its control says while it lets everything pass."""
    ends: str = ""
    """The field whose range it is the upper end of."""
    offers: Callable[[Connection], list[str]] | None = None
    """The values that the library has."""


def _in_folder(db: Connection, folder: Any) -> np.ndarray:
    return selection.in_folders(db, ids_under(db, folder))


def _in_collection(db: Connection, name: str) -> np.ndarray:
    return collections.image_ids(db, require_collection(db, name))


def _with_label(db: Connection, label: str) -> np.ndarray:
    """As the library spells it or, failing that, with other accents."""
    if len(found := selection.with_labels(db, [Spelling(db).of(label)] if label.strip() else [])):
        return found
    alike = [name for name in labels.stored_names(db) if folded(name) == folded(label)]
    return selection.with_labels(db, alike)


_PIXELS = kinds.number("Write a whole number of pixels, from 1 to 999999.", least_typed=1)
_BITS = kinds.number("Write a whole number of bits, as shown under each result.")
_STARS = {5: "5 stars", **{stars: f"{stars}+ stars" for stars in (4, 3, 2, 1)}, 0: "Not rejected"}
_SHAPE = """CASE WHEN width > 1.02 * height THEN 'landscape'
    WHEN height > 1.02 * width THEN 'portrait' ELSE 'square' END"""

_TABLE = (
    Field("collection", "Collection", "In this collection", kinds.TEXT, _in_collection, "sidebar"),
    Field("folder", "Folder", "In this folder or below it", kinds.FOLDER, _in_folder, "sidebar"),
    Field("label", "Label", "With this label", kinds.TEXT, _with_label, "sidebar"),
    Field(
        "name",
        "Part of the file name",
        "With this in the file's name",
        kinds.TEXT,
        "instr(folded(name), folded(?))",
        "bar",
        "File name",
    ),
    Field(
        "camera",
        "Camera",
        "With this in the camera's name",
        kinds.TEXT,
        "instr(folded(camera), folded(?))",
        "bar",
        "Any camera",
        offers=selection.cameras,
    ),
    Field(
        "min_rating",
        "Rating",
        "With at least these stars; 0 leaves out the rejected",
        kinds.one_of(_STARS, "a whole number from 0 to 5"),
        "rating >= ?",
        "bar",
        "Any rating",
    ),
    Field(
        "colour",
        "Colour",
        "With much of this colour",
        kinds.COLOUR,
        colours.ids_with,
        "bar",
        "#rrggbb",
    ),
    Field("since", "From", "From this day on", kinds.day(0), f"{selection.DAY} >= ?"),
    Field("until", "To", "Up to this day", kinds.day(1), f"{selection.DAY} <= ?", ends="since"),
    Field(
        "orientation",
        "Shape",
        "Of this shape",
        kinds.one_of({name: name.capitalize() for name in ORIENTATIONS}),
        f"{_SHAPE} = ?",
    ),
    Field(
        "min_side",
        "Min px",
        "With at least these pixels on the longer side",
        _PIXELS,
        "max(width, height) >= ?",
    ),
    Field(
        "max_side",
        "Max px",
        "With at most these pixels on the longer side",
        _PIXELS,
        "max(width, height) <= ?",
        ends="min_side",
    ),
    Field("max_distance", "Bits", "Within this distance of the query", _BITS, None),
)
FIELDS = {field.name: field for field in _TABLE}
"""Those that narrow a search most cheaply come first."""


def condition_from(keywords: Mapping[str, Any]) -> Condition:
    """A caller's keywords, checked. None is no condition, and a list requires all in it."""
    for unknown in keywords.keys() - FIELDS.keys():
        raise InvalidRequest(f"There is no filter “{unknown}”. Choose from {', '.join(FIELDS)}.")
    condition = all_of(
        *(
            Is(name, _checked(FIELDS[name], value))
            for name, given in keywords.items()
            for value in (given if isinstance(given, list | tuple) else [given])
            if value is not None
        )
    )
    for field in backward_ranges(values := condition.values()):
        ends = values[field.ends], values[field.name]
        raise InvalidRequest("The range from {} to {} runs backwards.".format(*ends))
    return condition


def backward_ranges(values: Mapping[str, Any]) -> list[Field]:
    """The upper ends that are below their lower ones."""
    ends = (field for field in FIELDS.values() if {field.name, field.ends} <= values.keys())
    return [field for field in ends if values[field.ends] > values[field.name]]


def _checked(field: Field, value: Any) -> Any:
    try:
        return field.kind.check(value)
    except InvalidRequest:
        raise
    except ValueError:
        problem = f"The filter “{field.name}” takes {field.kind.wanted}, not {value!r:.80}."
        raise InvalidRequest(problem) from None
