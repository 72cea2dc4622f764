import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from imagehash_app.descriptors.fingerprint import amplitudes, fingerprint, posed
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.copies import copies as copying
from imagehash_app.library.copies import look_alikes
from imagehash_app.library.copies.query import IN_PLACE, POSES, CopyCheck, CopyQuery, Pose
from imagehash_app.library.search.conditions import where
from imagehash_app.library.workers import reader
from imagehash_app.matching.copies import alignment
from imagehash_app.matching.copies.shortlist import GUESSES, Block, shortlist
from imagehash_app.progress import Cancelled
from imagehash_app.store import fingerprints
from tests.benchmarks.edits import EDITS, as_jpeg
from tests.library.photos import photo


def scene(seed, size=(320, 240)):
    rng = np.random.default_rng(seed)
    picture = photo(seed, size=size)
    for _ in range(60):
        corner = rng.random(2) * size
        box = [*corner, *(corner + rng.uniform(0.03, 0.2, 2) * size)]
        ImageDraw.Draw(picture).ellipse(box, tuple(rng.integers(0, 256, 3).tolist()))
    return picture


def shape(sides):
    picture = Image.new("RGB", (240, 200), "white")
    ImageDraw.Draw(picture).regular_polygon((110, 95, 70), sides, fill="navy")
    return picture


def prepare(library, folder, **pictures):
    folder.mkdir(exist_ok=True)
    for name, picture in pictures.items():
        picture.save(folder / f"{name}.png", compress_level=1)
    library.index(folder)
    library.copies.prepare()


def found(library, query, **options):
    copies = library.copies.find(library.examples.read(query), **options)
    return [(library.images.one(copy.image_id).path.stem, copy.changes) for copy in copies]


def names(library, query, **options):
    return [name for name, _ in found(library, query, **options)]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "pictures"


def test_each_edit_is_found_and_named(library, folder):
    original = scene(0)
    prepare(library, folder, original=original, other=scene(1))
    marked = original.copy()
    ImageDraw.Draw(marked).rectangle((0, 190, 320, 240), "black")
    copies = {
        ("mirrored", "cropped"): ImageOps.mirror(original.crop((80, 0, 320, 170))),
        ("turned",): original.rotate(90, expand=True),
        ("flipped",): ImageOps.flip(original),
        ("tilted",): original.rotate(4, Image.BICUBIC),
        ("bordered",): ImageOps.expand(original, 25, "white"),
        ("cropped", "bordered"): ImageOps.expand(original.crop((50, 30, 290, 210)), 20),
        ("greyed",): original.convert("L"),
        ("toned",): original.point(lambda level: level * 0.6),
        ("smaller",): original.resize((120, 90)),
        ("stretched", "smaller"): original.resize((200, 240)),
        ("retouched",): marked,
    }
    for changes, copy in copies.items():
        assert found(library, as_jpeg(copy)) == [("original", changes)]
    assert found(library, folder / "original.png") == [("original", ())]
    assert found(library, scene(2)) == []


def test_a_part_finds_the_whole_and_the_whole_a_part(library, folder):
    prepare(library, folder, only=scene(0))
    assert found(library, scene(0).crop((150, 20, 310, 140))) == [("only", ("cropped",))]
    assert names(library, scene(0).crop((45, 110, 175, 200))) == ["only"]
    page = scene(5, (480, 360))
    page.paste(scene(0), (130, 30))
    assert found(library, page) == [("only", ("extended",))]


def test_the_fullest_and_largest_version_comes_first(library, folder, tmp_path):
    original = scene(0, (900, 600))
    half, part = original.resize((450, 300)), original.crop((0, 0, 640, 450))
    prepare(library, folder, half=half, part=part, original=original)
    for query in ("half", "part"):
        assert names(library, folder / f"{query}.png")[0] == "original"
    assert names(library, half, top=1) == ["original"]
    original.resize((600, 400)).save(tmp_path / "query.png")
    changes = dict(found(library, tmp_path / "query.png"))
    assert (changes["original"], changes["half"]) == (("smaller",), ("larger",))


def test_the_source_comes_first_in_a_crowd_of_look_alikes(library, folder, monkeypatch):
    def frame(number):
        picture = scene(0, (200, 150))
        ImageDraw.Draw(picture).circle((20 + 7 * number, 70), 2, "white", "black")
        return picture

    monkeypatch.setattr(copying, "PATIENCE", 3)  # So the first shortlist holds 9 of the 24.
    monkeypatch.setattr(copying, "CROWD", 4)
    monkeypatch.setattr(look_alikes, "FINALISTS", 3)
    prepare(library, folder, **{f"frame-{number}": frame(number) for number in range(24)})
    rng = np.random.default_rng(0)
    for number, edit in ((23, "turned"), (12, "toned")):
        query = as_jpeg(EDITS[edit](frame(number), rng))
        assert names(library, query, top=1) == [f"frame-{number}"]
    shutil.rmtree(folder)
    assert names(library, frame(17).crop((30, 10, 190, 140)), top=1) == ["frame-17"]


