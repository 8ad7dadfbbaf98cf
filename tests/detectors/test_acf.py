import math
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.acf.channels import aggregate_channels
from detectors.acf.detector import WindowDetector
from detectors.acf.files import load_window_detector, read_arrays, write_arrays
from detectors.acf.gradients import gradient_cells
from detectors.acf.model import shifted, shifts_between
from detectors.acf.pyramid import Pyramid
from detectors.acf.trees import Trees
from detectors.boxes import heights, iou
from detectors.detector import DEFAULT_THRESHOLD, SEARCH_MINIMUM_SCORE, ModelError
from detectors.hog import LinearSvm, hog_blocks
from detectors.regions import PERSON_PX, Region, sweep_tiles
from detectors.tracking.tracker import WEAK_SCORE
from detectors.view import ViewMapper
from models import PERSON_ACF, PERSON_HOG
from service.demo.camera import Canvas
from service.demo.figures import paint_figure
from service.demo.people import passenger
from service.demo.station import paint_station
from service.errors import InputError
from service.weights import load_detector
from tests.builders import pair
from tests.running import duskwatch

SEEDS = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module")
def acf():
    return load_detector("acf")


@pytest.fixture(scope="module")
def walker():
    """A colour and thermal cut-out of one simulated passenger, and which pixels are theirs."""
    station, walk = paint_station(), passenger(0, 1003)
    canvas = Canvas(station.copy())
    paint_figure(canvas, walk, walk.start_s + 6)
    mask = (canvas.pixels[..., 3] > 120) & (canvas.pixels != station).any(2)
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    return canvas.pixels[box], mask[box]


def scene(walker, height_px, sensors=("rgb", "thermal")):
    """A view of the walker at a given height on a plain ground, and their box."""
    pixels, mask = walker
    width_px = round(height_px * mask.shape[1] / mask.shape[0])
    ground = np.full((256, 336, 4), (150, 150, 140, 70), np.uint8)
    figure = np.where(mask[..., None], pixels, ground[0, 0])
    left, top = 150, 128 - height_px // 2
    ground[top : top + height_px, left : left + width_px] = cv2.resize(
        figure, (width_px, height_px), interpolation=cv2.INTER_AREA
    )
    ground[-12:] = (20, 20, 20, 20)
    pictures = {"rgb": ground[..., :3].copy(), "thermal": ground[..., 3].copy()}
    view = ViewMapper().map(pair(**{sensor: pictures[sensor] for sensor in sensors}))
    return view, np.array([[left, top, left + width_px, top + height_px]], float)


def noise(seed, *shape):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("bins", [6, 9])
@pytest.mark.parametrize("degrees", [0, 20, 45, 90, 130, 170, 250])
def test_a_ramp_is_shared_between_its_two_nearest_orientations(bins, degrees):
    rows, columns = np.mgrid[-12:12, -12:12]
    angle = math.radians(degrees)
    ramp = 128 + 7 * (columns * math.cos(angle) + rows * math.sin(angle))
    magnitude, *shares = gradient_cells(ramp.round().astype(np.uint8), bins)[2, 2]
    apart = np.abs((degrees * bins / 180 - np.arange(bins) + bins / 2) % bins - bins / 2)
    assert magnitude == pytest.approx(7, abs=0.1)
    assert shares == pytest.approx(7 * np.maximum(1 - apart, 0), abs=0.4)


def test_an_edge_in_one_colour_channel_counts_in_full():
    grey = noise(0, 16, 16)
    colour = np.dstack([np.full_like(grey, 90), grey, np.zeros_like(grey)])
    assert gradient_cells(colour, 6) == pytest.approx(gradient_cells(grey, 6), abs=1e-3)


def test_there_are_ten_colour_channels_and_eight_thermal():
    red = aggregate_channels(np.full((16, 24, 3), (255, 0, 0), np.uint8))
    assert red.shape == (4, 6, 10)
    # sRGB red is L* 53.2, u* 175.0, v* 37.8, which OpenCV's bytes hold as these.
    assert red[2, 2] == pytest.approx([136, 223, 173] + [0] * 7, abs=1)
    assert aggregate_channels(np.full((16, 24), 77, np.uint8))[2, 2].tolist() == [77] + [0] * 7


@given(SEEDS)
def test_hog_blocks_have_unit_length_whatever_the_contrast(seed):
    faint = noise(seed, 32, 32) // 2
    blocks, doubled = hog_blocks(faint) / 512, hog_blocks(faint * 2) / 512
    assert np.linalg.norm(doubled, axis=2) == pytest.approx(1, abs=0.02)
    assert blocks == pytest.approx(doubled, abs=0.01)


