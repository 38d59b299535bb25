"""From what hubs and clusters send to the rows of the history, on both databases."""

import random
from contextlib import closing

import pytest
from msgspec.structs import replace

from fleetstream.history import schema
from fleetstream.history.database import Database, sqlite_url
from fleetstream.history.decoding import dated_tombstone
from fleetstream.history.writer import Overtaken, Position, Writer
from streams.envelope import Message
from streams.times import DAY_S
from streams.topics import COMPLIANCE, FINDINGS
from streams.workload_usage import WorkloadHour, WorkloadUsage
from tests.support.fleet import (
    cluster_event,
    managed_cluster,
    policy,
    replicated_event,
    root_event,
    status,
)
from tests.support.history import Audited, contents, intervals, rows, write
from tests.support.policy_engines import Watched, report
from tests.support.sinks import finding, resolved
from tests.support.timeline import START_S, at, stamp
from tests.support.web import Story, example


def messages(*dated):
    return [record.to_message(START_S + second) for second, record in dated]


def test_a_pair_has_an_interval_for_each_state_to_the_second(history_database):
    fleet = Audited()
    fleet.specs(0, [policy()])
    fleet.base(0, "1.1", status(ok="ab"))
    fleet.overlay(61, "1.1", "1.1", status(bad="a"))
    fleet.overlay(70, "1.2", "1.1", status(pending="a"))
    fleet.overlay(100, "1.3", "1.1")
    fleet.base(120, "1.2", status(ok="a"))
    write(history_database, fleet.outputs)
    assert intervals(history_database, "violated_s") == [
        ("a", 0, 61, "compliant", None),
        ("a", 61, 70, "nonCompliant", 61),
        ("a", 70, 100, "pending", 61),
        ("a", 100, None, "compliant", 61),
        ("b", 0, 120, "compliant", None),
    ]


def test_labels_and_standards_are_those_of_the_time(history_database):
    fleet = Audited()
    fleet.specs(0, [policy(standards="PCI")])
    fleet.inventory(0, [managed_cluster("a", env="dev")])
    fleet.delta(0, status(ok="a"))
    fleet.inventory(10, [managed_cluster("a", env="prod")])
    fleet.specs(20, [policy(standards="NIST")])
    write(history_database, fleet.outputs)
    assert intervals(history_database, "labels", "standards") == [
        ("a", 0, 10, "compliant", {"env": "dev"}, ["PCI"]),
        ("a", 10, 20, "compliant", {"env": "prod"}, ["PCI"]),
        ("a", 20, None, "compliant", {"env": "prod"}, ["NIST"]),
    ]


def test_a_silent_hubs_time_is_unknown_from_its_last_message(history_database):
    fleet = Audited()
    fleet.specs(0, [policy()])
    fleet.delta(0, status(ok="a"))
    fleet.beat(60)
    fleet.beat(1000)
    write(history_database, fleet.outputs)
    assert intervals(history_database) == [
        ("a", 0, 60, "compliant"),
        ("a", 60, 1000, "unknown"),
        ("a", 1000, None, "compliant"),
    ]


def test_a_silent_watchers_time_is_unknown_from_its_last_heartbeat(history_database):
    prod = Watched(story := Story())
    prod.put(0, report("web", "fail"))
    prod.put(20, report("web", "pass"))
    prod.beat(30)
    prod.beat(600)
    for message in story.outputs:
        write(history_database, [message])
    assert intervals(history_database, "policy", "violated_s") == [
        ("prod", 0, 20, "nonCompliant", "no-latest", 0),
        ("prod", 20, 30, "compliant", "no-latest", 0),
        ("prod", 30, 600, "unknown", "no-latest", None),
        ("prod", 600, None, "compliant", "no-latest", None),
    ]


@pytest.mark.parametrize("batch", [1, 1000])
def test_a_cluster_that_is_behind_another_keeps_its_own_times(history_database, batch):
    story = Story()
    ahead, behind = Watched(story, "ahead"), Watched(story, "behind")
    ahead.put(1000, report("web", "pass"))
    for second, word in ((0, "pass"), (10, "fail"), (20, "pass")):
        behind.put(second, report("web", word))
    behind.beat(30)
    behind.beat(600)
    behind.put(610, report("web", "skip"))
    for outputs in (story.outputs, story.outputs):
        for start in range(0, len(outputs), batch):
            write(history_database, outputs[start : start + batch])
    assert intervals(history_database, "violated_s") == [
        ("ahead", 1000, None, "compliant", None),
        ("behind", 0, 10, "compliant", None),
        ("behind", 10, 20, "nonCompliant", 10),
        ("behind", 20, 30, "compliant", 10),
        ("behind", 30, 600, "unknown", None),
        ("behind", 600, 610, "compliant", None),
    ]


def test_a_cluster_that_is_imported_again_has_two_lives(history_database):
    fleet = Audited()
    for second, reason in (
        (0, "Importing"),
        (30, "Imported"),
        (60, "Detaching"),
        (90, "Importing"),
    ):
        fleet.cluster_events(second, cluster_event(second, reason))
    write(history_database, fleet.outputs)
    assert rows(history_database, schema.imports, "from_s", "until_s", "phase") == [
        (0, 60, "Detached"),
        (90, None, "Importing"),
    ]


