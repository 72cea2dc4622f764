"""Dates, cameras and keywords beside ExifTool's, for every picture under a folder.

    python -m tests.benchmarks.exiftool FOLDER

It needs the program ``exiftool``. A value is compared wherever both read one.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from imagehash_app import Library
from imagehash_app.library.labels.sources import LabelSources
from imagehash_app.text import identity

DATES = {
    "exif": ("EXIF:DateTimeOriginal",),
    "xmp": ("XMP:DateTimeOriginal", "XMP:DateCreated"),
    "iptc": ("Composite:DateTimeCreated", "IPTC:DateCreated"),
    "exif digitised": ("EXIF:CreateDate",),
    "xmp digitised": ("XMP:DateTimeDigitized", "XMP:CreateDate"),
    "iptc digitised": ("IPTC:DigitalCreationDate",),
    "png": ("PNG:CreationTime",),
    "saved": ("EXIF:ModifyDate",),
}
KEYWORDS = ("XMP:Subject", "IPTC:Keywords", "EXIF:XPKeywords")
CAMERA = ("EXIF:Make", "EXIF:Model")


def theirs(folder):
    tags = [f"-{tag}" for some in (*DATES.values(), KEYWORDS, CAMERA) for tag in some]
    command = ["exiftool", "-json", "-G", "-r", "-q", "-q", "-sep", ";", *tags, folder]
    return {
        row["SourceFile"]: row
        for row in json.loads(subprocess.run(command, capture_output=True).stdout)
    }


def ours(folder):
    with TemporaryDirectory() as scratch:
        os.environ["IMAGEHASH_APP_HOME"] = scratch
        with Library(Path(scratch, "library.db")) as library:
            library.labels.set_sources(LabelSources(folder_depth=0, keywords=True))
            library.index(folder)
            library.exports.write(Path(scratch, "images.json"))
        return json.loads(Path(scratch, "images.json").read_text())


def digits(text):
    return re.sub(r"\D", "", str(text))[:14].ljust(14, "0")


def dates(row, tags):
    written = (digits(tags[tag]) for some in DATES.values() for tag in some if tag in tags)
    return digits(row["date"]) if row["date_source"] in DATES else None, next(
        filter(int, written), None
    )


def cameras(row, tags):
    """We leave out a make that the model repeats."""
    make, model = (str(tags.get(tag, "")).strip() for tag in CAMERA)
    return row["camera"], model if row["camera"] == model else f"{make} {model}".strip()


def keywords(row, tags):
    names = (name.strip() for tag in KEYWORDS for name in str(tags.get(tag, "")).split(";"))
    return set(map(identity, row["labels"])), {identity(name) for name in names if name}


def main(folder):
    by_path = theirs(folder)
    rows = ours(folder)
    for read in (dates, cameras, keywords):
        counts = Counter()
        for row in rows:
            one, other = read(row, by_path.get(row["path"], {}))
            if one and other:
                outcome = "agree" if one == other else "differ"
            else:
                outcome = "only ours" if one else "only ExifTool's" if other else "neither"
            counts[outcome] += 1
            if outcome not in ("agree", "neither"):
                print(f"{outcome}: {row['path']}: {one!r}, {other!r}")
        print(read.__name__, dict(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
