"""The thresholds of findings, and what they carry."""

from typing import Annotated

import msgspec

from streams.settings import Seconds, Settings
from streams.times import DAY_S, MINUTE_S
from tables.labelling import DEFAULT_LABELS, Labelling


class FindingSettings(Settings, frozen=True):
    startup_seconds: Seconds = 2 * MINUTE_S
    """How long a pod may be unschedulable, pending or unready before that is a finding."""
    healthy_seconds: Seconds = 5 * MINUTE_S
    """How long a crash, OOM or memory finding must stay healthy to resolve."""
    workload_down_seconds: Seconds = 5 * MINUTE_S
    """How long a workload that was serving may have no ready replica."""
    node_join_seconds: Seconds = 5 * MINUTE_S
    """How long a new node may take to become Ready."""
    memory_limit_percent: Annotated[float, msgspec.Meta(gt=0, le=100)] = 90
    """The share of its memory limit past which a container is near it."""
    volume_used_percent: Annotated[float, msgspec.Meta(gt=0, le=95)] = 85
    """How full a volume must be for its growth to be a finding."""
    volume_full_seconds: Seconds = 4 * DAY_S
    """How soon a growing volume must be full for that to be a finding."""
    watcher_silent_seconds: Seconds = 5 * MINUTE_S
    """How long a cluster's watcher may send nothing."""
    forget_cluster_seconds: Seconds = 7 * DAY_S
    """How long a silent cluster's objects and findings are kept."""
    controller_seconds: Seconds = 10 * MINUTE_S
    """How long a claim, load balancer, autoscaler, drain or CronJob may wait for its controller."""
    stuck_seconds: Seconds = 20 * MINUTE_S
    """How long work may make no progress: an init container, a rollout, a deletion."""
    ignored_report_sources: tuple[str, ...] = ()
    """Results in policy reports that have such a `source`, perhaps a scanner's, are not read."""
    labels: tuple[str, ...] = DEFAULT_LABELS
    """The keys of the labels that findings carry. One that ends in `*` is a prefix."""
    runbook_url: str | None = None
    """For findings with no `runbook_url` annotation, such as `https://wiki.example/{reason}`."""

    def __post_init__(self) -> None:
        Labelling(self.labels, self.runbook_url)

    @property
    def labelling(self) -> Labelling:
        return Labelling(self.labels, self.runbook_url)
