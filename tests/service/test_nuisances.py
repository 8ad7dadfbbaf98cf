"""Wildlife, weather, headlights and a shaking mast, through the whole pipeline with the CNN."""

import math
from itertools import chain, islice, repeat

import av
import numpy as np
import pytest

from calibration.homography import Calibration
from service.config.site import CameraSettings
from service.pipeline import Pipeline
from tests.builders import pair
from tests.overlays import glare, insects, rain, shaken, snow, vignette, web
from tests.stage import FPS, STAGE_CLIPS, Stage, crowd, labelled_frames, load_stage, striding
from tests.watching import ids_on, share_found, watch

both_sensors = pytest.mark.parametrize("sensor", ["rgb", "thermal"])
ONE_SWEEP = 1 + 1e-9
# A frame's mean work under shake, which must stay far from the full sweep of a moving camera.
SHAKEN_SWEEPS = 0.15
# The first four photographs in the set that a whole cat fills. The network was trained on them, so
# they flatter it, but there is no other cat in the data.
CATS = ["000122", "001110", "001156", "001314"]


@pytest.fixture(scope="module")
def history(data):
    """Real traffic in each view, from which to learn how tall people are there."""
    return {
        sensor: [frame[:2] for frame in islice(labelled_frames(data / "video" / clip), 150)]
        for sensor, clip in STAGE_CLIPS.items()
    }


QUIET_S = 12


def visit(stage):
    """A walker, and the frames of a scene that is empty for `QUIET_S` until they come."""
    walker = striding(stage.walks[0], stage.place(0.1, 0.85), stage.size_wh[1] / 6, 3 * FPS)
    return walker, [[]] * QUIET_S * FPS + [[figure] for figure in walker]


@both_sensors
def test_a_web_on_the_lens_raises_no_alarm_and_hides_nobody(data, detector, history, sensor):
    stage = load_stage(data, sensor)
    walker, frames = visit(stage)
    seen = watch(detector, sensor, web(stage.film(frames)), history=history[sensor])
    assert min(seen.alerts_s) >= QUIET_S
    assert share_found(seen.ids_on(walker[FPS:], (QUIET_S + 1) * FPS)) >= 0.8


def test_insects_on_the_colour_lens_are_ruled_out_by_heat_and_a_cold_person_is_not(data, detector):
    """The thermal picture shows nobody, not even the walker, as if they were behind glass."""
    stage = load_stage(data, "rgb")
    with av.open(str(data / "video/m3svd-smoke/thermal.mp4")) as container:
        thermal = Stage("thermal", next(container.decode(video=0)).to_ndarray(format="gray"), [])
    walker, frames = visit(stage)
    calibration = Calibration(homography=np.eye(3).tolist())
    pipeline = Pipeline(CameraSettings(rgb="a", thermal="b", calibration=calibration), detector)
    pictures = stage.film(frames)
    colour = chain(islice(pictures, FPS), insects(islice(pictures, (QUIET_S - 1) * FPS)), pictures)
    scenes = [
        pipeline.step(pair(index / FPS, *both)).scene
        for index, both in enumerate(zip(colour, thermal.film(repeat([])), strict=False))
    ]
    assert not any(scene.tracks for scene in scenes[: QUIET_S * FPS])
    assert ids_on(scenes[-1], [walker[-1].box]) != [None]


def test_most_cats_near_the_lens_raise_no_alarm(data, detector, history):
    """One of the four, seen from behind, is as tall as a person and is taken for one."""
    stage, alarming = load_stage(data, "rgb"), []
    for name in CATS:
        cat = vignette(data / f"train/voc/rgb/{name}.webp").sized(stage.size_wh[1] / 2)
        prowling = [[cat.at(*stage.place(x, 1))] for x in np.linspace(-0.2, 0.6, 3 * FPS)]
        frames = [[]] * FPS + prowling + prowling[-1:] * 4 * FPS
        if watch(detector, "rgb", stage.film(frames), history=history["rgb"]).alerts_s:
            alarming.append(name)
    assert len(alarming) <= 1


@pytest.fixture(scope="module", params=[rain, snow])
def weather(request):
    return request.param


