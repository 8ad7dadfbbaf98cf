"""Decides where the detector looks in each frame, within a cap on its work."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from detectors.boxes import Box, Detections
from detectors.foreground.leads import MotionLeads
from detectors.foreground.movement import BEAT_S, Movement
from detectors.ground import GroundLearner
from detectors.layer import thumbnail_cells
from detectors.regions import Region, add_region, cost_px, sweep_scale, sweep_tiles, whole_view
from detectors.sweep import Sweep
from detectors.tracking.stillness import STILL_SPEED
from detectors.tracking.tracker import START_SCORE
from detectors.tracking.tracks import Expectation, size_of
from detectors.view import View

# Network pixels for one frame, apart from the sweep: about twenty people apart from each other.
WORK_CAP_PX = 90_000
# Someone still, on whom nothing moves, is checked this seldom. Others are checked on every beat.
STILL_RECHECK_S = 0.9
# Checked in every frame: a new candidate, unless it scores too low to be confirmed soon; a runner,
# in body sizes a second; and a small walker, who is worth a point of HOTA on the thermal clips.
URGENT_SCORE, URGENT_SPEED, SMALL_PX = 0.42, 1.0, 48
# After this long a lost person's place is too uncertain to search; motion will find them.
SEARCHED_FOR_S = 1.3
# Extra margins, in person sizes. A track's place is well known; a cut box may be part of someone.
TRACK_SLACK, CANDIDATE_SLACK, CUT_SLACK = -0.1, 0.12, 0.35
# A candidate is seen from further back, where a pair of legs turns out to be a whole person, and
# then from nearer. A person shows at every scale, and a lamp at few. The least size keeps
# those scales apart for the smallest.
CANDIDATE_ZOOMS, LEAST_CANDIDATE_PX = (1.4, 0.75, 1.0), 28
# A lost track drifts from its prediction; a candidate, with no velocity yet, may walk anywhere.
SLACK_PER_MISSED_S, CANDIDATE_SLACK_PER_S = 0.3, 0.8
MOST_CUT = 3
# A cut box further inside a whole one than this is the same person, and needs no second look.
SEEN_WHOLE_SHARE = 0.5


@dataclass(frozen=True)
class Plan:
    """Where to look, and the places among the expected people of those who are not looked for."""

    regions: list[Region]
    unsought: Collection[int] = ()


class Attention:
    """For views of one size. `is_armed` says whether a normalised box touches an armed zone."""

    def __init__(self, view: View, ground: GroundLearner, is_armed: Callable[[Box], bool]) -> None:
        self.size_wh = view.size_wh
        self._motion = MotionLeads(view.size_wh, ground, is_armed)
        self._sweep = Sweep(view.size_wh, view.time_s)
        self._levels = whole_view(view.size_wh, sweep_scale(view.size_wh))
        self._full_sweep_px = cost_px(sweep_tiles(view.size_wh))
        self._cut: list[Box] = []

    def plan(self, view: View, expected: Sequence[Expectation], movement: Movement) -> Plan:
        """Never more work than one full sweep, which is what a travelling camera always gets."""
        if not movement.travelling:
            plan = self._choose(view, expected, movement)
            if cost_px(plan.regions) <= self._full_sweep_px:
                return plan
        return Plan(self._levels + self._close_ups(expected))

    def follow_up(self, whole: Detections, cut: Detections) -> None:
        """Next time, look again at whoever was cut by a region's edge and not seen whole."""
        self._cut = []
        if len(cut):
            cut = cut[cut.scores >= START_SCORE].outside(whole.boxes_xyxy, SEEN_WHOLE_SHARE)
            self._cut = cut.boxes_xyxy[:MOST_CUT].tolist()

    def _choose(self, view: View, expected: Sequence[Expectation], movement: Movement) -> Plan:
        """Motion in armed zones, then tracks, then the rest; and the sweep, outside the cap."""
        chosen: list[Region] = []
        rest: list[Region] = []
        swept: list[Region] = []
        if movement.on_the_beat:
            tracked = [e.box_xyxy for e in expected if e.missed_s < SEARCHED_FOR_S]
            chosen, rest = self._motion.regions(movement.masks, tracked, view.time_s)
            people = [e for e in expected if e.confirmed and not e.missed_s]
            swept = self._sweep.due(view, people, movement.dulled_share)
        due = [index for index, e in enumerate(expected) if self._is_due(e, movement)]
        due.sort(key=lambda index: -expected[index].unseen_s)
        sought = {index for index in due if _add(chosen, self._region_for(expected[index]))}
        if chosen or movement.on_the_beat:
            cut = [Region.around(box, size_of(box), self.size_wh, CUT_SLACK) for box in self._cut]
            for region in cut + rest:
                _add(chosen, region)
        return Plan(chosen + swept, set(range(len(expected))) - sought)

    def _close_ups(self, expected: Sequence[Expectation]) -> list[Region]:
        """Whole levels cost less than their tiles, and the rest is spent on the smallest people."""
        close_ups: list[Region] = []
        spare_px = self._full_sweep_px - cost_px(self._levels)
        for person in sorted(expected, key=lambda e: (e.missed_s, size_of(e.box_xyxy))):
            region = self._region_for(person)
            if self._levels[0].touches(person.box_xyxy) and region.cost_px <= spare_px:
                spare_px -= add_region(close_ups, region)
        return close_ups

    def _is_due(self, person: Expectation, movement: Movement) -> bool:
        if not movement.on_the_beat:
            if person.confirmed:
                is_small = size_of(person.box_xyxy) < SMALL_PX
                least_speed = STILL_SPEED if is_small else URGENT_SPEED
                return person.speed > least_speed and not person.missed_s
            return not person.settled and person.score >= URGENT_SCORE
        if person.missed_s:
            return person.missed_s < SEARCHED_FOR_S
        if not person.settled or person.speed > STILL_SPEED or person.unseen_s > STILL_RECHECK_S:
            return True
        cells = thumbnail_cells(person.box_xyxy, self.size_wh)
        return any(mask[cells].any() for mask in movement.masks.values())

    def _region_for(self, person: Expectation) -> Region:
        box = person.box_xyxy
        if person.settled:
            slack = TRACK_SLACK + SLACK_PER_MISSED_S * person.missed_s
            return Region.around(box, size_of(box), self.size_wh, slack)
        slack = CANDIDATE_SLACK + CANDIDATE_SLACK_PER_S * max(person.unseen_s - BEAT_S, 0)
        return Region.around(
            box,
            max(size_of(box), LEAST_CANDIDATE_PX)
            * CANDIDATE_ZOOMS[(person.hits - 1) % len(CANDIDATE_ZOOMS)],
            self.size_wh,
            slack,
        )


def _add(regions: list[Region], region: Region) -> bool:
    """Add a region unless the cap has been reached; only the last one added can overshoot it."""
    if cost_px(regions) >= WORK_CAP_PX:
        return False
    add_region(regions, region)
    return True
