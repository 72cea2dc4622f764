"""Metadata as cameras, photo managers and Google Takeout write it."""

import json
import struct
from datetime import UTC, datetime

from PIL import Image

from tests.videos import write_clip

_SPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "ps": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "ext": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg": "http://www.metadataworkinggroup.com/schemas/regions/",
    "area": "http://ns.adobe.com/xmp/sType/Area#",
    "mp": "http://ns.microsoft.com/photo/1.2/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
}
# Two entries: the zone +02:00 with 2019-07, and the 14th at 15:20:05.
AVCHD_NOTE = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66 4d44504d 02 1804201907 1914152005")


def xmp(*elements, attributes=""):
    spaces = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _SPACES.items())
    description = f"<rdf:Description {attributes}>{''.join(elements)}</rdf:Description>"
    return f"<rdf:RDF {spaces}>{description}</rdf:RDF>".encode()


def bag(name, *items):
    members = "".join(f"<rdf:li>{item}</rdf:li>" for item in items)
    return f"<{name}><rdf:Bag>{members}</rdf:Bag></{name}>"


def _region(name, kind):
    area = '<mwg:Area area:x="0.25" area:y="0.375" area:w="0.125" area:h="0.25"/>'
    return f'<rdf:Description mwg:Name="{name}" mwg:Type="{kind}">{area}</rdf:Description>'


_MWG = bag("mwg:RegionList", _region("Ada", "Face"), _region("Spot", "Focus"))
_MICROSOFT = bag(
    "mp:Regions", '<rdf:Description mp:PersonDisplayName="Bo" mp:Rectangle="0.5, 0, 0.25, 0.5"/>'
)
FACES = f"<mwg:Regions>{_MWG}</mwg:Regions><mp:RegionInfo>{_MICROSOFT}</mp:RegionInfo>" + bag(
    "ext:PersonInImage", "Cy", "Ada", "Unknown"
)
ACDSEE = """<acdsee:categories><![CDATA[<Categories><Category Assigned="0">Birds<Category \
Assigned="1">Tern</Category></Category></Categories>]]></acdsee:categories>
<acdsee:rating>3</acdsee:rating>"""


def exif(taken=None, zone=None, fraction=None, position=None, orientation=1):
    tags = Image.Exif()
    tags[274] = orientation
    times = {36867: taken, 36881: zone, 37521: fraction}
    tags[0x8769] = {number: text for number, text in times.items() if text}
    if position:
        north, east = position
        tags[0x8825] = {
            1: "NS"[north < 0],
            2: (abs(north), 0.0, 0.0),
            3: "EW"[east < 0],
            4: (abs(east), 0.0, 0.0),
        }
    return tags


def picture(path, tags=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (32, 24), "teal").save(path, exif=tags or exif(), **options)
    return path


def record(utc, **more):
    """Takeout's."""
    seconds = int(datetime.fromisoformat(utc).replace(tzinfo=UTC).timestamp())
    return json.dumps({"photoTakenTime": {"timestamp": str(seconds)}, **more})


def film(path, *boxes, **tags):
    """It lasts a second. FFmpeg writes the movie's box last, so ``boxes`` are appended to it."""
    write_clip(path, [Image.new("RGB", (64, 48), "teal")] * 2, rate=2, metadata=tags)
    if boxes:
        head, _, movie = path.read_bytes().rpartition(b"moov")
        path.write_bytes(head[:-4] + box(b"moov", movie, *boxes))
    return path


def box(name, *parts):
    body = b"".join(parts)
    return (8 + len(body)).to_bytes(4) + name + body


def apple_keys(texts):
    keys = (box(b"mdta", f"com.apple.quicktime.{key}".encode()) for key in texts)
    values = (
        box(number.to_bytes(4), box(b"data", struct.pack(">II", 1, 0), text.encode()))
        for number, text in enumerate(texts.values(), 1)
    )
    handler = box(b"hdlr", bytes(8), b"mdta", bytes(14))
    names = box(b"keys", len(texts).to_bytes(8), *keys)
    return box(b"meta", handler, names, box(b"ilst", *values))


def nikon(taken, zone):
    texts = {0x12: taken.encode() + b"\0", 0x19: zone.encode() + b"\0"}
    entries = (struct.pack(">IHH", tag, 2, len(text)) + text for tag, text in texts.items())
    return box(b"NCDT", box(b"NCTG", *entries))


def sony(taken):
    return box(b"meta", bytes(4), box(b"xml ", f'<CreationDate value="{taken}"/>'.encode()))


def explorer(keyword):
    text, key = f"{keyword}\0".encode("utf-16-le"), b"WM/Category"
    entry = len(key).to_bytes(4) + key + struct.pack(">IIH", 1, 6 + len(text), 8) + text
    return box(b"Xtra", (4 + len(entry)).to_bytes(4), entry)
