"""Mends aiokafka 0.14 through its private names."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.codec import zstd_encode
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.record.default_records import DefaultRecordBatch

# The module, compiled or not, in which batches look up their codecs.
CODECS: Any = sys.modules[DefaultRecordBatch.__module__]


def compress_quickly() -> None:
    """aiokafka has no setting for the level. On our records 1 packs about as well as its 3."""
    CODECS.zstd_encode = partial(zstd_encode, level=1)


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
