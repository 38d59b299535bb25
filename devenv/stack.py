"""`make up` and `make down`: Kafka, two workers, a history and the example, in the background."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from devenv.kafka import Kafka
from devenv.processes import ROOT, Process, free_port, is_listening, wait_for
from devenv.workers import FLEETSTREAM, Worker
from fleetstream.example.demo import banner
from fleetstream.history.database import sqlite_url

STATE = ROOT / ".local"
_KAFKA_PORT = 9092
_WORKER_PORTS = (6066, 6067)


class _Started(msgspec.Struct):
    pids: list[int] = []
    summary: str = ""


def up(state: Path = STATE) -> str:
    """Returns what the user should know. A stack that is already up is left as it is."""
    started = _load(state)
    if started.summary and all(_is_ours(pid, state) for pid in started.pids):
        return started.summary
    down(state)
    started = _Started()

    def remember(process: Process) -> None:
        started.pids.append(process.child.pid)
        (state / "started.json").write_bytes(msgspec.json.encode(started))

    try:
        kafka = Kafka(state / "kafka", port=_preferably(_KAFKA_PORT))
        remember(kafka.process)
        history_url = sqlite_url(state.absolute() / "history.db")
        config = {"kafka": {"servers": kafka.address}, "history": {"url": history_url}}
        config["web"] = {"banner": banner("default")}
        workers = [
            Worker(state / f"worker-{number}", config, port=_preferably(port))
            for number, port in enumerate(_WORKER_PORTS, 1)
        ]
        for worker in workers:
            remember(worker)
        subprocess.run([*FLEETSTREAM, "replay", "--example", "--kafka", kafka.address], check=True)
        sink = ["sink", "sql", "--kafka", kafka.address, "--url", history_url]
        remember(Process([*FLEETSTREAM, *sink], state / "sink-sql.log"))
        for worker in workers:
            worker.wait_until(lambda: all(each.is_ready for each in workers), "the workers")
    except BaseException:
        _stop(started.pids, state)
        raise
    started.summary = _summary(kafka, workers, state)
    (state / "started.json").write_bytes(msgspec.json.encode(started))
    return started.summary


def down(state: Path = STATE) -> None:
    """Stops what `up` started, and deletes its data."""
    _stop(_load(state).pids, state)
    shutil.rmtree(state, ignore_errors=True)


def _stop(pids: list[int], state: Path) -> None:
    for pid in pids:
        if _is_ours(pid, state):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not any(_is_ours(pid, state) for pid in pids), "the stack to stop")


def _load(state: Path) -> _Started:
    file = state / "started.json"
    return msgspec.json.decode(file.read_bytes(), type=_Started) if file.exists() else _Started()


def _is_ours(pid: int, state: Path) -> bool:
    """After a reboot, the number may belong to something else."""
    command = ["ps", "-ww", "-o", "args=", "-p", str(pid)]
    return str(state) in subprocess.run(command, capture_output=True, text=True).stdout


def _preferably(port: int) -> int:
    return free_port() if is_listening(port) else port


def _summary(kafka: Kafka, workers: list[Worker], state: Path) -> str:
    fleetstream = os.path.relpath(Path(sys.executable).with_name("fleetstream"))
    return (
        f"Kafka:    {kafka.address}\n"
        f"Console:  {' and '.join(worker.url for worker in workers)} (two Faust workers)\n"
        f"Findings: {fleetstream} tail findings --kafka {kafka.address}\n"
        f"Logs and data are in {os.path.relpath(state)}; `make down` stops and removes it all."
    )
