"""The topics that a set of agents needs."""

from collections.abc import Sequence

from streams.errors import Unavailable
from streams.kafka.admin import check_topics, ensure_topics
from streams.kafka.admin_client import AdminClient
from streams.kafka.settings import KafkaSettings
from streams.topics import ALL_OUTPUTS, FINDINGS, INTAKE_OFFSETS, Topic, changelog
from tables.rules import Rules


def topics_of(agents: Sequence[Rules]) -> list[Topic]:
    outputs = (topic for rules in agents for topic in rules.outputs)
    return list(dict.fromkeys([*aligned_topics(agents), *ALL_OUTPUTS, INTAKE_OFFSETS, *outputs]))


def compacted_outputs(rules: Rules) -> list[Topic]:
    return [topic for topic in dict.fromkeys((*rules.outputs, FINDINGS)) if topic.compacted]


async def topic_ids(
    admin: AdminClient, kafka: KafkaSettings, agents: Sequence[Rules]
) -> dict[Topic, str]:
    topics = topics_of(agents)
    described = await admin.describe_all(list(map(kafka.name, topics)))
    return {topic: described[kafka.name(topic)].id for topic in topics}


async def prepare_topics(kafka: KafkaSettings, agents: Sequence[Rules]) -> dict[Topic, int]:
    """Creates and checks them all, and returns the partition count of each."""
    counts = await ensure_topics(kafka, topics_of(agents))
    first, *others = aligned_topics(agents)
    for other in others:
        if counts[other] != counts[first]:
            most = max(counts[topic] for topic in aligned_topics(agents))
            raise Unavailable(
                f"{kafka.name(other)} has {counts[other]} partitions and {kafka.name(first)} has "
                f"{counts[first]}: all input topics and changelogs need the same number. Stop all "
                f"workers, and run `fleetstream repartition --partitions {most}`"
            )
    await check_topics(kafka, counts)
    return counts


def aligned_topics(agents: Sequence[Rules]) -> list[Topic]:
    return [topic for rules in agents for topic in (rules.topic, changelog(rules.name))]
