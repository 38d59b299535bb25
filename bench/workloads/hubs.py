"""What a real agent sends for a hub on which every policy is placed on every cluster."""

import uuid
from collections.abc import Iterator
from typing import Any

from streams import hub
from streams.envelope import Event
from streams.records import encode
from streams.times import format_time

EVENTS_PER_MESSAGE = 100
_VIOLATION = "NonCompliant; violation - limitranges [memory-limits] not found in namespace default"
_REMEDY = "Compliant; notification - limitranges [memory-limits] found as specified"


class Hub:
    def __init__(self, name: str, clusters: int = 300, policies: int = 50) -> None:
        self.name = name
        self.clusters = [f"{name}-cluster-{number:04}" for number in range(clusters)]
        self.policies = [_uid(f"{name} policy {number}") for number in range(policies)]
        self._sent = 0

    def start(self, time_s: float) -> list[Event]:
        """Everything is compliant."""
        clusters = [self._cluster(number, name) for number, name in enumerate(self.clusters)]
        specs = [self._spec(number, uid) for number, uid in enumerate(self.policies)]
        base = [{"policyId": uid, "compliantClusters": self.clusters} for uid in self.policies]
        return [
            self.heartbeat(time_s),
            self._event(hub.MANAGED_CLUSTERS, {"resync": clusters}, time_s),
            self._event(hub.POLICY_SPECS, {"resync": specs}, time_s),
            self._event(hub.COMPLIANCE_BASE, base, time_s, extversion="1.1"),
        ]

    def heartbeat(self, time_s: float) -> Event:
        return self._event(hub.HEARTBEAT, [], time_s)

    def flip(self, time_s: float, *, compliant: bool) -> Event:
        broken = [{"policyId": uid, "nonCompliantClusters": self.clusters} for uid in self.policies]
        overlay = [] if compliant else broken
        return self._event(hub.COMPLIANCE_OVERLAY, overlay, time_s, extdependencyversion="2.1")

    def replicated_events(self, time_s: float, *, compliant: bool) -> Iterator[Event]:
        """One for each pair, cluster by cluster, so that every message touches every policy."""
        entries = [
            {
                "eventName": f"policies.policy-{number}.{int(time_s * 1e9) + position:x}",
                "eventNamespace": cluster,
                "message": _REMEDY if compliant else _VIOLATION,
                "reason": "PolicyStatusSync",
                "count": 1,
                "source": {"component": "policy-status-history-sync"},
                "createdAt": format_time(int(time_s)),
                "policyId": uid,
                "clusterId": _uid(cluster),
                "clusterName": cluster,
                "compliance": "Compliant" if compliant else "NonCompliant",
            }
            for position, cluster in enumerate(self.clusters)
            for number, uid in enumerate(self.policies)
        ]
        for first in range(0, len(entries), EVENTS_PER_MESSAGE):
            batch = entries[first : first + EVENTS_PER_MESSAGE]
            yield self._event(hub.REPLICATED_POLICY_EVENTS, batch, time_s)

    def cluster_event(self, cluster: str, reason: str, time_s: float) -> Event:
        entry = {
            "eventName": f"{cluster}.{int(time_s * 1e9):x}",
            "clusterName": cluster,
            "reason": reason,
            "createdAt": format_time(int(time_s)),
        }
        return self._event(hub.CLUSTER_EVENTS, [entry], time_s)

    def _cluster(self, number: int, name: str) -> dict[str, Any]:
        conditions = (hub.JOINED_CONDITION, hub.AVAILABLE_CONDITION)
        labels = {"region": f"region-{number % 12}", "cloud": ("AWS", "Azure", "GCP")[number % 3]}
        status = {
            "conditions": [{"type": condition, "status": "True"} for condition in conditions],
            "capacity": {"cpu": "48", "memory": "196Gi"},
            "allocatable": {"cpu": "45", "memory": "180Gi"},
            "version": {"kubernetes": "v1.34.3"},
            "clusterClaims": [{"name": hub.ID_CLAIM, "value": _uid(name)}],
        }
        return {"metadata": {"name": name, "uid": _uid(name), "labels": labels}, "status": status}

    def _spec(self, number: int, uid: str) -> dict[str, Any]:
        annotations = {
            hub.STANDARDS_ANNOTATION: ("NIST SP 800-53", "PCI", "CIS")[number % 3],
            hub.CATEGORIES_ANNOTATION: f"Category {number % 7}",
            hub.CONTROLS_ANNOTATION: f"Control {number % 20}",
        }
        metadata = {"name": f"policy-{number}", "namespace": "policies", "uid": uid}
        spec = {"remediationAction": "inform", "disabled": False}
        return {"metadata": metadata | {"annotations": annotations}, "spec": spec}

    def _event(self, event_type: str, data: object, time_s: float, **extensions: str) -> Event:
        self._sent += 1
        return Event(
            type=event_type,
            source=self.name,
            id=_uid(f"{self.name} message {self._sent}"),
            time_s=time_s,
            data=encode(data),
            extensions={hub.VERSION: f"{self._sent}.{self._sent}"} | extensions,
        )


def _uid(name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))
