"""The properties in an XMP packet, and the keywords among them.

The parser gets the packet's bytes, and tells UTF-8, UTF-16 and a declared encoding apart.
"""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import NamedTuple, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_LISTS = {f"{_RDF} {kind}" for kind in ("Bag", "Seq", "Alt")}
_ACDSEE = "http://ns.acdsee.com/iptc/1.0/"
_FLAT = "http://purl.org/dc/elements/1.1/ subject"
_SEPARATORS = {
    "http://ns.adobe.com/lightroom/1.0/ hierarchicalSubject": "|",
    "http://www.digikam.org/ns/1.0/ TagsList": "/",
    "http://ns.microsoft.com/photo/1.0/ LastKeywordXMP": "/",
    "http://ns.microsoft.com/photo/1.0 LastKeywordXMP": "/",
    "http://ns.iview-multimedia.com/mediapro/1.0/ CatalogSets": "|",
    "http://ns.microsoft.com/expressionmedia/1.0/ CatalogSets": "|",
    f"{_ACDSEE} keywords": "|",
    f"{_ACDSEE} categories": "|",
}
CAPTIONS = (
    "http://purl.org/dc/elements/1.1/ title",
    "http://purl.org/dc/elements/1.1/ description",
    "http://ns.adobe.com/photoshop/1.0/ Headline",
    f"{_ACDSEE} caption",
    f"{_ACDSEE} notes",
)
TAKEN = (
    "http://ns.adobe.com/exif/1.0/ DateTimeOriginal",
    "http://ns.adobe.com/photoshop/1.0/ DateCreated",
)
DIGITISED = (
    "http://ns.adobe.com/exif/1.0/ DateTimeDigitized",
    "http://ns.adobe.com/xap/1.0/ CreateDate",
)
RATING = ("http://ns.adobe.com/xap/1.0/ Rating", f"{_ACDSEE} rating")
PERCENT = ("http://ns.microsoft.com/photo/1.0/ Rating", "http://ns.microsoft.com/photo/1.0 Rating")
LENS = ("http://cipa.jp/exif/1.0/ LensModel", "http://ns.adobe.com/exif/1.0/aux/ Lens")
SHUTTER = ("http://ns.adobe.com/exif/1.0/ ExposureTime",)
APERTURE = ("http://ns.adobe.com/exif/1.0/ FNumber",)
ISO = (
    "http://ns.adobe.com/exif/1.0/ ISOSpeedRatings",
    "http://cipa.jp/exif/1.0/ PhotographicSensitivity",
)
FOCAL_LENGTH = ("http://ns.adobe.com/exif/1.0/ FocalLength",)
_PHOTOSHOP, _CORE = (
    "http://ns.adobe.com/photoshop/1.0/",
    "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
)
PLACE = (
    f"{_PHOTOSHOP} City",
    f"{_PHOTOSHOP} State",
    f"{_PHOTOSHOP} Country",
    f"{_CORE} CountryCode",
    f"{_CORE} Location",
)
LOCATIONS = tuple(
    f"http://iptc.org/std/Iptc4xmpExt/2008-02-29/ Location{each}" for each in ("Created", "Shown")
)
# darktable and digiKam keep formats, exports, picks and colours as tags under these.
_AUTOMATIC = re.compile(r"darktable\||ansel\||_Digikam_Internal_Tags_")
_FAULTS = (expat.ExpatError, ValueError, LookupError)
_SYNTAX = re.compile(r"(^| )(lang|parseType|about|datatype)$")

Item = tuple[str, str]
"""A property's name, which is its namespace, a blank and a word, and one of its texts."""


class Property(NamedTuple):
    """One of the picture's own. Those inside it may describe others, such as a pasted photo."""

    name: str
    element: Element

    def items(self) -> list[Element]:
        """The members of its list, or else its one value."""
        lists = [child for child in self.element if child.tag in _LISTS]
        return [item for each in lists for item in each] if lists else [self.element]

    def texts(self) -> list[str]:
        return [text for item in self.items() if (text := (item.text or "").strip())]


