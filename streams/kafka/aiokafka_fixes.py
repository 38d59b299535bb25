"""Mends aiokafka 0.14 through its private names."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from aiokafka import AIOKafkaProducer
from aiokafka.codec import zstd_encode
from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.errors import KafkaConnectionError, KafkaError
from aiokafka.producer.sender import Sender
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


def retry_coordinator_lookups() -> None:
    """A producer would fail for good if the broker that it asks hangs up, as a restart does."""
    look_up = Sender._find_coordinator

    async def find_coordinator(sender: Sender, *coordinator: Any) -> Any:
        while True:
            try:
                return await look_up(sender, *coordinator)
            except KafkaError as error:
                if not isinstance(error.__cause__, KafkaConnectionError):
                    raise
            await asyncio.sleep(sender._retry_backoff)

    Sender._find_coordinator = find_coordinator


def report_failures_once() -> None:
    """A failed producer raises to its caller. It also leaves the error in futures that nobody
    awaits, and trips over each batch that it was retrying; asyncio would log them all."""

    def is_news(record: logging.LogRecord) -> bool:
        error, text = record.exc_info and record.exc_info[1], record.getMessage()
        if isinstance(error, KafkaError):
            return not text.startswith("Future exception was never retrieved")
        return not (isinstance(error, KeyError) and "MessageAccumulator._pop_batch" in text)

    logging.getLogger("asyncio").addFilter(is_news)


@contextmanager
def raising_the_cause(producer: AIOKafkaProducer) -> Iterator[None]:
    """Once its sender has failed, a producer's calls say only that they come out of turn, or
    that the error was unexpected."""
    try:
        yield
    except Exception:
        sender = producer._sender.sender_task
        if sender.done() and not sender.cancelled() and (failure := sender.exception()):
            raise failure.__cause__ or failure from None
        raise


async def abandon(producer: AIOKafkaProducer) -> None:
    """Stops without flushing. While the broker is away, `stop` would go on retrying in the
    background, and could write this producer's old records after its successor's new ones."""
    producer._closed = True
    try:
        await producer._sender.close()
    finally:
        await producer.client.close()
