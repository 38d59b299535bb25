"""A generated 400 days of a fleet's compliance, written straight to PostgreSQL in time order."""

from fleetstream.history.database import Database
from fleetstream.history.schema import OPEN_S
from streams.times import DAY_S

HUBS, CLUSTERS, POLICIES = 10, 3000, 50
STANDARDS, REGIONS = 5, 7
_DAYS = 400
# For each pair, which makes 10,050,000.
_INTERVALS = 67
# For each hub, and a tenth as many changes to each cluster's labels and each policy's standards.
_SILENCES = 40


def fill(database: Database, end_s: int) -> None:
    start_s, step_s = end_s - _DAYS * DAY_S, _DAYS * DAY_S // _INTERVALS

    def periods(count: int) -> str:
        """Joins `n`, `from_s` and `until_s` of that many periods without gaps."""
        length_s = _DAYS * DAY_S // count
        return f"""(SELECT n, CASE n WHEN 0 THEN 0 ELSE {start_s} + n * {length_s} END AS from_s,
            CASE n WHEN {count - 1} THEN {OPEN_S} ELSE {start_s} + (n + 1) * {length_s} END
            AS until_s FROM generate_series(0, {count - 1}) AS n) AS periods"""

    def flip_s(number: str) -> str:
        offset = f"mod(policy_key::bigint * 7919 + cluster_key * 104729, {step_s})"
        return f"({start_s - step_s // 2} + ({number}) * {step_s} + {offset} / 2)"

    statements = [
        f"""INSERT INTO clusters SELECT n, 'hub' || mod(n, {HUBS}), 'cluster-' || n
            FROM generate_series(0, {CLUSTERS - 1}) AS n""",
        f"""INSERT INTO policies SELECT n, 'hub' || mod(n, {HUBS}), md5(n::text),
            'policy-' || n / {HUBS}, 'policies'
            FROM generate_series(0, {HUBS * POLICIES - 1}) AS n""",
        f"""INSERT INTO policy_periods SELECT policy_key, from_s, until_s, 'high', 'inform', false,
            jsonb_build_array('standard-' || mod(policy_key + n, {STANDARDS})), '[]', '[]'
            FROM policies, {periods(_SILENCES // 10)}""",
        f"""INSERT INTO cluster_periods SELECT cluster_key, from_s, until_s,
            jsonb_build_object('region', 'r' || mod(cluster_key + n, {REGIONS}), 'name', name),
            false FROM clusters, {periods(_SILENCES // 10)}""",
        f"""INSERT INTO hub_periods SELECT 'hub' || hub, from_s, until_s, mod(n, 2) = 1
            FROM generate_series(0, {HUBS - 1}) AS hub, {periods(2 * _SILENCES)}""",
        f"""INSERT INTO pair_states SELECT policy_key, cluster_key, {flip_s("n")},
            CASE n WHEN {_INTERVALS - 1} THEN {OPEN_S} ELSE {flip_s("n + 1")} END,
            {flip_s("n - 1 + mod(n, 2)")},
            CASE mod(n, 2) WHEN 0 THEN 'compliant' ELSE 'nonCompliant' END
            FROM generate_series(0, {_INTERVALS - 1}) AS n, policies JOIN clusters USING (hub)
            ORDER BY 4""",
    ]
    database.migrate()
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        # As autovacuum would have.
        for statement in (*statements, "VACUUM ANALYZE"):
            connection.exec_driver_sql(statement)
