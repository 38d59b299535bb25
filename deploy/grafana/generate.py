"""Writes the dashboards' JSON: `python -m deploy.grafana.generate`."""

import json
from itertools import count
from pathlib import Path

from grafana_foundation_sdk.builders.dashboard import Dashboard
from grafana_foundation_sdk.cog.encoder import JSONEncoder

from deploy.grafana.compliance import compliance
from deploy.grafana.kubernetes import kubernetes
from deploy.grafana.pipeline import pipeline

DIRECTORY = Path(__file__).with_name("dashboards")


def generate() -> dict[str, str]:
    """The text of each file, by its name."""
    return {f"{make.__name__}.json": _json(make()) for make in (kubernetes, pipeline, compliance)}


def _json(builder: Dashboard) -> str:
    dashboard = builder.build()
    # Links to a panel go by its id.
    ids = count(1)
    for outer in dashboard.panels or ():
        for panel in (outer, *getattr(outer, "panels", ())):
            panel.id_val = next(ids)
    return json.dumps(dashboard, cls=JSONEncoder, indent=2, sort_keys=True) + "\n"


if __name__ == "__main__":
    for name, text in generate().items():
        (DIRECTORY / name).write_text(text)
