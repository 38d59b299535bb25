"""What the chart renders, and what the real command line makes of it."""

import re
import tomllib
from pathlib import Path

import msgspec
import orjson
import pytest
import yaml

from devenv.processes import ROOT
from fleetstream.config import Config
from tests.support.chart import (
    CENTRAL,
    CHART,
    EVERYTHING,
    MEMBER,
    helm,
    merged,
    render,
)

PRODUCERS = {"watcher", "kubelet", "hub"}
SINKS = {"sink-influxdb", "sink-prometheus", "sink-alertmanager", "sink-webhook"}


def source(file):
    return Path(file).read_text().removeprefix("https://").replace(".invalid", "")


@pytest.mark.parametrize(
    ("values", "parts"),
    [
        (CENTRAL, {"worker", "watcher", "kubelet"}),
        (MEMBER, {"watcher", "kubelet"}),
        (EVERYTHING, {"worker", *PRODUCERS, *SINKS}),
    ],
)
def test_it_lints_and_every_container_is_accepted(configs, values, parts):
    linted = helm("lint", "--strict", CHART, values=values)
    assert linted.returncode == 0, linted.stdout
    assert configs(values).keys() == parts


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("central", {"worker", "watcher", "kubelet", "sink-alertmanager"}),
        ("member", {"watcher", "kubelet"}),
        ("hub", {"hub"}),
        ("oauth", {"watcher", "kubelet"}),
        ("msk", {"watcher", "kubelet", "all-nodes"}),
    ],
)
def test_the_manuals_examples_are_accepted(configs, name, parts):
    example = re.search(rf"# {name}\.yaml\n([^`]*)", (ROOT / "docs/deploy.md").read_text())[1]
    assert configs(yaml.safe_load(example)).keys() == parts


def test_settings_arrive_with_their_types_and_text(configs):
    parts, given = configs(EVERYTHING), EVERYTHING["config"]
    for config in parts.values():
        assert (config.kafka.prefix, config.kafka.partitions) == ("42", 6)
    assert parts["watcher"].cluster == parts["kubelet"].cluster == "0123"
    assert parts["watcher"].event_handler == parts["worker"].event_handler
    annotations = parts["worker"].event_handler.filters.annotations
    assert annotations == given["eventHandler"]["filters"]["annotations"]
    assert parts["hub"].hub.max_message_bytes == 10 * 2**20
    kubelet = parts["kubelet"].kubelet
    assert (kubelet.node, kubelet.url) == ("node-1", "https://node-1:10250")


@pytest.mark.parametrize(
    ("sinks", "own", "published"),
    [
        ([], {}, "totals"),
        (["webhook", "prometheus"], {}, "windows"),
        (["influxdb", "prometheus"], {}, "polls"),
        ([], {"publish": "polls"}, "polls"),
        (["influxdb"], {"publish": "totals"}, "totals"),
    ],
)
def test_workers_publish_the_least_that_the_sinks_need(configs, sinks, own, published):
    urls = {sink: {"url": "https://sink.invalid"} for sink in sinks}
    config = {"usage": {"windowSeconds": 30} | own, "sinks": urls}
    enabled = {sink: {"enabled": True} for sink in sinks}
    parts = configs(merged(CENTRAL, {"config": config, "sinks": enabled}))

    assert parts["worker"].usage.window_seconds == 30
    for part in parts.keys() & {"worker", "sink-influxdb", "sink-prometheus"}:
        assert parts[part].usage.publish == published


def test_each_part_gets_its_own_secrets(configs):
    parts = configs(EVERYTHING)
    for part, config in parts.items():
        tls, sasl = config.kafka.tls, config.kafka.sasl
        files = [source(file) for file in (tls.ca_file, tls.cert_file, tls.key_file)]
        assert files == ["kafka-ca/ca.crt", "kafka-client/tls.crt", "kafka-client/tls.key"]
        own = ("nodes", "nodes-login/password")
        login = own if part == "kubelet" else ("central", "kafka-login/password")
        assert (sasl.username, source(sasl.password_file)) == login
        assert bool(config.web.token_file) == (part == "worker")
    assert source(parts["worker"].web.token_file) == "web/token"
    assert source(parts["kubelet"].kubelet.ca_file) == "kubelet-ca/ca.crt"
    assert source(parts["sink-influxdb"].sinks.influxdb.password_file) == "influxdb/password"
    assert source(parts["sink-prometheus"].sinks.prometheus.token_file) == "prometheus/token"
    assert source(parts["sink-alertmanager"].sinks.alertmanager.token_file) == "alertmanager/token"
    assert parts["sink-webhook"].sinks.webhook.url == "https://webhook.invalid/url"


