"""A picture or a film shows the time where it was taken, and is ordered by the true moment."""

import struct
import time

import pytest

from imagehash_app.imaging.metadata.sidecars import Sidecars
from imagehash_app.library.indexing import sync
from imagehash_app.library.workers.tasks import read_metadata
from tests.imaging import written
from tests.imaging.written import apple_keys, box, exif, film, picture, record, xmp
from tests.library.photos import listing_of
from tests.library.test_videos import Stop, listed

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs to change the zone")

# One moment in Tokyo, in UTC and on this computer, which is three hours behind UTC.
THERE, UTC, HERE = "2022-05-08T07:30:00", "2022-05-07T22:30:00", "2022-05-07T19:30:00"
CAMERA = "2022:05:08 07:30:00"


@pytest.fixture(autouse=True)
def behind_utc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "BRT3")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def root(tmp_path):
    return tmp_path / "photos"


def date_of(path):
    """As a worker reads it, with all else in its folder for sidecars."""
    sidecars, name = Sidecars(), path.name.encode()
    for other in set(path.parent.iterdir()) - {path}:
        sidecars.add(other.name.encode(), (0, 0))
    with open(path, "rb") as file:
        dated = read_metadata(file, bytes(path), sidecars.signatures([name]).get(name, b"")).date
    return dated and dated.local.isoformat()


def newest_first(library):
    return [info.path.stem for info in library.images.info(listing_of(library).ids)]


@pytest.mark.parametrize(
    ("suffix", "said", "shown"),
    [
        (".xmp", "1988-02-03T10:00:00", "1988-02-03T10:00:00"),
        (".xmp", "2022-05-08T07:37:00", "2022-05-08T07:37:00"),
        (".xmp", "1988", "1988-01-01T00:00:00"),
        *((".xmp", same, THERE) for same in (UTC, "2022-05-08", "2022-05", "2022")),
        (".json", "1988-02-03T13:00:00", "1988-02-03T10:00:00"),
        *((".json", same, THERE) for same in (UTC, "2022-05-08T01:45:00")),
    ],
)
def test_a_correction_beats_the_camera_and_a_zone_does_not(root, suffix, said, shown):
    path = picture(root / "a.jpg", exif(CAMERA))
    sidecar = xmp(attributes=f'ps:DateCreated="{said}"').decode()
    (root / f"a.jpg{suffix}").write_text(sidecar if suffix == ".xmp" else record(said))
    assert date_of(path) == shown


def in_user_data(*boxes):
    return [box(b"udta", *boxes)]


@pytest.mark.parametrize(
    ("name", "boxes", "tags", "shown"),
    [
        ("apple.mov", [apple_keys({"creationdate": f"{THERE}+0900"})], {}, THERE),
        ("atom.mp4", in_user_data(box(b"date", f"{THERE}+0900".encode())), {}, THERE),
        ("nikon.mov", in_user_data(written.nikon(CAMERA, "+09:00")), {}, THERE),
        ("sony.mp4", [written.sony(f"{THERE}+09:00")], {}, THERE),
        (
            "xmp.mov",
            in_user_data(box(b"XMP_", xmp(f"<ps:DateCreated>{THERE}</ps:DateCreated>"))),
            {},
            THERE,
        ),
        ("position.mp4", [], {"location": "+35.6590+139.7000/"}, THERE),
        ("VID_20220508_073000.mp4", [], {"creation_time": "2022-05-07T22:30:01Z"}, THERE),
        ("PXL_20220507_223000123.mp4", [], {"location": "+35.6590+139.7000/"}, THERE),
        ("converted 20220508_073000.mp4", [], {"creation_time": "2025-01-01T10:00:00Z"}, THERE),
        ("future 20220508_073000.mp4", [], {"creation_time": "2036-02-06T06:28:15Z"}, THERE),
        ("nothing else.mp4", [], {}, HERE),
        ("date in utc.mp4", [], {"date": f"{UTC}Z"}, HERE),
        ("shifted twice.mkv", [], {"creation_time": "2088-05-07T22:30:00Z"}, HERE),
    ],
)
def test_a_films_local_time(root, name, boxes, tags, shown):
    path = film(root / name, *boxes, **{"creation_time": f"{UTC}Z"} | tags)
    assert date_of(path) == shown
    path.with_name(f"{name}.json").write_text(record(UTC))
    assert date_of(path) == shown


