"""Scores detectors on labelled stills, with each choice of sensors."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from detectors.boxes import Detections
from detectors.detector import DEFAULT_THRESHOLD, Detector
from detectors.view import ViewMapper
from models.datasets import Still, read_pair
from models.evaluation.matching import match
from models.evaluation.metrics import measure
from models.evaluation.mistakes import worst_mistakes
from service.evaluation.exhibits import exhibit
from service.evaluation.modes import MODE_SENSORS, Mode, only
from service.evaluation.report import OnProgress, Row

Results = list[tuple[Still, Detections]]
# What each detector, by name, found with each choice of sensors.
Searches = Mapping[tuple[str, Mode], Results]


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
        view = ViewMapper().map(read_pair(still))
        for mode in modes:
            if all(getattr(view, sensor) for sensor in MODE_SENSORS[mode]):
                for name, detector in detectors.items():
                    searches[name, mode].append((still, detector.search(only(view, mode))))
    in_order = [(name, mode) for mode in MODE_SENSORS for name in detectors]
    return {key: searches[key] for key in in_order if key in searches}


def score_stills(detector: str, mode: Mode | None, results: Results) -> Row:
    """The figures and the worst errors. With no mode, errors are shown in every sensor."""
    outcomes, exhibits = match(results), []
    for mistake in worst_mistakes(outcomes, DEFAULT_THRESHOLD):
        still = results[mistake.picture][0]
        path = still.rgb or still.thermal
        view = only(ViewMapper().map(read_pair(still)), mode or "both") if path else None
        name = path.stem if path else f"image {still.image_id}"
        exhibits.append(exhibit(mistake, name, view, still.people_xyxy))
    figures = measure(outcomes, DEFAULT_THRESHOLD)
    return Row(detector=detector, sensors=mode, figures=figures, mistakes=exhibits)
