"""The table of fields. The options, keywords, saved searches and filter bar all follow from it."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.search import by_flaws, by_text, colours, kinds, outliers, selectors
from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.library.search.conditions import Condition, Is, all_of
from imagehash_app.library.search.kinds import TEXT
from imagehash_app.library.search.periods import Period

ORIENTATIONS = ("landscape", "portrait", "square")


class Field(NamedTuple):
    """``select`` is SQL on an image and its content, with the value as ``?``, or a function that
    gives a mask. A field without one is applied by the ranking."""

    name: str
    title: str
    help: str
    kind: kinds.Kind
    select: str | Callable[[Catalogue, Any], np.ndarray] | None
    names: Callable[[Catalogue], Iterable[selectors.Name]] | None = None
    """The words by which a sentence can say the values that the library has."""
    place: Literal["sentence", "sidebar", "bar", "more"] = "sentence"
    """Where else the window sets it. The filter bar shows those of "more" only when asked."""
    hint: str = "Any"
    """What its control says while it lets everything pass."""
    ends: str = ""
    """The field whose range it is the upper end of."""
    follows_a_pass: bool = False


def _since(catalogue: Catalogue, day: date) -> np.ndarray:
    return selectors.in_period(catalogue, Period(first=day))


def _until(catalogue: Catalogue, day: date) -> np.ndarray:
    return selectors.in_period(catalogue, Period(last=day))


def _flaw(name: str, title: str, help: str) -> Field:
    return Field(name, title, help, kinds.FLAG, partial(by_flaws.having, name), follows_a_pass=True)


_PIXELS = kinds.number("Write a whole number of pixels, from 1 to 999999.", least_typed=1)
_BITS = kinds.number("Write a whole number of bits, as shown under each result.")
_STARS = {5: "5 stars", **{stars: f"{stars}+ stars" for stars in (4, 3, 2, 1)}, 0: "Not rejected"}
_SHAPE = """CASE WHEN width > 1.02 * height THEN 'landscape'
    WHEN height > 1.02 * width THEN 'portrait' ELSE 'square' END"""

_KINDS = kinds.one_of({kind: kind.capitalize() for kind in selectors.KINDS} | {"raw": "RAW"})
_SHAPES = kinds.one_of({name: name.capitalize() for name in ORIENTATIONS})
_RATING = kinds.one_of(_STARS, "a whole number from 0 to 5")
_SIDE = "max(width, height)"

# fmt: off
_TABLE = (
    Field("person", "Person", "With this person", TEXT,
          selectors.with_person, selectors.person_names),
    Field("place", "Place", "In this town, region or country", TEXT,
          selectors.at_place, selectors.place_names),
    Field("collection", "Collection", "In this collection", TEXT,
          selectors.in_collection, selectors.collection_names, "sidebar"),
    Field("label", "Label", "With this label", TEXT,
          selectors.with_label, selectors.label_names, "sidebar"),
    Field("album", "Folder", "In or below any folder of this name", TEXT,
          selectors.in_album, selectors.album_names),
    Field("folder", "Folder", "In this folder or below it", kinds.FOLDER,
          selectors.in_folder, place="sidebar"),
    Field("date", "Date", "Taken in this period", kinds.PERIOD, selectors.in_period),
    Field("kind", "Kind", "Of this kind", _KINDS, selectors.of_kind),
    Field("favourite", "Favourite", "That are favourites", kinds.FLAG,
          selectors.favourites, place="sidebar"),
    Field("hidden", "Hidden", "That are hidden, and otherwise left out", kinds.FLAG,
          selectors.hidden, place="sidebar"),
    _flaw("blurry", "Blurry", "In which nothing is sharp"),
    _flaw("dark", "Dark", "That are dark all over"),
    _flaw("washed_out", "Washed out", "That are pale all over"),
    _flaw("blank", "Blank", "That show nothing"),
    Field("outlier", "Outlier", "That are unlike the rest of a label of theirs", kinds.FLAG,
          outliers.unlike_their_label, follows_a_pass=True),
    Field("words", "Words", "With these words in a name, folder, label or caption", TEXT,
          Catalogue.named),
    Field("says", "Text", "With these words in the picture itself", TEXT,
          by_text.that_say, follows_a_pass=True),
    Field("name", "File name", "With this in the file's name", TEXT,
          "instr(folded(name), folded(?))", place="bar", hint="File name"),
    Field("camera", "Camera", "With this in the camera's name", TEXT,
          selectors.by_camera, selectors.camera_names),
    Field("min_rating", "Rating", "With at least these stars; 0 leaves out the rejected", _RATING,
          selectors.with_stars, place="bar", hint="Any rating"),
    Field("orientation", "Shape", "Of this shape", _SHAPES,
          f"{_SHAPE} = ?", place="bar", hint="Any shape"),
    Field("colour", "Colour", "With much of this colour", kinds.COLOUR,
          colours.with_colour, place="bar", hint="#rrggbb"),
    Field("since", "From", "From this day on", kinds.day(0), _since),
    Field("until", "To", "Up to this day", kinds.day(1), _until, ends="since"),
    Field("min_side", "Least pixels", "With at least these pixels on the longer side", _PIXELS,
          f"{_SIDE} >= ?", place="more"),
    Field("max_side", "Most pixels", "With at most these pixels on the longer side", _PIXELS,
          f"{_SIDE} <= ?", place="more", ends="min_side"),
    Field("max_distance", "Distance", "Within this distance of the query", _BITS,
          None, place="more"),
)
# fmt: on
FIELDS = {field.name: field for field in _TABLE}
"""Where a word has several readings, the first field's is the one that is shown."""


def condition_from(keywords: Mapping[str, Any]) -> Condition:
    """A caller's keywords, checked. None is no condition, and a list requires all in it."""
    for unknown in keywords.keys() - FIELDS.keys():
        raise InvalidRequest(f"There is no filter “{unknown}”. Choose from {', '.join(FIELDS)}.")
    condition = all_of(
        *(
            Is(name, _checked(FIELDS[name], value))
            for name, given in keywords.items()
            for value in (given if isinstance(given, list | tuple) else [given])
            if value is not None and not (value is False and FIELDS[name].kind is kinds.FLAG)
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
