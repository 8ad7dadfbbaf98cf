"""What a training run has learned so far, kept beside its output until it ends."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from detectors.acf.files import from_arrays, read_arrays, to_arrays, write_arrays
from detectors.acf.model import Sensors, WindowModel
from detectors.detector import ModelError
from detectors.pixels import Pixels
from models.datasets import Still
from models.runs import fingerprint


class Checkpoint:
    """The steps done, the models, and the background mined for the one in hand.

    A damaged checkpoint, or one from other data or `settings`, is ignored.
    """

    def __init__(self, out: Path, settings: str, datasets: Sequence[Sequence[Still]]) -> None:
        self._path = out.with_name(f"{out.name}.checkpoint")
        self._run = fingerprint(settings, datasets)
        self.done = 0
        self.models: dict[Sensors, WindowModel] = {}
        self.background: list[Pixels] = []
        try:
            arrays = read_arrays(self._path)
            if str(arrays.get("run")) == self._run:
                self.models, self.done = from_arrays(arrays), int(arrays["done"])
                self.background = list(arrays["background"])
        except ModelError:
            return

    def advance(self) -> None:
        self.done += 1
        own = {"run": self._run, "done": self.done, "background": self.background}
        arrays = {name: np.array(value) for name, value in own.items()}
        write_arrays(to_arrays(self.models) | arrays, self._path)

    def remove(self) -> None:
        self._path.unlink()
