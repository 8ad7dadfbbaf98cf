"""Scores detectors on labelled stills, with each choice of sensors."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from detectors.boxes import Detections
from detectors.detector import DEFAULT_THRESHOLD, Detector
from detectors.view import FramePair, View, ViewMapper
from models.datasets import Still
from models.evaluation.matching import match
from models.evaluation.metrics import measure
from models.evaluation.mistakes import worst_mistakes
from service.evaluation.exhibits import exhibit
from service.evaluation.report import MODE_SENSORS, Mode, OnProgress, Row
from service.stills import read_pair

Results = list[tuple[Still, Detections]]
# What each detector, by name, found with each choice of sensors.
Searches = Mapping[tuple[str, Mode], Results]


def view_with(pair: FramePair, mode: Mode) -> View:
    """Some of a pair's sensors, in the whole pair's coordinates, which are those of its labels."""
    view = ViewMapper().map(pair)
    return replace(
        view,
        rgb=None if mode == "thermal" else view.rgb,
        thermal=None if mode == "rgb" else view.thermal,
    )


def search_stills(
    stills: Sequence[Still],
    detectors: Mapping[str, Detector],
    modes: Collection[Mode],
    on_progress: OnProgress,
) -> Searches:
    """Search each still in those of the modes for which it has pictures."""
    searches: dict[tuple[str, Mode], Results] = defaultdict(list)
    for done, still in enumerate(stills):
        on_progress("Detecting", done, len(stills))
        pair = read_pair(still)
        for mode in modes:
            if all(getattr(pair, sensor) for sensor in MODE_SENSORS[mode]):
                view = view_with(pair, mode)
                for name, detector in detectors.items():
                    searches[name, mode].append((still, detector.search(view)))
    in_order = [(name, mode) for mode in MODE_SENSORS for name in detectors]
    return {key: searches[key] for key in in_order if key in searches}


def score_stills(detector: str, mode: Mode | None, results: Results) -> Row:
    """The figures and the worst errors. With no mode, errors are shown in every sensor."""
    outcomes, exhibits = match(results), []
    for mistake in worst_mistakes(outcomes, DEFAULT_THRESHOLD):
        still = results[mistake.picture][0]
        path = still.rgb or still.thermal
        view = view_with(read_pair(still), mode or "both") if path else None
        name = path.stem if path else f"image {still.image_id}"
        exhibits.append(exhibit(mistake, name, view, still.people_xyxy))
    figures = measure(outcomes, DEFAULT_THRESHOLD)
    return Row(detector=detector, sensors=mode, figures=figures, mistakes=exhibits)
