"""A cluster's life, as its events tell it."""

import random
from itertools import permutations

import pytest

from streams import hub
from streams.times import DAY_S
from streams.topics import CLUSTERS
from tables.fleet.lifecycle import MAX_TIMELINE
from tests.support.fleet import FleetTimeline, cluster_event, managed_cluster
from tests.support.timeline import stamp

# The id changes twice, and three events share a second.
IMPORT = [
    cluster_event(6, "WaitForImporting", cluster_id="first"),
    cluster_event(7, "Importing", cluster_id="first"),
    cluster_event(7, "Importing", cluster_id="second", serial=1),
    cluster_event(7, "Available", cluster_id="second"),
    cluster_event(68, "Imported", cluster_id="third"),
]
TWO_LIVES = [
    cluster_event(0, "SuccessfulCreate"),
    *IMPORT,
    cluster_event(90, "AvailableUnknown"),
    cluster_event(100, "Detaching", cluster_id="third"),
    cluster_event(101, "Detaching", cluster_id="third"),
    cluster_event(120, "WaitForImporting", cluster_id="fourth"),
    cluster_event(130, "Importing", cluster_id="fourth"),
    cluster_event(135, "Retrying"),
    cluster_event(150, "Imported", cluster_id="fifth"),
]


def after(*events):
    fleet = FleetTimeline()
    for event in events:
        fleet.post(200, hub.CLUSTER_EVENTS, event, sendmode="single")
    return fleet


def test_an_import_takes_62_seconds_and_is_one_cluster_despite_three_ids_in_any_order():
    for events in permutations(IMPORT):
        (cluster,) = after(*events).outputs.latest(CLUSTERS).values()
        assert (cluster["phase"], cluster["importSeconds"], cluster["id"]) == (
            "Imported",
            62,
            "third",
        )


def test_stages_say_how_long_each_phase_took():
    assert after(*IMPORT).cluster()["stages"] == [
        {"phase": "WaitForImporting", "start": stamp(6), "seconds": 1},
        {"phase": "Importing", "start": stamp(7), "seconds": 0},
        {"phase": "Available", "start": stamp(7), "seconds": 61},
        {"phase": "Imported", "start": stamp(68)},
    ]


@pytest.mark.parametrize("seed", range(60))
def test_the_same_events_end_the_same_in_any_order_batched_or_repeated(seed):
    chance = random.Random(seed)
    events = [event for event in TWO_LIVES if chance.random() < 0.8]
    listings = [(chance.choice([80, 160]), [managed_cluster()])] * chance.randrange(2)

    def ending(batches):
        fleet = FleetTimeline()
        for batch in batches:
            if isinstance(batch, tuple):
                fleet.inventory(*batch)
            else:
                fleet.cluster_events(200, *batch)
        return fleet.cluster()

    shuffled = events + chance.choices(events, k=4)
    chance.shuffle(shuffled)
    size = chance.randint(1, 4)
    batches = [shuffled[start : start + size] for start in range(0, len(shuffled), size)] + listings
    chance.shuffle(batches)
    assert ending(batches) == ending([events, *listings])


def test_the_phase_never_goes_back_and_stages_may_be_skipped():
    events = [(0, "Completed"), (10, "Available"), (20, "Importing"), (30, "Imported")]
    fleet = after(*(cluster_event(*each) for each in [*events, (40, "Available")]))
    phases = [cluster["phase"] for cluster in fleet.outputs.on(CLUSTERS)]
    assert phases == ["Provisioning", "Available", "Available", "Imported", "Imported"]
    assert fleet.cluster()["importSeconds"] == 20


def test_an_import_whose_start_was_not_seen_has_no_duration():
    assert "importSeconds" not in after(cluster_event(68, "Imported")).cluster()


def test_detaching_means_detached_and_a_later_import_begins_a_new_life():
    assert after(*TWO_LIVES[:8]).cluster()["phase"] == "Detached"
    cluster = after(*TWO_LIVES).cluster()
    assert (cluster["phase"], cluster["importSeconds"], cluster["id"]) == ("Imported", 30, "fifth")
    assert [entry["time"] for entry in cluster["timeline"]] == list(
        map(stamp, (120, 130, 135, 150))
    )


def test_an_unknown_reason_is_kept_and_begins_no_life():
    cluster = after(cluster_event(0, "Detaching"), cluster_event(5, "Odd")).cluster()
    assert cluster["phase"] == "Detached"
    assert cluster["timeline"][-1] == {"time": stamp(5), "reason": "Odd", "message": "Odd at 5"}


def test_a_repeated_event_publishes_nothing():
    assert after(*IMPORT).cluster_events(210, *IMPORT) == []


def test_a_full_timeline_keeps_the_import_and_the_newest_events():
    noise = [cluster_event(second, "AvailableUnknown") for second in range(100, 200)]
    cluster = after(*IMPORT, *noise).cluster()
    assert len(cluster["timeline"]) == MAX_TIMELINE
    assert (cluster["timeline"][-1]["time"], cluster["importSeconds"]) == (stamp(199), 62)


def test_a_detached_cluster_is_deleted_after_seven_days():
    fleet = after(cluster_event(200, "Detaching"))
    assert fleet.wait_until(199 + 7 * DAY_S).on(CLUSTERS) == []
    assert fleet.wait_until(200 + 7 * DAY_S).on(CLUSTERS)[0]["deleted"]
    assert fleet.wait_until(200 + 8 * DAY_S).tombstones(CLUSTERS) == ["hub1/c1"]


def test_a_new_life_is_not_deleted_with_the_old():
    fleet = after(*TWO_LIVES)
    assert fleet.wait_until(20 * DAY_S).on(CLUSTERS) == []


@pytest.mark.parametrize(
    "fault",
    [
        {"createdAt": "2036-01-01T00:00:00Z"},
        {"createdAt": "0001-01-01T00:00:00Z"},
        {"clusterName": "a\0b"},
    ],
)
def test_a_bad_event_costs_only_itself(fault):
    fleet = FleetTimeline()
    published = fleet.cluster_events(100, cluster_event(90, "Detaching") | fault, *IMPORT)
    assert len(published.refusals) == 1
    assert fleet.cluster()["phase"] == "Imported"
