"""What the lists hold, on the bundled example."""

from collections import Counter

import pytest

from streams import topics
from tests.support.web import example

STATES = ("compliant", "nonCompliant", "pending", "unknown")


def without(item, *fields):
    return {name: value for name, value in item.items() if name not in fields}


@pytest.mark.parametrize(
    ("route", "topic", "varying"),
    [
        ("hubs", topics.HUBS, "lastSeen"),
        ("clusters", topics.CLUSTERS, None),
        ("policies", topics.COMPLIANCE, "changes"),
    ],
)
async def test_a_list_holds_each_subjects_last_record(api, route, topic, varying):
    published = sorted(example().outputs.latest(topic).items())

    listed = [without(item, "stale", varying) for item in await api.items(route)]

    assert listed == [without(data, varying) for _, data in published if not data.get("deleted")]


async def test_the_findings_that_fire_are_those_that_were_published(api):
    published = example().outputs.latest(topics.FINDINGS)

    listed = await api.items("findings", status="firing")

    assert {each["fingerprint"]: each["title"] for each in listed} == {
        key: each["title"] for key, each in published.items() if each["status"] == "firing"
    }


async def test_the_worst_findings_come_first(api):
    order = ["CRITICAL", "HIGH", "WARNING", "INFO"]

    listed = await api.items("findings", order="worst", limit=4)

    ranks = [(each["status"], order.index(each["severity"])) for each in listed]
    assert ranks == sorted(ranks)
    assert len(listed) == len(await api.items("findings"))


FILTERS = [
    ("hubs", {"status": "inactive"}, lambda hub: hub["status"] == "inactive"),
    ("clusters", {"hub": "hub-europe"}, lambda c: c["hub"] == "hub-europe"),
    ("clusters", {"name": "prod-fra-04"}, lambda c: c["name"] == "prod-fra-04"),
    ("clusters", {"phase": "Importing,Detached"}, lambda c: c["phase"] != "Imported"),
    ("clusters", {"available": "false"}, lambda c: c.get("available") is False),
    ("clusters", {"stale": "true"}, lambda c: c["hub"] == "hub-stores"),
    ("clusters", {"search": "FRA-0"}, lambda c: "fra-0" in c["name"]),
    ("clusters", {"label": "cloud=Google"}, lambda c: c.get("labels", {}).get("cloud") == "Google"),
    ("policies", {"standard": "PCI DSS"}, lambda p: "PCI DSS" in p["standards"]),
    ("policies", {"state": "nonCompliant"}, lambda p: p["nonCompliant"]),
    (
        "policies",
        {"state": "nonCompliant", "cluster": "prod-use1-03"},
        lambda p: "prod-use1-03" in p["nonCompliant"],
    ),
    ("findings", {"severity": "CRITICAL"}, lambda f: f["severity"] == "CRITICAL"),
    ("findings", {"cluster": "prod-fra-04"}, lambda f: f.get("cluster") == "prod-fra-04"),
    ("findings", {"cluster": "default"}, lambda f: f.get("cluster") == "default"),
    ("findings", {"hub": "hub-stores"}, lambda f: f.get("hub") == "hub-stores"),
    ("findings", {"namespace": "batch"}, lambda f: f["resource"].get("namespace") == "batch"),
    ("events", {"kind": "cluster"}, lambda e: e["kind"] == "cluster"),
    ("events", {"cluster": "prod-fra-01"}, lambda e: e.get("cluster") == "prod-fra-01"),
    ("compliance?by=standard", {"group": "PCI DSS"}, lambda g: g["group"] == "PCI DSS"),
    (
        "compliance/history?by=cluster",
        {"group": "dev-weu-02"},
        lambda g: g["group"] == "dev-weu-02",
    ),
]


@pytest.mark.parametrize(("route", "parameters", "wanted"), FILTERS)
async def test_a_filter_keeps_exactly_what_matches(api, route, parameters, wanted):
    everything = await api.items(route, limit=1000)

    filtered = await api.items(route, **parameters, limit=2)

    assert filtered == list(filter(wanted, everything))
    assert 0 < len(filtered) < len(everything)


async def test_counts_the_matrix_and_the_summary_agree_with_the_policies(api):
    pairs = {
        (policy["hub"], policy["policyId"], cluster): state
        for policy in await api.items("policies")
        for state in STATES
        for cluster in policy[state]
    }
    totals = {state: Counter(pairs.values())[state] for state in STATES}

    drawn = {
        (matrix["hub"], row["policyId"], cluster): letter
        for matrix in await api.items("compliance/matrix")
        for row in matrix["policies"]
        for cluster, letter in zip(matrix["clusters"], row["states"], strict=True)
        if letter != "-"
    }

    assert drawn == {pair: state[0] for pair, state in pairs.items()}
    assert (await api.get("summary"))["pairs"] == totals
    for by in ("hub", "cluster", "policy", "label:region"):
        groups = await api.items("compliance", by=by)
        assert {state: sum(group[state] for group in groups) for state in STATES} == totals


async def test_the_summary_counts_what_the_lists_hold(api):
    summary = await api.get("summary")

    firing = await api.items("findings", status="firing")
    assert +Counter(summary["findings"]) == Counter(each["severity"] for each in firing)
    assert +Counter(summary["clusters"]) == Counter(c["phase"] for c in await api.items("clusters"))
    assert summary["hubs"] == {"active": 2, "inactive": 1}
    assert summary["recordedUntil"] >= max(each["startsAt"] for each in firing)


async def test_usage_is_what_was_published_and_narrows_to_a_pod(api):
    published = list(example().outputs.latest(topics.USAGE).values())
    top, *_ = (await api.get("usage/top"))["items"]

    of_pod = await api.items("usage", pod=top["pod"])

    assert await api.items("usage") == [each for each in published if "hostname" not in each]
    assert top["pod"].startswith("cruncher")
    assert of_pod[-1]["points"][0]["values"]["k8s_pod_cpu_usage"]["avg"] == top["cpuPercent"]
    assert {p["dimensions"]["pod_name"] for w in of_pod for p in w["points"]} == {top["pod"]}
