"""A file is proposed for the trash only if it is shown to add nothing. Names say nothing here,
except where they are the point."""

import json
import os
import shutil
import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageFilter
from PIL.PngImagePlugin import PngInfo
from scipy.ndimage import zoom

from imagehash_app.imaging.metadata.typed_names import typed_words
from imagehash_app.store import duplicates
from tests.library import exports
from tests.library.hard_pairs import encoded, grainy
from tests.library.test_keepers import SAMPLES, beyond, exif, saved, tiff, with_iptc, xmp
from tests.matching.test_verdict import photo

PHOTO = grainy(photo(1, (480, 320)), 3, np.random.default_rng(0))
CAMERA_FILE = encoded(PHOTO, ".jpg", quality=95, subsampling=1)[1]
needs_attributes = pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Only Linux sets them so")


@pytest.fixture
def root(tmp_path):
    return tmp_path / "archive"


@pytest.fixture
def write(root):
    def write(name, data=CAMERA_FILE):
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return write


@pytest.fixture
def proposed(library, root):
    def proposed():
        library.index(root)
        groups = library.duplicates.find()
        for group in groups:
            assert {*group.stays, *(each.path for each in group.surplus)} == set(group.paths[1:])
        return {each.path.relative_to(root).as_posix() for g in groups for each in g.surplus}

    return proposed


def with_segment(marker, body):
    return b"\xff\xd8\xff%c%b%b%b" % (marker, (len(body) + 2).to_bytes(2), body, saved()[2:])


def with_chunk(name, body):
    chunk = len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)
    return saved("PNG")[:-12] + chunk + saved("PNG")[-12:]


def with_webp_chunk(name, body):
    data = saved("WEBP", xmp=xmp()) + name + struct.pack("<I", len(body)) + body
    data += bytes(len(body) % 2)
    return data[:4] + struct.pack("<I", len(data) - 8) + data[8:]


def with_text(key, text):
    (info := PngInfo()).add_itxt(key, text)
    return saved("PNG", pnginfo=info)


def with_resource(key, body):
    resource = b"8BIM%b\0\0%b%b" % (key.to_bytes(2), len(body).to_bytes(4), body)
    return with_segment(0xED, b"Photoshop 3.0\0" + resource)


def before_the_end(data, ending, more):
    return data.removesuffix(ending) + more + ending


WORDS = st.text("bcdfghjklmnpqrstvwz", min_size=5, max_size=12)
BODIES = st.binary(max_size=200).map(lambda body: b"+" + body)
PRIVATE = st.integers(0xC700, 0xE000)
ADDITIONS = st.one_of(
    st.builds(with_segment, st.sampled_from([*range(0xE0, 0xF0), 0xFE]), BODIES),
    st.builds(
        lambda b: before_the_end(saved(), b"\xff\xd9", b"\xff\xe7\0%c%b" % (len(b) + 2, b)), BODIES
    ),
    st.builds(with_chunk, WORDS.map(lambda w: (w[:2] + w[2].upper() + w[3]).encode()), BODIES),
    st.builds(with_webp_chunk, WORDS.map(lambda word: word[:4].encode()), BODIES),
    st.builds(
        lambda w, b: saved("AVIF") + (len(b) + 8).to_bytes(4) + w[:4].encode() + b, WORDS, BODIES
    ),
    st.builds(
        lambda w: before_the_end(saved("GIF"), b";", b"!\xff%c%b\0" % (len(w), w.encode())), WORDS
    ),
    st.builds(with_resource, st.integers(2000, 9000), BODIES),
    st.builds(with_text, WORDS, WORDS),
    st.builds(with_iptc, st.integers(110, 250), WORDS.map(str.encode)),
    st.builds(
        lambda tag, value: tiff(SAMPLES, extratags=[(tag, "I", 1, value)]),
        PRIVATE,
        st.integers(0, 99),
    ),
    st.builds(
        lambda kind, is_main, tag, value: saved(
            kind, exif=exif(*[None] * (not is_main), {tag: value})
        ),
        st.sampled_from(["JPEG", "PNG", "WEBP", "AVIF"]),
        st.booleans(),
        PRIVATE,
        WORDS | BODIES | st.integers(0, 9999),
    ),
    st.builds(
        lambda kind, space, name, text: saved(
            kind, xmp=xmp(f'xmlns:n="urn:{space}" n:{name}="{text}"')
        ),
        st.sampled_from(["JPEG", "WEBP", "AVIF"]),
        *[WORDS] * 3,
    ),
    st.builds(
        lambda kind, b: saved(kind) + b, st.sampled_from(["JPEG", "PNG", "BMP", "TIFF"]), BODIES
    ),
)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(ADDITIONS)
def test_any_added_block_or_field_is_something_that_the_plain_file_lacks(data):
    assert beyond(data, saved(Image.open(BytesIO(data)).format))


