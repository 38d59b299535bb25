"""What a hub's list of ManagedClusters adds to its clusters."""

import pytest

from streams import hub
from streams.topics import CLUSTERS
from tests.support.fleet import FleetTimeline, cluster_event, managed_cluster


def two_clusters():
    fleet = FleetTimeline()
    fleet.inventory(0, [managed_cluster("c1"), managed_cluster("c2")])
    return fleet


@pytest.mark.parametrize("suffix", ["managedcluster", "spec.managedcluster"])
@pytest.mark.parametrize("wrap", [lambda each: [each], lambda each: {"update": [each]}, dict])
def test_a_joined_cluster_with_no_events_is_imported(suffix, wrap):
    published = FleetTimeline().post(0, hub.TYPE_PREFIX + suffix, wrap(managed_cluster(env="prod")))
    assert published.on(CLUSTERS) == [
        {
            "hub": "hub1",
            "name": "c1",
            "id": "id-c1",
            "phase": "Imported",
            "available": True,
            "stages": [],
            "timeline": [],
            "labels": {"env": "prod"},
            "kubernetesVersion": "v1.33.1",
            "capacity": {"cpu": "8", "pods": "110"},
            "allocatable": {"cpu": "7500m"},
            "claims": {"id.k8s.io": "id-c1"},
        }
    ]


def test_a_cluster_that_has_not_joined_has_no_phase_and_goes_by_its_uid():
    fleet = FleetTimeline()
    fleet.inventory(0, [{"metadata": {"name": "c1", "uid": "u1"}}])
    assert fleet.cluster()["id"] == "u1"
    assert not {"phase", "available", "capacity"} & set(fleet.cluster())


def test_late_import_events_do_not_take_a_joined_cluster_back():
    fleet = two_clusters()
    fleet.cluster_events(5, cluster_event(-60, "Importing", cluster_id="earlier"))
    assert (fleet.cluster()["phase"], fleet.cluster()["id"]) == ("Imported", "id-c1")


def test_a_snapshot_publishes_only_what_changed():
    published = two_clusters().inventory(10, [managed_cluster("c1"), managed_cluster("c2", a="b")])
    assert list(published.latest(CLUSTERS)) == ["hub1/c2"]


@pytest.mark.parametrize(
    "data",
    [
        [managed_cluster("c1")],
        {"delete": [{"name": "c2"}]},
        {"delete": [{"id": "id-c2"}]},
        {"resync_metadata": [{"id": "id-c1", "name": "c1"}]},
    ],
)
def test_a_cluster_no_longer_listed_is_detached(data):
    (cluster,) = two_clusters().inventory(10, data).on(CLUSTERS)
    assert (cluster["name"], cluster["phase"], cluster.get("available")) == ("c2", "Detached", None)


def test_a_cluster_that_was_never_listed_is_not_detached_by_a_snapshot():
    fleet = FleetTimeline()
    fleet.cluster_events(0, cluster_event(0, "Importing"))
    assert fleet.inventory(10, []) == []


def test_a_snapshot_with_a_refused_entry_detaches_nothing():
    published = two_clusters().inventory(10, [managed_cluster("c1"), {"metadata": {}}])
    assert published.refusals == ["entry 1: Object missing required field `name` - at `$.metadata`"]
    assert published.on(CLUSTERS) == []


def test_a_detaching_cluster_that_is_still_listed_stays_detached():
    fleet = two_clusters()
    fleet.cluster_events(10, cluster_event(10, "Detaching"))
    fleet.inventory(15, {"update": [managed_cluster(terminating="yes")]})
    assert fleet.cluster()["phase"] == "Detached"


def test_an_earlier_lifes_listing_does_not_make_the_new_one_imported():
    fleet = two_clusters()
    fleet.cluster_events(20, cluster_event(10, "Detaching"), cluster_event(20, "Importing"))
    assert (fleet.cluster()["phase"], fleet.cluster().get("available")) == ("Importing", None)
    fleet.inventory(30, {"update": [managed_cluster()]})
    assert (fleet.cluster()["phase"], fleet.cluster()["available"]) == ("Imported", True)


def test_a_cluster_listed_again_begins_a_new_life():
    fleet = two_clusters()
    fleet.cluster_events(5, cluster_event(5, "Detaching"))
    fleet.inventory(10, [])
    fleet.inventory(20, [managed_cluster()])
    assert (fleet.cluster()["phase"], fleet.cluster()["timeline"]) == ("Imported", [])


def test_a_new_object_begins_a_new_life_though_the_removal_was_missed():
    fleet = two_clusters()
    fleet.cluster_events(5, cluster_event(5, "Detaching"))
    fleet.inventory(20, {"update": [managed_cluster(created=15)]})
    assert fleet.cluster()["phase"] == "Imported"


def test_a_cluster_deleted_and_made_again_in_one_bundle_keeps_its_new_events():
    fleet = two_clusters()
    fleet.cluster_events(12, cluster_event(8, "Detaching"), cluster_event(11, "WaitForImporting"))
    again = managed_cluster(created=11, joined=None, available=None)
    fleet.inventory(14, {"update": [again], "delete": [{"name": "c1"}]})
    assert fleet.cluster()["phase"] == "WaitForImporting"


@pytest.mark.parametrize("listed_first", [True, False])
def test_a_new_object_begins_a_new_life_though_no_end_of_the_old_was_heard(listed_first):
    fleet = two_clusters()
    fleet.cluster_events(10, cluster_event(0, "Importing"), cluster_event(10, "Imported"))
    again = managed_cluster(created=100, joined=None, available="Unknown")
    again["metadata"]["uid"] = "another"
    news = [
        (hub.MANAGED_CLUSTERS, {"update": [again]}),
        (hub.CLUSTER_EVENTS, [cluster_event(100, "WaitForImporting")]),
    ]
    for message in news if listed_first else reversed(news):
        fleet.post(101, *message)
    assert fleet.cluster()["phase"] == "WaitForImporting"
    assert fleet.findings("ClusterUnavailable") == []
    fleet.cluster_events(140, cluster_event(140, "Imported"))
    assert fleet.cluster()["importSeconds"] == 40
