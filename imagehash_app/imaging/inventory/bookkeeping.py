"""The only things that a file may hold, and its keeper lack: what describes the encoding or the
saving, and what systems, sync clients and websites add unasked.

A place is named as ``fields`` and ``attributes`` name it. Add to these lists with care.
"""

import re

_ENCODING = r"""
    # Size, samples, strips and tiles, orientation, JPEG's tables, versions, and padding.
    (EXIF|preview)\ (25[4-9]|26[26]|27[347-9]|28[014]|29[2367]|317|32[02-5]|33[89]|34[017]
        |51[2-9]|52[0-19]|53[0-2]|34675|36864|3712[12]|4096[0-3]|5993[23]|2075[2-4]|77[01]|769)
    | GPS\ 0 | Interop\ (1|2|409[6-8]) | IPTC\ (1:(0|20|22|90)|2:0)
    | .*/tiff/1.0/\ (Image(Width|Length)|BitsPerSample|Compression|Photometric\w+|Orientation
        |SamplesPerPixel|PlanarConfiguration|YCbCr\w+|ResolutionUnit|NativeDigest)
    | .*/exif/1.0/\ (Pixel[XY]Dimension|ColorSpace|\w+Version|ComponentsConfiguration|NativeDigest)
    | .*/photoshop/1.0/\ (ColorMode|ICCProfile|LegacyIPTCDigest) | .*/elements/1.1/\ format
    | .*/xmp/note/\ HasExtendedXMP | Photoshop\ (1005|1030|1039|1057|1061)
    | JPEG\ APP(0\ JF(IF|XX)|2\ (ICC_PROFILE|MPF)|14\ Adobe.*)
    | PNG\ (IHDR|PLTE|tRNS|iCCP|sRGB|bKGD|pHYs|iDOT|orNT) | WebP\ (VP8[\ LX]|ALPH|ICCP)
    | GIF\ (249|NETSCAPE2.0|ICCRGBG1012|XMP\ DataXMP|ImageMagick)
    | box\ (ftyp|mdat|hdlr|dinf|pitm|iloc|iinf|iref|iprp|idat|ispe|pixi|colr|hvcC|av1C|irot|imir
        |auxC|JXL\ |jxl[cpli]|jbrd|jP\ \ |ihdr|bpcc|cdef|jp2c)
    | text\ (dpi|gamma|jfif.*|(icc|jpeg|png|tiff|mime|webp|heic|psd):.*)
"""
_SAVING = r"""
    (EXIF|preview)\ (11|305|316|36880|37520) | IPTC\ 2:(65|70) | PNG\ tIME
    | .*/xap/1.0/\ (CreatorTool|MetadataDate) | .*/tiff/1.0/\ Software
    | text\ (software|date:(create|modify|timestamp)|(create|modify)-date|thumb::.*)
"""
_UNASKED = r"""
    # The ids of files.
    .*/xap/1.0/mm/\ ((Original)?DocumentID|InstanceID)
    # Security labels, download marks, last-used dates, and the ids and sums of sync clients.
    | attribute\ (security\..* | system\..* | trusted\..* | btrfs\..* | (user\.)?(
        xdg\.(origin|referrer)\..* | mime_type | charset | dosattrib | samba_pai | rsync\..*
        | checksum\..* | shatag\..* | (com\.)?(dropbox|google\.drivefs|microsoft\.onedrive)\..*
        | (nextcloud|owncloud|syncthing|rclone)\..* | zone\.identifier | smartscreen
        | com\.apple\.(quarantine|provenance|macl|lastuseddate.*|textencoding|fileprovider\..*
            |icloud\..*|decmpfs|cscachefs|assetsd\.(uuid|importedby.*|creatorbundleid)
            |metadata:(kmditem(wherefroms|downloadeddate|(is)?screencapture\w*)|kmdlabel_.*))))
"""
_PLACES = re.compile(f"{_ENCODING}|{_SAVING}|{_UNASKED}", re.VERBOSE | re.IGNORECASE | re.DOTALL)

# Places that may hold anything, and so are passed over only with these values.
_PLACES_WITH_VALUES = re.compile(
    r"""
    (comment|description)=(
        (created|made|generated|compressed|optimi[sz]ed|resized|converted|saved|encoded)
            \ (with|by|using)\ (the\ )?(gimp|\w*magick|pil|\w*jpe?g\w*|\w*png\w*|openjpeg|ezgif
            |paint\.net|photoshop|irfanview|inkscape|a\ mac)(\ (version\ |v)?\d[\w.-]*)?
        | creator:\ gd-jpeg[\w\ .,=()]* | lavc[\d.]+ | intel\(r\)\ (jpeg|ipp)[\w\ .,()\[\]]*
        | applemark | file\ written\ by\ adobe\ photoshop\S*\ [\d.]+
        | lead\ technologies\ inc\.\ v[\d.]+ | screenshot | \{"shape":\ \[[\d,\ ]*\]\})
    | rating=0 | resolution=(72|96|1|0)
    | ((EXIF|preview)\ 306|.*/\ (ModifyDate|DateTime))=(199[5-9]|2\d\d\d|0000).*  # Or it was typed.
    | (EXIF\ 42016|.*/\ ImageUniqueID|text\ signature)=[\da-f-]{16,}
    | .*/xap/1.0/mm/\ (History|DerivedFrom)=(?!.*(filePath|parameters(?!\W+(converted\ )?from))).*
    | IPTC\ 2:40=FBMD[\da-f]+ | IPTC\ 2:103=(?-i:(?!.*[a-z]{5})(?=.*[a-z])[\w-]{20})  # Facebook's.
    | JPEG\ APP12\ Ducky=4475636b7900010004000000..0000  # Its quality alone.
    | PNG\ gAMA=0000b18[ef] | PNG\ cHRM=00007a2[56]0000808[34].* | PNG\ cICP=010d0001  # sRGB.
    | PNG\ sBIT=(08)+ | box\ pasp=(0000000.){2} | attribute\ (user\.)?com\.apple\.finderinfo=
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
LONGEST_VALUE = 128


def is_bookkeeping(place: str, value: str) -> bool:
    """Bytes come in hexadecimal."""
    return bool(_PLACES.fullmatch(place) or _PLACES_WITH_VALUES.fullmatch(f"{place}={value}"))
