"""Writes a cluster's records as its periods, and as one row of `imports` for each of its lives."""

from collections.abc import Sequence

from sqlalchemy import Connection

from fleetstream.history import periods, schema
from fleetstream.history.ordering import Dated, Report, by_subject
from fleetstream.history.schema import OPEN_S
from fleetstream.history.statements import Row, insert, row_of
from streams.fleet import Cluster
from streams.times import parse_time


def write_clusters(connection: Connection, records: Sequence[Dated[Cluster]]) -> None:
    table, c = schema.imports, schema.imports.c
    keys = periods.ClusterKeys(connection)
    for hub, name, reports in by_subject(connection, records, lambda r: (r.hub, r.name)):
        if not all(report.is_tombstone for report in reports):
            periods.write_cluster(connection, keys.of(hub, [name])[name], reports)
        own = (c.cluster == name, c.hub == hub)
        stored = connection.execute(table.select().where(*own).order_by(c.from_s)).all()
        lives = [row._asdict() for row in stored]
        for report in reports:
            _apply(lives, report)
        if stored:
            connection.execute(table.delete().where(*own))
        insert(connection, table, [life | {"hub": hub, "cluster": name} for life in lives])


def _apply(lives: list[Row], report: Report[Cluster]) -> None:
    """`lives` are in order, and stay so."""
    cluster, time_s = report.record, report.from_s
    if report.is_tombstone:
        if lives and lives[-1]["until_s"] == OPEN_S:
            lives[-1]["until_s"] = max(time_s, lives[-1]["from_s"])
        return
    began_s = min([time_s, *(int(entry.time.timestamp()) for entry in cluster.timeline)])
    at = len(lives)
    if report.until_s != OPEN_S:
        # It is late. Of the life that it belongs to, a later record may have said more.
        at = sum(life["from_s"] <= time_s for life in lives)
        if at and lives[at - 1]["updated_s"] >= report.until_s:
            return
    ended_s = _ended_s(cluster, time_s)
    if at and _is_same_life(lives[at - 1], cluster):
        at -= 1
        life = lives.pop(at)
        began_s, ended_s = min(began_s, life["from_s"]), min(ended_s, life["until_s"])
    if at:
        began_s = max(began_s, lives[at - 1]["from_s"] + 1)
        lives[at - 1]["until_s"] = min(lives[at - 1]["until_s"], began_s)
    if at < len(lives):
        ended_s = min(ended_s, lives[at]["from_s"])
    row = row_of(
        schema.imports,
        from_s=began_s,
        until_s=max(began_s, ended_s),
        updated_s=time_s,
        cluster_id=cluster.id,
        phase=cluster.phase,
        import_seconds=cluster.import_seconds,
        stages=cluster.stages,
        timeline=cluster.timeline,
    )
    lives.insert(at, row)


def _ended_s(cluster: Cluster, time_s: int) -> int:
    if cluster.phase != "Detached" and not cluster.deleted:
        return OPEN_S
    detached = (stage.start for stage in cluster.stages if stage.phase == "Detached")
    return next((int(start.timestamp()) for start in detached), time_s)


def _is_same_life(life: Row, cluster: Cluster) -> bool:
    """Within a life the phase never goes back, and the timeline keeps each phase's first event."""
    if life["until_s"] != OPEN_S and cluster.phase != "Detached" and not cluster.deleted:
        return False
    if not life["stages"]:
        return True
    first_s = parse_time(life["stages"][0]["start"])
    return any(entry.time.timestamp() <= first_s for entry in cluster.timeline)
