"""Policy specs: what they add to a policy, and when they delete it."""

import pytest

from streams.times import DAY_S
from streams.topics import COMPLIANCE
from tests.support.fleet import FleetTimeline, policy, status


def two_policies():
    fleet = FleetTimeline()
    fleet.specs(0, [policy("p1", "limits"), policy("p2", "quotas")])
    fleet.base(0, "0.1", status("p1", ok="a"), status("p2", bad="a"))
    return fleet


@pytest.mark.parametrize("spec_first", [True, False])
def test_a_spec_describes_its_policy_before_or_after_the_status(spec_first):
    fleet = FleetTimeline()
    spec = policy(severities=["low", "High", 3], standards="NIST, PCI,,NIST", controls="CM-2")
    sends = [lambda: fleet.specs(0, [spec]), lambda: fleet.delta(0, status(ok="a"))]
    for send in sends if spec_first else reversed(sends):
        send()
    latest = fleet.outputs.latest(COMPLIANCE)["hub1/p1"]
    del latest["changes"]
    assert latest == {
        "hub": "hub1",
        "policyId": "p1",
        "name": "limits",
        "namespace": "policies",
        "remediation": "inform",
        "severity": "high",
        "disabled": False,
        "standards": ["NIST", "PCI"],
        "categories": [],
        "controls": ["CM-2"],
        "compliant": ["a"],
        "nonCompliant": [],
        "pending": [],
        "unknown": [],
    }


def test_an_unchanged_spec_publishes_nothing():
    assert two_policies().specs(10, {"resync": [policy("p1", "limits")]}) == []


@pytest.mark.parametrize(
    "data",
    [
        [policy("p1", "limits")],
        {"delete": [{"id": "p2"}]},
        {"delete": [{"ns": "policies", "name": "quotas"}]},
        {"resync_metadata": [{"id": "p1", "ns": "policies", "name": "limits"}]},
    ],
)
def test_a_policy_no_longer_listed_is_deleted_with_its_pairs(data):
    fleet = two_policies()
    (deleted,) = fleet.specs(10, data).on(COMPLIANCE)
    assert (deleted["name"], deleted["deleted"], deleted["nonCompliant"]) == ("quotas", True, [])
    assert deleted["changes"] == [{"cluster": "a", "from": "nonCompliant"}]
    assert fleet.wait_until(10 + DAY_S).tombstones(COMPLIANCE) == ["hub1/p2"]


def test_an_empty_full_list_deletes_every_specified_policy_and_no_other():
    fleet = two_policies()
    fleet.delta(5, status("p3", ok="a"))
    fleet.specs(10, {"resync_metadata": []})
    assert list(fleet.matrix()) == ["p3"]


@pytest.mark.parametrize(
    "data",
    [
        [policy("p1", "limits"), {"metadata": {"name": "quotas"}}],
        {"resync_metadata": [{"id": "p1"}, {}]},
        {"not": "a policy"},
    ],
)
def test_a_list_with_a_refused_entry_deletes_nothing(data):
    fleet = two_policies()
    assert len(fleet.specs(10, data).refusals) == 1
    assert list(fleet.matrix()) == ["p1", "p2"]


def test_a_name_both_deleted_and_updated_was_made_again():
    fleet = two_policies()
    deleted = {"ns": "policies", "name": "quotas"}
    fleet.specs(10, {"update": [policy("p3", "quotas")], "delete": [deleted]})
    assert list(fleet.matrix()) == ["p1", "p3"]


def test_a_status_overtaken_by_the_deletion_does_not_bring_the_policy_back():
    fleet = two_policies()
    fleet.specs(10, [policy("p1", "limits")])
    assert fleet.base(9, "1.2", status("p1", ok="a"), status("p2", bad="a")) == []


def test_a_policy_brought_back_by_a_later_status_goes_with_the_next_snapshot():
    fleet = two_policies()
    fleet.specs(10, [policy("p1", "limits")])
    fleet.delta(11, status("p2", bad="a"))
    fleet.specs(20, [policy("p1", "limits")])
    assert list(fleet.matrix()) == ["p1"]


def test_a_stale_snapshot_deletes_nothing():
    fleet = FleetTimeline()
    fleet.specs(10, [policy()], extversion="2.2")
    assert fleet.specs(5, [], extversion="1.1") == []


def test_a_template_of_another_kind_states_its_severity_in_an_annotation():
    spec, fleet = policy(), FleetTimeline()
    annotations = {"policy.open-cluster-management.io/severity": "critical"}
    constraint = {"metadata": {"annotations": annotations}, "spec": {"match": {}}}
    spec["spec"]["policy-templates"] = [{"objectDefinition": constraint}]
    assert fleet.specs(0, [spec]).on(COMPLIANCE)[0]["severity"] == "critical"
