"""Small ONNX models in the layouts of YOLO exports, whose answers follow from geometry.

Each boxes the pure red or white pixels of its input as a person, if it is fed as its family is.
"""

import numpy as np
import pytest

onnx = pytest.importorskip("onnx", reason="needs the train extra")

SCORE, OBJECTNESS = 0.8, 0.9
YOLOX = ("yolox", "yolox-undecoded")


class Graph:
    """`graph.Add(a, b)` adds that operator. Inputs are names, or arrays for constants."""

    def __init__(self):
        self.nodes, self.constants = [], []

    def __getattr__(self, operator):
        def add(*inputs, **attributes):
            names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
            output = f"n{len(self.nodes)}"
            self.nodes.append(onnx.helper.make_node(operator, names, [output], **attributes))
            return output

        return add

    def _constant(self, value):
        array, name = np.asarray(value), f"c{len(self.constants)}"
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.constants.append(onnx.numpy_helper.from_array(array, name))
        return name

    def save(self, path, shape, output, half=False, **metadata):
        kind = onnx.TensorProto.FLOAT16 if half else onnx.TensorProto.FLOAT
        self.nodes.append(onnx.helper.make_node("Cast", [output], ["output0"], to=kind))
        ends = (
            [onnx.helper.make_tensor_value_info(name, kind, size)]
            for name, size in (("images", shape), ("output0", None))
        )
        graph = onnx.helper.make_graph(self.nodes, "test", *ends, self.constants)
        opset = onnx.helper.make_opsetid("", 17)
        model = onnx.helper.make_model(graph, opset_imports=[opset], ir_version=8)
        onnx.helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
        onnx.save(model, path)
        return path


def constant_model(path, output, shape=(1, 3, 64, 64), **metadata):
    graph = Graph()
    return graph.save(path, shape, graph.Identity(np.asarray(output, float)), **metadata)


def blob_model(
    path, layout, size_wh=(320, 320), classes=80, person=0, shape=None, extras=0, **metadata
):
    """Besides the blob, a model with other classes always sees one of those, in a corner."""
    graph, cells = Graph(), _cells(size_wh)
    corners, seen = _find_blob(graph, layout in YOLOX, grey=bool(shape) and shape[1] == 1)
    score, other = graph.Mul(seen, SCORE), (person + 1) % classes
    count = {"v5": 3 * len(cells), "end-to-end": 300}.get(layout, len(cells))
    chosen = count * 7 // 8
    if layout == "end-to-end":
        head = [corners, score, [float(person)]]
        rows = np.zeros((count, 6 + extras))
        rows[0, :6] = 0, 0, 150, 150, 0.99 * (classes > 1), other
    else:
        box = graph.MatMul(
            corners, [[0.5, 0, -1, 0], [0, 0.5, 0, -1], [0.5, 0, 1, 0], [0, 0.5, 0, 1]]
        )
        first_class = 4 if layout == "v8" else 5
        rows = np.zeros((count, first_class + classes + extras))
        rows[:, :4] = (75, 75, 150, 150)
        rows[0, 4:first_class] = 1
        rows[0, first_class + other] = 0.99 * (classes > 1)
        if layout == "yolox-undecoded":
            rows[:, :4] = (0.5, 0.5, 2, 2)
            column, row, stride = cells[chosen]
            in_cells = graph.Div(box, float(stride))
            offset = graph.Sub(graph.Gather(in_cells, [0, 1]), [float(column), float(row)])
            size = graph.Log(graph.Max(graph.Gather(in_cells, [2, 3]), 0.1))
            box = graph.Mul(graph.Concat(offset, size, axis=0), seen)
        head = [box, *[[OBJECTNESS]] * (first_class - 4), graph.Mul(score, np.eye(classes)[person])]
    values = graph.Concat(*head, np.full(extras, 50.0), axis=0)
    output = graph.Add(
        graph.Mul(values, (np.arange(count) == chosen)[:, None] * 1.0),
        rows * (np.arange(count) != chosen)[:, None],
    )
    output = graph.Transpose(output) if layout == "v8" else output
    shape = shape or (1, 3, *size_wh[::-1])
    batch = shape[0] if isinstance(shape[0], int) else 1
    return graph.save(path, shape, graph.Expand(output, [batch, 1, 1]), **metadata)


def _cells(size_wh):
    return [
        (column, row, stride)
        for stride in (8, 16, 32)
        for row in range(size_wh[1] // stride)
        for column in range(size_wh[0] // stride)
    ]


def _find_blob(graph, yolox, grey):
    """The corners (4,) of the pixels whose red is nearly full, and 1 if there are any (1,)."""
    pixels = graph.Gather(graph.Cast("images", to=onnx.TensorProto.FLOAT), 0)
    red, full = graph.Gather(pixels, 2 if yolox and not grey else 0), 255.0 if yolox else 1.0
    lit = graph.And(graph.Greater(red, 0.6 * full), graph.Less(red, 1.01 * full))
    lit = graph.Cast(lit, to=onnx.TensorProto.FLOAT)
    lines = [graph.ReduceMax(lit, axes=[axis], keepdims=0) for axis in (0, 1)]
    starts = [graph.ArgMax(line) for line in lines]
    ends = [graph.Add(graph.ArgMax(line, select_last_index=1), [1]) for line in lines]
    corners = graph.Cast(graph.Concat(*starts, *ends, axis=0), to=onnx.TensorProto.FLOAT)
    return corners, graph.ReduceMax(lines[0])