@pytest.mark.parametrize("turn", POSES, ids=str)
def test_a_placement_lays_the_unposed_query_on_the_image(turn):
    image = scene(0, (160, 120))
    turned = image if turn is None else image.transpose(turn)
    query = CopyQuery(turned, may_be_part=False)
    block = Block.of(np.array([1]), fingerprint(image)[None])
    verdict = query.verify(shortlist([block], query.probes, 1)[0], image.convert("L"), image.copy)
    matrix = verdict.placement.warp(turned, image)[:2].ravel().tolist()
    laid = image.transform(turned.size, Image.Transform.AFFINE, matrix)
    assert laid.tobytes() == turned.tobytes()


@pytest.mark.parametrize("turn", POSES, ids=str)
def test_a_pose_has_the_waves_of_the_posed_picture(turn):
    grey, boxes = scene(0, (108, 85)).convert("L"), [(0, 0, 1, 1), (0.1, 0.3, 0.7, 0.95)]
    pose = Pose(grey, grey, turn)
    derived = posed(amplitudes(grey, boxes), pose.posing[:2, :2])
    np.testing.assert_allclose(derived, amplitudes(pose.grey, pose.boxes(boxes)), atol=1e-4)


def test_an_image_is_aligned_once_from_one_place(monkeypatch):
    image, calls, align = scene(0, (160, 120)), [], alignment.align
    monkeypatch.setattr(alignment, "align", lambda *a: calls.append(a) or align(*a))
    query = CopyQuery(image, may_be_part=False)
    guess = shortlist([Block.of(np.array([1]), fingerprint(image)[None])], query.probes, 1)[0]
    for _ in range(2):
        assert query.verify(guess, image.convert("L"), image.copy).is_match
    assert len(calls) == 1
    assert not query.verify(replace(guess, id=2), Image.new("L", image.size), image.copy)


@pytest.mark.parametrize(("agreement", "is_given_up"), [(0.1, True), (0.4, False)])
def test_chance_alignments_do_not_extend_the_search(
    library, folder, monkeypatch, agreement, is_given_up
):
    prepare(library, folder, **{str(seed): scene(seed, (80, 60)) for seed in range(6)})
    checked = []

    def verdict(judge, candidate, info):
        checked.append(candidate)
        return CopyCheck(IN_PLACE, agreement) if len(checked) % 3 == 0 else None

    monkeypatch.setattr(copying, "PATIENCE", 3)
    monkeypatch.setattr(copying.Judge, "verdict", verdict)
    assert names(library, scene(9, (80, 60))) == []
    assert (len(checked) < 6 * GUESSES) == is_given_up


def test_flat_and_simple_graphics(library, folder):
    red, ramp = Image.new("RGB", (90, 60), "red"), Image.linear_gradient("L")
    prepare(library, folder, red=red, ramp=ramp, three=shape(3), five=shape(5))
    assert names(library, as_jpeg(red.resize((45, 30)))) == ["red"]
    assert names(library, as_jpeg(ramp.resize((99, 99)))) == ["ramp"]
    assert names(library, as_jpeg(shape(5).resize((120, 100)), 50)) == ["five"]
    assert names(library, shape(3).crop((20, 10, 200, 170))) == ["three"]
    assert names(library, Image.new("RGB", (90, 60), "green")) == []
    assert names(library, shape(4)) == names(library, shape(6)) == []


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (300, 1), (3, 380)])
def test_tiny_and_thin_pictures(library, folder, size):
    prepare(library, folder, tiny=scene(3).resize(size), other=scene(1))
    assert names(library, folder / "tiny.png") == ["tiny"]
    assert "other" not in names(library, scene(4).resize(size))
    scene(3).resize(size).save(folder / "twin.bmp")
    prepare(library, folder)
    assert set(names(library, folder / "tiny.png")) <= {"tiny", "twin"}


def test_a_small_picture_needs_as_much_evidence_as_a_large_one(library, folder):
    def speck(seed):
        """Soft shapes, any one of which looks like a part of many others."""
        levels = np.random.default_rng(seed).integers(0, 256, (6, 6, 3), np.uint8)
        return Image.fromarray(levels).resize((24, 24), Image.BICUBIC)

    icon = scene(0).resize((32, 32))
    prepare(library, folder, icon=icon, **{str(seed): speck(seed) for seed in range(60)})
    assert [names(library, as_jpeg(speck(seed))) for seed in range(100, 106)] == [[]] * 6
    for copy in (ImageOps.mirror(icon), icon.resize((20, 20)), icon.crop((4, 3, 32, 29))):
        assert names(library, as_jpeg(copy)) == ["icon"]


def test_fingerprints_are_read_again_only_after_a_change(library, folder, monkeypatch):
    reads, block = [], fingerprints.block
    monkeypatch.setattr(fingerprints, "block", lambda *a: reads.append(a) or block(*a))
    prepare(library, folder, first=scene(0))
    assert (names(library, scene(0)), names(library, scene(1)), len(reads)) == (["first"], [], 1)
    scene(1).save(folder / "second.png")
    library.index()
    assert names(library, scene(1)) == []
    library.copies.prepare()
    assert names(library, scene(1)) == ["second"]