def properties(packet: bytes) -> tuple[list[Property], bool]:
    """Those that came before any fault, and whether that is all of them."""
    packet, tree, parser = _trimmed(packet), TreeBuilder(), _parser()
    root = tree.start("packet", {})
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.CharacterDataHandler = tree.data
    try:
        parser.Parse(packet, True)
        is_whole = True
    except _FAULTS:  # Some writers leave padding after the packet, which does no harm.
        at = parser.ErrorByteIndex  # In UTF-16, ASCII letters have zeros between them.
        before, rest = (part.replace(b"\0", b"") for part in (packet[:at], packet[at:]))
        is_whole = bool(re.search(rb"</[\w:]*RDF\s*>", before)) and b"RDF" not in rest
    graphs = [each for top in root for each in (top, *top) if each.tag == f"{_RDF} RDF"]
    found = [held for graph in graphs for description in graph for held in _held_by(description)]
    return found, is_whole and bool(graphs)


def _held_by(description: Element) -> Iterator[Property]:
    for name, text in description.attrib.items():
        if not _SYNTAX.search(name):
            (element := Element(name)).text = text
            yield Property(name, element)
    yield from (Property(each.tag, each) for each in description)


def fields(item: Element) -> list[Item]:
    """Every text in a value, however deep and whether it is written as an attribute or not."""
    found = []
    for part in item.iter():
        found += [(key, text) for key, text in part.attrib.items() if not _SYNTAX.search(key)]
        found.append(("" if part is item else part.tag, part.text or ""))
    return [(name, text.strip()) for name, text in found if text.strip()]


def _trimmed(packet: bytes) -> bytes:
    """No blank may precede a declaration. Stripping bytes from UTF-16 would split a character."""
    return packet if b"\0" in packet[:2] else packet.lstrip()


def _parser() -> expat.XMLParserType:
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse
    return parser


def _refuse(*declaration: object) -> NoReturn:
    raise ValueError("XMP has no document type, whose entities could expand without end.")


def values(found: list[Property], names: Iterable[str]) -> list[str]:
    """In the order of the names."""
    return [text for name in names for each in found if each.name == name for text in each.texts()]


def is_automatic(keyword: str) -> bool:
    """Whether a program put it there for its own use."""
    return bool(_AUTOMATIC.match(keyword))


def keywords(held: list[Property]) -> list[str]:
    """The flat keywords, and the last name of each hierarchical one."""
    found = _keyword_items(held)
    tags = [(name, text) for name, text in found if not is_automatic(text)]
    # darktable also lists each level of its own tags among the flat ones.
    unwanted = _levels(found, automatic=True) - _levels(found, automatic=False)
    flat = [text for name, text in tags if name == _FLAT and text not in unwanted]
    # A keyword such as "AC/DC" is one name, which the flat list shows.
    whole = set(flat)
    paths = [(text, _SEPARATORS[name]) for name, text in tags if name in _SEPARATORS]
    return flat + [_leaf(path, separator, whole) for path, separator in paths]


def parents(held: list[Property]) -> list[str]:
    """The names above the hierarchical keywords."""
    paths = [
        item for item in _keyword_items(held) if item[0] != _FLAT and not is_automatic(item[1])
    ]
    return [level for name, text in paths for level in text.split(_SEPARATORS[name])[:-1]]


def has_emptied_keywords(held: list[Property]) -> bool:
    """Whether it has the list, with nothing in it."""
    return any(each.name == _FLAT for each in held) and not _keyword_items(held)


def _keyword_items(held: list[Property]) -> list[Item]:
    lists = (each for each in held if each.name == _FLAT or each.name in _SEPARATORS)
    texts = ((each.name, text) for each in lists for text in each.texts())
    return [(name, path) for name, text in texts for path in _paths_in(text)]


def _paths_in(text: str) -> Iterator[str]:
    """ACDSee writes its categories as one text of nested tags."""
    if not text.startswith("<Categories>"):
        yield text
        return
    path: list[str] = []
    for assigned, name in re.findall(r'<Category Assigned="(\d)">([^<]*)|</Category>', text):
        path = [*path[-32:], unescape(name)] if assigned else path[:-1]
        if assigned == "1":
            yield "|".join(path)


def _levels(found: list[Item], automatic: bool) -> set[str]:
    paths = (
        item for item in found if item[0] in _SEPARATORS and is_automatic(item[1]) == automatic
    )
    return {level for name, text in paths for level in text.split(_SEPARATORS[name])}


def _leaf(path: str, separator: str, whole: set[str]) -> str:
    names = path.strip(separator).rsplit(separator, 3)
    endings = (separator.join(names[first:]) for first in range(len(names)))
    return next((ending for ending in endings if ending in whole), names[-1])
