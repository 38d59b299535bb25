import logging
import sys

import click

from fleetstream import topology
from fleetstream.cli.flags import command, kafka_flags, option
from fleetstream.cli.printing import print_event
from fleetstream.config import Config
from streams.errors import BadInput, BadSetting
from streams.kafka.clients import message_of, place_of
from streams.kafka.reading import read_topic
from streams.topics import ALL_OUTPUTS, INPUTS

log = logging.getLogger(__name__)


@command
@click.argument("name")
@kafka_flags
@option("--follow", "-f", is_flag=True, help="Keep printing as records arrive.")
@option("--new", is_flag=True, help="Follow, skipping what is already there.")
async def tail(config: Config, name: str, follow: bool, new: bool) -> None:
    """Print an output topic from its start, one CloudEvent a line.

    NAME is metrics, usage, compliance, clusters, hubs, changes, findings, dead-letters, or a
    plugin's topic.

    \b
        fleetstream tail findings --kafka localhost:9092 --follow | jq .data.title
    """
    added = (topic for rules in topology.agents(config) for topic in rules.outputs)
    topics = {topic.name: topic for topic in (*ALL_OUTPUTS, *added) if topic not in INPUTS}
    if (topic := topics.get(name)) is None:
        raise BadSetting(f"{name!r} is not one of {', '.join(map(repr, topics))}")
    async for record in read_topic(config.kafka, topic, follow=follow or new, from_start=not new):
        try:
            print_event(message_of(record, topic))
        except BadInput as error:
            log.warning("Skipped %s: %s", place_of(record), error)
        sys.stdout.flush()
