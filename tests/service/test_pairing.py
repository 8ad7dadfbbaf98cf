import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from service.cameras.frames import Frame
from service.cameras.pairing import Pairer, match_all
from service.cameras.rtsp import CaptureClock

BOTH = ("rgb", "thermal")


def stream(sensor, fps, start_s=0.0, end_s=10.0):
    times = np.arange(round((end_s - start_s) * fps)) / fps + start_s
    return [Frame(sensor, time_s, number, None) for number, time_s in enumerate(times.tolist(), 1)]


def matched(*streams, fps=10):
    frames = sorted((f for own in streams for f in own), key=lambda frame: frame.time_s)
    return list(match_all(frames, BOTH, fps))


def test_every_third_frame_of_thirty_is_analysed_with_its_own_partner():
    matches = matched(stream("rgb", 30), stream("thermal", 30))
    for sensor in BOTH:
        assert [match.frames[sensor].number for match in matches] == list(range(1, 300, 3))


def test_a_slow_stream_loses_no_frame():
    assert len(matched(stream("rgb", 7), stream("thermal", 7))) == 70


@given(st.sampled_from([10, 15, 25, 30]), st.sampled_from([8.7, 9, 25, 50]), st.floats(0, 0.1))
def test_unlike_rates_pair_the_nearest_frames_at_the_analysis_rate(rgb_fps, thermal_fps, offset_s):
    streams = {"rgb": stream("rgb", rgb_fps), "thermal": stream("thermal", thermal_fps, offset_s)}
    matches = matched(*streams.values())
    assert 98 <= len(matches) <= 102
    for match in matches:
        for sensor, own in streams.items():
            nearest_s = min(abs(frame.time_s - match.time_s) for frame in own)
            assert abs(match.frames[sensor].time_s - match.time_s) <= nearest_s + 0.005


def test_one_sensor_carries_on_without_delay_when_the_other_is_lost():
    pairer = Pairer(BOTH, 10)
    frames = sorted(stream("rgb", 10, end_s=2) + stream("thermal", 10), key=lambda f: f.time_s)
    given_out = [(frame, match) for frame in frames for match in pairer.add(frame)]
    assert len(given_out) == 100
    assert all(match.frames == {"thermal": frame} for frame, match in given_out[35:])


@pytest.mark.parametrize("jump_s", [0, -47_722, 3600])
def test_capture_time_ignores_network_jitter_and_survives_a_jump_in_timestamps(jump_s):
    random, clock, errors = np.random.default_rng(0), CaptureClock(), []
    for index in range(1000):
        true_s = 500 + index / 25
        stamp_s = index / 25 + jump_s * (index >= 500)
        errors.append(clock.capture_time(stamp_s, true_s + random.exponential(0.01)) - true_s)
    assert np.abs(errors[100:500] + errors[600:]).max() < 0.002
