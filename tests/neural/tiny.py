"""A checkpoint of SigLIP 2's shape with seeded weights, which describes a picture in milliseconds.

Its vectors mean nothing, but like pictures get like vectors, and unlike words get unlike ones.
"""

import atexit
import json
import os
import shutil
import string
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.descriptors.neural.pretrained import PublishedFile, sha256_of

NARROW = 64
WORDS = ("dog", "cat", "beach", "red", "night")


def install_tiny_siglip(home):
    """Processes with this IMAGEHASH_APP_HOME then take it for the real model."""
    target = Path(home, "data", "models", SIGLIP2.pretrained.folder.name)
    shutil.copytree(_built()[1], target, dirs_exist_ok=True)
    return target


def published_folder():
    return _built()[0]


def tiny_model():
    """A ``Pretrained`` that accepts the files in ``published_folder``."""
    return _built()[2]


@cache
def _built():
    scratch = Path(tempfile.mkdtemp(prefix="tiny-siglip-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    published, converted = scratch / "published", scratch / "converted"
    published.mkdir()
    converted.mkdir()
    tokenizer = _tokenizer()
    (published / "tokenizer.json").write_text(json.dumps({"model": tokenizer}))
    save_file(_tensors(len(tokenizer["vocab"])), published / "model.safetensors")
    real = SIGLIP2.pretrained
    fingerprint = real.convert(published, converted)
    real.seal(converted)
    paths = [published / file.name for file in real.files]
    files = tuple(PublishedFile(p.name, os.path.getsize(p), sha256_of(p)) for p in paths)
    model = replace(real, files=files, fingerprint=fingerprint, kept_size=4_000_000)
    return published, converted, model


def _tokenizer():
    merges = sorted({(word[:end], word[end]) for word in WORDS for end in range(1, len(word))})
    pieces = ["<pad>", "<eos>", *(f"<0x{byte:02X}>" for byte in range(256))]
    pieces += ["▁", *string.ascii_lowercase, *map("".join, merges)]
    return {"vocab": {piece: number for number, piece in enumerate(pieces)}, "merges": merges}


def _tensors(vocabulary_size):
    random, tensors = np.random.default_rng(0), {}

    def draw(name, *shape, deviation):
        tensors[name] = random.standard_normal(shape, np.float32) * np.float32(deviation)

    def linear(name, outputs, *inputs):
        draw(f"{name}.weight", outputs, *inputs, deviation=np.prod(inputs) ** -0.5)
        draw(f"{name}.bias", outputs, deviation=0.01)

    def norm(name, width):
        draw(f"{name}.bias", width, deviation=0.01)
        tensors[f"{name}.weight"] = np.ones(width, np.float32)

    def feed_forward(name, width):
        linear(f"{name}.mlp.fc1", NARROW, width)
        linear(f"{name}.mlp.fc2", width, NARROW)

    for tower, width, length in (("vision_model", 768, 196), ("text_model", NARROW, 64)):
        draw(f"{tower}.embeddings.position_embedding.weight", length, width, deviation=0.1)
        for block in (f"{tower}.encoder.layers.{number}" for number in range(2)):
            norm(f"{block}.layer_norm1", width)
            norm(f"{block}.layer_norm2", width)
            for part in "qkv":
                linear(f"{block}.self_attn.{part}_proj", NARROW, width)
            linear(f"{block}.self_attn.out_proj", width, NARROW)
            feed_forward(block, width)

    linear("vision_model.embeddings.patch_embedding", 768, 3, 16, 16)
    norm("vision_model.post_layernorm", 768)
    head = "vision_model.head"
    draw(f"{head}.probe", 1, 1, 768, deviation=1)
    draw(f"{head}.attention.in_proj_weight", 3 * NARROW, 768, deviation=768**-0.5)
    draw(f"{head}.attention.in_proj_bias", 3 * NARROW, deviation=0.01)
    linear(f"{head}.attention.out_proj", 768, NARROW)
    norm(f"{head}.layernorm", 768)
    feed_forward(head, 768)

    table = "text_model.embeddings.token_embedding.weight"
    draw(table, vocabulary_size, NARROW, deviation=1)
    norm("text_model.final_layer_norm", NARROW)
    linear("text_model.head", 768, NARROW)
    # What all texts share is silenced, or it would drown the words.
    tensors[table][0] = 0
    for name, tensor in tensors.items():
        if name.startswith("text") and (name.endswith("bias") or "position" in name):
            tensor *= 1e-4
    return tensors