@needs_attributes
def test_a_copy_with_any_addition_is_never_proposed_even_beside_a_protected_one(
    library, write, proposed, root
):
    plain = write("safe/a.png", saved("PNG"))
    random = np.random.default_rng(0)
    for number in range(12):
        word, body = "".join(random.choice(list("bcdfgh"), 6)), b"+" + random.bytes(20)
        additions = with_chunk(b"prVt", body), with_text(word, word), saved("PNG") + body
        path = write(f"a ({number}).png", (*additions, saved("PNG"))[number % 4])
        if number % 4 == 3:
            os.setxattr(path, f"user.{word}", body)
    download = write("a copy.png", saved("PNG"))
    os.setxattr(download, "user.xdg.origin.url", b"https://example.org/a.png")
    library.index(root)
    library.protections.add(plain.parent)
    assert proposed() == {"a copy.png"}


def apple_double(name, value):
    entry = struct.pack(">II2xB", 120 + 12 + len(name), len(value), len(name) + 1) + name + b"\0"
    info = bytes(34) + b"ATTR" + bytes(30) + b"\0\1" + entry + value
    return b"\0\5\x16\7" + bytes(20) + struct.pack(">HIII12x", 1, 9, 50, len(info)) + info


def test_a_macs_tags_count_on_a_drive_of_another_system(write, proposed):
    tags = b"com.apple.metadata:_kMDItemUserTags"
    for name, attribute, value in (
        ("a", tags, b"red"),
        ("b", tags, b"blue"),
        ("c", b"com.apple.quarantine", b"0081"),
    ):
        write(f"{name}.jpg")
        write(f"._{name}.jpg", apple_double(attribute, value))
    assert proposed() == {"c.jpg"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (exif(detail={36867: "2008:01:01 03:12:00"}), exif(detail={36867: "2023:06:01 12:00:00"})),
        (exif({18246: 4}), exif(detail={33434: 0.004, 42036: "85mm F2", 37500: b"maker" * 20})),
        (exif({315: "Ann"}), exif({33432: "Ann"})),
        (exif(north=48.0), exif(north=48.00002)),
    ],
    ids=["a corrected date", "exposure", "one value in two fields", "a corrected position"],
)
def test_a_value_that_the_keeper_has_otherwise_keeps_the_file(write, proposed, one, other):
    write("a.jpg", saved(exif=one)), write("b.jpg", saved(exif=other)), write("c.jpg", saved())
    assert proposed() == {"c.jpg"}


@pytest.mark.parametrize(
    "body",
    [with_segment(0xE1, b"FLIR\0\1\0\0" + bytes(range(99))), with_resource(2000, b"a path")],
    ids=["thermal data", "a clipping path"],
)
def test_the_note_names_what_would_be_lost(library, write, proposed, body, request):
    write("a.jpg", saved(xmp=xmp('xmp:Rating="4" xmp:Label="Red" dc:subject="cat"')))
    stays = write("b.jpg", body)
    assert proposed() == set()
    assert request.node.callspec.id in library.duplicates.find()[0].stays[stays]


