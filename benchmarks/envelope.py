"""The operating envelope: how small, how brief and how seldom seen a person may be.

`height` shrinks labelled clips inside a 640×480 view. `still` and `time` set real people's pixels
on their own empty background. `rate` leaves frames out of labelled clips. Figures are in per cent,
with the number of cases in brackets. Labelled people count even while they are hidden, so the
clips never reach 100.

Usage: python -m benchmarks.envelope DATA [height] [still] [time] [rate]
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, product
from pathlib import Path

import cv2
import numpy as np

from benchmarks.clips import People
from benchmarks.reporting import command_line, print_table
from benchmarks.visits import STAY_S, appearing
from detectors.boxes import Floats
from detectors.detector import Detector
from detectors.pixels import Pixels
from detectors.tracking.tracks import Scene
from models.datasets.mot import Identified, MotFrame
from models.evaluation.overlaps import Overlaps
from models.evaluation.tracking import count_tracks, measure_tracks
from service.config.site import SENSOR_WORDS, SENSORS, Sensor
from service.evaluation.tables import percent
from service.weights import load_detector
from tests.stage import FPS, labelled_frames, load_stage
from tests.watching import SWEEP_S, ids_on, watch

CLIPS = {"rgb": ["pets-s2l1"], "thermal": ["camel-01", "camel-08", "camel-19"]}
SENSOR_HEADINGS = [SENSOR_WORDS[sensor].capitalize() for sensor in SENSORS]
VIEW_WH = (640, 480)
SCALES = {"rgb": (1, 0.6, 0.4, 0.28, 0.2), "thermal": (1.5, 1, 0.65, 0.45)}
HEIGHTS_PX = (0, 12, 16, 20, 24, 32, 40, 56)
STRETCH_S = 2.0
STILL_HEIGHTS_PX, STILL_SCENES = (16, 24, 32, 40, 56, 80), 8
STILL_PLACES = np.array([(0.2, 0.55), (0.8, 0.55), (0.2, 0.95), (0.8, 0.95)])
POSTURES = {"standing": 0, "lying": 90}
VISITS, TIMES_IN_VIEW_S = 60, (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0, 1.5, STAY_S)
# Every so many frames are kept, of PETS's 7 a second and CAMEL's 10.
FRAME_STEPS = {"rgb": (1, 2, 3, 5, 7), "thermal": (1, 2, 3, 5, 10)}


def by_height(data: Path, detector: Detector) -> None:
    """A case is `STRETCH_S` of one person, and is met if a track is on them for half of it."""
    met: dict[tuple[int, Sensor], list[bool]] = defaultdict(list)
    for sensor in SENSORS:
        for name, scale in product(CLIPS[sensor], SCALES[sensor]):
            times_s, pictures, labels = zip(*labelled_frames(data / "video" / name), strict=True)
            seen = watch(detector, sensor, _shrunk(pictures, scale), times_s)
            scaled = [{id: box * scale for id, box in people.items()} for people in labels]
            frames = round(STRETCH_S / (times_s[1] - times_s[0]))
            for person in _sightings(seen.scenes, scaled):
                for start in range(0, len(person) - frames + 1, frames):
                    height_px, tracked = person[start : start + frames].mean(0)
                    met[bisect(HEIGHTS_PX, height_px) - 1, sensor].append(tracked >= 0.5)
    print_table(
        ["Tracked, from a height of, px", *SENSOR_HEADINGS],
        ([low, *(_share(met[i, s]) for s in SENSORS)] for i, low in enumerate(HEIGHTS_PX)),
    )


def _shrunk(pictures: Sequence[Pixels], scale: float) -> Iterator[Pixels]:
    """In the top left corner of a view that otherwise has the clip's mean colour."""
    blank = np.empty((*VIEW_WH[::-1], *pictures[0].shape[2:]), np.uint8)
    blank[:] = pictures[0].mean((0, 1))
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    for picture in pictures:
        view, small = blank.copy(), cv2.resize(picture, None, None, scale, scale, how)
        view[: small.shape[0], : small.shape[1]] = small
        yield view


def by_still_height(data: Path, detector: Detector) -> None:
    """A case is someone who is there from the start, and is met if tracked after one sweep."""
    columns = list(product(SENSORS, POSTURES))
    print_table(
        ["Found keeping still, px", *(f"{SENSOR_WORDS[s].capitalize()}, {p}" for s, p in columns)],
        (
            [height_px, *(_share(_found_still(data, detector, *c, height_px)) for c in columns)]
            for height_px in STILL_HEIGHTS_PX
        ),
    )


