"""What every benchmark needs: topics of its own, a process to measure, and a place for figures."""

import os
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from devenv import lag
from devenv.kafka import Kafka
from devenv.postgresql import Postgresql
from devenv.processes import Process
from devenv.workers import Worker
from streams.envelope import Message
from streams.kafka import clients, writing
from streams.kafka.admin import partition_counts
from streams.kafka.outbox import kafka_outbox
from streams.kafka.reading import read_topic
from streams.kafka.settings import KafkaSettings
from streams.topics import DEAD_LETTERS, INPUTS, Topic

P = TypeVar("P", bound=Process)


class WrongResult(Exception):
    """A fast wrong answer is no figure."""


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise WrongResult(f"{what}: {actual}, not {expected}")


class Figures:
    def __init__(self) -> None:
        self._runs: dict[str, list[float]] = defaultdict(list)

    def add(self, name: str, value: float) -> None:
        self._runs[name].append(value)
        print(f"  {name}: {value:,.2f}", flush=True)

    def median(self, name: str) -> float | None:
        return median(self._runs[name]) if name in self._runs else None

    def rows(self) -> Iterator[tuple[str, float, list[float]]]:
        return ((name, median(runs), runs) for name, runs in self._runs.items())


class Rig:
    """One run's topics and processes. Workers get the shipped defaults."""

    def __init__(self, broker: Kafka, directory: Path, stack: ExitStack) -> None:
        self.kafka = KafkaSettings(broker.address, prefix=f"b{uuid.uuid4().hex[:6]}")
        self.directory = directory / self.kafka.prefix
        self._broker_data = directory / "kafka" / "data"
        self._stack = stack

    def keep(self, process: P) -> P:
        self._stack.callback(process.kill)
        return process

    def worker(
        self,
        usage: dict[str, str] | None = None,
        config: dict[str, Any] | None = None,
        **options: Any,
    ) -> Worker:
        config = (config or {}) | {
            "usage": usage or {},
            "kafka": {"servers": self.kafka.servers, "prefix": self.kafka.prefix},
            "worker": {"hubTopics": rf"gh-status\.{self.kafka.prefix}.*"},
        }
        return self.keep(Worker(self.directory / uuid.uuid4().hex[:6], config, **options))

    def postgresql(self) -> str:
        """The URL of a new server, with PostgreSQL's own defaults."""
        server = Postgresql(self.directory, is_durable=True)
        self._stack.callback(server.remove)
        return server.url()

    async def publish(self, messages: Iterable[Message]) -> None:
        async with kafka_outbox(self.kafka) as outbox:
            for message in messages:
                await outbox.send(message)
        await self.caught_up(messages if isinstance(messages, list) else ())

    async def cpu_s_for(self, process: Process, messages: list[Message]) -> float:
        """The messages appear all at once, so the publisher takes no core from the process."""
        async with clients.producer(self.kafka, f"{self.kafka.prefix}-bench") as producer:
            await producer.begin_transaction()
            await writing.write(producer, await writing.route(producer, self.kafka, messages))
            before_s = cpu_s(process)
            await producer.commit_transaction()
            # Which waits for the commit's markers: until then the topics look no longer.
            await producer.begin_transaction()
            await writing.write(producer, await writing.route(producer, self.kafka, messages[:1]))
            await producer.abort_transaction()
        await self.caught_up(messages)
        return cpu_s(process) - before_s

    async def caught_up(self, messages: Iterable[Message] = ()) -> None:
        hubs = {message.topic for message in messages if message.topic.foreign}
        await lag.caught_up(self.kafka, hubs, group=f"{self.kafka.prefix}-intake")
        await lag.caught_up(self.kafka, INPUTS, timeout_s=1200)

    async def latest(self, topic: Topic) -> dict[bytes, bytes]:
        return {record.key: record.value async for record in read_topic(self.kafka, topic)}

    async def count(self, topic: Topic) -> int:
        return sum([1 async for _ in read_topic(self.kafka, topic)])

    def stored_bytes(self) -> Counter[str]:
        """By topic."""
        found = Counter[str]()
        for segment in self._broker_data.glob(f"{self.kafka.prefix}*/*.log"):
            topic = segment.parent.name.rpartition("-")[0].removeprefix(self.kafka.prefix)
            found[topic] += segment.stat().st_size
        return found

    async def finish(self) -> None:
        self._stack.close()
        expect("dead letters", await self.count(DEAD_LETTERS), 0)
        async with clients.admin(self.kafka) as admin:
            ours = [name for name in await partition_counts(admin) if self.kafka.prefix in name]
            await admin.delete_topics(ours)


def cpu_s(process: Process) -> float:
    """User and system time of all its threads, RocksDB's included."""
    fields = Path(f"/proc/{process.child.pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_mib(process: Process) -> float:
    status = Path(f"/proc/{process.child.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def p99(values: list[float]) -> float:
    return sorted(values)[-(len(values) // 100) - 1]
