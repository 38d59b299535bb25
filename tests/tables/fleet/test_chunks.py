"""Messages that arrive in pieces."""

import orjson
import pytest

from streams import hub
from streams.topics import CLUSTERS, DEAD_LETTERS, MAX_RECORD_BYTES
from tables.fleet import chunks
from tests.support.fleet import FleetTimeline, managed_cluster, status

BASE = orjson.dumps([status(ok="ab", bad="c")])
MATRIX = {"p1": {"a": "compliant", "b": "compliant", "c": "nonCompliant"}}
THIRDS = [(0, 40), (40, 80), (80, len(BASE))]


def send(fleet, second, span, data=BASE, event_type=hub.COMPLIANCE_BASE, **options):
    start, end = span
    options = {"extsize": str(len(data)), "extoffset": str(end), "id": "same"} | options
    return fleet.post(second, event_type, data[start:end], **options)


def holds_pieces(fleet):
    return any("chunk" in path for path in fleet.stored())


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (0, 0, 2, 2, 1)])
def test_pieces_are_joined_in_any_order_though_each_has_its_own_id(order):
    fleet = FleetTimeline()
    for second, index in enumerate(order):
        assert fleet.matrix() == {}
        send(fleet, second, THIRDS[index], extversion="0.1", id=str(second))
    assert fleet.matrix() == MATRIX
    assert not holds_pieces(fleet)


def test_without_a_version_pieces_are_grouped_by_id():
    fleet, other = FleetTimeline(), BASE.replace(b"p1", b"p2")
    for span in THIRDS:
        send(fleet, 0, span, id="1")
        send(fleet, 0, span, other, id="2")
    assert list(fleet.matrix()) == ["p1", "p2"]


def test_a_resent_last_piece_starts_no_new_message():
    fleet = FleetTimeline()
    for span in [*THIRDS, THIRDS[-1]]:
        send(fleet, 0, span)
    assert not holds_pieces(fleet)


def test_a_joined_message_may_be_larger_than_a_kafka_record():
    padding = {"spec": {"padding": "x" * 2**20}}
    data = orjson.dumps([managed_cluster(f"c{number}") | padding for number in range(17)])
    assert len(data) > MAX_RECORD_BYTES
    fleet = FleetTimeline()
    for span in ((0, 10 * 2**20), (10 * 2**20, len(data))):
        send(fleet, 0, span, data, hub.MANAGED_CLUSTERS)
    assert len(fleet.outputs.on(CLUSTERS)) == 17


def test_a_message_that_is_never_finished_becomes_a_dead_letter():
    fleet = FleetTimeline()
    send(fleet, 0, THIRDS[0])
    assert fleet.wait_until(599).refusals == []
    (letter,) = fleet.wait_until(600).on(DEAD_LETTERS)
    assert letter["reason"].endswith(f"with 40 of {len(BASE)} bytes: no more pieces came")
    assert letter["original"] == BASE[:40].decode()
    assert not holds_pieces(fleet)


def test_downtime_between_pieces_loses_nothing():
    fleet = FleetTimeline()
    send(fleet, 0, THIRDS[0])
    fleet.beat(3600, wait=False)
    for span in THIRDS[1:]:
        send(fleet, 3601, span, wait=False)
    assert fleet.matrix() == MATRIX


def test_too_many_unfinished_messages_drop_the_stalest():
    fleet = FleetTimeline()
    for number in range(chunks.MAX_UNFINISHED + 1):
        send(fleet, number, (0, 10 + number), id=str(number))
    (reason,) = fleet.outputs.refusals
    assert f"with 10 of {len(BASE)} bytes: more than 9 messages were unfinished" in reason


def test_too_many_pieces_drop_the_message(monkeypatch):
    monkeypatch.setattr(chunks, "MAX_PIECES", 2)
    fleet = FleetTimeline()
    send(fleet, 0, THIRDS[0])
    assert "more than 2 pieces" in send(fleet, 0, THIRDS[1]).refusals[0]
    assert not holds_pieces(fleet)


def test_overlapping_pieces_drop_the_message():
    fleet = FleetTimeline()
    send(fleet, 0, (0, 50))
    assert "its pieces overlap" in send(fleet, 0, (40, len(BASE))).refusals[0]


def test_a_joined_message_that_is_not_json_is_refused_whole():
    fleet, data = FleetTimeline(), b"[not JSON]"
    send(fleet, 0, (0, 5), data)
    (letter,) = send(fleet, 0, (5, 10), data).on(DEAD_LETTERS)
    assert letter["original"] == "[not JSON]"
    assert not holds_pieces(fleet)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"extsize": str(2**40)}, "the limit is 134217728"),
        ({"extsize": "-1"}, "not a count of bytes"),
        ({"extoffset": "5"}, "a piece of 40 bytes cannot end at byte 5"),
        ({"extoffset": "5000"}, "cannot end at byte 5000"),
    ],
)
def test_an_impossible_piece_is_refused_at_once(options, reason):
    fleet = FleetTimeline()
    assert reason in send(fleet, 0, THIRDS[0], **options).refusals[0]
    assert fleet.stored() == {}
