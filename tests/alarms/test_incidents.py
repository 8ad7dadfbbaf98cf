import pytest

from alarms.incidents import Incidents, Occupied
from alarms.rules import Concern, Finding
from tests.builders import standing, track

RAILS = Concern("intrusion", "rails", "high")


def history(*stays, duration_s=30, incidents=None, gap=(0, 0)):
    """Changes as (whole second, people or "ended"), for stays of (track id, x, from, until)."""
    incidents, changes = incidents or Incidents(), []
    for time_s in (n / 10 for n in range(duration_s * 10) if not gap[0] <= n / 10 < gap[1]):
        present = [
            track(id, standing(x, 400)) for id, x, start, end in stays if start <= time_s < end
        ]
        for change in incidents.update([Finding(RAILS, t, "") for t in present], time_s):
            changes.append(
                (int(time_s), change.people if isinstance(change, Occupied) else "ended")
            )
    return changes


@pytest.mark.parametrize(
    ("stays", "changes"),
    [
        pytest.param([(1, 99, 2, 12.5)], [(2, 1), (18, "ended")], id="one stay"),
        pytest.param([(1, 99, 2, 5), (2, 140, 8, 30)], [(2, 1)], id="a broken track"),
        pytest.param([(1, 99, n, n + 0.3) for n in range(30)], [(0, 1)], id="along the edge"),
        pytest.param([(1, 99, 2, 30), (2, 400, 9, 30)], [(2, 1), (9, 2)], id="a second person"),
        pytest.param([(1, 99, 2, 30), (2, 400, 9, 9.2)], [(2, 1)], id="a fleeting second box"),
        pytest.param([(1, 50, 2, 5), (2, 600, 6, 30)], [(2, 1), (6, 1)], id="one out, another in"),
        pytest.param(
            [(1, 99, 2, 3.5), (2, 99, 20, 30)], [(2, 1), (9, "ended"), (20, 1)], id="two visits"
        ),
    ],
)
def test_one_occupation_is_one_incident(stays, changes):
    assert history(*stays) == changes


def test_an_incident_goes_on_across_a_restart_and_a_further_person_still_counts():
    resumed = Incidents({RAILS.key: 1}, watched_s=-20)
    assert history((1, 99, 1, 30), (2, 500, 10, 30), incidents=resumed) == [(10, 2)]


def test_someone_found_after_a_long_outage_alarms_afresh():
    resumed = Incidents({RAILS.key: 1}, watched_s=-3600)
    assert history((1, 99, 1, 30), incidents=resumed) == [(0, "ended"), (1, 1)]


def test_a_short_loss_of_pictures_does_not_split_an_incident():
    assert history((1, 99, 2, 10), (2, 400, 20.5, 30), gap=(10, 20)) == [(2, 1)]
