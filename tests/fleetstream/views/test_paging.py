import asyncio
import itertools
import random
from types import SimpleNamespace

import pytest

from fleetstream.views import listing, query
from fleetstream.views.api.fleet import Events
from tests.support import usage
from tests.support.web import LISTS, Story, example, generated_fleet, replicas, served


@pytest.mark.parametrize("route", LISTS)
async def test_small_pages_add_up_to_the_whole_list(api, route):
    whole = await api.get(route, limit=1000)

    paged = await api.items(route, limit=max(1, len(whole["items"]) // 7))

    assert whole["next"] is None
    assert paged == whole["items"] != []


async def test_what_comes_and_goes_between_pages_shifts_nothing():
    story = Story()
    story.list_clusters(0, "hub", "b", "d", "f", "h")
    async with served(story.pipeline) as api:
        first = await api.get("clusters", limit=2)
        story.list_clusters(10, "hub", "a", "aa", "f", "g", "h")
        second = await api.get("clusters", cursor=first["next"])

    assert [each["name"] for each in first["items"] + second["items"]] == list("bdfgh")


async def test_a_page_of_large_items_ends_early_and_nothing_is_skipped(monkeypatch):
    monkeypatch.setattr(listing, "MAX_PAGE_BYTES", 3000)
    async with replicas(generated_fleet(8, 50, 5).pipeline, {}, {}) as [(api, _), _]:
        first = await api.get("policies")
        listed = await api.items("policies")

    assert len(first["items"]) < 10
    assert [(each["hub"], each["policyId"]) for each in listed] == [
        (f"hub-{h:02}", f"p{p}") for h in range(8) for p in range(5)
    ]


async def test_a_search_through_many_events_goes_on_over_short_pages(api, monkeypatch):
    wanted = await api.items("events", kind="cluster")
    monkeypatch.setattr(Events, "most_passed_over", 3)

    async with replicas(example().pipeline, {}, {}) as [(replica, _), _]:
        first = await replica.get("events", kind="cluster")
        found = await replica.items("events", kind="cluster")

    assert len(first["items"]) < len(wanted)
    assert found == wanted


async def test_the_top_consumers_are_the_top_of_all_nodes():
    story, dice = Story(), random.Random(1)
    loads = {(f"n{n}", f"pod-{p}"): dice.randint(1, 20) for n in range(12) for p in range(4)}
    for second, node in itertools.product((0, 30), sorted({node for node, _ in loads})):
        pods = [usage.pod(second, p, percent=load) for (n, p), load in loads.items() if n == node]
        story.send(second, usage.poll(second, *pods, node=node))
    story.end()

    async with replicas(story.pipeline, {}, {}) as [(api, _), _]:
        top = (await api.get("usage/top", limit=5))["items"]

    expected = sorted(loads, key=lambda pod: (-loads[pod], pod))[:5]
    assert [(each["hostname"], each["pod"]) for each in top] == expected


async def test_a_pod_that_is_idle_outranks_those_whose_use_is_unknown():
    story = Story()
    for second in (0, 30):
        still = usage.cpu_used(second, 5)
        idle = usage.pod(second, cpu=still, containers=[usage.container(second, cpu=still)])
        story.send(second, usage.poll(second, idle, node="b"))
    story.send(30, usage.poll(30, usage.pod(30, "new"), node="a"))
    story.end()

    async with served(story.pipeline) as api:
        top = (await api.get("usage/top", limit=1))["items"]

    assert [(each["pod"], each["cpuPercent"]) for each in top] == [("web", 0)]


@pytest.mark.parametrize(
    "route",
    [
        "summary",
        "clusters?search=none",
        "usage?pod=none",
        "usage/top",
        "usage/top?by=hostname",
        "compliance/matrix",
        "compliance?by=label:region&limit=1",
        "compliance/history?by=label:region&limit=1",
        "compliance/history?by=cluster&group=none",
    ],
)
async def test_a_long_query_gives_way_between_items(route, monkeypatch):
    story = generated_fleet(1, 40, 40)
    for second, node in itertools.product((0, 30), range(40)):
        story.send(second, usage.poll(second, usage.pod(second), node=f"n{node}"))
    story.end()
    turns = 0

    async def give_way(_):
        nonlocal turns
        turns += 1
        await asyncio.sleep(0)

    monkeypatch.setattr(query, "_TURN_S", -1)
    monkeypatch.setattr(query, "asyncio", SimpleNamespace(sleep=give_way))
    async with served(story.pipeline) as api:
        await api.get(route)

    assert turns >= 40
