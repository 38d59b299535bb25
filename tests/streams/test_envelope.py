import random

import orjson
import pytest
from cloudevents.core.bindings.kafka import KafkaMessage, from_kafka
from cloudevents.core.formats.json import JSONFormat

from streams.dead_letters import MAX_ORIGINAL_BYTES, DeadLetter, Place, within_limit
from streams.envelope import RECORDING, Event, Message, read_event, read_structured
from streams.errors import BadInput
from streams.intake import admit, admit_message
from streams.topics import DEAD_LETTERS, HUB_EVENTS, MAX_RECORD_BYTES
from tests.support.ledger import Deposit
from tests.support.timeline import START_S, at

EVENT = Event(type="t", source="hub1", id="1", time_s=START_S, data=b"[1]", extensions={"x": "y"})


def test_the_official_sdk_reads_what_we_write():
    message = Deposit("a", 5).to_message(START_S)
    event = from_kafka(
        KafkaMessage(dict(message.headers), message.key, message.value), JSONFormat()
    )
    assert (event.get_type(), event.get_subject()) == ("test.deposit", "a")
    assert (event.get_time(), event.get_data()) == (at(0), {"account": "a", "amount": 5})
    assert JSONFormat().read(None, read_event(message).to_json()).get_id() == event.get_id()


@pytest.mark.parametrize("prefix", ["ce_", "ce-", "CE_"])
def test_binary_mode_in_any_spelling(prefix):
    headers = [(prefix + name, value.encode()) for name, value in EVENT.attributes().items()]
    assert read_event(Message(HUB_EVENTS, None, b"[1]", headers)) == EVENT


@pytest.mark.parametrize("headers", [[], [("Content-Type", b"Application/CloudEvents+json")]])
def test_structured_mode_with_or_without_its_content_type(headers):
    assert read_event(Message(HUB_EVENTS, None, EVENT.to_json(), headers)) == EVENT


def test_nanoseconds_and_an_unquoted_version_are_read():
    event = read_structured(
        b'{"type":"t","source":"s","time":"2026-01-01T00:00:00.500000001Z","extversion":1.10}'
    )
    assert (event.time_s, event.extensions) == (START_S + 0.5, {"extversion": "1.10"})


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"type": "t"}, "no `source`"),
        ({"type": 1, "source": "s"}, "`type` is not a string"),
        ({"type": "t", "source": "s", "time": "2026-01-01T00:00:00"}, "timezone"),
        ({"type": "t", "source": "s", "data_base64": "!"}, "base64"),
    ],
)
def test_a_bad_envelope_names_its_fault(members, cause):
    with pytest.raises(BadInput, match=cause):
        read_structured(orjson.dumps(members))


@pytest.mark.parametrize("topic", ["gh-status", "event", "gh-status.hub1", "status.hub1"])
def test_intake_keys_an_event_by_its_hub(topic):
    message = admit(EVENT, Place(topic=topic))
    assert (message.topic, message.key, message.value) == (HUB_EVENTS, b"hub1", b"[1]")


def test_a_hub_cannot_speak_for_another():
    with pytest.raises(BadInput, match="'hub1', but the topic belongs to 'hub2'"):
        admit(EVENT, Place(topic="gh-status.hub2"))


def test_a_live_hub_cannot_pass_for_a_recording():
    event = Event(type="t", source="hub1", id="1", data=b"", extensions={RECORDING: "r"})
    assert RECORDING not in read_event(admit(event, Place(topic="event"))).extensions


def test_no_mutation_of_a_hubs_record_makes_the_intake_fail():
    rng = random.Random(1)
    times = [
        b"0001-01-01T00:00:00+01:00",
        b"9999-12-31T23:59:59.999999Z",
        b"9999-12-31T23:59:59-05:00",
    ]
    junk = [None, b"", b"\xff", b"\0", b"null", b"{}", b"1e999", b'{"a":' + b"[" * 5000, *times]
    outcomes = set()
    for _ in range(2000):
        message = EVENT.to_message(HUB_EVENTS, "k")
        headers = [(n, rng.choice(junk) if rng.random() < 0.2 else v) for n, v in message.headers]
        whole = bytearray(EVENT.to_json())
        whole[rng.randrange(len(whole))] = rng.randrange(256)
        value = rng.choice([bytes(whole), rng.choice(junk)])
        mutated = Message(HUB_EVENTS, rng.choice(junk), value, rng.choice([headers, []]))
        result = admit_message(mutated, Place(topic="event"), START_S)
        assert b"the step failed" not in result.value
        outcomes.add(result.topic)
    assert outcomes == {HUB_EVENTS, DEAD_LETTERS}


def test_a_dead_letter_keeps_bytes_that_are_not_text():
    assert DeadLetter.of("why", Place(), b"\xff\x00").original_bytes == b"\xff\x00"


def test_a_record_past_the_limit_becomes_a_small_dead_letter():
    huge = Message(
        HUB_EVENTS, b"k", b"x" * (MAX_RECORD_BYTES + 1), EVENT.to_message(HUB_EVENTS, "").headers
    )
    refused = within_limit(huge)
    letter = orjson.loads(refused.value)
    assert (refused.topic, letter["truncated"]) == (DEAD_LETTERS, True)
    assert len(letter["original"]) == MAX_ORIGINAL_BYTES
