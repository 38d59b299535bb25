"""The lists and counts that views read."""

from functools import partial

import msgspec
import pytest

from streams.errors import BadInput
from streams.times import DAY_S
from streams.topics import CLUSTERS, COMPLIANCE
from tables.fleet.queries import counts, current, pairs
from tests.support.fleet import FleetTimeline, managed_cluster, policy, status


def filled(*hubs):
    fleet = FleetTimeline()
    for name in hubs:
        specs = [
            policy("p1", standards="NIST, PCI", categories="AC"),
            policy("p2", controls="AC-6"),
        ]
        fleet.specs(DAY_S - 10, specs, source=name)
        fleet.inventory(
            DAY_S - 10, [managed_cluster("a", env="prod"), managed_cluster("b")], source=name
        )
        fleet.delta(DAY_S - 10, status("p1", ok="a", bad="b"), status("p2", bad="a"), source=name)
    fleet.wait_until(DAY_S)
    return fleet


def test_lists_are_shaped_as_the_outputs():
    fleet = filled("hub1")
    clusters, policies = fleet.outputs.latest(CLUSTERS), fleet.outputs.latest(COMPLIANCE)
    assert msgspec.to_builtins(list(current.clusters(fleet.state))) == list(clusters.values())
    assert msgspec.to_builtins(list(current.policies(fleet.state))) == [
        each | {"changes": []} for each in policies.values()
    ]


def test_one_item_is_found_by_its_name():
    table = filled("hub1", "hub10").state
    assert [each.key for each in current.clusters(table, hub="hub1", name="b")] == [("hub1", "b")]
    assert [each.hub for each in current.policies(table, policy_id="p2")] == ["hub1", "hub10"]


@pytest.mark.parametrize(
    "query",
    [
        current.hubs,
        current.clusters,
        current.policies,
        current.findings,
        pairs.pair_histories,
        *(partial(counts.counts, by=by) for by in ("hub", "cluster", "policy")),
        *(partial(counts.daily_counts, by=by) for by in ("hub", "cluster", "policy")),
    ],
)
def test_a_query_is_in_key_order_and_resumes_after_any_key(query):
    table = filled("hub1", "hub10", "hub2").state
    items = list(query(table))
    assert len(items) >= 3
    assert [item.key for item in items] == sorted({item.key for item in items})
    for index, item in enumerate(items):
        assert list(query(table, after=item.key)) == items[index + 1 :]


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("hub", [("hub1", 1, 2), ("hub2", 1, 2)]),
        ("cluster", [("a", 1, 1), ("b", 0, 1)] * 2),
        ("standard", [("", 0, 2), ("NIST", 2, 2), ("PCI", 2, 2)]),
        ("category", [("", 0, 2), ("AC", 2, 2)]),
        ("control", [("", 2, 2), ("AC-6", 0, 2)]),
        ("label:env", [("", 0, 2), ("prod", 2, 2)]),
    ],
)
def test_counts_add_up_across_partitions_now_and_by_day(by, expected):
    tables = [filled(name).state for name in ("hub2", "hub1")]
    now = counts.merge(part for table in tables for part in counts.counts(table, by))
    daily = counts.merge(
        part for table in tables for part in counts.daily_counts(table, by, days=1)
    )
    for groups in (now, daily):
        assert [(each.group, each.compliant, each.non_compliant) for each in groups] == expected


@pytest.mark.parametrize("by", ["colour", "label:"])
def test_an_unknown_grouping_is_refused(by):
    with pytest.raises(BadInput, match="must be one of hub, cluster"):
        list(counts.counts(filled("hub1").state, by))
