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

EXTENSIONS = frozenset(f".{suffix}" for names in _SUFFIXES.values() for suffix in names.split())
RAW_EXTENSIONS = frozenset(f".{suffix}" for suffix in _SUFFIXES["RAW"].split())
