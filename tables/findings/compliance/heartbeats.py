"""A heartbeat confirms that the stored reports are current, or tells that their kind is gone."""

from streams.objects import Heartbeat
from streams.times import MINUTE_S
from tables.findings.cluster import Cluster
from tables.findings.compliance import tallies
from tables.findings.compliance.state import FEED, KINDS, REPORTS

# Discovery lags behind the watch, and an API server that has just started can leave a group out.
_ABSENT_S = MINUTE_S


def note(cluster: Cluster, heartbeat: Heartbeat) -> None:
    step, selection = cluster.step, cluster.selection
    if (feed := step.get(FEED)) is None:
        return
    if feed.namespaces != selection.namespaces:
        feed.namespaces = selection.namespaces
        _drop_other_namespaces(cluster)
    is_confirmed = True
    for (kind,), served_s in step.scan(KINDS):
        is_watched = _is_watched(heartbeat, kind)
        is_gone = is_watched is None and served_s + _ABSENT_S <= step.now_s
        if is_gone or not selection.reads_results(kind):
            step.delete(KINDS, kind)
            for key in step.keys(REPORTS, kind):
                tallies.remove(cluster, key)
            continue
        if is_watched is not None:
            step.put(KINDS, kind, step.now_s)
        if not is_watched and step.keys(REPORTS, kind, limit=1):
            is_confirmed = False
    if is_confirmed:
        feed.confirmed_s = step.now_s
    step.put(FEED, (), feed)


def _drop_other_namespaces(cluster: Cluster) -> None:
    for key in cluster.step.keys(REPORTS):
        if key[1] and not cluster.selection.covers(key[1]):
            tallies.remove(cluster, key)


def _is_watched(heartbeat: Heartbeat, kind: str) -> bool | None:
    """None if the cluster does not serve the kind."""
    if (kinds := heartbeat.policy_kinds) is None:  # A recording's, or an earlier release's.
        return True
    return kinds.get(kind, kinds.get(kind.partition(".")[2]))
