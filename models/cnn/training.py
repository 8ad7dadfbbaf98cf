"""Trains the person network and exports it as ONNX."""

from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from models.cnn.export import export
from models.cnn.loss import detection_loss, stack_boxes, worst_mistakes
from models.cnn.mosaics import Mosaics
from models.cnn.network import PersonNetwork
from models.datasets import DatasetError, Still

BATCH = 24
MISTAKES_PER_BATCH = 14
# The trunk learns more slowly than the new layers, so that it keeps what ImageNet taught it.
TRUNK_RATE, HEAD_RATE = 1.2e-3, 2e-3
WEIGHT_DECAY = 0.05
WARM_UP_STEPS = 100
CHECKPOINT_STEPS = 500
RANGE_SAMPLES = 200


def _optimiser(network: PersonNetwork) -> torch.optim.AdamW:
    groups = []
    for name, part in network.named_children():
        rate = TRUNK_RATE if name in ("fine", "middle", "coarse") else HEAD_RATE
        for is_filter, decay in ((True, WEIGHT_DECAY), (False, 0.0)):
            weights = [p for p in part.parameters() if (p.ndim > 1) == is_filter]
            groups.append({"params": weights, "peak_rate": rate, "weight_decay": decay})
    return torch.optim.AdamW(groups, fused=True)


def _keep_depthwise_in_float32(network: PersonNetwork) -> None:
    """oneDNN's bfloat16 depthwise gradients are five times slower than its float32 ones."""

    def in_float32(forward: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
        def wrapped(features: Tensor) -> Tensor:
            with torch.autocast("cpu", enabled=False):
                return forward(features.float()).to(features.dtype)

        return wrapped

    for layer in network.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.forward = in_float32(layer.forward)  # type: ignore[method-assign,assignment]


def train(
    datasets: Sequence[Sequence[Still]],
    out: Path,
    *,
    steps: int,
    seed: int,
    threads: int,
    on_step: Callable[[int, float], None],
) -> None:
    """Train for `steps` batches and write the model to `out`.

    A checkpoint lies beside `out` until the end, and a run that finds one carries on from it.
    `on_step` is told the steps done and the last loss.
    """
    if not any(len(still.people_xyxy) for stills in datasets for still in stills):
        raise DatasetError("the data has no labelled people: each set needs a labels.json")
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    cv2.setNumThreads(1)
    checkpoint = out.with_suffix(".checkpoint")
    network = PersonNetwork(pretrained=not checkpoint.exists())
    network.to(memory_format=torch.channels_last)
    optimiser, done = _optimiser(network), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        done = saved["done"]
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
    _keep_depthwise_in_float32(network)
    mosaics = Mosaics(datasets, seed + done)

    for step in range(done + 1, steps + 1):
        loss = _batch_loss(network, mosaics)
        network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 10.0)
        for group in optimiser.param_groups:
            group["lr"] = group["peak_rate"] * min(step / WARM_UP_STEPS, 1.01 - step / steps)
        optimiser.step()
        on_step(step, loss.item())
        if step % CHECKPOINT_STEPS == 0:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state | {"done": step}, partial)
            partial.replace(checkpoint)
    export(network.state_dict(), (mosaics.example().pixels for _ in range(RANGE_SAMPLES)), out)
    checkpoint.unlink(missing_ok=True)


def _batch_loss(network: PersonNetwork, mosaics: Mosaics) -> Tensor:
    batch = [mosaics.example() for _ in range(BATCH)]
    pixels = torch.from_numpy(np.stack([example.pixels for example in batch]))
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        logits, distances = network(pixels)
    people = stack_boxes([example.people_xyxy for example in batch])
    ignored = stack_boxes([example.ignored_xyxy for example in batch])
    scores, places = worst_mistakes(logits, people, ignored)
    for index in scores.topk(MISTAKES_PER_BATCH).indices.tolist():
        mosaics.note_mistake(batch[index], *places[index].tolist())
    return detection_loss(logits, distances, people, ignored)
