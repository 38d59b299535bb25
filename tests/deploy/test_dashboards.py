"""The dashboards' queries on the real InfluxDB and Prometheus. Grafana itself is not run."""

import json
import re
from functools import partial
from importlib.resources import files
from urllib.parse import urlencode

import pytest
import yaml

from deploy.grafana.generate import DIRECTORY, generate
from devenv.prometheus import Prometheus
from devenv.workers import http_get
from tables.usage.catalogue import CATALOGUE
from tests.support.commands import kafka_flags
from tests.support.sinks import poll, running_influxdb, send, start_sink

# Every character that means something to InfluxQL or to a regular expression.
CLUSTER = 'eu/west (it\'s "1"), a.b|c$'


def load(name):
    return json.loads((DIRECTORY / f"{name}.json").read_text())


def graphs(dashboard):
    nested = [panel for outer in dashboard["panels"] for panel in (outer, *outer.get("panels", []))]
    return [panel for panel in nested if panel["type"] != "row"]


def influxql():
    """Each graph's query, by the measurement that it reads."""
    queries = [graph["targets"][0]["query"] for graph in graphs(load("kubernetes"))]
    return {re.search(r'FROM "(\w+)"', query)[1]: query for query in queries}


def interpolate(query, start_ms=0, end_ms=0, **selected):
    """As Grafana documents it. A dropdown that is not in `selected` is at All."""

    def regex(found):
        if found[1] not in selected:
            return ".*"
        values = [re.sub(r"[\\^$*+?.()|[\]{}/]", r"\\\g<0>", v) for v in selected[found[1]]]
        return values[0] if len(values) == 1 else f"({'|'.join(values)})"

    query = query.replace("$timeFilter", f"time >= {start_ms}ms and time <= {end_ms}ms")
    return re.sub(r"\$\{(\w+):regex\}", regex, query.replace("$__interval", "1m"))


def test_the_committed_files_are_what_the_generator_writes():
    committed = {file.name: file.read_text() for file in DIRECTORY.iterdir()}

    assert committed == generate(), "run `python -m deploy.grafana.generate`"


def test_every_metric_has_a_graph():
    assert {metric.name for metric in CATALOGUE} <= influxql().keys()


@pytest.mark.parametrize("name", ["kubernetes", "pipeline", "compliance"])
def test_every_data_source_is_provisioned(name):
    file = DIRECTORY.parent / "provisioning/datasources/fleetstream.yaml"
    provisioned = {(s["type"], s["uid"]) for s in yaml.safe_load(file.read_text())["datasources"]}
    dashboard = load(name)

    for user in (*graphs(dashboard), *dashboard["templating"]["list"]):
        assert (user["datasource"]["type"], user["datasource"]["uid"]) in provisioned


async def test_every_graph_and_dropdown_has_data_for_the_recording(kafka, commands, tmp_path):
    with running_influxdb(tmp_path / "influxdb") as influxdb:
        # Ready first, or the replay could create the topics with its own count of partitions.
        commands.worker(kafka).ready()
        recording = files("fleetstream.example") / "kubelet.jsonl.gz"
        replay = commands.run("replay", recording, "--cluster", CLUSTER, *kafka_flags(kafka))
        assert replay.returncode == 0, replay.stderr
        await send(kafka, poll(0, {"k8s_check": 1}, cluster="other", hostname="elsewhere"))
        sink = start_sink(commands, kafka, "influxdb", url=influxdb.url)
        sink.wait_until(lambda: len(influxdb.query("SELECT * FROM k8s_check")) == 61, "every poll")
        times = [
            r["time"] for r in influxdb.query("SELECT * FROM k8s_check WHERE cluster != 'other'")
        ]

        def rows(query, **selected):
            text = interpolate(query, min(times), max(times), cluster=[CLUSTER], **selected)
            return [row for row in influxdb.query(text) if None not in row.values()]

        dropdowns = {v["name"]: v["query"] for v in load("kubernetes")["templating"]["list"]}
        offered = {name: {row["value"] for row in rows(q)} for name, q in dropdowns.items()}
        assert offered == {
            "cluster": {CLUSTER, "other"},
            "hostname": {"node-1"},
            "namespace": {"batch", "monitoring", "shop"},
        }

        queries = influxql()
        sink.wait_until(lambda: rows(queries["cluster_k8s_namespace_rx_bytes"]), "cluster totals")
        for chosen in ({}, {"hostname": ["node-1"], "namespace": ["batch", "shop"]}):
            assert [name for name, query in queries.items() if not rows(query, **chosen)] == []

        batch = rows(queries["k8s_pod_cpu_usage"], namespace=["batch"])
        assert {row["namespace"] for row in batch} == {"batch"}
        limited_to_250m = [row["mean"] for row in batch if row["pod_name"].startswith("cruncher")]
        assert limited_to_250m
        assert all(22 <= percent <= 29 for percent in limited_to_250m)


@pytest.fixture
def start_prometheus(tmp_path):
    processes = []

    def start(worker):
        targets = [{"targets": [worker.url.removeprefix("http://")]}]
        job = {"job_name": "workers", "scrape_interval": "1s", "static_configs": targets}
        server = Prometheus(tmp_path / "prometheus", {"scrape_configs": [job]})
        processes.append(server.process)
        return server.url

    yield start
    for process in processes:
        process.kill()


def test_every_health_graph_has_data_from_a_worker(kafka, commands, start_prometheus):
    worker = commands.worker(kafka).ready()
    prometheus = start_prometheus(worker)
    assert commands.run("replay", "--example", *kafka_flags(kafka)).returncode == 0
    dashboard = load("pipeline")

    def series(query):
        query = query.replace("$job", "workers").replace("$__rate_interval", "1m")
        answer = http_get(f"{prometheus}/api/v1/query?{urlencode({'query': query})}")
        return answer and json.loads(answer)["data"]["result"]

    (dropdown,) = dashboard["templating"]["list"]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", dropdown["query"]).groups()
    assert worker.wait_until(lambda: series(metric), metric)[0]["metric"][label] == "workers"
    for graph in graphs(dashboard):
        (target,) = graph["targets"]
        found = worker.wait_until(partial(series, target["expr"]), graph["title"])
        assert (
            set(re.findall(r"\{\{(\w+)\}\}", target["legendFormat"])) <= found[0]["metric"].keys()
        )
