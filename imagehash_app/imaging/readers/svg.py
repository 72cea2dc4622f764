"""SVG and SVGZ, drawn by resvg.

It has no network code and runs no scripts, but it would open a linked picture. So it is given a
copy of the drawing without links.
"""

import gzip
import math
import os
import re
from importlib.util import find_spec
from io import BytesIO
from typing import Any, BinaryIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PIL.PngImagePlugin import PngImageFile

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.readers.base import NOT_AN_IMAGE, DecodeRequest, Frame

_NAMESPACE = "http://www.w3.org/2000/svg"
_MOST_BYTES = 64 << 20
_SMALLEST_SIDE, _LARGEST_SIDE = 384, 2048
_LARGEST_STATED_SIDE = 1_000_000
_EMBEDDED = re.compile(r"\s*data:[^,#]*,", re.IGNORECASE)
_OWN_PART = re.compile(r"\s*#[^/\\]*")
_LENGTH = re.compile(r"\s*(\+?[\d.]+(?:e[-+]?\d+)?)([a-z]*)\s*", re.IGNORECASE)
_DPI = 96
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": _DPI, "cm": _DPI / 2.54, "mm": _DPI / 25.4}

Size = tuple[float, float]


def read(file: BinaryIO, request: DecodeRequest) -> Frame:
    from resvg_py import svg_to_bytes

    root = _parsed(file)
    _drop_links(root)
    side = min(max(request.least_side, _SMALLEST_SIDE), _LARGEST_SIDE)
    if size := _stated_size(root):
        _resize(root, size, _fitted(size, side))
    drawn = svg_to_bytes(
        ElementTree.tostring(root, "unicode"),
        width=side,
        height=side,
        dpi=_DPI,
        resources_dir=os.devnull,  # A reference that leads nowhere is tried as a name in there.
        **_fonts(root),
    )
    image = PngImageFile(BytesIO(drawn))
    image.load()
    size = size or _fitted(image.size, _SMALLEST_SIDE)
    return Frame(image, _fitted(size, min(max(size), _LARGEST_STATED_SIDE)), 1, "SVG")


def _parsed(file: BinaryIO) -> Element:
    """The parser loads no external entity, and limits how far internal ones may swell."""
    is_packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    text = (gzip.GzipFile(fileobj=file, mode="rb") if is_packed else file).read(_MOST_BYTES + 1)
    elements = ElementTree.iterparse(BytesIO(_as_xml(text.lstrip())), events=["start"])
    try:
        _, root = next(elements)
    except ElementTree.ParseError as error:
        raise UnreadableImage(NOT_AN_IMAGE) from error
    if _local(root.tag) != "svg":  # Such as the error page that a download left.
        raise UnreadableImage(NOT_AN_IMAGE)
    if len(text) > _MOST_BYTES:
        raise UnreadableImage(f"The drawing is larger than the limit of {_MOST_BYTES >> 20} MB.")
    for _ in elements:
        pass
    if root.tag == "svg":  # Copied out of a web page, where the namespace is implied.
        root.set("xmlns", _NAMESPACE)
    return root


def _as_xml(text: bytes) -> bytes:
    """A drawing that was copied out of a web page relies on what HTML declares for it."""
    if not text.startswith(b"<svg"):
        return text
    if b"xmlns:xlink" not in text:
        text = text.replace(b"<svg", b'<svg xmlns:xlink="http://www.w3.org/1999/xlink"', 1)
    return text.replace(b"&nbsp;", b"&#160;")


def _drop_links(root: Element) -> None:
    for element in root.iter():
        for name, target in list(element.attrib.items()):
            if _local(name) == "href" and not _is_inside(element, target):
                del element.attrib[name]


def _is_inside(element: Element, target: str) -> bool:
    is_own_part = _local(element.tag) != "image" and _OWN_PART.fullmatch(target)
    return bool(is_own_part or _EMBEDDED.match(target))


def _stated_size(root: Element) -> Size | None:
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    if width and height:
        return width, height
    if (box := _view_box(root)) is None:
        return None
    scale = width / box[0] or height / box[1] or 1
    return box[0] * scale, box[1] * scale


def _view_box(root: Element) -> Size | None:
    sides = [_length(number) for number in root.get("viewBox", "").replace(",", " ").split()[2:]]
    return (sides[0], sides[1]) if len(sides) == 2 and all(sides) else None


def _length(text: str) -> float:
    """In pixels, or 0 if it is relative or missing."""
    found = _LENGTH.fullmatch(text)
    pixels = float(found[1]) * _PIXELS.get(found[2].lower(), 0) if found else 0
    return pixels if math.isfinite(pixels) else 0


def _resize(root: Element, stated: Size, wanted: tuple[int, int]) -> None:
    """resvg rounds the stated size before it scales, which would distort a small drawing."""
    root.attrib.setdefault("viewBox", f"0 0 {stated[0]} {stated[1]}")
    root.attrib.update(width=str(wanted[0]), height=str(wanted[1]))
    if (box := _view_box(root)) and _fitted(box, max(wanted)) == wanted:
        root.set("preserveAspectRatio", "none")  # Or a fraction of a pixel stays bare at the rim.


def _fitted(size: Size, side: float) -> tuple[int, int]:
    width, height = (max(1, round(each * side / max(size))) for each in size)
    return width, height


def _fonts(root: Element) -> dict[str, Any]:
    """Text in a font that is not installed would vanish. Matplotlib brings DejaVu everywhere."""
    has_text = any(_local(element.tag) in ("text", "image") for element in root.iter())
    matplotlib = find_spec("matplotlib") if has_text else None
    if not (matplotlib and matplotlib.origin):
        return {"skip_system_fonts": not has_text}
    return {
        "font_dirs": [os.path.join(os.path.dirname(matplotlib.origin), "mpl-data", "fonts", "ttf")],
        "serif_family": "DejaVu Serif",
        "monospace_family": "DejaVu Sans Mono",
        **{
            f"{kind}_family": "DejaVu Sans" for kind in ("font", "sans_serif", "cursive", "fantasy")
        },
    }


def _local(name: str) -> str:
    return name.rpartition("}")[2]