def test_a_damaged_thumbnail_is_no_error(library, folder):
    prepare(library, folder, first=scene(0), second=scene(1))
    digest, cache = (
        library.examples.read(folder / "first.png").digest,
        library._workspace.thumbnails,
    )
    cut = cache.get(digest)[:300]
    cache.remove([digest])
    cache.put({digest: cut})
    assert names(library, scene(1)) == ["second"]


def test_filters_and_removed_files(library, folder):
    prepare(library, folder, first=scene(0))
    prepare(library, folder / "inner", second=scene(0))
    assert names(library, scene(0)) == ["first", "second"]
    assert names(library, scene(0), condition=where(folder=folder / "inner")) == ["second"]
    assert names(library, scene(0), condition=where(label="none")) == []
    (folder / "first.png").unlink()
    library.index()
    assert names(library, scene(0)) == ["second"]


def test_an_empty_library_has_no_copy(library):
    assert library.copies.is_ready()
    assert names(library, scene(0)) == []
    with pytest.raises(InvalidRequest):
        names(library, scene(0), top=0)


def test_preparing_resumes_and_needs_no_files(indexed, photos, monkeypatch):
    def stop_part_way(progress):
        if progress.done:
            raise Cancelled

    query = (photos / "red" / "red-0.jpg").read_bytes()
    shutil.rmtree(photos)
    monkeypatch.setattr(reader, "FILES_IN_FLIGHT", 4)
    monkeypatch.setattr(fingerprints, "BLOCK_ROWS", 5)
    with pytest.raises(Cancelled):
        indexed.copies.prepare(stop_part_way)
    assert not indexed.copies.is_ready()
    totals = set()
    indexed.copies.prepare(lambda progress: totals.add(progress.total))
    assert totals == {14}
    assert indexed.copies.is_ready()
    assert names(indexed, query + b"\0") == ["red-0"]


def test_without_a_thumbnail_the_file_is_read_once_it_is_back(library, folder, tmp_path):
    prepare(library, folder, first=scene(0))
    scene(1).save(folder / "late.png")
    library.index()
    assert not library.copies.is_ready()
    library._workspace.thumbnails.remove([library.examples.read(folder / "late.png").digest])
    folder.rename(tmp_path / "away")
    library.index()
    library.copies.prepare()
    assert library.copies.is_ready()
    assert names(library, scene(1)) == []
    (tmp_path / "away").rename(folder)
    library.index()
    library.copies.prepare()
    assert names(library, scene(1)) == ["late"]


@pytest.mark.slow
def test_real_photos(library, folder, shared_data):
    paths = sorted((shared_data / "photos" / "corel1000").glob("*/*.jpg"))[::25]
    folder.mkdir()
    for path in paths[::2]:
        shutil.copy(path, folder)
    prepare(library, folder)
    rng = np.random.default_rng(7)
    for path, edit in zip(paths[::2], EDITS.values(), strict=False):
        assert names(library, as_jpeg(edit(Image.open(path), rng)), top=1) == [path.stem]
    assert not any(names(library, path) for path in paths[1::8])


def screenshot(*pictures):
    page = Image.new("RGB", (1500, 900), "white")
    pen = ImageDraw.Draw(page)
    pen.rectangle((0, 0, 1500, 60), "navy")
    pen.rectangle((0, 60, 260, 900), "gainsboro")
    for top in range(90, 880, 22):
        pen.text((20, top), f"Message {top} in the inbox", "black")
        pen.text((1200, top + 7), "Some words beside the pictures", "black")
    for number, picture in enumerate(pictures):
        page.paste(picture, (330 + 400 * number, 150 + 300 * number))
    return page


def test_the_photos_in_a_screenshot_are_found_without_a_box(library, tmp_path):
    prepare(library, tmp_path / "photos", one=scene(1), two=scene(2), three=scene(3))
    page = screenshot(scene(2).resize((280, 210)), scene(1).resize((400, 300)))
    copies = library.copies.search(as_jpeg(page))
    assert [copy.path.stem for copy in copies] == ["one", "two"]
    assert {copy.changes for copy in copies} == {("extended",)}
    assert library.copies.search(screenshot(scene(4), scene(5))) == []


def test_copies_are_found_after_the_main_thread_has_ended(library, folder):
    prepare(library, folder, original=scene(0), other=scene(1))
    program = """
import atexit, sys
from imagehash_app import Library
library = Library(sys.argv[1])
atexit.register(lambda: print(library.copies.search(sys.argv[2])[0].path.stem))
"""
    query = folder.parent / "query.png"
    ImageOps.mirror(scene(0)).save(query)
    command = [sys.executable, "-c", program, library.path, query]
    assert subprocess.check_output(command, text=True).split() == ["original"]
