"""The "Kubernetes" dashboard: every metric, from what the InfluxDB sink wrote."""

from dataclasses import dataclass
from typing import Any, Self

from grafana_foundation_sdk.builders import dashboard, timeseries
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models.dashboard import DataSourceRef

from deploy.grafana.parts import board, dropdown, graph
from fleetstream.sinks.line_protocol import CLUSTER_NODES, CLUSTER_PREFIX, FIELD
from tables.usage.catalogue import CATALOGUE, Metric, Unit

_INFLUXDB = DataSourceRef("influxdb", "fleetstream-influxdb")
_UNITS: dict[Unit, str] = {
    "percent": "percent",
    "bytes": "bytes",
    "bytes per second": "binBps",
    "per second": "suffix:/s",
    "count": "short",
}
_DROPDOWNS = ("cluster", "hostname", "namespace")
# Two polls, so that one arriving a moment late leaves no gap in a line.
_POLL_INTERVAL = "20s"
_WINDOW_INTERVAL = "1m"

_CLUSTER_TOTALS = {
    "k8s_pods_count_total": "Pods",
    "k8s_pods_cpu_usage": "CPU of all pods",
    "k8s_namespace_cpu_usage": "CPU by namespace",
    "k8s_namespace_memory_working_set": "Working set by namespace",
    "k8s_namespace_rx_bytes": "Traffic received by namespace",
}
_COUNTS = {
    "k8s_check": "Kubelet polls succeed",
    "k8s_pods_count_total": "Pods",
    "k8s_containers_count": "Containers",
    "k8s_pods_count": "Pods by namespace",
}
# Grafana runs a folded row's queries only when it is opened.
_FOLDED_ROWS = {
    "pod": "Each pod",
    "pods": "All pods, on each node",
    "containers": "All pods and system containers, on each node",
    "node": "Whole nodes",
}
_QUANTITIES = {
    "cpu_usage": "CPU",
    "memory_usage": "Memory",
    "memory_working_set": "Working set",
    "page_faults": "Page faults",
    "major_page_faults": "Major page faults",
    "rx_bytes": "Traffic received",
    "tx_bytes": "Traffic sent",
    "rx_errors": "Receive errors",
    "tx_errors": "Send errors",
}


def kubernetes() -> dashboard.Dashboard:
    metrics = {metric.name: metric for metric in CATALOGUE}
    made = board("fleetstream-kubernetes", "Kubernetes", "Usage as the kubelets report it.")
    made.with_variable(_dropdown("cluster", "k8s_check"))
    for name, measurement in (("hostname", "k8s_check"), ("namespace", "k8s_pods_count")):
        made.with_variable(
            _dropdown(name, measurement).multi(True).include_all(True).all_value(".*")
        )

    made.with_row(dashboard.Row("Cluster totals, over all nodes"))
    nodes = Metric(CLUSTER_NODES, (), "count", "Nodes whose figures are in the totals.")
    made.with_panel(_graph("Nodes reporting", nodes, "cluster", _WINDOW_INTERVAL))
    for name, title in _CLUSTER_TOTALS.items():
        made.with_panel(_graph(title, _summed(metrics[name]), "cluster", _WINDOW_INTERVAL))

    made.with_row(dashboard.Row("Counts, on each node"))
    for name, title in _COUNTS.items():
        made.with_panel(_graph(title, metrics[name]).span(6))

    made.with_row(dashboard.Row("Namespaces, on each node"))
    for quantity, title in _QUANTITIES.items():
        made.with_panel(_graph(title, metrics[f"k8s_namespace_{quantity}"]))

    for scope, heading in _FOLDED_ROWS.items():
        row = dashboard.Row(heading)
        for quantity, title in _QUANTITIES.items():
            row.with_panel(_graph(title, metrics[f"k8s_{scope}_{quantity}"]))
        made.with_row(row)
    return made


def _summed(metric: Metric) -> Metric:
    description = metric.description.replace("on the node", "in the cluster")
    return metric._replace(name=CLUSTER_PREFIX + metric.name, description=description)


def _graph(
    title: str, metric: Metric, owner: str = "hostname", interval: str = _POLL_INTERVAL
) -> timeseries.Panel:
    tags = [owner, *(tag for tag in ("namespace", "pod_name") if tag in metric.dimensions)]
    filters = [name for name in _DROPDOWNS if name == "cluster" or name in tags]
    # One failed poll must show, however far the graph is zoomed out.
    function = "min" if metric.name == "k8s_check" else "mean"
    groups = ", ".join(f'"{tag}"' for tag in tags)
    query = (
        f'SELECT {function}("{FIELD}") FROM "{metric.name}" '
        f"WHERE {_selected(*filters)} AND $timeFilter "
        f"GROUP BY time($__interval), {groups} fill(null)"
    )
    return (
        graph(_INFLUXDB, title, f"{metric.description} `{metric.name}`", _UNITS[metric.unit])
        .interval(interval)
        .with_target(_InfluxQuery(query, legend=" / ".join(f"$tag_{tag}" for tag in tags)))
    )


def _dropdown(name: str, measurement: str) -> dashboard.QueryVariable:
    """Each offers only what lies within the choices to its left."""
    earlier = _DROPDOWNS[: _DROPDOWNS.index(name)]
    where = f" WHERE {_selected(*earlier)}" if earlier else ""
    query = f'SHOW TAG VALUES FROM "{measurement}" WITH KEY = "{name}"{where}'
    return dropdown(_INFLUXDB, name, query)


def _selected(*names: str) -> str:
    # Grafana escapes a value for a regular expression, slashes too, but not for InfluxQL's quotes.
    return " AND ".join(f'"{name}" =~ /^${{{name}:regex}}$/' for name in names)


@dataclass
class _InfluxQuery(Dataquery, Builder[Dataquery]):
    """The library has no builder for InfluxDB."""

    query: str
    legend: str

    def build(self) -> Self:
        return self

    def to_json(self) -> dict[str, Any]:
        return {
            "refId": "A",
            "rawQuery": True,
            "resultFormat": "time_series",
            "query": self.query,
            "alias": self.legend,
        }
