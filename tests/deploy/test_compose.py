"""The Compose file and the image's inputs, checked without a container engine."""

import tomllib
from urllib.parse import urlsplit

import pytest
import yaml

from devenv.processes import ROOT
from fleetstream.cli.flags import is_given
from fleetstream.commands.replay import replay
from fleetstream.views.access import Access
from tests.support.chart import Container, configuration

DEPLOY = ROOT / "deploy"


def load(file):
    return yaml.safe_load((DEPLOY / file).read_text())


SERVICES = load("compose.yaml")["services"]


def mounts(service):
    pairs = (volume.split(":")[:2] for volume in service.get("volumes", ()))
    return {target: DEPLOY / source for source, target in pairs}


@pytest.fixture
def configs(monkeypatch):
    def of(service):
        env = {k: str(mounts(service).get(v, v)) for k, v in service["environment"].items()}
        return configuration(Container(service["command"], env), monkeypatch)

    return {name: of(service) for name, service in SERVICES.items() if "build" in service}


def test_every_command_is_accepted_and_names_the_advertised_broker(configs):
    advertised = SERVICES["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"].split(",")
    assert configs.keys() == {"worker-1", "worker-2", "example", "influxdb-sink", "sql-sink"}
    for config in configs.values():
        assert f"CONTAINERS://{config.kafka.servers}" in advertised


def test_the_example_is_published_and_not_printed():
    _, *arguments = SERVICES["example"]["command"]
    with replay.make_context("replay", arguments):
        assert is_given("kafka.servers")


def test_workers_may_listen_and_are_scraped_where_they_advertise(configs):
    [job] = load("compose/prometheus.yaml")["scrape_configs"]
    workers = {name: config.web for name, config in configs.items() if name.startswith("worker")}
    for name, web in workers.items():
        Access(web).check_bind(web.bind)
        assert web.host == name
    advertised = [urlsplit(web.url).netloc for web in workers.values()]
    assert job["static_configs"] == [{"targets": advertised}]


def test_grafana_reads_what_the_sink_and_prometheus_write(configs):
    provisioned = load("grafana/provisioning/datasources/fleetstream.yaml")["datasources"]
    sources = {source["type"]: source for source in provisioned}
    for url in (urlsplit("//" + source["url"].split("//")[-1]) for source in provisioned):
        assert SERVICES[url.hostname]["ports"][0].endswith(f":{url.port}")
    sink, influxdb = configs["influxdb-sink"].sinks.influxdb, sources["influxdb"]
    assert (sink.url, sink.database) == (influxdb["url"], influxdb["jsonData"]["dbName"])
    assert sink.database == SERVICES["influxdb"]["environment"]["INFLUXDB_DB"]
    history, server = (
        sources["grafana-postgresql-datasource"],
        SERVICES["postgresql"]["environment"],
    )
    login = f"{history['user']}:{history['secureJsonData']['password']}"
    assert login == f"{server['POSTGRES_USER']}:{server['POSTGRES_PASSWORD']}"
    url = f"postgresql://{login}@{history['url']}/{history['jsonData']['database']}"
    assert {configs[name].history.url for name in ("sql-sink", "worker-1")} == {url}
    [provider] = load("grafana/provisioning/dashboards/fleetstream.yaml")["providers"]
    assert list(mounts(SERVICES["grafana"])[provider["options"]["path"]].glob("*.json"))


def test_ports_are_published_on_loopback_and_mounted_files_exist():
    for service in SERVICES.values():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))
        assert all(source.exists() for source in mounts(service).values())


def test_the_build_context_has_all_that_the_wheel_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    sent = {line[1:] for line in lines if line.startswith("!")}
    assert sent == {*packages, project["project"]["readme"], "pyproject.toml", "requirements.txt"}
