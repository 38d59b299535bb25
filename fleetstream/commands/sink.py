"""`fleetstream sink`: delivers output topics to other systems."""

import click
from msgspec.structs import replace

from fleetstream.cli.flags import command, is_given, kafka_flags, option, setting
from fleetstream.commands._sinks import warn_of_unpublished
from fleetstream.config import Config
from fleetstream.sinks import alertmanager as alertmanager_sink
from fleetstream.sinks import influxdb as influxdb_sink
from fleetstream.sinks import prometheus as prometheus_sink
from fleetstream.sinks import webhook as webhook_sink

_NAME_HELP = "Replicas share a name; a second target needs its own [default]."
_TOKEN_HELP = "A file holding the token to log in with."
_LABELS_HELP = "The pod labels to write, separated by commas; KEY* is a prefix."


def _addresses(text: str) -> list[str]:
    return [address.strip() for address in text.split(",")]


def _keys(text: str) -> list[str]:
    return text.replace(",", " ").split()


@command
@kafka_flags
@setting("--url", "sinks.influxdb.url", metavar="URL", help="InfluxDB's address.")
@setting("--database", "sinks.influxdb.database", help="The 1.x database [fleetstream].")
@setting("--org", "sinks.influxdb.org", help="The 2.x organisation.")
@setting("--bucket", "sinks.influxdb.bucket", help="The 2.x bucket; selects the 2.x API.")
@setting("--pod-labels", "sinks.influxdb.podLabels", type=_keys, metavar="KEYS", help=_LABELS_HELP)
@setting("--token-file", "sinks.influxdb.tokenFile", metavar="FILE", help=_TOKEN_HELP)
@setting("--name", "sinks.influxdb.name", help=_NAME_HELP)
async def influxdb(config: Config) -> None:
    """Write every metric, and each cluster's totals, to InfluxDB 1.x or 2.x.

    \b
    Example:
      fleetstream sink influxdb --kafka kafka:9092 --url http://influxdb:8086
    """
    warn_of_unpublished(config, ["influxdb"])
    await influxdb_sink.run(config.kafka, config.sinks.influxdb)


@command
@kafka_flags
@setting("--url", "sinks.prometheus.url", metavar="URL", help="The address for remote write.")
@setting(
    "--pod-labels", "sinks.prometheus.podLabels", type=_keys, metavar="KEYS", help=_LABELS_HELP
)
@setting("--token-file", "sinks.prometheus.tokenFile", metavar="FILE", help=_TOKEN_HELP)
@setting("--name", "sinks.prometheus.name", help=_NAME_HELP)
async def prometheus(config: Config) -> None:
    """Write the usage of nodes, pods, containers and volumes to Prometheus.

    Each series gets a sample a minute, by remote write. Start Prometheus with
    --web.enable-remote-write-receiver.

    \b
    Example:
      fleetstream sink prometheus --kafka kafka:9092 --url http://prometheus:9090
    """
    warn_of_unpublished(config, ["prometheus"])
    await prometheus_sink.run(config.kafka, config.sinks.prometheus)


@command
@kafka_flags
@setting(
    "--url",
    "sinks.alertmanager.urls",
    type=_addresses,
    metavar="URL[,URL...]",
    help="Alertmanager's address, or every member's, separated by commas.",
)
@setting(
    "--console-url",
    "sinks.alertmanager.consoleUrl",
    metavar="URL",
    help="Link each alert to its page in the console at this address.",
)
@setting("--token-file", "sinks.alertmanager.tokenFile", metavar="FILE", help=_TOKEN_HELP)
@setting("--name", "sinks.alertmanager.name", help=_NAME_HELP)
async def alertmanager(config: Config) -> None:
    """Keep an alert firing in Alertmanager for as long as each finding is.

    \b
    Example:
      fleetstream sink alertmanager --kafka kafka:9092 --url http://alertmanager:9093
    """
    await alertmanager_sink.run(config.kafka, config.sinks.alertmanager)


@command
@kafka_flags
@setting("--url", "sinks.webhook.url", metavar="URL", help="Where each event is posted.")
@setting(
    "--topic",
    "sinks.webhook.topic",
    type=click.Choice(["findings", "changes"]),
    help="What to deliver [findings].",
)
@setting(
    "--mode",
    "sinks.webhook.mode",
    type=click.Choice(["binary", "structured"]),
    help="Attributes as headers, or in the body [binary].",
)
@setting("--token-file", "sinks.webhook.tokenFile", metavar="FILE", help=_TOKEN_HELP)
@setting(
    "--signing-secret-file",
    "sinks.webhook.signingSecretFile",
    metavar="FILE",
    help="A file holding the whsec_ secret that signs each request.",
)
@setting("--name", "sinks.webhook.name", help=_NAME_HELP)
async def webhook(config: Config) -> None:
    """Post findings or changes to a URL, as CloudEvents.

    \b
    Example:
      fleetstream sink webhook --kafka kafka:9092 --url https://flows.example.com/hook
    """
    await webhook_sink.run(config.kafka, config.sinks.webhook)


@command
@kafka_flags
@setting("--url", "sinks.notify.url", metavar="URL", help="An Apprise URL, such as slack://A/B/C.")
@setting("--url-file", "sinks.notify.urlFile", metavar="FILE", help="A file holding the URL.")
@setting(
    "--console-url",
    "sinks.notify.consoleUrl",
    metavar="URL",
    help="Link each message to its page in the console at this address.",
)
@setting("--name", "sinks.notify.name", help=_NAME_HELP)
async def notify(config: Config) -> None:
    """Tell people when an incident fires and when it resolves.

    Reaches Slack, Teams, PagerDuty, Opsgenie, e-mail and whatever else Apprise does.

    \b
    Example:
      fleetstream sink notify --kafka kafka:9092 --url-file /run/secrets/slack
    """
    # The other sinks need not carry Apprise.
    from fleetstream.sinks import notify as notify_sink

    settings = config.sinks.notify
    if is_given("sinks.notify.urlFile") and not is_given("sinks.notify.url"):
        settings = replace(settings, url=None)
    await notify_sink.run(config.kafka, settings)


@command
@kafka_flags
@setting("--url", "history.url", metavar="URL", help="postgresql://... or sqlite:///FILE.")
@setting("--url-file", "history.urlFile", metavar="FILE", help="A file holding the URL.")
@setting("--retention-days", "history.retentionDays", type=float, help="How long to keep [400].")
@option("--name", default="default", help=_NAME_HELP)
async def sql(config: Config, name: str = "default") -> None:
    """Keep the history of compliance, findings, changes, imports and usage in a database.

    It creates its tables. Workers serve them once their history.url names the same database.

    \b
    Example:
      fleetstream sink sql --kafka kafka:9092 --url postgresql://fleetstream@db/history
    """
    # The other sinks need not carry SQLAlchemy.
    from fleetstream.sinks import sql as sql_sink

    settings = config.history
    if is_given("history.urlFile") and not is_given("history.url"):
        settings = replace(settings, url=None)
    await sql_sink.run(config.kafka, settings, name)


@click.group(commands=[influxdb, prometheus, alertmanager, webhook, notify, sql])
def sink() -> None:
    """Deliver results to InfluxDB, Prometheus, Alertmanager, a webhook, people or a database.

    A sink waits for as long as its target is down, and then goes on where it stopped.
    """
