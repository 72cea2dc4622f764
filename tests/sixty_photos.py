"""The smallest library that a report card accepts."""

import shutil
from functools import cache

from imagehash_app import Library
from tests.library.photos import tinted_folder


def sixty_photos(tmp_path_factory, tmp_path):
    """A private library file of sixty pictures under three labels, each with an exact copy."""
    return shutil.copy(_indexed(tmp_path_factory.getbasetemp() / "sixty"), tmp_path / "sixty.db")


@cache
def _indexed(folder):
    photos = tinted_folder(folder / "photos", each=20)
    for path in list(photos.glob("*/*.jpg")):
        shutil.copy(path, path.with_stem(f"{path.stem}-copy"))
    with Library(folder / "library.db") as library:
        library.index(photos)
    return folder / "library.db"
