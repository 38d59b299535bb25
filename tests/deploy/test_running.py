"""Every part of one release, run with its rendered arguments and only the rights it is given.

Each logs in to Kafka as a user of its own, who has the ACLs that docs/deploy.md lists.
"""

import asyncio
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import orjson
import pytest
from aiokafka.errors import TopicAuthorizationFailedError

from devenv.alertmanager import Alertmanager
from devenv.processes import free_port, wait_for
from devenv.prometheus import Prometheus
from devenv.workers import http_get, write_config
from streams.kafka import clients
from streams.kafka.settings import KafkaSettings, SaslSettings
from streams.topics import CLUSTERS, COMPLIANCE, DEAD_LETTERS, FINDINGS, KUBELET
from streams.usage import Point, Spread, Usage
from tests.support import kubelet, ocm, sinks
from tests.support.acls import SINKS, USERS, grant_acls, start_broker
from tests.support.chart import (
    CENTRAL,
    NODE,
    Release,
    may,
    merged,
    restricted_namespace,
    review,
    secret,
)
from tests.support.kube import crash_loop_status, manifest, pod
from tests.support.policy_engines import CONSTRAINTS
from tests.support.topics import read_until

HOME = "monitoring"
TOKEN = "open-sesame"


def start_cluster(directory):
    rules = [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}]
    policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules}
    file = write_config(directory / "audit.yaml", policy)
    return ocm.Hub(
        directory, [f"--audit-policy-file={file}", f"--audit-log-path={directory}/audit"]
    )


def values_for(world):
    def part(user, **more):
        login = {"username": user, "passwordSecret": {"name": "kafka", "key": user}}
        return {"enabled": True, "kafka": login, **more}

    config = {
        "kafka": {"servers": world.servers, "partitions": 1, "sasl": {"mechanism": "PLAIN"}},
        "web": {"bind": "127.0.0.1", "port": world.web_port},
        "worker": {"tickSeconds": 0.5},
        "kubelet": {"intervalSeconds": 2},
        "hub": {"name": "emea"},
        "eventHandler": {
            "filters": {"namespaces": ["default"]},
            "contextGathering": {"includeLogs": True},
        },
        "sinks": {
            "influxdb": {"url": world.influxdb.url},
            "prometheus": {"url": world.prometheus.url},
            "alertmanager": {"urls": [world.alertmanager.url]},
            "notify": {"groupWaitSeconds": 0},
        },
    }
    url = f"https://$(NODE_IP):{world.kubelet_port}"
    own = {
        "kubelet": part("kubelet", url=url, caSecret={"name": "kubelet", "key": "ca"}),
        "sinks": {sink: part(sink) for sink in SINKS},
    }
    hook = {"urlSecret": {"name": "hook"}, "tokenSecret": {"name": "hook"}}
    parts = {user: part(user) for user in ("worker", "watcher", "hub")}
    secrets = {"webhook": hook, "notify": {"urlSecret": {"name": "chat"}}}
    history = {"urlSecret": {"name": "history"}}
    return merged(CENTRAL, parts, own, {"config": config, "sinks": secrets, "history": history})


@pytest.fixture(scope="module")
def world(tmp_path_factory, postgresql):
    """The servers, the release, and its worker."""
    folder, servers = tmp_path_factory.mktemp, f"127.0.0.1:{free_port()}"
    world = SimpleNamespace(servers=servers, web_port=free_port(), kubelet_port=free_port())
    with ExitStack() as stack:
        broker = start_broker(folder("kafka"), servers)
        stack.callback(broker.process.kill)
        world.kafka = KafkaSettings(broker.address)
        world.cluster = cluster = start_cluster(folder("kubernetes"))
        stack.callback(cluster.stop)
        asyncio.run(grant_acls(world.kafka))
        world.alertmanager = Alertmanager(folder("alertmanager"))
        stack.callback(world.alertmanager.process.kill)
        world.influxdb = stack.enter_context(sinks.running_influxdb(folder("influxdb")))
        world.prometheus = Prometheus(folder("prometheus"))
        stack.callback(world.prometheus.process.kill)
        world.hook = stack.enter_context(sinks.Receiver())
        world.chat = stack.enter_context(sinks.Receiver())
        world.authority = kubelet.Authority(folder("authority"))

        restricted_namespace(cluster, HOME)
        cluster.create(secret("web", HOME, token=TOKEN))
        cluster.create(secret("kafka", HOME, **{user: f"{user}-password" for user in USERS}))
        cluster.create(secret("kubelet", HOME, ca=Path(world.authority.ca_file).read_text()))
        cluster.create(secret("hook", HOME, url=f"{world.hook.url}/private", token=TOKEN))
        cluster.create(secret("chat", HOME, url=world.chat.url.replace("http", "json", 1)))
        cluster.create(secret("history", HOME, url=postgresql.create_database("chart")))
        world.release = Release(cluster, HOME, values_for(world))
        # Its name in the headless Service does not resolve here.
        worker = world.release.start("worker", folder("worker"), "--advertise=127.0.0.1")
        stack.callback(worker.kill)
        worker.wait_until(lambda: probe(world, "readinessProbe"), "the worker to be ready")
        yield world


