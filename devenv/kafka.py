"""Apache Kafka, one KRaft node, from the jars that Maven fetches."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from devenv.processes import CACHE, Process, free_port, is_listening, program

# 4.3.1 and 4.4.0 can drop a transaction's markers while they shut down (KAFKA-20734).
_VERSION = "4.2.1"
_JARS = CACHE / f"kafka-{_VERSION}"
_INSTALL = "apt-get install default-jre-headless maven (Java 17 or later)"
# Any 16 bytes in Base64.
_CLUSTER_ID = "RmxlZXRzdHJlYW1Mb2NhbA"


def install() -> None:
    program("java", _INSTALL)
    if _JARS.exists():
        return
    print("Fetching Apache Kafka with Maven...", file=sys.stderr)
    partial = CACHE / "kafka.partial"
    pom = Path(__file__).with_name("pom.xml")
    fetch = ["dependency:copy-dependencies", f"-DoutputDirectory={partial}"]
    fetch.append(f"-Dkafka.version={_VERSION}")
    subprocess.run([program("mvn", _INSTALL), "-q", "-B", "-f", pom, *fetch], check=True)
    partial.rename(_JARS)


class Kafka:
    """A running broker. `properties` add to or replace its configuration."""

    def __init__(
        self,
        directory: Path,
        properties: Mapping[str, object] = {},
        *,
        port: int | None = None,
        format_options: Sequence[str] = (),
    ) -> None:
        install()
        self.port = port or free_port()
        self.address = f"127.0.0.1:{self.port}"
        directory.mkdir(parents=True, exist_ok=True)
        file = directory / "server.properties"
        properties = self._properties(directory, properties)
        file.write_text("".join(f"{k}={v}\n" for k, v in properties.items()))
        listeners = str(properties["listeners"]).split(",")
        self._ports = [int(listener.rpartition(":")[2]) for listener in listeners]
        formatting = ["format", "--ignore-formatted", "-t", _CLUSTER_ID, "-c", str(file)]
        storage_tool = _java("kafka.tools.StorageTool", *formatting, *format_options)
        subprocess.run(storage_tool, check=True, capture_output=True)
        self.process = Process(_java("kafka.Kafka", str(file)), directory / "kafka.log")
        self._wait()

    def start(self) -> None:
        """Starts a stopped broker again, with its data."""
        self.process.start()
        self._wait()

    def stop(self) -> None:
        self.process.stop()

    def _wait(self) -> None:
        # It opens its listeners one after another.
        self.process.wait_until(lambda: all(map(is_listening, self._ports)), "Kafka to listen")

    def _properties(self, directory: Path, extra: Mapping[str, object]) -> dict[str, object]:
        controller = f"127.0.0.1:{free_port()}"
        listeners = [f"PLAINTEXT://{self.address}", f"CONTROLLER://{controller}"]
        if "listeners" in extra:
            listeners.append(str(extra["listeners"]))
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "log.dirs": directory / "data",
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "offsets.topic.num.partitions": 2,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 2,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            # Each partition sets this much aside, twice, and tests make thousands.
            "log.index.size.max.bytes": 2**18,
            "log.cleaner.dedupe.buffer.size": 2**25,
            **extra,
            "listeners": ",".join(listeners),
        }


def _java(main_class: str, *arguments: str) -> list[str]:
    # The quick compiler alone: a local broker shares few cores with what is being measured.
    tuning = ["-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    return ["java", *tuning, quiet, "-cp", f"{_JARS}/*", main_class, *arguments]
