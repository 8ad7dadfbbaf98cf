"""Lifts warm people out of thermal pictures, and shapes that are not people out of photographs."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from detectors.boxes import Floats, heights, iou, share_inside
from detectors.pixels import Pixels
from models.cnn.tiles import pictures
from models.datasets import Still

# Anyone smaller is a blob, and pasting blobs would teach that every lamp is a person.
LEAST_HEIGHT_PX = 36
LEAST_CONTRAST = 14
# An outline counts only if it agrees this well with the label, and fills its box as a body does.
LABEL_IOU, FILL_RANGE = 0.7, (0.33, 0.78)
DECOYS_PER_PICTURE = 3


@dataclass(frozen=True)
class Cutout:
    """A tight crop. `warmth` runs from 0 to 255 inside `mask`, which is 0 or 255. Colour is kept
    only from daylight.
    """

    mask: Pixels
    warmth: Pixels
    rgb: Pixels | None


def warm_people(still: Still) -> Iterator[Cutout]:
    """Those who stand apart, and clearly warmer than all around them."""
    rgb, thermal, daylight = pictures(still)
    assert thermal is not None
    boxes = still.people_xyxy
    alone = (share_inside(boxes, boxes) > 0.05).sum(1) == 1
    for box in boxes[alone & (heights(boxes) >= LEAST_HEIGHT_PX)]:
        left, top, right, bottom = (box + np.array((-4, -4, 4, 4))).astype(int)
        if min(left, top, thermal.shape[1] - right, thermal.shape[0] - bottom) < 0:
            continue
        window = np.s_[top:bottom, left:right]
        mask = _outline(thermal[window], box - (left, top, left, top))
        if mask is not None:
            yield _crop(
                mask, thermal[window], rgb[window] if rgb is not None and daylight else None
            )


def decoys(still: Still) -> Iterator[Cutout]:
    """Bright, upright patches of a photograph that has nobody in it."""
    rgb = pictures(still)[0]
    assert rgb is not None
    grey = cv2.GaussianBlur(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (5, 5), 0)
    bright = (grey > np.percentile(grey, 75)).astype(np.uint8)
    _, owners, statistics, _ = cv2.connectedComponentsWithStats(bright)
    _, _, width, height, area = statistics.T
    fits = (height >= 24) & (height > 0.8 * width) & (area > 0.25 * width * height) & (width > 4)
    for index in np.flatnonzero(fits[1:])[:DECOYS_PER_PICTURE] + 1:
        yield _crop((owners == index).astype(np.uint8) * 255, grey, rgb)


def _outline(patch: Pixels, label_xyxy: Floats) -> Pixels | None:
    smooth = cv2.GaussianBlur(patch, (3, 3), 0)
    around = np.percentile(np.concatenate([*smooth[[0, -1]], *smooth.T[[0, -1]]]), 85)
    third = smooth.shape[1] // 3
    body = np.percentile(smooth[:, third:-third], 45)
    if body - around < LEAST_CONTRAST:
        return None
    warm = (smooth > around + 0.35 * (body - around)).astype(np.uint8)
    warm = cv2.morphologyEx(warm, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    outlines, _ = cv2.findContours(warm, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = max(outlines, key=cv2.contourArea)
    x, y, width, height = cv2.boundingRect(largest)
    agreement = iou(np.array([[x, y, x + width, y + height]]), label_xyxy[None]).item()
    fill = cv2.contourArea(largest) / (width * height)
    if agreement < LABEL_IOU or not FILL_RANGE[0] < fill < FILL_RANGE[1]:
        return None
    return cv2.fillPoly(np.zeros_like(patch), [largest], 255)


def _crop(mask: Pixels, grey: Pixels, rgb: Pixels | None) -> Cutout:
    x, y, width, height = cv2.boundingRect(mask)
    window = np.s_[y : y + height, x : x + width]
    low, high = np.percentile(grey[mask > 0], (3, 97))
    warmth = ((grey[window] - low) * 255 / max(high - low, 1)).clip(0, 255).astype(np.uint8)
    return Cutout(mask[window].copy(), warmth, None if rgb is None else rgb[window])