def _found_still(
    data: Path, detector: Detector, sensor: Sensor, posture: str, height_px: int
) -> list[bool]:
    stage, random, found = load_stage(data, sensor), np.random.default_rng(0), []
    poses = list(chain(*stage.walks))
    for _ in range(STILL_SCENES):
        places = random.uniform(-0.04, 0.04, STILL_PLACES.shape) + STILL_PLACES
        people = [
            poses[index].sized(height_px).tilted(POSTURES[posture]).at(*stage.place(*place))
            for index, place in zip(random.permutation(len(poses)), places, strict=False)
        ]
        seen = watch(detector, sensor, stage.film([people] * (SWEEP_S * FPS + 1)))
        found += [id is not None for id in ids_on(seen.scenes[-1], [p.box for p in people])]
    return found


def by_time_in_view(data: Path, detector: Detector) -> None:
    """A case is someone who appears at once, and is met if they raise an alarm within the time."""
    needed = [_frames_to_alarm(data, detector, sensor) for sensor in SENSORS]
    print_table(
        ["Alarmed, after a time in view of, s", *SENSOR_HEADINGS],
        (
            [time_s, *(_share([frames <= round(time_s * FPS) for frames in own]) for own in needed)]
            for time_s in TIMES_IN_VIEW_S
        ),
    )


def _frames_to_alarm(data: Path, detector: Detector, sensor: Sensor) -> list[float]:
    """For each visit, the frames in view up to and including that of the first alarm."""
    stage, random = load_stage(data, sensor), np.random.default_rng(0)
    visits = [appearing(stage, random).frames for _ in range(VISITS)]
    lead_in = [[]] * SWEEP_S * FPS
    seen = watch(detector, sensor, stage.film(chain(lead_in, *visits)))
    alerts = np.round(np.array([*seen.alerts_s, np.inf]) * FPS)
    starts = np.cumsum([len(frames) for frames in (lead_in, *visits[:-1])])
    return list(alerts[np.searchsorted(alerts, starts)] - starts + 1)


def by_rate(data: Path, detector: Detector) -> None:
    """A case is a labelled person, from their arrival to their leaving."""
    print_table(
        ["Sensor", "Frames a second", "Ever tracked", "Tracked half the time", "HOTA"],
        (_rate_row(data, detector, s, step) for s in SENSORS for step in FRAME_STEPS[s]),
    )


def _rate_row(data: Path, detector: Detector, sensor: Sensor, step: int) -> list[object]:
    shares, counts = [], []
    for name in CLIPS[sensor]:
        footage = list(labelled_frames(data / "video" / name))
        times_s, pictures, labels = zip(*footage[::step], strict=True)
        fps = round(1 / (times_s[1] - times_s[0]), 1)
        scenes = watch(detector, sensor, pictures, times_s, fps=fps).scenes
        own = [person[:, 1].mean() for person in _sightings(scenes, labels)]
        everyone = {id for _, _, people in footage for id in people}
        shares += own + [0] * (len(everyone) - len(own))  # some come and go between two frames
        counts.append(count_tracks(_overlaps(scenes, labels)))
    ever, mostly = _share([s > 0 for s in shares]), _share([s >= 0.5 for s in shares])
    return [SENSOR_WORDS[sensor], fps, ever, mostly, percent(measure_tracks(counts).hota)]


def _overlaps(scenes: Sequence[Scene], labels: Sequence[People]) -> Overlaps:
    overlaps = Overlaps()
    for scene, people in zip(scenes, labels, strict=True):
        ids, boxes = _identified(people)
        truth = MotFrame(ids, boxes, np.empty((0, 4)), np.ones(len(ids)), ())
        overlaps.add(truth, _identified({track.id: track.box_xyxy for track in scene.tracks}))
    return overlaps


def _identified(people: People) -> Identified:
    return Identified(np.array([*people], int), np.reshape([*people.values()], (-1, 4)))


def _sightings(scenes: Sequence[Scene], labels: Sequence[People]) -> list[Floats]:
    """For each person, a row for each frame: their height, and whether a track is on them."""
    rows = defaultdict(list)
    for scene, people in zip(scenes, labels, strict=True):
        for (person, box), id in zip(people.items(), ids_on(scene, people.values()), strict=True):
            rows[person].append((box[3] - box[1], id is not None))
    return [np.array(own) for own in rows.values()]


def _share(cases: Sequence[bool]) -> str:
    return f"{100 * np.mean(cases):.0f} ({len(cases)})" if cases else "-"


def main() -> None:
    parts = {
        "height": by_height,
        "still": by_still_height,
        "time": by_time_in_view,
        "rate": by_rate,
    }
    given, detector = command_line(__doc__, parts).parse_args(), load_detector()
    for name in given.names:
        parts[name](given.data, detector)


if __name__ == "__main__":
    main()
