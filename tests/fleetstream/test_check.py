"""`fleetstream check`, on saved objects and on a real API server."""

import gzip
import json
import os
import subprocess
import sys
import time

import pytest
import yaml
from click.testing import CliRunner

from devenv.processes import free_port
from fleetstream.commands.check import check
from streams.times import DAY_S, HOUR_S
from tests.support import kube
from tests.support.objects import (
    condition,
    container,
    crashing,
    node,
    oom,
    pod,
    running,
    service,
    thing,
    unschedulable,
    workload,
)
from tests.support.policy_engines import constraint, report
from tests.support.timeline import START_S, stamp

NOW = round(time.time() - START_S)


def listed(*objects):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}, indent=2)


@pytest.fixture
def checked(tmp_path):
    def checked(*texts, flags=("--output", "json")):
        files = [tmp_path / f"{number}.txt" for number in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        return CliRunner().invoke(check, [*map(str, files), *flags], standalone_mode=False)

    return checked


def reasons(result):
    return [each["reason"] for each in json.loads(result.stdout)]


def test_saved_reports_and_constraints_are_checked(checked):
    text = listed(report("db", "pass"), report("web", "fail"), constraint(total=1, listed=["a"]))
    found = [
        (each["reason"], each["resource"]["name"]) for each in json.loads(checked(text).stdout)
    ]
    assert sorted(found) == [("PolicyViolated", "no-latest"), ("PolicyViolated", "owners")]


@pytest.mark.parametrize(("least", "status"), [("WARNING", 1), ("high", 1), ("CRITICAL", 0)])
def test_the_worst_comes_first_and_decides_the_status(checked, least, status):
    text = listed(unschedulable("a", of="a"), pod(app=crashing()))
    result = checked(text, flags=("-o", "json", "--fail-on", least))
    assert (reasons(result), result.return_value) == (["CrashLoopBackOff", "Unschedulable"], status)
    assert checked(text).return_value == 0


def test_the_table_keeps_a_clusters_text_as_text(checked):
    refused = unschedulable()
    refused["status"]["conditions"][0]["message"] = "[bold]x[/]\x1b[2J"
    shown = checked(listed(refused), flags=()).stdout
    assert "[bold]x[/] [2J" in shown
    assert shown.endswith("1 finding: 1 WARNING\n")
    assert checked(listed(), flags=()).stdout == "No findings.\n"


def test_a_command_stays_on_one_line_in_a_narrow_terminal(checked, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    shown = checked(listed(pod(app=crashing())), flags=()).stdout
    assert "`kubectl -n shop logs pod/web-1 -c app --previous --tail=100`\n" in shown


@pytest.mark.parametrize("text", ["", "error: You must be logged in", "kind: [", listed()[:-3]])
def test_unreadable_input_is_never_an_all_clear(checked, text):
    result = checked(text, listed(pod(app=crashing())), flags=("-o", "json", "--fail-on", "INFO"))
    assert (reasons(result), result.return_value) == (["CrashLoopBackOff"], 2)


def test_a_broken_yaml_document_costs_only_itself_and_aliases_are_bounded(checked):
    laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
    laughs += "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
    documents = ["kind: [", laughs, "a: " + "[" * 100_000, yaml.dump(pod(app=crashing()))]
    result = checked("# saved\n---\n" + "\n---\n".join(documents))
    assert (reasons(result), result.return_value) == (["CrashLoopBackOff"], 2)


def test_documents_and_files_of_any_age_are_one_snapshot(checked):
    old = workload(created=-100 * DAY_S)
    assert reasons(checked(yaml.dump_all([old, service(), pod()]))) == []
    assert reasons(checked(listed(service()), listed(old), listed(pod("x", of="x")))) == []
    assert reasons(checked(listed(service(), pod("x", of="x")))) == ["ServiceWithoutEndpoints"]
    assert reasons(checked(listed(service()))) == [], "its pods were not saved"


def hourly(last):
    spec, status = {"schedule": "0 * * * *"}, {"lastScheduleTime": stamp(last // HOUR_S * HOUR_S)}
    return thing("CronJob", "hourly", spec=spec, status=status, created=last - DAY_S)


def beating(second):
    ready = condition("Ready", True, lastHeartbeatTime=stamp(second))
    return node() | {"status": {"conditions": [ready]}}


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        ([unschedulable(since=NOW + HOUR_S)], []),
        ([unschedulable(since=NOW - 600)], ["Unschedulable"]),
        ([pod(app=container(running(NOW - 9000), oom(NOW - 9000), 1))], []),
        ([hourly(NOW - 3 * HOUR_S)], ["CronJobMissed"]),
        ([hourly(NOW - 3 * HOUR_S), beating((NOW // HOUR_S - 3) * HOUR_S)], []),
        ([hourly(NOW - 30 * DAY_S)], []),
        (
            [thing("Widget", "w", api="example.com/v1", status={"phase": "Failed"})],
            ["ConditionFailed"],
        ),
        ([{"kind": "Deployment", "apiVersion": "apps/v1", "metadata": {"name": "new"}}], []),
    ],
    ids=[
        "just made",
        "past its grace",
        "healed",
        "late",
        "dated by a node",
        "old file",
        "undated",
        "unapplied",
    ],
)
def test_grace_periods_count_from_the_objects_own_times(checked, objects, expected):
    assert reasons(checked(listed(*objects))) == expected


def test_gzip_on_standard_input():
    packed = gzip.compress(yaml.dump(pod(app=crashing())).encode())
    command = [sys.executable, "-m", "fleetstream", "check", "-", "--fail-on", "HIGH"]
    run = subprocess.run(command, input=packed, capture_output=True)
    assert (run.returncode, b"CrashLoopBackOff" in run.stdout) == (1, True)


def test_a_cluster_is_listed_once_with_what_the_account_may_read(kubernetes, namespace, commands):
    kubernetes.patch_status(kubernetes.create(kube.pod("web", namespace)), kube.crash_loop_status())
    for kind in ("Gadget", "Hidden"):
        kubernetes.define("check.example.com/v1", kind, f"{kind.lower()}s")
    gadget = kubernetes.create(kube.manifest("check.example.com/v1", "Gadget", "g", namespace))
    kubernetes.patch_status(gadget, {"conditions": [condition("Degraded", True)]})
    account = kubernetes.new_account(namespace)
    kubernetes.allow(account, namespace, ["pods", "gadgets"])
    kubeconfig = yaml.safe_load(kubernetes.kubeconfig.read_text())
    kubeconfig["users"][0]["user"] = {"token": kubernetes.token(account, namespace)}
    (file := commands.directory / "kubeconfig").write_text(yaml.dump(kubeconfig))

    config = {"eventHandler": {"allCustomResources": True, "filters": {"namespaces": [namespace]}}}
    run = commands.run("check", "--kubeconfig", file, "-o", "json", config=config)
    assert (run.returncode, reasons(run)) == (0, ["CrashLoopBackOff", "ConditionFailed"])
    hidden, others = run.stderr.splitlines()
    assert "Hidden.check.example.com" in hidden
    assert "Deployment" in others
    assert "Certificate" not in others


def test_an_account_that_may_list_no_pod_is_status_2(kubernetes, namespace, commands):
    account = kubernetes.new_account(namespace)
    kubernetes.allow(account, namespace, ["services"])
    file = kubernetes.kubeconfig_for(kubernetes.token(account, namespace))
    config = {"eventHandler": {"filters": {"namespaces": [namespace]}}}
    run = commands.run("check", "--kubeconfig", file, config=config)
    assert (run.returncode, "no pod may be listed" in run.stderr) == (2, True)


def test_a_cluster_that_cannot_be_reached_is_status_2(kubernetes, commands):
    kubeconfig = yaml.safe_load(kubernetes.kubeconfig.read_text())
    kubeconfig["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{free_port()}"
    (file := commands.directory / "kubeconfig").write_text(yaml.dump(kubeconfig))
    run = commands.run("check", "--kubeconfig", file)
    assert (run.returncode, run.stdout) == (2, "")


def test_text_that_the_locale_lacks_is_escaped(commands):
    rules = [{"reason": "Any", "kind": "Pod", "when": "true", "message": "D\u00e9j\u00e0 vu"}]
    manifest = '{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": "b"}}'
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    result = commands.run("check", "-", config={"rules": rules}, input=manifest, env=ascii_only)
    assert (result.returncode, r"D\xe9j\xe0 vu" in result.stdout) == (0, True)
