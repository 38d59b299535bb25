"""What summaries lack and Pod objects have: labels, and whether a pod is on the host's network."""

from collections import OrderedDict
from sys import intern
from typing import Any, NamedTuple

from streams.kubelet import Summary

# Twice the pods of the largest cluster, so it is reached only if deletions were missed.
MAX_PODS = 300_000
# A deleted pod lingers in summaries for seconds. Counting them, not timing them, lets a replay
# repeat exactly; the largest cluster takes over a minute to delete this many.
MAX_DELETED_PODS = 10_000

_PodName = tuple[str, str]


class _Facts(NamedTuple):
    uid: object
    labels: dict[str, str] | None
    host_network: bool


class PodFacts:
    """Joined by namespace and name, since a static pod's uid differs from its mirror's."""

    def __init__(self) -> None:
        self._present: OrderedDict[_PodName, _Facts] = OrderedDict()
        self._deleted: OrderedDict[_PodName, _Facts] = OrderedDict()

    def observe(self, event_type: str, pod: dict[str, Any]) -> None:
        """Takes an ADDED, MODIFIED or DELETED watch event. What names no pod is ignored."""
        metadata = _member(pod, "metadata")
        namespace, name = metadata.get("namespace"), metadata.get("name")
        if not (isinstance(namespace, str) and isinstance(name, str)):
            return
        key = (intern(namespace), name)
        host_network = _member(pod, "spec").get("hostNetwork") is True
        facts = _Facts(metadata.get("uid"), _labels(metadata), host_network)
        if event_type != "DELETED":
            _remember(self._present, key, facts, MAX_PODS)
            return
        # A relist can report a pod's deletion after its successor of the same name.
        known = self._present.get(key, facts)
        if facts.uid in (known.uid, None):
            self._present.pop(key, None)
            _remember(self._deleted, key, known, MAX_DELETED_PODS)

    def attach(self, summary: Summary) -> None:
        """Sets the facts on each pod that is known. The others keep what they carry."""
        for pod in summary.pods or ():
            if pod.pod_ref is None:
                continue
            key = (pod.pod_ref.namespace or "", pod.pod_ref.name or "")
            if facts := self._present.get(key) or self._deleted.get(key):
                pod.labels, pod.host_network = facts.labels, facts.host_network


def _remember(pods: OrderedDict[_PodName, _Facts], key: _PodName, facts: _Facts, most: int) -> None:
    pods[key] = facts
    pods.move_to_end(key)
    if len(pods) > most:
        pods.popitem(last=False)


def _labels(metadata: dict[str, Any]) -> dict[str, str] | None:
    # Interned, because a workload's pods all repeat the same few.
    labels = _member(metadata, "labels").items()
    return {intern(key): intern(value) for key, value in labels if isinstance(value, str)} or None


def _member(owner: object, name: str) -> dict[str, Any]:
    value = owner.get(name) if isinstance(owner, dict) else None
    return value if isinstance(value, dict) else {}
