"""White art on a transparent ground, also in a library that holds it as a blank."""

import io

import pytest
from PIL import Image, ImageDraw

from imagehash_app.imaging import colour, ground
from imagehash_app.store.schema import VERSIONS
from tests.library.photos import label, labels_at, save_photo

SIDES = (3, 4, 6)


def logo(sides, ink="white", size=200):
    art = Image.new("RGBA", (size, size))
    ImageDraw.Draw(art).regular_polygon((size / 2, size / 2, size / 2.5), sides, fill=ink)
    return art


@pytest.fixture
def art(tmp_path):
    folder = tmp_path / "art"
    for name in ("photo.jpg", "photo.png"):
        save_photo(folder / name)
    for sides in SIDES:
        logo(sides).save(folder / f"white-{sides}.png")
    logo(5, "black").save(folder / "black.png")
    return folder


@pytest.fixture
def upgraded(library, art, decoded):
    """Indexed with every ground white, and then marked as the migration does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(colour, "ground_for", lambda _: ground.WHITE)
        library.index(art)
        library.copies.prepare()
        label(library, art / "white-3.png", "brand")
        library.search(art / "photo.jpg")
    (marking,) = [line for line in VERSIONS[7].split(";\n") if "INTO outdated" in line]
    with library._workspace.store.write() as db:
        db.execute("CREATE TEMP TABLE outdated (content_id)")
        db.execute(marking)
        db.execute("INSERT INTO ledger SELECT *, 0, 'redraw', '1', 'again', NULL FROM outdated")
    decoded.clear()
    return library


def assert_seen_and_found(library, art):
    for sides in SIDES:
        path, query = art / f"white-{sides}.png", logo(sides, size=300)
        assert library.search(query, top=1)[0].path == path
        assert [copy.path for copy in library.copies.search(query, 1)] == [path]
        jpeg = library.images.thumbnail(library.examples.read(path).image_id)
        assert Image.open(io.BytesIO(jpeg)).getpixel((0, 0)) == (ground.DARK,) * 3


def test_white_art_is_seen_and_found_by_its_shape(library, art):
    library.index(art)
    assert_seen_and_found(library, art)


def test_an_older_library_reads_its_light_art_again_once(upgraded, art, decoded):
    def vectors():
        with upgraded._workspace.store.read() as db:
            return set(db.execute("SELECT rowid, vector FROM vectors"))

    before = vectors()
    upgraded.index()
    assert len(before - vectors()) == len(SIDES)
    assert len(set(decoded)) == len(SIDES) + 1  # The black one too, but neither photo.
    assert_seen_and_found(upgraded, art)
    assert labels_at(upgraded, art / "white-3.png") == ("brand",)
    decoded.clear()
    upgraded.index()
    assert decoded == []


def test_offline_art_is_read_again_when_it_returns(upgraded, art, tmp_path):
    art.rename(tmp_path / "away")
    upgraded.index()
    assert upgraded.status().images == 6
    (tmp_path / "away").rename(art)
    upgraded.index()
    assert_seen_and_found(upgraded, art)
