"""A node's recent windows, for the views. Each is written once, under a key of its own."""

from collections.abc import Iterable
from typing import Any
from zlib import crc32

import msgspec

from streams.times import format_time
from streams.usage import Point, Spread
from tables.shelf import Shelf
from tables.step import Step
from tables.usage.catalogue import OVERALL_NAMES
from tables.usage.points import namespace_point, overall_point
from tables.usage.rows import Extent, Extents, average, spreads

# An hour, and ten minutes, of the default window. Full history is in the topic.
KEPT_WINDOWS = 60
KEPT_POD_WINDOWS = 10

NODE_COLUMNS = tuple(
    map(OVERALL_NAMES.index, ("k8s_node_cpu_usage", "k8s_node_memory_working_set"))
)

# Average CPU in percent, and working set in bytes.
Load = tuple[float | None, float | None]


class Totals(msgspec.Struct, array_like=True, gc=False):
    start_s: int
    end_s: int
    overall: Extents
    namespaces: dict[str, Extents]

    def points(self) -> list[Point[Spread]]:
        namespaces = [namespace_point(name, spreads(row)) for name, row in self.namespaces.items()]
        return [overall_point(spreads(self.overall)), *namespaces]


class PodTotals(msgspec.Struct, array_like=True, gc=False):
    namespace: str
    name: str
    uid: str
    cpu: Extent | None
    working_set: Extent | None

    @property
    def load(self) -> Load:
        return average(self.cpu), average(self.working_set)


class PodsWindow(msgspec.Struct, array_like=True, gc=False):
    start_s: int
    end_s: int
    pods: list[PodTotals]


class Latest(msgspec.Struct, array_like=True, gc=False):
    """A node's last window with figures: enough to rank it, and to tell if its pods could rank."""

    start_s: int
    end_s: int
    load: Load
    peaks: dict[str, tuple[float, float]]
    """For each namespace, the highest CPU and the highest working set among its pods."""


TOTALS = Shelf("totals", Totals)
PODS = Shelf("pods", PodsWindow)
LATEST = Shelf("latest", Latest)
# The start of the last kept window that each name is in, so a search can pass over the node.
# A name's checksum is enough for that, and keeps the size down.
NAMESPACES_SEEN = Shelf("namespaces-seen", dict[int, int])
PODS_SEEN = Shelf("pods-seen", dict[int, int])


def cluster_and_hostname(source: str) -> tuple[str, str]:
    """A cluster's name can hold a slash, as an ARN does. A node's cannot."""
    cluster, _, hostname = source.rpartition("/")
    return cluster, hostname


def checksum(name: str) -> int:
    return crc32(name.encode())


def recall(step: Step, start_s: int) -> Totals | None:
    return step.get(TOTALS, format_time(start_s))


def remember(step: Step, totals: Totals, pods: list[PodTotals]) -> None:
    start_s, end_s = totals.start_s, totals.end_s
    oldest_s = end_s - KEPT_WINDOWS * (end_s - start_s)
    oldest_pods_s = end_s - KEPT_POD_WINDOWS * (end_s - start_s)
    key = format_time(start_s)
    _trim(step, TOTALS, oldest_s)
    _trim(step, PODS, oldest_pods_s)
    step.put(TOTALS, key, totals)
    if pods:
        step.put(PODS, key, PodsWindow(start_s, end_s, pods))
    _note(step, NAMESPACES_SEEN, totals.namespaces, start_s, oldest_s)
    _note(step, PODS_SEEN, (pod.name for pod in pods), start_s, oldest_pods_s)

    cpu, working_set = (average(totals.overall[column]) for column in NODE_COLUMNS)
    if pods or cpu is not None or working_set is not None:
        step.put(LATEST, (), Latest(start_s, end_s, (cpu, working_set), _peaks(pods)))
    elif (latest := step.get(LATEST)) and latest.start_s < oldest_pods_s:
        step.delete(LATEST)


def forget(step: Step) -> None:
    shelves: tuple[Shelf[Any], ...] = (TOTALS, PODS, LATEST, NAMESPACES_SEEN, PODS_SEEN)
    for shelf in shelves:
        step.clear(shelf)


def _trim(step: Step, shelf: Shelf[Any], oldest_s: int) -> None:
    oldest = (format_time(oldest_s),)
    for key in step.keys(shelf):
        if key >= oldest:
            break
        step.delete(shelf, key)


def _note(
    step: Step, shelf: Shelf[dict[int, int]], names: Iterable[str], start_s: int, oldest_s: int
) -> None:
    kept = {name: at_s for name, at_s in (step.get(shelf) or {}).items() if at_s >= oldest_s}
    step.put(shelf, (), kept | dict.fromkeys(map(checksum, names), start_s))


def _peaks(pods: list[PodTotals]) -> dict[str, tuple[float, float]]:
    peaks: dict[str, tuple[float, float]] = {}
    for pod in pods:
        cpu, working_set = pod.load
        top_cpu, top_working_set = peaks.get(pod.namespace, (0, 0))
        peaks[pod.namespace] = (max(top_cpu, cpu or 0), max(top_working_set, working_set or 0))
    return peaks
