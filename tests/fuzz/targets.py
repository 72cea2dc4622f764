"""Each parser that we wrote, with valid inputs to mutate and the ways in which it may refuse."""

import atexit
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from imagehash_app.benchmark.formats import _read_idx
from imagehash_app.errors import AppError, InvalidRequest, UnreadableImage
from imagehash_app.imaging.decode import LargeImage, decode
from imagehash_app.imaging.inventory import read_inventory
from imagehash_app.imaging.metadata import annotations, dates, moments, movies, takeout
from imagehash_app.imaging.stored import decode_stored
from tests.benchmark.files import idx
from tests.imaging import handmade, written
from tests.imaging.pictures import card, encoded
from tests.imaging.test_dates import cr3, exif
from tests.imaging.test_keywords import gif_with, packet
from tests.imaging.test_more_formats import SAMPLES, SQUARES, svg
from tests.library.test_dates import iptc_segment, xmp
from tests.library.test_keepers import HOLDERS
from tests.library.test_label_files import ORDINARY, data_set_in

SMALL = card(24, 16)
REFUSED_PICTURE = (UnreadableImage, LargeImage)


@dataclass(frozen=True)
class Target:
    samples: Callable[[], list[bytes]]
    parse: Callable[[bytes], object]
    refusals: tuple[type[Exception], ...] = ()


def pictures():
    levels, tags = np.asarray(SMALL), {"exif": exif().tobytes(), "xmp": packet("heron")}
    kinds = "JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF", "JPEG2000", "GIF", "BMP"
    return [
        *(encoded(SMALL, kind, **tags) for kind in kinds),
        encoded(SMALL, "JXL"),
        encoded(SMALL, "JPEG", progressive=True)[:-2],
        handmade.tiff(handmade.tiff_page(levels.astype("<f4") / 255)),
        handmade.psd(levels.transpose(2, 0, 1), 3, packed=True),
        handmade.dng(card(), encoded(card(), "JPEG")),
    ]


def all_pictures():
    """With the formats in which no metadata is sought."""
    return [*pictures(), *(data for data, _ in SAMPLES.values()), svg(SQUARES)]


def annotated():
    with_iptc = b"\xff\xd8" + iptc_segment(2014) + encoded(SMALL, "JPEG", xmp=xmp(2012))[2:]
    return [*pictures(), with_iptc, cr3(), gif_with(packet("heron"))]


def holders():
    return [make() for makers in HOLDERS.values() for make in makers]


def appraise(data):
    """The app takes any error here for a file that cannot be read, so only the caps can fail."""
    kind = decode(BytesIO(data), allow_large=False).format
    try:
        read_inventory(BytesIO(data), kind, b"", None)
    except MemoryError:
        raise
    except Exception as error:
        raise UnreadableImage(str(error)) from error


def read_dates(data):
    text = data.decode(errors="surrogateescape")
    return dates.parse(text), dates.from_name(text), dates.written(text, "exif")


def written_dates():
    texts = "2019:07:14 15:20:05+02:00", "Sun Jul 14 15:20:05 2019", "07/14/2019 3:20 PM"
    names = "PXL_20190714_152005123.jpg", "FB_IMG_1563105600000.jpg", "a@14-07-2019 at 3.20.05 PM"
    return [text.encode() for text in (*texts, *names)]


def takeout_records():
    more = {"description": "Dawn", "people": [{"name": "Ada"}], "favorited": True}
    fix = {"geoData": {"latitude": 48.8, "longitude": 2.3}}
    return [written.record("2019-07-14T12:00:00", **more, **fix).encode()]


def movies_with_notes():
    notes = written.nikon("2019:07:14 15:20:05", "+02:00"), written.box(b"XMP_", packet("heron"))
    header = written.box(b"mvhd", struct.pack(">5I", 0, 3_645_950_400, 0, 600, 1800))
    keys = written.apple_keys({"creationdate": "2019-07-14T15:20:05+0200", "make": "Apple"})
    user_data = written.box(b"udta", *notes, written.explorer("heron"))
    movie = written.box(b"ftyp", b"qt  ") + written.box(b"moov", header, keys, user_data)
    dv = b"\x1f\x07\x00\x00\xbf" + bytes.fromhex("62ffd4e719 63ff85a0d5")
    return [movie + written.sony("2019-07-14T15:20:05+02:00"), bytes(8) + written.AVCHD_NOTE, dv]


def settle(said):
    """As far as a worker takes what a file says."""
    said = annotations.merged(said)
    moments.settled(said.dates, said.position, 3)


def from_a_file(name, read):
    """For a parser that takes a path."""

    def parse(data):
        with TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_bytes(data)
            return read(path)

    return parse


@cache
def data_set():
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    library = data_set_in(Path(folder.name))
    atexit.register(library.close)
    return library


def label_files(as_json):
    texts = [text for text in ORDINARY.values() if len(text) < 10_000]
    return Target(
        lambda: [text.encode() for text in texts if text.startswith(("{", "[")) == as_json],
        from_a_file("labels", lambda path: data_set().labels.import_csv(path)),
        (InvalidRequest,),
    )


TARGETS = {
    "pictures": Target(
        all_pictures, lambda data: decode(BytesIO(data), allow_large=False), REFUSED_PICTURE
    ),
    "stored": Target(
        all_pictures, lambda data: decode_stored(BytesIO(data), False), REFUSED_PICTURE
    ),
    "inventory": Target(holders, appraise, REFUSED_PICTURE),
    "metadata": Target(annotated, lambda data: annotations.embedded_annotations(BytesIO(data))),
    "sidecars": Target(
        lambda: [packet("Möwe", "a|b"), xmp(2013), written.xmp(written.FACES, written.ACDSEE)],
        lambda data: settle(annotations.sidecar_annotations(BytesIO(data))),
    ),
    "takeout": Target(
        takeout_records, lambda data: settle(takeout.takeout_annotations(BytesIO(data)))
    ),
    "movies": Target(
        movies_with_notes,
        lambda data: settle(movies.movie_annotations(movies.read_movie(BytesIO(data)), {})),
    ),
    "dates": Target(written_dates, read_dates),
    "label-text": label_files(as_json=False),
    "label-json": label_files(as_json=True),
    "idx": Target(
        lambda: [idx(np.zeros((2, 4, 4), np.uint8))],
        from_a_file("images", lambda path: _read_idx(path, rank=3)),
        (AppError,),
    ),
}
