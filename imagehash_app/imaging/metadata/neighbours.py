"""The files of any kind that belong to a picture: beside it, in a folder of annotations, or in
another part of a Takeout."""

import os
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from imagehash_app.imaging.file_system import native
from imagehash_app.imaging.formats import (
    RAW_EXTENSIONS,
    VIDEO_EXTENSIONS,
    is_picture_name,
    is_video_name,
    suffixes,
)
from imagehash_app.imaging.metadata.live_photos import is_live, may_be_live
from imagehash_app.imaging.metadata.takeout import same_folder_in_other_parts

SIDECAR_SUFFIXES = suffixes(
    "aae acr arp caption cat comask cos csv dop dr4 exif gpx j2w jgw jpw json lbl mat md meta mie "
    "nks nksc npy npz on1 pgw pp2 pp3 prj pts rrdata spd tags tfw thm toml tsv txt vrd wld xml xmp "
    "yaml yml"
)
"""Any other namesake, such as a film or a drawing's source, may be a work in its own right."""

_PICTURE_FOLDERS = {"images", "image", "imgs", "img", "jpegimages", "pngimages"}
_ANNOTATION_FOLDERS = {"labels", "label", "labeltxt", "annotations", "ann", "captions"}
_SETTINGS_FOLDERS = {"nksc_param", "captureone"}
_TAKEOUT = ".supplemental-metadata"
_SHORTEST_CUT = 40
"""Takeout cuts names to 46 characters. A much shorter one is some other file's whole name."""
_NUMBERED = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
_EDITED = re.compile(
    r"-(edited|bearbeitet|modifié|editado|ha editado|modificato|bewerkt|edytowane|editat|"
    r"redigerad|redigert|redigeret|muokattu|upraveno|szerkesztett|изменено|已修改|수정됨|編集済み)"
    r"(?=(\(\d+\))?\.\w+$)"
)
_HALF = re.compile(r"(_hevc)?( ?\(\d+\))?$")
"""By which the names of a Live Photo's halves may differ."""
_DARKTABLE_VERSION = re.compile(r"_\d\d(?=\.\w+\.xmp$)")
_APPLE_ORIGINAL = re.compile(r"^img_o(?=\d+\.aae$)")
_COMMON_PART = re.compile(r"(?:img_)?([a-z0-9_]{0,20})")


@dataclass(frozen=True)
class Sidecar:
    """``is_shared`` says that another file may rely on it too. ``is_attached`` is false for a
    namesake that may be a work in its own right, and is never moved or copied with a picture."""

    path: Path
    is_shared: bool
    is_attached: bool
    pictures: tuple[Path, ...] = ()

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() in VIDEO_EXTENSIONS

    def goes_with_its_picture(self, if_unreadable: bool) -> bool:
        """Only now is a video opened, to see whether it is a film that shares the name."""
        goes = self.is_attached and (not self.is_video or is_live(self.path, self.pictures))
        return if_unreadable if goes is None else goes


class Neighbours:
    """Lists each folder once, and so does not see later changes."""

    def __init__(self) -> None:
        self._folders: dict[tuple[str, bool], _Folder] = {}

    def sidecars(self, picture: Path) -> list[Sidecar]:
        return self._folder(picture).sidecars.get(key_of(picture.name), [])

    def has_raw(self, picture: Path) -> bool:
        """Whether a RAW file of the same name lies beside it."""
        return key_of(picture.stem) in self._folder(picture).raw_stems

    def _folder(self, picture: Path) -> "_Folder":
        key = path, is_video = os.path.dirname(picture), is_video_name(picture.name)
        if key not in self._folders:
            self._folders[key] = _Folder(Path(path), "", is_video)
        return self._folders[key]


def sidecars_of(picture: Path) -> list[Sidecar]:
    """As they are now. In a large folder, only the names that resemble its own are weighed."""
    common = _COMMON_PART.match(key_of(picture.name))
    folder = _Folder(picture.parent, common[1] if common else "", is_video_name(picture.name))
    return folder.sidecars.get(key_of(picture.name), [])


class _Folder:
    """``for_videos`` makes videos owners of sidecars, as pictures are."""

    def __init__(self, folder: Path, wanted: str, for_videos: bool) -> None:
        self.sidecars: dict[str, list[Sidecar]] = {}
        names, folders = _listed(folder, wanted)
        pictures = [
            name for name in names if is_picture_name(name) or (for_videos and is_video_name(name))
        ]
        raws = (name for name in pictures if _suffix(name) in RAW_EXTENSIONS)
        self.raw_stems = {_stem(key_of(name)) for name in raws}
        others = [(folder, name) for name in set(names).difference(pictures)]
        for apart in _folders_apart(folder, folders):
            names = _listed(apart, wanted)[0]
            others += [(apart, name) for name in names if _suffix(name) in SIDECAR_SUFFIXES]
        self._parts = [Path(os.fsdecode(p)) for p in same_folder_in_other_parts(bytes(folder))]
        for part in self._parts:
            with suppress(OSError):
                far = set(_listed(part, wanted)[0]).difference(name for _, name in others)
                others += [(part, name) for name in far if _suffix(name) == ".json"]
        if others:
            self._paths = {
                key_of(name): folder / name for name in pictures if is_picture_name(name)
            }
            self._assign(sorted(others), Owners(map(key_of, pictures)))

    def _assign(self, others: list[tuple[Path, str]], owners: "Owners") -> None:
        claims = []
        for folder, name in others:
            if pictures := owners.of(key := key_of(name)):
                path = folder / name
                is_attached = _is_attached(path, has_whole_name=_stem(key) in pictures)
                claims.append((path, _stem(key), pictures, is_attached))
        works = {stem for _, stem, _, is_attached in claims if not is_attached}
        for path, stem, pictures, is_attached in claims:
            sidecar = Sidecar(
                path,
                len(pictures) > 1 or stem in works or path.parent in self._parts,
                is_attached,
                tuple(filter(None, map(self._paths.get, pictures))),
            )
            for picture in set(pictures):
                self.sidecars.setdefault(picture, []).append(sidecar)


