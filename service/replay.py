"""`duskwatch run`: a recording through the pipeline, as fast as it will go."""

import time
from collections.abc import Callable
from contextlib import closing
from itertools import chain
from pathlib import Path

from pydantic import BaseModel

from alarms.behaviour.chain import BehaviourModel
from alarms.behaviour.scorer import QUANTILE
from detectors.detector import Detector
from detectors.view import Alignment
from service.cameras.pairing import Match, match_all
from service.cameras.recordings import Recording
from service.config.site import CameraSettings
from service.errors import InputError
from service.pipeline import Pipeline
from service.records import ASSUMED_REGISTERED, UNALIGNED, BehaviourStatus
from service.results import ResultWriter


class Summary(BaseModel):
    """The content of `summary.json`. Times leave out start-up."""

    version: int = 1
    camera: str
    frames: int = 0
    duration_s: float = 0
    tracks: int = 0
    alarms: int = 0
    cpu_ms_per_frame: float = 0
    elapsed_s: float = 0
    alignment: Alignment = Alignment.SINGLE
    ground_plane: bool = False
    behaviour: BehaviourStatus | None = None
    notices: list[str] = []
    damage: list[str] = []


def replay(
    name: str,
    settings: CameraSettings,
    detector: Detector,
    out: Path,
    *,
    video: bool = False,
    threads: int = 1,
    on_progress: Callable[[float, float | None], None] = lambda done_s, total_s: None,
) -> Summary:
    """Write the results to `out`. They are kept however the recording, or the run, ends."""
    if settings.files != settings.sources:
        raise InputError("`run` replays recordings; watch a live stream with `duskwatch serve`")
    recording = Recording(settings.sources, settings.fps, threads)
    pipeline, summary = Pipeline(settings, detector), Summary(camera=name)
    writer = ResultWriter(out, name, settings, pipeline.ground, video)
    frames = recording.frames()
    first = next(frames)  # opens the files, which is part of start-up
    started_s, started_cpu_s = time.perf_counter(), time.process_time()
    with closing(writer):
        for match in match_all(chain([first], frames), settings.sources, settings.fps):
            if (pair := match.pair()) is None:
                continue
            analysis = pipeline.step(pair)
            writer.add(analysis, _frame_number(match, settings, recording.fps))
            if pipeline.behaviour and (lesson := pipeline.behaviour.take_lesson()):
                pipeline.behaviour.model = BehaviourModel.fit(lesson, QUANTILE)
            summary.frames += 1
            summary.duration_s, summary.alignment = round(pair.time_s, 3), analysis.view.alignment
            on_progress(pair.time_s, recording.duration_s)
    cpu_ms = 1000 * (time.process_time() - started_cpu_s)
    summary.cpu_ms_per_frame = round(cpu_ms / max(summary.frames, 1), 3)
    summary.elapsed_s = round(time.perf_counter() - started_s, 3)
    summary.tracks, summary.alarms = writer.track_count, len(writer.alarms)
    summary.ground_plane = pipeline.ground.plane is not None
    summary.behaviour = BehaviourStatus.of(pipeline.behaviour)
    summary.notices, summary.damage = _notices(summary, settings), recording.damage
    (out / "summary.json").write_text(summary.model_dump_json(indent=2) + "\n", "utf-8")
    return summary


def _frame_number(match: Match, settings: CameraSettings, reference_fps: float) -> int:
    """The reference stream's frame number, or what it would be had that stream gone on."""
    frame = match.frames.get("rgb" if settings.rgb else "thermal")
    return frame.number if frame else round(match.time_s * reference_fps) + 1


def _notices(summary: Summary, settings: CameraSettings) -> list[str]:
    notices = []
    if summary.alignment is Alignment.ASSUMED:
        notices.append(ASSUMED_REGISTERED)
    if summary.alignment is Alignment.UNALIGNED:
        notices.append(UNALIGNED)
    if not settings.rules:
        notices.append("No zone is guarded, so no intrusion can alarm: give one with --zone.")
    if summary.behaviour and summary.behaviour.learning:
        seen, needed = summary.behaviour.tracks, summary.behaviour.tracks_needed
        notices.append(f"Behaviour is still being learned: {seen} of {needed} normal tracks.")
    return notices
