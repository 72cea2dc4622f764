"""Small generated photos, and ways to watch what a library does with them."""

import zlib

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from imagehash_app.library.search.conditions import ANYTHING
from imagehash_app.library.search.search import Mark, Query, Search
from imagehash_app.progress import Cancelled
from imagehash_app.records import Coverage

TINTS = {"red": (200, 60, 50), "green": (60, 180, 70), "blue": (50, 80, 210)}


def photo(seed, tint=(128, 128, 128), size=(64, 48)):
    blotches = np.random.default_rng(seed).normal(tint, 45, size=(6, 8, 3))
    coarse = Image.fromarray(blotches.clip(0, 255).astype(np.uint8))
    return coarse.resize(size, Image.Resampling.BICUBIC)


def save_photo(path, seed=None, tint=(128, 128, 128), **size):
    """Without a seed, the name decides the picture."""
    path.parent.mkdir(parents=True, exist_ok=True)
    seed = zlib.crc32(path.name.encode(errors="replace")) if seed is None else seed
    photo(seed, tint, **size).save(path, "JPEG" if path.suffix.lower() != ".png" else "PNG")
    return path


def edit_photo(path):
    """Crop it a little and brighten it, in place."""
    with Image.open(path) as image:
        cropped = image.crop((2, 1, image.width - 1, image.height - 1))
    cropped.point(lambda level: level + 8).save(path, quality=95)
    return path


def tinted_folder(root, each=6):
    for name, tint in TINTS.items():
        for number in range(each):
            save_photo(root / name / f"{name}-{number}.jpg", tint=tint)
    return root


def indexed_paths(library):
    return {info.path for info in library.images.info(library.images.ids())}


def stages_of(call, *arguments, **options):
    stages = set()
    call(*arguments, **options, progress=lambda progress: stages.add(progress.stage))
    return stages


def cancel_at(stage):
    def callback(progress):
        if progress.stage == stage:
            raise Cancelled

    return callback


def label(library, path, *names):
    library.labels.assign({library.examples.read(path).image_id: names})


def labels_at(library, path):
    return library.images.one(library.examples.read(path).image_id).labels


def subject_coverage(library):
    status = library.status().passes["subjects"]
    return Coverage(status.done, status.total)


def rank(library, example, top=500, condition=ANYTHING, liked=(), unliked=(), words=""):
    marks = [Mark(Query(each), each in liked) for each in (*liked, *unliked)]
    search = Search(words, example and Query(example), tuple(marks), condition)
    return library.searcher.answer(search, top).ranking


def listing_of(library, condition=ANYTHING, order="date"):
    return library.searcher.answer(Search(condition=condition, order=order)).listing


TOWNS = {
    "Porto": (41.15, -8.61),
    "Faro": (37.02, -7.93),
    "Vienna": (48.21, 16.37),
    "Izmir": (38.42, 27.14),
}


def save_tagged(path, seed, day, town="", people=(), keywords=(), stars=0, camera=""):
    """A photo that says when, where and who, as a phone and a photo manager would leave it."""
    exif = Image.Exif()
    exif[Base.Model] = camera
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"{day:%Y:%m:%d} 12:00:00"
    if town:
        north, east = TOWNS[town]
        position = {1: "N", 2: (north, 0, 0), 3: "EW"[east < 0], 4: (abs(east), 0, 0)}
        exif.get_ifd(IFD.GPSInfo).update(position)
    lists = "".join(
        f"<{tag}><rdf:Bag>{''.join(f'<rdf:li>{each}</rdf:li>' for each in items)}</rdf:Bag></{tag}>"
        for tag, items in (("ext:PersonInImage", people), ("dc:subject", keywords))
    )
    xmp = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
    <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmp:Rating="{stars}">{lists}</rdf:Description></rdf:RDF></x:xmpmeta>"""
    path.parent.mkdir(parents=True, exist_ok=True)
    photo(seed).save(path, exif=exif, xmp=xmp.encode())
    return path
