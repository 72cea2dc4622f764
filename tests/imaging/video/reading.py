import numpy as np

from imagehash_app.imaging import video


def probe(path):
    with open(path, "rb") as file:
        return video.probe(file)


def poster(path):
    with open(path, "rb") as file:
        return video.poster(file)


def frame_at(path, time, *size):
    with open(path, "rb") as file:
        return video.frame_at(file, time, *size)


def stills(path):
    with open(path, "rb") as file:
        duration = video.probe(file).duration
        parts = video.segments(duration)
        return [
            each for part in parts for each in video.representative_frames(file, *part, duration)
        ]


def gap(first, second):
    """In levels of 255, on average."""
    assert first.size == second.size
    return np.abs(np.asarray(first, float) - np.asarray(second)).mean()
