"""The routes under `/api/v1`, one query each."""

from fleetstream.views.api import (
    changes,
    compliance,
    consumers,
    findings,
    fleet,
    history,
    matrix,
    sources,
    summary,
    usage,
    volumes,
    workloads,
)
from fleetstream.views.query import Query

QUERIES: tuple[type[Query], ...] = (
    summary.FleetSummary,
    sources.Sources,
    fleet.Hubs,
    fleet.Clusters,
    fleet.Policies,
    fleet.Events,
    findings.Findings,
    changes.Changes,
    compliance.ComplianceNow,
    compliance.ComplianceHistory,
    compliance.Pairs,
    matrix.Matrices,
    history.PastCompliance,
    history.ComplianceReport,
    history.PastFindings,
    history.PastChanges,
    history.PastImports,
    usage.Windows,
    consumers.TopConsumers,
    workloads.Workloads,
    usage.MeasuredClusters,
    usage.Nodes,
    volumes.Volumes,
)
