"""Dates, positions, stars, keywords, names and cameras beside ExifTool's, for a folder's files.

    python -m tests.benchmarks.exiftool FOLDER

It needs the program ``exiftool``. A value is compared wherever both read one.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from imagehash_app import Library
from imagehash_app.imaging.metadata.moments import as_zone
from imagehash_app.library.labels.sources import LabelSources
from imagehash_app.text import identity

DATES = {
    "exif": ("EXIF:DateTimeOriginal",),
    "xmp": ("XMP:DateTimeOriginal", "XMP:DateCreated"),
    "video": (
        "QuickTime:CreationDate",
        "H264:DateTimeOriginal",
        "RIFF:DateTimeOriginal",
        "RIFF:DateCreated",
        "QuickTime:CreateDate",
    ),
    "iptc": ("Composite:DateTimeCreated", "IPTC:DateCreated"),
    "exif digitised": ("EXIF:CreateDate",),
    "xmp digitised": ("XMP:DateTimeDigitized", "XMP:CreateDate"),
    "iptc digitised": ("IPTC:DigitalCreationDate",),
    "png": ("PNG:CreationTime",),
    "saved": ("EXIF:ModifyDate",),
}
KEYWORDS = ("XMP:Subject", "IPTC:Keywords", "EXIF:XPKeywords")
CAMERA = ("EXIF:Make", "EXIF:Model")
POSITION = ("Composite:GPSLatitude", "Composite:GPSLongitude")
STARS = ("XMP:Rating", "EXIF:Rating")
NAMES = ("XMP:RegionName", "XMP:RegionPersonDisplayName", "XMP:PersonInImage")
IN_UTC = "QuickTime:CreateDate"


def theirs(folder):
    tags = [f"-{tag}" for some in (*DATES.values(), KEYWORDS, CAMERA, STARS, NAMES) for tag in some]
    tags += [f"-{tag}#" for tag in POSITION]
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
            library.index(folder, videos=True)
            for each in library.status().skipped:
                print(f"not indexed: {each.path}: {each.reason}")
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


def positions(row, tags):
    pairs = (row["latitude"], row["longitude"]), tuple(map(tags.get, POSITION))
    return tuple(None if None in pair else [round(each, 5) for each in pair] for pair in pairs)


def stars(row, tags):
    return row["rating"], next((tags[tag] for tag in STARS if tag in tags), None)


def names(row, tags):
    written = (name for tag in NAMES for name in str(tags.get(tag, "")).split(";"))
    return set(row["people"]), set(filter(None, written))


def reason(read, one, other, tags):
    """Why ours is the better reading, if that is known."""
    if read is dates and one and other and other == digits(tags.get(IN_UTC, "")):
        first, second = (datetime.strptime(each, "%Y%m%d%H%M%S") for each in (one, other))
        if as_zone(first - second) is not None:
            return "ExifTool gives UTC, and ours is the local time"
    if read is cameras and not other:
        return "ExifTool is asked only for EXIF's camera, which a video lacks"
    return "unexplained"


def main(folder):
    by_path = theirs(folder)
    rows = ours(folder)
    for read in (dates, positions, stars, keywords, names, cameras):
        counts = Counter()
        for row in rows:
            tags = by_path.get(f"{row['path']}.xmp", {}) | by_path.get(row["path"], {})
            one, other = read(row, tags)
            if one and other:
                outcome = "agree" if one == other else "differ"
            else:
                outcome = "only ours" if one else "only ExifTool's" if other else "neither"
            counts[outcome] += 1
            if outcome not in ("agree", "neither"):
                why = reason(read, one, other, tags)
                print(f"{outcome}: {row['path']}: {one!r}, {other!r}: {why}")
        print(read.__name__, dict(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