def test_class_numbers_and_hidden_colour_are_data(write, proposed):
    mask = PHOTO.filter(ImageFilter.GaussianBlur(9)).quantize(5)
    write("a.png", saved("PNG", mask)), write("b.png", saved("PNG", mask.convert("RGB")))
    cut_out = photo(2).convert("RGBA")
    cut_out.putalpha(
        Image.linear_gradient("L").resize(cut_out.size).point(lambda v: 255 * (v > 99))
    )
    write("c.png", saved("PNG", cut_out))
    write("d.png", saved("PNG", Image.composite(cut_out, Image.new("RGBA", cut_out.size), cut_out)))
    assert proposed() == {"b.png", "d.png"}


@pytest.mark.parametrize("edit", exports.EDITS, ids=lambda edit: edit.__name__)
def test_neither_a_faint_edit_nor_its_source_is_proposed(write, proposed, edit):
    write("a.jpg")
    for seed in range(3):
        write(
            f"a ({seed}).jpg",
            exports.edited_export(CAMERA_FILE, np.random.default_rng(seed), edit)[2],
        )
    write("b.jpg", encoded(PHOTO.resize((300, 200)), ".jpg")[1])
    assert proposed() <= {"b.jpg"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("camera", "size", "quality", "edit"),
    [
        ("Apple", (480, 640), 80, lambda p: grainy(p, 2.5, np.random.default_rng(0))),
        ("Bushnell", (1200, 900), 85, lambda p: ImageEnhance.Color(p).enhance(1.05)),
        ("Canon EOS 1000D", (1067, 1600), 92, lambda p: p.filter(ImageFilter.MedianFilter(3))),
    ],
    ids=["grain on a busy photo", "colour in a grey one", "denoising beside strong edges"],
)
def test_an_edit_that_its_photo_hides_is_not_proposed(
    write, proposed, shared_data, camera, size, quality, edit
):
    data = next((shared_data / "camera").glob(f"{camera}*")).read_bytes()
    small = exports.upright(data).resize(size, Image.Resampling.LANCZOS)
    write("a.jpg", data)
    write("a (1).jpg", encoded(edit(small), ".jpg", quality=quality)[1])
    write("a (2).jpg", encoded(small, ".jpg", quality=quality)[1])
    assert proposed() == {"a (2).jpg"}


@pytest.mark.parametrize("quality", [90, 95, 96, 100])
def test_a_cameras_file_is_kept_beside_a_finer_resave(write, proposed, quality):
    write("a (1).jpg")
    write(
        "a.jpg",
        encoded(Image.open(BytesIO(CAMERA_FILE)), ".jpg", quality=quality, subsampling=0)[1],
    )
    assert proposed() == {"a.jpg"}


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp"])
@pytest.mark.parametrize("order", [0, 1, 3])
def test_the_original_of_an_enlargement_is_kept(write, proposed, suffix, order):
    original = photo(3)
    write(f"a (1){suffix}", data := encoded(original, suffix, quality=90)[1])
    pixels = np.float32(Image.open(BytesIO(data)))
    larger = zoom(pixels, (1.5, 1.5, 1), order=order, grid_mode=True, mode="nearest")
    write("a.png", saved("PNG", Image.fromarray(larger.round().clip(0, 255).astype(np.uint8))))
    assert proposed() <= {"a.png"}


def test_plain_copies_go_under_the_names_that_programs_give(write, proposed):
    write(
        "2019/IMG_0001.jpg",
        encoded(PHOTO, ".jpg", quality=95, exif=exif(detail={36867: "2019:07:14 10:00:00"}))[1],
    )
    source = write(
        "backup/IMG_0001.jpg", (write("x.txt", "").parent / "2019/IMG_0001.jpg").read_bytes()
    )
    names = [
        "IMG-20200101-WA0001",
        "IMG-20200101-WA0002",
        "IMG-20200101-WA0003",
        "FB_IMG_1577836800000",
    ]
    copies = {"backup/IMG_0001.jpg"}
    for seed, name in enumerate([*names, "IMG_0001-1024x768", "images (2)"], start=20):
        _, suffix, data = exports.plain_copy(source.read_bytes(), np.random.default_rng(seed))
        copies.add(f"sent/{write(f'sent/{name}{suffix}', data).name}")
    assert proposed() == copies


