"""Writes the output topics to the history database, which holds its offsets beside its rows.

The consumer group only chooses the replica that writes, and shows the lag.
"""

import logging
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import partial
from typing import NoReturn

from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from fleetstream.history.delivery import BATCH_RECORDS, Delivery
from fleetstream.history.settings import URL_VARIABLE, HistorySettings
from fleetstream.history.writer import TOPICS, Overtaken, Position
from fleetstream.sinks.group import Share, work_in_group
from streams.errors import BadSetting, Unavailable
from streams.kafka import clients
from streams.kafka.admin import ensure_topics, settings_of
from streams.kafka.settings import KafkaSettings
from streams.kafka.topic_settings import UNCOMPACTED_S
from streams.times import HOUR_S

log = logging.getLogger(__name__)

# A topic that is made again can pass our offset unnoticed, so its id is checked this often.
_ID_CHECK_S = 30
_LAG = "min.compaction.lag.ms"


async def run(kafka: KafkaSettings, settings: HistorySettings, name: str = "default") -> NoReturn:
    if (url := settings.find_url()) is None:
        raise BadSetting(f"name the database with --url, --url-file or {URL_VARIABLE}")
    with closing(Delivery(url, settings.retention_days)) as delivery:
        await ensure_topics(kafka, TOPICS)
        await _warn_of_early_compaction(kafka)
        log.info("Writing history to %s", delivery.database.name)
        work = partial(_work, kafka, delivery)
        await work_in_group(kafka, "sql", name, TOPICS, work, is_undivided=True)


async def _work(kafka: KafkaSettings, delivery: Delivery, share: Share) -> NoReturn:
    while True:
        try:
            await _write_until_topics_change(kafka, delivery, share)
        except Overtaken:
            log.warning(
                "The database was restored, or has another writer: going on from its offsets"
            )


async def _write_until_topics_change(
    kafka: KafkaSettings, delivery: Delivery, share: Share
) -> None:
    stored = {TopicPartition(*each[:2]): each for each in await delivery.begin()}
    ids = await _topic_ids(kafka)
    for partition in share.topics:
        position = stored.get(partition)
        offset = position.next_offset if position and position.log == ids[partition.topic] else None
        await share.seek(partition, offset)
        share.delivered(partition, offset or 0)
    check_s = time.monotonic() + _ID_CHECK_S
    while True:
        if records := await share.read(max_records=BATCH_RECORDS):
            moved = _positions(records, ids)
            await delivery.write(share, records, moved.values(), after=stored.values())
            stored |= moved
            for partition, position in moved.items():
                share.delivered(partition, position.next_offset)
        if time.monotonic() > check_s:
            check_s = time.monotonic() + _ID_CHECK_S
            with suppress(KafkaError, Unavailable, TimeoutError):
                if await _topic_ids(kafka) != ids:
                    log.warning("A topic was deleted and made again: reading it from its start")
                    return


def _positions(
    records: list[ConsumerRecord], ids: Mapping[str, str]
) -> dict[TopicPartition, Position]:
    return {
        TopicPartition(r.topic, r.partition): Position(
            r.topic, r.partition, ids[r.topic], r.offset + 1
        )
        for r in records
    }


async def _topic_ids(kafka: KafkaSettings) -> dict[str, str]:
    async with clients.admin(kafka) as admin:
        described = await admin.describe_all([kafka.name(topic) for topic in TOPICS])
    return {name: each.id for name, each in described.items()}


async def _warn_of_early_compaction(kafka: KafkaSettings) -> None:
    """As of topics that an earlier release made. A user may have no right to read the settings."""
    with suppress(Unavailable):
        for topic, actual in (await settings_of(kafka, UNCOMPACTED_S)).items():
            wanted_ms = UNCOMPACTED_S[topic] * 1000
            if int(actual.get(_LAG, wanted_ms)) < HOUR_S * 1000:
                text = "If this sink is over an hour behind, Kafka may compact %s first: set %s=%d"
                log.warning(text, kafka.name(topic), _LAG, wanted_ms)
