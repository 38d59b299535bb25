"""The top consumers, by their averages in their latest window.

A search yields those that may make the list, and None for each read that found no such one, so
that its caller can give way to the agents. `highest` picks the list from any number of searches.
"""

from bisect import insort
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from operator import itemgetter
from typing import Literal

import msgspec

from streams.records import Data
from streams.times import Time, format_time, moment
from tables.shelf import Shelf
from tables.table import Table
from tables.usage.catalogue import NAMESPACE_NAMES
from tables.usage.cluster_windows import ClusterWindow
from tables.usage.history import LATEST, PODS, Load, PodsWindow, cluster_and_hostname
from tables.usage.queries import Scope, fullest_windows, node_sources, selected_pods

Measure = Literal["cpu", "memory"]

_LOAD_INDEX = {"cpu": 0, "memory": 1}
_NAMESPACE_CPU = NAMESPACE_NAMES.index("k8s_namespace_cpu_usage")
_NAMESPACE_MEMORY = NAMESPACE_NAMES.index("k8s_namespace_memory_working_set")


class Consumer(Data, kw_only=True):
    cluster: str
    hostname: str | None = None
    namespace: str | None = None
    pod: str | None = None
    start: Time
    end: Time
    cpu_percent: float | None = None
    memory_bytes: float | None = None
    """The working set."""

    def amount(self, by: Measure) -> float | None:
        return self.cpu_percent if by == "cpu" else self.memory_bytes


Search = Iterator[Consumer | None]


class _NodeLoad(msgspec.Struct, array_like=True, gc=False):
    """`Latest` without its peaks, which are most of it."""

    start_s: int
    end_s: int
    load: Load


_NODE_LOADS = Shelf(LATEST.name, _NodeLoad)


class _Bar:
    """What it takes to be among the highest so far. Of equal amounts, the first name wins."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._ranks: list[tuple[float, tuple[str, ...]]] = []

    def is_within(self, amount: float, names: tuple[str, ...]) -> bool:
        return len(self._ranks) < self._limit or (-amount, names) <= self._ranks[-1]

    def enter(self, amount: float | None, names: tuple[str, ...]) -> bool:
        if amount is None or not self.is_within(amount, names):
            return False
        insort(self._ranks, (-amount, names))
        del self._ranks[self._limit :]
        return True


def highest(consumers: Iterable[Consumer], by: Measure, limit: int) -> list[Consumer]:
    def rank(one: Consumer) -> tuple[float, str, str, str, str]:
        amount = one.amount(by) or 0
        return -amount, one.cluster, one.hostname or "", one.namespace or "", one.pod or ""

    return nsmallest(limit, consumers, key=rank)


def nodes(tables: Iterable[Table], scope: Scope, by: Measure, limit: int) -> Search:
    bar, index = _Bar(limit), _LOAD_INDEX[by]
    for table in tables:
        for source in node_sources(table, scope):
            latest, node = _NODE_LOADS.get(table, source), cluster_and_hostname(source)
            if latest and bar.enter(latest.load[index], node):
                yield _consumer(latest, latest.load, *node)
            else:
                yield None


def pods(tables: Iterable[Table], scope: Scope, by: Measure, limit: int) -> Search:
    """Reads the pods of only those nodes whose busiest pod could make the list."""
    bar, amount_of = _Bar(limit), itemgetter(_LOAD_INDEX[by])
    prospects = []
    for table in tables:
        for source in node_sources(table, scope):
            if (latest := LATEST.get(table, source)) and (
                peaks := _selected(latest.peaks, scope.namespace)
            ):
                prospects.append((max(map(amount_of, peaks)), source, latest.start_s, table))
            yield None

    prospects.sort(key=itemgetter(0), reverse=True)
    for peak, source, start_s, table in prospects:
        node = cluster_and_hostname(source)
        if not bar.is_within(peak, ()):
            break
        if bar.is_within(peak, node) and (window := PODS.get(table, source, format_time(start_s))):
            for pod in selected_pods(window, scope):
                if bar.enter(amount_of(pod.load), (*node, pod.namespace, pod.name)):
                    yield _consumer(window, pod.load, *node, pod.namespace, pod.name)
        yield None


def namespaces(tables: Iterable[Table], scope: Scope, by: Measure, limit: int) -> Search:
    """Across each cluster's nodes, from the cluster usage tables."""
    bar, index = _Bar(limit), _LOAD_INDEX[by]
    for table in tables:
        for cluster, window in fullest_windows(table, scope):
            for name, row in window.namespaces.items():
                load = row[_NAMESPACE_CPU], row[_NAMESPACE_MEMORY]
                if scope.namespace in (None, name) and bar.enter(load[index], (cluster, name)):
                    yield _consumer(window, load, cluster, None, name)
            yield None


def _selected(
    peaks: dict[str, tuple[float, float]], namespace: str | None
) -> Iterable[tuple[float, float]]:
    if namespace is None:
        return peaks.values()
    return [peaks[namespace]] if namespace in peaks else []


def _consumer(
    window: _NodeLoad | PodsWindow | ClusterWindow,
    load: Load,
    cluster: str,
    hostname: str | None,
    namespace: str | None = None,
    pod: str | None = None,
) -> Consumer:
    return Consumer(
        cluster=cluster,
        hostname=hostname,
        namespace=namespace,
        pod=pod,
        start=moment(window.start_s),
        end=moment(window.end_s),
        cpu_percent=load[0],
        memory_bytes=load[1],
    )
