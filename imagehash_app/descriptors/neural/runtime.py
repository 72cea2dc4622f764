"""Runs a graph on ONNX Runtime: on a GPU if a provider for one starts, or else on the CPU."""

import ctypes
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from imagehash_app.descriptors.neural.graph import Precision, Weights
from imagehash_app.descriptors.neural.pretrained import ModelUnavailable, Pretrained
from imagehash_app.errors import AppError

CPU = "CPUExecutionProvider"
# Best first. Only DirectML has the integer operators.
GPU_PRECISIONS = {
    "CUDAExecutionProvider": Precision.FLOAT16,
    "MIGraphXExecutionProvider": Precision.FLOAT16,
    "ROCMExecutionProvider": Precision.FLOAT16,
    "DmlExecutionProvider": Precision.INT8,
}

Build = Callable[[Precision], tuple[bytes, Weights]]
_Input = TypeVar("_Input")
_log = logging.getLogger(__name__)


class Tower:
    """A network from rows of numbers to one unit vector."""

    def __init__(self, build: Build, choices: list[tuple[str, Precision]] | None = None) -> None:
        self._build = build
        self._choices = choices or installed_providers()
        self._session: Any = None
        self._lock = threading.Lock()

    @property
    def provider(self) -> str:
        return self._choices[0][0]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        # A provider that is installed may lack its driver, or run out of memory later.
        with self._lock:
            while len(self._choices) > 1:
                try:
                    return _run(self._started(), rows)
                except Exception as error:
                    _log.warning("%s failed, so the next is tried: %s", self.provider, error)
                    self._session = None
                    del self._choices[0]
            session = self._started()
        return _run(session, rows)  # A cluster worker's threads share the CPU's session.

    def _started(self) -> Any:
        if self._session is None:
            provider, precision = self._choices[0]
            self._session = _start(provider, *self._build(precision))
            _return_freed_memory()
        return self._session


class Lazy(Generic[_Input]):
    """A part of a model, loaded at its first use and kept for the life of the process."""

    def __init__(self, model: Pretrained, load: Callable[[Path], Callable[[_Input], np.ndarray]]):
        self._model = model
        self._load = load
        self._lock = threading.Lock()
        self._loaded: dict[Path, Callable[[_Input], np.ndarray]] = {}

    def __call__(self, argument: _Input) -> np.ndarray:
        try:
            return self._part()(argument)
        except AppError:
            raise
        except Exception as error:  # A broken installation or driver raises nearly every type.
            self._loaded = {}
            self._model.require()  # Its message is the better one, if the files have gone.
            raise ModelUnavailable(f"{self._model.title} could not run: {error}") from error

    def _part(self) -> Callable[[_Input], np.ndarray]:
        with self._lock:
            if (part := self._loaded.get(self._model.folder)) is None:
                part = self._load(self._model.require())
                self._loaded = {self._model.folder: part}
            return part


def installed_providers() -> list[tuple[str, Precision]]:
    installed = onnx_runtime().get_available_providers()
    gpus = [choice for choice in GPU_PRECISIONS.items() if choice[0] in installed]
    return [*gpus, (CPU, Precision.INT8)]


def onnx_runtime() -> Any:
    # Its official builds report to Microsoft unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def maths_threads() -> int:
    """How many this process was told to use, or else 0."""
    threads = os.environ.get("OMP_NUM_THREADS", "")
    return int(threads) if threads.isdecimal() else 0


def session_options() -> Any:
    options = onnx_runtime().SessionOptions()
    options.intra_op_num_threads = maths_threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    return options


def _start(provider: str, model: bytes, arrays: Weights) -> Any:
    runtime = onnx_runtime()
    if provider == "CUDAExecutionProvider":
        runtime.preload_dlls()  # Finds CUDA and cuDNN where pip put them.
    options = session_options()
    options.enable_mem_pattern = provider == CPU  # DirectML does not allow it.
    values = [runtime.OrtValue.ortvalue_from_numpy(array) for array in arrays.values()]
    options.add_external_initializers(list(arrays), values)
    session = runtime.InferenceSession(model, options, [provider], enable_fallback=False)
    if provider not in session.get_providers():  # It would run the GPU's graph on the CPU, slowly.
        raise RuntimeError("It could not start.")
    return session


def _return_freed_memory() -> None:
    """Loading frees over 100 MB of copies of the weights, which glibc would keep."""
    if sys.platform == "linux":
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


def _run(session: Any, rows: np.ndarray) -> np.ndarray:
    vector = session.run(None, {"input": rows[None]})[0].ravel()
    length = np.linalg.norm(vector)
    if not 0 < length < np.inf:
        raise ArithmeticError("Its result is not a finite vector.")
    return vector / length
