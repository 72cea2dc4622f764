"""Single frames of a video."""

from dataclasses import dataclass
from typing import BinaryIO

from PIL import Image

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.imaging.video.film import DAMAGED, opened, whole_milliseconds
from imagehash_app.imaging.video.frame_summary import FrameSummary, Summariser
from imagehash_app.imaging.video.pixels import picture_of
from imagehash_app.imaging.video.skimming import STEP

_POSTER_WITHIN = 10.0


@dataclass(frozen=True, eq=False)
class Still:
    """``time`` is in seconds, to the millisecond. ``pixels`` is upright sRGB."""

    time: float
    pixels: Image.Image


def poster(file: BinaryIO) -> Still:
    """The first frame, unless the film opens on black or fades in."""
    with opened(file) as film:
        summarise = Summariser()
        best: FrameSummary | None = None
        due = 0.0
        for timed in film.frames(film.packets(0)):
            if timed.time < due:
                continue
            summary, due = summarise(timed), timed.time + STEP
            if best is None or _is_clearer(summary, best):
                best = summary
            elif not best.is_black:
                break
            if timed.time >= _POSTER_WITHIN:
                break
        if best is None:
            raise UnreadableImage(DAMAGED)
        return Still(best.time, picture_of(best.frame, film.stream, WORKING_SIZE))


def _is_clearer(summary: FrameSummary, other: FrameSummary) -> bool:
    return not summary.is_black and (other.is_black or summary.contrast > 1.02 * other.contrast)


def frame_at(file: BinaryIO, time: float, longest_side: int = WORKING_SIZE) -> Still:
    """The frame that a player shows at that time, or else the nearest."""
    time = whole_milliseconds(time)
    with opened(file) as film:
        shown = None
        for timed in film.frames(film.packets(time)):
            if shown is None or timed.time <= time:
                shown = timed
            if timed.time >= time:
                break
        if shown is None:
            raise UnreadableImage(DAMAGED)
        return Still(shown.time, picture_of(shown.frame, film.stream, longest_side))
