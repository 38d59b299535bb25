"""Records that a real broker accepts and aiokafka cannot read."""

import asyncio
import subprocess

import pytest
from aiokafka import AIOKafkaProducer
from msgspec.structs import replace

from devenv.processes import program
from streams.envelope import read_event
from streams.errors import BadInput
from streams.kafka.admin import ensure_topics
from streams.kafka.unpacking import MAX_UNPACKED_BYTES
from streams.topics import KUBELET
from tests.support.topics import read


@pytest.fixture
async def kafka(kafka):
    single = replace(kafka, partitions=1)
    await ensure_topics(single, [KUBELET])
    return single


async def send(kafka, codec, *values):
    options = {"compression_type": codec, "max_request_size": 2 * MAX_UNPACKED_BYTES}
    async with AIOKafkaProducer(bootstrap_servers=kafka.servers, **options) as producer:
        for value in values:
            await producer.send_and_wait(kafka.name(KUBELET), value)


async def assert_only_the_middle_is_refused(kafka, cause):
    before, middle, after = await read(kafka, KUBELET)
    assert (before.value, after.value) == (b"before", b"after")
    with pytest.raises(BadInput, match=cause):
        read_event(middle)


@pytest.mark.parametrize("codec", ["gzip", "lz4", "zstd"])
async def test_a_batch_that_unpacks_past_the_limit(kafka, codec):
    await send(kafka, codec, b"before", bytes(MAX_UNPACKED_BYTES + 1), b"after")
    await assert_only_the_middle_is_refused(kafka, f"over {MAX_UNPACKED_BYTES} bytes")


async def test_a_header_whose_name_is_not_text(kafka):
    kcat = [program("kcat", "apt-get install kcat"), "-P", "-b", kafka.servers]
    await send(kafka, None, b"before")
    command = [*kcat, "-t", kafka.name(KUBELET), "-H", b"caf\xe9=1"]
    await asyncio.to_thread(subprocess.run, command, input=b"{}", check=True)
    await send(kafka, None, b"after")
    await assert_only_the_middle_is_refused(kafka, "cannot be unpacked.*utf-8")