def test_an_event_is_one_row_and_a_namesakes_are_taken_back(history_database):
    fleet = Audited()
    fleet.root_events(100, root_event(10), root_event(90))
    for second in (100, 110):
        fleet.replicated_events(second, replicated_event(95))
    successor = policy()
    successor["metadata"]["creationTimestamp"] = stamp(50)
    fleet.specs(120, [successor])
    write(history_database, fleet.outputs)
    assert rows(history_database, schema.policy_events, "time_s", "kind", "cluster") == [
        (90, "rootPolicy", "a"),
        (95, "replicatedPolicy", "a"),
    ]


def test_a_finding_has_a_row_for_each_life_and_a_tombstone_ends_the_last(history_database):
    lives = messages(
        (10, finding("web")),
        (20, finding("web", severity="CRITICAL")),
        (70, resolved("web", severity="CRITICAL")),
        (110, finding("web", starts_at=at(100))),
    )
    write(history_database, lives)
    columns = "from_s", "until_s", "severity"
    assert rows(history_database, schema.findings, *columns) == [
        (0, 60, "CRITICAL"),
        (100, None, "HIGH"),
    ]
    write(history_database, [dated_tombstone(Message(FINDINGS, b"web", None), START_S + 200)])
    assert rows(history_database, schema.findings, *columns)[1] == (100, 200, "HIGH")


def test_the_fullest_record_of_an_hour_is_kept(history_database):
    def hour(replicas):
        used = WorkloadHour(
            kind="Deployment",
            name="web",
            replicas_avg=replicas,
            cpu_avg_cores=1,
            memory_avg_bytes=2**40,
        )
        return 0, WorkloadUsage(cluster="prod", namespace="shop", start=at(0), workloads=[used])

    write(history_database, messages(hour(1), hour(3), hour(2)))
    columns = "time_s", "replicas_avg", "memory_avg_bytes"
    assert rows(history_database, schema.workload_usage, *columns) == [(0, 3, 2**40)]


def flipping(seed):
    dice, fleet = random.Random(seed), Audited()
    fleet.specs(0, [policy(standards="PCI")])
    second = 0
    for number in range(40):
        second += dice.choice([1, 7, 60, 600])
        placed = dice.sample("abcd", dice.randint(2, 4))
        fleet.base(
            second, f"1.{number + 1}", status(ok=placed[2:], bad=placed[:1], pending=placed[1:2])
        )
        if dice.random() < 0.3:
            fleet.inventory(second, [managed_cluster(n, env=dice.choice("xy")) for n in "abcd"])
    return fleet.outputs


@pytest.mark.parametrize("seed", range(3))
def test_batches_repeats_and_the_order_of_partitions_change_nothing(
    history_database, tmp_path, seed
):
    outputs, dice = flipping(seed) if seed else example().outputs, random.Random(seed)
    with closing(Database(sqlite_url(tmp_path / "plain.db"))) as plain:
        plain.migrate()
        write(plain, outputs)
        expected = contents(plain)
    by_key = sorted(outputs, key=lambda m: random.Random(f"{seed}{m.topic}{m.key}").random())
    start = 0
    while start < len(by_key):
        stop = start + dice.randint(1, 30)
        write(history_database, by_key[max(0, start - dice.randint(0, 10)) : stop])
        start = stop
    write(history_database, outputs)
    assert len(expected["compliance"]) > 20
    assert contents(history_database) == expected


def test_bad_records_are_named_and_the_rest_are_written(history_database):
    good, hostile = messages((0, finding("web")), (0, finding("\0'; --" + "é" * 4000)))
    junk = replace(good, topic=COMPLIANCE)
    position = Position("findings", 0, "log", 3)
    refused = Writer(history_database).write([good, junk, hostile], [position])
    assert [(index, "missing required field" in str(why)) for index, why in refused.items()] == [
        (1, True)
    ]
    assert len(rows(history_database, schema.findings, "fingerprint")) == 2
    assert Writer(history_database).positions() == [position]


def test_a_writer_that_was_overtaken_writes_nothing(history_database):
    writer, first = Writer(history_database), Position("findings", 0, "log", 1)
    writer.write(messages((0, finding("web"))), [first], after=[])
    with pytest.raises(Overtaken):
        writer.write(messages((0, finding("db"))), [first._replace(next_offset=2)], after=[])
    assert rows(history_database, schema.findings, "name") == [("web",)]


def test_retention_removes_what_has_ended_and_a_replay_does_not_bring_it_back(history_database):
    fleet = Audited()
    fleet.specs(0, [policy()])
    fleet.delta(0, status(ok="a", bad="b"))
    fleet.delta(60, status(ok="b"))
    write(
        history_database, fleet.outputs + messages((70, resolved("old")), (70, finding("lasting")))
    )
    assert Writer(history_database).expire(START_S + DAY_S) > 0
    write(history_database, fleet.outputs)
    assert intervals(history_database) == [
        ("a", 0, None, "compliant"),
        ("b", 60, None, "compliant"),
    ]
    assert ("old",) not in (names := rows(history_database, schema.findings, "name"))
    assert ("lasting",) in names
