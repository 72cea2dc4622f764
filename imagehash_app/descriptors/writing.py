"""Reads the text in a picture with PP-OCRv6: one network finds the lines, another reads each.

Points are complex numbers. docs/reference/text.md has the method.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from imagehash_app.descriptors.neural.pretrained import PublishedFile
from imagehash_app.descriptors.neural.published import graph_of, published_model, session_for
from imagehash_app.descriptors.neural.runtime import Lazy
from imagehash_app.records import Line

FINDER = published_model(
    "PP-OCRv6 detection",
    "PaddlePaddle/PP-OCRv6_small_det_onnx",
    "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
    "--read-text",
    PublishedFile(
        "inference.onnx",
        9_880_512,
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    ),
)
READER = published_model(
    "PP-OCRv6 recognition",
    "PaddlePaddle/PP-OCRv6_small_rec_onnx",
    "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
    "--read-text",
    PublishedFile(
        "inference.onnx",
        21_159_378,
        "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    ),
    PublishedFile(
        "inference.yml", 150_579, "ab078671bb49f06228eadccd34f1bb501e157f7a047095ffb943ba81512c77d1"
    ),
)
VERSION = "pp-ocrv6-small/1"

GLANCE_SIDE = 800
"""A camera's JPEG gives this at a quarter of its size, which is cheap to decode."""
_GLANCE_PIXELS, _PHOTO_PIXELS, _PAGE_PIXELS, _MOST_PIXELS = 115e3, 1e6, 2.1e6, 9e6
_TILE_PIXELS, _OVERLAP = 0.5e6, 64
_LONG = 2.4
"""A picture of a longer shape gets more pixels, in proportion."""
_SPOT, _MOST_SPOTS, _SQUARE, _PRINT = (128, 64), 4, 48, 3
_FAINT_INK, _INK, _LIKELY_INK, _GROWTH = 0.03, 0.3, 0.5, 1.6
_SMALL_LINE, _CLEAR_LINE = 14, 24
_LINE_HEIGHT, _WIDEST_LINE, _MOST_LINES = 48, 4800, 1000
_LEGIBLE, _SURE, _VERY_SURE = 0.7, 0.65, 0.85
_HAN = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_LIKE_CYRILLIC = re.compile(r"[ABCEHKMOPTXYabcekmnoprtuwxy\W\d]+")
_NUMBER = re.compile(r"\d[\d.,:/-]+\d")

Enlarge = Callable[[int], Image.Image]


class _Box(NamedTuple):
    """``along`` runs with the writing for its whole length, and ``down`` for its height."""

    centre: complex
    along: complex
    down: complex

    @property
    def corners(self) -> np.ndarray:
        """Clockwise, from the top of the first letter."""
        steps = np.array([-1, 1, 1, -1]) * self.along + np.array([-1, -1, 1, 1]) * self.down
        return self.centre + steps / 2

    @property
    def is_upright(self) -> bool:
        return abs(self.along.imag) > abs(self.along.real)

    def turned(self) -> "_Box":
        return _Box(self.centre, -self.along, -self.down)


class _Reading(NamedTuple):
    box: _Box
    text: str
    chances: np.ndarray
    """Of each character."""

    @property
    def sureness(self) -> float:
        return float(self.chances.mean()) if self.text.strip() else 0

    @property
    def has_holes(self) -> bool:
        """Of Cyrillic the reader gives the spaces and a few letters, and of Korean a few Chinese
        characters. Either way they are too few for the line's length."""
        letters = len(self.text.replace(" ", "")) * abs(self.box.down) / abs(self.box.along)
        if _HAN.search(self.text):
            return letters < 0.85
        return letters < 1.2 and "  " in f" {self.text} " and " " in self.text


