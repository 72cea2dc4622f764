"""Shared copies are small, upright and discreet, and replace nothing."""

import io
import os
from datetime import date
from zipfile import ZipFile

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.export.sharing import ShareOptions
from imagehash_app.progress import Cancelled
from tests.library.photos import photo, save_photo, save_tagged
from tests.systems import needs_symlinks


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def root(library, tmp_path):
    root = tmp_path / "root"
    save_tagged(root / "a.jpg", 1, date(2019, 7, 1), "Porto", ["Ana Silva"], ["Ribeira"])
    save_photo(root / "more" / "A.png")
    turned = Image.Exif()
    turned[Base.Orientation] = 6
    photo(3, size=(400, 200)).save(root / "turned.jpg", exif=turned, comment="Ribeira")
    library.index(root)
    return root


def share(library, folder, **options):
    return library.sharing.share(library.images.ids(), folder, ShareOptions(100, **options))


def test_copies_are_small_and_upright_and_say_only_their_date(library, root, out):
    (out / "a.jpg").write_text("mine")
    _, report = share(library, out)
    assert (report.copied, report.failed, (out / "a.jpg").read_text()) == (3, [], "mine")
    with Image.open(out / "turned.jpg") as turned, Image.open(out / "a (2).jpg") as tagged:
        assert (turned.size, tagged.size) == ((50, 100), (64, 48))
        assert Base.Orientation not in turned.getexif()
        assert set(tagged.getexif()) == {IFD.Exif}
        assert tagged.getexif().get_ifd(IFD.Exif) == {
            Base.DateTimeOriginal: "2019:07:01 12:00:00",
            Base.ColorSpace: 1,
        }
    written = b"".join(path.read_bytes() for path in out.iterdir())
    assert b"Silva" not in written and b"Ribeira" not in written


def test_the_position_is_kept_on_request(library, root, out):
    share(library, out, keep_position=True)
    library.index(out)
    [copy] = library.list(folder=out, place="Porto")
    assert copy.position == pytest.approx((41.15, -8.61)) and copy.people == ()


def test_a_zip_holds_what_could_be_read_and_replaces_no_other(library, root, out):
    first, _ = share(library, out, as_zip=True)
    save_photo(root / "turned.jpg", 9)
    second, report = share(library, out, as_zip=True)
    assert [(each.path.name, "changed" in each.reason) for each in report.failed] == [
        ("turned.jpg", True)
    ]
    assert set(out.iterdir()) == {first, second} and first != second
    with ZipFile(first) as whole, ZipFile(second) as lacking:
        assert whole.namelist() == ["a.jpg", "turned.jpg", "A (2).jpg"]
        assert lacking.namelist() == ["a.jpg", "A (2).jpg"]
        assert Image.open(io.BytesIO(whole.read("A (2).jpg"))).format == "JPEG"


def test_a_zip_that_is_stopped_leaves_nothing(library, root, out):
    def stop(progress):
        if progress.done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        library.sharing.share(library.images.ids(), out, ShareOptions(as_zip=True), stop)
    assert os.listdir(out) == []


@needs_symlinks
def test_nothing_is_written_in_the_librarys_folders(library, root, out):
    (out / "link").symlink_to(root / "more")
    before = set(root.rglob("*"))
    for folder in (root, root / "more", out / "link"):
        with pytest.raises(InvalidRequest, match="library's folders"):
            share(library, folder)
    assert set(root.rglob("*")) == before
