import msgspec
import pytest

from streams.topics import USAGE
from tables.usage import queries
from tables.usage.queries import Scope
from tests.support.timeline import at, stamp
from tests.support.usage import MIB, UsageTimeline, pod, values

ALL = Scope()
ARN = "prod/eks"
NODES = [("prod", "a"), ("prod", "z"), (ARN, "a"), ("prod-2", "a")]


@pytest.fixture(scope="module")
def story():
    """Four nodes for 62 windows. `batch` runs on prod's node z, until window 30."""
    story = UsageTimeline(grace_seconds=90)
    for s in range(0, 62 * 60, 60):
        for cluster, node in NODES:
            job = [pod(s, "job", "batch")] if node == "z" and s < 30 * 60 else []
            story.poll(s, pod(s, f"web-{node}"), *job, cluster=cluster, node=node)
    story.end()
    return story


def records(found):
    return [msgspec.json.decode(msgspec.json.encode(record)) for _, record in found]


def test_a_node_keeps_60_windows_as_published_less_their_pods(story):
    found = records(queries.node_windows(story.nodes, Scope("prod", "a")))
    published = story.outputs.latest(USAGE)
    expected = [published[f"prod/a/{stamp(60 * n)}"] for n in range(2, 62)]
    assert found == [window | {"points": window["points"][:2]} for window in expected]


def test_a_cluster_shows_60_windows_as_published(story):
    found = records(queries.cluster_windows(story.clusters, Scope("prod")))
    published = story.outputs.latest(USAGE)
    assert found == [published[f"prod/{stamp(60 * n)}"] for n in range(2, 62)]


def test_a_pod_keeps_ten_windows_of_cpu_and_working_set(story):
    found = records(queries.pod_windows(story.nodes, Scope(pod="web-z")))
    assert [window["start"] for window in found] == [stamp(60 * n) for n in range(52, 62)]
    assert values(found[0], namespace="shop", pod_name="web-z", pod_uid="uid-web-z") == {
        "k8s_pod_cpu_usage": dict.fromkeys(("avg", "min", "max"), 10),
        "k8s_pod_memory_working_set": dict.fromkeys(("avg", "min", "max"), 100 * MIB),
    }
    assert not list(queries.pod_windows(story.nodes, Scope(pod="job")))
    assert not list(queries.pod_windows(story.nodes, Scope(pod="web-z", namespace="batch")))


def test_a_namespace_or_the_overall_point_can_be_had_alone(story):
    lists = {queries.node_windows: story.nodes, queries.cluster_windows: story.clusters}
    for query, table in lists.items():
        batch = records(query(table, Scope(namespace="batch")))
        assert [[p["dimensions"] for p in w["points"]] for w in batch] == 28 * [
            [{"namespace": "batch"}]
        ]
        overall = records(query(table, ALL, overall_only=True))
        assert {len(window["points"]) for window in overall} == {1}


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        (ALL, NODES),
        (Scope("prod"), NODES[:2]),
        (Scope(ARN), [(ARN, "a")]),
        (Scope(hostname="z"), [("prod", "z")]),
        (Scope("prod", "eks/a"), []),
        (Scope("pro"), []),
    ],
)
def test_nodes_are_selected_by_whole_names(story, scope, expected):
    found = [node for _, node in queries.known_nodes(story.nodes, scope)]
    assert sorted((node.cluster, node.hostname) for node in found) == sorted(expected)
    assert all((node.status, node.last_poll) == ("ok", at(61 * 60)) for node in found)


def test_clusters_are_listed(story):
    assert [name for _, name in queries.known_clusters(story.clusters)] == ["prod", "prod-2", ARN]


@pytest.mark.parametrize("scope", [ALL, Scope("prod"), Scope("prod", "z")])
@pytest.mark.parametrize(
    ("query", "table"),
    [
        (queries.node_windows, "nodes"),
        (queries.pod_windows, "nodes"),
        (queries.known_nodes, "nodes"),
        (queries.cluster_windows, "clusters"),
        (lambda table, _, after=None: queries.known_clusters(table, after), "clusters"),
    ],
)
def test_paging_by_key_visits_everything_once_in_order(story, query, table, scope):
    table = getattr(story, table)
    paged = []
    while item := next(query(table, scope, paged[-1][0] if paged else None), None):
        paged.append(item)
    assert paged
    assert paged == list(query(table, scope))
    assert [key for key, _ in paged] == sorted({key for key, _ in paged})
