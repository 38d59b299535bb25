"""`ClusterUnavailable` and `ImportStuck`."""

import pytest

from streams.times import HOUR_S
from streams.topics import FINDINGS
from tests.support.fleet import FleetTimeline, cluster_event, managed_cluster
from tests.support.timeline import stamp


def importing(**settings):
    fleet = FleetTimeline(**settings)
    fleet.cluster_events(0, cluster_event(0, "WaitForImporting"))
    return fleet


@pytest.mark.parametrize("condition", ["False", "Unknown", None])
def test_an_imported_cluster_is_unavailable_until_its_condition_is_true(condition):
    fleet = FleetTimeline()
    fleet.inventory(0, [managed_cluster()])
    fleet.inventory(10, [managed_cluster(available=condition)])
    fleet.inventory(20, [managed_cluster(available=condition, relabelled="yes")])
    fleet.inventory(30, [managed_cluster()])
    assert fleet.life_of("ClusterUnavailable") == [("firing", stamp(10)), ("resolved", stamp(30))]
    finding = fleet.findings("ClusterUnavailable")[0]
    assert (finding["severity"], finding["hub"], finding["cluster"]) == ("HIGH", "hub1", "c1")


def test_detaching_resolves_unavailability():
    fleet = FleetTimeline()
    fleet.inventory(0, [managed_cluster(available="Unknown")])
    fleet.cluster_events(10, cluster_event(10, "Detaching"))
    assert fleet.life_of("ClusterUnavailable") == [("firing", stamp(0)), ("resolved", stamp(10))]


def test_a_cluster_that_is_still_joining_is_not_unavailable():
    fleet = importing()
    fleet.inventory(5, [managed_cluster(joined=None, available="Unknown")])
    fleet.inventory(10, [managed_cluster(available=None)])
    assert fleet.outputs.on(FINDINGS) == []


@pytest.mark.parametrize(("condition", "life"), [("True", []), ("False", [("firing", stamp(61))])])
def test_a_listing_from_before_the_import_ended_says_nothing_of_availability(condition, life):
    fleet = importing()
    fleet.inventory(5, [managed_cluster(joined=None, available="Unknown")])
    fleet.cluster_events(60, cluster_event(60, "Imported"))
    fleet.inventory(61, [managed_cluster(available=condition)])
    assert fleet.life_of("ClusterUnavailable") == life


def test_an_import_is_stuck_fifteen_minutes_after_it_last_advanced():
    fleet = importing()
    fleet.cluster_events(100, cluster_event(100, "Importing"))
    fleet.beat_until(500)
    fleet.cluster_events(500, cluster_event(500, "Importing"))
    fleet.beat_until(3000)
    fleet.cluster_events(3000, cluster_event(3000, "Imported"))
    fleet.beat_until(5000)
    assert fleet.life_of("ImportStuck") == [("firing", stamp(1000)), ("resolved", stamp(3000))]
    message = fleet.findings("ImportStuck")[0]["message"]
    assert message == f"It has been in Importing since {stamp(100)}. Importing at 500"


@pytest.mark.parametrize("reason", ["Importing", "Detaching"])
def test_any_advance_resolves_a_stuck_import(reason):
    fleet = importing(import_stuck_seconds=120)
    fleet.beat_until(150)
    fleet.cluster_events(150, cluster_event(150, reason))
    assert fleet.life_of("ImportStuck") == [("firing", stamp(120)), ("resolved", stamp(150))]


def test_provisioning_may_take_long():
    fleet = FleetTimeline()
    fleet.cluster_events(0, cluster_event(0, "SuccessfulCreate"))
    assert fleet.beat_until(3600) == []


def test_a_cluster_that_joined_is_not_stuck_though_its_last_event_was_lost():
    fleet = importing()
    fleet.inventory(60, [managed_cluster()])
    assert fleet.beat_until(3600) == []


@pytest.mark.parametrize("down_until", [898, 7200])
def test_downtime_raises_nothing_though_a_heartbeat_comes_before_the_news(down_until):
    fleet = importing()
    fleet.beat(down_until, wait=False)
    fleet.beat(down_until + 3, wait=False)
    fleet.cluster_events(down_until + 5, cluster_event(62, "Imported"))
    fleet.beat_until(9000)
    assert fleet.outputs.on(FINDINGS) == []


def test_an_import_that_really_stuck_during_downtime_is_found_a_minute_later():
    fleet = importing()
    fleet.beat(7200, wait=False)
    fleet.beat_until(7500)
    assert fleet.life_of("ImportStuck") == [("firing", stamp(7260))]


def test_old_events_sent_one_by_one_raise_nothing():
    fleet = FleetTimeline()
    fleet.beat_until(5000)
    fleet.cluster_events(5000, cluster_event(0, "WaitForImporting"))
    fleet.cluster_events(5001, cluster_event(1, "Importing"))
    fleet.cluster_events(5002, cluster_event(62, "Imported"))
    assert fleet.outputs.on(FINDINGS) == []


def test_a_silent_hubs_import_is_judged_only_after_it_returns():
    fleet = importing()
    fleet.beat(3000)
    fleet.beat_until(3600)
    assert fleet.life_of("ImportStuck") == [("firing", stamp(3060))]


def test_an_import_is_not_judged_while_its_hub_is_silent():
    fleet = importing()
    fleet.beat_until(540)
    fleet.wait_until(3000)
    fleet.end()
    assert [each["reason"] for each in fleet.outputs.on(FINDINGS)] == ["HubSilent"]


def test_a_hub_that_beats_rarely_has_its_import_judged_on_time():
    fleet = importing()
    for second in (240, 480, 720, 960):
        fleet.beat(second)
    assert fleet.life_of("ImportStuck") == [("firing", stamp(900))]


@pytest.mark.parametrize(("last", "life"), [(899, []), (900, [("firing", stamp(900))])])
def test_a_recordings_end_is_the_last_word_on_an_overdue_import_and_no_other(last, life):
    fleet = importing()
    fleet.beat(last)
    fleet.end()
    fleet.end()
    assert fleet.life_of("ImportStuck") == life


def test_an_import_that_is_given_up_without_a_word_is_forgotten():
    fleet = importing(unlisted_retention_seconds=HOUR_S)
    fleet.beat_until(4000)
    assert fleet.life_of("ImportStuck") == [("firing", stamp(900)), ("resolved", stamp(3600))]
    assert fleet.cluster()["deleted"]
