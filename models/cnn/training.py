"""Trains the person network and exports it as ONNX."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from models.cnn.checkpoints import Checkpoint, load_weights, save_weights
from models.cnn.export import export
from models.cnn.loss import detection_loss, stack_boxes, worst_mistakes
from models.cnn.mosaics import Mosaics
from models.cnn.network import PersonNetwork
from models.datasets import Still
from models.runs import OnProgress, fingerprint

BATCH = 24
MISTAKES_PER_BATCH = 13
# The trunk learns more slowly than the new layers, so that it keeps what ImageNet taught it.
TRUNK_RATE, HEAD_RATE = 1.2e-3, 2e-3
WEIGHT_DECAY = 0.05
WARM_UP_STEPS = 100
CHECKPOINT_STEPS = 250
RANGE_SAMPLES = 200


@dataclass(frozen=True)
class Schedule:
    steps: int
    peak_share: float

    def rate_share(self, step: int) -> float:
        return self.peak_share * min(step / WARM_UP_STEPS, 1.01 - step / self.steps)


AFRESH, FINE_TUNING = Schedule(38_000, 1.0), Schedule(1_500, 0.1)


def _optimiser(network: PersonNetwork) -> torch.optim.AdamW:
    groups = []
    for name, part in network.named_children():
        rate = TRUNK_RATE if name in ("stem", "fine", "middle", "coarse") else HEAD_RATE
        for is_filter, decay in ((True, WEIGHT_DECAY), (False, 0.0)):
            weights = [p for p in part.parameters() if (p.ndim > 1) == is_filter]
            groups.append({"params": weights, "peak_rate": rate, "weight_decay": decay})
    return torch.optim.AdamW(groups, fused=True)


@contextmanager
def _depthwise_in_float32(network: PersonNetwork) -> Iterator[None]:
    """oneDNN's bfloat16 depthwise gradients are five times slower than its float32 ones."""

    def in_float32(forward: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
        def wrapped(features: Tensor) -> Tensor:
            with torch.autocast("cpu", enabled=False):
                return forward(features.float()).to(features.dtype)

        return wrapped

    layers = [m for m in network.modules() if isinstance(m, nn.Conv2d) and m.groups > 1]
    for layer in layers:
        layer.forward = in_float32(layer.forward)  # type: ignore[method-assign,assignment]
    yield
    for layer in layers:
        del layer.forward


def train(
    datasets: Sequence[Sequence[Still]],
    out: Path,
    *,
    start: Path | None,
    steps: int | None,
    seed: int,
    threads: int,
    on_progress: OnProgress,
) -> None:
    """Fine-tune the model at `start`, or with none learn from ImageNet weights, and write `out`."""
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    if start:
        network, schedule = load_weights(start), FINE_TUNING
        # A site's few views would drag the normalisation far from that of any other scene.
        network.eval()
    else:
        network, schedule = PersonNetwork(pretrained=True), AFRESH
    fit(network, datasets, out, replace(schedule, steps=steps or schedule.steps), seed, on_progress)


def fit(
    network: PersonNetwork,
    datasets: Sequence[Sequence[Still]],
    out: Path,
    schedule: Schedule,
    seed: int,
    on_progress: OnProgress,
) -> None:
    """A checkpoint lies beside `out` until the end, and the same run carries on from it."""
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    network.to(memory_format=torch.channels_last)
    optimiser, steps = _optimiser(network), schedule.steps
    run = fingerprint(f"{schedule}, seed {seed}, from {network.predict.weight.sum():.5f}", datasets)
    checkpoint = Checkpoint(out, run, network, optimiser)
    done = checkpoint.restore()
    mosaics, losses = Mosaics(datasets, seed + done), []
    with _depthwise_in_float32(network):
        for step in range(done + 1, steps + 1):
            loss = _batch_loss(network, mosaics)
            network.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 10.0)
            for group in optimiser.param_groups:
                group["lr"] = group["peak_rate"] * schedule.rate_share(step)
            optimiser.step()
            losses.append(loss.item())
            message = ""
            if step % CHECKPOINT_STEPS == 0:
                checkpoint.save(step)
                message, losses = f"Step {step} of {steps}: loss {np.mean(losses):.3f}", []
            on_progress(step, steps, message)
    save_weights(network, out)
    export(network, (mosaics.example().pixels for _ in range(RANGE_SAMPLES)), out)
    checkpoint.remove()


def _batch_loss(network: PersonNetwork, mosaics: Mosaics) -> Tensor:
    batch = [mosaics.example() for _ in range(BATCH)]
    pixels = torch.from_numpy(np.stack([example.pixels for example in batch]))
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        logits, distances = network(pixels)
    people = stack_boxes([example.labels.people_xyxy for example in batch])
    optional = stack_boxes([example.labels.optional_xyxy for example in batch])
    ignored = stack_boxes([example.labels.ignored_xyxy for example in batch])
    scores, places = worst_mistakes(logits, torch.cat([people, optional, ignored], 1))
    for index in scores.topk(MISTAKES_PER_BATCH).indices.tolist():
        mosaics.note_mistake(batch[index], *places[index].tolist())
    return detection_loss(logits, distances, people, optional, ignored)
