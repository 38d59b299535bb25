"""Every file that is generated, wholly or in part, with what it should hold."""

import re
from pathlib import Path

import msgspec

from deploy.grafana import generate as dashboards
from devenv.processes import ROOT
from devenv.reference.tables import TABLES
from fleetstream.views import openapi
from streams.dead_letters import DeadLetter
from streams.findings import Change, Finding
from streams.fleet import Cluster, Compliance, Hub
from streams.kubelet import Poll
from streams.objects import ObjectBatch
from streams.policy_events import PolicyEvents
from streams.usage import Metrics, Usage
from streams.workload_usage import WorkloadUsage

DOCS = ROOT / "docs"
ALERTS = ROOT / "deploy" / "prometheus" / "alerts.yaml"
# Helm reads no file outside the chart.
_CHARTS_ALERTS = ROOT / "deploy" / "helm" / "fleetstream" / "files" / "alerts.yaml"
_RECORDS = (
    Poll,
    ObjectBatch,
    Metrics,
    Usage,
    Compliance,
    Cluster,
    Hub,
    Change,
    Finding,
    DeadLetter,
    PolicyEvents,
    WorkloadUsage,
)
_BLOCK = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def generated() -> dict[Path, str]:
    files = {page: _BLOCK.sub(_fill, page.read_text()) for page in DOCS.glob("*.md")}
    files |= {
        DOCS / "schemas" / f"{record.topic.name}.json": _schema(record) for record in _RECORDS
    }
    files |= {dashboards.DIRECTORY / name: text for name, text in dashboards.generate().items()}
    files[_CHARTS_ALERTS] = f"# Copied from deploy/prometheus by `make docs`.\n{ALERTS.read_text()}"
    return files | {DOCS / "openapi.json": openapi.document().decode()}


def _fill(block: re.Match[str]) -> str:
    return block[1] + TABLES[block[2]]() + block[3]


def _schema(record: type) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | msgspec.json.schema(
        record
    )
    return msgspec.json.format(msgspec.json.encode(schema)).decode() + "\n"
