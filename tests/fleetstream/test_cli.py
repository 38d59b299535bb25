import json
import os
import re
import signal
import subprocess
from functools import partial
from importlib.metadata import version
from itertools import groupby

import click
import pytest

from devenv.processes import free_port
from devenv.reference.tables import leaf_commands
from devenv.workers import FLEETSTREAM, http_get

POLL = '{"time": "2026-01-01T00:00:%02dZ", "node": "n1", "error": "refused"}\n'


@pytest.mark.parametrize("command", dict(leaf_commands()).values(), ids=lambda c: c.name)
def test_every_command_is_explained_and_every_flag_has_a_variable(command):
    options = [param for param in command.params if isinstance(param, click.Option)]
    assert command.help
    assert "config" in [option.name for option in options]
    assert all(option.help and option.envvar.startswith("FLEETSTREAM_") for option in options)


def test_version(commands):
    assert version("fleetstream") in commands.run("--version").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["replay"], "name a FILE"),
        (["replay", "missing.jsonl"], "missing.jsonl"),
        (["replay", "--bogus"], "--bogus"),
        (["replay", "-", "--config", "missing.yaml"], "cannot read missing.yaml"),
        (["replay", "-", "--config", "a\x1b[2J\nb"], "cannot read a [2J b"),
        (["worker"], "--kafka"),
        (["tail", "finding"], "'findings'"),
    ],
)
def test_a_mistake_exits_2_with_one_line(commands, arguments, message):
    result = commands.run(*arguments)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "")
    assert message in line


@pytest.mark.parametrize("command", [["topics"], ["worker"], ["replay", "--example"]])
def test_a_broker_that_is_not_there_exits_1_with_one_line(commands, command, tmp_path):
    result = commands.run(*command, "--kafka", f"127.0.0.1:{free_port()}", cwd=tmp_path)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert "cannot connect to Kafka" in line


def test_replay_prints_cloudevents_and_takes_a_flag_from_its_variable(commands):
    result = commands.run(
        "replay", "-", input=POLL % 0, env=os.environ | {"FLEETSTREAM_CLUSTER": "eu"}
    )
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert (result.returncode, result.stderr) == (0, "")
    assert (events[0]["type"], events[0]["subject"]) == ("io.fleetstream.metrics", "eu/n1")
    assert events[0]["data"]["points"] == [{"dimensions": {}, "values": {"k8s_check": 0}}]
    assert events[-1]["type"] == "io.fleetstream.usage"


def test_replay_goes_on_past_a_bad_line_and_exits_1(commands):
    result = commands.run("replay", "-", input=POLL % 0 + "oops\n" + POLL % 10)
    kinds = [json.loads(line)["type"].rpartition(".")[2] for line in result.stdout.splitlines()]
    assert kinds[:3] == ["metrics", "dead-letters", "metrics"]
    assert result.returncode == 1
    assert "-:2: not JSON" in result.stderr


def test_a_name_cannot_add_a_line_to_the_log_or_steer_the_terminal(commands):
    metadata = {"namespace": "shop", "name": "a\x1b[2J\nb"}
    pod = {"kind": "Pod", "metadata": metadata, "spec": {"containers": 3}}
    refusal, _total = commands.run("replay", "-", input=json.dumps(pod)).stderr.splitlines()
    assert "the spec of Pod shop/a [2J b: Expected `array`" in refusal


def test_a_configuration_that_names_a_broker_does_not_make_replay_publish(commands):
    config = {"kafka": {"servers": f"127.0.0.1:{free_port()}"}}
    result = commands.run("replay", "-", input=POLL % 0, config=config)
    assert (result.returncode, "k8s_check" in result.stdout) == (0, True)


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
def test_a_replay_of_an_open_pipe_prints_as_it_goes_and_can_be_interrupted(how, status):
    command = [*FLEETSTREAM, "replay", "-"]
    # A test run in a shell's background would hand down an ignored SIGINT.
    heed = partial(signal.signal, how, signal.SIG_DFL)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, preexec_fn=heed, **pipes) as replay:
        replay.stdin.write(b"oops\n" * 3)
        replay.stdin.flush()
        assert all(b"not JSON" in replay.stdout.readline() for _ in range(3))
        replay.send_signal(how)
        assert replay.wait(30) == status


def test_the_demo_summarises_serves_and_stops_on_ctrl_c(commands):
    port = free_port()
    demo = commands.start("demo", "--port", port)
    demo.wait_until(lambda: "Console:" in demo.log.read_text(), "the summary")
    hubs = json.loads(http_get(f"http://127.0.0.1:{port}/api/v1/hubs"))["items"]
    taken = commands.run("demo", "--port", port)

    assert demo.stop(signal.SIGINT) == 0
    assert sorted(hub["status"] for hub in hubs) == ["active", "active", "inactive"]
    severities = re.findall(r"^    ([A-Z]+) ", demo.log.read_text(), re.MULTILINE)
    assert [severity for severity, _ in groupby(severities)] == [
        "CRITICAL",
        "HIGH",
        "WARNING",
        "INFO",
    ]
    assert "make up" in demo.log.read_text()
    assert (taken.returncode, "choose another --port" in taken.stderr) == (1, True)
