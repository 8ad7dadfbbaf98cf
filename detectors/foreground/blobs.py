"""Turns a motion mask into boxes, one for each thing that moves."""

import cv2

from detectors.boxes import Box
from detectors.pixels import Pixels

MOST_BLOBS = 40
# A coat hides the heat between head and legs, so a person often moves in pieces. A piece joins a
# taller one within these gaps, in the taller one's heights, unless the whole would be too tall.
SIDE_GAP, VERTICAL_GAP, TALLEST_WHOLE = 0.15, 0.8, 2.4


def moving_boxes(mask: Pixels, least_height: float) -> list[Box]:
    """Boxes in the mask's pixels, tallest first."""
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    pieces = sorted(map(cv2.boundingRect, outlines), key=lambda piece: -piece[3])[:MOST_BLOBS]
    wholes: list[tuple[Box, int]] = []
    for x, y, width, height in pieces:
        for index, ((left, top, right, bottom), seed) in enumerate(wholes):
            beside = max(x - right, left - x - width) <= SIDE_GAP * seed
            if beside and max(y - bottom, top - y - height) <= VERTICAL_GAP * seed:
                union = min(left, x), min(top, y), max(right, x + width), max(bottom, y + height)
                if union[3] - union[1] <= TALLEST_WHOLE * seed:
                    wholes[index] = union, seed
                    break
        else:
            wholes.append(((x, y, x + width, y + height), height))
    return [box for box, _ in wholes if box[3] - box[1] >= least_height]
