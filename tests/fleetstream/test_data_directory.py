"""`replay --data-dir`: what the directory keeps, and what it refuses."""

import gzip
import json
import os
import resource
import shutil
import sqlite3
import time
from contextlib import closing
from importlib.resources import files

import pytest

from devenv.processes import free_port
from devenv.workers import http_get
from fleetstream.config import Config
from fleetstream.datadir.pipeline import stored_pipeline
from fleetstream.history.database import Database, sqlite_url
from streams.objects import Added, Heartbeat, Listed, ObjectBatch
from streams.times import moment
from tests.support.commands import Commands
from tests.support.history import contents, intervals
from tests.support.policy_engines import WG, report
from tests.support.timeline import START_S, stamp

RECORDING = files("fleetstream.example") / "watch.jsonl.gz"


def history(directory):
    with closing(Database(sqlite_url(directory / "history.db"))) as database:
        return contents(database)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    home = tmp_path_factory.mktemp("filled")
    # On a slow machine it would log its progress.
    flags = ("--data-dir", home / "data", "--log-level", "warning")
    result = Commands(home).run("replay", RECORDING, *flags)
    assert (result.returncode, result.stderr) == (0, "")
    return home / "data"


@pytest.fixture
def directory(filled, tmp_path):
    return shutil.copytree(filled, tmp_path / "data")


def refusal(commands, directory, **options):
    result = commands.run("replay", RECORDING, "--data-dir", directory, **options)
    assert result.returncode == 1, result.stderr
    assert "Traceback" not in result.stderr
    return result.stderr


def test_it_is_served_again_and_keeps_out_a_second_process(commands, directory):
    port = free_port()
    server = commands.start("replay", "--data-dir", directory, "--serve", "--port", port)
    for route in ("findings", "history/findings"):
        url = f"http://127.0.0.1:{port}/api/v1/{route}?reason=CrashLoopBackOff"
        assert b"shop/payments" in server.wait_until(lambda url=url: http_get(url), route)
    assert "another process is using the data directory" in refusal(commands, directory)


def test_a_recording_is_applied_once_under_any_name(commands, filled, directory, tmp_path):
    (copy := tmp_path / "unpacked.jsonl").write_bytes(gzip.decompress(RECORDING.read_bytes()))
    result = commands.run("replay", copy, "--data-dir", directory)
    assert (result.returncode, result.stdout) == (0, "")
    assert history(directory) == history(filled)
    assert history(filled)["findings"]


def test_a_recording_that_is_older_than_its_clusters_time_gets_one_warning(commands, tmp_path):
    def warnings(cluster, second):
        events = [
            {"type": "ADDED", "time": stamp(second + n), "object": report(f"web-{n}", "fail")}
            for n in range(3)
        ]
        (file := tmp_path / "take.jsonl").write_text("\n".join(map(json.dumps, events)))
        flags = ("--cluster", cluster, "--data-dir", tmp_path / "data")
        return commands.run("replay", file, *flags).stderr.count("oldest recording first")

    takes = [("a", 100), ("a", 200), ("b", 0), ("a", 0)]
    assert [warnings(*take) for take in takes] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("file", "statement"),
    [
        ("state.db", "PRAGMA user_version = 99"),
        ("history.db", "UPDATE fleetstream_version SET version_num = '99'"),
    ],
)
def test_a_newer_format_is_refused_and_left_as_it_is(commands, directory, file, statement):
    with closing(sqlite3.connect(directory / file)) as connection, connection:
        connection.execute(statement)
    before = {each.name: each.read_bytes() for each in directory.iterdir()}
    assert " 99" in refusal(commands, directory)
    assert {each.name: each.read_bytes() for each in directory.iterdir()} == before


def test_a_damaged_file_and_somebody_elses_folder_are_refused(commands, directory):
    state = directory / "state.db"
    state.write_bytes(state.read_bytes()[:20_000])
    assert "state.db is damaged" in refusal(commands, directory)
    state.unlink()
    assert "not a whole data directory" in refusal(commands, directory)


def test_the_variable_may_be_set_for_a_worker(commands, directory, tmp_path):
    def printed(folder):
        env = os.environ | {"FLEETSTREAM_DATA_DIR": str(folder)}
        result = commands.run("replay", RECORDING, env=env)
        assert result.returncode == 0, result.stderr
        return result.stdout

    (cache := tmp_path / "worker" / "fleetstream").mkdir(parents=True)
    assert "CrashLoopBackOff" in printed(cache.parent)
    assert list(cache.parent.iterdir()) == [cache]
    assert printed(directory) == ""


@pytest.mark.parametrize("room_kib", [100, 400])
def test_a_full_disk_loses_nothing(commands, filled, tmp_path, room_kib):
    """A limit on the size of files stands in for the disk's."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_kib * 1024, room_kib * 1024))

    assert "make room" in refusal(commands, tmp_path / "data", preexec_fn=limit)
    assert commands.run("replay", RECORDING, "--data-dir", tmp_path / "data").returncode == 0
    assert history(tmp_path / "data") == history(filled)


@pytest.mark.parametrize(("word", "state"), [("pass", "compliant"), ("fail", "nonCompliant")])
async def test_pairs_without_a_hub_are_known_again_at_a_heartbeat_or_a_change(
    tmp_path, monkeypatch, word, state
):
    for second, result in ((0, "pass"), (20, word)):
        now_s, listing = START_S + second, f"listing-{second}"
        monkeypatch.setattr(time, "time", lambda now_s=now_s: now_s)
        now = moment(now_s)
        items = [
            Heartbeat(time=now, policy_kinds={"wgpolicyk8s.io": result == "pass"}),
            Added(time=now, object=report("web", result), listing=listing),
            Listed(time=now, listing=listing, api_version=WG, kind="PolicyReport", count=1),
        ]
        with stored_pipeline(tmp_path, Config(), [], is_live=True) as pipeline:
            async with pipeline.sinks.running():
                pipeline.feed(ObjectBatch(cluster="prod", items=items).to_message(now_s), now_s)
                monkeypatch.setattr(time, "time", lambda now_s=now_s: now_s + 10)
                pipeline.commit_live()
                await pipeline.sinks.finish()
    with closing(Database(sqlite_url(tmp_path / "history.db"))) as database:
        assert intervals(database) == [
            ("prod", 0, 10, "compliant"),
            ("prod", 10, 20, "unknown"),
            ("prod", 20, None, state),
        ]
