"""Kubernetes Events as root policy events and cluster events."""

from producers.hub.objects import POLICY_GROUP, KubernetesEvent
from streams.hub import ClusterEvent, EventSource, PolicyEvent

INVOLVED_KINDS = ("ManagedCluster", "Job", "Policy")
_PROVISIONING = {"SuccessfulCreate": "has started", "Completed": "has finished"}


def root_policy_event(event: KubernetesEvent) -> PolicyEvent | None:
    """Its `policy_id` is empty if the Event names no uid, and its `compliance` is yet to be set."""
    involved = event.involved_object
    group = involved.api_version.partition("/")[0]
    # Kyverno, for one, also has a kind called Policy.
    if involved.kind != "Policy" or group not in (POLICY_GROUP, ""):
        return None
    return PolicyEvent(
        event_name=event.metadata.name,
        event_namespace=event.metadata.namespace,
        message=event.message,
        reason=event.reason,
        count=event.series.count if event.series else event.count,
        source=EventSource(component=_reporter(event) or None, host=event.source.host),
        created_at=event.time,
        policy_id=involved.uid,
    )


def cluster_event(event: KubernetesEvent, hub_name: str) -> ClusterEvent | None:
    """About a ManagedCluster or a Job that provisions one. `cluster_id` is yet to be set."""
    involved = event.involved_object
    if involved.kind == "ManagedCluster" and involved.name:
        cluster, message = involved.name, event.message
    elif involved.kind == "Job" and _provisions(involved.name, event.metadata.namespace):
        cluster = event.metadata.namespace
        progress = _PROVISIONING.get(event.reason, "reports")
        message = f"Provisioning job {involved.name} {progress}: {event.message}"
    else:
        return None
    return ClusterEvent(
        event_namespace=event.metadata.namespace,
        event_name=event.metadata.name,
        cluster_name=cluster,
        leaf_hub_name=hub_name,
        message=message,
        reason=event.reason,
        reporting_controller=_reporter(event),
        reporting_instance=event.reporting_instance,
        type=event.type,
        created_at=event.time,
    )


def _provisions(job: str, cluster: str) -> bool:
    """By the names that Hive gives its Jobs, which run in the cluster's namespace."""
    installs = job.startswith(f"{cluster}-") and job.endswith("-provision")
    return installs or job == f"{cluster}-imageset"


def _reporter(event: KubernetesEvent) -> str:
    return event.reporting_component or event.source.component or ""
