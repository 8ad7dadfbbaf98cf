"""What training keeps on disk: its progress, and the float weights that fine-tuning starts from."""

from pathlib import Path
from pickle import UnpicklingError

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from detectors.detector import ModelError
from models.cnn.network import PersonNetwork

FORMAT_VERSION = "1"


def weights_beside(model: Path) -> Path:
    return model.with_suffix(".safetensors")


def save_weights(network: PersonNetwork, model: Path) -> None:
    weights = {name: values.contiguous() for name, values in network.state_dict().items()}
    halved = {name: v.half() if v.ndim > 1 else v for name, v in weights.items()}
    weights_beside(model).write_bytes(save(halved, {"version": FORMAT_VERSION}))


def load_weights(model: Path) -> PersonNetwork:
    network, path = PersonNetwork(pretrained=False), weights_beside(model)
    try:
        network.load_state_dict(load_file(path))
    except (OSError, RuntimeError, SafetensorError) as error:
        raise ModelError(
            f"fine-tuning {model} needs the {path.name} that `duskwatch train` wrote beside it"
        ) from error
    return network


class Checkpoint:
    """One run's progress. `run` describes the run, so that no other carries on from it."""

    def __init__(
        self, model: Path, run: str, network: PersonNetwork, optimiser: torch.optim.Optimizer
    ) -> None:
        self._path, self._run = model.with_suffix(".checkpoint"), run
        self._network, self._optimiser = network, optimiser

    def restore(self) -> int:
        """Returns the steps that were done."""
        if not self._path.exists():
            return 0
        try:
            saved = torch.load(self._path, weights_only=True)
        except (EOFError, OSError, RuntimeError, UnpicklingError) as error:
            raise ModelError(f"{self._path} is damaged: remove it to start again") from error
        if saved.get("run") != self._run:
            raise ModelError(
                f"{self._path} is from a run with other data or options: "
                "repeat that command, or remove the file to start again"
            )
        self._network.load_state_dict(saved["network"])
        self._optimiser.load_state_dict(saved["optimiser"])
        return int(saved["done"])

    def save(self, done: int) -> None:
        state = {"network": self._network.state_dict(), "optimiser": self._optimiser.state_dict()}
        partial = self._path.with_suffix(".partial")
        torch.save(state | {"done": done, "run": self._run}, partial)
        partial.replace(self._path)

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