def test_each_destination_keeps_its_match_and_gets_its_secret(configs):
    example = re.search(r"# notify\.yaml\n([^`]*)", (ROOT / "docs/deploy.md").read_text())[1]
    parts = configs(yaml.safe_load(example))
    notify, webhook = parts["sink-notify"].sinks.notify, parts["sink-webhook"].sinks.webhook
    payments = notify.destinations["payments"]
    assert source(notify.url_file) == "notify/slack"
    assert source(payments.url_file) == "notify/pagerduty"
    assert payments.match.labels == {"team": "payments"}
    assert source(webhook.signing_secret_file) == "hooks/secret"
    assert (webhook.url, source(webhook.destinations["audit"].url_file)) == (None, "hooks/audit")


def test_workers_and_the_sql_sink_get_the_history_database_from_secrets(configs):
    example = re.search(r"# history\.yaml\n([^`]*)", (ROOT / "docs/deploy.md").read_text())[1]
    values = merged(CENTRAL, yaml.safe_load(example))
    parts = configs(values)
    assert source(parts["worker"].history.url_file) == "history/reader"
    assert source(parts["sink-sql"].history.url_file) == "history/writer"
    assert parts["sink-sql"].history.retention_days == 550
    assert parts["watcher"].history.url_file is None
    for part in ("worker", "sink-sql"):
        [container] = render(values).pods[part]["spec"]["containers"]
        assert {"name": "PGSSLROOTCERT", "value": "/etc/fleetstream/history-ca.crt"} in container[
            "env"
        ]
    refused = helm("template", CHART, values=merged(CENTRAL, {"sinks": {"sql": {"enabled": True}}}))
    assert "set history.urlSecret.name" in refused.stderr


def test_every_part_gets_the_variables_and_its_own_win():
    proxy = {"name": "HTTPS_PROXY", "valueFrom": {"secretKeyRef": {"name": "proxy", "key": "url"}}}
    direct, node = {"name": "HTTPS_PROXY", "value": ""}, {"name": "NODE_NAME", "value": "wrong"}
    values = {"env": [proxy, node], "watcher": {"env": [direct]}, "allNodes": {"enabled": True}}
    for part, pod in render(merged(EVERYTHING, values)).pods.items():
        env = pod["spec"]["containers"][0]["env"]
        assert len({each["name"] for each in env}) == len(env)
        assert (direct if part == "watcher" else proxy) in env
        assert (node in env) == (part != "kubelet")


def test_rules_reach_the_watcher_and_the_workers(configs):
    rule = {"reason": "Bare", "kind": "Pod", "when": "!has(object.metadata.ownerReferences)"}
    config = {"rules": [rule], "expectedSources": {"hubs": ["emea"]}}
    parts = configs(merged(CENTRAL, {"config": config}))
    assert parts["watcher"].rules[0].when == parts["worker"].rules[0].when == rule["when"]
    assert parts["worker"].expected_sources.hubs == ("emea",)


def test_only_producers_get_a_token_and_no_pod_gets_service_variables():
    for part, pod in render(EVERYTHING).pods.items():
        assert pod["spec"]["automountServiceAccountToken"] == (part in PRODUCERS)
        assert pod["spec"]["enableServiceLinks"] is False


def test_the_old_watcher_and_hub_agent_stop_before_the_new_start():
    deployments = render(EVERYTHING).of("Deployment")
    for spec in (deployments[part]["spec"] for part in ("watcher", "hub")):
        assert (spec["replicas"], spec["strategy"]) == (1, {"type": "Recreate"})


def test_a_worker_advertises_its_name_in_the_headless_service(configs):
    objects, web = render(CENTRAL), configs(CENTRAL)["worker"].web
    peers = objects.of("Service")["worker-peers"]
    name, spec = peers["metadata"]["name"], peers["spec"]
    assert web.url == f"http://pod-0.{name}.monitoring.svc:{spec['ports'][0]['port']}"
    assert objects.of("StatefulSet")["worker"]["spec"]["serviceName"] == name
    assert (spec["clusterIP"], spec["publishNotReadyAddresses"]) == ("None", True)
    assert spec["selector"].items() <= objects.pods["worker"]["metadata"]["labels"].items()