@given(height=st.integers(48, 170), left=st.integers(0, 150), top=st.integers(0, 60))
def test_some_window_fits_a_person_of_any_size_and_shows_them(height, left, top):
    picture = np.zeros((240, 240), np.uint8)
    person = np.array([[left, top, left + height * 5 // 12, top + height]])
    cv2.rectangle(picture, person[0, :2], person[0, 2:] - 1, 255, -1)
    pyramid = Pyramid([picture], Trees.features, 12)
    overlaps = iou(pyramid.boxes_xyxy(pyramid.starts), person)[:, 0]
    window = pyramid.windows(pyramid.starts[[overlaps.argmax()]]).reshape(16, 10, 8)[..., 0]
    assert overlaps.max() > 0.72
    assert window[4:12, 4:6].min() > 200
    assert window[:, [0, -1]].max() < 50


@given(SEEDS)
def test_the_cascade_agrees_with_walking_each_tree_by_hand(seed):
    random = np.random.default_rng(seed)
    pyramid = Pyramid([noise(seed, 48, 24)], Trees.features, 2)
    pairs = random.integers(1280, size=(5, 15, 2)).astype(np.uint16)
    pairs[:, ::2, 1] = pairs[:, ::2, 0]
    thresholds = random.integers(-20, 90, (5, 15)).astype(np.int16)
    leaves = random.integers(-4, 5, (5, 16)).astype(np.float32)
    expected = {}
    for start, window in zip(pyramid.starts, pyramid.windows(pyramid.starts).tolist(), strict=True):
        sums = [0]
        for tree in range(5):
            node = 0
            while node < 15:
                a, b = pairs[tree, node]
                value = window[a] if a == b else window[a] - window[b]
                node = 2 * node + (2 if value > thresholds[tree, node] else 1)
            sums.append(sums[-1] + leaves[tree, node - 15])
        if min(sums) >= -3:
            expected[start] = sums[-1]
    trees = Trees(pairs, thresholds, leaves, np.full(5, -3, np.float32))
    assert dict(zip(*trees.scan(pyramid), strict=True)) == expected


def test_the_svm_scores_each_window_by_its_dot_product():
    pyramid = Pyramid([noise(1, 64, 48)], LinearSvm.features, 4)
    weights = np.random.default_rng(1).normal(0, 0.001, 1440).astype(np.float32)
    starts, margins = LinearSvm(weights, np.float32([50])).scan(pyramid)
    assert starts.tolist() == pyramid.starts.tolist()
    assert margins == pytest.approx(pyramid.windows(starts) @ weights + 50, abs=1e-3)


def test_a_shift_moves_a_box_by_shares_of_its_size():
    box, target = np.array([[10.0, 20, 30, 60]]), np.array([[10.0, 10, 50, 50]])
    shifts = np.array([[0.5, -0.25, math.log(2), 0]])
    assert shifted(box, shifts) == pytest.approx(target)
    assert shifts_between(box, target) == pytest.approx(shifts)


@pytest.mark.parametrize("name", ["acf", "hog"])
@pytest.mark.parametrize("sensors", [("rgb",), ("thermal",), ("rgb", "thermal")])
def test_a_search_puts_the_person_first_with_any_sensors(walker, name, sensors):
    view, person = scene(walker, 90, sensors)
    found = load_detector(name).search(view)
    assert iou(found.boxes_xyxy[:1], person) > 0.5
    assert found.scores.tolist() == sorted(found.scores, reverse=True)
    assert 0 < found.scores[-1] <= found.scores[0] <= 1


@pytest.mark.parametrize("height_px", [28, 40, 56, 80, 110, 160, 220])
def test_the_sweep_finds_people_at_and_between_its_scales(acf, walker, height_px):
    view, person = scene(walker, height_px)
    whole, _ = acf.detect(view, sweep_tiles(view.size_wh), SEARCH_MINIMUM_SCORE)
    scores = whole.scores[iou(whole.boxes_xyxy, person)[:, 0] > 0.5]
    assert scores.max(initial=0) > (DEFAULT_THRESHOLD if height_px >= PERSON_PX else 0)


def test_someone_cut_by_a_region_is_not_reported_whole(acf, walker):
    view, person = scene(walker, 100)
    whole, cut = acf.detect(view, [Region((100, 40, 240, 160), 0.56)], WEAK_SCORE)
    assert not (heights(whole.boxes_xyxy) > 70).any()
    assert iou(cut.boxes_xyxy, person).max() > 0.5


@pytest.mark.parametrize(("kept", "shown"), [("thermal", "rgb"), ("rgb", "thermal")])
def test_a_model_of_one_sensor_is_not_blind_when_only_the_other_is_left(acf, walker, kept, shown):
    view, person = scene(walker, 90, [shown])
    found = WindowDetector({kept: acf.models[kept]}).search(view)
    assert iou(found.boxes_xyxy[:1], person) > 0.5


def test_colour_alone_is_used_where_the_thermal_camera_does_not_see(acf, walker):
    view, _ = scene(walker, 90, ["rgb"])
    thermal = noise(0, 256, 336)
    thermal[:, 80:] = 0
    edge = ViewMapper().map(pair(thermal=thermal)).thermal
    regions = [Region((100, 40, 240, 220), 0.6)]
    alone, _ = acf.detect(view, regions, 0.0)
    paired, _ = acf.detect(replace(view, thermal=edge), regions, 0.0)
    assert paired.scores.tolist() == alone.scores.tolist() != []


@pytest.mark.parametrize("name", ["acf", "hog"])
@pytest.mark.parametrize("shape", [(1, 1), (3, 700), (700, 3), (120, 160)])
def test_a_blank_picture_of_any_shape_holds_nobody(name, shape):
    detector, view = load_detector(name), ViewMapper().map(pair(thermal=np.full(shape, 9, "u1")))
    assert not (detector.search(view).scores >= DEFAULT_THRESHOLD).any()
    assert [len(found) for found in detector.detect(view, [], WEAK_SCORE)] == [0, 0]


def test_the_shipped_models_are_complete_and_small(acf):
    assert set(acf.models) == {"rgb", "thermal", "both"}
    assert PERSON_ACF.stat().st_size + PERSON_HOG.stat().st_size < 5e6


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"kind": np.array("other")}, "not an ACF or HOG model"),
        ({"version": np.array(2)}, "version 2"),
        ({"rgb.leaves": np.array([np.nan])}, "rgb.leaves is missing or damaged"),
        ({"rgb.floors": np.array(["words"])}, "rgb.floors is missing or damaged"),
        ({"both.box_weights": np.zeros((3, 4))}, "both model do not fit"),
        ({"thermal.thresholds": np.zeros((2, 15), np.int16)}, "thermal model do not fit"),
    ],
)
def test_a_model_with_a_wrong_array_is_refused(tmp_path, changes, cause):
    write_arrays(read_arrays(PERSON_ACF) | changes, tmp_path / "own.npz")
    with pytest.raises(ModelError, match=cause):
        load_window_detector(tmp_path / "own.npz")


