"""Why a finding fires or a change is published. The configuration sets severities by these."""

from typing import NamedTuple

from streams.findings import Severity


class Reason(NamedTuple):
    severity: Severity
    title: str
    """Completes a sentence that begins with the resource."""
    when: str


FINDING_REASONS = {
    "CrashLoopBackOff": Reason(
        "HIGH", "is crash looping", "A container keeps exiting, init containers included"
    ),
    "OOMKilled": Reason(
        "HIGH",
        "is running out of memory",
        "A container ended with that reason, even if it runs again. Covers the crash loop too",
    ),
    "ImagePullBackOff": Reason(
        "WARNING", "cannot pull an image", "An image cannot be pulled, or its name is invalid"
    ),
    "ContainerConfigError": Reason(
        "WARNING", "cannot start a container", "A container cannot be created or started"
    ),
    "Unschedulable": Reason(
        "WARNING", "cannot be scheduled", "No node has fitted a pod for two minutes"
    ),
    "Pending": Reason(
        "WARNING", "is stuck pending", "A pod is pending for two minutes, with no more exact reason"
    ),
    "NotReady": Reason(
        "WARNING",
        "is not ready",
        "A pod whose containers all ran is unready for two minutes, with no more exact reason",
    ),
    "PodFailed": Reason("HIGH", "has a failed pod", "A pod failed, and is not a Job's"),
    "Evicted": Reason("HIGH", "has an evicted pod", "A pod was evicted, and is not a Job's"),
    "JobFailed": Reason(
        "HIGH", "has failed", "A Job has the Failed condition, until its CronJob next succeeds"
    ),
    "RolloutFailed": Reason(
        "HIGH", "failed to roll out", "A Deployment passed its progress deadline"
    ),
    "WorkloadDown": Reason(
        "CRITICAL",
        "is down",
        "A workload that was serving, and still wants replicas, has none ready for five minutes",
    ),
    "NodeNotReady": Reason(
        "CRITICAL",
        "is not ready",
        "Ready is False or Unknown. A new node gets five minutes; a cordoned one is WARNING",
    ),
    "NodePressure": Reason("HIGH", "is under pressure", "A node is short of memory, disk or PIDs"),
    "VolumeFailed": Reason("HIGH", "has failed", "A volume is Failed, or a claim is Lost"),
    "ConditionFailed": Reason(
        "WARNING", "is not ready", "A configured custom resource's Ready or Available is False"
    ),
    "MemoryNearLimit": Reason(
        "WARNING",
        "is near its memory limit",
        "A pod's working set passed 90% of its limit in a window, and OOMKilled is not firing",
    ),
    "KubeletUnreachable": Reason(
        "HIGH",
        "has an unreachable kubelet",
        "Polls have failed for a minute, and the node has no NodeNotReady",
    ),
    "SourceSilent": Reason(
        "HIGH",
        "has stopped reporting",
        "A cluster's watcher, or a Ready node's poller, has sent nothing for five minutes",
    ),
}

# A change may also have the reason of a problem that the object has.
CHANGE_REASONS = (
    "ResourceCreated",
    "ResourceModified",
    "ResourceDeleted",
    "ScalingUp",
    "ScalingDown",
    "ImageChanged",
    "Terminating",
    "Cordoned",
    "Uncordoned",
)