@pytest.mark.parametrize(
    ("change", "restarted"),
    [
        ({"worker": {"sessionSeconds": 45}}, {"worker"}),
        ({"resources": {"Job": {"enabled": False}}}, {"worker", "watcher"}),
        ({"kubelet": {"intervalSeconds": 30}}, {"kubelet"}),
        ({"sinks": {"webhook": {"mode": "structured"}}}, {"sink-webhook"}),
        ({"kafka": {"prefix": "other"}}, {"worker", *PRODUCERS, *SINKS}),
    ],
)
def test_a_changed_setting_restarts_the_parts_that_read_it(change, restarted):
    before, after = render(EVERYTHING).pods, render(merged(EVERYTHING, {"config": change})).pods
    assert {part for part in before if before[part] != after[part]} == restarted


def test_scaling_follows_the_group_and_stops_at_the_partition_count():
    objects = render(EVERYTHING)
    scaled = objects.of("ScaledObject")["worker"]["spec"]
    trigger = scaled["triggers"][0]["metadata"]
    assert (scaled["minReplicaCount"], scaled["maxReplicaCount"]) == (2, 6)
    assert (trigger["consumerGroup"], trigger["lagThreshold"]) == ("42", "1000000")
    assert (trigger["tls"], trigger["sasl"]) == ("enable", "scram_sha512")
    login = objects.of("TriggerAuthentication")["worker"]["spec"]["secretTargetRef"]
    assert {ref["parameter"] for ref in login} == {"ca", "cert", "key", "password"}
    assert "replicas" not in objects.of("StatefulSet")["worker"]["spec"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image": {"repository": ""}}, "no image is published"),
        ({"config": {"kafka": {"servers": ""}}}, "set config.kafka.servers"),
        ({"config": {"cluster": ""}}, "set config.cluster"),
        ({"worker": {"tokenSecret": {"name": ""}}}, "set worker.tokenSecret.name"),
        ({"hub": {"enabled": True}}, "set config.hub.name"),
        ({"sinks": {"alertmanager": {"enabled": True}}}, "set config.sinks.alertmanager.urls"),
        ({"sinks": {"notify": {"enabled": True}}}, "set sinks.notify.urlSecret.name"),
        (
            {"sinks": {"notify": {"enabled": True, "destinationSecrets": {"pay": {"key": "a"}}}}},
            "set sinks.notify.destinationSecrets.pay.name",
        ),
        ({"worker": {"prometheusRule": {"enabled": True}}}, "needs worker.serviceMonitor"),
        ({"kafka": {"passwordSecret": {"name": "login"}}}, "config.kafka.sasl.mechanism"),
        ({"config": {"kafka": {"sasl": {"mechanism": "OAUTHBEARER"}}}}, "tokenUrl go together"),
        ({"config": {"kafka": {"sasl": {"mechanism": "AWS_MSK_IAM"}}}}, "awsRegion go together"),
        ({"kafka": {"tokenCaSecret": {"name": "idp"}}}, "only for the mechanism OAUTHBEARER"),
        ({"config": {"kafka": {"compression": "brotli"}}}, "must be one of"),
        ({"config": {"kubelet": {"caConfigMap": "kubelet-ca"}}}, "does not match"),
        ({"config": {"resources": {"Till": {}}}}, "RBAC for Till"),
        ({"config": {"kafka": {"sasl": {"password": "hunter2"}}}}, "'password' not allowed"),
        ({"watcher": {"replicas": 2}}, "'replicas' not allowed"),
        ({"watcher": {"apiResources": {"All": {"group": "", "resource": "*"}}}}, "does not match"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(change, message):
    result = helm("template", CHART, values=merged(CENTRAL, change))
    assert result.returncode == 1
    assert message in result.stderr


def test_an_upgrade_that_reuses_the_values_of_the_last_release_renders():
    """Helm then leaves out the defaults of newer values, as it does for a null."""
    kafka = {"tokenCaSecret": None, "serviceAccountAnnotations": None}
    newer = {"allNodes": None, "openshift": None, "kubelet": {"avoidNodes": None}, "kafka": kafka}
    newer |= {"env": None, "worker": {"prometheusRule": None}, "sinks": {"notify": None}}
    assert render(merged(CENTRAL, newer)).pods.keys() == {"worker", "watcher", "kubelet"}


def test_the_schema_has_every_section_of_the_configuration():
    schema = orjson.loads((CHART / "values.schema.json").read_bytes())
    sections = {field.encode_name for field in msgspec.structs.fields(Config)}
    # A pod uses its service account, not a kubeconfig.
    assert schema["properties"]["config"]["properties"].keys() == sections - {"kubernetes"}


def test_the_default_tag_is_the_package_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == project["version"]
