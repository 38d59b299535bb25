"""Lets aiokafka read committed records from a topic that was compacted.

When compaction removes a transaction marker, it may leave the marker's batch behind, empty. Java's
client steps over such a batch; aiokafka 0.14 raises, and can never read past it.
"""

from collections.abc import Iterator
from typing import Any

from aiokafka.consumer.fetcher import PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord


def install() -> None:
    PartitionRecords._contains_abort_marker = _contains_abort_marker


def _contains_abort_marker(_: PartitionRecords, batch: Iterator[Any]) -> bool:
    marker = next(batch, None)
    return marker is not None and ControlRecord.parse(marker.key) == ABORT_MARKER