def read_text(small: Image.Image, enlarged: Enlarge) -> list[Line]:
    """In reading order. ``enlarged`` gives the picture with up to that longest side, and is not
    called for most photos."""
    is_page = _is_flat(small)
    if not is_page and not _hints_at_text(small, enlarged):
        return []
    pixels = _PAGE_PIXELS if is_page else _PHOTO_PIXELS
    picture = enlarged(_side_for(small, 3 * pixels))
    side = min(_side_for(small, pixels), 2 * max(picture.size))
    boxes = _boxes(picture, _ink(picture, side))
    height = np.median([abs(box.down) for box in boxes] or [np.inf]) * side / max(picture.size)
    if height < _SMALL_LINE:
        picture = enlarged(most := _side_for(small, _MOST_PIXELS))
        closer = min(round(side * _CLEAR_LINE / height), most, max(picture.size))
        boxes = _boxes(picture, _ink(picture, max(closer, side)))
    readings = _legible(list(_readings(picture, boxes)))
    return [_line(each, picture) for each in _in_order(readings)]


def _is_flat(picture: Image.Image) -> bool:
    """As screenshots and scans are. Their letters may be too small for a glance."""
    counts = np.convolve(picture.convert("L").histogram(), [1, 1, 1])
    return 0.5 < counts.max() / (picture.width * picture.height) < 1


def _hints_at_text(small: Image.Image, enlarged: Enlarge) -> bool:
    """A glance takes petals and fur for words, and barely sees small print. So the reader is asked
    about the longest line, and then about a close look at each of the likeliest spots."""
    is_long = max(small.size) > _LONG * min(small.size)
    picture = enlarged(_side_for(small, _PHOTO_PIXELS / 2)) if is_long else small
    ink = _ink(picture, min(_side_for(small, _GLANCE_PIXELS), 2 * max(picture.size)))
    zoom = _side_for(small, _PHOTO_PIXELS) / max(picture.size)
    reach = np.array(_SPOT) / min(zoom, 2) / 2
    places = chain(_peaks(ink, picture, reach), _most_like_print(picture))
    spots = (picture.crop((*np.floor(at - reach), *np.ceil(at + reach))) for at in places)
    return _has_a_word(picture, ink) or any(_has_a_word(s, _ink(s, _SPOT[0])) for s in spots)


def _has_a_word(picture: Image.Image, ink: np.ndarray) -> bool:
    """A long line counts unread, since it may be upside down."""
    for box in _boxes(picture, ink)[:1]:
        if (shape := abs(box.along) / abs(box.down)) > 4:
            return True
        if shape > 1.2:
            reading = _reading(picture, box)
            return len(reading.text) > 1 and reading.sureness >= _SURE
    return False


def _peaks(ink: np.ndarray, picture: Image.Image, reach: np.ndarray) -> Iterator[np.ndarray]:
    """However faint, in the picture's pixels. None is within reach of another."""
    ink, scale = ink.copy(), np.divide(picture.size, ink.shape[::-1])
    across, down = np.ceil(reach / scale).astype(int)
    for _ in range(_MOST_SPOTS):
        y, x = np.unravel_index(ink.argmax(), ink.shape)
        if ink[y, x] < _FAINT_INK:
            return
        ink[max(y - down, 0) : y + down, max(x - across, 0) : x + across] = 0
        yield scale * (x, y)


