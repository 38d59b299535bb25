"""Policy and cluster events: kept once, for the recent past."""

import pytest

from streams import hub
from streams.times import DAY_S, HOUR_S
from tables.fleet import events as rules
from tables.fleet.queries.events import events
from tests.support.fleet import (
    FleetTimeline,
    cluster_event,
    policy,
    replicated_event,
    root_event,
    status,
)
from tests.support.timeline import START_S


def listed(fleet, **filters):
    return [each.time.timestamp() - START_S for each in events(fleet.state, **filters)]


def test_an_event_is_listed_with_its_policys_name_and_changes_no_state():
    fleet = FleetTimeline()
    fleet.specs(0, [policy()])
    fleet.delta(0, status(ok="a"))
    assert fleet.replicated_events(10, replicated_event(10)) == []
    (event,) = events(fleet.state)
    assert (event.kind, event.policy_name, event.cluster) == ("replicatedPolicy", "limits", "a")
    assert (event.compliance, event.message) == ("nonCompliant", "NonCompliant; no quota")


def test_each_is_kept_once_and_a_higher_count_is_another():
    fleet = FleetTimeline()
    for second in (10, 20):
        fleet.replicated_events(second, replicated_event(1), replicated_event(1))
        fleet.root_events(second, root_event(2), root_event(2) | {"count": 2})
        fleet.cluster_events(second, cluster_event(3, "Importing"))
    assert listed(fleet) == [3, 2, 2, 1]


@pytest.mark.parametrize(
    ("suffix", "event", "kind"),
    [
        ("event.localreplicatedpolicy.update", replicated_event(0), "replicatedPolicy"),
        ("event.localpolicy.propagate", root_event(0), "rootPolicy"),
        ("managedcluster.import", cluster_event(0, "Importing"), "cluster"),
    ],
)
def test_older_type_names_and_single_objects_are_read(suffix, event, kind):
    fleet = FleetTimeline()
    fleet.post(0, hub.TYPE_PREFIX + suffix, event)
    assert [each.kind for each in events(fleet.state)] == [kind]


def test_versions_never_filter_events():
    fleet = FleetTimeline()
    fleet.replicated_events(20, replicated_event(20), extversion="9.9")
    fleet.replicated_events(10, replicated_event(10), extversion="1.1")
    assert listed(fleet) == [20, 10]


def test_events_are_filtered_by_hub_policy_and_cluster():
    fleet = FleetTimeline()
    fleet.replicated_events(9, replicated_event(1, "a"), replicated_event(2, "b", policy_id="p2"))
    fleet.root_events(9, root_event(3, "a"), root_event(4, message="Policy was disabled"))
    fleet.cluster_events(9, cluster_event(5, "Imported", "a"))
    fleet.replicated_events(9, replicated_event(6, "a"), source="hub2")
    assert listed(fleet) == [6, 5, 4, 3, 2, 1]
    assert listed(fleet, hub="hub1", cluster="a") == [5, 3, 1]
    assert listed(fleet, policy_id="p1") == [6, 4, 3, 1]
    assert listed(fleet, policy_id="p1", cluster="b") == []


@pytest.mark.parametrize("filters", [{}, {"cluster": "a"}])
def test_paging_resumes_after_any_event(filters):
    fleet = FleetTimeline()
    for source in ("hub1", "hub2"):
        for name in ("p1", "p2"):
            batch = [replicated_event(t, c, policy_id=name) for t in (1, 2) for c in "ab"]
            fleet.replicated_events(5, *batch, source=source)
    everything = list(events(fleet.state, **filters))
    assert len(everything) == (8 if filters else 16)
    for index, event in enumerate(everything):
        assert list(events(fleet.state, after=event.key, **filters)) == everything[index + 1 :]


def test_events_go_after_a_day_and_a_resync_does_not_bring_them_back():
    fleet = FleetTimeline()
    fleet.replicated_events(0, replicated_event(0))
    fleet.wait_until(DAY_S - 1)
    assert listed(fleet) == [0]
    fleet.replicated_events(DAY_S + HOUR_S, replicated_event(0))
    assert listed(fleet) == []


def test_a_resync_of_more_events_than_a_pair_remembers_repeats_none():
    fleet, storm = FleetTimeline(), list(map(replicated_event, range(rules.SPARE_MARKS + 50)))
    fleet.replicated_events(1000, *storm)
    fleet.replicated_events(2000, *storm)
    assert len(listed(fleet)) == len(storm)
