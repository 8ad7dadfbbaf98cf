"""A labelled clip: its videos, and the people in each frame that the pipeline analyses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration.homography import Size
from detectors.picture import FramePair
from models.datasets import MotFrame, Still, find_mot_truth, read_mot
from models.datasets.mot import labels_id_fault
from models.datasets.videos import find_videos
from service.cameras.pairing import Match, match_all
from service.cameras.recordings import Recording
from service.config.site import CameraSettings
from service.errors import InputError

# Changes a clip's camera settings, as the user's options ask.
Adjust = Callable[[CameraSettings], CameraSettings]
WHOLE_VIEW = {
    "zones": {"view": [(0, 0), (1, 0), (1, 1), (0, 1)]},
    "rules": [{"kind": "intrusion", "zone": "view"}],
}


@dataclass(frozen=True)
class LabelledPair:
    """The labels are in the reference video's pixels, and their id is its frame number.

    `truth` is the same labels as the file gives them, with the people's ids and uncut boxes.
    """

    pair: FramePair
    size_wh: Size
    labels: Still
    truth: MotFrame | None = None


def is_clip(folder: Path) -> bool:
    return bool(find_mot_truth(folder) and find_videos(folder))


def unchanged(settings: CameraSettings) -> CameraSettings:
    return settings


def clip_settings(folder: Path, adjust: Adjust = unchanged) -> CameraSettings:
    """A clip's sensors, with the whole view as an intrusion zone unless `adjust` gives others."""
    sources = {sensor: str(path) for sensor, path in find_videos(folder).items()}
    settings = adjust(CameraSettings.model_validate(sources))
    return (
        settings if settings.rules else CameraSettings.model_validate(dict(settings) | WHOLE_VIEW)
    )


class Clip:
    """Opening one checks its labels, and that its videos can be opened."""

    def __init__(self, folder: Path, adjust: Adjust = unchanged) -> None:
        self.settings = clip_settings(folder, adjust)
        self._truth_file = find_mot_truth(folder)[0]
        self._truth = read_mot(self._truth_file)
        self.id_fault = labels_id_fault(self._truth)
        self._recording = Recording(self.settings.sources, self.settings.fps)
        self._reference = next(iter(self.settings.sources))

    @property
    def duration_s(self) -> float | None:
        return self._recording.duration_s

    def matches(self) -> Iterator[tuple[int, Match]]:
        """The analysed moments, each with its number in the reference video."""
        frames, number = self._recording.frames(), 0
        for match in match_all(frames, self.settings.sources, self.settings.fps):
            frame = match.frames.get(self._reference)
            if frame and frame.number > number:
                number = frame.number
                yield number, match
        if self._recording.damage:
            raise InputError("; ".join(self._recording.damage))
        # The frames after the last analysed one span less than a period.
        most_frames = number + self._recording.fps / self.settings.fps + 1
        if (last := max(self._truth, default=0)) > most_frames:
            video = self.settings.sources[self._reference].url
            raise InputError(f"{self._truth_file} lists frame {last}, after the end of {video}")

    def labelled(self, number: int, match: Match) -> LabelledPair:
        """MOT boxes take in the whole person, so they are cut to the picture."""
        pair = match.pair()
        assert pair
        width, height = size_wh = getattr(pair, self._reference).source_size_wh
        if not (truth := self._truth.get(number)):
            return LabelledPair(pair, size_wh, Still(number, None, None))
        people = truth.people_xyxy.clip(0, size_wh * 2)
        unseen = np.any(people[:, 2:] <= people[:, :2], axis=1) & (truth.visibility > 0)
        if unseen.any():
            origin = truth.origins[unseen.argmax()]
            raise InputError(f"{origin}: the box has no area in the picture ({width}×{height})")
        labels = Still(number, None, None, people, truth.ignored_xyxy)
        return LabelledPair(pair, size_wh, labels, truth)
