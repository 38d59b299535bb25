"""What we ask of Kafka's topic settings, and what we can make do with."""

from collections.abc import Callable, Iterable, Mapping

import cramjam
from aiokafka import codec

from streams.kafka.settings import TOMBSTONE_RETENTION_S, KafkaSettings
from streams.limits import MAX_BATCH_BYTES, SizeLimit
from streams.times import DAY_S, HOUR_S
from streams.topics import CLUSTERS, COMPLIANCE, FINDINGS, HUBS, INPUTS, Topic

# The most that Confluent Cloud and MSK Serverless allow.
_PORTABLE_MESSAGE_BYTES = 8 * 2**20
# Services differ on what 8 MB means. Below it, a large hub's state may not fit.
_LEAST_MESSAGE_BYTES = 8 * 10**6
_ESSENTIAL = ("cleanup.policy", "message.timestamp.type")
# The history needs every record, also after an outage. Findings get less, since the sinks that page
# read all of their topic at each start.
UNCOMPACTED_S = {COMPLIANCE: 7 * DAY_S, CLUSTERS: 7 * DAY_S, HUBS: 7 * DAY_S, FINDINGS: DAY_S}
_CODECS: dict[str, Callable[[bytes], bytes]] = {
    "zstd": lambda data: bytes(cramjam.zstd.compress(data, level=1)),
    "lz4": codec.lz4_encode,
    "snappy": codec.snappy_encode,
    "gzip": codec.gzip_encode,
    "none": bytes,
}


def topic_config(topic: Topic) -> dict[str, str]:
    config = {"cleanup.policy": "delete", "max.message.bytes": str(MAX_BATCH_BYTES)}
    if topic in INPUTS:
        # The broker's clock, against which a record dated in the future is recognised.
        config["message.timestamp.type"] = "LogAppendTime"
    if topic.compacted:
        config["cleanup.policy"] = "compact"
        config["delete.retention.ms"] = str(TOMBSTONE_RETENTION_S * 1000)
        # Only closed segments are compacted, and a recovery must read whatever was not.
        config["segment.bytes"] = str(32 * 2**20)
        config["segment.ms"] = str(HOUR_S * 1000)
    if topic in UNCOMPACTED_S:
        config["min.compaction.lag.ms"] = str(UNCOMPACTED_S[topic] * 1000)
    return config


def portable_config(topic: Topic) -> dict[str, str]:
    """For a managed service that refuses `topic_config`."""
    essential = {name: value for name, value in topic_config(topic).items() if name in _ESSENTIAL}
    return essential | {"max.message.bytes": str(_PORTABLE_MESSAGE_BYTES)}


def overridden(config: Mapping[str, str], kafka: KafkaSettings) -> dict[str, str]:
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in {**config, **kafka.topic_config}.items()
        if value is not None
    }


def unmet_need(topic: Topic, actual: Mapping[str, str], kafka: KafkaSettings) -> str | None:
    """The setting without which the topic would lose or misplace records.

    One that the broker does not report, it does not have, so nobody could change it.
    """
    wanted = topic_config(topic)
    for name in _ESSENTIAL:
        if name in wanted and actual.get(name, wanted[name]) != wanted[name]:
            return f"{name}={wanted[name]}"
    chosen_bytes = int(kafka.topic_config.get("max.message.bytes") or _LEAST_MESSAGE_BYTES)
    least = {"max.message.bytes": min(chosen_bytes, _LEAST_MESSAGE_BYTES)}
    if topic.compacted:
        least["delete.retention.ms"] = TOMBSTONE_RETENTION_S * 1000
    unmet = (name for name, value in least.items() if int(actual.get(name, value)) < value)
    return next((f"{name}={least[name]} or more" for name in unmet), None)


def size_limit(actual: Iterable[Mapping[str, str]], kafka: KafkaSettings) -> SizeLimit:
    """What every one of these topics takes."""
    usual_bytes = kafka.topic_config.get("max.message.bytes") or MAX_BATCH_BYTES
    sizes, compression = [MAX_BATCH_BYTES], kafka.compression
    for config in actual:
        sizes.append(int(config.get("max.message.bytes", usual_bytes)))
        # Such a broker packs a batch again, and measures it both before and after.
        if config.get("compression.type", "producer") not in ("producer", kafka.compression):
            compression = "none"
    return SizeLimit(min(sizes), _CODECS[compression])