@pytest.mark.parametrize(
    "name",
    [
        *("IMG_1234 - Copy (2)", "Kopie von DSCF0012", "IMG_1234 のコピー", "scan0042", "P1000123"),
        *("WhatsApp Image 2020-01-01 at 12.00.00 PM", "photo_2020-01-01_12-00-00", "image-3"),
        *("signal-2020-01-01-120000", "PXL_20240101_120000123.MP", "received_1234567890123456"),
        *("52345678901_ab12cd34ef_b", "GAbC12xXYAA3q9z", "IMG_1-scaled@2x", "Screenshot_20200101"),
        *("Imagen de WhatsApp 2024-01-01 a las 12.00.00", "IMG_1001 (2024_01_03 12_00_00 UTC)"),
        *("IMG_1 (Anna's conflicted copy 2020-01-01)", "0b1f6f0e-6f0e-4b0e-9f0e-0b1f6f0e6f0e"),
    ],
)
def test_what_programs_put_in_a_name_says_nothing(name):
    assert typed_words(f"{name}.jpg") == set()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("1974-08-17 harvest at the farm", {"harvest", "at", "the", "farm"}),
        ("Sam 1998", {"sam", "1998"}),
        ("Dad1974", {"dad", "1974"}),
        ("Van", {"van"}),
        ("A-17-203", {"a", "17", "203"}),
        ("IMG_1 (Vietnam conflict)", {"1", "vietnam", "conflict"}),
        ("IMG_1234 猫", {"猫", "1234"}),
        ("Xmas2019v2", {"xmas", "2019", "v", "2"}),
        ("Бабушка copy 2", {"бабушка"}),
        ("invoice 4821", {"invoice", "4821"}),
    ],
)
def test_what_a_person_typed_is_found(name, words):
    assert typed_words(f"{name}.jpg") == words


def test_a_typed_name_keeps_its_file(write, proposed):
    for name in ("scan0042", "harvest at the farm", "harvest at the farm copy", "Oma und Opa"):
        write(f"{name}.jpg")
    assert proposed() == {"scan0042.jpg", "harvest at the farm copy.jpg"}


@pytest.mark.parametrize("is_dated", [False, True])
def test_a_date_in_a_name_counts_only_if_the_keeper_has_none(write, proposed, is_dated):
    tags = exif(detail={36867: "2019:07:14 10:00:00"}) if is_dated else b""
    source = write("a.jpg", encoded(PHOTO, ".jpg", quality=95, exif=tags)[1])
    write("IMG-20200101-WA0001.jpg", encoded(Image.open(source).reduce(2), ".jpg")[1])
    assert len(proposed()) == is_dated


@pytest.mark.parametrize(
    ("name", "text", "counts"),
    [
        ("train/_annotations.json", json.dumps({"images": [{"file_name": "é 0001.jpg"}]}), True),
        ("annotations/train.json", json.dumps({"images": [{"file_name": "é 0001.jpg"}]}), True),
        ("index.html", '<img src="train/%C3%A9%200001.jpg">', True),
        ("train/.picasa.ini", "[é 0001.jpg]\nstar=yes\n", True),
        ("train/list.txt", "\ufeffé 0001.jpg 3\n".encode("utf-16-le"), True),
        ("index.html", '<img src="raw/é 0001.jpg">', False),
        ("train/notes.txt", "thé 0001.jpg", False),
        ("train/SHA256SUMS", f"{'0' * 64}  é 0001.jpg\n", False),
        ("train/files.txt", f"{'0' * 32} *é 0001.jpg\n", False),
        ("train/import.log", "copied é 0001.jpg\n", False),
    ],
)
def test_a_file_that_a_text_refers_to_stays(library, write, proposed, root, name, text, counts):
    write("set/train/é 0001.jpg"), write(f"set/{name}", text)
    keeper = write("set/raw/é 0001.jpg") if "raw" in str(text) else write("safe/é 0001.jpg")
    library.index(root)
    library.protections.add(keeper.parent)
    assert proposed() == (set() if counts else {"set/train/é 0001.jpg"})