def _most_like_print(picture: Image.Image) -> Iterator[np.ndarray]:
    """The square with the most fine marks on an even, lighter ground, if any has many. To a
    glance, the photo of a dense page is plain grey."""
    rows, columns = picture.height // _SQUARE, picture.width // _SQUARE
    if rows and columns:
        grey = np.asarray(picture.convert("L"))[: rows * _SQUARE : 2, : columns * _SQUARE : 2]
        squares = grey.reshape(rows, _SQUARE // 2, columns, -1).astype(np.float32)
        marks = np.abs(np.diff(squares, axis=3)).mean((1, 3))
        unevenness = squares.max(3).std(1) + squares.max(1).std(2)
        score = marks - unevenness
        if score.max() > _PRINT:
            yield (np.array(np.unravel_index(score.argmax(), score.shape))[::-1] + 0.5) * _SQUARE


def _side_for(picture: Image.Image, pixels: float) -> int:
    """The longest side at which it has so many."""
    shape = max(picture.size) / min(picture.size)
    return round((min(pixels * max(shape / _LONG, 1), 2 * _MOST_PIXELS) * shape) ** 0.5)


def _ink(picture: Image.Image, side: int) -> np.ndarray:
    """For each pixel at about that size, the chance that it lies in the core of a line. Tiles
    bound the memory."""
    scale = side / max(picture.size)
    width, height = (max(round(each * scale / 32), 1) * 32 for each in picture.size)
    pixels = np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR))
    ink = np.zeros((height, width), np.float32)
    columns = list(_spans(width, max(_TILE_PIXELS / height, 1024)))
    rows = _spans(height, _TILE_PIXELS * len(columns) / width)
    for (down, kept_down), (across, kept_across) in product(rows, columns):
        found = _find(_as_input(pixels[down, across]))
        ink[down, across][kept_down, kept_across] = found[kept_down, kept_across]
    return ink


def _spans(length: int, most: float) -> Iterator[tuple[slice, slice]]:
    """Each with the part of it that is better seen there than in the one before."""
    step = int(np.ceil(length / np.ceil(length / most) / 32)) * 32
    for start in range(0, length, step):
        lead = min(start, _OVERLAP)
        yield slice(start - lead, start + step + _OVERLAP), slice(lead, None)


def _as_input(pixels: np.ndarray) -> np.ndarray:
    return pixels[..., ::-1].transpose(2, 0, 1)[None].astype(np.float32, order="C") / 127.5 - 1


def _boxes(picture: Image.Image, ink: np.ndarray) -> list[_Box]:
    """The longest first, in the picture's own pixels."""
    from scipy import ndimage

    across, down = picture.width / ink.shape[1], picture.height / ink.shape[0]
    blobs, found = ndimage.label(ink > _INK, np.ones((3, 3)))[0], []
    for number, window in enumerate(ndimage.find_objects(blobs), 1):
        blob = blobs[window] == number
        if min(blob.shape) >= 3 and ink[window][blob].mean() >= _LIKELY_INK:
            rows, columns = np.nonzero(blob & ~ndimage.binary_erosion(blob))
            x, y = columns + window[1].start + 0.5, rows + window[0].start + 0.5
            found.append(_box_around(x * across + 1j * y * down, down))
    return sorted(found, key=lambda box: -abs(box.along))[:_MOST_LINES]


def _box_around(points: np.ndarray, pixel: float) -> _Box:
    """The smallest rectangle, grown from a line's core to its letters."""
    turns = np.exp(1j * np.radians(sorted(np.arange(-45, 45, 0.5), key=abs)))
    seen = points / turns[:, None]
    areas = np.ptp(seen.real, axis=1) * np.ptp(seen.imag, axis=1)
    best = 0 if areas[0] <= 1.1 * areas.min() else areas.argmin()  # Level, unless clearly not.
    turn, x, y = turns[best], seen[best].real, seen[best].imag
    centre = turn * complex(x.max() + x.min(), y.max() + y.min()) / 2
    width, height = max(np.ptp(x), pixel), max(np.ptp(y), pixel)
    growth = _GROWTH * width * height / (width + height)
    width, height = width + growth, height + growth
    if height > 1.5 * width:
        turn, width, height = turn * 1j, height, width
    return _Box(centre, turn * width, turn * 1j * height)


def _readings(picture: Image.Image, boxes: list[_Box]) -> Iterator[_Reading]:
    """The three longest lines of each direction, read both ways, tell which way is up."""
    for is_upright in (False, True):
        alike = [box for box in boxes if box.is_upright == is_upright]
        trials = [_reading(picture, box) for box in alike[:3]]
        if any(each.sureness < 0.98 for each in trials):
            turned = [_reading(picture, box.turned()) for box in alike[:3]]
            if _evidence(turned) > 1.1 * _evidence(trials):
                trials, alike = turned, [box.turned() for box in alike]
        yield from trials
        yield from (_reading(picture, box) for box in alike[3:])


