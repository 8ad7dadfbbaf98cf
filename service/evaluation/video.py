"""Scores the ladder on labelled clips, each alone and all together."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from detectors.detector import Detector
from detectors.view import ViewMapper
from models.evaluation.matching import Outcomes, match
from models.evaluation.metrics import measure
from models.evaluation.mistakes import worst_mistakes
from service.evaluation.clips import Clip
from service.evaluation.exhibits import exhibit
from service.evaluation.ladder import Ladder, Step
from service.evaluation.modes import Mode, only
from service.evaluation.report import OnProgress, Row
from service.evaluation.stills import Results

# The other steps make much the same errors as one of these.
STEPS_WITH_MISTAKES = (Step.DETECTOR, Step.LIVE)


@dataclass(frozen=True)
class Rung:
    """How one step of the ladder did on one clip."""

    detector: str
    mode: Mode
    step: Step
    outcomes: Outcomes


def climb_clip(
    clip: Clip, detectors: Mapping[str, Detector], modes: Collection[Mode], on_progress: OnProgress
) -> list[Rung]:
    ladders = {(n, m): Ladder(clip.settings, detectors[n]) for m, n in product(modes, detectors)}
    results: dict[tuple[str, Mode, Step], Results] = defaultdict(list)
    for number, moment in clip.matches():
        on_progress("Replaying", moment.time_s, clip.duration_s)
        frame = clip.labelled(number, moment)
        for (name, mode), ladder in ladders.items():
            steps = ladder.climb(only(frame.pair, mode), frame.size_wh)
            for step, found in steps.items():
                results[name, mode, step].append((frame.labels, found))
    return [Rung(*key, match(own)) for key, own in results.items()]


def clip_rows(clip: Clip, rungs: Sequence[Rung]) -> list[Row]:
    """The figures, and the worst errors, for whose frames the clip is read again."""
    mistakes = [
        worst_mistakes(r.outcomes, r.step.threshold) if r.step in STEPS_WITH_MISTAKES else []
        for r in rungs
    ]
    wanted = {mistake.picture for own in mistakes for mistake in own}
    frames = {
        at: clip.labelled(*moment) for at, moment in enumerate(clip.matches()) if at in wanted
    }
    rows = [_row([rung]) for rung in rungs]
    for row, rung, own in zip(rows, rungs, mistakes, strict=True):
        for mistake in own:
            frame = frames[mistake.picture]
            view = ViewMapper().map(only(frame.pair, rung.mode))
            view, name = (
                replace(view, source_size_wh=frame.size_wh),
                f"frame {frame.labels.image_id}",
            )
            row.mistakes.append(exhibit(mistake, name, view, frame.labels.people_xyxy))
    return rows


def combined_rows(climbs: Sequence[Sequence[Rung]]) -> list[Row]:
    """Every clip's frames as one set; modes are kept apart only if a clip was tried in several."""
    by_mode = any(len({rung.mode for rung in rungs}) > 1 for rungs in climbs)
    groups = defaultdict(list)
    for rung in (rung for rungs in climbs for rung in rungs):
        groups[rung.detector, rung.step, by_mode and rung.mode].append(rung)
    return [_row(rungs) for rungs in groups.values()]


def _row(rungs: Sequence[Rung]) -> Row:
    first, outcomes = rungs[0], Outcomes.join([rung.outcomes for rung in rungs])
    return Row(
        detector=first.detector,
        sensors=first.mode if all(rung.mode == first.mode for rung in rungs) else None,
        step=first.step.value,
        figures=measure(outcomes, first.step.threshold),
    )
