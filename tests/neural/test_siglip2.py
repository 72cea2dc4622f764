import json
import os
import random
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from tokenizers import Tokenizer
from tokenizers.models import BPE

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.descriptors.neural import runtime, siglip2_towers
from imagehash_app.descriptors.neural.graph import Precision
from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.descriptors.neural.runtime import CPU, Tower
from imagehash_app.descriptors.neural.siglip2 import patches_of
from imagehash_app.descriptors.neural.vocabulary import TOKENIZER, Vocabulary
from imagehash_app.library.workers.pool import WorkerPool
from tests.descriptors.pictures import blobs
from tests.neural.everyday import PHRASES
from tests.neural.model import install_real
from tests.neural.reference import REFERENCE
from tests.neural.tiny import WORDS, install_tiny_siglip, published_folder

pytestmark = pytest.mark.slow


def test_the_real_model_agrees_with_its_publishers_code():
    install_real(SIGLIP2.pretrained)
    vocabulary = Vocabulary(SIGLIP2.pretrained.folder)
    phrases = REFERENCE["phrases"].tolist()
    assert [vocabulary.encode(words) for words in phrases] == REFERENCE["tokens"].tolist()
    words = np.array([SIGLIP2.describe_words(words) for words in phrases])
    pictures = np.array([SIGLIP2.describe(blobs(seed)) for seed in range(2)])
    assert (words * REFERENCE["words"]).sum(axis=1).min() > 0.995
    assert (pictures * REFERENCE["pictures"]).sum(axis=1).min() > 0.99

    sample = np.mean([SIGLIP2.describe_words(words) for words in PHRASES[::26]], axis=0)
    assert np.linalg.norm(sample - SIGLIP2.everyday().words) < 0.25
    kept = sum(path.stat().st_size for path in SIGLIP2.pretrained.folder.iterdir())
    assert kept == pytest.approx(SIGLIP2.pretrained.kept_size, rel=0.01)


def test_the_table_and_the_commands_import_nothing_heavy():
    heavy = {"onnx", "onnxruntime", "tokenizers", "safetensors", "huggingface_hub", "filelock"}
    code = (
        "import sys, imagehash_app.cli.train, imagehash_app.descriptors as table;"
        f"table.SIGLIP2.everyday().words; print(*{heavy} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == []


def test_a_worker_gives_the_same_vectors_and_reports_to_nobody(tiny_siglip, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    with WorkerPool(1, threads=2) as worker:
        words = worker.submit(SIGLIP2.describe_words, "red dog").result()
        assert worker.submit(os.getenv, "ORT_DISABLE_TELEMETRY").result() == "1"
    np.testing.assert_allclose(words, SIGLIP2.describe_words("red dog"), atol=1e-5)


def test_any_text_gives_a_unit_vector(tiny_siglip):
    describe = SIGLIP2.describe_words
    for words in (
        "",
        " \n",
        "\ud83d",
        "a\0b\x1b",
        "<eos>",
        "İß 犬 🐕",
        "dog " * 10**5,
        "é" * 10**5,
    ):
        vector = describe(words)
        assert (vector.dtype, vector.shape) == (np.float32, (768,))
        assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(describe(" Red\t\0DOG\udcff\n"), describe("red dog"))
    assert np.array_equal(describe("dog " * 50 + "cat"), describe("dog " * 500))
    assert describe("dog") @ describe("cat") < 0.9


def test_tokens_are_those_of_the_whole_tokenizer(tiny_siglip):
    published = json.loads((published_folder() / TOKENIZER).read_bytes())["model"]
    model = BPE(published["vocab"], list(map(tuple, published["merges"])), byte_fallback=True)
    whole, ours = Tokenizer(model).compile(), Vocabulary(tiny_siglip)
    choose = random.Random(0).choices
    for count in range(1, 60):
        text = "".join(choose([*WORDS, *"▁abdegor犬é7", "bea", "ni"], k=count))
        text = "▁".join(filter(None, text.split("▁")))
        expected = [*whole.encode(text).ids[:63], 1, *[0] * 64][:64]
        assert ours.encode(text.replace("▁", " ")) == expected


def test_each_tower_needs_only_its_own_files_and_notices_damage(tiny_siglip, private_user_folders):
    table = tiny_siglip / siglip2_towers.TOKENS
    table.write_bytes(bytes(table.stat().st_size))
    SIGLIP2.describe(blobs(0))
    with pytest.raises(ModelUnavailable, match=r"is damaged.*search box.*index --subjects"):
        SIGLIP2.describe_words("dog")
    assert SIGLIP2.pretrained.find() is None
    install_tiny_siglip(private_user_folders)
    SIGLIP2.describe_words("dog")
    table.write_bytes(b"cut short")
    assert SIGLIP2.pretrained.find() is None
    with pytest.raises(ModelUnavailable, match="is damaged"):
        SIGLIP2.describe_words("dog")


def test_without_the_model_it_says_how_to_get_it():
    with pytest.raises(ModelUnavailable, match=r"not on this computer.*1,535 MB.*index --subjects"):
        SIGLIP2.describe(blobs(0))


@pytest.mark.parametrize("precision", [Precision.INT8, Precision.FLOAT16])
def test_each_precision_agrees_with_float32(tiny_siglip, precision):
    tokens = siglip2_towers.TokenTable(tiny_siglip).look_up(Vocabulary(tiny_siglip).encode("a cat"))
    for graph, rows in (
        (siglip2_towers.picture_graph, patches_of(blobs(0))),
        (siglip2_towers.words_graph, tokens),
    ):
        build = partial(graph, tiny_siglip)
        plain = Tower(build, [(CPU, Precision.FLOAT32)])(rows)
        assert Tower(build, [(CPU, precision)])(rows) @ plain > 0.999
        assert (b"MatMulInteger" in build(precision)[0]) == (precision is Precision.INT8)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_is_tried_first_and_the_cpu_takes_over(tiny_siglip, monkeypatch):
    def build(precision):
        tried.append(precision)
        return siglip2_towers.picture_graph(tiny_siglip, precision)

    expected, tried = SIGLIP2.describe(blobs(0)), []
    monkeypatch.setattr(runtime.onnx_runtime(), "preload_dlls", lambda: None)
    installed = ["CUDAExecutionProvider", CPU]
    if installed[0] in runtime.onnx_runtime().get_available_providers():
        pytest.skip("needs a runtime without CUDA")
    monkeypatch.setattr(runtime.onnx_runtime(), "get_available_providers", lambda: installed)
    tower = Tower(build)
    assert np.array_equal(tower(patches_of(blobs(0))), expected)
    assert (tower.provider, tried) == (CPU, [Precision.FLOAT16, Precision.INT8])
