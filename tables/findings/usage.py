"""Joins what the usage agent reports of a node with the pods on it.

Reports may come long before or after the objects they concern, so they are kept for a while and
count from their own time. A live report is never from the future: it counts at once.
"""

from streams.errors import BadInput
from streams.node_reports import PodWindows, PollerStatus
from streams.times import HOUR_S
from tables.findings import troubles
from tables.findings.cluster import Cluster
from tables.findings.manifests import seconds
from tables.findings.state import (
    CHARTED,
    OBJECTS,
    PLACEMENTS,
    TROUBLES,
    WINDOWS,
    Known,
    NodeWindow,
    Problem,
    Ref,
    Trouble,
    node_ref,
)

STALE_WINDOWS = "windows"
# Each node has a ring of windows, so that a new one costs a single write.
KEPT_WINDOWS = 10
_RETENTION_S = HOUR_S
_MIB = 2**20


def add_windows(cluster: Cluster, report: PodWindows, *, live: bool) -> None:
    step, node = cluster.step, report.hostname
    start_s, end_s = seconds(report.start), seconds(report.end)
    if end_s <= start_s:
        raise BadInput("the window's `end` is not after its `start`")
    key = (node, str(int(start_s // (end_s - start_s)) % KEPT_WINDOWS))
    if (replaced := step.get(WINDOWS, key)) and replaced.start_s > start_s:
        return
    pods = {
        pod.uid: (
            pod.cpu_avg_percent,
            pod.cpu_max_percent,
            pod.working_set_avg_bytes,
            pod.working_set_max_bytes,
        )
        for pod in report.pods
    }
    window = NodeWindow(start_s, end_s, min(end_s, step.now_s) if live else end_s, pods)
    step.put(WINDOWS, key, window)
    if step.alarm_time_s((STALE_WINDOWS, node)) is None:
        step.set_alarm((STALE_WINDOWS, node), max(window.closed_s, step.now_s) + _RETENTION_S)

    share = cluster.settings.memory_limit_percent / 100
    for uid, placed in (step.get(PLACEMENTS, node) or {}).items():
        limit_bytes, used = placed.memory_limit_bytes, pods.get(uid)
        near = limit_bytes and used and (used[3] or 0) > share * limit_bytes
        if near and (pod := cluster.known(placed.ref)):
            _check_memory(cluster, placed.ref, pod, window)
    for subject in step.get(CHARTED, node) or ():
        cluster.touch_case(subject, news=True)


def catch_up(cluster: Cluster, ref: Ref, pod: Known) -> None:
    """A pod has been placed on its node, perhaps after windows that show it."""
    if pod.facts.memory_limit_bytes:
        for _, window in cluster.step.scan(WINDOWS, pod.facts.node):
            _check_memory(cluster, ref, pod, window)


def expire_windows(cluster: Cluster, node: str) -> None:
    step, ends_s = cluster.step, []
    for key, window in step.scan(WINDOWS, node):
        if window.closed_s + _RETENTION_S <= step.now_s:
            step.delete(WINDOWS, key)
        else:
            ends_s.append(window.closed_s + _RETENTION_S)
    if ends_s:
        step.set_alarm((STALE_WINDOWS, node), max(ends_s))


def set_poller_status(cluster: Cluster, report: PollerStatus, due_s: float) -> None:
    node, since_s = node_ref(report.hostname), min(seconds(report.since), due_s)
    problems = []
    if report.status == "failing":
        message = f"Polls of the kubelet on {node.name} fail: {report.error or 'no answer'}"
        problems.append(Problem("KubeletUnreachable", f"{message[:1000]}.", since_s, due_s))
    elif report.status == "silent":
        message = f"The poller of node {node.name} is silent, so its usage is unknown."
        problems.append(Problem("SourceSilent", message, since_s, due_s))
    visible = cluster.selection.admits("Node", "", {}, {})
    troubles.store(cluster, (*node, "poller"), Trouble(node, problems, visible))


def _check_memory(cluster: Cluster, ref: Ref, pod: Known, window: NodeWindow) -> None:
    step, settings, limit_bytes = cluster.step, cluster.settings, pod.facts.memory_limit_bytes
    used, until_s = window.pods.get(pod.facts.usage_uid), window.closed_s + settings.healthy_seconds
    if not (used and used[3] and limit_bytes) or pod.leaving or until_s <= step.now_s:
        return
    if used[3] <= limit_bytes * settings.memory_limit_percent / 100:
        return
    if (subject := troubles.top_owner(cluster, ref, pod, pod)) != pod.subject:
        pod.subject = subject
        step.put(OBJECTS, ref.by_kind, pod)
    message = f"Pod {ref.name} used {used[3] / _MIB:.1f} of its {limit_bytes / _MIB:.1f} MiB limit."
    problem = Problem("MemoryNearLimit", message, window.start_s, window.closed_s, until_s)
    key = troubles.key_of(ref, pod)
    trouble = step.get(TROUBLES, key) or troubles.describe(ref, pod, [])
    others = [each for each in trouble.memory if each.since_s != window.start_s]
    trouble.memory = [*others, problem][-KEPT_WINDOWS:]
    troubles.store(cluster, key, trouble)
