import socket

import av
import numpy as np
import pytest

from detectors.picture import FramePair
from detectors.view import ViewMapper
from service.cameras import rtsp
from service.cameras.recordings import Recording
from service.config.site import SourceSettings
from service.errors import InputError
from tests.footage import write_video


def pictures(sensor, path):
    frames = Recording({sensor: SourceSettings(url=str(path))}, 10).frames()
    return [frame.picture() for frame in frames]


def marked(height, width):
    """Black, with a white top left corner."""
    pixels = np.zeros((height, width), np.uint8)
    pixels[: height // 2, : width // 2] = 255
    return pixels


@pytest.mark.parametrize("sensor", ["rgb", "thermal"])
@pytest.mark.parametrize(
    ("size_wh", "working_wh"), [((206, 156), (206, 156)), ((1920, 1080), (960, 540))]
)
def test_odd_and_large_pictures_keep_their_layout(tmp_path, sensor, size_wh, working_wh):
    (picture,) = pictures(sensor, write_video(tmp_path / "one.mp4", [marked(*size_wh[::-1])]))
    (layer,) = ViewMapper().map(FramePair(0, picture, None)).layers.values()
    grey = layer.grey((0, 0, *working_wh), working_wh)
    assert (picture.source_size_wh, picture.size_wh) == (size_wh, working_wh)
    assert np.array_equal(grey > 128, marked(*working_wh[::-1]) > 128)


@pytest.mark.parametrize("layout", ["yuv420p", "yuvj420p", "yuv444p", "yuv420p10le", "bgr0"])
def test_a_part_of_a_video_has_the_colours_that_were_filmed(tmp_path, layout):
    colours = [(0, 0, 0), (255, 255, 255), (200, 40, 40), (40, 200, 40), (40, 40, 200)]
    colours += [(255, 255, 255)] * 3
    filmed = np.array([colours], np.uint8).repeat(64, 0).repeat(32, 1)
    with av.open(str(tmp_path / "bars.mkv"), "w") as container:
        codec = "mjpeg" if layout == "yuvj420p" else "ffv1"
        stream = container.add_stream(codec, 10, width=256, height=64, pix_fmt=layout)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(filmed, "rgb24")) + stream.encode())
    (picture,) = pictures("rgb", tmp_path / "bars.mkv")
    part = ViewMapper().map(FramePair(0, picture, None)).rgb.crop((64, 16, 160, 48), (12, 4))
    assert part[2, 2::4].astype(int) == pytest.approx(np.array(colours[2:5]), abs=12)


def test_a_phone_recording_is_turned_upright(tmp_path):
    with av.open(str(tmp_path / "phone.mp4"), "w") as container:
        stream = container.add_stream("libx264", 10, width=64, height=32)
        stream.set_display_rotation(90)  # anticlockwise
        container.mux(
            stream.encode(av.VideoFrame.from_ndarray(marked(32, 64), "gray")) + stream.encode()
        )
    (picture,) = pictures("thermal", tmp_path / "phone.mp4")
    assert picture.source_size_wh == (32, 64)
    assert picture.pixels[-1, 0] > 128 > picture.pixels[0, -1]


def test_a_camera_that_accepts_and_says_nothing_times_out(monkeypatch):
    monkeypatch.setattr(rtsp, "OPEN_TIMEOUT_S", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        source = SourceSettings(url=f"rtsp://user:hunter2@127.0.0.1:{mute.getsockname()[1]}/live")
        with pytest.raises(InputError, match=r"^the camera sent nothing in time$"):
            next(rtsp.stream_frames("rgb", source))
