import io
import json
import struct
from datetime import datetime

import pytest
from PIL import Image

from imagehash_app.imaging.metadata import dates
from imagehash_app.imaging.metadata.annotations import embedded_annotations
from imagehash_app.imaging.metadata.takeout import takeout_annotations

MOMENT = datetime(2019, 7, 14, 15, 20, 5)
MINUTE, DAY = MOMENT.replace(second=0), datetime(2019, 7, 14)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        *((text, MOMENT) for text in ("2019:07:14 15:20:05", "2019-07-14T15:20:05.50+02:00")),
        *((text, MOMENT) for text in ("2019/07/14 15:20:05Z", "2019.07.14 15.20.05\0junk")),
        *(
            (text, MOMENT)
            for text in ("2019: 7:14 15:20: 5", "2019:7:14:15:20:5", "20190714 152005")
        ),
        *((text, MOMENT) for text in ("Sun Jul 14 15:20:05 2019", "14.07.2019 15:20:05")),
        *(
            (text, MOMENT)
            for text in ("07/14/2019 3:20:05 PM", "20190714T152005", "20190714152005")
        ),
        *((text, MINUTE) for text in ("2019:07:14 15:20", "2019-07-14T15:20+02:00")),
        *((text, DAY) for text in ("2019:07:14", "2019:07:14   :  :  ", "2019:07:14 99:00:00")),
        ("2019:07:14 24:10:00", DAY.replace(minute=10)),
        ("2019:07:14 15:20:70", MINUTE.replace(second=59)),
        ("1958", datetime(1958, 1, 1)),
        ("2000", datetime(2000, 1, 1)),
        ("1958-03", datetime(1958, 3, 1)),
        *(
            (text, None)
            for text in ("", "0000:00:00 00:00:00", "    :  :     :  :  ", "1234 Main St")
        ),
        *(
            (text, None)
            for text in ("2002:12:08 12:00:00", "1970:01:01 01:00:00", "2019:02:30 10:00")
        ),
        *((text, None) for text in ("04/05/2019", "4501:01:01 00:00:00", "1980:01:01 00:00:00")),
    ],
)
def test_written_dates(text, moment):
    assert dates.parse(text) == moment


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        *((name, MOMENT) for name in ("IMG_20190714_152005.jpg", "PXL_20190714_152005123.MP.jpg")),
        *((name, MOMENT) for name in ("20190714_152005(0).jpg", "2019-07-14 15.20.05.jpg")),
        ("Screenshot 2019-07-14 at 3.20.05\u202fPM.png", MOMENT),
        ("Capture d’écran 2019-07-14 à 15.20.05.png", MOMENT),
        ("Captura de pantalla 2019-07-14 a las 15.20.05.png", MOMENT),
        ("Captura de pantalla 2019-07-14 a la(s) 3.20.05 p.m..png", MOMENT),
        ("截屏2019-07-14 下午3.20.05.png", MOMENT),
        ("스크린샷 2019-07-14 오후 3.20.05.png", MOMENT),
        ("스크린샷 2019-07-14 오전 12.20.05.png", MOMENT.replace(hour=0)),
        ("Image Jul 14, 2019, 03_20_05 PM.png", MOMENT),
        *((name, DAY) for name in ("Scan 14.07.2019.jpg", "CamScanner 07-14-2019 15.20.jpg")),
        *((name, None) for name in ("Scan 04-07-2019.jpg", "SKU-14-07-2019.jpg")),
        *((name, None) for name in ("v1.14.07.2019.png", "2002-12-08 12.00.00.jpg")),
        ("Screenshot_2019-07-14-15-20-05-123_com.app.jpg", MOMENT),
        ("Screenshot 2019-07-14 152005.png", MOMENT),
        *((name, MOMENT) for name in ("signal-2019-07-14-152005.jpg", "IMG20190714152005.jpg")),
        ("photo_12@14-07-2019_15-20-05.jpg", MOMENT),
        ("FB_IMG_1563105600000.jpg", datetime.fromtimestamp(1563105600)),
        *(
            (name, DAY)
            for name in ("IMG-20190714-WA0007.jpg", "Lake 2019-07-14.jpg", "20190714 Lake.jpg")
        ),
        *(
            (name, None)
            for name in ("20190714.jpg", "n02019071_4.jpg", "sku20190714.jpg", "1563105600000.jpg")
        ),
        *(
            (name, None)
            for name in ("IMG_20191314_152005.jpg", "2119-07-14.jpg", "COCO_000020190714.jpg")
        ),
        ("ab20190714152005cdef0123456789ab.jpg", None),
    ],
)
def test_dates_in_names(name, moment):
    found = dates.from_name(name)
    assert (found and found.moment) == moment


def test_takeout_counts_from_1970_in_both_directions():
    def dated(seconds):
        record = json.dumps({"photoTakenTime": {"timestamp": seconds}}).encode()
        return dates.best(takeout_annotations(io.BytesIO(record)).dates)

    assert dated("1563105600").local == datetime.fromtimestamp(1563105600)
    assert dated("-360000000").moment.year == 1958
    assert [dated(each) for each in ("0", "soon", None, "9" * 30)] == [None] * 4


def exif():
    tags = Image.Exif()
    tags[306] = "2021:01:01 10:00:00"
    tags[0x8769] = {36867: "2019-07-14 15:20:05"}
    return tags


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_exif_is_found_without_a_decoder(kind):
    Image.new("RGB", (16, 16)).save(file := io.BytesIO(), kind, exif=exif().tobytes())
    assert dates.best(embedded_annotations(file).dates) == dates.Dated(MOMENT, "exif")


def cr3():
    def box(name, content):
        return struct.pack(">I4s", 8 + len(content), name) + content

    tags = Image.Exif()
    tags[36867] = "2019:07:14 15:20:05"
    canon = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48") + box(b"CMT2", tags.tobytes()[6:])
    return box(b"ftyp", b"crx \0\0\0\1") + box(b"moov", box(b"uuid", canon))


def test_a_cr3_keeps_its_exif_in_boxes():
    assert embedded_annotations(io.BytesIO(cr3())).dates == (dates.Dated(MOMENT, "exif"),)
