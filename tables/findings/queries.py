"""What views read of a partition's findings: those firing, and those resolved within a day."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from streams.findings import Finding, Severity
from tables.findings.state import FINDINGS, TALLY
from tables.shelf import Key
from tables.table import Table


def findings(
    table: Table, *, cluster: str | None = None, after: Key | None = None
) -> Iterator[tuple[Key, Finding]]:
    """In the order of their keys, which are a cluster and a fingerprint."""
    return FINDINGS.scan(table, *(() if cluster is None else (cluster,)), after=after)


def finding(table: Table, fingerprint: str) -> Finding | None:
    found = (FINDINGS.get(table, cluster, fingerprint) for (cluster,) in TALLY.keys(table))
    return next(filter(None, found), None)


def firing_by_severity(table: Table, *, cluster: str | None = None) -> dict[Severity, int]:
    """Reads one small value for each cluster, and no finding."""
    totals: Counter[str] = Counter()
    for _, tally in TALLY.scan(table, *(() if cluster is None else (cluster,))):
        totals.update(tally)
    return {severity: totals[severity] for severity in get_args(Severity)}
