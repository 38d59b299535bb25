"""Every Kafka client is made here, so that all share the same security, limits and isolation."""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaConnectionError
from aiokafka.helpers import create_ssl_context

from streams.dead_letters import Place
from streams.envelope import Message
from streams.errors import BadSetting, Unavailable
from streams.kafka import aiokafka_fixes, unpacking
from streams.kafka.settings import KafkaSettings, TlsSettings
from streams.settings import read_secret
from streams.topics import MAX_RECORD_BYTES, Topic
from streams.waiting import within

# A full record with its key and headers.
MAX_BATCH_BYTES = MAX_RECORD_BYTES + 2**20
# A transaction that a dead worker left open holds back readers until another worker takes over,
# or for this long.
TRANSACTION_TIMEOUT_S = 60
# While the broker is away, a client can take minutes to say goodbye.
_STOP_TIMEOUT_S = 5

aiokafka_fixes.compress_quickly()
aiokafka_fixes.read_past_emptied_markers()
aiokafka_fixes.retry_coordinator_lookups()
aiokafka_fixes.close_at_any_moment()
aiokafka_fixes.fail_without_tripping()
aiokafka_fixes.report_failures_once()
unpacking.read_past_unreadable_records()


def connection_options(kafka: KafkaSettings) -> dict[str, Any]:
    options: dict[str, Any] = {"bootstrap_servers": kafka.addresses, "client_id": kafka.prefix}
    protocol = "SSL" if kafka.tls.is_on else "PLAINTEXT"
    if kafka.tls.is_on:
        options["ssl_context"] = _tls_context(kafka.tls)
    if kafka.sasl.mechanism:
        password = read_secret(kafka.sasl.password_file, "FLEETSTREAM_KAFKA_PASSWORD")
        if not password:
            raise BadSetting("SASL needs kafka.sasl.passwordFile or FLEETSTREAM_KAFKA_PASSWORD")
        protocol = f"SASL_{protocol}"
        options["sasl_mechanism"] = kafka.sasl.mechanism
        options["sasl_plain_username"] = kafka.sasl.username
        options["sasl_plain_password"] = password
    return options | {"security_protocol": protocol}


def consumer_options(kafka: KafkaSettings) -> dict[str, Any]:
    return connection_options(kafka) | {
        "isolation_level": "read_committed",
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        # Compressed bytes, which unpack to ten times as many. A larger batch still comes whole.
        "max_partition_fetch_bytes": 2**18,
        "fetch_max_bytes": 2**22,
        "fetch_max_wait_ms": 200,
    }


def consumer(kafka: KafkaSettings, **options: Any) -> AbstractAsyncContextManager[AIOKafkaConsumer]:
    """Reads only what was committed, from the start, and commits nothing by itself."""
    client = AIOKafkaConsumer(**consumer_options(kafka) | options)
    return _connected(client, AIOKafkaConsumer.stop, kafka)


def producer(
    kafka: KafkaSettings, transactional_id: str | None = None
) -> AbstractAsyncContextManager[AIOKafkaProducer]:
    """Connecting with a `transactional_id` fences whoever used that id before.

    Leaving does not flush: await each write, as `writing` does.
    """
    client = AIOKafkaProducer(
        **connection_options(kafka),
        enable_idempotence=True,
        transactional_id=transactional_id,
        transaction_timeout_ms=TRANSACTION_TIMEOUT_S * 1000,
        compression_type="zstd",
        max_batch_size=2**20,
        max_request_size=MAX_BATCH_BYTES,
        retry_backoff_ms=50,
    )
    return _connected(client, aiokafka_fixes.abandon, kafka)


def admin(kafka: KafkaSettings) -> AbstractAsyncContextManager[AIOKafkaAdminClient]:
    client = AIOKafkaAdminClient(**connection_options(kafka))
    return _connected(client, AIOKafkaAdminClient.close, kafka)


def message_of(record: ConsumerRecord, topic: Topic) -> Message:
    return Message(topic, record.key, record.value, record.headers)


def place_of(record: ConsumerRecord) -> Place:
    return Place(topic=record.topic, partition=record.partition, offset=record.offset)


@asynccontextmanager
async def _connected(
    client: Any, stop: Callable[[Any], Awaitable[None]], kafka: KafkaSettings
) -> AsyncIterator[Any]:
    try:
        try:
            await client.start()
        except KafkaConnectionError as error:
            raise Unavailable(
                f"cannot connect to Kafka at {kafka.servers}: check the address, TLS and SASL"
            ) from error
        yield client
    finally:
        await within(_STOP_TIMEOUT_S, stop(client))


def _tls_context(tls: TlsSettings) -> ssl.SSLContext:
    try:
        context: ssl.SSLContext = create_ssl_context(
            cafile=tls.ca_file, certfile=tls.cert_file, keyfile=tls.key_file
        )
    except OSError as error:
        files = ", ".join(filter(None, (tls.ca_file, tls.cert_file, tls.key_file)))
        raise BadSetting(f"cannot load kafka.tls ({files}): {error}") from None
    return context
