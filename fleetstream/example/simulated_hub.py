"""A made-up hub that reports what happens on it as a real agent would."""

from collections import Counter
from collections.abc import Iterable

from fleetstream.example.cast import RULES, Rule, Site, uid
from streams import hub
from streams.envelope import Event
from streams.records import encode
from streams.times import DAY_S, moment

_CLUSTER_AGE_S = 200 * DAY_S


class SimulatedHub:
    """Tell it what happens in time order. Every pair starts out compliant."""

    def __init__(self, name: str, sites: list[Site], start_s: float) -> None:
        self.name = name
        self.sent: list[Event] = []
        self._sites = {site.name: site for site in sites}
        self._created_s = dict.fromkeys(self._sites, start_s - _CLUSTER_AGE_S)
        self._states: dict[tuple[Rule, str], str] = {}
        self._sends: Counter[str] = Counter()
        info = hub.HubInfo(
            console_url=f"https://console.{name}.example.com",
            grafana_url=f"https://grafana.{name}.example.com",
            cluster_id=uid(name),
        )
        manifests = [site.manifest(self._created_s[site.name]) for site in sites]
        self._send(start_s, hub.HUB_INFO, info)
        self._send(start_s, hub.MANAGED_CLUSTERS, {"resync": manifests})
        self._send(start_s, hub.POLICY_SPECS, {"resync": [rule.manifest(name) for rule in RULES]})
        self._send_base(start_s)

    def beat(self, times_s: Iterable[float]) -> None:
        for time_s in times_s:
            self._send(time_s, hub.HEARTBEAT, [])

    def breaks(self, time_s: float, rule: Rule, *clusters: str) -> None:
        self._turn(time_s, [(rule, cluster) for cluster in clusters], "NonCompliant")

    def heals(self, time_s: float, rule: Rule, *clusters: str) -> None:
        self._turn(time_s, [(rule, cluster) for cluster in clusters], "Compliant")

    def waits(self, time_s: float, rule: Rule, *clusters: str) -> None:
        self._turn(time_s, [(rule, cluster) for cluster in clusters], "Pending")

    def complies(self, time_s: float, cluster: str) -> None:
        self._turn(time_s, [(rule, cluster) for rule in self._rules_of(cluster)], "Compliant")

    def reports(self, time_s: float, cluster: str, reason: str, message: str) -> None:
        event = hub.ClusterEvent(
            event_namespace=cluster,
            event_name=_event_name(cluster, time_s),
            cluster_name=cluster,
            cluster_id=uid("id", cluster) if cluster in self._sites else uid(cluster),
            leaf_hub_name=self.name,
            message=message,
            reason=reason,
            type="Normal",
            created_at=moment(time_s),
        )
        self._send(time_s, hub.CLUSTER_EVENTS, [event], sendmode="batch")

    def joins(self, time_s: float, site: Site, created_s: float) -> None:
        self._sites[site.name], self._created_s[site.name] = site, created_s
        self._send(time_s, hub.MANAGED_CLUSTERS, {"update": [site.manifest(created_s)]})
        propagations = []
        for rule in self._rules_of(site.name):
            self._states[rule, site.name] = "Unknown"
            propagations.append(
                hub.PolicyEvent(
                    event_name=_event_name(rule.name, time_s),
                    event_namespace="policies",
                    message=f"Policy policies/{rule.name} was propagated to cluster "
                    f"{site.name}/{site.name}",
                    reason="PolicyPropagation",
                    count=1,
                    created_at=moment(time_s),
                    policy_id=uid(rule.name, self.name),
                    compliance="Unknown",
                )
            )
        self._send(time_s, hub.ROOT_POLICY_EVENTS, propagations, sendmode="batch")
        self._send_base(time_s)

    def loses(self, time_s: float, cluster: str) -> None:
        manifest = self._sites[cluster].manifest(self._created_s[cluster], available=False)
        self.reports(time_s, cluster, "AvailableUnknown", "The hub has lost contact with it")
        self._send(time_s, hub.MANAGED_CLUSTERS, {"update": [manifest]})

    def removes(self, time_s: float, cluster: str) -> None:
        del self._sites[cluster]
        deleted = hub.ObjectId(id=uid("id", cluster), name=cluster)
        self._send(time_s, hub.MANAGED_CLUSTERS, {"delete": [deleted]})
        self._send_base(time_s)

    def _rules_of(self, cluster: str) -> list[Rule]:
        return [rule for rule in RULES if self._sites[cluster].environment in rule.environments]

    def _turn(self, time_s: float, pairs: list[tuple[Rule, str]], state: str) -> None:
        self._states |= dict.fromkeys(pairs, state)
        events = [
            hub.PolicyEvent(
                event_name=_event_name(f"policies.{rule.name}", time_s),
                event_namespace=cluster,
                message=rule.report(state),
                reason="PolicyStatusSync",
                count=1,
                created_at=moment(time_s),
                policy_id=uid(rule.name, self.name),
                cluster_id=uid("id", cluster),
                cluster_name=cluster,
                compliance=state,
            )
            for rule, cluster in pairs
        ]
        self._send(time_s, hub.REPLICATED_POLICY_EVENTS, events, sendmode="batch")
        overlay = [
            status
            for status in self._statuses(with_compliant=False)
            if status.non_compliant_clusters
            or status.pending_compliance_clusters
            or status.unknown_compliance_clusters
        ]
        bases = self._sends[hub.COMPLIANCE_BASE]
        dependency = str(hub.Version(bases, bases))
        self._send(time_s, hub.COMPLIANCE_OVERLAY, overlay, extdependencyversion=dependency)

    def _send_base(self, time_s: float) -> None:
        self._send(time_s, hub.COMPLIANCE_BASE, self._statuses(with_compliant=True))

    def _statuses(self, *, with_compliant: bool) -> list[hub.PolicyStatus]:
        statuses = []
        for rule in RULES:
            if not any(site.environment in rule.environments for site in self._sites.values()):
                continue
            status = hub.PolicyStatus(
                policy_id=uid(rule.name, self.name),
                non_compliant_clusters=self._in_state(rule, "NonCompliant"),
                unknown_compliance_clusters=self._in_state(rule, "Unknown"),
                pending_compliance_clusters=self._in_state(rule, "Pending"),
            )
            if with_compliant:
                status.compliant_clusters = self._in_state(rule, "Compliant")
            statuses.append(status)
        return statuses

    def _in_state(self, rule: Rule, state: str) -> list[str]:
        placed = (
            name for name, site in self._sites.items() if site.environment in rule.environments
        )
        return [name for name in placed if self._states.get((rule, name), "Compliant") == state]

    def _send(self, time_s: float, event_type: str, data: object, **extensions: str) -> None:
        version = hub.Version(self._sends[event_type], self._sends[event_type] + 1)
        self._sends[event_type] += 1
        event = Event(
            type=event_type,
            source=self.name,
            id=uid(str(len(self.sent)), self.name),
            time_s=time_s,
            data=encode(data),
            extensions={hub.VERSION: str(version), **extensions},
        )
        self.sent.append(event)


def _event_name(about: str, time_s: float) -> str:
    return f"{about}.{int(time_s) * 10**9:x}"