@pytest.fixture
def start(world, tmp_path):
    with ExitStack() as stack:

        def start_part(part):
            process = world.release.start(part, tmp_path / part)
            stack.callback(lambda: print(process.log.read_text()))
            stack.callback(process.kill)
            return process

        yield start_part


def probe(world, name):
    [container] = world.release.objects.pods["worker"]["spec"]["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    get = container[name]["httpGet"]
    return http_get(f"http://127.0.0.1:{ports[get['port']]}{get['path']}")


def get_with_token(world, path):
    return http_get(f"http://127.0.0.1:{world.web_port}{path}", Authorization=f"Bearer {TOKEN}")


def assert_rbac_is_exact(world, part, besides=frozenset()):
    """The API server refused the part nothing, and it used all that it was granted."""

    def requests():
        lines = (world.cluster.directory / "audit").read_text().split("\n")[:-1]
        events = (event for event in map(orjson.loads, lines) if "responseStatus" in event)
        return [event for event in events if event["user"]["username"] == world.release.user(part)]

    def used():
        return besides | {_right(event) for event in requests() if "objectRef" in event}

    granted = {grant[1:] for grant in world.release.objects.grants(part)}
    wait_for(lambda: used() >= granted, f"the {part} to use all of {granted}")
    assert used() == granted
    assert [e["requestURI"] for e in requests() if e["responseStatus"]["code"] == 403] == []


def _right(event):
    ref = event["objectRef"]
    resource = f"{ref['resource']}/{ref.get('subresource', '')}".rstrip("/")
    group = ref.get("apiGroup", "")
    # Each of Gatekeeper's templates is a resource of its own, so the chart cannot name them.
    return event["verb"], group, "*" if CONSTRAINTS.startswith(f"{group}/") else resource


def test_the_worker_passes_its_probes_and_wants_the_token_for_metrics(world):
    assert probe(world, "startupProbe")
    assert probe(world, "livenessProbe")
    assert http_get(f"http://127.0.0.1:{world.web_port}/metrics") is None
    assert b"fleetstream_partitions_ready 1.0" in get_with_token(world, "/metrics")


async def test_the_watcher_reports_a_crash(world, start):
    for optional_kind in (
        ("cert-manager.io/v1", "Certificate", "certificates"),
        ("wgpolicyk8s.io/v1alpha2", "PolicyReport", "policyreports"),
        ("wgpolicyk8s.io/v1alpha2", "ClusterPolicyReport", "clusterpolicyreports", "Cluster"),
        ("openreports.io/v1alpha1", "Report", "reports"),
        ("openreports.io/v1alpha1", "ClusterReport", "clusterreports", "Cluster"),
        (CONSTRAINTS, "K8sRequiredLabels", "k8srequiredlabels", "Cluster"),
    ):
        world.cluster.define(*optional_kind)
    web = world.cluster.create(pod("web", "default"))
    world.cluster.patch_status(web, crash_loop_status())
    start("watcher")
    await read_until(
        world.kafka,
        FINDINGS,
        lambda seen: any(f["resource"]["name"] == "web" for f in seen.on(FINDINGS)),
    )
    assert_rbac_is_exact(world, "watcher")


async def test_the_kubelet_poller_is_authorised_and_labels_its_pods(world, start):
    stand_in = kubelet.StandIn(NODE)

    async def as_a_kubelet_does(request):
        token = request.headers["Authorization"].removeprefix("Bearer ")
        user = review(world.cluster, "TokenReview", {"token": token})["user"]["username"]
        allowed = may(world.cluster, user, "get", "nodes/stats", name=NODE)
        return await (stand_in.handle if allowed else kubelet.forbidden)(request)

    def pods_in(outputs):
        polls = [poll for poll in outputs.on(KUBELET) if "summary" in poll]
        return [each for poll in polls for each in poll["summary"]["pods"]]

    async with kubelet.serve(as_a_kubelet_does, world.authority, world.kubelet_port):
        start("kubelet")
        ref = pods_in(await read_until(world.kafka, KUBELET, pods_in))[0]["podRef"]
        world.cluster.create(manifest("v1", "Namespace", ref["namespace"]))
        running = {"metadata": {"labels": {"app": "web"}}, "spec": {"nodeName": NODE}}
        world.cluster.create(merged(pod(ref["name"], ref["namespace"]), running))
        await read_until(
            world.kafka,
            KUBELET,
            lambda seen: any(each.get("labels") == {"app": "web"} for each in pods_in(seen)),
        )
    assert_rbac_is_exact(world, "kubelet", besides={("get", "", "nodes/stats")})


async def test_the_hub_agent_reports_clusters_and_compliance(world, start):
    hub = world.cluster
    hub.define_clusters()
    hub.define_policies()
    hub.create(manifest("v1", "Namespace", ocm.NAMESPACE))
    hub.add(ocm.managed_cluster("edge", ocm.joined()))
    hub.add(ocm.policy("audit", edge="NonCompliant"))
    start("hub")
    [cluster, *_] = (await read_until(world.kafka, CLUSTERS, len)).on(CLUSTERS)
    assert cluster["hub"] == "emea"
    await read_until(
        world.kafka,
        COMPLIANCE,
        lambda seen: any(policy["nonCompliant"] == ["edge"] for policy in seen.on(COMPLIANCE)),
    )
    assert_rbac_is_exact(world, "hub")


async def test_the_sinks_deliver_and_commit(world, start):
    await sinks.send(world.kafka, sinks.finding("cart"), sinks.poll(0, {"generated": 1.5}))
    minute = {"start": datetime.now(UTC) - timedelta(minutes=1), "end": datetime.now(UTC)}
    points = [Point({}, {"k8s_pods_count_total": Spread(3)})]
    await sinks.send(world.kafka, Usage(cluster="made", hostname="n", points=points, **minute))
    for sink in SINKS:
        start(f"sink-{sink}")
    assert wait_for(lambda: world.influxdb.query("SELECT * FROM generated"), "the point")
    assert wait_for(lambda: world.prometheus.query('{cluster="made"}'), "the sample")
    assert wait_for(world.alertmanager.alerts, "an alert")
    request, *_ = wait_for(lambda: world.hook.accepted, "an event")
    assert (request.path, request.headers["Authorization"]) == ("/private", f"Bearer {TOKEN}")
    for sink in ("influxdb", "prometheus", "alertmanager", "webhook-findings"):
        await sinks.wait_until_committed(world.kafka, sink, 1)
    assert wait_for(lambda: world.chat.accepted, "a message")
    for sink in ("notify", "sql"):
        await sinks.wait_until_committed(world.kafka, sink, 1)
    path = "/api/v1/history/findings?since=2000-01-01&name=cart"
    assert wait_for(lambda: orjson.loads(get_with_token(world, path))["items"], "the history")


@pytest.mark.parametrize("user", [user for user in USERS if user != "worker"])
async def test_other_parts_may_write_dead_letters_but_not_findings(world, monkeypatch, user):
    monkeypatch.setenv("FLEETSTREAM_KAFKA_PASSWORD", f"{user}-password")
    kafka = KafkaSettings(world.servers, sasl=SaslSettings("PLAIN", user))
    async with clients.producer(kafka) as producer:
        await producer.send_and_wait(kafka.name(DEAD_LETTERS), b"{}")
        with pytest.raises(TopicAuthorizationFailedError):
            await producer.send_and_wait(kafka.name(FINDINGS), b"{}", key=b"k")
