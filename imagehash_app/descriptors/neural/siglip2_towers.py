"""SigLIP 2's two networks: how the publisher's weights are stored, and the graphs over them."""

import hashlib
from pathlib import Path

import numpy as np

from imagehash_app.descriptors.neural import vocabulary
from imagehash_app.descriptors.neural.checkpoint import (
    Checkpoint,
    float_layer,
    integer_layer,
    load_weights,
    norm_layer,
    quantise_rows,
    save_weights,
)
from imagehash_app.descriptors.neural.graph import Graph, Precision, Weights

PICTURES, WORDS, TOKENS = "pictures.safetensors", "words.safetensors", "tokens.bin"
WORDS_PARTS = (WORDS, TOKENS, *vocabulary.FILES)

_TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
_ACTIVATION = "FastGelu"


def convert(source: Path, target: Path) -> str:
    checkpoint = Checkpoint(source)
    digests = checkpoint.fingerprint() + vocabulary.convert(source, target)
    save_weights(_picture_weights(checkpoint), target / PICTURES)
    save_weights(_words_weights(checkpoint), target / WORDS)
    with (target / TOKENS).open("wb") as file:
        for block in checkpoint.blocks(_TOKEN_TABLE):
            rows = np.empty(len(block), _token_type(block.shape[1]))
            rows["integers"], rows["scale"] = quantise_rows(block, 127)
            file.write(rows.data)
    return hashlib.sha256(digests.encode()).hexdigest()


def picture_graph(folder: Path, precision: Precision) -> tuple[bytes, Weights]:
    weights = load_weights(folder / PICTURES)
    graph = Graph(weights, precision, (len(weights["positions"]), len(weights["patch.weight"])))
    tokens = graph.add(graph.linear(graph.input, "patch"), graph.weight("positions"))
    tokens = graph.encoder(tokens, _ACTIVATION)
    key, value = graph.split(graph.linear(tokens, "head.kv"), 2)
    pooled = graph.attend(graph.weight("head.query"), key, value, "head.out")
    return graph.finish(graph.feed_forward(pooled, "head", _ACTIVATION))


def words_graph(folder: Path, precision: Precision) -> tuple[bytes, Weights]:
    weights = load_weights(folder / WORDS)
    graph = Graph(weights, precision, (vocabulary.LENGTH, weights["positions"].shape[1]))
    tokens = graph.encoder(graph.add(graph.input, graph.weight("positions")), _ACTIVATION)
    return graph.finish(graph.linear(graph.token(tokens, vocabulary.LENGTH - 1), "head"))


class TokenTable:
    """The input of the text tower. It stays on disk, being twice the size of the tower."""

    def __init__(self, folder: Path) -> None:
        from safetensors import safe_open

        self._path = folder / TOKENS
        with safe_open(folder / WORDS, framework="numpy") as file:
            self._type = _token_type(file.get_slice("positions").get_shape()[1])

    def look_up(self, tokens: list[int]) -> np.ndarray:
        rows = np.memmap(self._path, self._type, "r")[tokens]
        return rows["integers"] * rows["scale"][:, None]


def _token_type(width: int) -> np.dtype:
    return np.dtype([("scale", "<f4"), ("integers", "i1", width)])


def _picture_weights(checkpoint: Checkpoint) -> Weights:
    head = "vision_model.head"
    weight = checkpoint[f"{head}.attention.in_proj_weight"]
    bias = checkpoint[f"{head}.attention.in_proj_bias"]
    width = len(bias) // 3
    return {
        **_encoder_weights(checkpoint, "vision_model", "post_layernorm"),
        **float_layer("patch", *checkpoint.layer("vision_model.embeddings.patch_embedding")),
        "head.query": checkpoint[f"{head}.probe"] @ weight[:width].T + bias[:width],
        **float_layer("head.kv", weight[width:], bias[width:]),
        **float_layer("head.out", *checkpoint.layer(f"{head}.attention.out_proj")),
        **norm_layer("head.norm2", *checkpoint.layer(f"{head}.layernorm")),
        **float_layer("head.up", *checkpoint.layer(f"{head}.mlp.fc1")),
        **float_layer("head.down", *checkpoint.layer(f"{head}.mlp.fc2")),
    }


def _words_weights(checkpoint: Checkpoint) -> Weights:
    head = float_layer("head", *checkpoint.layer("text_model.head"))
    return _encoder_weights(checkpoint, "text_model", "final_layer_norm") | head


def _encoder_weights(checkpoint: Checkpoint, tower: str, last_norm: str) -> Weights:
    weights = norm_layer("norm", *checkpoint.layer(f"{tower}.{last_norm}"))
    weights["positions"] = checkpoint[f"{tower}.embeddings.position_embedding.weight"]
    for block in range(checkpoint.count("layer_norm1.bias", tower)):
        source = f"{tower}.encoder.layers.{block}"
        projections = [f"{source}.self_attn.{part}_proj" for part in "qkv"]
        # Integers in the picture tower's first block cost some photos a cosine of 0.05.
        linear = float_layer if (tower, block) == ("vision_model", 0) else integer_layer
        weights |= {
            **norm_layer(f"{block}.norm1", *checkpoint.layer(f"{source}.layer_norm1")),
            **linear(f"{block}.qkv", *checkpoint.layer(*projections)),
            **linear(f"{block}.out", *checkpoint.layer(f"{source}.self_attn.out_proj")),
            **norm_layer(f"{block}.norm2", *checkpoint.layer(f"{source}.layer_norm2")),
            **linear(f"{block}.up", *checkpoint.layer(f"{source}.mlp.fc1")),
            **linear(f"{block}.down", *checkpoint.layer(f"{source}.mlp.fc2")),
        }
    return weights
