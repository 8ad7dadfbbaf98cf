"""People who keep still, and people who vanish, through the whole pipeline with the CNN."""

import numpy as np
import pytest

from detectors.boxes import iou
from tests.builders import view
from tests.stage import FPS, load_stage, striding
from tests.watching import SWEEP_S, ids_on, share_found, watch

both_sensors = pytest.mark.parametrize("sensor", ["rgb", "thermal"])
both_postures = pytest.mark.parametrize("tilt", [0, 90], ids=["standing", "lying"])
PLAIN_SCORE = 0.6
# Where the feet of someone in front of each thing are, as shares of the view.
CLUTTER = {
    "tripod": ("rgb", (0.66, 0.83)),
    "sign": ("rgb", (0.56, 0.46)),
    "litter": ("rgb", (0.14, 0.93)),
    "street lamp": ("thermal", (0.7, 0.42)),
    "lamp post": ("thermal", (0.67, 0.9)),
}


def arriving(stage, place_xy):
    """Two seconds of a walk to the right, which ends at a place."""
    height_px = stage.size_wh[1] / 6
    return striding(stage.walks[0], place_xy, height_px, 2 * FPS, heading=np.pi)[::-1]


@both_sensors
@both_postures
def test_someone_still_for_minutes_keeps_their_track_and_is_one_alarm(data, detector, sensor, tilt):
    """They walk in, and stop or fall. The three minutes after that are seen once a second."""
    stage, still_s = load_stage(data, sensor), 180
    place_xy = stage.place(0.35, 0.75)
    path = arriving(stage, place_xy)
    path += [path[-1].tilted(tilt * share**2).at(*place_xy) for share in np.linspace(0, 1, FPS)]
    path += path[-1:] * FPS
    times_s = [index / FPS for index in range(len(path))]
    times_s += [times_s[-1] + second for second in range(1, still_s + 1)]
    still = path[-1:] * still_s
    seen = watch(detector, sensor, stage.film(zip(path + still)), times_s)
    ids = seen.ids_on(still, len(path))
    assert share_found(ids) == 1
    assert len(set(ids)) == 1
    assert (len(seen.alerts_s), seen.ends_s) == (1, [])


@both_sensors
@both_postures
def test_people_already_still_at_the_start_are_found_within_one_sweep(data, detector, sensor, tilt):
    """Those, that is, whom a full search finds plainly. The envelope benchmark counts the rest."""
    stage = load_stage(data, sensor)
    places = [(0.35, 0.97, 70), (0.4, 0.7, 60), (0.85, 0.65, 50), (0.15, 0.6, 50)]
    tallest = sorted(stage.walks, key=lambda walk: -len(walk[0].opacity))
    people = [
        walk[0].sized(height_px).tilted(tilt).at(*stage.place(x, y))
        for walk, (x, y, height_px) in zip(tallest, places, strict=False)
    ]
    pictures = list(stage.film([people] * (SWEEP_S * FPS + 1)))
    seen, boxes = watch(detector, sensor, pictures), np.array([person.box for person in people])
    searched = detector.search(view(**{sensor: pictures[0]}))
    plain = iou(boxes, searched[searched.scores >= PLAIN_SCORE].boxes_xyxy).max(1) > 0.4
    assert plain.sum() >= 2
    assert None not in ids_on(seen.scenes[-1], boxes[plain])
    assert seen.alerts_s


@pytest.mark.parametrize("thing", CLUTTER)
def test_the_track_of_someone_who_vanishes_in_front_of_clutter_ends(data, detector, thing):
    sensor, place = CLUTTER[thing]
    stage = load_stage(data, sensor)
    path = arriving(stage, stage.place(*place))
    path += path[-1:] * 3 * FPS
    seen = watch(detector, sensor, stage.film([*zip(path), *[[]] * 10 * FPS]))
    assert seen.ids_on(path)[-1] is not None
    assert [scene.time_s for scene in seen.scenes[len(path) + 3 * FPS :] if scene.tracks] == []
    assert (len(seen.alerts_s), len(seen.ends_s)) == (1, 1)
