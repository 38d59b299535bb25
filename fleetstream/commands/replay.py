import asyncio
import logging
import sys
import time
from collections.abc import Iterator

import click

from fleetstream import plugins, topology
from fleetstream.cli.flags import cluster_flag, command, is_given, kafka_flags, option, web_flags
from fleetstream.cli.printing import print_event
from fleetstream.cli.process import run_until_signal
from fleetstream.commands._sinks import sink_flag, warn_of_unpublished
from fleetstream.config import Config
from fleetstream.replay.reading_ahead import read_ahead
from fleetstream.replay.recordings import play
from fleetstream.replay.refusals import Refusals
from fleetstream.runners.embedded import Pipeline
from streams.envelope import Message
from streams.errors import BadSetting
from streams.kafka.outbox import kafka_outbox

log = logging.getLogger(__name__)


@command
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@option("--example", is_flag=True, help="Replay the bundled example.")
@option("--serve", is_flag=True, help="Serve the console and the API afterwards.")
@cluster_flag
@kafka_flags
@web_flags
@sink_flag
def replay(
    config: Config, files: tuple[str, ...], example: bool, serve: bool, sinks: tuple[str, ...] = ()
) -> int:
    """Run recordings through the pipeline and print its outputs.

    A file holds kubelet polls or summaries, watch events, Kubernetes objects or hub events, as
    JSON Lines, JSON or YAML, which may be gzipped; - is standard input.
    Each output is a CloudEvent on a line. No broker is needed: with --kafka the records are
    published for workers instead. Exits with 1 if any record was refused.

    \b
        kubectl get pods,deployments,nodes -A -o json | fleetstream replay - --serve
    """
    if not files and not example:
        raise BadSetting("nothing to replay: name a FILE, or give --example")
    hubs = config.worker.hubs_by_topic
    batches = read_ahead(play(files, config.cluster, example=example, hubs_by_topic=hubs))
    refusals = Refusals()
    # A production configuration, given for its thresholds, must not make this publish.
    if is_given("kafka.servers"):
        if serve:
            raise BadSetting("--serve is for a replay without Kafka; the workers serve this one")
        if sinks:
            raise BadSetting("--sink is for a replay without Kafka; `fleetstream sink` reads Kafka")
        asyncio.run(_publish(config, batches, refusals))
        return refusals.exit_status()

    pipeline = Pipeline(topology.agents(config))
    if sinks:
        return _replay_to_sinks(config, sinks, pipeline, batches, serve)
    for batch in batches:
        _feed(pipeline, batch, refusals)
    status = refusals.exit_status()
    if serve:
        run_until_signal(_serve(config, pipeline))
    return status


def _feed(pipeline: Pipeline, batch: list[Message], refusals: Refusals) -> list[Message]:
    outputs = [output for message in batch for output in pipeline.feed(message, time.time())]
    for output in outputs:
        refusals.note(output)
        print_event(output)
    sys.stdout.flush()
    return outputs


def _replay_to_sinks(
    config: Config,
    names: tuple[str, ...],
    pipeline: Pipeline,
    batches: Iterator[list[Message]],
    serve: bool,
) -> int:
    # A plain replay need not wait for the sinks' libraries to load.
    from fleetstream.sinks import local

    warn_of_unpublished(config, names)
    sinks = local.LocalSinks(local.jobs_of(config.sinks, names), is_live=False)
    refusals = Refusals()
    status = 1  # If it is stopped before all is delivered.

    async def deliver() -> None:
        nonlocal status
        async with sinks.running():
            while (batch := await asyncio.to_thread(next, batches, None)) is not None:
                for output in _feed(pipeline, batch, refusals):
                    sinks.offer(output)
                await sinks.wait_for_room()
            is_accepted = await sinks.finish()
            status = refusals.exit_status() or int(not is_accepted)
            if serve:
                await _serve(config, pipeline)

    run_until_signal(deliver())
    return status


async def _publish(config: Config, batches: Iterator[list[Message]], refusals: Refusals) -> None:
    async with kafka_outbox(config.kafka) as outbox:
        while (batch := await asyncio.to_thread(next, batches, None)) is not None:
            for message in batch:
                refusals.note(message)
                await outbox.send(message)
    log.info("Published to %s.* on %s", config.kafka.prefix, config.kafka.servers)


async def _serve(config: Config, pipeline: Pipeline) -> None:
    # Faust takes longer to import than most recordings take to replay.
    from fleetstream.runners.embedded_web import serving

    async with serving(pipeline, config.web, plugins.routes(config), config.history):
        log.info("The console is at %s; Ctrl-C stops it", config.web.url)
        await asyncio.Event().wait()
