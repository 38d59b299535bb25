"""The wheel, installed without the lock file into a clean environment outside the checkout."""

import asyncio
import json
import subprocess
import sys

import pytest

from devenv.processes import ROOT, Process, free_port
from devenv.workers import Worker, http_get
from streams.topics import FINDINGS
from tests.support.commands import kafka_flags
from tests.support.topics import read_until


@pytest.fixture(scope="module")
def fleetstream(tmp_path_factory):
    directory = tmp_path_factory.mktemp("installed")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", directory, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", directory / "venv"], check=True)
    target = ["--python", directory / "venv/bin/python"]
    [wheel] = directory.glob("*.whl")
    subprocess.run([*pip, *target, "install", "--no-compile", wheel], check=True)
    return str(directory / "venv/bin/fleetstream")


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_replay_and_help(fleetstream):
    replayed = subprocess.run([fleetstream, "replay", "--example"], capture_output=True, check=True)
    types = {json.loads(line)["type"].rpartition(".")[2] for line in replayed.stdout.splitlines()}
    assert types == {"metrics", "usage", "compliance", "clusters", "hubs", "changes", "findings"}
    # This imports every command, and so every dependency.
    assert b"worker" in subprocess.check_output([fleetstream, "--help"])


def test_demo_serves_its_console(fleetstream, tmp_path):
    port = free_port()
    demo = Process([fleetstream, "demo", "--port", str(port)], tmp_path / "demo.log")
    try:
        page = demo.wait_until(lambda: http_get(f"http://127.0.0.1:{port}/"), "the console")
    finally:
        demo.kill()
    assert b"<title>Fleetstream" in page


async def test_a_worker_runs_on_kafka(fleetstream, kafka, tmp_path):
    worker = Worker(
        tmp_path, {"kafka": kafka, "worker": {"hubTopics": "none"}}, launcher=[fleetstream]
    )
    try:
        worker.ready()
        flags = kafka_flags(kafka)
        await asyncio.to_thread(subprocess.check_call, [fleetstream, "replay", "--example", *flags])
        assert await read_until(
            kafka, FINDINGS, lambda seen: b"OOMKilled" in b"".join(m.value for m in seen)
        )
    finally:
        worker.kill()
