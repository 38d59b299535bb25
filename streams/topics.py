"""Every topic that Fleetstream reads or writes."""

import re
from typing import NamedTuple

__all__ = [
    "CHANGES",
    "CLUSTERS",
    "COMPLIANCE",
    "DEAD_LETTERS",
    "FINDINGS",
    "HUBS",
    "HUB_EVENTS",
    "KUBELET",
    "METRICS",
    "NODE_WINDOWS",
    "OBJECTS",
    "POLICY_EVENTS",
    "USAGE",
    "WORKLOAD_USAGE",
    "Topic",
]

# Above what real fleets send: a hub message can be 10 MiB and a watch line 6 MB.
MAX_RECORD_BYTES = 16 * 2**20


class Topic(NamedTuple):
    name: str
    compacted: bool = False
    # A hub's topic keeps its own name; ours get the configured prefix.
    foreign: bool = False


# Each of these feeds one agent, so its log fixes the order of everything that agent joins.
KUBELET = Topic("kubelet")
NODE_WINDOWS = Topic("node-windows")
OBJECTS = Topic("objects")
HUB_EVENTS = Topic("hub-events")
INPUTS = (KUBELET, NODE_WINDOWS, OBJECTS, HUB_EVENTS)

METRICS = Topic("metrics")
USAGE = Topic("usage")
COMPLIANCE = Topic("compliance", compacted=True)
CLUSTERS = Topic("clusters", compacted=True)
HUBS = Topic("hubs", compacted=True)
CHANGES = Topic("changes")
FINDINGS = Topic("findings", compacted=True)
POLICY_EVENTS = Topic("policy-events")
WORKLOAD_USAGE = Topic("workload-usage")
DEAD_LETTERS = Topic("dead-letters")
OUTPUTS = (METRICS, USAGE, COMPLIANCE, CLUSTERS, HUBS, CHANGES, FINDINGS, DEAD_LETTERS)
# How these are cut into records depends on timing, so `replay` does not print them.
FOR_HISTORY = (POLICY_EVENTS, WORKLOAD_USAGE)
ALL_OUTPUTS = (*OUTPUTS, *FOR_HISTORY)
# How far each hub's topic has been copied. Kafka would forget that with a group's offsets.
INTAKE_OFFSETS = Topic("intake-offsets", compacted=True)
# Workers write it by the clock, so it is no agent's output.
WATCHDOG = Topic("watchdog")
# What the notify sink has sent.
NOTIFICATIONS = Topic("notifications", compacted=True)
_OUR_NAMES = frozenset(
    topic.name for topic in (*INPUTS, *ALL_OUTPUTS, INTAKE_OFFSETS, WATCHDOG, NOTIFICATIONS)
)
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def changelog(agent: str) -> Topic:
    return Topic(f"{agent}-changelog", compacted=True)


def hub_status(hub: str) -> Topic:
    return Topic(f"gh-status.{hub}", foreign=True)


def is_our_name(name: str) -> bool:
    return name.endswith("-changelog") or name in _OUR_NAMES


def may_be_added(topic: Topic) -> bool:
    """Whether Kafka would take the name, and it is none of ours."""
    return bool(NAME.fullmatch(topic.name)) and not (is_our_name(topic.name) or topic.foreign)
