import json

import cv2
import numpy as np
import pytest

from calibration.homography import Calibration, CalibrationError, read_calibration
from detectors.view import Alignment, ViewMapper
from tests.builders import pair

TILTED = [[2.9, 0.2, 40.0], [-0.1, 3.1, 25.0], [0.0003, 0.0001, 1.0]]


def spot_in_view(view):
    moments = cv2.moments(view.thermal.crop((0, 0, *view.size_wh), view.size_wh))
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


def hot_spot(size_wh, centre_xy):
    return cv2.circle(np.zeros(size_wh[::-1], np.uint8), centre_xy, 2, 255, -1)


def test_thermal_pixels_land_where_opencv_maps_them():
    frames = pair(rgb=np.zeros((480, 640, 3), np.uint8), thermal=hot_spot((160, 120), (100, 70)))
    view = ViewMapper(Calibration(homography=TILTED)).map(frames)
    expected = cv2.perspectiveTransform(np.array([[[100.0, 70.0]]]), np.array(TILTED))[0, 0]
    assert view.alignment is Alignment.CALIBRATED
    assert spot_in_view(view) == pytest.approx(expected, abs=0.2)


def test_calibration_follows_a_change_of_resolution():
    mapper = ViewMapper(Calibration(homography=TILTED, rgb_size=(640, 480)))
    thermal = hot_spot((160, 120), (100, 70))
    full, half = (
        np.add(spot_in_view(mapper.map(pair(0, np.zeros(shape, np.uint8), thermal))), 0.5)
        for shape in ((480, 640, 3), (240, 320, 3))
    )
    assert half == pytest.approx(full / 2, abs=0.2)


def test_the_view_outlasts_the_colour_sensor():
    mapper, thermal = ViewMapper(Calibration(homography=TILTED)), hot_spot((160, 120), (50, 50))
    both = mapper.map(pair(0, np.zeros((480, 640, 3), np.uint8), thermal))
    assert spot_in_view(mapper.map(pair(1, None, thermal))) == spot_in_view(both)


@pytest.mark.parametrize(
    ("thermal_shape", "alignment"),
    [((480, 640), "assumed"), ((120, 160), "assumed"), ((512, 640), "unaligned")],
)
def test_uncalibrated_streams_are_registered_only_if_their_shapes_agree(thermal_shape, alignment):
    frames = pair(rgb=np.zeros((480, 640, 3), np.uint8), thermal=np.zeros(thermal_shape, np.uint8))
    assert ViewMapper().map(frames).alignment == alignment


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "Invalid JSON"),
        (json.dumps({"homography": [[1, 0], [0, 1]]}), "3×3"),
        (json.dumps({"homography": [[1, 2, 3], [2, 4, 6], [0, 0, 1]]}), "singular"),
        (json.dumps({"version": 2, "homography": TILTED}), "version"),
    ],
)
def test_a_bad_calibration_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "lens.json").write_text(content)
    with pytest.raises(CalibrationError, match=cause):
        read_calibration(tmp_path / "lens.json")
