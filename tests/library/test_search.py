import shutil

import numpy as np
import pytest
from PIL import Image

from imagehash_app.errors import AppError, UnreadableImage
from imagehash_app.library.search import by_picture
from imagehash_app.library.search.conditions import where
from tests.library.photos import TINTS, photo, rank, save_photo


@pytest.mark.parametrize(("method", "bits"), [("lph", 256), ("lph", 12), ("stph", 36)])
def test_every_indexed_image_finds_itself_first(indexed, photos, method, bits):
    indexed.train(method, bits)
    for path in photos.rglob("*.jpg"):
        [hit] = indexed.search(path, top=1)
        assert (hit.path, hit.distance) == (path, 0)


@pytest.mark.parametrize("bits", [12, 36, 256])
def test_results_are_in_order_of_hamming_distance(indexed, bits):
    indexed.train("lph", bits)
    ranking = rank(indexed, indexed.examples.read(photo(5, TINTS["red"])), top=10)
    naive = {
        image_id: int(np.unpackbits(indexed.searcher.code(image_id) ^ ranking.query_code).sum())
        for image_id in indexed.images.ids()
    }
    assert list(ranking.distances) == [naive[each] for each in ranking.ids]
    assert list(ranking.distances) == sorted(naive.values())[:10]


def test_the_file_itself_comes_before_its_copies(indexed, photos):
    original = photos / "red" / "red-0.jpg"
    twins = {original, *(shutil.copy(original, photos / "red" / f"{n}.jpg") for n in "az")}
    indexed.index()
    indexed.train("stph")
    for path in twins:
        hits = indexed.search(path, top=3)
        assert hits[0].path == path and {hit.path for hit in hits} == twins


@pytest.mark.parametrize("refined_rows", [500, 1])
def test_within_a_tie_the_closest_picture_comes_first(indexed, photos, monkeypatch, refined_rows):
    """With one refined row, the LPH code alone must find it."""
    monkeypatch.setattr(by_picture, "REFINED_ROWS", refined_rows)
    indexed.train("stph", bits=8)
    for path in (photos / "blue").iterdir():
        pixels = indexed.examples.read(path).pixels
        first, second = indexed.search(pixels, top=2)
        assert first.path == path and first.distance == second.distance


def test_a_path_its_bytes_and_its_pixels_give_the_same_results(indexed, tmp_path):
    outsider = save_photo(tmp_path / "outsider.png", seed=3)
    by_path = indexed.search(outsider)
    assert by_path == indexed.search(outsider.read_bytes()) == indexed.search(photo(3))


def test_filters_apply_before_the_cut(indexed, photos):
    red = indexed.examples.read(photos / "red" / "red-0.jpg")
    for filters in (where(label="blue"), where(folder=photos / "blue")):
        found = indexed.images.info(rank(indexed, red, top=4, condition=filters).ids)
        assert [info.labels for info in found] == [("blue",)] * 4
    assert len(rank(indexed, red, condition=where(label="no such")).ids) == 0


def test_a_folder_filter_takes_names_literally(indexed, photos):
    for name in ("r_d", "r%", "red0", "red more"):
        save_photo(photos / name / f"{name}.jpg")
    indexed.index()
    for name, count in (("r_d", 1), ("r%", 1), ("red", 6)):
        assert len(indexed.images.ids(where(folder=photos / name))) == count


def test_a_bad_query_names_the_file_and_the_cause(indexed, tmp_path):
    absent = "No such file|File not found|The system cannot find"  # Each system has its words.
    with pytest.raises(UnreadableImage, match=rf"nowhere\.jpg cannot be read. ({absent})"):
        indexed.search(tmp_path / "nowhere.jpg")
    with pytest.raises(UnreadableImage, match="It is a folder"):
        indexed.search(tmp_path)


@pytest.mark.parametrize("count", [1, 2, 50])
@pytest.mark.parametrize("identical", [False, True])
def test_search_works_from_one_image_up(library, tmp_path, count, identical):
    paths = [
        save_photo(tmp_path / "few" / f"{number}.jpg", seed=0 if identical else number)
        for number in range(count)
    ]
    library.index(tmp_path / "few")
    hits = library.search(paths[-1], top=100)
    assert (len(hits), hits[0].path, hits[0].distance) == (count, paths[-1], 0)


def test_the_tree_counts_the_images_below_each_folder(indexed, photos):
    save_photo(photos / "red" / "2024" / "may" / "a.jpg")
    (photos / "no pictures").mkdir()
    indexed.index()
    tree = [
        (each.path.relative_to(photos).as_posix(), each.images) for each in indexed.folders.tree()
    ]
    assert tree == [
        (".", 19),
        ("blue", 6),
        ("green", 6),
        ("red", 7),
        ("red/2024", 1),
        ("red/2024/may", 1),
    ]


def test_fractions_are_refused_as_wrong_arguments(indexed):
    with pytest.raises(ValueError, match="number of results"):
        indexed.search(photo(5, TINTS["red"]), top=2.5)
    with pytest.raises(ValueError, match="seed"):
        indexed.train(seed=1.5)


def test_a_batch_finds_what_single_searches_do(indexed, photos, tmp_path):
    inside = sorted(photos.rglob("*.*"))
    Image.open(inside[0]).rotate(5).save(outside := tmp_path / "turned.png")
    queries = [*inside, outside, outside.read_bytes(), Image.open(outside)] * 4
    inside[1].write_bytes(inside[-1].read_bytes())  # Changed since it was indexed.
    for options in ({}, {"unlike": outside}, {"max_distance": 60}):
        singly = [indexed.search(query, 600, **options)[:3] for query in queries]
        assert indexed.search_many(iter(queries), 3, **options) == singly
    with pytest.raises(AppError, match=r"gone\.jpg cannot be read"):
        indexed.search_many([outside, tmp_path / "gone.jpg"])
    with pytest.raises(AppError, match="list of pictures"):
        indexed.search_many(outside)


def test_a_batch_reads_each_picture_before_its_generator_closes_it(indexed, photos):
    def opened(paths):
        for path in paths:
            with Image.open(path) as picture:
                yield picture

    paths = sorted(photos.rglob("*.jpg"))[:3]
    assert [hits[0].path for hits in indexed.search_many(opened(paths), 1)] == paths
