"""The "Compliance" dashboard, from the history database on PostgreSQL."""

from grafana_foundation_sdk.builders import dashboard, table
from grafana_foundation_sdk.cog import variants
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models.dashboard import DataSourceRef

from deploy.grafana.parts import board, dropdown, graph

_HISTORY = DataSourceRef("grafana-postgresql-datasource", "fleetstream-history")
_DROPDOWNS = {
    "hub": "SELECT DISTINCT hub FROM policies",
    "cluster": "SELECT DISTINCT name FROM clusters",
    "policy": "SELECT DISTINCT name FROM policies WHERE name IS NOT NULL",
}
# No name has it. Grafana would otherwise write out thousands of clusters for All.
_ALL = "'*'"
_CHOSEN = " AND ".join(
    f"({_ALL} IN (${{{name}:sqlstring}}) OR {name} IN (${{{name}:sqlstring}}))"
    for name in _DROPDOWNS
)
_START = "$__unixEpochFrom()"
# What lasts would otherwise count into the future.
_END = "least($__unixEpochTo(), extract(epoch FROM now())::bigint)"
_POINTS = 60
_MAX_ROWS = 500


class _Sql(variants.Dataquery, Builder[variants.Dataquery]):
    """The SDK has no builder for PostgreSQL's queries."""

    def __init__(self, text: str, form: str) -> None:
        self._target = {"refId": "A", "rawSql": " ".join(text.split()), "format": form}

    def build(self) -> variants.Dataquery:
        return self

    def to_json(self) -> dict[str, object]:
        return {**self._target, "editorMode": "code", "rawQuery": True}


def compliance() -> dashboard.Dashboard:
    made = board("fleetstream-compliance", "Compliance", "Policies on clusters, over time.")
    made.time("now-30d", "now").refresh("")
    for name, query in _DROPDOWNS.items():
        choice = dropdown(_HISTORY, name, query).multi(True).include_all(True).all_value(_ALL)
        made.with_variable(choice)
    pairs = graph(_HISTORY, "Pairs by state", "A silent hub's pairs are unknown.", "short")
    made.with_panel(pairs.span(24).with_target(_Sql(_states(), "time_series")))
    for title, description, query in (
        ("By standard", "Shares of the pairs' time in the period.", _shares("standard")),
        ("By policy", "Shares of the pairs' time in the period.", _shares("policy")),
        ("By cluster", "Shares of the pairs' time in the period.", _shares("cluster")),
        ("Time to remediate", "Violations that ended in the period.", _remediations()),
        ("Violations", "Those that lasted at the period's end, oldest first.", _violations()),
        ("Policy events", "The latest in the period.", _events()),
    ):
        panel = table.Panel().datasource(_HISTORY).title(title).description(description)
        made.with_panel(panel.span(12).height(9).with_target(_Sql(query, "table")))
    return made


def _during(first: str, last: str) -> str:
    """The `reported_` columns are those that an index has."""
    return f"""reported_until_s > {first} AND reported_from_s <= {last}
        AND until_s > {first} AND from_s <= {last} AND {_CHOSEN}"""


def _states() -> str:
    """Each interval adds one at its first point, and takes one away after its last."""
    step = f"greatest(({_END} - {_START}) / {_POINTS}, 1)"
    return f"""
        WITH steps AS (
          SELECT state, edge.point, sum(edge.step) AS step
          FROM compliance, LATERAL (VALUES
            (ceil((greatest(from_s, {_START}) - {_START}) / {step}::float), 1),
            (ceil((until_s - {_START}) / {step}::float), -1)) AS edge (point, step)
          WHERE {_during(_START, _END)} GROUP BY 1, 2)
        SELECT {_START} + points.point * {step} AS time, state AS metric,
          coalesce(sum(step) FILTER (WHERE steps.point <= points.point), 0) AS pairs
        FROM generate_series(0, ({_END} - {_START}) / {step}) AS points (point), steps
        GROUP BY 1, 2 ORDER BY 1, 2"""


def _shares(by: str) -> str:
    standards = ", jsonb_array_elements_text(standards) AS standard" if by == "standard" else ""
    seconds = f"sum(least(until_s, {_END}) - greatest(from_s, {_START}))"
    shares = ", ".join(
        f"round(100 * coalesce({seconds} FILTER (WHERE state = '{state}'), 0) "
        f'/ nullif({seconds}, 0), 2) AS "{state} %"'
        for state in ("compliant", "nonCompliant", "pending", "unknown")
    )
    return f"""SELECT {by}, {shares} FROM compliance{standards} WHERE {_during(_START, _END)}
        GROUP BY 1 ORDER BY 2, 1 LIMIT {_MAX_ROWS}"""


def _remediations() -> str:
    return f"""
        SELECT policy, count(*) AS remediations,
          round(avg(from_s - violated_s) / 60, 1) AS "mean minutes",
          round(max(from_s - violated_s) / 60.0, 1) AS "most minutes"
        FROM compliance WHERE {_during(_START, _END)} AND reported_state = 'compliant'
          AND violated_s IS NOT NULL AND from_s = reported_from_s AND from_s >= {_START}
        GROUP BY 1 ORDER BY 3 DESC LIMIT {_MAX_ROWS}"""


def _violations() -> str:
    return f"""
        SELECT to_timestamp(violated_s) AS since, hub, cluster, policy, severity
        FROM compliance WHERE {_during(_END, _END)} AND state = 'nonCompliant'
        ORDER BY 1, 2, 3, 4 LIMIT {_MAX_ROWS}"""


def _events() -> str:
    return f"""
        SELECT to_timestamp(time_s) AS time, hub, cluster, policy, message
        FROM (SELECT policy_events.*, name AS policy
          FROM policy_events LEFT JOIN policies USING (hub, policy_id)) AS events
        WHERE time_s BETWEEN {_START} AND {_END} AND {_CHOSEN}
        ORDER BY time_s DESC LIMIT {_MAX_ROWS}"""
