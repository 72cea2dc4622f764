import subprocess
import sys
from datetime import UTC, datetime
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from imagehash_app.imaging import video
from imagehash_app.imaging.metadata import dates
from tests.imaging.video.reading import frame_at, gap, poster, probe, stills
from tests.videos import SIZE, add_silence, held, pan, scene, write_clip, write_film

SCENES = [scene(seed, SIZE) for seed in range(3)]
KINDS = [
    ("mp4", "libx264", "MP4"),
    ("mp4", "libx265", "MP4"),
    ("mp4", "libsvtav1", "MP4"),
    ("m4v", "libx264", "MP4"),
    ("3gp", "mpeg4", "3GP"),
    ("mov", "libx265", "MOV"),
    ("mov", "mjpeg", "MOV"),
    ("mkv", "libx264", "MKV"),
    ("mkv", "libsvtav1", "MKV"),
    ("webm", "libvpx-vp9", "WebM"),
    ("avi", "libx264", "AVI"),
    ("avi", "mjpeg", "AVI"),
    ("avi", "mpeg4", "AVI"),
    ("mts", "libx264", "MTS"),
    ("m2ts", "libx265", "MTS"),
    ("mts", "mpeg2video", "MTS"),
]


@pytest.mark.parametrize(("suffix", "codec", "name"), KINDS)
def test_each_kind_gives_the_very_frame_for_a_time(tmp_path, suffix, codec, name):
    frames = [frame for picture in SCENES for frame in pan(picture, 20)]
    options = {"g": "12"} | ({"bf": "2"} if codec in ("mpeg4", "mpeg2video") else {})
    levels = "yuvj420p" if codec == "mjpeg" else "yuv420p"
    path = write_clip(tmp_path / f"a.{suffix}", frames, 25, codec, options, levels)
    clip = probe(path)
    assert (clip.width, clip.height, clip.format, clip.damaged) == (*SIZE, name, False)
    assert clip.duration == pytest.approx(2.4, abs=0.05)
    with path.open("rb") as file:
        assert video.is_video(file)
    for number in (0, 1, 11, 12, 13, 23, 40, 59):
        still = frame_at(path, number / 25 + 0.01)
        assert still.time == pytest.approx(number / 25, abs=0.002)
        assert np.argmin([gap(still.pixels, frame) for frame in frames]) == number
    told = stills(path)
    assert {int(still.time / 0.8) for still in told} == {0, 1, 2}
    for still in told[::3]:
        assert gap(still.pixels, frame_at(path, still.time).pixels) == 0
    assert frame_at(path, 100).time == pytest.approx(2.36, abs=0.002)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_frames_are_upright(tmp_path, degrees, mirrored):
    def prepare(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    path = write_clip(tmp_path / "a.mov", held(SCENES[0], 2), prepare=prepare)
    expected = SCENES[0].rotate(degrees, expand=True)
    expected = expected.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else expected
    assert (probe(path).width, probe(path).height) == expected.size
    assert gap(poster(path).pixels, expected) < 8


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "mts"])
def test_pixels_are_made_square(tmp_path, suffix):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    path = write_clip(tmp_path / f"a.{suffix}", [SCENES[0].resize((240, 180))] * 5, prepare=prepare)
    assert probe(path).width == 320
    assert gap(poster(path).pixels, SCENES[0]) < 8


def test_an_interlaced_frame_shows_one_field(tmp_path):
    woven = np.zeros((480, 640, 3), np.uint8)
    woven[::2, :320] = woven[1::2, 320:] = 255
    options = {"flags": "+ildct+ilme", "crf": "10"}
    path = write_clip(tmp_path / "a.mts", [Image.fromarray(woven)] * 5, 25, options=options)
    levels = np.asarray(poster(path).pixels)
    assert levels[:, :180].min() > 240
    assert levels[:, 200:].max() < 15


