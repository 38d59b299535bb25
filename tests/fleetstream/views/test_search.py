"""Searches by words, counts of matches, and the lists behind the console's counts."""

import pytest

from tests.support import objects
from tests.support.fleet import managed_cluster, policy, replicated_event, status
from tests.support.history import Audited
from tests.support.timeline import stamp
from tests.support.web import example, generated_fleet, replicas, served, watched


async def names(api, route, *path, **parameters):
    found = []
    for item in await api.items(route, **parameters):
        for key in path:
            item = item[key]
        found.append(item)
    return found


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("leaky MEMORY", ["leaky"]),
        ("Insufficient cpu", ["trainer"]),
        ("payments-868f98bbf5", ["payments"]),
        ("leaky cpu", []),
        ("high team storefront checkout", ["checkout"]),
    ],
)
async def test_findings_are_found_by_the_words_of_their_rows(api, search, expected):
    found = await names(api, "findings", "resource", "name", search=search, status="firing")
    assert found == expected


@pytest.mark.parametrize(
    ("route", "search", "expected"),
    [
        ("usage/workloads", "batch/leaky", ["leaky"]),
        ("changes", "spec.replicas", ["cart", "cart"]),
        ("clusters", "unavailable", ["prod-weu-02"]),
    ],
)
async def test_other_lists_are_found_by_the_words_of_their_rows(api, route, search, expected):
    assert await names(api, route, "name", search=search) == expected


async def test_a_clusters_label_is_matched_whole_and_its_id_not_by_a_few_digits():
    fleet = Audited()
    regions = {"a-0777": "region-1", "b": "region-10", "c": "region-1"}
    listed = [managed_cluster(name, region=region, env=name) for name, region in regions.items()]
    listed[1]["status"]["clusterClaims"][0]["value"] = "5f0777aa-0000"
    fleet.inventory(0, listed)
    async with served(fleet.pipeline) as api:
        for search, expected in {
            "0777": ["a-0777"],
            "5f0777aa": ["b"],
            "region=region-1": ["a-0777", "c"],
            "region=region-1 env=c": ["c"],
            "hub1 region-10": ["b"],
        }.items():
            assert await names(api, "clusters", "name", search=search) == expected


@pytest.mark.parametrize(
    "route",
    [
        "findings?severity=HIGH",
        "findings?group=incident&order=worst",
        "clusters?search=prod",
        "clusters?order=longest",
        "changes?search=deployment",
        "sources",
        "compliance/states?state=nonCompliant,pending",
        "compliance/pairs?policy=time-sync&now=nonCompliant",
        "usage/workloads?search=shop",
    ],
)
async def test_the_total_is_that_of_all_pages_and_replicas(api, route):
    whole = await api.items(route)
    async with replicas(example().pipeline, {}, {}) as [(first, _), (second, _)]:
        page = await first.get(route, limit=1, total="true")
        later = await second.get(route, limit=1, total="true", cursor=page["next"])
        assert await first.items(route, limit=3) == whole
    assert page["total"] == later["total"] == len(whole) > 1
    assert "total" not in await api.get(route)


async def test_a_cluster_has_the_findings_of_policies_that_do_not_list_it():
    fleet, clusters = Audited(), [f"c{number:03}" for number in range(150)]
    fleet.specs(0, [policy()])
    fleet.delta(0, status(ok=["fine"], bad=clusters))
    async with served(fleet.pipeline) as api:
        assert await names(api, "findings", "reason", cluster="c149") == ["PolicyViolated"]
        assert await names(api, "findings", "reason", cluster="fine") == []
        fleet.wait_until(600)
        [silent] = await api.items("findings", cluster="fine")
    assert (silent["reason"], silent["since"], silent["startsAt"]) == (
        "HubSilent",
        stamp(0),
        stamp(300),
    )


async def test_every_violation_keeps_its_reason_and_leads_to_its_finding():
    fleet, clusters = Audited(), [f"c{number:02}" for number in range(20)]
    fleet.specs(0, [policy()])
    fleet.delta(0, status(ok=["fine"], bad=clusters))
    fleet.replicated_events(
        0, *(replicated_event(0, c, f"NonCompliant; {c} lacks it") for c in clusters)
    )
    fleet.wait_until(3 * 86_400)
    async with served(fleet.pipeline) as api:
        [finding] = await api.items("findings", reason="PolicyViolated")
        [pair] = await api.items("compliance/states", search="lacks c19")
        assert await api.items("events") == []
    assert (pair["message"], pair["messageTime"]) == ("NonCompliant; c19 lacks it", stamp(0))
    assert (pair["finding"], pair["stale"]) == (finding["fingerprint"], True)


@pytest.mark.parametrize("by", ["standard", "label:region", "hub"])
async def test_each_groups_count_is_that_of_its_list(by):
    async with served(generated_fleet(2, 30, 5).pipeline) as api:
        for group in await api.items("compliance", by=by):
            scope = {"label": f"region={group['group']}"} if ":" in by else {by: group["group"]}
            for state in ("compliant", "nonCompliant"):
                page = await api.get("compliance/states", state=state, total="true", **scope)
                assert page["total"] == group[state]


async def test_an_incident_is_listed_once_with_the_number_of_its_findings(api):
    each = await api.items("findings", status="firing", order="worst")
    leaders = await api.items("findings", status="firing", order="worst", group="incident")
    assert len(leaders) == len({one["incident"] for one in each}) < len(each)
    for leader in leaders:
        own = [one for one in each if one["incident"] == leader["incident"]]
        assert (leader["incidentFindings"], leader["severity"]) == (len(own), own[0]["severity"])


async def test_a_container_has_its_windows_beside_its_limit(api):
    [finding] = await api.items("findings", reason="OOMKilled")
    [charted, *_] = finding["context"]["metrics"]
    [container] = await api.items("usage/containers", pod=charted["pod"])
    assert (container["name"], container["memoryLimitBytes"]) == ("leaky", 48 * objects.MIB)
    peak = max(window.get("memoryMaxBytes", 0) for window in container["windows"])
    assert 0 < peak <= charted["memoryPeakBytes"]
    async with served(watched(objects.pod()).pipeline) as unmeasured:
        assert await unmeasured.items("usage/containers") == []