class Owners:
    """Which of a folder's pictures a name belongs to. All names are keys."""

    def __init__(self, pictures: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._by_half: dict[str, list[str]] = defaultdict(list)
        self._takeout: list[tuple[str, str, str]] = []
        for picture in pictures:
            self._by_name[picture].append(picture)
            self._by_stem[_stem(picture)].append(picture)
            self._by_half[_HALF.sub("", _stem(picture))].append(picture)
            # Takeout gives a(1).jpg the sidecar a.jpg(1).json, and a-edited.jpg that of a.jpg.
            stem, number = _unnumbered(_stem(_EDITED.sub("", picture)))
            self._takeout.append((number, stem + _suffix(picture) + _TAKEOUT, picture))
        self._takeout.sort()

    def of(self, name: str) -> list[str]:
        name = _APPLE_ORIGINAL.sub("img_", name)
        if name.endswith(".json") and (found := self._of_takeout(_stem(name))):
            return found
        if name.endswith(".mov") and (halves := self._by_half.get(_HALF.sub("", _stem(name)))):
            return self._by_stem.get(_stem(name)) or halves
        if found := self._by_name.get(_stem(name)) or self._by_stem.get(_stem(name), []):
            return found
        if name.endswith(".json") and (found := self._of_cut_name(_stem(name))):
            return found
        if name.endswith(").json"):
            return []
        start = _stem(_DARKTABLE_VERSION.sub("", name))
        while "." in start and start not in self._by_name:  # As in a.jpg.aux.xml.
            start = _stem(start)
        return self._by_name.get(start) or self._by_stem.get(name.partition(_TAKEOUT)[0], [])

    def _of_takeout(self, stem: str) -> list[str]:
        """By a name that holds the picture's whole name."""
        start, number = _unnumbered(stem)
        fits = self._starting(number, start)
        return [picture for whole, picture in fits if len(whole) - len(_TAKEOUT) <= len(start)]

    def _of_cut_name(self, stem: str) -> list[str]:
        start, number = _unnumbered(stem)
        is_long = len(os.fsencode(start)) >= _SHORTEST_CUT
        return [picture for _, picture in self._starting(number, start)] if is_long else []

    def _starting(self, number: str, start: str) -> Iterator[tuple[str, str]]:
        if "." not in start and len(os.fsencode(start)) < _SHORTEST_CUT:
            return  # Neither kind of name. "1" would fit a tenth of a numbered data set.
        for at in range(bisect_left(self._takeout, (number, start)), len(self._takeout)):
            its_number, whole, picture = self._takeout[at]
            if its_number != number or not whole.startswith(start):
                return
            yield whole, picture


def _folders_apart(folder: Path, children: list[str]) -> Iterator[Path]:
    """Data sets and some developers keep their files in folders of their own. YOLO has
    ``labels/train`` for ``images/train``, and VOC ``Annotations`` for ``JPEGImages``."""
    for child in children:
        if child.lower() in _ANNOTATION_FOLDERS | _SETTINGS_FOLDERS:
            yield folder / child
        if child.lower() == "captureone":
            versions = _listed(folder / child)[1]
            yield from (folder / child / name for name in versions if name.startswith("Settings"))
    tops = [up for up in (folder, *folder.parents) if up.name.lower() in _PICTURE_FOLDERS]
    for top in tops[:1]:
        for sibling in _listed(top.parent)[1]:
            if sibling.lower() in _ANNOTATION_FOLDERS:
                yield top.parent / sibling / folder.relative_to(top)


def _listed(folder: Path, wanted: str = "") -> tuple[list[str], list[str]]:
    """The names of the files that contain ``wanted``, and of all the sub-folders."""
    files, folders = [], []
    try:
        with os.scandir(native(folder)) as entries:
            for entry in entries:
                if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                    folders.append(entry.name)
                elif wanted in (name := entry.name).lower() and not name.startswith("."):
                    files.append(name)
    except (FileNotFoundError, NotADirectoryError):
        pass
    return files, folders


def _is_attached(path: Path, has_whole_name: bool) -> bool:
    if _suffix(path.name) in VIDEO_EXTENSIONS:
        is_file = os.path.isfile(native(path))
        return is_file and may_be_live(path.name, os.path.getsize(native(path)))
    return has_whole_name or _suffix(path.name) in SIDECAR_SUFFIXES


def key_of(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def _suffix(name: str) -> str:
    return name[len(_stem(name)) :].lower()


def _unnumbered(stem: str) -> tuple[str, str]:
    """ "a(1)" as "a" and "(1)"."""
    match = _NUMBERED.fullmatch(stem)
    return (match[1], match[2] or "") if match else (stem, "")
