"""The images that fields select where SQL alone will not do, and the names of their values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from imagehash_app.imaging.metadata.gazetteer import country_names
from imagehash_app.library.collections.names import require_collection
from imagehash_app.library.labels.names import Spelling
from imagehash_app.library.paths import ids_under
from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.library.search.periods import Period
from imagehash_app.records import REJECTED, Place
from imagehash_app.store import (
    collections,
    faces,
    folders,
    labels,
    opinions,
    places,
    selection,
    shots,
)
from imagehash_app.text import folded

KINDS = {
    "video": ("video", "movie", "film", "clip"),
    "screenshot": ("screenshot", "screen shot", "screen capture"),
    "raw": ("raw", "raw file"),
    "panorama": ("panorama", "pano"),
    "photo": ("still",),
}
"""With the words for each, which may also be plural."""
_SCREENSHOT_NAMES = (
    *(
        "screenshot",
        "screenshots",
        "screen shot",
        "bildschirmfoto",
        "capture écran",
        "captura pantalla",
    ),
    *("captura tela", "schermata", "schermafbeelding", "скриншот", "снимок экрана"),
    *("スクリーンショット", "截屏", "屏幕截图", "스크린샷"),
)
_PHONE_SCREENS = """(width, height) IN (VALUES (640, 1136), (750, 1334), (828, 1792),
    (1125, 2436), (1170, 2532), (1179, 2556), (1206, 2622), (1242, 2208), (1242, 2688),
    (1284, 2778), (1290, 2796), (1320, 2868))"""
_PANORAMA = """max(width, height) >= 2 * min(width, height) AND height >= 300
    AND width >= iif(camera = '', 2.4, 2) * height"""
_NO_CAMERA = re.compile(
    r"\d+|.{0,2}|digital|camera|corporation|imaging|company|electronics|phone|one|and"
    r"|pro|max|mini|plus|ultra|zoom|mark"
)


class Name(NamedTuple):
    """Words that say a value, and how many images have it."""

    words: str
    value: Any
    images: int
    is_usual: bool = True


def in_folder(catalogue: Catalogue, folder: Path) -> np.ndarray:
    return catalogue.mask(selection.in_folders(catalogue.db, ids_under(catalogue.db, folder)))


def in_album(catalogue: Catalogue, name: str) -> np.ndarray:
    found = _albums(catalogue).get(folded(name), ("", []))[1]
    return catalogue.mask(selection.in_folders(catalogue.db, found))


def album_names(catalogue: Catalogue) -> Iterator[Name]:
    counts = folders.image_counts(catalogue.db)
    for name, ids in _albums(catalogue).values():
        yield Name(name, name, sum(counts.get(each, 0) for each in ids))


def _albums(catalogue: Catalogue) -> dict[str, tuple[str, list[int]]]:
    """Each name of a sub-folder, with the ids of the folders at or below one of that name."""

    def gather() -> dict[str, tuple[str, list[int]]]:
        found: dict[str, tuple[str, list[int]]] = {}
        for id_, path in folders.relative_paths(catalogue.db).items():
            for name in set(path.split("/")[:-1]):
                found.setdefault(folded(name), (name, []))[1].append(id_)
        return found

    return catalogue.kept_with_files("albums", gather)


def in_collection(catalogue: Catalogue, name: str) -> np.ndarray:
    db = catalogue.db
    return catalogue.mask(collections.image_ids(db, require_collection(db, name)))


def collection_names(catalogue: Catalogue) -> Iterator[Name]:
    return (Name(each.name, each.name, each.images) for each in collections.summaries(catalogue.db))


def with_label(catalogue: Catalogue, label: str) -> np.ndarray:
    """As the library spells it or, failing that, with other accents."""
    db = catalogue.db
    found = selection.with_labels(db, [Spelling(db).of(label)] if label.strip() else [])
    if not len(found):
        alike = [name for name in labels.stored_names(db) if folded(name) == folded(label)]
        found = selection.with_labels(db, alike)
    return catalogue.mask(found)


def label_names(catalogue: Catalogue) -> Iterator[Name]:
    return (Name(name, name, count) for name, count in labels.counts(catalogue.db).items())


def in_period(catalogue: Catalogue, period: Period) -> np.ndarray:
    return catalogue.mask(catalogue.dates.ids[period.holds(catalogue.dates.days)])


def with_stars(catalogue: Catalogue, least: int) -> np.ndarray:
    if least:
        return catalogue.mask(opinions.images_with(catalogue.db, "rating", least))
    rejected = opinions.images_with(catalogue.db, "rating", REJECTED, REJECTED)
    return catalogue.every & ~catalogue.mask(rejected)


def favourites(catalogue: Catalogue, _: bool) -> np.ndarray:
    return catalogue.mask(opinions.images_with(catalogue.db, "favourite"))


def hidden(catalogue: Catalogue, is_wanted: bool) -> np.ndarray:
    """False only narrows other masks, so it also lets pass the ids that no image has. That spares
    a search by picture from reading the list of all images."""
    mask = catalogue.mask(opinions.images_with(catalogue.db, "hidden"))
    return mask if is_wanted else ~mask


def by_camera(catalogue: Catalogue, text: str) -> np.ndarray:
    wanted = [name for name in selection.cameras(catalogue.db) if folded(text) in folded(name)]
    return catalogue.mask(selection.by_cameras(catalogue.db, wanted))


def camera_names(catalogue: Catalogue) -> Iterator[Name]:
    """Any run of a camera's words that tells it apart: "iPhone", "iPhone XR", "D90"."""
    counts = Counter[str]()
    for camera, count in selection.cameras(catalogue.db).items():
        words = camera.split()[:8]
        runs = (words[first:end] for end in range(len(words) + 1) for first in range(end))
        counts.update(
            {" ".join(run): count for run in runs if not _NO_CAMERA.fullmatch(run[0].lower())}
        )
    return (Name(words, words, count) for words, count in counts.items())


