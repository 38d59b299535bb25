"""`fleetstream run` against a real API server, with no Kafka and no configuration."""

import asyncio
import json
import signal

import pytest

from devenv.processes import free_port
from devenv.workers import http_get
from streams.topics import COMPLIANCE, FINDINGS
from tests.support import kubelet, ocm
from tests.support.kube import crash_loop_status, pod
from tests.support.replaying import replay
from tests.support.sinks import Receiver


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with ocm.hub_server(tmp_path_factory.mktemp("hub")) as server:
        server.define_clusters()
        server.define_policies()
        server.add(ocm.managed_cluster("edge-1", ocm.joined("id-1")))
        server.add(ocm.policy("limits", **{"edge-1": "NonCompliant"}))
        server.patch_status(server.create(pod("crasher", "default")), crash_loop_status())
        kubelet.add_node(server, "node-1")
        yield server


def items(port, route):
    answer = http_get(f"http://127.0.0.1:{port}/api/v1/{route}")
    return answer and json.loads(answer)["items"]


async def test_it_gives_findings_usage_and_compliance_and_a_recording_of_them(
    hub, commands, tmp_path
):
    port, recording = free_port(), tmp_path / "take.jsonl"
    quick = {"kubelet": {"intervalSeconds": 1}, "usage": {"windowSeconds": 2}}

    def watch_it_work():
        run.wait_until(lambda: "crasher is crash looping" in run.log.read_text(), "the finding")
        windows = run.wait_until(
            lambda: items(port, "usage?hostname=node-1&namespace=shop"), "usage"
        )
        return windows, run.wait_until(lambda: items(port, "policies"), "the policy")

    async with kubelet.node_proxy(hub, {"node-1": kubelet.StandIn()}) as relay:
        flags = ("--kubeconfig", relay.kubeconfig, "--port", port, "--record", recording)
        run = commands.start("run", *flags, config=quick)
        windows, policies = await asyncio.to_thread(watch_it_work)
        assert await asyncio.to_thread(run.stop, signal.SIGINT) == 0

    assert "k8s_namespace_memory_usage" in json.dumps(windows)
    assert [policy["nonCompliant"] for policy in policies] == [["edge-1"]]
    replayed = replay(recording)
    assert replayed.refusals == []
    assert replayed.on(COMPLIANCE)[-1]["nonCompliant"] == ["edge-1"]
    assert "CrashLoopBackOff" in {finding["reason"] for finding in replayed.on(FINDINGS)}


def test_it_delivers_to_a_sink_without_kafka(hub, commands):
    def posted():
        return {a["labels"]["alertname"] for r in receiver.accepted for a in json.loads(r.body)}

    with Receiver() as receiver:
        flags = ("--kubeconfig", hub.kubeconfig, "--port", free_port(), "--sink", "alertmanager")
        run = commands.start(
            "run", *flags, config={"sinks": {"alertmanager": {"urls": [receiver.url]}}}
        )
        run.wait_until(lambda: posted() >= {"Watchdog", "CrashLoopBackOff"}, "the alerts")

        assert run.stop(signal.SIGINT) == 0


def test_it_says_what_it_may_not_read_and_goes_on(hub, commands):
    account = hub.new_account("default")
    hub.allow(account, "default", ["pods", "nodes"])
    kubeconfig = hub.kubeconfig_for(hub.token(account, "default"))
    run = commands.start("run", "--kubeconfig", kubeconfig, "--port", free_port())

    said = ("deployments", "nodes/proxy", "managedclusters", "crasher is crash looping")
    assert run.wait_until(lambda: all(words in run.log.read_text() for words in said), "its report")
    assert "Traceback" not in run.log.read_text()


def test_it_names_credentials_that_are_refused(hub, commands):
    result = commands.run("run", "--kubeconfig", hub.kubeconfig_for("wrong"))
    [line] = result.stderr.splitlines()
    assert (result.returncode, "the credentials were not accepted" in line) == (1, True)


def test_after_sigkill_it_goes_on_from_its_data_directory_and_tells_nobody_twice(
    hub, commands, tmp_path
):
    port = free_port()

    def start():
        flags = ("--kubeconfig", hub.kubeconfig, "--port", port, "--data-dir", tmp_path / "data")
        sinks = {
            "webhook": {"url": f"{receiver.url}/hook"},
            "notify": {
                "url": f"json://127.0.0.1:{receiver.server_port}/chat",
                "groupWaitSeconds": 0,
            },
        }
        config = {"sinks": sinks}
        return commands.start("run", *flags, "--sink", "webhook", "--sink", "notify", config=config)

    def told(path, name):
        about = f"{name} is crash looping".encode()
        return sum(each.path == path and about in each.body for each in receiver.accepted)

    def starts(route):
        found = items(port, f"{route}?reason=CrashLoopBackOff") or ()
        return {each["resource"]["name"]: (each["fingerprint"], each["startsAt"]) for each in found}

    def crash(name):
        hub.patch_status(hub.create(pod(name, "default")), crash_loop_status())
        run.wait_until(lambda: told("/chat", name) and name in starts("history/findings"), name)

    with Receiver() as receiver:
        run = start()
        run.wait_until(lambda: told("/chat", "crasher") and told("/hook", "crasher"), "the news")
        # By the time that this is out, the first is noted as sent.
        crash("second")
        before = starts("findings")
        run.kill()

        run = start()
        crash("third")
        assert starts("findings") == starts("history/findings") == starts("findings") | before
        assert (told("/chat", "crasher"), told("/hook", "crasher")) == (1, 1)
        assert "crasher is crash looping" not in run.log.read_text()
        states = run.wait_until(lambda: items(port, "history/compliance"), "the history")
        assert {each["state"] for each in states} <= {"nonCompliant", "unknown"}
        assert run.stop(signal.SIGINT) == 0

        viewer = commands.start(
            "replay", "--data-dir", tmp_path / "data", "--serve", "--port", port
        )
        states = viewer.wait_until(lambda: items(port, "history/compliance"), "the history")
        assert [each["state"] for each in states if each["until"] is None] == ["unknown"]
