"""SigLIP 2 (Tschannen et al., 2025), which puts pictures and words in one space."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from imagehash_app.descriptors.neural import siglip2_towers as towers
from imagehash_app.descriptors.neural.checkpoint import WEIGHTS
from imagehash_app.descriptors.neural.graph import as_patches
from imagehash_app.descriptors.neural.pretrained import Pretrained, PublishedFile
from imagehash_app.descriptors.neural.runtime import Lazy, Tower
from imagehash_app.descriptors.neural.vocabulary import TOKENIZER, Vocabulary

_MODEL = Pretrained(
    title="SigLIP 2",
    repository="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    files=(
        PublishedFile(
            TOKENIZER,
            34_363_039,
            "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
        ),
        PublishedFile(
            WEIGHTS,
            1_500_800_904,
            "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        ),
    ),
    fingerprint="1e406db63fcc18e387ae324d275f075716e68be714263f965aab26c575e770f6",
    convert=towers.convert,
    parts=(towers.PICTURES, *towers.WORDS_PARTS),
    kept_size=413_000_000,
    how_to_get=(
        "type in the window's search box and take its offer, "
        "or run “imagehash-app index --subjects”."
    ),
)
_SIDE = 224
_PATCH = 16
EVERYDAY = Path(__file__).with_name("everyday.npz")


class Everyday(NamedTuple):
    """The mean vectors of everyday phrases and pictures, and two logistic models of words, each
    with its bias last."""

    words: np.ndarray
    pictures: np.ndarray
    names: np.ndarray
    broad: np.ndarray

    def are_things(self, vectors: np.ndarray) -> np.ndarray:
        """Rather than the names of people or places."""
        return vectors @ self.names[:-1] + self.names[-1] < 0

    def breadth(self, vector: np.ndarray) -> float:
        """Near 1 for "vehicles", and near 0 for "tractor"."""
        return float(1 / (1 + np.exp(-vector @ self.broad[:-1] - self.broad[-1])))


class Siglip2:
    """Unit vectors. The dot product of two is high if the picture shows what the words say."""

    title = "SigLIP 2 (neural)"
    purpose = "Subjects and Words"
    key = f"siglip2-base-patch16(size={_SIDE})/1"
    dimensions = 768
    pretrained = _MODEL

    def describe(self, image: Image.Image) -> np.ndarray:
        return _picture_tower(patches_of(image))

    def describe_words(self, words: str) -> np.ndarray:
        """Of a long text, only the first 63 tokens count."""
        return _words_tower(words)

    @staticmethod
    @cache
    def everyday() -> Everyday:
        """It needs no model."""
        with np.load(EVERYDAY) as arrays:
            return Everyday(**arrays)


def patches_of(image: Image.Image) -> np.ndarray:
    square = image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    return as_patches(np.asarray(square, np.float32) / 127.5 - 1, _PATCH)


def _load_pictures(folder: Path) -> Tower:
    _MODEL.check(towers.PICTURES)
    return Tower(partial(towers.picture_graph, folder))


def _load_words(folder: Path) -> Callable[[str], np.ndarray]:
    _MODEL.check(*towers.WORDS_PARTS)
    vocabulary, table = Vocabulary(folder), towers.TokenTable(folder)
    tower = Tower(partial(towers.words_graph, folder))
    return lambda words: tower(table.look_up(vocabulary.encode(words)))


_picture_tower = Lazy(_MODEL, _load_pictures)
_words_tower = Lazy(_MODEL, _load_words)
