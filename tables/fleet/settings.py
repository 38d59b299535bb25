"""The `fleet` section of the configuration."""

from typing import Literal

from streams.settings import Positive, Seconds, Settings
from streams.times import DAY_S, HOUR_S, MINUTE_S


class FleetSettings(Settings, frozen=True):
    dialect: Literal["auto", "agent", "reference"] = "auto"
    """Forces one reading of the two compliance types; `auto` goes by each message's shape."""
    hub_silent_seconds: Seconds = 5 * MINUTE_S
    """A hub that sends nothing for this long is inactive."""
    hub_retention_seconds: Seconds = 2 * 365 * DAY_S
    """A hub that stays inactive for this long is deleted, with its clusters and policies."""
    detached_retention_seconds: Seconds = 7 * DAY_S
    """A detached cluster is deleted after this long."""
    unlisted_retention_seconds: Seconds = 30 * DAY_S
    """An unfinished import that its hub never listed is deleted this long after its last event."""
    event_retention_seconds: Seconds = DAY_S
    """Policy and cluster events are kept for this long."""
    history_days: Positive = 30
    """Daily compliance history is kept for this many days, today included."""
    import_stuck_seconds: Seconds = 15 * MINUTE_S
    """`ImportStuck` fires when an import has not advanced for this long."""
    flapping_count: Positive = 3
    """`ComplianceFlapping` fires when a pair turns non-compliant more than this many times."""
    flapping_seconds: Seconds = HOUR_S
    """The window of `ComplianceFlapping`."""
    churn_count: Positive = 5
    """`PolicyChurn` fires when a policy is propagated to one cluster more than this many times."""
    churn_seconds: Seconds = HOUR_S
    """The window of `PolicyChurn`."""
    storm_count: Positive = 20
    """`PolicyEventStorm` fires when a pair has more replicated events than this in its window."""
    storm_seconds: Seconds = 5 * MINUTE_S
    """The window of `PolicyEventStorm`."""

    def __post_init__(self) -> None:
        if self.event_retention_seconds < max(self.churn_seconds, self.storm_seconds):
            raise ValueError("`eventRetentionSeconds` must cover `churnSeconds` and `stormSeconds`")
