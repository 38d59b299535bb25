"""The tables, as `docs/history.md` describes them. A change here needs a migration.

Times are whole seconds since 1970, by the clock of the hub or cluster. A row holds from `from_s`
up to but not including `until_s`, which is `OPEN_S` for as long as it lasts.

Compliance is four timelines that are joined by time, so the order in which their topics are read
does not matter. The `compliance` view is that join. A subject's `*_periods` have no gaps and no
overlaps: they reach from 0, or from the retention's limit, to `OPEN_S`. A cluster or hub of which
nothing is known has none.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    UniqueConstraint,
    true,
)
from sqlalchemy.dialects.postgresql import JSONB

# 9999-12-31T23:59:59Z. Unlike NULL, it compares and sorts with no special case.
OPEN_S = 253_402_300_799

# Sorted by code point in both databases, as the API's other lists are.
Name = Text().with_variant(Text(collation="C"), "postgresql")
Json = JSON().with_variant(JSONB(), "postgresql")

metadata = MetaData()


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _interval() -> tuple[Column[int], Column[int]]:
    return _required("from_s", BigInteger), _required("until_s", BigInteger)


policies = Table(
    "policies",
    metadata,
    Column("policy_key", Integer, primary_key=True),
    _required("hub", Name),
    _required("policy_id", Name),
    # NULL until the spec has arrived.
    Column("name", Name),
    Column("namespace", Name),
    UniqueConstraint("policy_id", "hub", name="policies_by_id"),
    Index("policies_by_name", "name"),
)

clusters = Table(
    "clusters",
    metadata,
    Column("cluster_key", Integer, primary_key=True),
    _required("hub", Name),
    _required("name", Name),
    UniqueConstraint("name", "hub", name="clusters_by_name"),
)

# What was reported of each pair. Only a change of state ends a row.
pair_states = Table(
    "pair_states",
    metadata,
    _required("policy_key", Integer),
    _required("cluster_key", Integer),
    *_interval(),
    # When the violation began that this row is part of or, if it is compliant, that it ended.
    # So a compliant row that has one is a remediation, which took `from_s - violated_s`.
    Column("violated_s", BigInteger),
    _required("state", Name),
    PrimaryKeyConstraint("policy_key", "until_s", "cluster_key"),
    Index("pair_states_by_cluster", "cluster_key", "until_s", "from_s", "policy_key"),
    Index("pair_states_by_time", "until_s", "from_s"),
)

policy_periods = Table(
    "policy_periods",
    metadata,
    _required("policy_key", Integer),
    *_interval(),
    Column("severity", Name),
    Column("remediation", Name),
    _required("disabled", Boolean),
    # Arrays of strings.
    _required("standards", Json),
    _required("categories", Json),
    _required("controls", Json),
    PrimaryKeyConstraint("policy_key", "from_s"),
)

cluster_periods = Table(
    "cluster_periods",
    metadata,
    _required("cluster_key", Integer),
    *_interval(),
    _required("labels", Json),
    # Meanwhile its pairs do not count, whatever its hub still reports.
    _required("detached", Boolean),
    # Whether its labels are known.
    Column("listed", Boolean, nullable=False, server_default=true()),
    PrimaryKeyConstraint("cluster_key", "from_s"),
)

hub_periods = Table(
    "hub_periods",
    metadata,
    _required("hub", Name),
    *_interval(),
    # Meanwhile its pairs are unknown, whatever it last reported.
    _required("silent", Boolean),
    PrimaryKeyConstraint("hub", "from_s"),
)

policy_events = Table(
    "policy_events",
    metadata,
    Column("id", Name, primary_key=True),
    _required("time_s", BigInteger),
    _required("hub", Name),
    _required("policy_id", Name),
    Column("cluster", Name),
    # `rootPolicy` or `replicatedPolicy`.
    _required("kind", Name),
    _required("reason", Name),
    _required("message", Text),
    Column("state", Name),
    Index("policy_events_by_time", "time_s"),
    Index("policy_events_by_pair", "policy_id", "cluster", "time_s"),
)

# One row for each life, as it was last published.
findings = Table(
    "findings",
    metadata,
    _required("fingerprint", Name),
    *_interval(),
    _required("updated_s", BigInteger),
    _required("reason", Name),
    _required("severity", Name),
    Column("hub", Name),
    Column("cluster", Name),
    _required("kind", Name),
    Column("namespace", Name),
    _required("name", Name),
    _required("title", Text),
    _required("message", Text),
    Column("incident", Name),
    _required("labels", Json),
    # The whole `streams.findings.Finding`.
    _required("record", Json),
    PrimaryKeyConstraint("fingerprint", "from_s"),
    Index("findings_by_start", "from_s"),
    Index("findings_by_end", "until_s"),
    Index("findings_by_cluster", "cluster", "until_s"),
)

changes = Table(
    "changes",
    metadata,
    Column("id", Name, primary_key=True),
    _required("time_s", BigInteger),
    _required("cluster", Name),
    _required("operation", Name),
    _required("kind", Name),
    Column("namespace", Name),
    _required("name", Name),
    _required("reason", Name),
    _required("severity", Name),
    _required("message", Text),
    # The whole `streams.findings.Change`.
    _required("record", Json),
    Index("changes_by_time", "time_s", "id"),
    Index("changes_by_cluster", "cluster", "time_s"),
)

# One row for each life of a managed cluster, from its first event until it is detached.
imports = Table(
    "imports",
    metadata,
    _required("hub", Name),
    _required("cluster", Name),
    *_interval(),
    _required("updated_s", BigInteger),
    Column("cluster_id", Name),
    Column("phase", Name),
    Column("import_seconds", Double),
    # As in `streams.fleet.Cluster`.
    _required("stages", Json),
    _required("timeline", Json),
    PrimaryKeyConstraint("cluster", "hub", "from_s"),
    Index("imports_by_end", "until_s"),
)

# A workload's pods together, over the hour from `time_s`.
workload_usage = Table(
    "workload_usage",
    metadata,
    _required("time_s", BigInteger),
    _required("cluster", Name),
    _required("namespace", Name),
    _required("kind", Name),
    _required("name", Name),
    _required("replicas_avg", Double),
    _required("cpu_avg_cores", Double),
    _required("memory_avg_bytes", BigInteger),
    PrimaryKeyConstraint("cluster", "namespace", "name", "kind", "time_s"),
    Index("workload_usage_by_time", "time_s"),
)

# How far each partition has been written. `log` tells a topic from an earlier one of its name.
positions = Table(
    "positions",
    metadata,
    _required("topic", Name),
    _required("partition", Integer),
    _required("log", Name),
    _required("next_offset", BigInteger),
    PrimaryKeyConstraint("topic", "partition"),
)

# The writer's own: the records of policies, clusters and hubs that it has written.
records = Table(
    "records",
    metadata,
    _required("topic", Name),
    _required("hub", Name),
    _required("name", Name),
    _required("time_s", Double),
    _required("id", Name),
    _required("gone", Boolean),
    PrimaryKeyConstraint("topic", "hub", "name", "time_s", "id"),
)

# At most one row: what ended before this time may have been removed.
retention = Table(
    "retention", metadata, Column("before_s", BigInteger, primary_key=True, autoincrement=False)
)

# A view: `pair_states`, cut wherever a period ends. A silent hub's pairs are `unknown` here, and a
# detached cluster has none. No index holds `from_s` and `until_s`, so over many clusters also
# bound `reported_from_s` and `reported_until_s`, which are those of the row in `pair_states`.
compliance = Table(
    "compliance",
    MetaData(),
    Column("hub", Name),
    Column("cluster", Name),
    Column("policy", Name),
    Column("policy_id", Name),
    Column("namespace", Name),
    Column("state", Name),
    *_interval(),
    Column("labels", Json),
    Column("standards", Json),
    Column("categories", Json),
    Column("controls", Json),
    Column("severity", Name),
    Column("remediation", Name),
    Column("disabled", Boolean),
    Column("silent", Boolean),
    Column("reported_state", Name),
    Column("reported_from_s", BigInteger),
    Column("reported_until_s", BigInteger),
    Column("violated_s", BigInteger),
    Column("policy_key", Integer),
    Column("cluster_key", Integer),
)
