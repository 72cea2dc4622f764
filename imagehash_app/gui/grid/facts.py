"""What the inspector says of an image, in the words and units that photographers use."""

import datetime

from imagehash_app.gui.wording import clock, size_text
from imagehash_app.library.places.places import title_of
from imagehash_app.records import MAX_RATING, REJECTED, DateSource, ImageInfo, Shot

_DATE_SOURCES: dict[DateSource, str] = {
    "exif": "EXIF",
    "xmp": "XMP",
    "sidecar": "XMP sidecar",
    "iptc": "IPTC",
    "png": "PNG",
    "takeout": "Google Takeout",
    "name": "File name",
    "saved": "Last save (EXIF)",
    "mtime": "Last change of file",
}
FACTS = (
    *("Video", "Rating", "People", "Labels", "Was also in", "Date", "Place", "Position"),
    *("Camera", "Lens", "Exposure", "Dimensions", "File", "Damage", "Dated by"),
)
"""What people look for most comes first."""


def facts_of(info: ImageInfo, is_found: bool = False) -> dict[str, str]:
    """By the titles in ``FACTS``. One that is not known is empty."""
    return {
        "Video": _video_text(info, is_found),
        "Rating": stars(info.rating),
        "Labels": ", ".join(info.labels) or "None",
        "People": ", ".join(info.people),
        "Place": title_of(info.place) if info.place else "",
        "Position": "{:.4f}, {:.4f}".format(*info.position) if info.position else "",
        "Was also in": ", ".join(info.former_folders),
        "Date": _date_text(info),
        "Camera": info.camera,
        "Lens": info.shot.lens,
        "Exposure": exposure_text(info.shot),
        "Dimensions": f"{info.width:,} × {info.height:,}",
        "File": f"{info.format} · {size_text(info.size)}",
        "Damage": "The file is cut short" if info.damaged else "",
        "Dated by": _DATE_SOURCES[info.date_source],
    }


def _video_text(info: ImageInfo, is_found: bool) -> str:
    if info.duration is None:
        return ""
    length = clock(info.duration, is_length=True)
    return f"Found at {clock(info.time or 0)} of {length}" if is_found else f"{length} long"


def stars(rating: int) -> str:
    if rating == REJECTED:
        return "Rejected"
    return ("★" * rating).ljust(MAX_RATING, "☆") if rating else ""


def exposure_text(shot: Shot) -> str:
    """On two lines, if there is much to say."""
    parts = [
        shot.shutter and _shutter_text(shot.shutter),
        shot.aperture and f"f/{round(shot.aperture, 2 if shot.aperture < 1 else 1):g}",
        shot.iso and f"ISO {shot.iso}",
        shot.focal_length and f"{round(shot.focal_length, 1):g} mm",
    ]
    known = [part for part in parts if isinstance(part, str)]
    return "\n".join(" · ".join(line) for line in (known[:2], known[2:]) if line)


def _shutter_text(seconds: float) -> str:
    """As cameras show it: 1/4, but 0.3."""
    return f"1/{1 / seconds:.0f} s" if seconds < 0.28 else f"{round(seconds, 1):g} s"


def _date_text(info: ImageInfo) -> str:
    """Midnight stands for a source that gives no time."""
    time = f", {info.date:%H:%M}" if info.date.time() != datetime.time() else ""
    return f"{info.date.day} {info.date:%b %Y}{time}"
