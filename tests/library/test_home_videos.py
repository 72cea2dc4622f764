"""Old formats, damaged streams, and the films that share a photo's name."""

import os
from fractions import Fraction

import av
import pytest
from PIL import Image

from imagehash_app.imaging.metadata.live_photos import is_live
from tests.imaging.video.reading import probe
from tests.imaging.written import apple_keys, exif, film, picture
from tests.library.test_videos import listed
from tests.videos import held, scene, write_clip

STILL = scene(0, (160, 96))
ONE, OTHER = (f"{digit * 8}-AAAA-BBBB-CCCC-0123456789AB" for digit in "12")


@pytest.fixture
def root(tmp_path):
    return tmp_path / "photos"


def test_the_old_home_formats_are_read(library, root):
    kinds = {
        "a.MPG": ("mpg", "mpeg1video", "MPEG"),
        "a.MOD": ("vob", "mpeg2video", "MPEG"),
        "a.VOB": ("vob", "mpeg2video", "MPEG"),
        "a.TOD": ("m2ts", "mpeg2video", "MTS"),
        "a.WMV": ("wmv", "wmv2", "WMV"),
        "a.FLV": ("flv", "flv", "FLV"),
        "a.DV": ("dv", "dvvideo", "DV"),
    }
    for name, (suffix, codec, _) in kinds.items():
        frames = held(STILL, 10, (720, 576) if suffix == "dv" else STILL.size)
        write_clip(root / f"new.{suffix}", frames, 25, codec).rename(root / name)
    (root / "go.mod").write_text("module example\n")
    library.index(root, videos=True)
    read = {name: (info.format, info.damaged) for name, info in listed(library).items()}
    assert read == {name: (kind, False) for name, (_, _, kind) in kinds.items()}
    assert not library.status().skipped


@pytest.mark.parametrize(
    ("note", "keys", "utc", "expected"),
    [
        (ONE, {"content.identifier": ONE}, "", True),
        (ONE, {"content.identifier": OTHER}, "2019-07-14T13:20:05Z", False),
        ("", {"creationdate": "2019-07-14T15:20:03+0200"}, "", True),
        ("", {"creationdate": "2019-07-14T15:35:05+0200"}, "", False),
        ("", {}, "2019-07-14T13:20:06Z", True),
        ("", {}, "2019-07-14T09:20:06Z", False),
        ("", {}, "2020-07-14T13:20:06Z", False),
        ("", {}, "", False),
    ],
)
def test_only_an_identifier_or_the_time_makes_a_live_photo(root, note, keys, utc, expected):
    tags = exif("2019:07:14 15:20:05", "+02:00")
    tags[0x8769][37500] = b"Apple iOS\0" + note.encode()
    photo = picture(root / "a.jpg", tags)
    assert is_live(film(root / "a.mov", apple_keys(keys), creation_time=utc), [photo]) is expected


def test_halves_may_be_named_apart_and_strangers_alike(library, root):
    years = {"IMG_1_HEVC.MOV": 2019, "IMG_2(1).MOV": 2019, "IMG_3.MOV": 2023}
    for name, year in years.items():
        picture(root / f"{name[:5]}.JPG", exif("2019:07:14 15:20:05"))
        film(root / name, creation_time=f"{year}-07-14T13:20:05Z")
    library.index(root, videos=True)
    assert set(listed(library)) == {"IMG_1.JPG", "IMG_2.JPG", "IMG_3.JPG", "IMG_3.MOV"}


def test_a_stream_that_first_appears_midway_spoils_nothing(root):
    path = write_clip(root / "a.ts", held(STILL, 1500, (32, 32)), 25, "mpeg2video")
    data = bytearray(path.read_bytes())
    starts = [at for at in range(0, len(data), 188) if data[at + 1 : at + 3] == b"\x41\0"]
    data[starts[-5] + 2] ^= 0x20  # One bit of the stream's number.
    path.write_bytes(data)
    assert round(probe(path).duration) == 60


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_hides_nothing(library, root):
    names = {film(root / f"{number}.mp4").name for number in range(3)}
    names.add(picture(root / "a.jpg").name)
    for name in ("a.mp4", "a.xmp", "a.jpg.json", "b.jpg", *(f"pipe {n}.mp4" for n in range(20))):
        os.mkfifo(root / name)
    library.index(root, videos=True)
    assert set(listed(library)) == names


def test_subtitles_that_outlast_a_film_are_no_damage(root):
    def add_subtitles(stream):
        packet = av.Packet(b"End")
        packet.stream = stream.container.add_mux_stream("subrip", time_base=Fraction(1, 1000))
        packet.pts, packet.dts, packet.duration = 0, 0, 30_000
        packet.time_base = Fraction(1, 1000)
        stream.container.mux(packet)

    path = write_clip(root / "a.mkv", held(STILL, 20), prepare=add_subtitles)
    with av.open(str(path)) as container:
        assert container.duration >= 30e6
    assert (round(probe(path).duration), probe(path).damaged) == (2, False)


def test_a_larger_track_with_one_still_is_not_the_film(tmp_path):
    def add_still(stream):
        still = stream.container.add_stream("libx264", 10, width=640, height=360)
        still.disposition = stream.disposition = av.stream.Disposition.default.value
        frame = av.VideoFrame.from_image(Image.new("RGB", (640, 360)))
        stream.container.mux([*still.encode(frame), *still.encode()])

    assert probe(write_clip(tmp_path / "a.mp4", held(STILL, 5), prepare=add_still)).width == 320
