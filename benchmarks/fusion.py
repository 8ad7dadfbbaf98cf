"""Compares three ways to fuse the sensors, after the same short training.

Usage: python -m benchmarks.fusion DATA
"""

import sys
import time
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor, nn

from detectors.detector import Detector
from detectors.view import Alignment, ViewMapper
from models.cnn.network import PersonNetwork
from models.cnn.training import AFRESH, fit
from models.datasets import find_sets, read_pair, read_stills
from models.scoring import average_precision
from service.weights import load_detector

STEPS = 2000


class GatedStems(nn.Module):
    """Each channel of each cell takes a learned share from colour, and the rest from thermal."""

    def __init__(self, four_channel: nn.Module) -> None:
        super().__init__()
        self.rgb, self.thermal = deepcopy(four_channel), deepcopy(four_channel)
        for stem, planes in ((self.rgb, slice(0, 3)), (self.thermal, slice(3, 4))):
            stem[0].weight = nn.Parameter(stem[0].weight[:, planes].clone())
        channels = four_channel[0].out_channels
        self.gate = nn.Conv2d(2 * channels, channels, 1)

    def forward(self, planes: Tensor) -> Tensor:
        rgb, thermal = self.rgb(planes[:, :3]), self.thermal(planes[:, 3:])
        share = self.gate(torch.cat([rgb, thermal], 1)).sigmoid()
        return thermal + share * (rgb - thermal)


def trained(data: Path, out: Path, gated: bool) -> Detector:
    torch.manual_seed(0)
    network = PersonNetwork(pretrained=True)
    if gated:
        network.stem = GatedStems(network.stem)
    datasets = [read_stills(folder) for folder in find_sets(data / "train")]
    fit(network, datasets, out, replace(AFRESH, steps=STEPS), 0, lambda *progress: None)
    return load_detector(str(out))


def score(detector: Detector, folder: Path, alignment: Alignment) -> str:
    """AP50, and the CPU time of a search. Sensors that are not in line get a pass each."""
    results, cpu_s = [], 0.0
    for still in read_stills(folder):
        view = replace(ViewMapper().map(read_pair(still)), alignment=alignment)
        started_s = time.process_time()
        results.append((still, detector.search(view)))
        cpu_s += time.process_time() - started_s
    return f"{100 * average_precision(results):.1f} | {1000 * cpu_s / len(results):.0f}"


def main(data: Path) -> None:
    torch.set_num_threads(1)
    with TemporaryDirectory() as folder:
        plain, gated = (trained(data, Path(folder, f"{g}.onnx"), g) for g in (False, True))
    shipped = load_detector()
    print("| Fusion | LLVIP AP50 | ms | MSRS AP50 | ms |\n|---|---|---|---|---|")
    for name, detector, alignment in (
        ("Gate", gated, Alignment.ASSUMED),
        ("Four channels", plain, Alignment.ASSUMED),
        ("Two passes", plain, Alignment.UNALIGNED),
        ("Four channels, shipped weights", shipped, Alignment.ASSUMED),
        ("Two passes, shipped weights", shipped, Alignment.UNALIGNED),
    ):
        cells = [score(detector, data / "eval" / s, alignment) for s in ("llvip", "msrs")]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
