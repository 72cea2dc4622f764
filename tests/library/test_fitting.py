import shutil

import numpy as np
import pytest

from imagehash_app import LPH, STPH
from imagehash_app.errors import NotEnoughLabels
from imagehash_app.library.labels.matrix import LabelMatrix
from imagehash_app.library.models.encoder import Encoder, storable
from imagehash_app.library.models.hashers import fit_model
from imagehash_app.store import models
from tests.benchmarks import teaching
from tests.hashing.clusters import clusters
from tests.hashing.test_spreading import indicators
from tests.library.photos import save_photo


@pytest.mark.parametrize(
    ("method", "bits", "known", "length"),
    [
        ("stph", 64, 8, 448),
        ("stph", 12, 8, 396),
        ("stph", 1024, 8, 2048),
        ("stph", 64, 118, 448),
        ("cca-itq", 16, 8, 16),
        ("lph", 16, 8, 16),
    ],
)
def test_only_partly_labelled_stph_gains_bits(method, bits, known, length):
    vectors, classes = clusters()
    model = fit_model(method, bits, 0, vectors, indicators(classes, np.arange(120) < known))
    assert model.n_bits == length


def test_a_stored_model_of_two_parts_joins_their_bits(monkeypatch):
    vectors, classes = clusters()
    stph, lph = STPH(12).fit(vectors, classes), LPH(16).fit(vectors)
    (first, arrays), (second, more) = storable("stph", stph), storable("lph", lph)
    arrays |= {name.replace("0.", "1."): array for name, array in more.items()}
    monkeypatch.setattr(models, "load", lambda *_: (first + second, arrays))
    bits = np.unpackbits(Encoder(None, None).encode(vectors), axis=1)
    np.testing.assert_array_equal(np.packbits(bits[:, :12], axis=1), stph.transform(vectors))
    np.testing.assert_array_equal(np.packbits(bits[:, 12:28], axis=1), lph.transform(vectors))


def test_a_fully_labelled_sample_gives_plain_stph():
    vectors, classes = clusters()
    model = fit_model("stph", 24, 3, vectors, indicators(classes, classes >= 0))
    plain = STPH(24, gamma=0, random_state=3).fit(vectors, classes).transform(vectors)
    np.testing.assert_array_equal(model.transform(vectors), plain)


def test_stph_without_labels_is_refused():
    with pytest.raises(NotEnoughLabels):
        fit_model("stph", 64, 0, clusters()[0], None)


def test_new_unlabelled_images_train_again_and_stay_findable(indexed, photos):
    assert indexed.train("stph").bits == 64
    yellow = {save_photo(photos / f"{n}.jpg", tint=(220, 210, 40)) for n in range(6)}
    indexed.index()
    assert indexed.train("stph").bits == 448
    assert {hit.path for hit in indexed.search(photos / "0.jpg", top=6)} == yellow


@pytest.mark.parametrize(
    ("labelled", "size", "expected"), [(2, 8, 2), (8, 8, 4), (14, 9, 7), (17, 6, 5), (18, 8, 8)]
)
def test_a_sample_keeps_scarce_labels_and_the_unlabelled(indexed, labelled, size, expected):
    classes = teaching.classes_of(indexed)
    teaching.keep_labels(indexed, classes, set(list(classes)[:labelled]))
    with indexed._store.read() as db:
        ids, labels = LabelMatrix(db).mixed_sample(np.arange(1, 19), size, np.random.default_rng(0))
    assert (len(set(ids)), labels.shape[0], labels.nnz) == (size, size, expected)


@pytest.mark.slow
def test_ten_labels_a_class_help_and_swaps_are_found_on_real_photos(library, shared_data, tmp_path):
    paths = sorted((shared_data / "photos" / "corel1000").glob("*/*.jpg"))
    for path in paths[::4]:
        (tmp_path / "corel" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, tmp_path / "corel" / path.parent.name / path.name)
    library.index(tmp_path / "corel")
    classes, rng = teaching.classes_of(library), np.random.default_rng(0)
    examples = [(library.examples.read(path), path.parent.name) for path in paths[1::20]]
    lph = teaching.precisions(library, classes, examples).mean()
    teaching.keep_labels(library, classes, teaching.some_of_each(classes, 10, rng))
    library.train("stph")
    assert teaching.precisions(library, classes, examples).mean() >= lph + 8
    assert teaching.swaps_found(library, rng) >= 99
