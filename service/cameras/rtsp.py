"""RTSP streams, with capture times on this machine's monotonic clock."""

import math
import time
from collections import deque
from collections.abc import Iterator
from functools import partial

import av

from service.cameras.frames import Converter, Frame, prepare_decoder
from service.config.site import Sensor, SourceSettings
from service.errors import InputError

OPEN_TIMEOUT_S, READ_TIMEOUT_S = 10.0, 5.0
# Long enough to hold one packet that met no delay, short enough to follow a drifting clock.
OFFSET_WINDOW_S = 10.0
# A frame that seems later than this means that the camera's timestamps have jumped.
LONGEST_DELAY_S = 3.0


class CaptureClock:
    """Capture time is the timestamp plus a sliding minimum of (arrival − timestamp)."""

    def __init__(self) -> None:
        self._offsets: deque[tuple[float, float]] = deque()  # rising, so the first is the least
        self._last_s = -math.inf

    def capture_time(self, stamp_s: float | None, arrival_s: float) -> float:
        offset_s = arrival_s - (arrival_s if stamp_s is None else stamp_s)
        offsets = self._offsets
        while offsets and (
            offsets[0][0] < arrival_s - OFFSET_WINDOW_S
            or offset_s - offsets[0][1] > LONGEST_DELAY_S
        ):
            offsets.popleft()
        while offsets and offsets[-1][1] >= offset_s:
            offsets.pop()
        offsets.append((arrival_s, offset_s))
        self._last_s = max(arrival_s - offset_s + offsets[0][1], self._last_s + 1e-4)
        return self._last_s


def stream_frames(sensor: Sensor, source: SourceSettings) -> Iterator[Frame]:
    """Frames from the first key frame until the connection fails."""
    options = {"rtsp_transport": source.transport, "allowed_media_types": "video"}
    options |= {"analyzeduration": "200000", "fpsprobesize": "0"}
    clock, converter, started = CaptureClock(), Converter(sensor), False
    heard_s = time.monotonic()
    try:
        with av.open(
            source.address,
            options=options,
            timeout=(OPEN_TIMEOUT_S, READ_TIMEOUT_S),
            metadata_errors="replace",
        ) as container:
            if not container.streams.video:
                raise InputError("the stream has no video")
            prepare_decoder(container.streams.video[0])
            for number, frame in enumerate(_decode(container), 1):
                started, heard_s = started or frame.key_frame, time.monotonic()
                if started:
                    time_s = clock.capture_time(frame.time, heard_s)
                    yield Frame(sensor, time_s, number, partial(converter.picture, frame))
    except av.FFmpegError as error:  # its full text holds the address, password and all
        # FFmpeg reports a time-out during the handshake as invalid data.
        timed_out = time.monotonic() - heard_s >= min(OPEN_TIMEOUT_S, READ_TIMEOUT_S)
        raise InputError(
            "the camera sent nothing in time" if timed_out else error.strerror
        ) from None


def _decode(container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
    for packet in container.demux(container.streams.video[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            continue  # a lost packet costs some frames, not the connection
