"""The first tables, and the `compliance` view."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "1"
down_revision = None

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
JSON = sa.JSON().with_variant(JSONB(), "postgresql")

COMPLIANCE = """
CREATE VIEW compliance AS SELECT * FROM (
  SELECT p.hub, c.name AS cluster, p.name AS policy, p.policy_id, p.namespace,
    CASE WHEN hp.silent THEN 'unknown' ELSE s.state END AS state,
    {greatest}(s.from_s, pp.from_s, coalesce(cp.from_s, 0), coalesce(hp.from_s, 0)) AS from_s,
    {least}(s.until_s, pp.until_s, coalesce(cp.until_s, s.until_s), coalesce(hp.until_s, s.until_s))
      AS until_s,
    coalesce(cp.labels, '{{}}') AS labels,
    pp.standards, pp.categories, pp.controls, pp.severity, pp.remediation, pp.disabled,
    coalesce(hp.silent, false) AS silent,
    s.state AS reported_state, s.from_s AS reported_from_s, s.until_s AS reported_until_s,
    s.violated_s, s.policy_key, s.cluster_key
  FROM pair_states s
  JOIN policies p ON p.policy_key = s.policy_key
  JOIN clusters c ON c.cluster_key = s.cluster_key
  JOIN policy_periods pp
    ON pp.policy_key = s.policy_key AND pp.from_s < s.until_s AND s.from_s < pp.until_s
  LEFT JOIN cluster_periods cp
    ON cp.cluster_key = s.cluster_key AND cp.from_s < s.until_s AND s.from_s < cp.until_s
  LEFT JOIN hub_periods hp
    ON hp.hub = p.hub AND hp.from_s < s.until_s AND s.from_s < hp.until_s
  WHERE cp.detached IS NOT true
) AS pieces WHERE from_s < until_s
"""


def upgrade() -> None:
    op.create_table(
        "policies",
        sa.Column("policy_key", sa.Integer, nullable=False),
        sa.Column("hub", NAME, nullable=False),
        sa.Column("policy_id", NAME, nullable=False),
        sa.Column("name", NAME),
        sa.Column("namespace", NAME),
        sa.PrimaryKeyConstraint("policy_key"),
        sa.UniqueConstraint("policy_id", "hub", name="policies_by_id"),
        sa.Index("policies_by_name", "name"),
    )
    op.create_table(
        "clusters",
        sa.Column("cluster_key", sa.Integer, nullable=False),
        sa.Column("hub", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.PrimaryKeyConstraint("cluster_key"),
        sa.UniqueConstraint("name", "hub", name="clusters_by_name"),
    )
    op.create_table(
        "pair_states",
        sa.Column("policy_key", sa.Integer, nullable=False),
        sa.Column("cluster_key", sa.Integer, nullable=False),
        sa.Column("from_s", sa.BigInteger, nullable=False),
        sa.Column("until_s", sa.BigInteger, nullable=False),
        sa.Column("violated_s", sa.BigInteger),
        sa.Column("state", NAME, nullable=False),
        sa.PrimaryKeyConstraint("policy_key", "until_s", "cluster_key"),
        sa.Index("pair_states_by_cluster", "cluster_key", "until_s", "from_s", "policy_key"),
        sa.Index("pair_states_by_time", "until_s", "from_s"),
    )
    op.create_table(
        "policy_periods",
        sa.Column("policy_key", sa.Integer, nullable=False),
        sa.Column("from_s", sa.BigInteger, nullable=False),
        sa.Column("until_s", sa.BigInteger, nullable=False),
        sa.Column("severity", NAME),
        sa.Column("remediation", NAME),
        sa.Column("disabled", sa.Boolean, nullable=False),
        sa.Column("standards", JSON, nullable=False),
        sa.Column("categories", JSON, nullable=False),
        sa.Column("controls", JSON, nullable=False),
        sa.PrimaryKeyConstraint("policy_key", "from_s"),
    )
    op.create_table(
        "cluster_periods",
        sa.Column("cluster_key", sa.Integer, nullable=False),
        sa.Column("from_s", sa.BigInteger, nullable=False),
        sa.Column("until_s", sa.BigInteger, nullable=False),
        sa.Column("labels", JSON, nullable=False),
        sa.Column("detached", sa.Boolean, nullable=False),
        sa.Column("listed", sa.Boolean, nullable=False, server_default=sa.true()),
        sa.PrimaryKeyConstraint("cluster_key", "from_s"),
    )
    op.create_table(
        "hub_periods",
        sa.Column("hub", NAME, nullable=False),
        sa.Column("from_s", sa.BigInteger, nullable=False),
        sa.Column("until_s", sa.BigInteger, nullable=False),
        sa.Column("silent", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("hub", "from_s"),
    )
    op.create_table(
        "policy_events",
        sa.Column("id", NAME, nullable=False),
        sa.Column("time_s", sa.BigInteger, nullable=False),
        sa.Column("hub", NAME, nullable=False),
        sa.Column("policy_id", NAME, nullable=False),
        sa.Column("cluster", NAME),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("reason", NAME, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("state", NAME),
        sa.PrimaryKeyConstraint("id"),
        sa.Index("policy_events_by_pair", "policy_id", "cluster", "time_s"),
        sa.Index("policy_events_by_time", "time_s"),
    )
    op.create_table(
        "findings",
        sa.Column("fingerprint", NAME, nullable=False),
        sa.Column("from_s", sa.BigInteger, nullable=False),
        sa.Column("until_s", sa.BigInteger, nullable=False),
        sa.Column("updated_s", sa.BigInteger, nullable=False),
        sa.Column("reason", NAME, nullable=False),
        sa.Column("severity", NAME, nullable=False),
        sa.Column("hub", NAME),
        sa.Column("cluster", NAME),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("namespace", NAME),
        sa.Column("name", NAME, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("incident", NAME),
        sa.Column("labels", JSON, nullable=False),
        sa.Column("record", JSON, nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", "from_s"),
        sa.Index("findings_by_cluster", "cluster", "until_s"),
        sa.Index("findings_by_end", "until_s"),
        sa.Index("findings_by_start", "from_s"),
    )
    op.create_table(
        "changes",
        sa.Column("id", NAME, nullable=False),
        sa.Column("time_s", sa.BigInteger, nullable=False),
        sa.Column("cluster", NAME, nullable=False),
        sa.Column("operation", NAME, nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("namespace", NAME),
        sa.Column("name", NAME, nullable=False),
        sa.Column("reason", NAME, nullable=False),
        sa.Column("severity", NAME, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("record", JSON, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.Index("changes_by_cluster", "cluster", "time_s"),
        sa.Index("changes_by_time", "time_s", "id"),
    )
    op.create_table(
        "imports",
        sa.Column("hub", NAME, nullable=False),
        sa.Column("cluster", NAME, nullable=False),
        sa.Column("from_s", sa.BigInteger, nullable=False),
        sa.Column("until_s", sa.BigInteger, nullable=False),
        sa.Column("updated_s", sa.BigInteger, nullable=False),
        sa.Column("cluster_id", NAME),
        sa.Column("phase", NAME),
        sa.Column("import_seconds", sa.Double),
        sa.Column("stages", JSON, nullable=False),
        sa.Column("timeline", JSON, nullable=False),
        sa.PrimaryKeyConstraint("cluster", "hub", "from_s"),
        sa.Index("imports_by_end", "until_s"),
    )
    op.create_table(
        "workload_usage",
        sa.Column("time_s", sa.BigInteger, nullable=False),
        sa.Column("cluster", NAME, nullable=False),
        sa.Column("namespace", NAME, nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("replicas_avg", sa.Double, nullable=False),
        sa.Column("cpu_avg_cores", sa.Double, nullable=False),
        sa.Column("memory_avg_bytes", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("cluster", "namespace", "name", "kind", "time_s"),
        sa.Index("workload_usage_by_time", "time_s"),
    )
    op.create_table(
        "positions",
        sa.Column("topic", NAME, nullable=False),
        sa.Column("partition", sa.Integer, nullable=False),
        sa.Column("log", NAME, nullable=False),
        sa.Column("next_offset", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("topic", "partition"),
    )
    op.create_table(
        "records",
        sa.Column("topic", NAME, nullable=False),
        sa.Column("hub", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("time_s", sa.Double, nullable=False),
        sa.Column("id", NAME, nullable=False),
        sa.Column("gone", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("topic", "hub", "name", "time_s", "id"),
    )
    op.create_table(
        "retention",
        sa.Column("before_s", sa.BigInteger, nullable=False, autoincrement=False),
        sa.PrimaryKeyConstraint("before_s"),
    )
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    greatest, least = ("max", "min") if is_sqlite else ("greatest", "least")
    op.execute(COMPLIANCE.format(greatest=greatest, least=least))
