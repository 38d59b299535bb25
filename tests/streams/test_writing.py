import asyncio
import gc
from unittest.mock import Mock

import pytest
from aiokafka.errors import KafkaConnectionError, KafkaError, ProducerFenced

from agents.topics import prepare_topics
from streams.envelope import Message
from streams.kafka import clients, writing
from streams.topics import METRICS
from tests.support.replaying import AGENTS
from tests.support.topics import read_until


async def commit(producer, kafka, value):
    routed = await writing.route(producer, kafka, [Message(METRICS, b"key", value)])
    await writing.transact(producer, routed, dict.fromkeys(routed, 0), group=kafka.prefix)


async def test_a_broker_that_hangs_up_when_asked_for_the_coordinator_is_asked_again(kafka):
    await prepare_topics(kafka, AGENTS)
    async with clients.producer(kafka, kafka.prefix) as producer:
        look_up = producer.client.coordinator_lookup

        async def hang_up_once(*_):
            producer.client.coordinator_lookup = look_up
            raise KafkaConnectionError

        producer.client.coordinator_lookup = hang_up_once
        await commit(producer, kafka, b"1")
        assert producer.client.coordinator_lookup is look_up
    assert [message.value for message in await read_until(kafka, METRICS, len)] == [b"1"]


async def test_a_fenced_producer_says_so_each_time_and_logs_no_traceback(kafka, caplog):
    async def be_fenced():
        async with clients.producer(kafka, "same") as old, clients.producer(kafka, "same"):
            for value in (b"1", b"2"):
                with pytest.raises(ProducerFenced):
                    await commit(old, kafka, value)

    await prepare_topics(kafka, AGENTS)
    await be_fenced()
    await prepare_topics(kafka, AGENTS)  # Turns the loop, which lets go of the old producer.
    gc.collect()
    assert [record.message for record in caplog.records if record.name == "asyncio"] == []


@pytest.mark.parametrize("answer_is_late", [False, True])
async def test_a_producer_that_fails_around_a_retry_names_the_cause_and_logs_nothing(
    kafka, caplog, answer_is_late
):
    await prepare_topics(kafka, AGENTS)
    async with clients.producer(kafka) as producer:
        routed = await writing.route(producer, kafka, [Message(METRICS, b"key", b"1")])
        accumulator, request = producer._message_accumulator, asyncio.Future()

        async def break_and_hang_up(*_, **__):
            request.set_result(asyncio.current_task())
            accumulator.drain_by_nodes = Mock(side_effect=OSError("no memory"))
            if answer_is_late:
                accumulator.waiter().set_result(None)
                await asyncio.wait([producer._sender.sender_task])
            raise KafkaConnectionError

        producer.client.send = break_and_hang_up
        with pytest.raises(KafkaError, match="no memory"):
            await writing.write(producer, routed)
        await request.result()
    assert [record.message for record in caplog.records if record.name == "asyncio"] == []
