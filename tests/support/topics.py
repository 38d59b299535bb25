"""Reads and writes real topics from tests."""

import asyncio

from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from streams.kafka import clients
from streams.kafka.outbox import kafka_outbox
from streams.kafka.reading import read_topic
from tests.support.timeline import Outputs


async def publish(kafka, messages):
    async with kafka_outbox(kafka) as outbox:
        for message in messages:
            await outbox.send(message)


async def read(kafka, *topics):
    """All that is committed on `topics` now."""
    return Outputs(
        [
            clients.message_of(record, topic)
            for topic in topics
            async for record in read_topic(kafka, topic)
        ]
    )


async def read_until(kafka, topic, condition, timeout_s=60):
    """Follows `topic` from its start until `condition(outputs)` holds, and returns the outputs."""
    outputs = Outputs()
    records = read_topic(kafka, topic, follow=True)
    try:
        async with asyncio.timeout(timeout_s):
            while not condition(outputs):
                outputs.append(clients.message_of(await anext(records), topic))
    except TimeoutError:
        raise AssertionError(f"still waiting, after {outputs.on(topic)[-5:]}") from None
    finally:
        await records.aclose()
    return outputs


async def configure(kafka, topic, config):
    """Replaces all of a topic's own settings."""
    values = {name: str(value) for name, value in config.items()}
    async with clients.admin(kafka) as admin:
        resource = ConfigResource(ConfigResourceType.TOPIC, kafka.name(topic), values)
        [response] = await admin.alter_configs([resource])
    assert [code for code, *_ in response.resources] == [0], response
