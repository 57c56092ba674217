"""One merged layer as a graph for ONNX Runtime.

Each token's input to a matrix is rounded to bytes with a scale of its own, and passages are never padded. So
nothing that is worked out for a passage depends on the others in its batch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from onoma.large.layers import NORMS

NORM_EPSILON = 1e-5
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
_ZERO_POINT = np.uint8(128)
_ONLY_ERRORS = 3


class Layer:
    """Turns states of the shape (passages, subwords, width) into the next. Threads may share it."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], attention_heads: int) -> None:
        options = onnxruntime.SessionOptions()
        # The callers' threads each take a batch, which is faster, and leaves no pool behind to hang a fork.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # or each layer would keep its own
        options.log_severity_level = _ONLY_ERRORS
        model = _Graph(arrays).of_layer(attention_heads)
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._session._model_bytes = None  # a copy of the weights, kept only to try other providers

    def __call__(self, states: NDArray[np.float32]) -> NDArray[np.float32]:
        result: NDArray[np.float32] = self._session.run(None, {"states": states})[0]
        return result


class _Graph:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._constants = dict(arrays)
        self._nodes: list[NodeProto] = []

    def of_layer(self, attention_heads: int) -> bytes:
        width = len(self._constants["out_bias"])
        shape, flat = self._node("Shape", "states"), np.array([-1, width])
        states = self._node("Reshape", "states", flat)
        together = self._node("Add", self._product(states, "qkv"), "qkv_bias")
        self._nodes.append(helper.make_node("Split", [together], list("qkv"), axis=1, num_outputs=3))
        apart = [self._node("Reshape", part, shape) for part in "qkv"]
        attended = self._node("MultiHeadAttention", *apart, num_heads=attention_heads, domain=_RUNTIME)
        states = self._added(states, self._node("Reshape", attended, flat), "out", NORMS[0])
        wide = self._node("BiasGelu", self._product(states, "up"), "up_bias", domain=_RUNTIME)
        result = self._node("Reshape", self._added(states, wide, "down", NORMS[1]), shape)
        given, gives = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["passages", "subwords", width])
            for name in ("states", result)
        )
        constants = [numpy_helper.from_array(values, name) for name, values in self._constants.items()]
        graph = helper.make_graph(self._nodes, "layer", [given], [gives], constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())

    def _added(self, states: str, inputs: str, matrix: str, norm: str) -> str:
        total = self._node("Sum", states, self._product(inputs, matrix), f"{matrix}_bias")
        return self._node("LayerNormalization", total, f"{norm}_scale", f"{norm}_shift", epsilon=NORM_EPSILON)

    def _product(self, inputs: str, matrix: str) -> str:
        inputs, second = self._node("Mul", inputs, f"{matrix}_smooth"), np.array([1])
        reach = self._node("ReduceMax", self._node("Abs", inputs), second, keepdims=0)
        scales = self._node("Div", self._node("Max", reach, np.float32(1e-20)), np.float32(127))
        zeros = self._node("Expand", _ZERO_POINT, self._node("Shape", scales))
        rounded = self._node("QuantizeLinear", inputs, scales, zeros, axis=0)
        factors = rounded, matrix, np.float32(1), f"{matrix}_scales", _ZERO_POINT
        product = self._node("MatMulIntegerToFloat", *factors, domain=_RUNTIME)
        return self._node("Mul", product, self._node("Unsqueeze", scales, second))

    def _node(self, operator: str, *inputs: str | NDArray[Any] | np.generic, **attributes: Any) -> str:
        """Add a node, whose inputs are names or constants, and give its output's name."""
        names = []
        for given in inputs:
            names.append(given if isinstance(given, str) else f"constant{len(self._constants)}")
            if not isinstance(given, str):
                self._constants[names[-1]] = np.asarray(given)
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output
