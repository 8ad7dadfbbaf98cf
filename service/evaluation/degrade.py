"""Tries each fault on each sensor of a paired set."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from detectors.detector import Detector
from detectors.picture import FramePair
from detectors.view import ViewMapper
from models.datasets import Still, read_pair
from models.evaluation.faults import Fault, spoil
from models.scoring import average_precision
from service.config.site import SENSORS, Sensor
from service.evaluation.modes import Mode, only
from service.evaluation.report import FaultRow, OnProgress
from service.evaluation.stills import Results, Searches


def try_faults(
    stills: Sequence[Still],
    detectors: Mapping[str, Detector],
    sound: Searches,
    seed: int,
    on_progress: OnProgress,
) -> list[FaultRow]:
    """`sound` is the search of the same pairs with no fault, by each sensor alone."""
    found: dict[tuple[str, Sensor, Fault, Mode], Results] = defaultdict(list)
    pair = read_pair(stills[-1])
    for index, still in enumerate(stills):
        on_progress("Trying faults", index, len(stills))
        earlier, pair = pair, read_pair(still)
        for sensor, fault, faulty in _faulty_pairs(pair, earlier, (seed, index)):
            view = ViewMapper().map(faulty)
            seen_before = fault is Fault.FROZEN and _sizes(pair) == _sizes(earlier)
            for name, detector in detectors.items():
                found[name, sensor, fault, "both"].append((still, detector.search(view)))
                stale = sound[name, sensor][index - 1][1]
                boxes = stale if seen_before else detector.search(only(view, sensor))
                found[name, sensor, fault, sensor].append((still, boxes))
    sound_ap = {key: average_precision(results) for key, results in sound.items()}
    return [
        FaultRow(
            detector=name,
            sensor=sensor,
            fault=fault,
            faulty_alone=average_precision(found[name, sensor, fault, sensor]),
            sound_alone=sound_ap[name, "thermal" if sensor == "rgb" else "rgb"],
            both=average_precision(found[name, sensor, fault, "both"]),
        )
        for sensor, fault, name in product(SENSORS, Fault, detectors)
    ]


def _faulty_pairs(
    pair: FramePair, earlier: FramePair, seeds: tuple[int, int]
) -> Iterator[tuple[Sensor, Fault, FramePair]]:
    for number, (sensor, fault) in enumerate(product(SENSORS, Fault)):
        picture, random = getattr(pair, sensor), np.random.default_rng([*seeds, number])
        pixels = spoil(picture.pixels, fault, getattr(earlier, sensor).pixels, random)
        yield sensor, fault, replace(pair, **{sensor: replace(picture, pixels=pixels)})


def _sizes(pair: FramePair) -> list[tuple[int, int]]:
    return [getattr(pair, sensor).size_wh for sensor in SENSORS]
