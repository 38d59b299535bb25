"""A consumer closes at any moment, without hanging and without cancelling its caller."""

import asyncio

import pytest
from aiokafka import TopicPartition
from aiokafka.errors import KafkaConnectionError

from streams.kafka import clients
from streams.kafka.admin import ensure_topics
from streams.topics import KUBELET
from streams.waiting import within


async def after(turns, action):
    """`turns` of the event loop."""
    for _ in range(turns):
        await asyncio.sleep(0)
    await action()


@pytest.mark.parametrize("turns", range(10))
async def test_as_its_partitions_change(kafka, turns):
    async def reassign():
        consumer.assign([first._replace(partition=1)])

    await ensure_topics(kafka, [KUBELET])
    async with clients.consumer(kafka, fetch_max_wait_ms=20_000) as consumer:
        consumer.assign([first := TopicPartition(kafka.name(KUBELET), 0)])
        await consumer.position(first)
        await consumer.getmany(timeout_ms=50)
        assert await within(30, asyncio.gather(after(5, consumer.stop), after(turns, reassign)))


async def test_while_it_waits_to_retry_a_fetch(kafka, monkeypatch):
    failed = asyncio.Event()

    async def hang_up(*_):
        failed.set()
        raise KafkaConnectionError

    await ensure_topics(kafka, [KUBELET])
    async with clients.consumer(kafka, retry_backoff_ms=20_000) as consumer:
        consumer.assign([partition := TopicPartition(kafka.name(KUBELET), 0)])
        await consumer.position(partition)
        monkeypatch.setattr(consumer._client, "send", hang_up)
        assert await within(30, failed.wait())
        assert await within(30, consumer.stop())
