"""DINOv2-small (Oquab et al., 2023), which sees what a picture shows."""

from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app.descriptors.neural.checkpoint import (
    WEIGHTS,
    Checkpoint,
    float_layer,
    load_weights,
    norm_layer,
    save_weights,
)
from imagehash_app.descriptors.neural.graph import Graph, Precision, Weights, as_patches
from imagehash_app.descriptors.neural.pretrained import Pretrained, PublishedFile
from imagehash_app.descriptors.neural.runtime import Lazy, Tower

_PICTURES = "pictures.safetensors"
_SIDE = 112  # 8×8 patches: a quarter of the work of the model's usual 224.
_PATCH = 14
_ACROSS = _SIDE // _PATCH
# ImageNet's statistics, with which the model was trained.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def _convert(source: Path, target: Path) -> str:
    checkpoint = Checkpoint(source)
    save_weights(_weights(checkpoint), target / _PICTURES)
    return checkpoint.fingerprint()


_MODEL = Pretrained(
    title="DINOv2-small",
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files=(
        PublishedFile(
            WEIGHTS, 88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
        ),
    ),
    fingerprint="c323e901ac246eccfbbb9e63feb2c7b88b1ba8c9d6f8f4d9d19e800a94015ccd",
    convert=_convert,
    parts=(_PICTURES,),
    kept_size=43_300_000,
    how_to_get=(
        "choose it under Method > Advanced, or run “imagehash-app train” with --yes "
        "or --model-folder. To search without it, choose another descriptor."
    ),
)


class Dinov2:
    """The class token for the whole image, at unit length."""

    title = "DINOv2 (neural)"
    purpose = "Objects"
    key = f"dinov2-small(size={_SIDE})/1"
    dimensions = 384
    pretrained = _MODEL

    def describe(self, image: Image.Image) -> np.ndarray:
        # Pillow's own rounding, with which the stored vectors were made.
        square = image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, reducing_gap=1.5)
        pixels = (np.asarray(square, np.float32) / 255 - _MEAN) / _DEVIATION
        return _tower(as_patches(pixels, _PATCH))


def _weights(checkpoint: Checkpoint) -> Weights:
    """No layer is rounded to integers, since vectors that torch computed must still serve."""
    positions = checkpoint["embeddings.position_embeddings"][0]
    weights = {
        "class": checkpoint["embeddings.cls_token"] + positions[0],
        "positions": _shrink_grid(positions[1:]),
        **float_layer("patch", *checkpoint.layer("embeddings.patch_embeddings.projection")),
        **norm_layer("norm", *checkpoint.layer("layernorm")),
    }
    for block in range(checkpoint.count("norm1.bias")):
        source = f"encoder.layer.{block}"
        qkv = [f"{source}.attention.attention.{part}" for part in ("query", "key", "value")]
        weights |= {
            **norm_layer(f"{block}.norm1", *checkpoint.layer(f"{source}.norm1")),
            **float_layer(f"{block}.qkv", *checkpoint.layer(*qkv)),
            **norm_layer(f"{block}.norm2", *checkpoint.layer(f"{source}.norm2")),
            **float_layer(f"{block}.up", *checkpoint.layer(f"{source}.mlp.fc1")),
        }
        for name, layer, scale in (("out", "attention.output.dense", 1), ("down", "mlp.fc2", 2)):
            weight, bias = checkpoint.layer(f"{source}.{layer}")
            gain = checkpoint[f"{source}.layer_scale{scale}.lambda1"]
            weights |= float_layer(f"{block}.{name}", weight * gain[:, None], bias * gain)
    return weights


def _shrink_grid(positions: np.ndarray) -> np.ndarray:
    """The 37×37 positions at our size, by torch's bicubic rule: a = −0.75 and no smoothing."""
    side = round(len(positions) ** 0.5)
    centres = (np.arange(_ACROSS) + 0.5) * side / _ACROSS - 0.5
    gap = np.abs(centres[:, None] - np.arange(side))
    near, far = (1.25 * gap - 2.25) * gap**2 + 1, -0.75 * (gap - 1) * (gap - 2) ** 2
    taps = np.select([gap <= 1, gap < 2], [near, far])
    return np.kron(taps, taps).astype(np.float32) @ positions


def _graph(folder: Path, precision: Precision) -> tuple[bytes, Weights]:
    graph = Graph(load_weights(folder / _PICTURES), precision, (_ACROSS**2, 3 * _PATCH**2))
    patches = graph.add(graph.linear(graph.input, "patch"), graph.weight("positions"))
    tokens = graph.encoder(graph.prepend(graph.weight("class"), patches), "Gelu")
    return graph.finish(graph.token(tokens, 0))


def _load(folder: Path) -> Tower:
    _MODEL.check(_PICTURES)
    return Tower(partial(_graph, folder))


_tower = Lazy(_MODEL, _load)
