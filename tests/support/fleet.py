"""Builds what hubs send, and a timeline that sends it."""

from collections import Counter

from streams import hub
from streams.topics import CLUSTERS, COMPLIANCE, FINDINGS, HUB_EVENTS
from tables.fleet.rules import Fleet
from tables.fleet.settings import FleetSettings
from tests.support.timeline import Outputs, Timeline, stamp

HUB = "hub1"
STATE_LISTS = ("compliant", "nonCompliant", "pending", "unknown")


class CountingFleet(Fleet):
    """Keeps what the steps count, which the runner hands on to Prometheus."""

    def __init__(self, settings):
        super().__init__(settings)
        self.counts = Counter()

    def apply(self, step, event):
        super().apply(step, event)
        self.counts.update(step.counts)


class FleetTimeline(Timeline):
    """Messages come from `HUB` unless `source` names another hub."""

    def __init__(self, **settings):
        rules = CountingFleet(FleetSettings(**settings))
        super().__init__(rules)
        self.counts = rules.counts

    def post(self, second, event_type, data, *, source=HUB, **options):
        return self.send_hub(second, source, event_type, data, **options)

    def beat(self, second, **options):
        return self.post(second, hub.HEARTBEAT, [], **options)

    def beat_until(self, second, **options):
        """A heartbeat on each minute after the last message, and time passing up to `second`."""
        outputs = Outputs()
        for beat in range(int(self._second) // 60 * 60 + 60, second + 1, 60):
            outputs += self.beat(beat, **options)
        return Outputs(outputs + self.wait_until(second))

    def base(self, second, version, *statuses, **options):
        return self.post(second, hub.COMPLIANCE_BASE, statuses, extversion=version, **options)

    def overlay(self, second, version, base, *statuses, **options):
        options |= {"extversion": version, "extdependencyversion": base}
        return self.post(second, hub.COMPLIANCE_OVERLAY, statuses, **options)

    def delta(self, second, *statuses, **options):
        return self.post(second, hub.COMPLIANCE_BASE, statuses, **options)

    def full(self, second, *statuses, **options):
        return self.post(second, hub.COMPLIANCE_OVERLAY, statuses, **options)

    def specs(self, second, data, **options):
        return self.post(second, hub.POLICY_SPECS, data, **options)

    def inventory(self, second, data, **options):
        return self.post(second, hub.MANAGED_CLUSTERS, data, **options)

    def cluster_events(self, second, *events, **options):
        return self.post(second, hub.CLUSTER_EVENTS, events, **options)

    def replicated_events(self, second, *events, **options):
        return self.post(second, hub.REPLICATED_POLICY_EVENTS, events, **options)

    def root_events(self, second, *events, **options):
        return self.post(second, hub.ROOT_POLICY_EVENTS, events, **options)

    @property
    def state(self):
        return self.table(HUB_EVENTS)

    def stored(self):
        """Every path in the table with its value, but for the machine's clocks."""
        paths = list(self.state.keys("", "\U0010ffff"))
        return {path: self.state.get(path) for path in paths if not path.startswith("clock\0")}

    def matrix(self):
        """Each policy's clusters and their states, as a reader of the topic holds them."""
        return {
            policy["policyId"]: {name: state for state in STATE_LISTS for name in policy[state]}
            for policy in self.outputs.latest(COMPLIANCE).values()
            if not policy.get("deleted")
        }

    def cluster(self, name="c1"):
        return self.outputs.latest(CLUSTERS)[f"{HUB}/{name}"]

    def findings(self, reason):
        return [each for each in self.outputs.on(FINDINGS) if each["reason"] == reason]

    def life_of(self, reason):
        """Each record of the findings with this reason, as its status and its time."""
        return [
            (each["status"], each.get("endsAt", each["startsAt"])) for each in self.findings(reason)
        ]


def status(policy_id="p1", *, ok=None, bad=(), pending=(), unknown=()):
    """Without `ok` it is an overlay's entry. A string is a list of one-letter clusters."""
    entry = {
        "policyId": policy_id,
        "nonCompliantClusters": list(bad),
        "pendingComplianceClusters": list(pending),
        "unknownComplianceClusters": list(unknown),
    }
    return entry if ok is None else entry | {"compliantClusters": list(ok)}


def policy(uid="p1", name="limits", *, severities=(), **annotations):
    templates = [{"objectDefinition": {"spec": {"severity": each}}} for each in severities]
    prefixed = {f"policy.open-cluster-management.io/{k}": v for k, v in annotations.items()}
    return {
        "kind": "Policy",
        "metadata": {"uid": uid, "name": name, "namespace": "policies", "annotations": prefixed},
        "spec": {"disabled": False, "remediationAction": "inform", "policy-templates": templates},
    }


def managed_cluster(name="c1", *, joined="True", available="True", created=-1000, **labels):
    conditions = {hub.JOINED_CONDITION: joined, hub.AVAILABLE_CONDITION: available}
    return {
        "kind": "ManagedCluster",
        "metadata": {
            "name": name,
            "uid": f"uid-{name}",
            "creationTimestamp": stamp(created),
            "labels": labels,
        },
        "status": {
            "conditions": [{"type": k, "status": v} for k, v in conditions.items() if v],
            "capacity": {"cpu": "8", "pods": 110},
            "allocatable": {"cpu": "7500m"},
            "version": {"kubernetes": "v1.33.1"},
            "clusterClaims": [{"name": hub.ID_CLAIM, "value": f"id-{name}"}],
        },
    }


def cluster_event(second, reason, cluster="c1", *, cluster_id="", serial=0):
    return {
        "eventNamespace": cluster,
        "eventName": f"{cluster}.{reason}.{second}.{serial}",
        "clusterName": cluster,
        "clusterId": cluster_id,
        "reason": reason,
        "message": f"{reason} at {second}",
        "type": "Normal",
        "createdAt": stamp(second),
    }


def replicated_event(second, cluster="a", message="NonCompliant; no quota", *, policy_id="p1"):
    return {
        "eventName": f"policies.limits.{second}",
        "eventNamespace": cluster,
        "message": message,
        "reason": "PolicyStatusSync",
        "count": 1,
        "createdAt": stamp(second),
        "policyId": policy_id,
        "clusterName": cluster,
        "compliance": message.partition(";")[0],
    }


def root_event(second, cluster="a", *, policy_id="p1", message=None):
    propagated = f"Policy policies/limits was propagated to cluster {cluster}/{cluster}"
    return {
        "eventName": f"limits.{cluster}.{second}",
        "eventNamespace": "policies",
        "message": message or propagated,
        "reason": "PolicyPropagation",
        "count": 1,
        "createdAt": stamp(second),
        "policyId": policy_id,
        "compliance": "Unknown",
    }
