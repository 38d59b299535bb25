import asyncio
import time
from collections import Counter, defaultdict
from typing import Any

import click
import orjson

from fleetstream import plugins, topology
from fleetstream.cli.flags import cluster_flag, command, web_flags
from fleetstream.config import Config
from fleetstream.replay.recordings import play
from fleetstream.runners.embedded import Pipeline
from fleetstream.runners.embedded_web import serving
from streams import topics
from streams.findings import SEVERITIES
from streams.topics import Topic

Latest = dict[Topic, dict[bytes | None, Any]]


@command
@web_flags
@cluster_flag
async def demo(config: Config) -> None:
    """Run the bundled example and serve its console.

    The example is ten minutes recorded on a real cluster, and a generated story of three hubs.
    Nothing else is needed: no Kafka, no cluster.
    """
    pipeline = Pipeline(topology.agents(config))
    latest: Latest = defaultdict(dict)
    for message in play((), config.cluster, example=True):
        for output in pipeline.feed(message, time.time()):
            if output.value is not None:
                latest[output.topic][output.key] = orjson.loads(output.value)
    async with serving(pipeline, config.web, plugins.routes(config), config.history):
        click.echo(_summary(latest))
        click.echo("\nThis ran in one process. In a clone, `make up` runs it on Kafka and Faust.")
        click.echo(f"Console: {config.web.url}  (Ctrl-C stops it)")
        await asyncio.Event().wait()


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
            "Ten minutes of a real cluster, and a generated story of three hubs:\n",
            f"  Hubs      {tally(topics.HUBS, 'status')}",
            f"  Clusters  {tally(topics.CLUSTERS, 'phase')}",
            f"  Policies  {len(policies)}, of which {violated} are violated",
            f"  Usage     {len(latest[topics.USAGE])} windows",
            f"  Findings  {tally(topics.FINDINGS, 'status')}\n",
            *(f"    {finding['severity']:<9}{finding['title']}" for finding in firing),
        ]
    )
