"""Edits the exported graph so that it does the same sums with less work."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from detectors.cnn.detector import INPUT_STEP_KEY
from detectors.regions import CELL_PX
from models.cnn.network import MIDDLE_CHANNELS, PIXEL_SCALE, PYRAMID_CHANNELS


def streamline(model: onnx.ModelProto) -> None:
    graph = model.graph
    _feed_pixels_directly(graph)
    _allow_any_cells(graph)
    helper.set_model_props(model, {INPUT_STEP_KEY: str(CELL_PX)})
    used = {name for node in graph.node for name in node.input}
    for value in [value for value in graph.initializer if value.name not in used]:
        graph.initializer.remove(value)
    del graph.value_info[:]


def _feed_pixels_directly(graph: onnx.GraphProto) -> None:
    """Pixels are 8-bit already, so spare them the way through floats and back."""
    user_of = {node.input[0]: node for node in graph.node if node.input}
    node = user_of["pixels"]
    while node.op_type != "QuantizeLinear":  # past the transposition, the cast and the scaling
        following = user_of[node.output[0]]
        graph.node.remove(node)
        node = following
    (scale,) = (value for value in graph.initializer if value.name == node.input[1])
    scale.CopyFrom(numpy_helper.from_array(np.array(PIXEL_SCALE, np.float32), scale.name))
    node.CopyFrom(helper.make_node("Transpose", ["pixels"], node.output, perm=[0, 3, 1, 2]))


def _allow_any_cells(graph: onnx.GraphProto) -> None:
    """Enlarge each level of the pyramid to the size of the next, rather than by two.

    The input then need not be padded to the coarsest stride, which wastes a seventh of the work.
    """

    def apply(operation: str, source: str, operand: list[int]) -> str:
        name = f"size_{len(sizing)}"
        graph.initializer.append(numpy_helper.from_array(np.array(operand), f"{name}_operand"))
        sizing.append(helper.make_node(operation, [source, f"{name}_operand"], [name]))
        return name

    sizing = [helper.make_node("Shape", ["pixels"], ["size_0"])]
    sides = apply("Gather", "size_0", [0, 0, 1, 2])
    resizes = [node for node in graph.node if node.op_type == "Resize"]
    levels = (MIDDLE_CHANNELS, 2 * CELL_PX), (PYRAMID_CHANNELS, CELL_PX)
    for resize, (channels, stride) in zip(resizes, levels, strict=True):
        padded = apply("Add", sides, [0, channels - 1, stride - 1, stride - 1])
        resize.input[1:] = ["", "", apply("Div", padded, [1, 1, stride, stride])]
    for node in reversed(sizing):
        graph.node.insert(0, node)
