"""The neural descriptor: DINOv2-small (Oquab et al., 2023), which sees what a picture shows."""

import threading
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from imagehash_app.descriptors.base import squeeze
from imagehash_app.descriptors.neural.pretrained import ModelUnavailable, Pretrained

_MODEL = Pretrained(
    title="DINOv2-small",
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    size=88_250_507,
    fingerprint="c323e901ac246eccfbbb9e63feb2c7b88b1ba8c9d6f8f4d9d19e800a94015ccd",
)
_SIDE = 112  # 8×8 patches: a quarter of the work of the model's usual 224.
# ImageNet's statistics, with which the model was trained.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_LOADING = threading.Lock()


class Dinov2:
    """The class token for the whole image, at unit length."""

    title = "DINOv2 (neural)"
    key = f"dinov2-small(size={_SIDE})/1"
    dimensions = 384
    pretrained = _MODEL

    def describe(self, image: Image.Image) -> np.ndarray:
        with _LOADING:
            network = _network()
        import torch

        pixels = (np.asarray(squeeze(image, _SIDE), np.float32) / 255 - _MEAN) / _DEVIATION
        batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].contiguous()
        try:
            with torch.inference_mode():
                token = network(batch.to(network.device)).pooler_output[0].cpu().numpy()
        except RuntimeError as error:  # Such as a GPU whose memory is full.
            raise ModelUnavailable(f"{_MODEL.title} could not run: {error}") from error
        return token / np.linalg.norm(token)


@cache
def _network() -> Any:
    folder = _MODEL.require()
    try:
        from transformers import Dinov2Model
        from transformers.utils import logging

        logging.disable_progress_bar()
        network: Any = Dinov2Model.from_pretrained(
            folder, local_files_only=True, use_safetensors=True
        )
        return network.eval().to(best_device())
    except Exception as error:  # A broken installation or driver raises nearly every type.
        raise ModelUnavailable(f"{_MODEL.title} could not be loaded: {error}") from error


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"
