"""The names that photo managers put on pictures, and the faces that they put them on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from imagehash_app.imaging.metadata import xmp
from imagehash_app.imaging.metadata.record import Record
from imagehash_app.imaging.metadata.shots import numbers
from imagehash_app.text import tidied

MAX_PEOPLE, LONGEST_NAME = 200, 200

_REGIONS = ("Regions", "RegionInfo")
_NAME_LISTS = (
    "http://iptc.org/std/Iptc4xmpExt/2008-02-29/ PersonInImage",
    "http://ns.iview-multimedia.com/mediapro/1.0/ People",
    "http://ns.microsoft.com/expressionmedia/1.0/ People",
)
_NOBODY = {"unknown", "ignored", "unconfirmed", "ffffffffffffffff"}


@dataclass(frozen=True)
class Named:
    """``box`` is the centre, width and height of the face, in fractions of the picture."""

    name: str
    box: tuple[float, ...] | None = None
    is_upright: bool = True
    """Otherwise the box lies on the pixels as they are stored, before EXIF turns them."""

    def upright(self, orientation: int) -> "Named":
        if self.is_upright or self.box is None:
            return self
        x, y, width, height = self.box
        if orientation in (5, 6, 7, 8):
            x, y, width, height = y, x, height, width
        x = 1 - x if orientation in (2, 3, 6, 7) else x
        y = 1 - y if orientation in (3, 4, 7, 8) else y
        return replace(self, box=(x, y, width, height), is_upright=True)


def people_in(record: Record) -> tuple[Named, ...]:
    """Each name once, with the Metadata Working Group's region if it has several."""
    holders = (each for each in record.properties if _word(each.name) in _REGIONS)
    found = [named for each in holders for named in _regions(each.element)]
    found.sort(key=lambda named: named.is_upright)
    found += map(Named, xmp.values(record.properties, _NAME_LISTS))
    by_name: dict[str, Named] = {}
    for named in found:
        name = tidied(named.name)
        if 0 < len(name) <= LONGEST_NAME and name.lower() not in _NOBODY:
            by_name.setdefault(name, replace(named, name=name))
    return tuple(by_name.values())[:MAX_PEOPLE]


def _regions(holder: Element) -> Iterator[Named]:
    for item in (each for each in holder.iter() if _word(each.tag) == "li"):
        said = {_word(name): text for name, text in reversed(xmp.fields(item))}
        if name := said.get("PersonDisplayName"):  # Microsoft's, from the upright top left corner.
            box = _box(said.get("Rectangle", "").split(","))
            yield Named(name, box and (box[0] + box[2] / 2, box[1] + box[3] / 2, *box[2:]))
        elif said.get("Name") and said.get("Type", "Face") == "Face":
            yield Named(said["Name"], _box([said.get(key, "") for key in "xywh"]), False)


def _box(texts: list[str]) -> tuple[float, ...] | None:
    box = tuple(numbers(texts))
    return box if len(box) == 4 and all(0 <= each <= 1 for each in box) and all(box[2:]) else None


def _word(name: str) -> str:
    return name.rpartition(" ")[2]
