"""The suffixes that make a file a candidate. Its content then picks the decoder."""

import re

_SUFFIXES = {
    "JPEG": "jpg jpeg jpe jfif jif jfi pjpeg pjp mpo",
    "PNG": "png apng",
    "GIF": "gif",
    "BMP": "bmp dib",
    "TIFF": "tif tiff",
    "WebP": "webp",
    "AVIF": "avif avifs",
    "HEIF": "heic heif heics heifs hif",
    "JPEG XL": "jxl",
    "JPEG 2000": "jp2 j2k j2c jpc jpf jpx",
    "PSD": "psd psb",
    "Netpbm": "pbm pgm ppm pnm pam pfm",
    "TGA": "tga targa",
    "DDS": "dds",
    "QOI": "qoi",
    "PCX": "pcx",
    "Icons": "ico cur icns",
    "SVG": "svg svgz",
    "Krita and OpenRaster": "kra krz ora",
    "RAW": "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf pef raf rw2 "
    "rwl sr2 srf srw",
}


def suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


EXTENSIONS = suffixes(" ".join(_SUFFIXES.values()))
RAW_EXTENSIONS = suffixes(_SUFFIXES["RAW"])
VIDEO_EXTENSIONS = suffixes(
    "360 3g2 3gp asf avi braw crm dv flv insv m2t m2ts m4v mjpeg mkv mod mov mp mp4 mpeg mpg mts "
    "mxf ogv r3d tod ts vob webm wmv"
)
_READABLE_VIDEOS = VIDEO_EXTENSIONS - suffixes("braw crm mjpeg mxf ogv r3d")
_PACKET_BYTES = {".ts": 188, ".mod": 2048}

# What a download adds to a suffix: a size (.jpg_large, .jpg:orig, .jpeg!d), the address's query
# (.jpg?w=640&v=1.2), or wget's number (.jpg.1). A backup such as ExifTool's .jpg_original is left
# out, since it could become the keeper of the photo itself.
_DOWNLOADED = re.compile(
    r"""\.(?:jpe?g|jfif|png|gif|webp|avif|heic|jxl|bmp|tiff?|svg|ico)
    (?![-_](?:original|backup|bak|old)\Z)
    (?: [^a-z0-9.][^.]+ | [^a-z0-9.][^.=]*=[^.]*(?:\.\d[^.]*)+ | large|orig | \.\d\d? )\Z""",
    re.VERBOSE,
)
DOWNLOADED_PATTERNS = (".jpg?*", ".jpeg?*", ".png?*", ".gif?*", ".webp?*")
"""The commonest of those, as nearly as a file dialog's wildcards can say it."""


def is_picture_name(name: str) -> bool:
    name = name.lower()
    return name[name.rfind(".") :] in EXTENSIONS or _DOWNLOADED.search(name) is not None


def is_video_name(name: str) -> bool:
    return name[name.rfind(".") :].lower() in _READABLE_VIDEOS


def may_be_video(name: str, size: int) -> bool:
    """Whether a file with a video's suffix is worth offering to the decoder. Programmers use the
    suffixes of two kinds of stream, each of which is large or a number of whole packets."""
    packet = _PACKET_BYTES.get(name[name.rfind(".") :].lower())
    return not packet or size >= 1 << 20 or (size > packet and not size % packet)
