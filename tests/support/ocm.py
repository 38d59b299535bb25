"""An Open Cluster Management hub's objects, as its controllers write them."""

from contextlib import contextmanager

from producers.hub.objects import CLUSTER_GROUP, CLUSTER_NAME_LABEL, POLICY_GROUP, ROOT_POLICY_LABEL
from streams import hub
from tests.support.kube import Cluster, manifest

POLICY_API, CLUSTER_API = f"{POLICY_GROUP}/v1", f"{CLUSTER_GROUP}/v1"
NAMESPACE = "policies"
PASSWORD = "aHVudGVyMg=="
ALL_TYPES = {
    *(hub.HEARTBEAT, hub.HUB_INFO, hub.MANAGED_CLUSTERS, hub.POLICY_SPECS),
    *(hub.COMPLIANCE_BASE, hub.COMPLIANCE_OVERLAY),
    *(hub.ROOT_POLICY_EVENTS, hub.REPLICATED_POLICY_EVENTS, hub.CLUSTER_EVENTS),
}


def placed(**states):
    """A root policy's status, from each cluster's state."""
    entries = [
        {"clustername": name, "clusternamespace": name} | ({"compliant": state} if state else {})
        for name, state in states.items()
    ]
    worst = "NonCompliant" if "NonCompliant" in states.values() else "Compliant"
    return {"compliant": worst, "status": entries}


def policy(name, **states):
    """Its template embeds a Secret, and so does the annotation that `kubectl apply` leaves."""
    secret = manifest("v1", "Secret", "pull-secret", data={"password": PASSWORD})
    wanted = [{"complianceType": "musthave", "objectDefinition": secret}]
    template = {"severity": "high", "object-templates": wanted}
    definition = manifest(POLICY_API, "ConfigurationPolicy", name, spec=template)
    templates = [{"objectDefinition": definition}]
    spec = {"disabled": False, "remediationAction": "inform", "policy-templates": templates}
    obj = manifest(POLICY_API, "Policy", name, NAMESPACE, spec=spec, status=placed(**states))
    obj["metadata"]["annotations"] = {
        hub.STANDARDS_ANNOTATION: "NIST-CSF",
        "kubectl.kubernetes.io/last-applied-configuration": str(spec),
    }
    return obj


def replica(root, cluster, *history):
    """`history` is (time, message), oldest first."""
    name = f"{NAMESPACE}.{root}"
    entries = [
        {"eventName": f"{name}.{time}", "lastTimestamp": time, "message": message}
        for time, message in reversed(history)
    ]
    status = {"details": [{"templateMeta": {"name": root}, "history": entries}]}
    obj = manifest(POLICY_API, "Policy", name, cluster, spec=policy(root)["spec"], status=status)
    obj["metadata"]["labels"] = {ROOT_POLICY_LABEL: name, CLUSTER_NAME_LABEL: cluster}
    return obj


def joined(claim=None):
    """A ManagedCluster's status."""
    since = {"status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z", "reason": "Done"}
    kinds = (hub.JOINED_CONDITION, hub.AVAILABLE_CONDITION)
    return {
        "conditions": [{"type": kind, "message": "Done", **since} for kind in kinds],
        "version": {"kubernetes": "v1.34.3"},
        "capacity": {"cpu": "8", "memory": "32Gi"},
        "clusterClaims": [{"name": hub.ID_CLAIM, "value": claim}] if claim else [],
    }


def managed_cluster(name, status=None):
    access = [{"url": f"https://{name}.invalid:6443", "caBundle": PASSWORD}]
    spec = {"hubAcceptsClient": True, "managedClusterClientConfigs": access}
    obj = manifest(CLUSTER_API, "ManagedCluster", name, spec=spec, status=status or {})
    obj["metadata"]["labels"] = {"region": "emea"}
    return obj


def event(about, reason, time, message="", namespace=None):
    metadata = about["metadata"]
    involved = {"apiVersion": about["apiVersion"], "kind": about["kind"]}
    involved |= {key: metadata[key] for key in ("namespace", "name", "uid") if key in metadata}
    return manifest(
        "v1",
        "Event",
        f"{metadata['name']}.{reason.lower()}",
        namespace or metadata.get("namespace", "default"),
        involvedObject=involved,
        reason=reason,
        message=message or reason,
        type="Normal",
        count=1,
        lastTimestamp=time,
        source={"component": "controller"},
    )


class Hub(Cluster):
    """A real API server with minimal definitions of OCM's two kinds, and no controllers."""

    def define_clusters(self):
        self.define(CLUSTER_API, "ManagedCluster", "managedclusters", "Cluster")

    def define_policies(self):
        self.define(POLICY_API, "Policy", "policies")

    def add(self, obj):
        """With its status, which creating alone ignores."""
        return self.patch_status(self.create(obj), obj["status"])

    def clear(self):
        self.request("DELETE", f"/apis/{CLUSTER_API}/managedclusters")
        for namespace in ("default", NAMESPACE, "edge-1"):
            self.request("DELETE", f"/apis/{POLICY_API}/namespaces/{namespace}/policies")
            self.request("DELETE", f"/api/v1/namespaces/{namespace}/events")


@contextmanager
def hub_server(directory):
    """It has the namespaces of the tests, and neither kind yet."""
    server = Hub(directory)
    try:
        for namespace in (NAMESPACE, "edge-1"):
            server.create(manifest("v1", "Namespace", namespace))
        yield server
    finally:
        server.stop()
