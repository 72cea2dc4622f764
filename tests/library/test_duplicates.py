import os
import shutil
from hashlib import sha256

import numpy as np
import pytest
from PIL import Image, ImageFilter

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.decode import decode
from imagehash_app.library.duplicates import comparing, verifier
from imagehash_app.progress import Cancelled
from tests.library.hard_pairs import grainy
from tests.library.look_alikes import line_of_text, page, screenshot, shaken, stirred
from tests.library.photos import cancel_at, indexed_paths
from tests.systems import SYMLINKS


def scene(seed, size=(320, 240)):
    blotches = np.random.default_rng(seed).integers(0, 256, (24, 32, 3), np.uint8)
    grey = Image.fromarray(blotches).convert("L").convert("RGB")
    return Image.blend(Image.fromarray(blotches), grey, 0.7).resize(size, Image.Resampling.BICUBIC)


def taken_at(time):
    exif = Image.Exif()
    exif[0x0110] = "Camera"
    exif.get_ifd(0x8769)[0x9003] = f"2020:05:01 {time}"
    return exif


@pytest.fixture
def root(tmp_path):
    return tmp_path / "archive"


@pytest.fixture
def save(root):
    def save(name, picture, **options):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        picture.save(path, **options)
        return path

    return save


def names(groups):
    return [[image.path.name for image in group.images] for group in groups]


@pytest.fixture
def find(library, root):
    def find(against=None, similar=False):
        library.index(root)
        return library.duplicates.find(against, similar=similar)

    return find


def test_groups_come_with_their_keeper_and_the_largest_gain_first(save, find, root):
    picture = grainy(scene(1), 6, np.random.default_rng(0))
    picture = Image.open(save("full.jpg", picture, quality=95))
    others = [
        save("small.png", picture.resize((160, 120))),
        save("thumb.jpg", picture, quality=30),
        save("web.jpg", picture.resize((200, 150)), quality=60),
    ]
    shutil.copy2(save("b.jpg", scene(2, (64, 48))), root / "b copy.jpg")
    save("other.jpg", scene(3))
    near, exact = groups = find()
    assert names(groups) == [
        ["full.jpg", "web.jpg", "small.png", "thumb.jpg"],
        ["b.jpg", "b copy.jpg"],
    ]
    assert (near.kind, near.reason) == ("near", "most pixels")
    assert (exact.kind, exact.reason) == ("exact", "not named as a copy")
    assert near.savings == sum(path.stat().st_size for path in others)


def test_a_library_of_no_images_or_one_has_no_groups(library, save, find):
    assert library.duplicates.find() == []
    save("one.png", Image.new("RGB", (1, 1)))
    assert find() == []


def test_look_alikes_are_not_duplicates(save, find):
    lines = [line_of_text(number) for number in range(20)]
    pictures = [
        *(scene(1), shaken(scene(1), 0.01), stirred(scene(1))),
        *(page(1), page(2)),
        *(screenshot([*lines, last]) for last in ("Total: 1,280", "Total: 1,730", lines[0])),
        *(Image.new("RGB", (90, 60), colour) for colour in ("blue", "white", (240, 240, 240))),
        scene(1, (320, 200)),
    ]
    for number, picture in enumerate(pictures):
        save(f"{number}.png", picture)
    save("copy.jpg", pictures[5].resize((960, 540)), quality=60)
    save("white.jpg", Image.new("RGB", (45, 30), "white"))
    assert [sorted(each) for each in names(find())] == [
        ["5.png", "copy.jpg"],
        ["9.png", "white.jpg"],
    ]


