"""The files that `duskwatch run` writes: tracks, metres, alarms, snapshots and the video."""

from datetime import timedelta
from fractions import Fraction
from pathlib import Path

import av

from alarms.incidents import Change, Ended
from detectors.ground import GroundLearner
from detectors.pixels import Pixels
from detectors.tracking.tracks import Scene
from models.datasets.mot_results import track_line
from service import drawing
from service.config.site import CameraSettings
from service.pipeline import Analysis
from service.records import Alarm, alarm_for, now

_MILLISECONDS = Fraction(1, 1000)


class RecordedAlarm(Alarm):
    """An alarm with its place in the recording, whose clock starts when the run does."""

    time_s: float
    frame: int


class ResultWriter:
    """Replaces the results of any earlier run in the same folder."""

    def __init__(
        self, out: Path, camera: str, settings: CameraSettings, ground: GroundLearner, video: bool
    ) -> None:
        self._out, self._camera, self._sensors = out, camera, settings.sources
        self._zones = [settings.zone(name) for name in settings.zones]
        (out / "snapshots").mkdir(parents=True, exist_ok=True)
        for earlier in ("snapshots/alarm-*.jpg", "annotated.mp4", "summary.json"):
            for path in out.glob(earlier):
                path.unlink()
        self._tracks = (out / "tracks.txt").open("w", encoding="utf-8")
        self._ground, self._metres = ground, (out / "metres.csv").open("w", encoding="utf-8")
        self._metres.write("frame,track,x_m,y_m,speed_mps,heading_deg,height_m\n")
        self._video = _Video(out / "annotated.mp4", settings.fps) if video else None
        self._started_at, self._frame = now(), 0
        self._open: dict[str, RecordedAlarm] = {}
        self.alarms: list[RecordedAlarm] = []
        self.track_count = 0

    def add(self, analysis: Analysis, frame: int) -> None:
        if frame > self._frame:  # a slow reference stream can serve in two pairs
            self._frame = frame
            self._write_tracks(analysis)
            self._write_metres(analysis.scene)
        for change in analysis.changes:
            self._record(change, analysis)
        if self._video:
            picture = drawing.annotate(analysis, self._sensors, self._zones)
            self._video.add(picture, analysis.scene.time_s)

    def close(self) -> None:
        self._tracks.close()
        self._metres.close()
        lines = (alarm.model_dump_json() + "\n" for alarm in self.alarms)
        (self._out / "alarms.jsonl").write_text("".join(lines), "utf-8")
        if self._video:
            self._video.close()

    def _write_tracks(self, analysis: Analysis) -> None:
        scene, (width, height) = analysis.scene, analysis.view.source_size_wh
        for track in scene.tracks:
            left, top, right, bottom = scene.normalised_box(track.box_xyxy)
            box = left * width, top * height, right * width, bottom * height
            self._tracks.write(track_line(self._frame, track.id, box, track.score))
            self.track_count = max(self.track_count, track.id)

    def _write_metres(self, scene: Scene) -> None:
        for track in scene.tracks:
            if placement := self._ground.placement(track, scene):
                x_m, y_m = placement.position_m
                heading = "" if placement.heading_deg is None else placement.heading_deg
                height = "" if placement.height_m is None else f"{placement.height_m:.2f}"
                self._metres.write(
                    f"{self._frame},{track.id},{x_m:.2f},{y_m:.2f},"
                    f"{placement.speed_mps:.2f},{heading},{height}\n"
                )

    def _record(self, change: Change, analysis: Analysis) -> None:
        time_s = analysis.scene.time_s
        at = self._started_at + timedelta(seconds=time_s)
        if isinstance(change, Ended):
            self._open.pop(change.key).ended_at = at
        elif ongoing := self._open.get(change.finding.concern.key):
            ongoing.people = max(ongoing.people, change.people)
        else:
            fields = dict(alarm_for(self._camera, change, analysis.scene, at))
            alarm = RecordedAlarm(**fields, time_s=round(time_s, 3), frame=self._frame)
            alarm.snapshot = f"snapshots/alarm-{len(self.alarms) + 1:04}.jpg"
            picture = drawing.annotate(analysis, self._sensors, self._zones)
            (self._out / alarm.snapshot).write_bytes(drawing.jpeg(picture))
            self._open[change.finding.concern.key] = alarm
            self.alarms.append(alarm)


class _Video:
    """An H.264 MP4 that takes its size from the first picture."""

    def __init__(self, path: Path, fps: float) -> None:
        self._container = av.open(str(path.absolute()), "w", options={"movflags": "faststart"})
        self._stream = self._container.add_stream(
            "libx264", Fraction(fps).limit_denominator(1001), {"preset": "veryfast"}
        )
        self._stream.codec_context.time_base = _MILLISECONDS

    def add(self, picture: Pixels, time_s: float) -> None:
        frame = av.VideoFrame.from_ndarray(picture, "bgr24")
        if not self._stream.codec_context.is_open:
            self._stream.width, self._stream.height = frame.width, frame.height
        frame.pts, frame.time_base = round(time_s * 1000), _MILLISECONDS
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        self._container.mux(self._stream.encode())
        self._container.close()
