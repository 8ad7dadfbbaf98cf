import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detectors.cnn.packing import pack
from detectors.regions import Region, sweep_tiles
from detectors.sweep import Sweep

cells = st.integers(1, 30).map(lambda n: 8 * n)
views = st.tuples(st.integers(16, 1024), st.integers(16, 1024))


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=25))
def test_packed_tiles_fit_and_never_overlap(sizes):
    (width, height), corners = pack(sizes)
    covered = np.zeros((height, width), int)
    for (x, y), (w, h) in zip(corners, sizes, strict=True):
        covered[y : y + h, x : x + w] += 1
    assert (width % 32, height % 32, covered.max()) == (0, 0, 1)
    assert covered.sum() == sum(w * h for w, h in sizes)


@given(views)
def test_the_sweep_covers_the_view_at_every_scale(view_wh):
    tiles = sweep_tiles(view_wh)
    for scale in {tile.scale for tile in tiles}:
        covered = np.zeros(view_wh[::-1], bool)
        for left, top, right, bottom in (map(round, t.box_xyxy) for t in tiles if t.scale == scale):
            covered[top:bottom, left:right] = True
        assert covered.all()


@given(st.sampled_from([1, 3, 7, 10, 25]), st.floats(0, 30))
def test_every_tile_is_swept_in_any_five_seconds(fps, start_s):
    sweep = Sweep((640, 480), 0.0)
    given_out = [(n / fps, tile) for n in range(40 * fps) for tile in sweep.due(n / fps)]
    window = {tile for time_s, tile in given_out if start_s <= time_s < start_s + 5}
    assert window == set(sweep_tiles((640, 480)))


def test_a_long_gap_costs_one_sweep_and_no_more():
    sweep = Sweep((640, 480), 0.0)
    assert len(sweep.due(0.0)) == len(sweep.due(3600.0)) == len(sweep_tiles((640, 480)))


@given(st.floats(0, 0.9), st.floats(0, 0.9), st.floats(4, 480))
def test_a_region_holds_its_person_and_stays_in_view(x, y, height):
    left, top = x * (640 - height / 3), y * (480 - height)
    region = Region.around((left, top, left + height / 3, top + height), height, (640, 480))
    r_left, r_top, r_right, r_bottom = np.round(region.box_xyxy, 6)
    assert 0 <= r_left <= left + 1e-5 < left + height / 3 <= r_right <= 640
    assert 0 <= r_top <= top + 1e-5 < top + height <= r_bottom <= 480
