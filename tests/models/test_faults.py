import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.evaluation.faults import Fault, spoil

ROWS, COLUMNS = np.mgrid[:240, :320]
CHEQUERS = np.where((ROWS // 16 + COLUMNS // 16) % 2, 160, 40).astype(np.uint8)


def spoilt(fault, picture=CHEQUERS, seed=0):
    return spoil(picture, fault, picture[::-1], np.random.default_rng(seed))


def contrast(picture):
    return picture[CHEQUERS == 160].mean() - picture[CHEQUERS == 40].mean()


@given(st.sampled_from(Fault), st.integers(1, 90), st.integers(1, 90), st.sampled_from([(), (3,)]))
def test_a_fault_repeats_keeps_the_shape_and_leaves_the_original(fault, height, width, channels):
    picture = np.random.default_rng(0).integers(0, 256, (height, width, *channels), np.uint8)
    original, faulty = picture.copy(), spoilt(fault, picture)
    assert (faulty.shape, faulty.dtype) == (picture.shape, np.uint8)
    assert np.array_equal(faulty, spoilt(fault, picture))
    assert np.array_equal(picture, original)


@pytest.mark.parametrize(
    ("fault", "least", "most"),
    [
        (Fault.BLACK, -0.01, 0.01),
        (Fault.FOG, 0.05, 0.25),
        (Fault.HEADLIGHTS, 0.2, 0.4),
        (Fault.DUST, 0.3, 0.7),
        (Fault.MOTION_BLUR, 0.5, 0.8),
    ],
)
def test_the_share_of_the_scenes_contrast_that_is_left(fault, least, most):
    assert least < contrast(spoilt(fault)) / contrast(CHEQUERS) < most


def test_headlights_burn_out_a_part_of_the_picture_that_the_seed_chooses():
    first, second = (spoilt(Fault.HEADLIGHTS, seed=seed) == 255 for seed in (0, 1))
    assert 0.02 < first.mean() < 0.3
    assert (first != second).mean() > 0.02


@pytest.mark.parametrize("seed", range(4))
def test_a_sensor_out_of_line_is_four_pixels_out(seed):
    texture = np.random.default_rng(0).integers(0, 256, (128, 128), np.uint8)
    moved = spoilt(Fault.OUT_OF_LINE, texture, seed)
    shift, _ = cv2.phaseCorrelate(texture.astype(float), moved.astype(float))
    assert np.hypot(*shift) == pytest.approx(4, abs=0.1)


def test_a_quarter_of_the_resolution_loses_two_pixel_stripes_and_keeps_wide_ones():
    stripes = np.where(COLUMNS // 2 % 2, 200, 0).astype(np.uint8)
    assert np.ptp(spoilt(Fault.LOW_RESOLUTION, stripes)) == 0
    assert np.ptp(spoilt(Fault.LOW_RESOLUTION)) == np.ptp(CHEQUERS)
