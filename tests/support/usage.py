"""Kubelet summaries with round numbers: a counter is its rate times the seconds it has run."""

import gzip
from importlib.resources import files

import msgspec
import orjson

from producers.pod_facts import PodFacts
from streams.kubelet import Poll, Summary
from streams.times import parse_time
from streams.topics import KUBELET, METRICS, NODE_WINDOWS, OBJECTS, USAGE
from tables.usage.clusters import ClusterUsage
from tables.usage.nodes import NodeUsage
from tables.usage.settings import UsageSettings
from tests.support.timeline import Timeline, at, stamp

MIB = 2**20
# How long everything has run by second 0.
AGE_S = 1000


def cpu(second, percent=10):
    return cpu_used(second, (AGE_S + second) * percent / 100)


def cpu_used(second, core_seconds):
    return {"time": stamp(second), "usageCoreNanoSeconds": round(core_seconds * 10**9)}


def memory(second, mib=100, **fields):
    """The working set is `mib` and the usage twice that. 20 faults a second, 2 of them major."""
    age_s = AGE_S + second
    sizes = {"usageBytes": 2 * mib * MIB, "workingSetBytes": mib * MIB}
    faults = {"pageFaults": 20 * age_s, "majorPageFaults": 2 * age_s}
    return {"time": stamp(second)} | sizes | faults | fields


def interface(second, name="eth0", rx=1000):
    """It sends half of what it receives."""
    received = rx * (AGE_S + second)
    errors = {"rxErrors": 0, "txErrors": 0}
    return {"name": name, "rxBytes": received, "txBytes": received // 2} | errors


def network(second, *interfaces, default=True):
    listed = list(interfaces) or [interface(second)]
    return {"time": stamp(second), "interfaces": listed} | (listed[0] if default else {"name": ""})


def container(second, name="app", percent=8, mib=80, **fields):
    blocks = {"cpu": cpu(second, percent), "memory": memory(second, mib)}
    return {"name": name, "startTime": stamp(-AGE_S)} | blocks | fields


def pod(second, name="web", namespace="shop", percent=10, mib=100, uid=None, **fields):
    return {
        "podRef": {"namespace": namespace, "name": name, "uid": uid or f"uid-{name}"},
        "startTime": stamp(-AGE_S),
        "containers": [container(second)],
        "cpu": cpu(second, percent),
        "memory": memory(second, mib),
        "network": network(second),
    } | fields


def node_stats(second, **fields):
    return {
        "startTime": stamp(-AGE_S),
        "cpu": cpu(second, 150),
        "memory": memory(second, 1000),
        "network": network(second, interface(second, rx=50_000)),
    } | fields


def poll(second, *pods, node="node-1", cluster="prod", **node_fields):
    summary = {"node": node_stats(second, **node_fields), "pods": list(pods)}
    return poll_of(second, summary, node=node, cluster=cluster)


def poll_of(second, summary, node="node-1", cluster="prod"):
    typed = msgspec.convert(summary, Summary)
    return Poll(cluster=cluster, node=node, time=at(second), summary=typed)


def failed_poll(second, error="connection refused", node="node-1"):
    return Poll(cluster="prod", node=node, time=at(second), error=error)


def values(record, **dimensions):
    """The values of the point with these dimensions, or none. A pod's needs only `pod_name`."""
    for point in record["points"]:
        found = point["dimensions"]
        if found == dimensions or (
            "pod_name" in dimensions and dimensions.items() <= found.items()
        ):
            return point["values"]
    return {}


def node_windows(outputs):
    return [window for window in outputs.on(USAGE) if "hostname" in window]


def cluster_windows(outputs):
    return [window for window in outputs.on(USAGE) if "hostname" not in window]


def statuses(outputs):
    return [report for report in outputs.on(OBJECTS) if "status" in report]


def stored(table):
    return {key: table.get(key) for key in table.keys("", "\U0010ffff")}


class UsageTimeline(Timeline):
    def __init__(self, **settings):
        super().__init__(*agents(**settings))
        self.nodes = self.table(KUBELET)
        self.clusters = self.table(NODE_WINDOWS)

    def poll(self, second, *pods, **fields):
        """Sends a good poll, and returns its metrics."""
        [metrics] = self.send(second, poll(second, *pods, **fields)).on(METRICS)
        return metrics

    def pod_values(self, second, one):
        return values(self.poll(second, one), pod_name=one["podRef"]["name"])

    def pod_series(self, metric, pods_by_second):
        return [self.pod_values(*entry).get(metric) for entry in pods_by_second.items()]


def agents(**settings):
    return NodeUsage(UsageSettings(**settings)), ClusterUsage(UsageSettings(**settings))


def recorded_polls():
    """The example's real polls, with the pod facts that its watch had seen by each."""
    lines = sorted(
        _example("watch.jsonl.gz") + _example("kubelet.jsonl.gz"),
        key=lambda line: parse_time(line["time"]),
    )
    facts = PodFacts()
    for line in lines:
        if "node" in line:
            one = msgspec.convert(line | {"cluster": "default"}, Poll)
            if one.summary:
                facts.attach(one.summary)
            yield one
        elif line.get("object", {}).get("kind") == "Pod":
            facts.observe(line["type"], line["object"])


def _example(name):
    text = gzip.decompress((files("fleetstream") / "example" / name).read_bytes())
    return [orjson.loads(line) for line in text.splitlines()]
