"""The parts of a transformer, written as an ONNX graph over stored weights."""

from enum import StrEnum
from typing import Any

import numpy as np

Weights = dict[str, np.ndarray]

HEAD_WIDTH = 64
_CONTRIB = "com.microsoft"
_EPSILON = 1e-6
_INLINE_BYTES = 1024
_ZERO_POINT = 128


class Precision(StrEnum):
    """How layers that are stored as integers are multiplied."""

    INT8 = "int8"
    FLOAT16 = "float16"
    FLOAT32 = "float32"


class Graph:
    """Each method adds nodes and returns the name of their result.

    Values have the shape (1, tokens, width). A layer's weights are those that begin with its name.
    """

    def __init__(self, weights: Weights, precision: Precision, shape: tuple[int, int]) -> None:
        self._weights = weights
        self._precision = precision
        self._shape = shape
        self._float = np.dtype(np.float16 if precision is Precision.FLOAT16 else np.float32)
        self._nodes: list[Any] = []
        self._constants: Weights = {}
        self.input = self._cast("input", self._float)

    def add(self, value: str, other: str) -> str:
        return self._node("Add", value, other)

    def weight(self, name: str) -> str:
        return self._constant(self._weights[name].astype(self._float))

    def prepend(self, token: str, tokens: str) -> str:
        return self._node("Concat", token, tokens, axis=1)

    def token(self, tokens: str, position: int) -> str:
        return self._node("Gather", tokens, self._constant(np.array([position])), axis=1)

    def norm(self, value: str, name: str) -> str:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self._node("LayerNormalization", value, gain, bias, epsilon=_EPSILON)

    def linear(self, value: str, name: str) -> str:
        return self.add(self._product(value, name), self.weight(f"{name}.bias"))

    def attend(self, query: str, key: str, value: str, name: str) -> str:
        """Attention, and then the linear layer ``name``."""
        heads = len(self._weights[f"{name}.weight"]) // HEAD_WIDTH
        mixed = self._node(
            "MultiHeadAttention", query, key, value, domain=_CONTRIB, num_heads=heads
        )
        return self.linear(mixed, name)

    def split(self, value: str, count: int) -> list[str]:
        from onnx.helper import make_node

        parts = [f"{value}.{part}" for part in range(count)]
        self._nodes.append(make_node("Split", [value], parts, axis=2, num_outputs=count))
        return parts

    def feed_forward(self, value: str, name: str, activation: str) -> str:
        hidden = self.linear(self.norm(value, f"{name}.norm2"), f"{name}.up")
        hidden = self._node(activation, hidden, domain=_CONTRIB)
        return self.add(value, self.linear(hidden, f"{name}.down"))

    def encoder(self, value: str, activation: str) -> str:
        """Every numbered block, and the last normalisation."""
        for block in map(str, range(sum(name.endswith("qkv.bias") for name in self._weights))):
            joined = self.linear(self.norm(value, f"{block}.norm1"), f"{block}.qkv")
            query, key, content = self.split(joined, 3)
            value = self.add(value, self.attend(query, key, content, f"{block}.out"))
            value = self.feed_forward(value, block, activation)
        return self.norm(value, "norm")

    def finish(self, output: str) -> tuple[bytes, Weights]:
        """The model, and its large arrays. Those stay outside, which spares two copies of them."""
        from onnx import TensorProto, helper, numpy_helper

        def declare(name: str, array: np.ndarray) -> Any:
            if name not in large:
                return numpy_helper.from_array(array, name)
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            tensor = TensorProto(name=name, data_type=kind, dims=array.shape)
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value="memory")
            return tensor

        large = {n: array for n, array in self._constants.items() if array.nbytes > _INLINE_BYTES}
        output = self._cast(output, np.dtype(np.float32))
        graph = helper.make_graph(
            self._nodes,
            "tower",
            [helper.make_tensor_value_info("input", TensorProto.FLOAT, (1, *self._shape))],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            [declare(name, array) for name, array in self._constants.items()],
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return model.SerializeToString(), large

    def _product(self, value: str, name: str) -> str:
        matrix, scales = self._weights[f"{name}.weight"], self._weights.get(f"{name}.scale")
        if scales is None:
            return self._node("MatMul", value, self.weight(f"{name}.weight"))
        if self._precision is not Precision.INT8:
            widened = (matrix * scales).astype(self._float, copy=False)
            return self._node("MatMul", value, self._constant(widened))
        integers, steps = self._quantise_each_token(value)
        product = self._node(
            "MatMulIntegerToFloat",
            integers,
            self._constant(matrix),
            self._constant(np.array(1, np.float32)),
            self._constant(scales),
            self._constant(np.array(_ZERO_POINT, np.uint8)),
            domain=_CONTRIB,
        )
        return self._node("Mul", product, steps)

    def _quantise_each_token(self, value: str) -> tuple[str, str]:
        """A few tokens are far larger than the rest, which one shared scale would round to zero."""
        last_axis = self._constant(np.array([2]))
        peaks = self._node("ReduceMax", self._node("Abs", value), last_axis)
        peaks = self._node("Max", peaks, self._constant(np.array(_EPSILON, np.float32)))
        steps = self._node("Div", peaks, self._constant(np.array(127, np.float32)))
        flat = self._node("Reshape", steps, self._constant(np.array([-1])))
        zeros = self._constant(np.full(self._shape[0], _ZERO_POINT, np.uint8))
        return self._node("QuantizeLinear", value, flat, zeros, axis=1), steps

    def _cast(self, value: str, dtype: np.dtype) -> str:
        from onnx.helper import np_dtype_to_tensor_dtype

        return self._node("Cast", value, to=np_dtype_to_tensor_dtype(dtype))

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = array
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        from onnx.helper import make_node

        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(make_node(operator, inputs, [output], **attributes))
        return output


def as_patches(pixels: np.ndarray, side: int) -> np.ndarray:
    """A square (y, x, channel) picture as one row a patch, ordered as a convolution's weights."""
    across = len(pixels) // side
    grid = pixels.reshape(across, side, across, side, 3)
    return grid.transpose(0, 2, 4, 1, 3).reshape(across * across, -1)
