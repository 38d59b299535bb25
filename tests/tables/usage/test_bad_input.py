import math
import random

import orjson
import pytest
from msgspec.structs import replace

from streams.envelope import RECORDING
from streams.kubelet import MAX_PODS
from streams.records import encode
from streams.times import DAY_S
from streams.topics import METRICS, USAGE
from tests.support.timeline import START_S, STORY, stamp
from tests.support.usage import UsageTimeline, container, node_windows, pod, poll, stored

NUMBERS = [0, -1, 0.5, 1e-300, 2**62, 2**64 - 1, 1e308]
TIMES = ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59Z", stamp(-500), stamp(10.001)]
ODD_VALUES = [None, None, True, "", "\0", "a/b", [], [None], {}, *NUMBERS, *TIMES]


def busy_poll(second):
    pods = pod(second, labels={"app": "web"}), pod(second, "old", cpu=None, memory=None)
    return poll(second, *pods, systemContainers=[container(second, "kubelet")])


def send_json(story, second, data):
    message = poll(second).to_message(START_S + second, extensions={RECORDING: STORY})
    value = data if isinstance(data, bytes) else orjson.dumps(data)
    return story.send_message(second, replace(message, value=value))


def members(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from members(value[key])


def mutated(second, rng):
    data = orjson.loads(encode(busy_poll(second)))
    for owner, key in rng.sample(list(members(data)), rng.randint(1, 3)):
        same_type = {int: NUMBERS, str: TIMES}.get(type(owner[key]), [None])
        owner[key] = rng.choice(same_type if rng.random() < 0.7 else ODD_VALUES)
    return data


def test_a_mutated_poll_gives_a_sound_result_or_a_dead_letter_and_no_change():
    rng = random.Random(1)
    refused = 0
    for _ in range(300):
        story = UsageTimeline()
        story.send(10, busy_poll(10))
        before = stored(story.nodes)
        if send_json(story, 20, mutated(20, rng)).refusals:
            refused += 1
            assert stored(story.nodes) == before
        later = story.send(30, busy_poll(30)) + story.end()
        assert later
        assert len(story.outputs.refusals) <= 1
        points = [p["values"] for record in story.outputs.on(METRICS) for p in record["points"]]
        assert all(math.isfinite(v) and v >= 0 for values in points for v in values.values())
        for point in (p for window in story.outputs.on(USAGE) for p in window["points"]):
            for v in point["values"].values():
                assert 0 <= v.get("min", 0) <= v["avg"] <= v.get("max", math.inf)
    assert 30 < refused < 270


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"error": "and a summary"}, "exactly one of `summary` and `error`"),
        ({"summary": None}, "exactly one of `summary` and `error`"),
        ({"summary": {"pods": [{"cpu": {"usageCoreNanoSeconds": "1"}}]}}, "pods[0].cpu.usageCore"),
        ({"summary": {"pods": [{}] * (MAX_PODS + 1)}}, "length <= 5000 - at `$.summary.pods`"),
        ({"time": stamp(1000 * DAY_S)}, "over an hour after its event's"),
        ({"time": "1969-01-01T00:00:00Z"}, "out of range"),
        ({"node": "another"}, "the key is 'prod/node-1'"),
    ],
)
def test_a_bad_poll_names_its_fault_and_the_next_is_used(change, reason):
    story = UsageTimeline()
    [refusal] = send_json(story, 0, orjson.loads(encode(poll(0))) | change).refusals
    assert reason in refusal
    assert len(story.nodes) == 0
    assert story.poll(10)["time"] == stamp(10)


@pytest.mark.parametrize("number", [b"NaN", b"Infinity", b"1e999"])
def test_a_number_that_is_not_finite_is_a_dead_letter(number):
    data = encode(poll(0)).replace(b'"rxErrors":0', b'"rxErrors":' + number)
    assert len(send_json(UsageTimeline(), 0, data).refusals) == 1


def test_a_slash_in_a_nodes_name_is_refused():
    assert "slash" in UsageTimeline().send(0, poll(0, node="a/b")).refusals[0]


def test_a_poll_that_would_make_its_window_too_large_is_refused_and_the_window_closes():
    story = UsageTimeline()
    labels = {"text": "x" * 9 * 2**20}
    story.poll(0, pod(0, labels=labels))
    [refusal] = story.send(10, poll(10, pod(10, "another", labels=labels))).refusals
    assert "would not fit in a record" in refusal
    assert len(node_windows(story.send(60, poll(60)))) == 1
