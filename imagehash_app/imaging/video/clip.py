"""What a video is: its size, its true length, and when and with what it was taken."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.metadata.annotations import Annotations
from imagehash_app.imaging.metadata.movies import Movie, movie_annotations, read_movie
from imagehash_app.imaging.video.film import DAMAGED, Film, opened
from imagehash_app.imaging.video.pixels import display_size

MAX_HOURS = 12
_TOO_LONG = f"The video is endless, or says that it lasts over {MAX_HOURS} hours."
_FORMATS = {"avi": "AVI", "mpegts": "MTS", "asf": "WMV", "dv": "DV", "flv": "FLV"}
_FORMATS |= {"mpeg": "MPEG", "mpegvideo": "MPEG"}
_PACKETS_TRIED = 1000
_SLACK = 1.0
"""Seconds by which a sound file's header may overstate its length."""


@dataclass(frozen=True)
class Clip:
    """Upright, in square pixels. One that is ``damaged`` is cut short at ``duration``."""

    width: int
    height: int
    duration: float
    format: str
    annotations: Annotations
    damaged: bool = False


def probe(file: BinaryIO) -> Clip:
    file.seek(0)
    head, movie = file.read(64), read_movie(file)
    with opened(file) as film:
        stated = _stated_duration(film)
        if stated > MAX_HOURS * 3600:
            raise UnreadableImage(_TOO_LONG)
        first = next(film.frames(islice(film.packets(0), _PACKETS_TRIED)), None)
        if first is None:
            raise UnreadableImage(DAMAGED)
        width, height = display_size(first.frame, film.stream)
        duration = max(_true_duration(film, stated), first.time + 0.001)
        kind = _format(film.container.format.name, head)
        is_cut_short = duration < stated - min(_SLACK, 0.1 + stated / 5)
        return Clip(width, height, duration, kind, _annotations(movie, film), is_cut_short)


def _stated_duration(film: Film) -> float:
    if film.container.format.name == "avi":  # FFmpeg shortens its duration to fit the file.
        return float(film.stream.frames * (film.stream.time_base or 0))
    duration = (film.container.duration or 0) / 1e6
    if film.container.streams.subtitles or film.container.streams.data:  # They may outlast it.
        duration = min(duration, _stream_duration(film))
    # Matroska states where it ends, even if it starts late.
    return duration - max(film.origin, 0) * film.container.format.name.startswith("matroska")


def _stream_duration(film: Film) -> float:
    """Of the picture alone. Matroska has it in a tag, if at all."""
    if stated := re.fullmatch(r"(\d+):(\d+):([\d.]+)", film.stream.metadata.get("DURATION", "")):
        return int(stated[1]) * 3600 + int(stated[2]) * 60 + float(stated[3])
    return float((film.stream.duration or 0) * (film.stream.time_base or 0))


def _true_duration(film: Film, stated: float) -> float:
    """A recording that was broken off states none, and a broken download too much."""
    if stated > 0 and film.seek(max(0, stated - _SLACK)) and (end := _last_end(film)):
        return end
    film.rewind()
    return _last_end(film)


def _last_end(film: Film) -> float:
    end = 0.0
    for packet in film.demux():
        ticks = packet.dts if film.counts_frames or packet.pts is None else packet.pts
        if ticks is None or packet.is_discard or packet.stream.type not in ("video", "audio"):
            continue
        end = max(end, (ticks + (packet.duration or 1)) * float(packet.time_base) - film.origin)
        if end > MAX_HOURS * 3600:
            raise UnreadableImage(_TOO_LONG)
    return round(end, 3)


def _format(demuxer: str, head: bytes) -> str:
    if demuxer.startswith("matroska"):
        return "WebM" if b"webm" in head else "MKV"
    if demuxer.startswith("mov"):
        brand = head[8:10] if head[4:8] == b"ftyp" else b"qt"
        return {b"qt": "MOV", b"3g": "3GP"}.get(brand, "MP4")
    return _FORMATS[demuxer]


def annotations_of(file: BinaryIO) -> tuple[Annotations, float]:
    """What a video says of itself, and the length that it states."""
    movie = read_movie(file)
    with opened(file) as film:
        return _annotations(movie, film), _stated_duration(film)


def _annotations(movie: Movie, film: Film) -> Annotations:
    return movie_annotations(movie, film.container.metadata, film.container.format.name == "avi")
