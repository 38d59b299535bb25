"""Creates our topics, and refuses existing ones that would lose or misplace data."""

import asyncio
from collections.abc import Collection

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import TopicAlreadyExistsError, for_code

from streams.errors import Unavailable
from streams.kafka import clients
from streams.kafka.settings import KafkaSettings
from streams.times import DAY_S, HOUR_S
from streams.topics import INPUTS, Topic

_DEFAULT_COPIES = 3
# How long a changelog keeps its deletions, and so how far behind a local store may be.
TOMBSTONE_RETENTION_S = DAY_S
_APPEAR_TIMEOUT_S = 30
_EXACT_SETTINGS = ("cleanup.policy", "message.timestamp.type")
_LEAST_SETTINGS = ("max.message.bytes", "delete.retention.ms")


async def ensure_topics(kafka: KafkaSettings, topics: Collection[Topic]) -> dict[Topic, int]:
    """Creates those that are missing, and returns the partition count of each.

    Left to a client, a broker might create a topic with its own defaults. An agent's topic and
    changelog take their count from any that exist, because they must all agree.
    """
    async with clients.admin(kafka) as admin:
        counts = await partition_counts(admin)
        existing = (counts[name] for topic in INPUTS if (name := kafka.name(topic)) in counts)
        partitions = next(existing, kafka.partitions)
        missing = [topic for topic in topics if kafka.name(topic) not in counts]
        if missing:
            await _create(admin, kafka, missing, partitions)
            async with asyncio.timeout(_APPEAR_TIMEOUT_S):
                while any(kafka.name(topic) not in counts for topic in missing):
                    await asyncio.sleep(0.05)
                    counts = await partition_counts(admin)
        return {topic: counts[kafka.name(topic)] for topic in topics}


async def check_topics(kafka: KafkaSettings, topics: Collection[Topic]) -> None:
    """Raises `Unavailable`, naming the setting to change, if a topic is unsafe to use."""
    by_name = {kafka.name(topic): topic for topic in topics}
    async with clients.admin(kafka) as admin:
        resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in by_name]
        responses = await admin.describe_configs(resources)
    for code, _, _, name, entries, *_ in (r for response in responses for r in response.resources):
        if code:
            raise Unavailable(f"cannot read the settings of {name}: {for_code(code).message}")
        actual = {entry[0]: entry[1] for entry in entries}
        wanted = topic_config(by_name[name])
        for setting in _EXACT_SETTINGS:
            if setting in wanted and actual[setting] != wanted[setting]:
                raise Unavailable(f"{name} needs {setting}={wanted[setting]}")
        for setting in _LEAST_SETTINGS:
            if setting in wanted and int(actual[setting]) < int(wanted[setting]):
                raise Unavailable(f"{name} needs {setting}={wanted[setting]} or more")


async def partition_counts(admin: AIOKafkaAdminClient) -> dict[str, int]:
    # Every topic, because asking for one by name can create it.
    described = await admin.describe_topics()
    return {topic["topic"]: len(topic["partitions"]) for topic in described if topic["partitions"]}


async def _create(
    admin: AIOKafkaAdminClient, kafka: KafkaSettings, topics: list[Topic], partitions: int
) -> None:
    brokers = len((await admin.describe_cluster())["brokers"])
    copies = kafka.replication_factor or min(brokers, _DEFAULT_COPIES)
    response = await admin.create_topics(
        [
            # A hub's base and overlay must stay in order, which only one partition ensures.
            NewTopic(kafka.name(t), 1 if t.foreign else partitions, copies, None, topic_config(t))
            for t in topics
        ]
    )
    for name, code, *detail in response.topic_errors:
        if code and for_code(code) is not TopicAlreadyExistsError:
            raise Unavailable(f"cannot create {name}: {next(iter(detail), for_code(code).message)}")


def topic_config(topic: Topic) -> dict[str, str]:
    config = {"cleanup.policy": "delete", "max.message.bytes": str(clients.MAX_BATCH_BYTES)}
    if topic in INPUTS:
        # The broker's clock, against which a record dated in the future is recognised.
        config["message.timestamp.type"] = "LogAppendTime"
    if topic.compacted:
        config["cleanup.policy"] = "compact"
        config["delete.retention.ms"] = str(TOMBSTONE_RETENTION_S * 1000)
        # Only closed segments are compacted, and a recovery must read whatever was not.
        config["segment.bytes"] = str(32 * 2**20)
        config["segment.ms"] = str(HOUR_S * 1000)
    return config
