"""Joins what the usage agent reports of a node with the pods on it.

Reports may come long before or after the objects they concern, so they are kept for a while and
count from their own time. A live report is never from the future: it counts at once.
"""

from collections import defaultdict

from streams.errors import BadInput
from streams.node_reports import PodWindows, PollerStatus
from streams.times import HOUR_S
from tables.capacity import folding, hours, outdating, series, upgrading, windows
from tables.capacity.state import CAPACITY as CAPACITY
from tables.capacity.state import DEPARTED, RING
from tables.findings.cluster import Cluster
from tables.findings.evaluation import grouping
from tables.findings.manifests import seconds
from tables.findings.state import (
    CHARTED,
    MAX_MESSAGE_CHARS,
    OBJECTS,
    PLACEMENTS,
    PROBLEMS,
    WINDOWS,
    ObjectProblems,
    Placed,
    Problem,
    Ref,
    StoredObject,
    node_ref,
)

STALE_WINDOWS = "windows"
KEPT_WINDOWS = windows.SHOWN_WINDOWS
_RETENTION_S = HOUR_S
_MIB = 2**20

# A pod's highest working sets by container, with its own under the empty name.
_Peaks = dict[str, float | None]


def add_windows(cluster: Cluster, report: PodWindows, *, live: bool) -> None:
    step, node = cluster.step, report.hostname
    start_s, end_s = seconds(report.start), seconds(report.end)
    if end_s <= start_s:
        raise BadInput("the window's `end` is not after its `start`")
    closed_s = min(end_s, step.now_s) if live else end_s
    if not report.pods and report.cpu_avg_percent is report.working_set_avg_bytes is None:
        return
    if not folding.add(cluster, report, (start_s, end_s, closed_s)):
        return
    # A recording's time may have stopped: it is at its end, or its objects have run ahead.
    if not live and (hours.has_ended(step) or not end_s <= step.now_s <= end_s + (end_s - start_s)):
        folding.hurry(cluster, node)
    step.ensure_alarm((STALE_WINDOWS, node), max(closed_s, step.now_s) + _RETENTION_S)
    _check_limits(cluster, report, start_s, closed_s)
    for subject in step.get(CHARTED, node) or ():
        cluster.enqueue_update(subject, news=True)


def _check_limits(cluster: Cluster, report: PodWindows, start_s: float, closed_s: float) -> None:
    placements = cluster.step.get(PLACEMENTS, report.hostname) or {}
    near = cluster.settings.memory_limit_percent / 100
    containers: dict[int, _Peaks] = defaultdict(dict)
    for one in report.containers:
        containers[one.pod][one.name] = one.working_set_max_bytes
    for place, used in enumerate(report.pods):
        if (each := placements.get(used.uid)) is None:
            continue
        limit, peak = each.memory_limit_bytes, used.working_set_max_bytes
        if each.memory_limits or (limit and peak and peak > limit * near):
            peaks = containers[place] | {"": peak}
            problem = _near_limit(cluster, each, peaks, start_s, closed_s)
            if problem and (pod := cluster.known(each.ref)):
                _file_memory(cluster, each.ref, pod, problem)


def placed(ref: Ref, pod: StoredObject) -> Placed:
    return Placed(ref.namespace, ref.name, pod.facts.memory_limit_bytes, pod.facts.memory_limits)


def forget_old_limits(cluster: Cluster, ref: Ref, pod: StoredObject) -> None:
    """It has been resized, so what it used of its earlier limit no longer matters."""
    key = grouping.key_of(ref, pod)
    if (entry := cluster.step.get(PROBLEMS, key)) and entry.memory:
        entry.memory = []
        grouping.store(cluster, key, entry)


def catch_up(cluster: Cluster, ref: Ref, pod: StoredObject) -> None:
    """A pod has been placed on its node, perhaps after windows that show it."""
    if pod.facts.memory_limit_bytes or pod.facts.memory_limits:
        for window, used in windows.of_pod(cluster.step, pod.facts.node, pod.facts.usage_uid):
            peaks = {name: each.memory_max_bytes for name, each in used.items()}
            problem = _near_limit(cluster, placed(ref, pod), peaks, window.start_s, window.closed_s)
            if problem:
                _file_memory(cluster, ref, pod, problem)