def coded(path, signal, weights, is_full=False, size=(64, 48), **tags):
    """A plain 10-bit clip of this R'G'B', converted by the standards' own formulae."""
    (red, green, blue), (for_red, for_blue) = signal, weights
    luma = for_red * red + (1 - for_red - for_blue) * green + for_blue * blue
    chroma = (blue - luma) / (2 - 2 * for_blue), (red - luma) / (2 - 2 * for_red)
    levels = [1023 * luma if is_full else 64 + 876 * luma]
    levels += [512 + (1023 if is_full else 896) * each for each in chroma]
    frame = av.VideoFrame(*size, "yuv420p10le")
    for plane, level in zip(frame.planes, levels, strict=True):
        plane.update(np.full(plane.buffer_size // 2, round(level), "<u2"))
    options = tags | ({"color_range": "pc"} if is_full else {})
    return write_clip(path, [frame], options=options, pixel_format="yuv420p10le")


BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)


@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize(
    ("weights", "settings"),
    [
        (BT601, {}),
        (BT709, {"size": (1280, 720)}),
        (BT601, {"size": (1280, 720), "colorspace": "smpte170m"}),
        (BT709, {"colorspace": "bt709"}),
        (BT2020, {"colorspace": "bt2020nc"}),
    ],
)
def test_colours_follow_the_matrix_and_the_range(tmp_path, weights, settings, is_full):
    path = coded(tmp_path / "a.mp4", np.array([220, 40, 90]) / 255, weights, is_full, **settings)
    assert poster(path).pixels.getpixel((9, 9)) == pytest.approx((220, 40, 90), abs=2)


# The signals of an 18% grey card and of paper white are those of ITU-R BT.2408.
@pytest.mark.parametrize(
    ("transfer", "grey", "white"), [("smpte2084", 0.38, 0.58), ("arib-std-b67", 0.38, 0.75)]
)
def test_hdr_is_toned_down(tmp_path, transfer, grey, white):
    tags = {"colorspace": "bt2020nc", "color_primaries": "bt2020", "color_trc": transfer}
    paths = (coded(tmp_path / "a.mp4", [each] * 3, BT2020, **tags) for each in (grey, white, 1))
    card, paper, peak = (poster(path).pixels.getpixel((9, 9))[1] for path in paths)
    assert 90 < card < 120 and 230 < paper < 245 < peak


@pytest.mark.parametrize("suffix", ["mts", "mkv"])
def test_times_count_from_the_start_at_any_frame_rate(tmp_path, suffix):
    times = [100, 100.04, 101.5, 101.52, 104, 104.1]
    frames = [picture for picture in SCENES for _ in range(2)]
    path = write_clip(tmp_path / f"a.{suffix}", frames, times=times, options={"bf": "0"})
    assert probe(path).duration == pytest.approx(4.2, abs=0.11)
    assert not probe(path).damaged
    assert [still.time for still in stills(path)] == [0, 1.5, 4]
    assert frame_at(path, 3).time == 1.52


def test_a_recording_without_duration_or_cues_is_measured(tmp_path):
    film = write_film(tmp_path / "a.webm", SCENES, muxing={"live": "1"}, options={"g": "10"})
    with av.open(str(film.path)) as container:
        assert container.duration is None
    assert (probe(film.path).duration, probe(film.path).damaged) == (6, False)
    assert gap(frame_at(film.path, 4.5).pixels, SCENES[2]) < 8


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path, suffix):
    def prepare(stream):
        add_silence(stream.container, stream.container.add_stream("aac", 8000, layout="mono"), 5)

    clip = probe(write_clip(tmp_path / f"a.{suffix}", held(SCENES[0], 10), prepare=prepare))
    assert (round(clip.duration), clip.damaged) == (5, False)


UTC_TIME = {"creation_time": "2023-07-14T10:20:05Z"}
APPLE = "com.apple.quicktime."


@pytest.mark.parametrize(
    ("tags", "taken", "camera"),
    [
        ({}, None, ""),
        (
            UTC_TIME
            | {f"{APPLE}creationdate": "2023-07-14T19:20:05+0900"}
            | {f"{APPLE}make": "Apple", f"{APPLE}model": "iPhone 14"},
            datetime(2023, 7, 14, 19, 20, 5),
            "Apple iPhone 14",
        ),
        (
            UTC_TIME | {"com.android.manufacturer": "Google", "com.android.model": "Pixel 7"},
            datetime(2023, 7, 14, 10, 20, 5, tzinfo=UTC).astimezone().replace(tzinfo=None),
            "Google Pixel 7",
        ),
        (
            UTC_TIME | {"com.samsung.android.utc_offset": "-0500"},
            datetime(2023, 7, 14, 5, 20, 5),
            "",
        ),
    ],
)
def test_the_date_and_camera_of_phones(tmp_path, tags, taken, camera):
    muxing = {"movflags": "use_metadata_tags"}
    clip = probe(write_clip(tmp_path / "a.mov", SCENES, metadata=tags, muxing=muxing))
    dated = dates.best(clip.annotations.dates)
    assert (dated and dated.local, clip.annotations.capture.camera) == (taken, camera)


def test_pyav_loads_only_when_a_video_is_read():
    script = "import sys, imagehash_app.imaging.video; sys.exit('av' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