def of_kind(catalogue: Catalogue, kind: str) -> np.ndarray:
    is_video = catalogue.mask(
        selection.with_contents(catalogue.db, "id IN (SELECT content_id FROM videos)")
    )
    if kind in ("video", "photo"):
        return is_video if kind == "video" else catalogue.every & ~is_video
    if kind == "raw":
        return catalogue.mask(selection.with_contents(catalogue.db, "format = 'RAW'"))
    # An iPhone names its screenshots as it does its photos.
    is_screen = catalogue.mask(
        selection.with_contents(catalogue.db, f"format = 'PNG' AND {_PHONE_SCREENS}")
    )
    is_screen |= np.logical_or.reduce([catalogue.named(words) for words in _SCREENSHOT_NAMES])
    if kind == "screenshot":
        return is_screen & ~is_video
    is_panorama = catalogue.mask(selection.with_contents(catalogue.db, _PANORAMA))
    return is_panorama & ~is_screen & ~is_video


def with_person(catalogue: Catalogue, name: str) -> np.ndarray:
    """By any run of a name's words. A group without a name is "#" and its id."""
    db = catalogue.db
    if re.fullmatch(r"#[0-9]{1,18}", name) and (group := faces.group_of(db, int(name[1:]))):
        return catalogue.mask(faces.images_in_group(db, group[0], with_hidden=True))
    known = _people(catalogue)
    wanted = (
        [name] if name in known else [n for n in known if f" {folded(name)} " in f" {folded(n)} "]
    )
    return catalogue.mask(np.r_[shots.images_of_people(db, wanted), faces.images_of(db, wanted)])


def _people(catalogue: Catalogue) -> Counter[str]:
    """Named in the files, or by their faces."""
    return catalogue.kept(
        "people", lambda: Counter(shots.people(catalogue.db)) | Counter(faces.names(catalogue.db))
    )


def person_names(catalogue: Catalogue) -> Iterator[Name]:
    counts = Counter[str]()
    for name, count in _people(catalogue).items():
        counts.update(
            dict.fromkeys(
                [name, *(w for w in name.split() if len(w) > 2 and w[0] == w[0].upper())], count
            )
        )
    return (Name(name, name, count) for name, count in counts.items())


def at_place(catalogue: Catalogue, text: str) -> np.ndarray:
    """A town, a region or a country. After a comma come those that it must lie in."""
    names = _place_ids_by_name(catalogue)
    first, *wider = (
        (folded(text),)
        if folded(text) in names
        else (folded(part.strip()) for part in text.split(","))
    )
    ids = {id_ for id_, is_town in names.get(first, {}).items() if is_town or len(wider) < 2}
    ids = ids.intersection(*(names.get(part, {}) for part in wider if part))
    return np.isin(catalogue.place_ids, np.fromiter(ids, int), kind="table")


def place_names(catalogue: Catalogue) -> Iterator[Name]:
    """A foreign name stands for the usual one."""
    counts, known = Counter[tuple[str, str]](), places.by_id(catalogue.db)
    for id_, (count, _) in places.counts(catalogue.db).items():
        counts.update(dict.fromkeys(_names_of(known[id_]), count))
    usual = {n for p in known.values() for n in (p.town, p.region, *country_names(p.country)[:1])}
    return (Name(words, value, count, words in usual) for (words, value), count in counts.items())


def _names_of(place: Place) -> Iterator[tuple[str, str]]:
    """Each with the value that it stands for."""
    country = country_names(place.country)
    yield from ((name, country[0]) for name in country)
    yield from ((name, name) for name in (place.region, place.town, *place.names) if name)


def _place_ids_by_name(catalogue: Catalogue) -> dict[str, dict[int, bool]]:
    """By folded name: the places that it finds, and whether it is their town's."""

    def gather() -> dict[str, dict[int, bool]]:
        found: dict[str, dict[int, bool]] = defaultdict(dict)
        for id_, place in places.by_id(catalogue.db).items():
            for name in (place.country, *(words for words, _ in _names_of(place))):
                found[folded(name)][id_] = folded(name) == folded(place.town)
        return dict(found)

    return catalogue.kept_with_files("place names", gather)
