import numpy as np

from detectors.attention import Attention
from detectors.boxes import share_inside
from detectors.ground import GroundLearner
from detectors.regions import sweep_tiles
from detectors.tracking.tracks import Expectation
from detectors.view import ViewMapper
from tests.builders import VIEW, pair, standing

SWEEP = sweep_tiles(VIEW)
BACKGROUND = np.tile(np.linspace(40, 120, 640).astype(np.uint8), (480, 1))


def proposals(frames, expected=(), is_armed=lambda box: False):
    """The regions of each frame, without the sweep's."""
    views = [ViewMapper().map(pair(index / 10, *frame)) for index, frame in enumerate(frames)]
    attention = Attention(views[0], GroundLearner(), is_armed)
    return [[r for r in attention.propose(v, expected) if r not in SWEEP] for v in views]


def warm(*boxes):
    picture = BACKGROUND.copy()
    for left, top, right, bottom in (map(int, box) for box in boxes):
        picture[top:bottom, left:right] = 230
    return picture


def shows(regions, box):
    boxes = np.reshape([region.box_xyxy for region in regions], (-1, 4))
    return share_inside(np.array([box]), boxes).max(initial=0) > 0.99


def test_a_still_scene_and_a_jump_in_exposure_cost_only_the_sweep():
    assert not any(proposals([(None, BACKGROUND)] * 5 + [(None, BACKGROUND + 40)] * 5))


def test_someone_who_appears_in_thermal_is_looked_at_while_colour_is_all_rain():
    random, person = np.random.default_rng(0), standing(300, 300, 40)
    rain = [random.integers(0, 255, (480, 640, 3), np.uint8) for _ in range(4)]
    (region,) = proposals(list(zip(rain, [BACKGROUND] * 3 + [warm(person)], strict=True)))[-1]
    assert shows([region], person)


def test_a_crowd_is_capped_and_motion_in_an_armed_zone_still_goes_first():
    crowd = [
        Expectation(standing(x, y, 26), 0.5, False)
        for x in range(20, 640, 45)
        for y in range(40, 330, 55)
    ]
    intruder = standing(300, 460)
    frames = [(None, BACKGROUND), (None, warm(intruder))]
    regions = proposals(frames, crowd, is_armed=lambda box: box[3] > 0.8)[-1]
    assert shows(regions, intruder)
    assert sum(region.cost_px for region in regions) < sum(tile.cost_px for tile in SWEEP) / 3
