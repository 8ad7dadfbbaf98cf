"""Makes a training crop look as if another camera had taken it."""

import cv2
import numpy as np
from numpy.random import Generator

from detectors.boxes import Floats
from detectors.pixels import Pixels

# The ranges are those of cameras' exposure, focus and mounting, by eye; none was tuned.
BLACK_LEVELS, WHITE_LEVELS, GAMMA_OCTAVES = (-0.1, 0.3), (0.7, 1.4), (-0.8, 0.6)
BLUR_CHANCE, BLUR_PX = 0.3, (0.5, 1.5)
# For people colder than their background, and for black-hot cameras.
INVERT_CHANCE = 0.1
LEAN_RADIANS = 0.05

_RAMP = np.linspace(0, 1, 256)


def vary_tone(pixels: Pixels, random: Generator) -> Pixels:
    """Another tone curve and focus. A grey picture is sometimes inverted."""
    black, white = random.uniform(*BLACK_LEVELS), random.uniform(*WHITE_LEVELS)
    curve = (black + (white - black) * _RAMP ** (2 ** random.uniform(*GAMMA_OCTAVES))).clip(0, 1)
    if pixels.ndim == 2 and random.random() < INVERT_CHANCE:
        curve = 1 - curve
    pixels = cv2.LUT(pixels, (255 * curve).astype(np.uint8))
    if random.random() < BLUR_CHANCE:
        pixels = cv2.GaussianBlur(pixels, (5, 5), random.uniform(*BLUR_PX))
    return pixels


def vary_pose(
    pictures: list[Pixels], labels_xyxy: list[Floats], random: Generator
) -> tuple[list[Pixels], list[Floats]]:
    """Lean aligned pictures a little, and mirror half of them. Boxes move, and keep their size."""
    height, width = pictures[0].shape[:2]
    mirror, (lean, tilt) = random.choice((-1, 1)), random.normal(0, LEAN_RADIANS, 2)
    turn, middle = np.array([[mirror, lean], [tilt, 1]]), np.array([width, height]) / 2
    matrix = np.column_stack([turn, (np.eye(2) - turn) @ (middle - 0.5)])
    turned: list[Pixels] = [
        cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
        for picture in pictures
    ]
    moved = []
    for boxes in labels_xyxy:
        from_middle = (boxes[:, :2] + boxes[:, 2:]) / 2 - middle
        moved.append(boxes + np.tile(from_middle @ turn.T - from_middle, 2))
    return turned, moved
