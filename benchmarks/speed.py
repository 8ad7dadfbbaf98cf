"""CPU time for each analysed frame or pair, on one thread, beside the accuracy of the same run.

The methods take turns, and each figure is the median of the rounds. The network of Frigate's
method has random weights, so the boxes that it follows are Duskwatch's own tracks of that stream.

Usage: python -m benchmarks.speed DATA [TABLE or CLIP ...] [--rounds N] [--keep FOLDER]
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import clips
from benchmarks.peers import Peers, decode_ms
from benchmarks.reporting import command_line, print_table
from models.datasets import read_mot
from models.datasets.mot import Identified
from models.datasets.mot_results import read_tracks
from models.evaluation.overlaps import overlaps_of
from models.evaluation.tracking import count_tracks, measure_tracks
from service.config.site import SENSORS
from service.evaluation.clips import clip_settings
from service.evaluation.tables import percent
from service.replay import replay
from service.weights import load_detector
from tests.overlays import rain, snow
from tests.watching import Metered


@dataclass(frozen=True)
class Recipe:
    """`make` is given the path of `source` within the data, and the folder to write to."""

    source: str
    make: Callable[[Path, Path], None] = clips.re_encode


PETS, CAMEL = "video/pets-s2l1", "video/camel-08"
TABLES = {
    "people": {
        name: Recipe(f"video/{name}")
        for name in ("m3svd-smoke", "m3svd-pier", "m3svd-stairs", "camel-08", "pets-s2l1")
    },
    "untuned": {
        name: Recipe(f"foreground/{name}/input.mp4", clips.untuned)
        for name in ("pedestrians", "office", "fall", "highway")
    },
    "empty": {
        "empty-pair": Recipe("video/m3svd-pier", partial(clips.empty_side, frames=range(240))),
        "empty-colour": Recipe(
            "foreground/pedestrians/input.mp4", partial(clips.empty_stretch, frames=range(425, 520))
        ),
        "empty-thermal": Recipe(
            "video/camel-01", partial(clips.empty_side, frames=range(240, 420))
        ),
        "camel-10": Recipe("video/camel-10"),
    },
    "large": {
        f"pets-{height}p": Recipe(PETS, partial(clips.enlarged, height_px=height))
        for height in (360, 1080, 2160)
    },
    "busy": {
        "clear-colour": Recipe(PETS, partial(clips.in_weather, overlay=iter)),
        "rain-colour": Recipe(PETS, partial(clips.in_weather, overlay=rain)),
        "snow-colour": Recipe(PETS, partial(clips.in_weather, overlay=snow)),
        "shake-colour": Recipe(PETS, clips.in_wind),
        "rain-thermal": Recipe(CAMEL, partial(clips.in_weather, overlay=rain)),
        "snow-thermal": Recipe(CAMEL, partial(clips.in_weather, overlay=snow)),
        "crowd-colour": Recipe("", partial(clips.crowded, sensor="rgb")),
    },
}
AGAINST_PEERS = ("people", "untuned")
PEER_HEADINGS = [
    "YOLO26n, ms",
    "Frigate's, ms",
    "Its crops",
    "Times less than YOLO26n",
    "Than Frigate's",
]
FLOOR_HEADINGS = [
    "Times decoding",
    "Beyond decoding, ms",
    "Mean work, sweeps",
    "Most",
    "Most after the first frame",
]
RESULT_HEADINGS = ["HOTA", "Tracks", "Boxes", "Alarms"]


class Bench:
    def __init__(self, data: Path, scratch: Path, kept: Path, rounds: int) -> None:
        self._data, self._scratch, self._kept, self._rounds = data, scratch, kept, rounds
        self._peers = cache(partial(Peers, scratch))

    def print_table(self, title: str, recipes: Mapping[str, Recipe]) -> None:
        against_peers = title in AGAINST_PEERS
        compared = PEER_HEADINGS if against_peers else FLOOR_HEADINGS
        print_table(
            [title.capitalize(), "Decoding, ms", "Duskwatch, ms", *compared, *RESULT_HEADINGS],
            (self._row(self._prepared(*item), against_peers) for item in recipes.items()),
        )

    def _prepared(self, name: str, recipe: Recipe) -> Path:
        clip = self._kept / name
        if not clip.exists():
            with TemporaryDirectory(dir=self._kept) as unfinished:
                (folder := Path(unfinished, name)).mkdir()
                recipe.make(self._data / recipe.source, folder)
                folder.rename(clip)
        return clip

    def _row(self, clip: Path, against_peers: bool) -> list[object]:
        videos, out = sorted(clip.glob("*.mp4")), self._scratch / "out"
        followed = {video: self._tracks_alone(video) for video in videos if against_peers}
        rounds = []
        for _ in range(self._rounds):
            floor_ms, peers = sum(map(decode_ms, videos)), self._time_peers(followed)
            detector = Metered(load_detector())
            summary = replay(clip.name, clip_settings(clip), detector, out)
            rounds.append([floor_ms, summary.cpu_ms_per_frame, *peers])
        floor_ms, own_ms, *peers = np.median(rounds, axis=0)
        if against_peers:
            yolo_ms, frigate_ms, crops = floor_ms + peers[0], *peers[1:]
            figures = yolo_ms, frigate_ms, crops, yolo_ms / own_ms, frigate_ms / own_ms
            compared = [f"{figure:.1f}" for figure in figures]
        else:
            sweeps = detector.sweeps
            work = sweeps.sum() / summary.frames, sweeps.max(), sweeps[1:].max()
            compared = [f"{figure:.2f}" for figure in (own_ms / floor_ms, own_ms - floor_ms, *work)]
        results = *_accuracy(clip, read_tracks(out / "tracks.txt")), summary.alarms
        return [clip.name, f"{floor_ms:.2f}", f"{own_ms:.2f}", *compared, *results]

    def _tracks_alone(self, video: Path) -> dict[int, Identified]:
        """What Duskwatch follows in one stream without the other's help."""
        others = {sensor: None for sensor in SENSORS if sensor != video.stem}
        settings, out = clip_settings(video.parent).model_copy(update=others), self._scratch / "one"
        replay(video.stem, settings, load_detector(), out)
        return read_tracks(out / "tracks.txt")

    def _time_peers(self, followed: Mapping[Path, Mapping[int, Identified]]) -> list[float]:
        """Over all streams: YOLO's time beyond decoding, Frigate's whole time, and its crops."""
        streams = [
            (self._peers().yolo_ms(video), *self._peers().frigate(video, tracks))
            for video, tracks in followed.items()
        ]
        return [sum(figures) for figures in zip(*streams, strict=True)]


def _accuracy(clip: Path, tracks: Mapping[int, Identified]) -> tuple[str, int, int]:
    """HOTA if the clip is labelled, and the numbers of tracks and of boxes."""
    truth = read_mot(clip / "gt.txt") if (clip / "gt.txt").exists() else {}
    overlaps = overlaps_of(truth, tracks)
    hota = measure_tracks([count_tracks(overlaps)]).hota
    return percent(hota), len(overlaps.tracks), overlaps.tracks.total()


def main() -> None:
    names = [*TABLES, *(name for recipes in TABLES.values() for name in recipes)]
    parser = command_line(__doc__, names)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which clips are kept between runs")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        (kept := given.keep or Path(scratch)).mkdir(parents=True, exist_ok=True)
        bench = Bench(given.data, Path(scratch), kept, given.rounds)
        for title, recipes in TABLES.items():
            if chosen := {n: r for n, r in recipes.items() if {title, n} & {*given.names}}:
                bench.print_table(title, chosen)


if __name__ == "__main__":
    main()
