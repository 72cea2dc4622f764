"""Reads video from an open file. PyAV is imported only inside calls."""

from imagehash_app.imaging.video.clip import Clip, annotations_of, probe
from imagehash_app.imaging.video.film import is_video
from imagehash_app.imaging.video.frame_choice import MAX_FRAMES, representative_frames, segments
from imagehash_app.imaging.video.stills import Still, frame_at, poster

__all__ = [
    "MAX_FRAMES",
    "Clip",
    "Still",
    "annotations_of",
    "frame_at",
    "is_video",
    "poster",
    "probe",
    "representative_frames",
    "segments",
]