def test_a_corrected_clock_makes_no_new_picture_but_a_shrunk_next_frame_is_one(save, find):
    save("a1.jpg", scene(1), exif=taken_at("10:00:00"))
    save("a2.jpg", scene(1, (160, 120)), exif=taken_at("10:00:01"))
    save("b1.jpg", scene(2), exif=taken_at("10:00:00"))
    save("b2.jpg", scene(2), exif=taken_at("11:00:00"))
    assert [sorted(group) for group in names(find())] == [["b1.jpg", "b2.jpg"]]


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_jpeg_of_an_odd_size_matches_although_its_thumbnail_is_padded(save, find, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    detail = np.random.default_rng(0).integers(0, 256, (60, 90), np.uint8)
    large = save("large.jpg", Image.fromarray(detail).resize((2049, 1361)), exif=exif)
    with large.open("rb") as file:
        save(
            "small.png",
            decode(file, 2049).pixels.resize((450, 299) if orientation == 1 else (299, 450)),
        )
    assert names(find()) == [["large.jpg", "small.png"]]


def test_every_member_is_compared_with_the_keeper(save, find):
    """Each page could be the source of the tiny copy, which must not join them."""
    lines = [line_of_text(number) for number in range(20)]
    pages = [screenshot([*lines, last], (640, 540)) for last in ("Total 8", "Total 6")]
    save("8.png", pages[0])
    save("6.png", pages[1])
    save("tiny.jpg", pages[0].resize((96, 81)), quality=50)
    (group,) = names(find())
    assert len(group) == 2 and group[1] == "tiny.jpg"


def test_an_enlarged_or_resaved_copy_does_not_beat_its_source(save, find):
    source = Image.open(save("source.jpg", scene(1), quality=70))
    save("b.jpg", source.resize((640, 480)), quality=90)
    save("c.jpg", source, quality=98)
    save("d.png", source)
    save("small.jpg", source.resize((160, 120)))
    (group,) = find()
    assert (group.keep.name, len(group.surplus)) == ("source.jpg", 4)


def test_a_second_search_opens_no_picture(library, save, find, root, monkeypatch):
    save("a.png", scene(1))
    save("b.jpg", scene(1))
    save("c.png", stirred(scene(1)))
    first = find(similar=True)
    (root / "b.jpg").rename(root / "moved.jpg")
    library.index(root)
    monkeypatch.setattr(comparing, "opened", None)
    monkeypatch.setattr(verifier, "from_thumbnail", None)
    second = library.duplicates.find(similar=True)
    assert [len(group.images) for group in first] == [2, 2]
    assert names(second) == [["a.png", "moved.jpg"], names(first)[1]]


def test_similar_shots_come_sharpest_first_and_none_is_proposed(library, save, find):
    save("soft.jpg", shaken(scene(1), 0.02).filter(ImageFilter.GaussianBlur(3)), quality=95)
    save("sharp.png", scene(1))
    save("sharp-small.jpg", scene(1, (160, 120)))
    save("softer-grey.png", scene(1).convert("L").filter(ImageFilter.GaussianBlur(1.5)))
    save("other.png", scene(2))
    assert [group.kind for group in find()] == ["near"]
    near, similar = groups = find(similar=True)
    assert names(groups)[1] == ["sharp.png", "softer-grey.png", "soft.jpg"]
    assert (near.kind, similar.kind, similar.surplus) == ("near", "similar", [])
    library.duplicates.mark_distinct(similar.images)
    assert [group.kind for group in find(similar=True)] == ["near"]


def test_shots_in_a_row_are_similar_although_much_has_moved(save, find):
    moved = scene(1)
    moved.paste(scene(2).crop((0, 0, 160, 120)), (80, 60))
    save("1.jpg", scene(1), exif=taken_at("10:00:00"))
    save("2.jpg", moved, exif=taken_at("10:00:02"))
    save("3.jpg", scene(3), exif=taken_at("10:00:04"))
    assert [sorted(group) for group in names(find(similar=True))] == [["1.jpg", "2.jpg"]]


def test_many_versions_of_one_picture_make_one_group(save, find):
    for number in range(8):
        save(f"{number}.png", scene(1).resize((320 - 4 * number, 240 - 3 * number)))
        save(f"{number}.jpg", scene(1).resize((100, 75)), quality=40 + number)
    assert [len(group.images) for group in find()] == [16]


def test_a_file_under_several_names_is_not_its_own_duplicate(save, find, root, tmp_path):
    os.link(save("a.jpg", scene(1)), root / "image.jpg")
    scene(2).save(tmp_path / "outside.jpg")
    for name in ("link1.jpg", "link2.jpg"):
        (os.symlink if SYMLINKS else os.link)(tmp_path / "outside.jpg", root / name)
    assert find() == []
    shutil.copy2(root / "a.jpg", root / "copy.jpg")
    assert names(find()) == [["a.jpg", "copy.jpg"]]


def test_companions_stay_apart_even_when_copied_together(save, find, root):
    save("day/shot.jpg", scene(1))
    save("day/shot.dng", scene(1), format="PNG")  # The name alone makes a companion.
    assert find() == []
    shutil.copytree(root / "day", root / "backup")
    assert sorted(names(find())) == [["shot.dng"] * 2, ["shot.jpg"] * 2]


def test_an_offline_file_is_compared_but_not_kept(library, save, find, tmp_path):
    save("small.jpg", scene(1, (160, 120)))
    (drive := tmp_path / "drive").mkdir()
    scene(1).save(drive / "large.jpg")
    library.index(drive)
    drive.rename(tmp_path / "unplugged")
    library.index()
    (group,) = find()
    assert (names([group]), group.reason) == ([["small.jpg", "large.jpg"]], "online")
    assert group.surplus == []
    assert "large.jpg is offline" in group.doubts[group.images[1].id]


def test_a_lost_thumbnail_is_read_from_the_file(library, save, root):
    paths = save("a.png", scene(1)), save("b.jpg", scene(1))
    library.index(root)
    library._workspace.thumbnails.remove([sha256(path.read_bytes()).digest() for path in paths])
    assert names(library.duplicates.find()) == [["a.png", "b.jpg"]]


def test_a_file_that_has_changed_since_it_was_indexed_is_in_doubt(library, save, root):
    save("a.png", scene(1))
    save("b.jpg", scene(1))
    library.index(root)
    save("b.jpg", scene(1), quality=90)
    (group,) = library.duplicates.find()
    assert group.surplus == []
    assert "Only the thumbnails" in group.doubts[group.images[1].id]


@pytest.mark.parametrize("quality", [75, 50], ids=["exact", "near"])
def test_not_duplicates_is_remembered_by_content(library, save, find, root, quality):
    save("a.jpg", scene(1), quality=75)
    save("b.jpg", scene(1), quality=quality)
    (group,) = find()
    library.duplicates.mark_distinct(group.images)
    (root / "b.jpg").rename(root / "moved.jpg")
    assert find() == []
    library.duplicates.unmark_distinct(group.images[::-1])
    assert sorted(*names(find())) == ["a.jpg", "moved.jpg"]


@pytest.mark.parametrize("card", ["card", "../card"], ids=["indexed", "new"])
def test_against_keeps_what_is_outside(library, save, find, root, card):
    save("old.jpg", scene(1, (160, 120)))
    save(f"{card}/larger.jpg", scene(1))
    shutil.copy(save("kept.jpg", scene(2, (64, 48))), root / card / "s.jpg")
    os.link(save("linked.jpg", scene(5)), root / card / "link.jpg")
    for name in ("x.jpg", "y.jpg"):
        save(name, scene(3))
        save(f"{card}/{name}", scene(4))
    (root / card / "broken.jpg").touch()
    library.index(root)
    before = library.revision(), library.status(), indexed_paths(library)
    groups = library.duplicates.find(root / card)
    assert names(groups) == [["kept.jpg", "s.jpg"], ["old.jpg", "larger.jpg"]]
    assert [(group.kind, len(group.surplus)) for group in groups] == [("exact", 1), ("near", 0)]
    assert {group.images[1].id < 0 for group in groups} == {card != "card"}
    assert (library.revision(), library.status(), indexed_paths(library)) == before


def test_against_a_folder_that_holds_a_root_counts_each_file_once(library, save, find, tmp_path):
    save("a.jpg", scene(1))
    for path in (tmp_path / "drive" / "root" / "b.jpg", tmp_path / "drive" / "loose.jpg"):
        path.parent.mkdir(parents=True, exist_ok=True)
        scene(1).save(path)
    library.index(tmp_path / "drive" / "root")
    (group,) = find(tmp_path / "drive")
    assert {i.path.name: i.id > 0 for i in group.images} == {
        "a.jpg": True,
        "b.jpg": True,
        "loose.jpg": False,
    }


def test_against_a_folder_that_holds_everything_is_refused(indexed, photos):
    for folder in (photos, photos.parent):
        with pytest.raises(InvalidRequest, match="whole library"):
            indexed.duplicates.find(folder)


def test_a_missing_folder_is_named(indexed, photos):
    with pytest.raises(InvalidRequest, match=r"no folder at .*typo"):
        indexed.duplicates.find(photos / "typo")


def test_the_method_and_descriptor_make_no_difference(library, save, find):
    save("a.png", scene(1))
    save("other.png", scene(2))
    find()
    library.train("lsh", bits=8, descriptor="gist-384")
    save("b.jpg", scene(1, (160, 120)))
    assert names(find()) == [["a.png", "b.jpg"]]
    with pytest.raises(Cancelled):
        library.duplicates.find(progress=cancel_at("Comparing images"))


@pytest.mark.parametrize("suffix", ["tif", "gif", "png", "webp", "avif"])
def test_files_that_share_only_their_first_frame_are_no_duplicates(save, find, suffix):
    for name, seed in (("other", 2), ("one", 3)):
        frames = {"save_all": True, "append_images": [scene(seed)]}
        path = save(f"{name}.{suffix}", scene(1), quality=95, **frames)
    shutil.copy(path, path.with_stem("twin"))
    save(f"still.{suffix}", scene(1), quality=95)
    save("still-too.bmp", scene(1))
    stems = [sorted(image.path.stem for image in group.images) for group in find()]
    assert sorted(stems) == [["one", "twin"], ["still", "still-too"]]
