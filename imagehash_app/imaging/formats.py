"""The suffixes that make a file a candidate. Its content then picks the decoder."""

_SUFFIXES = {
    "JPEG": "jpg jpeg jpe jfif jif mpo",
    "PNG": "png apng",
    "GIF": "gif",
    "BMP": "bmp",
    "TIFF": "tif tiff",
    "WebP": "webp",
    "AVIF": "avif avifs",
    "HEIF": "heic heif heics heifs hif",
    "JPEG XL": "jxl",
    "JPEG 2000": "jp2 j2k j2c jpc jpf jpx",
    "PSD": "psd psb",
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
