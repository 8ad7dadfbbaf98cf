"""Cross-entropy and GIoU, on cells chosen by task-aligned assignment (Feng et al. 2021).

A focal weight is left out on purpose: it squeezes people and posts into the same middling scores.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from detectors.boxes import Floats
from detectors.regions import CELL_PX

CELLS_PER_PERSON = 7
BOX_WEIGHT = 2.5
# A box on someone who is not owed costs nothing, but a box on a part of them, or on two, does.
EXCUSED_IOU = 0.35


def stack_boxes(boxes_xyxy: Sequence[Floats]) -> Tensor:
    """Pad each example's boxes with empty ones, to (batch, most, 4)."""
    stacked = torch.full((len(boxes_xyxy), max(1, *map(len, boxes_xyxy)), 4), -99.0)
    for row, boxes in zip(stacked, boxes_xyxy, strict=True):
        row[: len(boxes)] = torch.from_numpy(boxes)
    return stacked


def detection_loss(
    logits: Tensor, distances: Tensor, people: Tensor, optional: Tensor, ignored: Tensor
) -> Tensor:
    """The loss of the network's two outputs against boxes from `stack_boxes`."""
    centres = _centres(logits)
    logits, distances = logits.flatten(1), distances.flatten(2).transpose(1, 2)
    boxes = torch.cat([centres - distances[..., :2], centres + distances[..., 2:]], -1)
    with torch.no_grad():
        quality, owner = _assign(logits.sigmoid(), boxes, centres, people)
        positive = quality > 0
        excused = _overlap(boxes[:, None], optional[:, :, None])[0].amax(1) > EXCUSED_IOU
        judged = positive | ~(excused | _covers(ignored, centres).any(1))
        targets = people.gather(1, owner[..., None].expand(-1, -1, 4))[positive]
    entropy = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    misfit = ((1 - _overlap(boxes[positive], targets)[1]) * quality[positive]).sum()
    return (entropy[judged].sum() + BOX_WEIGHT * misfit) / quality.sum().clamp(min=1)


def worst_mistakes(logits: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
    """Each example's highest score outside every box (batch,), and where it is (batch, 2)."""
    centres = _centres(logits)
    background = ~_covers(boxes, centres).any(1)
    scores, cells = (logits.detach().flatten(1).sigmoid() * background).max(1)
    return scores, centres[cells]


def _centres(logits: Tensor) -> Tensor:
    rows, columns = torch.meshgrid(*map(torch.arange, logits.shape[2:]), indexing="ij")
    return (torch.stack([columns, rows], -1).reshape(-1, 2) + 0.5) * CELL_PX


def _assign(
    scores: Tensor, boxes: Tensor, centres: Tensor, people: Tensor
) -> tuple[Tensor, Tensor]:
    """Each cell's target score, 0 for background, and the index of its person."""
    overlap = _overlap(boxes[:, None], people[:, :, None])[0] * _covers(people, centres)
    alignment = scores[:, None].sqrt() * overlap.pow(4)
    chosen = alignment >= alignment.topk(CELLS_PER_PERSON).values[..., -1:]
    owner = (overlap * chosen).argmax(1)
    owned = chosen & (owner[:, None] == torch.arange(people.shape[1])[:, None])
    alignment, overlap = alignment * owned, overlap * owned
    # The square root keeps a person's lesser cells well above the background.
    rank = (alignment / (alignment.amax(2, keepdim=True) + 1e-12)).sqrt()
    return (rank * overlap.amax(2, keepdim=True)).amax(1), owner


def _covers(boxes: Tensor, centres: Tensor) -> Tensor:
    """Whether each box holds each cell (batch, boxes, cells); a thin box holds its nearest."""
    middle = (boxes[..., :2] + boxes[..., 2:])[:, :, None] / 2
    reach = ((boxes[..., 2:] - boxes[..., :2])[:, :, None] / 2).clamp(min=CELL_PX / 2)
    return ((centres - middle).abs() <= reach).all(-1)


def _overlap(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and generalised IoU of boxes that broadcast against each other."""
    (l1, t1, r1, b1), (l2, t2, r2, b2) = first.unbind(-1), second.unbind(-1)
    width, height = r1.minimum(r2) - l1.maximum(l2), b1.minimum(b2) - t1.maximum(t2)
    shared = width.clamp(min=0) * height.clamp(min=0)
    union = (r1 - l1) * (b1 - t1) + (r2 - l2) * (b2 - t2) - shared + 1e-6
    hull = (r1.maximum(r2) - l1.minimum(l2)) * (b1.maximum(b2) - t1.minimum(t2)) + 1e-6
    return shared / union, shared / union - (hull - union) / hull
