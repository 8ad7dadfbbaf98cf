import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from detectors.cnn.packing import pack
from detectors.regions import Region, sweep_tiles

cells = st.integers(1, 30).map(lambda n: 8 * n)
views = st.tuples(st.integers(16, 1024), st.integers(16, 1024))


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=25), st.sampled_from([8, 32]))
def test_packed_tiles_fit_and_never_overlap(sizes, step):
    (width, height), corners = pack(sizes, step)
    covered = np.zeros((height, width), int)
    for (x, y), (w, h) in zip(corners, sizes, strict=True):
        covered[y : y + h, x : x + w] += 1
    assert (width % step, height % step, covered.max()) == (0, 0, 1)
    assert covered.sum() == sum(w * h for w, h in sizes)


@given(views)
def test_the_sweep_covers_the_view_at_every_scale(view_wh):
    tiles = sweep_tiles(view_wh)
    for scale in {tile.scale for tile in tiles}:
        covered = np.zeros(view_wh[::-1], bool)
        for left, top, right, bottom in (map(round, t.box_xyxy) for t in tiles if t.scale == scale):
            covered[top:bottom, left:right] = True
        assert covered.all()


@given(st.floats(0, 0.9), st.floats(0, 0.9), st.floats(4, 480))
def test_a_region_holds_its_person_and_stays_in_view(x, y, height):
    left, top = x * (640 - height / 3), y * (480 - height)
    region = Region.around((left, top, left + height / 3, top + height), height, (640, 480))
    r_left, r_top, r_right, r_bottom = np.round(region.box_xyxy, 6)
    assert 0 <= r_left <= left + 1e-5 < left + height / 3 <= r_right <= 640
    assert 0 <= r_top <= top + 1e-5 < top + height <= r_bottom <= 480
