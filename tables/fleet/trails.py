"""What a pair's events leave behind: which of them were seen and when, and the latest violation.

A policy's trails share a few keys, by a hash of the cluster, and each stays encoded until it is
needed. So a batch is cheap whether it is about one policy or about one cluster.
"""

from zlib import crc32

import msgspec

from tables.fleet.matrix import MATRICES, Matrix
from tables.fleet.settings import FleetSettings
from tables.shelf import Shelf, encode_value
from tables.step import Step

# Part of the stored format.
SHARDS = [str(shard) for shard in range(16)]
# The policy of a cluster's own events, and the cluster of a root policy's.
NONE = ""

EXPIRED = "trails-expired"

# When each event happened, by its digest.
Marks = dict[bytes, float]


class Violation(msgspec.Struct, array_like=True, frozen=True, order=True, gc=False):
    time_s: float
    message: str


class Trail(msgspec.Struct, array_like=True, gc=False):
    events: Marks = {}
    propagations: Marks = {}
    violation: Violation | None = None


# By shard and policy: each cluster's `Trail`.
TRAILS = Shelf("trails", dict[str, msgspec.Raw])
decode = msgspec.msgpack.Decoder(Trail).decode


def shard_of(cluster: str) -> str:
    return SHARDS[crc32(cluster.encode()) % len(SHARDS)]


class Trails:
    """One policy's trails, each decoded when it is asked for. Changes last once they are saved."""

    def __init__(self, step: Step, policy_id: str) -> None:
        self._step = step
        self._policy_id = policy_id
        self._shards: dict[str, dict[str, msgspec.Raw]] = {}
        self._opened: dict[str, tuple[dict[str, msgspec.Raw], Trail]] = {}
        self._has_new_shard = False

    def __getitem__(self, cluster: str) -> Trail:
        if cluster in self._opened:
            return self._opened[cluster][1]
        name = shard_of(cluster)
        shard = self._shards.get(name)
        if shard is None:
            shard = self._shards[name] = self._step.get(TRAILS, (name, self._policy_id)) or {}
            self._has_new_shard |= not shard
        trail = decode(shard[cluster]) if cluster in shard else Trail()
        self._opened[cluster] = (shard, trail)
        return trail

    def save(self, settings: FleetSettings) -> None:
        for cluster, (shard, trail) in self._opened.items():
            shard[cluster] = msgspec.Raw(encode_value(trail))
        for name, shard in self._shards.items():
            self._step.put(TRAILS, (name, self._policy_id), shard)
        if self._has_new_shard:
            _schedule_expiry(self._step, settings, self._policy_id)


def expire(step: Step, settings: FleetSettings, policy_id: str) -> None:
    """A violation outlives its event for as long as the pair stays non-compliant."""
    since_s = step.now_s - settings.event_retention_seconds
    violating = set((step.get(MATRICES, policy_id) or Matrix()).non_compliant)
    for shard in SHARDS:
        key = (shard, policy_id)
        kept = {}
        for cluster, stored in (step.get(TRAILS, key) or {}).items():
            trail = decode(stored)
            trail.events = _since(trail.events, since_s)
            trail.propagations = _since(trail.propagations, since_s)
            if trail.events or trail.propagations or (trail.violation and cluster in violating):
                kept[cluster] = msgspec.Raw(encode_value(trail))
        if kept:
            step.put(TRAILS, key, kept)
            _schedule_expiry(step, settings, policy_id)
        else:
            step.delete(TRAILS, key)


def _schedule_expiry(step: Step, settings: FleetSettings, policy_id: str) -> None:
    step.ensure_alarm((EXPIRED, policy_id), step.now_s + settings.event_retention_seconds)


def _since(marks: Marks, since_s: float) -> Marks:
    return {digest: time_s for digest, time_s in marks.items() if time_s > since_s}
