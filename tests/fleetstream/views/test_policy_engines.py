"""Pairs that clusters' own engines report are served as a hub's are, but there is no such hub."""

from streams.fleet import NO_HUB
from tests.support.policy_engines import one_silent_of_two
from tests.support.web import served


async def test_the_pairs_are_in_every_answer_about_compliance():
    async with served(one_silent_of_two().pipeline) as server:
        [matrix] = await server.items("compliance/matrix")
        pairs = await server.items("compliance/pairs", policy="no-latest", days=1)
        [policy] = await server.items("policies", name="no-latest")
        [standard] = await server.items("compliance", by="standard", group="Baseline")
        [history] = await server.items("compliance/history", days=1)
        summary = await server.get("summary")

    assert (matrix["hub"], matrix["clusters"]) == (NO_HUB, ["edge", "prod"])
    assert {row["name"]: row["states"] for row in matrix["policies"]} == {
        "no-latest": "un",
        "owners": "u-",
    }
    assert [(pair["cluster"], pair["days"][0]["state"]) for pair in pairs] == [
        ("edge", "unknown"),
        ("prod", "nonCompliant"),
    ]
    assert (policy["engine"], list(policy["silent"])) == ("kyverno", ["edge"])
    assert (standard["nonCompliant"], standard["unknown"], history["nonCompliant"]) == (1, 1, 2)
    assert (summary["pairs"]["nonCompliant"], summary["pairs"]["unknown"]) == (1, 2)


async def test_a_violation_is_stale_if_all_its_clusters_are_silent():
    async with served(one_silent_of_two().pipeline) as server:
        findings = await server.items("findings", reason="PolicyViolated", status="firing")
    assert {each["resource"]["name"]: each.get("stale", False) for each in findings} == {
        "no-latest": False,
        "owners": True,
    }


async def test_no_hub_is_listed_or_counted():
    async with served(one_silent_of_two().pipeline) as server:
        assert await server.items("hubs") == []
        assert [each["name"] for each in await server.items("sources")] == ["edge", "prod"]
        assert not any((await server.get("summary"))["hubs"].values())