def _evidence(readings: list[_Reading]) -> float:
    return sum((each.chances**4).sum() for each in readings)


def _reading(picture: Image.Image, box: _Box) -> _Reading:
    """By greedy CTC: a character is the likeliest of a step, unless that repeats or is blank."""
    steps = _read(_as_input(np.asarray(_cut_out(picture, box))))
    best, chances = steps["letter"], steps["chance"]
    is_new = (best != "") & np.append(True, best[1:] != best[:-1])
    return _Reading(box, "".join(best[is_new]), chances[is_new])


def _cut_out(picture: Image.Image, box: _Box) -> Image.Image:
    """At its own size first, since Pillow's transform does not anti-alias."""
    size = max(round(abs(box.along)), 1), max(round(abs(box.down)), 1)
    right, down, origin = box.along / size[0], box.down / size[1], box.corners[0]
    matrix = right.real, down.real, origin.real, right.imag, down.imag, origin.imag
    line = picture.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC)
    width = int(np.clip(_LINE_HEIGHT * size[0] / size[1], 16, _WIDEST_LINE))
    return line.resize((width, _LINE_HEIGHT), Image.Resampling.BILINEAR)


def _legible(readings: list[_Reading]) -> list[_Reading]:
    """Of a line in a script that the reader lacks, only the numbers are kept."""
    is_foreign = sum(each.has_holes for each in readings) > max(len(readings) / 3, 1)
    kept = []
    for each in readings:
        is_guess = len(each.text.strip()) == 1 or _HAN.search(each.text)
        if each.has_holes or (is_foreign and _LIKE_CYRILLIC.fullmatch(each.text)):
            each = each._replace(text=" ".join(_NUMBER.findall(each.text)))
        if each.sureness >= (_VERY_SURE if is_guess else _LEGIBLE):
            kept.append(each)
    return kept


def _in_order(readings: list[_Reading]) -> list[_Reading]:
    """Row by row, as the page is turned."""
    turn = np.exp(1j * np.angle(sum(each.box.along for each in readings)))
    rows: list[list[_Reading]] = []
    for each in sorted(readings, key=lambda each: (each.box.centre / turn).imag):
        first = rows[-1][0].box if rows else None
        if not first or ((each.box.centre - first.centre) / turn).imag > abs(first.down) / 2:
            rows.append([])
        rows[-1].append(each)
    return [each for row in rows for each in sorted(row, key=lambda r: (r.box.centre / turn).real)]


def _line(reading: _Reading, picture: Image.Image) -> Line:
    corners = reading.box.corners.tolist()
    fractions = ((each.real / picture.width, each.imag / picture.height) for each in corners)
    return Line(" ".join(reading.text.split()), tuple(fractions))


def _load_finder(folder: Path) -> Callable[[np.ndarray], np.ndarray]:
    session = session_for(graph_of(FINDER), has_arena=False)
    return lambda pixels: session.run(None, {"x": pixels})[0][0, 0]


def _load_reader(folder: Path) -> Callable[[np.ndarray], np.ndarray]:
    """It gives the likeliest letter of each step along the line, and its chance."""
    session = session_for(graph_of(READER), has_arena=False)
    listed = (folder / "inference.yml").read_text("utf-8").split("character_dict:\n")[1]
    # Each entry of that list is one character, perhaps in single quotes.
    entries = (entry.removeprefix("  - ") for entry in listed.split("\n") if entry)
    letters = np.array(["", *(entry[len(entry) // 2] for entry in entries), " "])

    def read(pixels: np.ndarray) -> np.ndarray:
        chances = session.run(None, {"x": pixels})[0][0]
        steps = [letters[chances.argmax(1)], chances.max(1)]
        return np.rec.fromarrays(steps, [("letter", "U1"), ("chance", "f4")])

    return read


_find = Lazy(FINDER, _load_finder)
_read = Lazy(READER, _load_reader)
