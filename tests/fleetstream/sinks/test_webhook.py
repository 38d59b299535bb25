"""`sink webhook`, on real Kafka, read by the official CloudEvents SDK."""

import os
from itertools import cycle

import orjson
import pytest
from cloudevents.core.bindings.http import HTTPMessage, from_http_event

from streams.envelope import Message, read_event
from streams.findings import Change, Context, Impact
from streams.kafka.writing import partition_of
from streams.topics import FINDINGS
from tests.support.sinks import (
    Reply,
    committed,
    dead_letters,
    finding,
    send,
    start_sink,
    wait_for_log,
    wait_until_committed,
)
from tests.support.timeline import START_S, at
from tests.support.topics import publish

GROUP = "webhook-findings"
NAMES = [f"app-{number}" for number in range(6)]


def updates(counts):
    return [finding(name, count=count) for count in counts for name in NAMES]


def counts_by_name(requests):
    found = {name: [] for name in NAMES}
    for data in (orjson.loads(request.body) for request in requests):
        found[data["fingerprint"]].append(data["count"])
    return found


@pytest.mark.parametrize("mode", ["binary", "structured"])
async def test_the_sdk_reads_a_change_whose_name_stays_text(kafka, commands, receiver, mode):
    change = Change(
        cluster="prod",
        operation="DELETE",
        kind="Role",
        name='<script>"a, b" 100%41\r\nX-Forged: é ',
        reason="ResourceDeleted",
        message="Gone.",
        severity="HIGH",
        impact=Impact(affected=0, unit="pods"),
        diff=[],
        context=Context(related=[], events=[], metrics=[], logs=[]),
    )
    await send(kafka, change, finding("unwanted"))
    flags = ["--url", receiver.url, "--topic", "changes", "--mode", mode]
    sink = commands.start("sink", "webhook", *flags, config={"kafka": kafka})

    (request,) = sink.wait_until(lambda: receiver.requests, "a post")
    event = from_http_event(HTTPMessage(request.headers, request.body))
    published = read_event(change.to_message(START_S))
    assert (event.get_type(), event.get_id()) == ("io.fleetstream.changes", published.id)
    assert (event.get_subject(), event.get_time()) == (change.subject, at(0))
    assert event.get_data() == orjson.loads(published.data)
    assert ("ce-id" in request.headers) == (mode == "binary")
    assert "X-Forged" not in request.headers


async def test_an_outage_and_a_new_replica_lose_nothing_and_keep_the_order(
    kafka, commands, receiver
):
    receiver.answer = lambda request: Reply(503)
    await send(kafka, *updates(range(10)))
    first = start_sink(commands, kafka, "webhook", url=receiver.url)
    wait_for_log(first, "answered 503")
    second = start_sink(commands, kafka, "webhook", url=receiver.url)
    for replica in (first, second):
        wait_for_log(replica, "Delivering 1 partitions")
    assert await committed(kafka, GROUP) == 0

    statuses = cycle([204] * 20 + [500])
    receiver.answer = lambda request: Reply(next(statuses))

    await wait_until_committed(kafka, GROUP, 60)
    assert counts_by_name(receiver.accepted) == {name: list(range(10)) for name in NAMES}


async def test_a_killed_sink_is_succeeded_from_its_last_commit(kafka, commands, receiver):
    await send(kafka, *updates([0]))
    sink = start_sink(commands, kafka, "webhook", url=receiver.url)
    await wait_until_committed(kafka, GROUP, 6)
    receiver.answer = lambda request: Reply(503)
    await send(kafka, *updates([1]))
    wait_for_log(sink, "answered 503", times=2)

    sink.kill()
    receiver.answer = lambda request: Reply()
    start_sink(commands, kafka, "webhook", url=receiver.url)

    await wait_until_committed(kafka, GROUP, 12)
    assert counts_by_name(receiver.accepted) == {name: [0, 1] for name in NAMES}


async def test_a_stopped_sink_commits_exactly_what_was_accepted(kafka, commands, receiver):
    receiver.answer = lambda request: Reply(204 if len(receiver.accepted) < 3 else 503)
    await send(kafka, *(finding("web", count=count) for count in range(5)))
    sink = start_sink(commands, kafka, "webhook", url=receiver.url)
    wait_for_log(sink, "answered 503")

    assert sink.stop() == 0
    assert await committed(kafka, GROUP) == 3


async def test_a_refusal_is_a_dead_letter_without_the_credentials(kafka, commands, receiver):
    def echo(request):
        status = 401 if not receiver.requests else 422 if b'"count":2' in request.body else 200
        return Reply(status, f"no {request.path} for {request.headers['Authorization']}")

    receiver.answer = echo
    first, refused, last = (finding("web", count=n).to_message(START_S) for n in (1, 2, 3))
    not_json = Message(FINDINGS, b"web", b"{", first.headers)
    odd_header = Message(FINDINGS, b"web", b"{}", [*first.headers, ("ce_a\nb", b"c")])
    year_10000 = [*first.headers, ("ce_time", b"9999-12-31T23:59:59-10:00")]
    too_late = Message(FINDINGS, b"web", b"{}", year_10000)
    tombstone = Message(FINDINGS, b"web", None)
    await publish(kafka, [first, refused, not_json, odd_header, too_late, tombstone, last])
    config = {"kafka": kafka}
    env = os.environ | {
        "FLEETSTREAM_WEBHOOK_TOKEN": "token-s3cret",
        "FLEETSTREAM_URL": f"{receiver.url}/in/path-s3cret?key=query-s3cret",
    }
    sink = commands.start("sink", "webhook", "--log-level", "debug", config=config, env=env)
    await wait_until_committed(kafka, GROUP, 7)

    assert [orjson.loads(request.body)["count"] for request in receiver.accepted] == [1, 3]
    assert receiver.accepted[0].headers["Authorization"] == "Bearer token-s3cret"
    letters = await dead_letters(kafka, 4)
    assert {(letter["topic"], letter["partition"]) for letter in letters} == {
        (f"{kafka.prefix}.findings", partition_of(b"web", kafka.partitions))
    }
    prefix = "sink webhook-findings: "
    reasons = {letter["offset"]: letter["reason"].removeprefix(prefix) for letter in letters}
    assert "after the year 9000" in reasons.pop(4)
    assert reasons == {
        1: f"{receiver.url} answered 422 no /in/***?*** for Bearer ***",
        2: "Input data was truncated",
        3: r"'a\nb' cannot name a CloudEvent's attribute",
    }
    assert "answered 401" in sink.log.read_text()
    assert "s3cret" not in sink.log.read_text() + str(letters)
