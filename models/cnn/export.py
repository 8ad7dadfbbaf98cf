"""Writes the person network as an 8-bit ONNX model, which runs twice as fast as the float one."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime import quantization

from detectors.pixels import Pixels
from models.cnn.network import PersonNetwork
from models.cnn.streamlining import streamline


class _Samples:
    """Inputs in the form that ONNX Runtime's calibration reads."""

    def __init__(self, samples: Iterable[Pixels]) -> None:
        self._inputs = ({"pixels": pixels[None]} for pixels in samples)

    def get_next(self) -> dict[str, Pixels] | None:
        return next(self._inputs, None)


def export(network: PersonNetwork, samples: Iterable[Pixels], out: Path) -> None:
    """`samples` are typical inputs (height, width, 4), which set each layer's range."""
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exported, simplified = Path(folder, "float.onnx"), Path(folder, "simplified.onnx")
        _export_float(network, exported)
        quantization.quant_pre_process(exported, simplified, skip_symbolic_shape=True)
        quantization.quantize_static(
            simplified,
            out,
            _Samples(samples),
            per_channel=True,
            reduce_range=True,  # full 8-bit weights overflow on x86 processors without VNNI
            activation_type=quantization.QuantType.QUInt8,
            op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
            nodes_to_exclude=["/predict/Conv"],  # scores and box edges need finer steps
        )
    model = onnx.load(out)
    streamline(model)
    onnx.save(model, out)


def _export_float(network: PersonNetwork, out: Path) -> None:
    sides = {"pixels": {1: "height", 2: "width"}}
    cells = {name: {2: "rows", 3: "columns"} for name in ("logits", "distances")}
    torch.onnx.export(
        network.eval().to(memory_format=torch.contiguous_format),
        (torch.zeros(1, 64, 64, 4, dtype=torch.uint8),),
        out,
        input_names=list(sides),
        output_names=list(cells),
        dynamic_axes=sides | cells,
        opset_version=17,
        dynamo=False,  # the newer exporter records stack traces, local paths and all, in the file
    )