def test_trees_that_would_read_beyond_the_window_are_refused(tmp_path):
    arrays = read_arrays(PERSON_ACF)
    arrays["thermal.pairs"][3, 3, 1] = 16 * 10 * 8
    write_arrays(arrays, tmp_path / "own.npz")
    with pytest.raises(ModelError, match="do not fit"):
        load_window_detector(tmp_path / "own.npz")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path, whole: path.write_bytes(b""),
        lambda path, whole: path.write_bytes(whole[: len(whole) // 2]),
        lambda path, whole: path.write_bytes(whole[:9000] + b"rot" + whole[9003:]),
        lambda path, whole: np.savez(path, kind=np.array([{"pickled": True}])),
    ],
)
def test_a_damaged_file_gets_one_message(tmp_path, spoil):
    spoil(tmp_path / "own.npz", PERSON_ACF.read_bytes())
    with pytest.raises(InputError, match=r"own\.npz is damaged"):
        load_detector(str(tmp_path / "own.npz"))


def test_another_provider_is_refused_and_not_ignored():
    with pytest.raises(InputError, match="CPU alone"):
        load_detector("acf", provider="cuda")


def test_the_cnn_never_loads_numba():
    script = "import sys, service.weights as w; w.load_detector(); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize(("clip", "has_people"), [("camel-08", True), ("camel-10", False)])
def test_acf_alarms_on_people_and_not_on_cars(data, tmp_path, clip, has_people):
    source = ("--thermal", data / "video" / clip / "thermal.mp4", "--zone", "0,0 1,0 1,1 0,1")
    done = duskwatch("run", *source, "--detector", "acf", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert bool((tmp_path / "alarms.jsonl").read_text()) == has_people