def expire_windows(cluster: Cluster, node: str) -> None:
    step, expired, ends_s = cluster.step, {}, []
    step.clear(WINDOWS, node)
    for (_, place), window in step.scan(RING, node):
        if window.closed_s + _RETENTION_S <= step.now_s:
            expired[place] = window
        else:
            ends_s.append(window.closed_s + _RETENTION_S)
    folding.remove(step, node, expired, is_last=not ends_s)
    if ends_s:
        step.set_alarm((STALE_WINDOWS, node), max(ends_s))


def capacity_alarm(cluster: Cluster, purpose: str, *key: str) -> None:
    if purpose == series.FOLD:
        folding.take_turn(cluster)
    elif purpose == series.SWEEP:
        series.sweep(cluster.step)
    elif purpose == hours.HOUR:
        hours.ring(cluster.step, key[0])
    elif purpose == outdating.STALE_DEPARTURE:
        cluster.step.delete(DEPARTED, key)
    elif purpose == upgrading.UPGRADE:
        upgrading.upgrade_node(cluster, key[0])


def end(cluster: Cluster) -> None:
    folding.finish(cluster)


def migrate(cluster: Cluster) -> None:
    upgrading.migrate(cluster)


def set_poller_status(cluster: Cluster, report: PollerStatus, due_s: float) -> None:
    node, since_s = node_ref(report.hostname), min(seconds(report.since), due_s)
    problems = []
    if report.status == "failing":
        message = f"Polls of the kubelet on {node.name} fail: {report.error or 'no answer'}"
        problems.append(
            Problem("KubeletUnreachable", f"{message[:MAX_MESSAGE_CHARS]}.", since_s, due_s)
        )
    elif report.status == "silent":
        message = f"The poller of node {node.name} is silent, so its usage is unknown."
        problems.append(Problem("SourceSilent", message, since_s, due_s))
    visible = cluster.selection.admits("Node", "", {}, {})
    grouping.store(cluster, (*node, "poller"), ObjectProblems(node, problems, visible))


def _near_limit(
    cluster: Cluster, pod: Placed, peaks: _Peaks, start_s: float, closed_s: float
) -> Problem | None:
    """The fullest of its containers or, failing that, the pod as a whole."""
    settings = cluster.settings
    over = [
        (bool(name), peak / limit, peak, limit, name)
        for name, peak in peaks.items()
        if (limit := pod.memory_limits.get(name) if name else pod.memory_limit_bytes)
        and peak
        and peak > limit * settings.memory_limit_percent / 100
    ]
    if not over:
        return None
    *_, peak_bytes, limit_bytes, container = max(over)
    who = f"Container {container} of pod {pod.name}" if container else f"Pod {pod.name}"
    message = f"{who} used {peak_bytes / _MIB:.1f} of its {limit_bytes / _MIB:.1f} MiB limit."
    until_s = closed_s + settings.healthy_seconds
    return Problem("MemoryNearLimit", message, start_s, closed_s, until_s, container)


def _file_memory(cluster: Cluster, ref: Ref, pod: StoredObject, problem: Problem) -> None:
    step = cluster.step
    if pod.leaving or problem.until_s <= step.now_s:
        return
    if (subject := grouping.top_owner(cluster, ref, pod, pod)) != pod.subject:
        pod.subject = subject
        step.put(OBJECTS, ref.by_kind, pod)
    key = grouping.key_of(ref, pod)
    entry = step.get(PROBLEMS, key) or grouping.describe(ref, pod, [])
    others = [each for each in entry.memory if each.since_s != problem.since_s]
    entry.memory = [*others, problem][-KEPT_WINDOWS:]
    grouping.store(cluster, key, entry)
