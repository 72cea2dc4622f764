"""Trees of conditions, against a plain evaluation of each image."""

import random

import pytest

from imagehash_app.library.search.conditions import And, Is, Not, Or
from tests.library.photos import label, save_photo

PLAIN = {
    "label": lambda image, name: name in image.labels,
    "name": lambda image, text: text in image.path.name,
    "folder": lambda image, folder: folder in image.path.parents,
    "min_side": lambda image, side: max(image.width, image.height) >= side,
}


def holds(condition, image):
    if isinstance(condition, Is):
        return PLAIN[condition.field](image, condition.wanted)
    each = [holds(part, image) for part in condition.parts]
    return {And: all(each), Or: any(each), Not: not any(each)}[type(condition)]


@pytest.mark.parametrize("seed", range(3))
def test_any_tree_selects_what_a_plain_evaluation_does(indexed, photos, seed):
    def tree(depth):
        if depth == 0 or draw.random() < 0.3:
            return draw.choice(leaves)
        parts = tuple(tree(depth - 1) for _ in range(draw.randrange(4)))
        return draw.choice([And, Or, Not])(parts)

    draw = random.Random(seed)
    save_photo(photos / "red" / "large-1.jpg", size=(900, 600))
    indexed.index()
    for path in draw.sample(sorted(photos.rglob("*.jpg")), 7):
        indexed.labels.put(path, [*indexed.labels.of(path), "best"])
    leaves = [Is("label", name) for name in ("red", "best", "none")]
    leaves += [Is("name", "-1"), Is("folder", photos / "blue"), Is("min_side", 800)]
    every = indexed.images.info(indexed.images.ids())
    for condition in (tree(3) for _ in range(100)):
        expected = [image.id for image in every if holds(condition, image)]
        assert indexed.images.ids(condition).tolist() == expected, condition


def test_two_labels_must_both_be_there(indexed, photos):
    for path in (photos / "red" / "red-0.jpg", photos / "blue" / "blue-0.jpg"):
        indexed.labels.put(path, [*indexed.labels.of(path), "best"])
    assert [each.path.name for each in indexed.list(label=["red", "best"])] == ["red-0.jpg"]


def test_words_names_and_labels_fold_alike(indexed, photos):
    save_photo(path := photos / "Café.jpg")
    indexed.index()
    label(indexed, path, "Été")
    for found in (indexed.list("cafe"), indexed.list(name="CAFE"), indexed.list(label="ete")):
        assert [each.path for each in found] == [path]