def test_a_table_may_name_its_images_without_a_suffix(write, proposed):
    write("train/00017.jpg"), write("train/00093.jpg"), write("train/00095.jpg")
    write("train.csv", "id,label\n00017,cat\n00093,dog\n")
    assert proposed() == {"train/00095.jpg"}


def test_our_exports_and_what_the_keeper_has_equally_do_not_count(library, write, proposed, root):
    write("day/a.jpg"), write("day/.picasa.ini", "[a.jpg]\nstar=yes\n")
    shutil.copytree(root / "day", root / "day backup")
    library.index(root)
    library.exports.write(root / "images.csv"), library.exports.write(root / "images.json")
    library.labels.export_csv(root / "labels.csv")
    assert len(proposed()) == 1


def test_the_backup_of_an_edit_goes_although_the_edit_stays(write, proposed):
    edit = encoded(exports.sharpened(PHOTO.reduce(2), np.random.default_rng(3)), ".jpg")[1]
    for folder in ("2019", "2019 backup"):
        write(f"{folder}/a.jpg"), write(f"{folder}/b.jpg", edit)
    assert sorted(name[-5:] for name in proposed()) == ["a.jpg", "b.jpg"]


def test_held_frames_stay_and_a_still_that_was_copied_out_goes(write, proposed):
    for number in range(1, 5):
        write(f"render/shot_{number:04}.png", saved("PNG"))
    write("a.png", saved("PNG"))
    assert proposed() == {"a.png"}


def test_a_numbered_data_set_is_no_sequence(write, proposed):
    for number, seed in enumerate((1, 2, 3, 1, 4)):
        write(f"{number:05}.png", saved("PNG", photo(seed, (64, 48))))
    assert len(proposed()) == 1


@pytest.mark.parametrize(
    ("picture", "mask"),
    [
        ("images/{}.jpg", "masks/{}.png"),
        ("{}.jpg", "{}_mask.png"),
        ("{}.jpg", "{}.png"),
        ("{}/image.jpg", "{}/mask.png"),
    ],
)
def test_the_empty_masks_of_two_pictures_both_stay(write, proposed, picture, mask):
    for seed in (1, 7):
        write(picture.format(seed), saved(picture=photo(seed, (96, 72))))
        write(mask.format(seed), saved("PNG", Image.new("L", (96, 72))))
    assert proposed() == set()


def test_an_album_stays_findable_and_teaches_nothing(library, write, proposed, tmp_path):
    keeper = write("a.jpg")
    write("Albums/Rome in May/a (1).jpg")
    proposed()
    (group,) = library.duplicates.find()
    assert group.has_differing_labels
    trashed = library.trash.move(*group.images[::-1], lambda path: path.rename(tmp_path / "gone"))
    assert [hit.path for hit in library.search(text="rome")] == [keeper]
    assert library.labels.counts() == {}
    library.trash.restore(trashed)
    assert keeper not in [hit.path for hit in library.search(text="rome")]


def test_verdicts_of_the_old_rules_are_not_trusted(library, write, proposed):
    export = exports.sharpened(PHOTO.resize((300, 200)), np.random.default_rng(0))
    paths = write("a.jpg"), write("b.jpg", encoded(export, ".jpg", quality=90)[1])
    library.index(paths[0].parent)
    digests = sorted(each.digest for each in library.images.info(library.images.ids()))
    with library._store.write() as db:
        duplicates.add_answers(db, {(*digests, "same/3"): 1})
    assert proposed() == set()


def test_a_record_in_another_part_of_a_takeout_is_something_beside_a_file(write, proposed):
    os.utime(write("a.jpg"), (0, 0))
    write("takeout-20240105T101500Z-001/Trip/a.jpg")
    write("takeout-20240105T101500Z-002/Trip/a.jpg.json", '{"description": "Dawn"}')
    assert proposed() == {"a.jpg"}
