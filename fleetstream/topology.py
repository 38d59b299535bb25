"""The pipeline's agents and topics, declared once for both runners."""

from fleetstream import plugins
from fleetstream.config import Config
from streams.selection import Selection
from tables.findings.rules import Findings
from tables.fleet.rules import Fleet
from tables.rules import Rules
from tables.usage.clusters import ClusterUsage
from tables.usage.nodes import NodeUsage

__all__ = ["agents"]


def agents(config: Config) -> list[Rules]:
    """Ours, and then the plugins'."""
    ours = [
        NodeUsage(config.usage),
        ClusterUsage(config.usage),
        Findings(config.findings, config.selection),
        Fleet(config.fleet, publishes_events=True),
    ]
    added = plugins.agents(config, beside=ours)
    reasons = [reason.name for rules in added for reason in rules.reasons]
    severities = Selection(config.event_handler, config.resources, reasons, config.rules).severities
    for rules in (*ours, *added):
        rules.severities = severities
        rules.labelling = config.findings.labelling
    return [*ours, *added]
