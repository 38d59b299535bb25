import random
from functools import partial

import pytest

from tables.usage import rankings
from tables.usage.history import PODS
from tables.usage.queries import Scope
from tests.support.timeline import at
from tests.support.usage import MIB, UsageTimeline, cpu, failed_poll, pod

ALL = Scope()


def top(search, table, scope, by, limit):
    return rankings.highest(filter(None, search([table], scope, by, limit)), by, limit)


top_namespaces = partial(top, rankings.namespaces)
top_nodes = partial(top, rankings.nodes)
top_pods = partial(top, rankings.pods)


@pytest.mark.parametrize("namespace", [None, "ns-1"])
@pytest.mark.parametrize("limit", [1, 7, 500])
@pytest.mark.parametrize("by", ["cpu", "memory"])
def test_top_pods_are_those_of_a_full_sort(by, limit, namespace):
    rng = random.Random(1)
    pods = [
        (f"node-{n}", f"ns-{p % 3}", f"pod-{p}", rng.randint(1, 20), rng.randint(1, 20))
        for n in range(8)
        for p in range(6)
    ]
    story = UsageTimeline()
    for s in (0, 10):
        for node in sorted({each[0] for each in pods}):
            own = [pod(s, name, ns, *load) for on, ns, name, *load in pods if on == node]
            story.poll(s, *own, node=node)
    story.end()
    wanted = [each for each in pods if namespace in (None, each[1])]
    wanted.sort(key=lambda each: (-each[3 if by == "cpu" else 4], each))
    found = top_pods(story.nodes, Scope(namespace=namespace), by, limit)
    assert [
        (one.hostname, one.namespace, one.pod, one.cpu_percent, one.memory_bytes / MIB)
        for one in found
    ] == wanted[:limit]


def test_only_the_nodes_that_could_rank_have_their_pods_read(monkeypatch):
    story = UsageTimeline()
    for number in range(20):
        story.poll(0, pod(0, mib=min(number + 1, 15)), node=f"node-{number:02}")
    story.end()
    read, decode = [], PODS.decode
    monkeypatch.setattr(PODS, "decode", lambda stored: read.append(stored) or decode(stored))

    found = top_pods(story.nodes, ALL, "memory", 3)

    assert [one.hostname for one in found] == ["node-14", "node-15", "node-16"]
    assert len(read) == 3


def two_nodes(story, seconds):
    for s in seconds:
        story.poll(s, pod(s, percent=30, mib=10), node="a", cpu=cpu(s, 50))
        story.poll(s, pod(s, "job", "batch", mib=500), pod(s, mib=10), node="b")


def namespace_loads(story):
    found = top_namespaces(story.clusters, ALL, "cpu", 5)
    return [(one.namespace, one.cpu_percent) for one in found]


def test_nodes_and_namespaces_rank_by_either_measure():
    story = UsageTimeline()
    two_nodes(story, (0, 10))
    story.end()
    nodes = top_nodes(story.nodes, ALL, "cpu", 5)
    assert [(one.hostname, one.cpu_percent) for one in nodes] == [("b", 150), ("a", 50)]
    assert namespace_loads(story) == [("shop", 40), ("batch", 10)]
    [batch] = top_namespaces(story.clusters, ALL, "memory", 1)
    assert (batch.namespace, batch.memory_bytes, batch.end) == ("batch", 500 * MIB, at(60))


def test_a_window_with_fewer_nodes_ranks_only_once_it_has_had_time_to_fill():
    story = UsageTimeline()
    two_nodes(story, range(0, 60, 10))
    loads = {}
    for s in range(60, 260, 10):
        story.poll(s, pod(s, percent=30), node="a")
        loads[s] = namespace_loads(story)
    assert loads[140] == [("shop", 40), ("batch", 10)]
    assert loads[250] == [("shop", 30)]


def test_a_failing_node_ranks_by_its_last_figures_for_ten_windows():
    story = UsageTimeline()
    story.poll(0, pod(0))
    ranked = {}
    for second in range(10, 670, 10):
        story.send(second, failed_poll(second))
        ranked[second] = [one.pod for one in top_pods(story.nodes, ALL, "memory", 5)]
    assert (ranked[650], ranked[660]) == (["web"], [])


def test_a_silent_node_leaves_the_rankings_after_ten_minutes():
    story = UsageTimeline()
    story.poll(0, pod(0))
    story.wait_until(599)
    assert len(top_nodes(story.nodes, ALL, "memory", 5)) == 1
    story.wait_until(600)
    assert top_nodes(story.nodes, ALL, "memory", 5) == []
