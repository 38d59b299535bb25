"""Which of the hubs' findings concern a cluster. Their own lists of clusters may be cut short."""

from collections.abc import Iterator

from tables.fleet import findings
from tables.fleet.clusters import CLUSTERS
from tables.fleet.matrix import MATRICES
from tables.fleet.queries.current import hubs
from tables.fleet.queries.pairs import may_have_had
from tables.table import Table


def concerning(table: Table, cluster: str) -> Iterator[str | None]:
    """Fingerprints, which need not be firing. None is a place where the caller can give way."""
    for hub in (each.hub for each in hubs(table)):
        yield None
        if not (any(CLUSTERS.keys(table, hub, cluster)) or may_have_had(table, hub, cluster)):
            continue
        for kind in (findings.HUB_SILENT, findings.COMPLIANCE_MISSING):
            yield findings.fingerprint_of(hub, kind, hub)
        for (_, policy_id), matrix in MATRICES.scan(table, hub):
            key = findings.fingerprint_of(hub, findings.POLICY_VIOLATED, policy_id)
            yield key if cluster in matrix.non_compliant else None
