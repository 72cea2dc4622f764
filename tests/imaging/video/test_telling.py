from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageOps

from imagehash_app.imaging import video
from imagehash_app.imaging.video import film as films
from imagehash_app.imaging.video import frame_choice, skimming
from tests.imaging.video.reading import gap, poster, stills
from tests.videos import SIZE, held, pan, scene, write_clip, write_film

SCENES = [scene(seed, SIZE) for seed in range(8)]
BLACK = Image.new("RGB", SIZE)


def keyframe_every(count):
    return {"g": str(count), "sc_threshold": "0"}


@pytest.fixture(params=["whole", "skimmed"])
def decoding(request, monkeypatch):
    """Small clips are cheap enough to decode whole, and HD is not."""
    if request.param == "skimmed":
        monkeypatch.setattr(skimming, "_AFFORDABLE", 0)


@pytest.mark.parametrize("options", [{}, keyframe_every(25), keyframe_every(1000)])
def test_each_shot_gives_one_frame_however_short(tmp_path, decoding, options):
    pictures = [*SCENES[:5], SCENES[3], *SCENES[5:7]]  # It cuts away, and back.
    lengths = [2.2, 0.32, 3, 1.6, 0.4, 1.2, 2, 0.4]
    film = write_film(tmp_path / "a.mp4", pictures, lengths, rate=25, options=options)
    told = stills(film.path)
    assert [film.shot_at(still.time) for still in told] == list(range(8))
    assert all(gap(still.pixels, each) < 10 for still, each in zip(told, pictures, strict=True))


def test_shots_are_told_apart_in_a_letterbox_and_by_colour_alone(tmp_path):
    boxed = [ImageOps.pad(picture.resize((100, 180)), SIZE) for picture in SCENES[:3]]
    plain = [Image.new("RGB", SIZE, colour) for colour in ("red", "blue", "grey", "white")]
    film = write_film(tmp_path / "a.mp4", boxed + plain, 1)
    assert [film.shot_at(still.time) for still in stills(film.path)] == list(range(7))


def test_black_and_fading_frames_are_passed_over(tmp_path):
    rise = np.linspace(0, 1, 8).tolist()
    shares = [0] * 4 + rise + [1] * 10 + rise[::-1]
    frames = [Image.blend(BLACK, picture, share) for picture in SCENES[:2] for share in shares]
    path = write_clip(tmp_path / "a.mp4", frames)
    first, second = stills(path)
    assert max(gap(first.pixels, SCENES[0]), gap(second.pixels, SCENES[1])) < 8
    assert gap(poster(path).pixels, SCENES[0]) < 8


def test_a_black_film_still_has_a_frame(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [BLACK] * 5)
    assert len(stills(path)) == 1
    assert poster(path).time == 0


def test_a_pan_gives_frames_that_overlap(tmp_path, decoding):
    """It crosses one width of the frame in 8 seconds."""
    frames = pan(scene(0, (960, 270)), 80, share=1)
    times = [still.time for still in stills(write_clip(tmp_path / "a.mp4", frames))]
    assert 4 <= len(times) <= 9
    assert max(np.abs(np.subtract.outer(np.arange(80) / 10, times)).min(axis=1)) / 8 < 0.15


def test_a_pan_is_followed_up_to_a_cut(tmp_path, decoding):
    """The keyframe ahead opens another shot, so it says nothing of this one."""
    frames = [*pan(scene(0, (960, 270)), 45, share=1), *held(SCENES[1], 10)]
    path = write_clip(tmp_path / "a.mp4", frames, options=keyframe_every(45))
    assert len([still for still in stills(path) if still.time < 4.5]) >= 3


@pytest.mark.parametrize("suffix", ["mp4", "mts"])
@pytest.mark.parametrize("interval", [1, 5, 22, 42, 1000])
def test_no_gap_is_long_within_or_between_segments(tmp_path, decoding, suffix, interval):
    frames = held(SCENES[0], 500, (64, 36))
    path = write_clip(tmp_path / f"a.{suffix}", frames, 5, options=keyframe_every(interval))
    times = [still.time for still in stills(path)]
    assert all(0 < later - earlier <= 5.001 for earlier, later in pairwise([-0.001, *times, 100]))
    assert len(times) <= 30


def test_a_quiet_film_is_read_from_its_keyframes(tmp_path, monkeypatch):
    path = write_clip(tmp_path / "a.mp4", held(SCENES[0], 300), options=keyframe_every(20))
    packets, decode = [], films.Film.decode
    monkeypatch.setattr(skimming, "_AFFORDABLE", 0)
    monkeypatch.setattr(films.Film, "decode", lambda *a: packets.append(a[1]) or decode(*a))
    assert len(stills(path)) >= 6
    assert len([packet for packet in packets if packet]) < 50


def test_the_limit_is_spread_over_the_film(tmp_path, monkeypatch):
    monkeypatch.setattr(frame_choice, "MAX_FRAMES", 40)
    film = write_film(tmp_path / "a.mp4", SCENES * 25, 0.5, (64, 36), rate=2)
    times = [still.time for still in stills(film.path)]
    assert 30 < len(times) < 40
    assert max(np.diff([0, *times, 100])) <= 5


@pytest.mark.parametrize("duration", [0.04, 59, 91, 3600.5])
def test_segments_cover_the_film(duration):
    parts = video.segments(duration)
    assert (parts[0][0], parts[-1][1]) == (0, duration)
    assert all(first[1] == second[0] for first, second in pairwise(parts))
    assert all(0 < end - start <= 90 for start, end in parts)
