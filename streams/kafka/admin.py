"""Creates our topics, and refuses existing ones that would lose or misplace data."""

import asyncio
import logging
from collections.abc import Collection

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from streams.errors import Unavailable
from streams.kafka import clients, topic_settings
from streams.kafka.admin_client import AdminClient
from streams.kafka.settings import TOMBSTONE_RETENTION_S as TOMBSTONE_RETENTION_S
from streams.kafka.settings import KafkaSettings
from streams.kafka.topic_settings import topic_config as topic_config
from streams.limits import SizeLimit
from streams.topics import INPUTS, Topic
from streams.waiting import waiting_for

log = logging.getLogger(__name__)

DEFAULT_REPLICAS = 3
_APPEAR_TIMEOUT_S = 60
_REFUSED_SETTINGS = (
    errors.PolicyViolationError,
    errors.InvalidConfigurationError,
    errors.InvalidRequestError,
)


async def ensure_topics(kafka: KafkaSettings, topics: Collection[Topic]) -> dict[Topic, int]:
    """Creates those that are missing, and returns the partition count of each.

    Left to a client, a broker might create a topic with its own defaults. An agent's topic and
    changelog take their count from any that exist, because they must all agree.
    """
    async with clients.admin(kafka) as admin:
        counts = await partition_counts(admin)

        def missing() -> list[Topic]:
            return [topic for topic in topics if kafka.name(topic) not in counts]

        if missing():
            existing = (counts[name] for topic in INPUTS if (name := kafka.name(topic)) in counts)
            await _create(admin, kafka, missing(), next(existing, kafka.partitions))
        async with waiting_for(lambda: f"the topic {kafka.name(missing()[0])}", _APPEAR_TIMEOUT_S):
            while missing():
                await asyncio.sleep(0.05)
                counts = await partition_counts(admin)
        return {topic: counts[kafka.name(topic)] for topic in topics}


async def check_topics(kafka: KafkaSettings, topics: Collection[Topic]) -> None:
    """Raises `Unavailable`, naming the setting to change, if a topic is unsafe to use."""
    for topic, actual in (await settings_of(kafka, topics)).items():
        if need := topic_settings.unmet_need(topic, actual, kafka):
            raise Unavailable(f"{kafka.name(topic)} needs {need}")


async def read_size_limit(kafka: KafkaSettings, topics: Collection[Topic]) -> SizeLimit:
    return topic_settings.size_limit((await settings_of(kafka, topics)).values(), kafka)


async def partition_counts(admin: AIOKafkaAdminClient) -> dict[str, int]:
    # Every topic, because asking for one by name can create it.
    described = await admin.describe_topics()
    return {topic["topic"]: len(topic["partitions"]) for topic in described if topic["partitions"]}


async def settings_of(
    kafka: KafkaSettings, topics: Collection[Topic]
) -> dict[Topic, dict[str, str]]:
    by_name = {kafka.name(topic): topic for topic in topics}
    resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in by_name]
    settings: dict[Topic, dict[str, str]] = {}
    async with (
        clients.admin(kafka) as admin,
        waiting_for("the settings of our topics", _APPEAR_TIMEOUT_S),
    ):
        while True:
            for response in await admin.describe_configs(resources):
                for code, _, _, name, entries, *_ in response.resources:
                    if not code:
                        settings[by_name[name]] = {e[0]: e[1] for e in entries if e[1] is not None}
                    # One broker may not yet have heard of a topic that another has.
                    elif not (error := errors.for_code(code)).retriable:
                        raise Unavailable(f"cannot read the settings of {name}: {error.message}")
            if len(settings) == len(by_name):
                return {topic: settings[topic] for topic in topics}
            await asyncio.sleep(0.1)


async def _create(
    admin: AdminClient, kafka: KafkaSettings, topics: list[Topic], partitions: int
) -> None:
    """Asks for what we would like, then for less. Kafka places replicas on stopped brokers too,
    so counting those that answer would leave a topic short for life."""
    replicas, config_of = kafka.replication_factor or DEFAULT_REPLICAS, topic_config
    while True:
        response = await admin.create_topics(
            [
                NewTopic(
                    kafka.name(topic),
                    # A hub's base and overlay must stay in order, which one partition ensures.
                    1 if topic.foreign else partitions,
                    replicas,
                    topic_configs=topic_settings.overridden(config_of(topic), kafka),
                )
                for topic in topics
            ]
        )
        refusals = [
            (name, error, next(filter(None, detail), error.message))
            for name, code, *detail in response.topic_errors
            if code and (error := errors.for_code(code)) is not errors.TopicAlreadyExistsError
        ]
        if not refusals:
            break
        name, error, detail = refusals[0]
        may_have_fewer = replicas > 1 and not kafka.replication_factor
        if error is errors.InvalidReplicationFactorError and may_have_fewer:
            replicas -= 1
        elif error in _REFUSED_SETTINGS and config_of is topic_config:
            log.info("Asking for fewer topic settings, since Kafka refuses ours: %s", detail)
            config_of = topic_settings.portable_config
        elif error is not errors.RequestTimedOutError:  # It is being created all the same.
            raise Unavailable(f"cannot create {name}: {detail}")
    if replicas < (kafka.replication_factor or DEFAULT_REPLICAS):
        log.warning(
            "New topics have a replication factor of %d: Kafka has no more brokers", replicas
        )
