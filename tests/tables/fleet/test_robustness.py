"""Whatever arrives, a step does not fail; and whatever comes and goes, the state levels off."""

import random

import orjson
import pytest

from streams import hub
from streams.times import DAY_S, HOUR_S
from streams.topics import DEAD_LETTERS
from tables.fleet import entries
from tables.fleet.queries import counts, current, events, pairs
from tests.support.fleet import (
    FleetTimeline,
    cluster_event,
    managed_cluster,
    policy,
    replicated_event,
    root_event,
    status,
)

VALID = [
    (hub.HEARTBEAT, []),
    (hub.HUB_INFO, {"consoleURL": "https://example.com", "clusterId": "id"}),
    (
        hub.MANAGED_CLUSTERS,
        [managed_cluster("a", env="prod"), managed_cluster("b", available=None)],
    ),
    (hub.MANAGED_CLUSTERS, {"update": [managed_cluster("a")], "delete": [{"name": "b"}]}),
    (hub.POLICY_SPECS, [policy(severities=["high"], standards="NIST")]),
    (hub.POLICY_SPECS, {"resync": [policy("p2")], "resync_metadata": [{"id": "p2"}]}),
    (hub.COMPLIANCE_BASE, [status("p1", ok="a", bad="b"), status("p2", pending="a")]),
    (hub.COMPLIANCE_OVERLAY, [status(bad="a")]),
    (hub.COMPLIANCE_OVERLAY, [status(ok="ab")]),
    (hub.ROOT_POLICY_EVENTS, [root_event(0)]),
    (hub.REPLICATED_POLICY_EVENTS, [replicated_event(0), replicated_event(1, "b")]),
    (hub.CLUSTER_EVENTS, [cluster_event(0, "Importing", "a"), cluster_event(5, "Detaching", "b")]),
    (hub.CLUSTER_EVENTS, cluster_event(9, "WaitForImporting", "b")),
]
TIMES = ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "2026-01-01T00:00:00"]
ODD = [
    None,
    True,
    -1,
    2**64 - 1,
    1e308,
    "",
    "\0",
    "x" * 5000,
    [],
    [[]],
    [None],
    {},
    {"a": {}},
    *TIMES,
]
VERSIONS = ["0.0", "1.1", "2.1", "3.9", "9" * 20 + "." + "9" * 20, "", "1", "-1.0"]


def mutated(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.1:
        return chance.choice(ODD)
    copy = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.15:
        del copy[key]
    else:
        copy[key] = mutated(value[key], chance)
    return copy


@pytest.mark.parametrize("seed", range(8))
def test_a_mutated_message_gives_a_result_or_a_dead_letter(seed):
    """The timeline itself fails the test if a step does."""
    chance, fleet = random.Random(seed), FleetTimeline(hub_retention_seconds=30 * DAY_S)
    for second in range(0, 8000, 20):
        event_type, valid = chance.choice(VALID)
        data = orjson.dumps(mutated(valid, chance) if chance.random() < 0.7 else valid)
        if chance.random() < 0.05:
            data = data[: chance.randrange(len(data))] + chance.choice([b"", b"\xff"])
        names = [name for name in (hub.VERSION, hub.DEPENDENCY_VERSION) if chance.random() < 0.3]
        extensions = {name: chance.choice(VERSIONS) for name in names}
        fleet.wait_until(second)
        before = fleet.stored()
        letters = fleet.post(second, event_type, data, **extensions).on(DEAD_LETTERS)
        if any(not letter.get("entry") for letter in letters):
            assert fleet.stored() == before

    for query in (current.clusters, current.policies, pairs.pair_histories, events.events):
        list(query(fleet.state))
    counted = sum(each.non_compliant for each in counts.counts(fleet.state, "cluster"))
    assert counted == sum(len(each.non_compliant) for each in current.policies(fleet.state))
    assert fleet.outputs.refusals
    fleet.wait_until(70 * DAY_S)
    assert len(fleet.state) == 0


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"null", "Expected `array`, got `null`"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[" + b"0," * entries.MAX_ENTRIES + b"0]", "it has 200001 entries; the limit is 200000"),
        (b"[" + b"0," * (entries.MAX_COMMAS + 1) + b"0]", "more than 5000000 values"),
        (b'["' + b"x" * entries.MAX_ENTRY_BYTES + b'"]', "the limit is 2097152"),
    ],
    ids=["null", "nesting", "count", "values", "size"],
)
def test_a_base_that_is_missing_or_past_a_limit_deletes_nothing(data, reason):
    fleet = FleetTimeline()
    fleet.base(0, "0.1", status(ok="a"))
    (refusal,) = fleet.post(10, hub.COMPLIANCE_BASE, data, extversion="1.2").refusals
    assert reason in refusal
    assert fleet.matrix() == {"p1": {"a": "compliant"}}


def test_a_flood_of_bad_entries_shares_a_dead_letter_and_costs_no_good_one():
    fleet = FleetTimeline()
    *letters, last = fleet.delta(0, *range(1003), status(ok="a")).on(DEAD_LETTERS)
    assert (len(letters), last["original"]) == (1000, "[1000,1001,1002]")
    assert fleet.matrix() == {"p1": {"a": "compliant"}}


def test_state_levels_off_under_churn_of_clusters_policies_and_hubs():
    fleet = FleetTimeline(
        history_days=3,
        hub_retention_seconds=2 * DAY_S,
        unlisted_retention_seconds=2 * DAY_S,
        detached_retention_seconds=DAY_S,
    )
    sizes = {}
    for turn in range(100, 164):
        second, name = turn * 6 * HOUR_S, f"n{turn}"
        for source in ("lasting", f"passing-{turn}"):
            sent = {"source": source, "id": str(turn)}
            fleet.specs(second, [policy(name)], **sent)
            fleet.inventory(second, [managed_cluster(name, available="False")], **sent)
            fleet.cluster_events(second, cluster_event(second, "Importing", f"x{name}"), **sent)
            fleet.base(second, f"{turn}.{turn}", status(name, ok=[name]), **sent)
            fleet.overlay(second, f"{turn}.1", f"1.{turn}", status(name, bad=[name]), **sent)
            fleet.replicated_events(second, replicated_event(second, name, policy_id=name), **sent)
            fleet.root_events(second, root_event(second, name, policy_id=name), **sent)
            fleet.post(second, hub.POLICY_SPECS, b"[", extsize="9", extoffset="1", **sent)
        stored = fleet.stored()
        sizes[turn] = (len(stored), sum(map(len, stored.values())))
    (keys, size), (later_keys, later_size) = sizes[131], sizes[163]
    assert later_keys <= keys * 1.02
    assert later_size <= size * 1.02
