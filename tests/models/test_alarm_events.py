import numpy as np
import pytest

from alarms.incidents import HOLD_S
from alarms.rules import IntrusionRule
from alarms.zones import Zone
from models.evaluation.events import LabelledIncidents, Span, join_alarms, measure_alarms
from tests.builders import VIEW, standing

STRIP = Zone("strip", [(0.5, 0), (0.55, 0), (0.55, 1), (0.5, 1)])
INSIDE, LEFT, RIGHT = standing(330, 300), standing(300, 300), standing(370, 300)


def events_of(boxes_at, duration_s, with_ids=True):
    labelled = LabelledIncidents([IntrusionRule(STRIP)])
    for time_s in np.arange(0, duration_s, 0.5).tolist():
        boxes = np.reshape(boxes_at(time_s), (-1, 4))
        labelled.add(boxes, list(range(len(boxes))) if with_ids else None, time_s, VIEW)
    return labelled.log.spans


def spans(*times_s, zone="rails"):
    return [Span(zone, *own) for own in times_s]


def counts(figures):
    return figures.found, figures.missed, figures.late, figures.false


@pytest.mark.parametrize(("away_s", "starts_s"), [(HOLD_S - 1, [2]), (HOLD_S + 1, [2, HOLD_S + 5])])
def test_a_short_absence_does_not_end_an_event(away_s, starts_s):
    events = events_of(lambda t: [LEFT if t < 2 or 4 <= t < 4 + away_s else INSIDE], 20)
    assert [event.start_s for event in events] == starts_s


def test_people_who_share_a_zone_make_one_event():
    assert len(events_of(lambda t: [INSIDE, standing(340, 100)][: 1 + (t > 3)], 8)) == 1


@pytest.mark.parametrize(("with_ids", "starts_s"), [(True, [2]), (False, [])])
def test_a_stride_over_the_zone_is_an_event_if_ids_show_it(with_ids, starts_s):
    events = events_of(lambda t: [LEFT if t < 2 else RIGHT], 4, with_ids)
    assert [event.start_s for event in events] == starts_s


@pytest.mark.parametrize(
    ("alarms", "expected"),
    [
        (spans((100.5, 140)), (1, 0, 0, 0)),
        (spans((110, 140)), (1, 0, 0, 0)),
        (spans((110.1, 140)), (0, 1, 1, 1)),
        (spans((99, 140)), (1, 0, 0, 0)),
        (spans((20, 140)), (0, 1, 0, 1)),
        (spans((101, 110), (120, 140)), (1, 0, 0, 1)),
        (spans((150, 160)), (0, 1, 0, 1)),
        (spans((101, 140), zone="gate"), (0, 1, 0, 1)),
        ([], (0, 1, 0, 0)),
    ],
    ids=["prompt", "at 10 s", "late", "early", "stuck", "repeated", "after", "elsewhere", "none"],
)
def test_alarms_are_scored_as_in_i_lids(alarms, expected):
    figures = measure_alarms(alarms, spans((100, 140)), [], 1800)
    assert (figures.events, counts(figures)) == (1, expected)
    assert figures.false_per_hour == 2 * figures.false


def test_an_alarm_on_an_ignored_person_is_not_false_and_hides_no_miss():
    figures = measure_alarms(spans((1, 90)), spans((30, 50), (100, 120)), spans((0, 90)), 200)
    assert (figures.events, counts(figures)) == (1, (0, 1, 0, 0))


def test_clips_are_joined_by_their_counts_and_their_hours():
    busy = measure_alarms(spans((1, 30), (75, 90)), spans((0, 30), (60, 90), (200, 230)), [], 900)
    empty = measure_alarms(spans((5, 12)), [], [], 2700)
    both = join_alarms([busy, empty])
    assert (both.events, counts(both), both.false_per_hour) == (3, (1, 2, 1, 2), 2)
    assert (both.delays_s, both.late_delays_s) == ([1], [15])
