"""Grows ACF's trees: real AdaBoost, with a ceiling on each window's weight."""

from dataclasses import replace

import numpy as np
from numba import njit
from numpy.random import Generator

from detectors.acf.model import WindowModel, feature_count
from detectors.acf.pyramid import WINDOW_COLUMNS, WINDOW_ROWS, Indices
from detectors.acf.trees import LEAVES, NODES, Trees
from detectors.boxes import Floats
from detectors.pixels import Pixels

# Each tree chooses among this many random features, on this many windows drawn by their weight.
# They make a tree cost about 10 ms.
FEATURES_PER_TREE = 224
WINDOWS_PER_TREE = 4000
# The share of features that are differences, and about how far apart their two cells are.
DIFFERENCE_SHARE, DIFFERENCE_REACH_CELLS = 0.7, 2.0
# The first trees take long steps, so that the cascade rejects early; the rest take short ones.
# These and the ceiling below did better on LLVIP than 0.15 and the logistic loss.
FIRST_RATE, LAST_RATE, RATE_HALVING_TREES = 0.6, 0.3, 32
# AdaBoost's weights level off here, so that wrong labels cannot take over.
MOST_WEIGHT = 4.0
# Fewer trees than this cannot tell which people are mislabelled.
TRUSTED_TREES = 64
# Each tree fits the training people better than strangers, so floors sink by this and never rise.
SLACK_PER_TREE = 0.0015

_BIN_LEVELS = 4
_BINS = 256 // _BIN_LEVELS
_DIFFERENCE_OFFSET = 128


def boost(
    people: Pixels,
    background: Pixels,
    earlier: Trees | None,
    count: int,
    lost_share: float,
    random: Generator,
) -> Trees:
    """The earlier trees and `count` more, which tell two sets of windows (n, features) apart.

    The worst-scoring `lost_share` of the people are taken for hidden or mislabelled: they are not
    learned from, and the cascade may drop them.
    """
    windows = np.concatenate([people, background])
    is_person = np.arange(len(windows)) < len(people)
    signs = np.where(is_person, 1, -1).astype(np.float32)
    grown = [earlier] if earlier else []
    margins = _sums(earlier, windows) if earlier else np.zeros(len(windows), np.float32)
    lost, first = int(lost_share * len(people)), len(earlier.floors) if earlier else 0
    least, floor = -np.inf, earlier.floors[-1] if earlier else 0.0
    for index in range(first, first + count):
        weights = 1 / (1 / MOST_WEIGHT + np.exp((signs * margins).clip(-30, 30)))
        if index > TRUSTED_TREES:
            weights[is_person & (margins < least)] = 0
        tree = _numbered_tree(windows, is_person, weights, random)
        reached = _sums(tree, windows).astype(np.intp)
        totals = np.bincount(reached + LEAVES * is_person, weights, 2 * LEAVES)
        against, towards = totals.reshape(2, LEAVES) + totals.sum() / WINDOWS_PER_TREE
        rate = LAST_RATE + (FIRST_RATE - LAST_RATE) * 0.5 ** (index / RATE_HALVING_TREES)
        leaves = (rate * np.log(towards / against)).astype(np.float32)
        margins += leaves[reached]
        least = np.partition(margins[: len(people)], lost)[lost]
        floor = min(floor, least - SLACK_PER_TREE * index)
        grown.append(replace(tree, leaves=leaves[None], floors=np.array([floor], np.float32)))
    return Trees(*map(np.concatenate, zip(*(vars(part).values() for part in grown), strict=True)))


