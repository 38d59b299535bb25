"""Reads an output message as the record that it holds, with its time."""

from collections.abc import Callable
from hashlib import blake2b
from typing import Any

from msgspec.structs import replace

from fleetstream.history.ordering import Dated
from streams.envelope import Message, read_event, read_key
from streams.errors import BadInput
from streams.findings import Context, Finding, Impact, Resource
from streams.fleet import Cluster, Compliance
from streams.records import Record, decode
from streams.times import format_time, moment, parse_time
from streams.topics import CLUSTERS, COMPLIANCE, FINDINGS, Topic

_TIME = "ce_time"


def dated_tombstone(message: Message, time_s: float) -> Message:
    """A tombstone has no time of its own. Given one, it ends what its subject's last record has
    left open: after a `restore`, or if compaction took the deletion before it was read."""
    return replace(message, headers=[(_TIME, format_time(time_s).encode())])


def read(message: Message, shape: type[Record]) -> Dated[Any] | None:
    """None if there is nothing to write. Raises `BadInput`."""
    if message.value is None:
        time, gone = dict(message.headers).get(_TIME), _GONE.get(message.topic)
        if time is None or gone is None:
            return None
        return Dated(gone(read_key(message)), parse_time(time.decode()), "", is_tombstone=True)
    event = read_event(message)
    if event.time_s is None:
        raise BadInput("the event has no `time`")
    # Another producer's ids may not be unique.
    digest = blake2b(f"{event.id} {event.time_s} ".encode() + event.data, digest_size=16)
    return Dated(decode(event.data, shape), event.time_s, digest.hexdigest())


def _gone_policy(key: str) -> Compliance:
    hub, _, policy_id = key.partition("/")
    lists: dict[str, Any] = {"compliant": [], "non_compliant": [], "pending": [], "unknown": []}
    return Compliance(hub=hub, policy_id=policy_id, changes=[], deleted=True, **lists)


def _gone_cluster(key: str) -> Cluster:
    hub, _, name = key.partition("/")
    return Cluster(hub=hub, name=name, stages=[], timeline=[], deleted=True)


def _gone_finding(key: str) -> Finding:
    return Finding(
        fingerprint=key,
        status="resolved",
        reason="",
        severity="INFO",
        title="",
        message="",
        resource=Resource(kind="", name=""),
        count=0,
        starts_at=moment(0),
        impact=Impact(affected=0, unit=""),
        context=Context(related=[], events=[], metrics=[], logs=[]),
    )


_GONE: dict[Topic, Callable[[str], Record]] = {
    COMPLIANCE: _gone_policy,
    CLUSTERS: _gone_cluster,
    FINDINGS: _gone_finding,
}
