"""Video files and folders of pictures."""

import heapq
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import av

from detectors.picture import Picture
from models.datasets import DatasetError, list_images, read_image
from models.datasets.files import natural_order
from service.cameras.frames import Converter, Frame, prepare_decoder, shrunk
from service.config.site import Sensor, SourceSettings
from service.errors import InputError

# FFmpeg will draw any text file as video.
_TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}
# Headers round their durations, so a file may fall this short and still be whole.
SHORTFALL_S = 0.5
# A longer step between frames, or one backwards, is a jump in the timestamps.
LONGEST_STEP_S = 3600.0


class VideoFile:
    """A video. Once it has been read, `damage` says what was wrong with it, if anything."""

    def __init__(self, sensor: Sensor, path: Path, threads: int) -> None:
        self._sensor, self._path, self._threads = sensor, path, threads
        self.damage: str | None = None
        self._packets = 0
        if not path.exists():
            raise InputError(f"{path} does not exist")
        if not path.stat().st_size:
            raise InputError(f"{path} is empty")
        with self._open() as container:
            streams = container.streams.video
            decoder = streams[0].codec_context if streams else None
            if decoder is None or decoder.name in _TEXT_CODECS:
                raise InputError(f"{path} is not a video")
            stream = streams[0]
            self.fps = float(stream.guessed_rate or stream.average_rate or 25)
            self.duration_s = _declared_duration_s(container)
        if next(self.frames(), None) is None:
            raise InputError(f"{path} holds no frame: it is truncated, or is not a video")

    def _open(self) -> av.container.InputContainer:
        try:
            return av.open(str(self._path.absolute()), metadata_errors="replace")
        except OSError as error:
            raise InputError(f"cannot read {self._path}: {error.strerror}") from None
        except av.FFmpegError:
            with self._path.open("rb") as file:
                is_mp4 = file.read(8)[4:] == b"ftyp"
            cause = "is truncated: its MP4 index is missing" if is_mp4 else "is not a video"
            raise InputError(f"{self._path} {cause}") from None

    def frames(self) -> Iterator[Frame]:
        """Every frame that can be decoded, timed from the first."""
        converter, time_s, stamp_s = Converter(self._sensor), -1 / self.fps, None
        self.damage = None
        with self._open() as container:
            for number, frame in enumerate(self._decode(container), 1):
                step_s = 0.0 if stamp_s is None or frame.time is None else frame.time - stamp_s
                time_s += step_s if 0 < step_s < LONGEST_STEP_S else 1 / self.fps
                stamp_s = frame.time
                yield Frame(self._sensor, time_s, number, partial(converter.picture, frame))
            listed = container.streams.video[0].frames
        end_s = time_s + 1 / self.fps
        allowed_s = 0.5 / self.fps if listed else SHORTFALL_S
        all_read = 0 < listed <= self._packets
        if self.duration_s and not all_read and end_s < self.duration_s - allowed_s:
            self.damage = f"{self._path} is truncated at {end_s:.1f} s of {self.duration_s:.1f} s"

    def _decode(self, container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
        stream = container.streams.video[0]
        prepare_decoder(stream, self._threads)
        self._packets = 0
        try:
            for packet in container.demux(stream):
                self._packets += packet.size > 0
                try:
                    yield from packet.decode()
                except av.FFmpegError:
                    self.damage = f"{self._path} is damaged: some frames could not be decoded"
        except av.FFmpegError:
            self.damage = f"{self._path} is damaged, and could not be read to its end"


def _declared_duration_s(container: av.container.InputContainer) -> float | None:
    stream = container.streams.video[0]
    if stream.frames and stream.average_rate:
        return float(stream.frames / stream.average_rate)
    if tag := re.fullmatch(
        r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", "")
    ):  # Matroska
        ends_s = int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3])
        return ends_s - float((stream.start_time or 0) * (stream.time_base or 0))
    # The container's duration is that of its longest stream, which may be the sound.
    alone = len(container.streams) == 1
    return container.duration / av.time_base if container.duration and alone else None


class ImageFolder:
    """Pictures taken `fps` times a second, in the order that `slots` gives their names."""

    def __init__(self, sensor: Sensor, files: list[Path], slots: list[str], fps: float) -> None:
        self._sensor, self._slots, self.fps = sensor, slots, fps
        self._files = {path.stem: path for path in files}
        self.duration_s = len(slots) / fps
        self.damage: str | None = None

    def frames(self) -> Iterator[Frame]:
        for index, stem in enumerate(self._slots):
            if path := self._files.get(stem):
                yield Frame(self._sensor, index / self.fps, index + 1, partial(self._read, path))

    def _read(self, path: Path) -> Picture | None:
        try:
            return shrunk(read_image(path, colour=self._sensor == "rgb"))
        except DatasetError as error:
            self.damage = str(error)
            return None


class Recording:
    """One camera's files, on one clock. Folders that share file names are paired by them."""

    def __init__(
        self, sources: Mapping[Sensor, SourceSettings], fps: float, threads: int = 1
    ) -> None:
        paths = {sensor: Path(source.url) for sensor, source in sources.items()}
        folders = {sensor: list_images(path) for sensor, path in paths.items() if path.is_dir()}
        names = [{path.stem for path in files} for files in folders.values()]
        shared = set.union(*names) if len(names) == 2 and set.intersection(*names) else None
        self._parts: list[VideoFile | ImageFolder] = []
        for sensor, path in paths.items():
            if sensor not in folders:
                self._parts.append(VideoFile(sensor, path, threads))
            elif files := folders[sensor]:
                slots = sorted(shared or {file.stem for file in files}, key=natural_order)
                self._parts.append(ImageFolder(sensor, files, slots, sources[sensor].fps or fps))
            else:
                raise InputError(f"{path} holds no pictures")

    @property
    def fps(self) -> float:
        """The frame rate of the reference stream."""
        return self._parts[0].fps

    @property
    def duration_s(self) -> float | None:
        return max(part.duration_s or 0 for part in self._parts) or None

    @property
    def damage(self) -> list[str]:
        return [part.damage for part in self._parts if part.damage]

    def frames(self) -> Iterator[Frame]:
        return heapq.merge(*(part.frames() for part in self._parts), key=lambda f: f.time_s)