@pytest.fixture(scope="module", params=["rgb", "thermal"])
def storm(request, weather, data, detector):
    """Five seconds with nobody, then five with six people who are 28 px tall."""
    stage = load_stage(data, request.param)
    places = [(0.1, 0.55), (0.55, 0.6), (0.15, 0.8), (0.3, 0.68), (0.6, 0.78), (0.3, 0.93)]
    walkers = [
        striding(walk, stage.place(*place), 28, 5 * FPS)
        for walk, place in zip(stage.walks, places, strict=False)
    ]
    frames = [[]] * 5 * FPS + list(zip(*walkers, strict=True))
    return watch(detector, stage.sensor, weather(stage.film(frames))), walkers


def test_no_frame_of_rain_or_snow_costs_more_than_one_sweep(storm):
    assert storm[0].sweeps.max() <= ONE_SWEEP


def test_rain_or_snow_is_not_taken_for_people(storm):
    seen, walkers = storm
    paths = [seen.ids_on(walker, 5 * FPS) for walker in walkers]
    assert seen.ids - {id for path in paths for id in path} == set()


def test_small_people_are_found_through_rain_or_snow(storm):
    seen, walkers = storm
    shares = [share_found(seen.ids_on(walker[2 * FPS :], 7 * FPS)) for walker in walkers]
    assert min(shares) > 0
    assert np.mean(shares) >= 0.8, shares


def test_a_crowd_is_tracked_for_no_more_than_one_sweep_a_frame(data, detector):
    stage = load_stage(data, "rgb")
    frames = crowd(stage, 60, 3 * FPS)
    seen = watch(detector, "rgb", stage.film(frames))
    in_view = [f.box for f in frames[-1] if f.box[0] >= 0 and f.box[2] <= stage.size_wh[0]]
    assert seen.sweeps.max() <= ONE_SWEEP
    assert share_found(ids_on(seen.scenes[-1], in_view)) >= 0.6


@pytest.mark.parametrize("strength", [0.8, 1.0], ids=["dazzled", "burnt out"])
@pytest.mark.parametrize("walk", [0, 1])
def test_someone_caught_in_headlights_keeps_their_track_and_is_one_alarm(
    data, detector, walk, strength
):
    """Two cars pass, and each one's light is on the person for a second and a half."""
    stage = load_stage(data, "rgb")
    walker = striding(stage.walks[walk], stage.place(0.1, 0.5), 70, 8 * FPS)
    beam = np.sin(np.linspace(0, math.pi, 15)) ** 0.5 * strength
    light = np.concatenate([np.zeros(20), beam, np.zeros(15), beam, np.zeros(15)])
    pictures = (
        glare(picture, np.reshape(figure.box, (2, 2)).mean(0), level)
        for picture, figure, level in zip(stage.film(zip(walker)), walker, light, strict=True)
    )
    seen = watch(detector, "rgb", pictures)
    ids = seen.ids_on(walker)
    assert {ids[19], ids[49], ids[-1]} == seen.ids == {1}
    assert len(seen.alerts_s) == 1


@both_sensors
def test_a_shaking_mast_keeps_its_tracks_and_alarms_without_sweeping_every_frame(
    data, detector, sensor
):
    footage = islice(labelled_frames(data / "video" / STAGE_CLIPS[sensor]), 100)
    times_s, pictures, labels = zip(*footage, strict=True)
    steady = watch(detector, sensor, pictures, times_s)
    shaking = watch(detector, sensor, shaken(pictures), times_s)

    def found(seen):
        frames = zip(seen.scenes, labels, strict=True)
        return share_found(id for scene, people in frames for id in ids_on(scene, people.values()))

    assert found(shaking) >= max(found(steady) - 0.1, 0.8)
    assert len(shaking.ids) <= len(steady.ids) + 1
    assert shaking.alerts_s[0] <= steady.alerts_s[0] + 0.5
    assert len(shaking.alerts_s) <= len(steady.alerts_s) + 1
    assert shaking.ends_s == []
    assert shaking.sweeps.sum() <= SHAKEN_SWEEPS * len(pictures)


@both_sensors
def test_a_shaking_mast_over_an_empty_scene_raises_no_alarm_and_does_not_sweep_every_frame(
    data, detector, sensor
):
    pictures = list(load_stage(data, sensor).film([[]] * 10 * FPS))
    shaking = watch(detector, sensor, shaken(pictures))
    assert shaking.ids == set()
    assert shaking.sweeps.sum() <= SHAKEN_SWEEPS * len(pictures)
