"""Mends aiokafka 0.14 through its private names. Each has a test that fails without it."""

from collections.abc import Iterator
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord


def read_past_emptied_markers() -> None:
    """When compaction removes a transaction marker, it may leave the marker's batch behind, empty.
    Java's client steps over such a batch; aiokafka raises, and can never read past it."""

    def contains_abort_marker(_: PartitionRecords, batch: Iterator[Any]) -> bool:
        marker = next(batch, None)
        return marker is not None and ControlRecord.parse(marker.key) == ABORT_MARKER

    PartitionRecords._contains_abort_marker = contains_abort_marker


async def abandon(producer: AIOKafkaProducer) -> None:
    """Stops without flushing. While the broker is away, `stop` would go on retrying in the
    background, and could write this producer's old records after its successor's new ones."""
    producer._closed = True
    try:
        await producer._sender.close()
    finally:
        await producer.client.close()
