"""HEIF files with an embedded preview, which pillow-heif offers in place of the picture."""

import io

import pillow_heif
import pytest
from PIL import Image

from imagehash_app.imaging.decode import decode
from imagehash_app.imaging.readers import heif
from imagehash_app.imaging.stored import decode_stored
from imagehash_app.store.schema import VERSIONS
from tests.library.photos import label, labels_at, save_photo

has_previews = pytest.mark.skipif(
    "draft" not in vars(pillow_heif.HeifImageFile.__base__),
    reason="This pillow-heif never decodes a preview",
)


def save_heif(picture, target, preview):
    options = {"quality": 80, "thumbnails": [preview], "enc_params": {"preset": "ultrafast"}}
    pillow_heif.from_pillow(picture).save(target, **options)
    return target


@pytest.fixture
def sizes_loaded(monkeypatch):
    sizes, load = [], heif.load

    def noting(image, request):
        frame = load(image, request)
        sizes.append(frame.image.size)
        return frame

    monkeypatch.setattr(heif, "load", noting)
    return sizes


@pytest.fixture
def phone(tmp_path):
    """A photo with a phone's small preview, beside its export."""
    folder = tmp_path / "phone"
    for seed in range(3):
        save_photo(folder / f"{seed}.jpg", seed=seed)
    picture = Image.open(folder / "0.jpg").resize((1200, 900), Image.Resampling.BICUBIC)
    save_heif(picture, folder / "0.heic", preview=320)
    pillow_heif.open_heif(folder / "0.heic").to_pillow().save(folder / "0.jpg", quality=90)
    return folder


def test_a_phones_photo_is_read_whole_and_its_export_is_a_duplicate(library, phone, sizes_loaded):
    with open(phone / "0.heic", "rb") as file:
        assert decode(file).pixels.size == (384, 288)
    assert sizes_loaded == [(1200, 900)]
    library.index(phone)
    (group,) = library.duplicates.find()
    assert {each.path.name for each in group.images} == {"0.heic", "0.jpg"}


@has_previews
def test_a_large_preview_describes_but_never_verifies(sizes_loaded):
    file = save_heif(
        Image.linear_gradient("L").resize((1600, 400)).convert("RGB"), io.BytesIO(), 1280
    )
    picture = decode(file)
    assert (picture.width, picture.height) == (1600, 400)
    decode(file, 1024)
    decode_stored(file, allow_large=True)
    assert sizes_loaded == [(1280, 320), (1600, 400), (1600, 400)]


@has_previews
def test_an_older_library_reads_its_heif_files_again_once(library, phone, decoded):
    def vectors():
        with library._workspace.store.read() as db:
            return set(db.execute("SELECT rowid, vector FROM vectors"))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(heif, "LEAST_PREVIEW_SIDE", 256)
        library.index(phone)
    label(library, phone / "0.heic", "mine")
    (marking,) = [line for line in VERSIONS[8].split(";\n") if "INTO outdated" in line]
    with library._workspace.store.write() as db:
        db.execute("CREATE TEMP TABLE outdated (content_id)")
        db.execute(marking)
        db.execute("INSERT INTO ledger SELECT *, 0, 'redraw', '1', 'again', NULL FROM outdated")
    before = vectors()
    decoded.clear()

    library.index()
    library.index()

    assert len(set(decoded)) == len(before - vectors()) == 1
    assert labels_at(library, phone / "0.heic") == ("mine",)
