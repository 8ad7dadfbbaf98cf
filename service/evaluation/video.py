"""Scores labelled clips, each alone and all together."""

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
from service.evaluation.live import LiveScore, LiveTrial, tracking_row
from service.evaluation.modes import Mode, only, shared_mode
from service.evaluation.report import OnProgress, Row, Section, quietly
from service.evaluation.stills import Results

COMBINED = "All clips"
# The other steps make much the same errors as one of these.
STEPS_WITH_MISTAKES = (Step.DETECTOR, Step.LIVE)


@dataclass(frozen=True)
class Rung:
    """How one step of the ladder did on one clip."""

    detector: str
    mode: Mode
    step: Step
    outcomes: Outcomes


@dataclass(frozen=True)
class ClipScores:
    live: list[LiveScore]
    rungs: list[Rung]


def replay_clip(
    clip: Clip,
    detectors: Mapping[str, Detector],
    modes: Collection[Mode],
    ladder: bool,
    on_progress: OnProgress = quietly,
) -> ClipScores:
    """Read the clip once, for every detector and mode. The ladder is most of the work."""
    trials = {(n, m): LiveTrial(clip, n, detectors[n], m) for m, n in product(modes, detectors)}
    ladders = {
        (name, mode): Ladder(clip.settings, detectors[name], trial.pipeline)
        for (name, mode), trial in trials.items()
        if ladder
    }
    results: dict[tuple[str, Mode, Step], Results] = defaultdict(list)
    for number, moment in clip.matches():
        on_progress("Replaying", moment.time_s, clip.duration_s)
        frame = clip.labelled(number, moment)
        live = {key: trial.step(frame) for key, trial in trials.items()}
        for (name, mode), own in ladders.items():
            steps = own.climb(only(frame.pair, mode), live[name, mode], frame.size_wh)
            for step, found in steps.items():
                results[name, mode, step].append((frame.labels, found))
    rungs = [Rung(*key, match(own)) for key, own in results.items()]
    return ClipScores([trial.score() for trial in trials.values()], rungs)


def clip_section(name: str, clip: Clip, scores: ClipScores) -> Section:
    no_ids = f"Tracks are not scored, since the labels have no ids: {clip.id_fault}."
    return Section(
        name=name,
        rows=_ladder_rows(clip, scores.rungs) if scores.rungs else [],
        tracking=[tracking_row([score]) for score in scores.live],
        notes=[no_ids] if clip.id_fault else [],
    )


def combined_section(clips: Sequence[ClipScores]) -> Section:
    """Every clip's frames as one set; modes are kept apart only if a clip was tried in several."""
    by_mode = any(len({score.mode for score in clip.live}) > 1 for clip in clips)
    steps, live = defaultdict(list), defaultdict(list)
    for clip in clips:
        for rung in clip.rungs:
            steps[rung.detector, rung.step, by_mode and rung.mode].append(rung)
        for score in clip.live:
            live[score.detector, by_mode and score.mode].append(score)
    with_ids = sum(clip.live[0].tracks is not None for clip in clips)
    some = f"Tracks are scored on the clips whose labels have ids: {with_ids} of {len(clips)}."
    return Section(
        name=COMBINED,
        rows=[_row(rungs) for rungs in steps.values()],
        tracking=[tracking_row(scores) for scores in live.values()],
        notes=[some] if with_ids < len(clips) else [],
    )


def _ladder_rows(clip: Clip, rungs: Sequence[Rung]) -> list[Row]:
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


def _row(rungs: Sequence[Rung]) -> Row:
    first, outcomes = rungs[0], Outcomes.join([rung.outcomes for rung in rungs])
    return Row(
        detector=first.detector,
        sensors=shared_mode(rung.mode for rung in rungs),
        step=first.step.value,
        figures=measure(outcomes, first.step.threshold),
    )