def with_colour(thermal: WindowModel) -> WindowModel:
    """The same model, for windows in which the colour channels come first in each cell."""
    trees, features = thermal.classifier, Trees.features
    assert isinstance(trees, Trees)
    places = np.arange(len(thermal.box_weights) - 1, dtype=np.uint16)
    places += (places // features.thermal_channels + 1) * features.rgb_channels
    box_weights = np.zeros((feature_count(features, "both") + 1, 4), np.float32)
    box_weights[np.append(places, -1)] = thermal.box_weights
    return WindowModel(replace(trees, pairs=places[trees.pairs]), box_weights, thermal.calibration)


def _sums(trees: Trees, windows: Pixels) -> Floats:
    """Every window's sum over the trees, with none dropped."""
    count, length = windows.shape
    unbounded = replace(trees, floors=np.full_like(trees.floors, -np.inf))
    return unbounded.run(windows.ravel(), np.arange(count) * length, np.arange(length))[1]


def _numbered_tree(windows: Pixels, is_person: Pixels, weights: Floats, random: Generator) -> Trees:
    """One new tree, whose leaves hold their own numbers."""
    drawn = _draw(weights, min(WINDOWS_PER_TREE, len(windows)), random)
    pairs = _random_pairs(windows.shape[1], random)
    chosen, bins = _grow(_binned(windows, drawn, pairs), is_person[drawn])
    is_difference = pairs[chosen, 0] != pairs[chosen, 1]
    thresholds = (bins + 1) * _BIN_LEVELS - 1 - _DIFFERENCE_OFFSET * is_difference
    return Trees(
        pairs[None, chosen],
        thresholds[None].astype(np.int16),
        np.arange(LEAVES, dtype=np.float32)[None],
        np.zeros(1, np.float32),
    )


def _draw(weights: Floats, count: int, random: Generator) -> Indices:
    """Indices in proportion to their weights, by systematic sampling."""
    running = weights.cumsum(dtype=float)
    marks: Floats = (np.arange(count) + random.random()) * running[-1] / count
    return np.searchsorted(running, marks)


def _random_pairs(length: int, random: Generator) -> Indices:
    """Features (n, 2): one cell twice, or two cells of one channel."""
    shape = WINDOW_ROWS, WINDOW_COLUMNS, length // (WINDOW_ROWS * WINDOW_COLUMNS)
    firsts = random.integers(length, size=FEATURES_PER_TREE)
    rows, columns, channels = np.unravel_index(firsts, shape)
    steps = random.normal(0, DIFFERENCE_REACH_CELLS, (2, FEATURES_PER_TREE)).round().astype(int)
    down, across = steps * (random.random(FEATURES_PER_TREE) < DIFFERENCE_SHARE)
    seconds = np.ravel_multi_index((rows + down, columns + across, channels), shape, "clip")
    pairs: Indices = np.stack([firsts, seconds], 1).astype(np.uint16)
    return pairs


@njit(cache=True, nogil=True)
def _binned(windows: Pixels, drawn: Indices, pairs: Indices) -> Pixels:
    """The bin (drawn, pairs) of each value. Differences are centred and clipped."""
    bins = np.empty((len(drawn), len(pairs)), np.uint8)
    for row in range(len(drawn)):
        window = windows[drawn[row]]
        for column in range(len(pairs)):
            a, b = pairs[column, 0], pairs[column, 1]
            value = np.int64(window[a]) + (_DIFFERENCE_OFFSET - np.int64(window[b])) * (a != b)
            bins[row, column] = min(max(value, 0), 255) // _BIN_LEVELS
    return bins


@njit(cache=True, nogil=True)
def _grow(bins: Pixels, is_person: Pixels) -> tuple[Indices, Indices]:
    """Each node's column of `bins`, and the last bin that goes left."""
    columns, splits = np.zeros(NODES, np.int64), np.zeros(NODES, np.int64)
    nodes = np.zeros(len(bins), np.int64)
    counts = np.empty((2, bins.shape[1], _BINS), np.uint16)
    for node in range(NODES):
        rows = np.flatnonzero(nodes == node)
        counts[:] = 0
        for row in rows:
            own, values = counts[np.int64(is_person[row])], bins[row]
            for column in range(len(values)):
                own[column, values[column]] += 1
        columns[node], splits[node] = _best_split(counts)
        for row in rows:
            nodes[row] = 2 * node + 1 + (bins[row, columns[node]] > splits[node])
    return columns, splits


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _best_split(counts: Indices) -> tuple[int, int]:
    """The column and bin that leave the least Gini impurity, from counts (2, columns, bins)."""
    others, people = np.float32(counts[0, 0].sum()), np.float32(counts[1, 0].sum())
    least, best = np.float32(np.inf), (0, 0)
    for column in range(counts.shape[1]):
        left_others = left_people = np.float32(0)
        for split in range(_BINS - 1):
            left_others += np.float32(counts[0, column, split])
            left_people += np.float32(counts[1, column, split])
            right_others, right_people = others - left_others, people - left_people
            impurity = left_others * left_people / max(left_others + left_people, np.float32(1))
            impurity += (
                right_others * right_people / max(right_others + right_people, np.float32(1))
            )
            if impurity < least:
                least, best = impurity, (column, split)
    return best
