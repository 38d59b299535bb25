import asyncio
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import orjson
from msgspec.structs import replace

from fleetstream import plugins, topology
from fleetstream.cli.flags import cluster_flag, command, web_flags
from fleetstream.config import Config
from fleetstream.example import demo as example
from fleetstream.history.database import Database, sqlite_url
from fleetstream.history.settings import HistorySettings
from fleetstream.history.writer import Writer
from fleetstream.runners.embedded import Pipeline
from fleetstream.runners.embedded_web import serving
from streams import topics
from streams.envelope import Message
from streams.findings import SEVERITIES
from streams.topics import Topic

Latest = dict[Topic, dict[bytes | None, Any]]


@command
@web_flags
@cluster_flag
async def demo(config: Config) -> None:
    """Run the bundled example and serve its console.

    The example is ten minutes recorded on a real cluster, with three generated hubs and two
    generated clusters. Nothing else is needed: no Kafka, no cluster.
    """
    pipeline = Pipeline(topology.agents(config))
    messages = example.messages(config.cluster)
    outputs = [output for message in messages for output in pipeline.feed(message, time.time())]
    latest: Latest = defaultdict(dict)
    for output in outputs:
        if output.value is not None:
            latest[output.topic][output.key] = orjson.loads(output.value)
    # Never `history.url`: the example is no part of anybody's history.
    with TemporaryDirectory(prefix="fleetstream-demo-") as directory:
        history = HistorySettings(url=_write_history(Path(directory), outputs))
        web = replace(config.web, banner=example.banner(config.cluster))
        async with serving(pipeline, web, plugins.routes(config), history):
            click.echo(_summary(latest))
            click.echo(
                "\nThis ran in one process. In a clone, `make up` runs it on Kafka and Faust."
            )
            click.echo(f"Console: {config.web.url}  (Ctrl-C stops it)")
            await asyncio.Event().wait()


def _write_history(directory: Path, outputs: list[Message]) -> str:
    url = sqlite_url(directory / "history.db")
    with closing(Database(url)) as database:
        database.migrate()
        for error in Writer(database).write(outputs).values():
            raise error
    return url


def _summary(latest: Latest) -> str:
    def tally(topic: Topic, field: str) -> str:
        counts = Counter(data[field] for data in latest[topic].values())
        return ", ".join(f"{count} {value}" for value, count in counts.most_common())

    policies = latest[topics.COMPLIANCE].values()
    violated = sum(bool(policy["nonCompliant"]) for policy in policies)
    findings = latest[topics.FINDINGS].values()
    firing = [finding for finding in findings if finding["status"] == "firing"]
    firing.sort(key=lambda finding: SEVERITIES.index(finding["severity"]), reverse=True)
    return "\n".join(
        [
            "Ten minutes of a real cluster, with generated hubs and clusters:\n",
            f"  Hubs      {tally(topics.HUBS, 'status')}",
            f"  Clusters  {tally(topics.CLUSTERS, 'phase')}",
            f"  Policies  {len(policies)}, of which {violated} are violated",
            f"  Usage     {len(latest[topics.USAGE])} windows",
            f"  Findings  {tally(topics.FINDINGS, 'status')}\n",
            *(f"    {finding['severity']:<9}{finding['title']}" for finding in firing),
        ]
    )
