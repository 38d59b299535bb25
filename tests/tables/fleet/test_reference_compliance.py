"""The API reference's delta and full list, and the setting that forces a dialect."""

from streams import hub
from tests.support.fleet import FleetTimeline, status

OK, BAD = "compliant", "nonCompliant"


def test_a_delta_merges_its_pairs_and_removes_nothing():
    fleet = FleetTimeline()
    fleet.delta(0, status("p1", ok="a", unknown="b"), status("p2", bad="a"))
    fleet.delta(10, status("p1", ok="", bad="bc"))
    assert fleet.matrix() == {"p1": {"a": OK, "b": BAD, "c": BAD}, "p2": {"a": BAD}}


def test_a_full_list_replaces_the_clusters_of_each_listed_policy():
    fleet = FleetTimeline()
    fleet.delta(0, status("p1", ok="ab"), status("p2", bad="a"))
    fleet.full(10, {"policyId": "p1", "compliantClusters": [], "pendingClusters": ["c"]})
    assert fleet.matrix() == {"p1": {"c": "pending"}, "p2": {"a": BAD}}


def test_one_object_is_a_list_of_one():
    fleet = FleetTimeline()
    fleet.post(0, hub.COMPLIANCE_BASE, status(ok="a"))
    assert fleet.matrix() == {"p1": {"a": OK}}


def test_the_setting_reads_versioned_messages_as_delta_and_full_list():
    fleet = FleetTimeline(dialect="reference")
    fleet.base(0, "0.1", status("p1", ok="a"))
    fleet.base(10, "1.2", status("p2", ok="a"))
    fleet.overlay(20, "0.1", "9.9", status("p2", bad="b"))
    assert fleet.matrix() == {"p1": {"a": OK}, "p2": {"b": BAD}}


def test_the_setting_reads_unversioned_messages_as_base_and_overlay():
    fleet = FleetTimeline(dialect="agent")
    fleet.delta(0, status("p1", ok="a"))
    fleet.delta(10, status("p2", bad="ab"))
    fleet.full(20, status("p2", ok="", bad="b"))
    assert fleet.matrix() == {"p2": {"a": OK, "b": BAD}}
