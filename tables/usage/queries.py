"""What the views read. Each function covers one partition's table; the caller merges them.

Lists are lazy and come with their keys, in key order. Pass the last key as `after` to go on.
Functions named for nodes or pods read the node usage table; the others, the cluster usage table.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from streams.records import Data
from streams.times import Time, format_time, moment
from streams.usage import Point, Spread, Usage
from tables.shelf import Key, Shelf
from tables.table import Table
from tables.usage import history
from tables.usage.cluster_windows import CLUSTER_WINDOWS, FULLEST, ClusterWindow, means
from tables.usage.history import PodsWindow, PodTotals, Totals, cluster_and_hostname
from tables.usage.nodes import NODES, Status
from tables.usage.points import namespace_point, overall_point, point
from tables.usage.rows import spreads

_POD_NAMES = ("k8s_pod_cpu_usage", "k8s_pod_memory_working_set")


class Scope(NamedTuple):
    """A field left at None selects everything."""

    cluster: str | None = None
    hostname: str | None = None
    namespace: str | None = None
    pod: str | None = None


class KnownNode(Data, kw_only=True):
    cluster: str
    hostname: str
    last_poll: Time
    status: Status | None = None


def node_windows(
    table: Table, scope: Scope, after: Key | None = None, *, overall_only: bool = False
) -> Iterator[tuple[Key, Usage]]:
    """Each node's totals, oldest first. With `namespace`, only that namespace's point."""
    namespace = scope.namespace
    for source in node_sources(table, scope, after):
        if not _has_seen(table, history.NAMESPACES_SEEN, source, namespace):
            continue
        for key, totals in history.TOTALS.scan(table, source, after=after):
            if namespace is None:
                points = (
                    [overall_point(spreads(totals.overall))] if overall_only else totals.points()
                )
                yield key, _node_usage(source, totals, points)
            elif row := totals.namespaces.get(namespace):
                yield key, _node_usage(source, totals, [namespace_point(namespace, spreads(row))])


def pod_windows(
    table: Table, scope: Scope, after: Key | None = None
) -> Iterator[tuple[Key, Usage]]:
    """Each node's windows, oldest first, with the CPU and working set of the selected pods."""
    for source in node_sources(table, scope, after):
        if not (
            _has_seen(table, history.PODS_SEEN, source, scope.pod)
            and _has_seen(table, history.NAMESPACES_SEEN, source, scope.namespace)
        ):
            continue
        for key, window in history.PODS.scan(table, source, after=after):
            if points := [_pod_point(pod) for pod in selected_pods(window, scope)]:
                yield key, _node_usage(source, window, points)


def cluster_windows(
    table: Table, scope: Scope, after: Key | None = None, *, overall_only: bool = False
) -> Iterator[tuple[Key, Usage]]:
    """Each cluster's totals, oldest first. With `namespace`, only that namespace's point."""
    namespace = scope.namespace
    for key, window in _recent_cluster_windows(table, scope.cluster, after):
        if namespace is None:
            points = [overall_point(means(window.overall))] if overall_only else window.points()
            yield key, window.usage(key[0], points)
        elif row := window.namespaces.get(namespace):
            yield key, window.usage(key[0], [namespace_point(namespace, means(row))])


def known_nodes(
    table: Table, scope: Scope, after: Key | None = None
) -> Iterator[tuple[Key, KnownNode]]:
    for source in node_sources(table, scope, after):
        if (after is None or (source,) > after) and (node := NODES.get(table, source)):
            cluster, hostname = cluster_and_hostname(source)
            polled = moment(node.polled_s)
            yield (
                (source,),
                KnownNode(cluster=cluster, hostname=hostname, last_poll=polled, status=node.status),
            )


def known_clusters(table: Table, after: Key | None = None) -> Iterator[tuple[Key, str]]:
    for cluster in _clusters(table, None, after):
        if after is None or (cluster,) > after:
            yield (cluster,), cluster


def fullest_windows(table: Table, scope: Scope) -> Iterator[tuple[str, ClusterWindow]]:
    for cluster in _clusters(table, scope.cluster, None):
        fullest = FULLEST.get(table, cluster)
        if fullest and (
            window := CLUSTER_WINDOWS.get(table, cluster, format_time(fullest.start_s))
        ):
            yield cluster, window


def node_sources(table: Table, scope: Scope, after: Key | None = None) -> Iterator[str]:
    """The selected nodes' Kafka keys, from the one that `after` belongs to."""
    prefix = "" if scope.cluster is None else f"{scope.cluster}/"
    if prefix and scope.hostname is not None:
        keys = NODES.keys(table, prefix + scope.hostname)
    else:
        keys = _keys_from(NODES, table, max(prefix, after[0] if after else ""))
    takes_all = scope.cluster is None and scope.hostname is None
    for (source,) in keys:
        if not source.startswith(prefix):
            return
        if takes_all or _is_selected(source, scope):
            yield source


def selected_pods(window: PodsWindow, scope: Scope) -> list[PodTotals]:
    return [
        pod
        for pod in window.pods
        if scope.namespace in (None, pod.namespace) and scope.pod in (None, pod.name)
    ]


def _is_selected(source: str, scope: Scope) -> bool:
    cluster, hostname = cluster_and_hostname(source)
    return scope.cluster in (None, cluster) and scope.hostname in (None, hostname)


def _keys_from(shelf: Shelf[Any], table: Table, source: str) -> Iterator[Key]:
    """The keys of a shelf with one value a source, from `source` on."""
    yield from shelf.keys(table, source)
    yield from shelf.keys(table, after=(source,))


def _clusters(table: Table, cluster: str | None, after: Key | None) -> Iterator[str]:
    """Those with a window, from the one that `after` belongs to."""
    if cluster is not None:
        yield cluster
        return
    position = after[:1] if after else None
    while key := next(CLUSTER_WINDOWS.keys(table, after=position), None):
        yield key[0]
        position = (key[0], "\U0010ffff")


def _recent_cluster_windows(
    table: Table, only: str | None, after: Key | None
) -> Iterator[tuple[Key, ClusterWindow]]:
    for cluster in _clusters(table, only, after):
        for key in list(CLUSTER_WINDOWS.keys(table, cluster))[-history.KEPT_WINDOWS :]:
            if (after is None or key > after) and (window := CLUSTER_WINDOWS.get(table, *key)):
                yield key, window


def _has_seen(table: Table, shelf: Shelf[dict[int, int]], source: str, name: str | None) -> bool:
    return name is None or history.checksum(name) in (shelf.get(table, source) or ())


def _node_usage(source: str, window: Totals | PodsWindow, points: list[Point[Spread]]) -> Usage:
    cluster, hostname = cluster_and_hostname(source)
    start, end = moment(window.start_s), moment(window.end_s)
    return Usage(cluster=cluster, hostname=hostname, start=start, end=end, points=points)


def _pod_point(pod: PodTotals) -> Point[Spread]:
    named = {"namespace": pod.namespace, "pod_name": pod.name, "pod_uid": pod.uid}
    dimensions = {name: value for name, value in named.items() if value}
    return point(dimensions, _POD_NAMES, spreads([pod.cpu, pod.working_set]))
