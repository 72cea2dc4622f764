"""Precision at 10 after a library's photos have all been replaced, with and without retraining."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

from imagehash_app import Library
from tests.library.quality import precision_at_10, split

FORMER_PHOTOS = 450  # Over half as many as the new ones, so that the library does not double.


def former_photos(caltech, folder):
    for path in sorted(caltech.glob("*/*.jpg"))[:FORMER_PHOTOS]:
        (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / path.parent.name)


def measure(photos, scratch, method):
    folder = scratch / "photos"
    former_photos(photos / "caltech101", folder)
    with Library(scratch / "library.db") as library:
        print(f"{library.index(folder).added} former photos")
        library.train(method)
        shutil.rmtree(folder)
        queries = split(photos / "corel1000", folder, seed=0)
        with patch("imagehash_app.library.models.trainer.is_mostly_new", return_value=False):
            print(f"{library.index().added} new photos")
        print(f"{method}, former model: {precision_at_10(library, queries):.1f}", flush=True)
        library.index()
        print(f"{method}, retrained: {precision_at_10(library, queries):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="holds caltech101/ and corel1000/")
    parser.add_argument("--method", default="lph")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IMAGEHASH_APP_HOME"] = scratch
        measure(options.photos, Path(scratch).resolve(), options.method)
