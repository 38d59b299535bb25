"""The pipeline's agents and topics, declared once for both runners."""

from fleetstream.config import Config
from tables.findings.rules import Findings
from tables.fleet.rules import Fleet
from tables.rules import Rules
from tables.usage.clusters import ClusterUsage
from tables.usage.nodes import NodeUsage


def agents(config: Config) -> list[Rules]:
    return [
        NodeUsage(config.usage),
        ClusterUsage(config.usage),
        Findings(config.findings, config.selection),
        Fleet(config.fleet),
    ]