def test_a_camcorders_notes(root):
    path = film(root / "avchd" / "a.mts")
    filler = b"\x47\x1f\xff\x10" + written.AVCHD_NOTE  # A packet that players pass over.
    path.write_bytes(path.read_bytes() + bytes(4) + filler.ljust(188, b"\xff"))
    assert date_of(path) == "2019-07-14T15:20:05"
    path = film(root / "thm" / "a.mov", creation_time=f"{UTC}Z")
    picture(path.with_suffix(".THM"), exif(CAMERA), format="JPEG")
    assert date_of(path) == THERE
    path = film(root / "moi" / "a.ts").rename(root / "moi" / "a.TOD")
    path.with_suffix(".MOI").write_bytes(struct.pack(">2s4xH4B", b"V6", 2022, 5, 8, 7, 30))
    assert date_of(path) == THERE


def test_the_photos_beside_a_film_tell_its_zone(library, root):
    def trip(folder, stamped, *times, zone=None, prefix="MOV"):
        for number, each in enumerate(times):
            taken = f"2022:05:0{each}:00"
            picture(root / folder / f"{prefix}_{2 * number}.jpg", exif(taken, zone))
        film(root / folder / f"{prefix}_1 {folder}.mp4", creation_time=f"{stamped}Z")

    trip("stated", UTC, "7 10:00", zone="+09:00")
    trip("stated, though home would fit", UTC, "7 19:20", zone="+09:00")
    trip("in between", UTC, "8 06:55", "8 07:35")
    trip("local as if utc", THERE, "8 07:25", "8 09:00", zone="+09:00")
    trip("pixel", UTC, "7 22:20", zone="+09:00", prefix="PXL")
    library.index(root, videos=True)
    films = {name: info.date.isoformat() for name, info in listed(library).items() if info.duration}
    assert films == dict.fromkeys(films, THERE) and len(films) == 5
    order = library.images.info(listing_of(library).ids)
    one_camera = [info.path.name[4] for info in order if info.path.parent.name.startswith("local")]
    assert one_camera == ["2", "1", "0"]


def test_zones_are_settled_after_a_run_that_stopped(library, root, monkeypatch):
    def stop(_):
        raise Stop

    picture(root / "a.jpg", exif("2022:05:08 06:00:00", "+09:00"))
    film(root / "b.mp4", creation_time=f"{UTC}Z")
    with monkeypatch.context() as patch, pytest.raises(Stop):
        patch.setattr(sync, "settle_zones", stop)
        library.index(root, videos=True)
    assert listed(library)["b.mp4"].date.isoformat() == HERE
    library.index()
    assert listed(library)["b.mp4"].date.isoformat() == THERE


def test_the_order_is_by_the_true_moment(library, root):
    picture(root / "tokyo.jpg", exif(CAMERA, "+09:00"))
    picture(root / "lima.jpg", exif("2022:05:07 17:31:00", position=(-12.05, -77.04)))
    picture(root / "oslo.jpg", xmp=xmp(attributes='ps:DateCreated="2022-05-08T00:32:00+02:00"'))
    edited = exif("2022:05:08 08:33:00", position=(-33.86, 151.2))
    edited[306], edited[0x8769][36880] = "2022:06:01 20:00:00", "-08:00"
    picture(root / "sydney, edited at home.jpg", edited)
    picture(root / "london.jpg", exif("2022:05:07 23:34:00", "+01:00"))
    library.index(root)
    assert newest_first(library) == ["london", "sydney, edited at home", "oslo", "lima", "tokyo"]
    assert listed(library)["lima.jpg"].date.isoformat() == "2022-05-07T17:31:00"


def test_a_burst_is_in_order_of_its_fractions(library, root):
    for stem, fraction in {"a": "9", "b": "085", "c": "25"}.items():
        picture(root / f"{stem}.jpg", exif(CAMERA, fraction=fraction))
    library.index(root)
    assert newest_first(library) == ["a", "c", "b"]
