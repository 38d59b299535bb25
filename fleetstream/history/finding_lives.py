"""Writes a finding's records as one row for each of its lives."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from sqlalchemy import Connection, bindparam, select

from fleetstream.history import schema
from fleetstream.history.ordering import Dated
from fleetstream.history.schema import OPEN_S
from fleetstream.history.statements import Row, chunks, row_of, upsert
from fleetstream.history.text import stored_name
from streams.findings import Finding
from streams.times import moment

_TABLE = schema.findings
_ONE = (_TABLE.c.fingerprint == bindparam("key"), _TABLE.c.from_s == bindparam("start_s"))


def write_findings(connection: Connection, records: Sequence[Dated[Finding]]) -> None:
    by_fingerprint = defaultdict(list)
    for each in records:
        by_fingerprint[stored_name(each.record.fingerprint)].append(each)
    stored = _read(connection, list(by_fingerprint))
    written, ended, removed = [], [], []
    for fingerprint, its_records in by_fingerprint.items():
        before = stored[fingerprint]
        lives = {from_s: dict(life) for from_s, life in before.items()}
        for each in its_records:
            _apply(lives, each)
        removed += [{"key": fingerprint, "start_s": at_s} for at_s in before.keys() - lives.keys()]
        for from_s, life in lives.items():
            if "record" in life:
                written.append(life)
            elif life != before[from_s]:
                ended.append({"key": fingerprint, "start_s": from_s, "until_s": life["until_s"]})
    if removed:
        connection.execute(_TABLE.delete().where(*_ONE), removed)
    if ended:
        connection.execute(_TABLE.update().where(*_ONE), ended)
    upsert(connection, _TABLE, written)


def _apply(lives: dict[int, Row], dated: Dated[Finding]) -> None:
    """`lives` are by their start."""
    finding, time_s = dated.record, int(dated.time_s)
    lasting = [
        life for life in lives.values() if life["until_s"] == OPEN_S and life["updated_s"] <= time_s
    ]
    if dated.is_tombstone:
        for life in lasting:
            life["until_s"] = max(time_s, life["from_s"])
        return
    from_s = int(finding.starts_at.timestamp())
    if from_s in lives and lives[from_s]["updated_s"] > time_s:
        return
    for life in lasting:
        # After a rebuild, the same problem can be dated earlier.
        if life["from_s"] > from_s and life["updated_s"] < time_s:
            del lives[life["from_s"]]
    lives[from_s] = _row(finding, from_s, time_s)
    # A life whose resolution was never seen ends when the next begins.
    for earlier_s, later_s in pairwise(sorted(lives)):
        if lives[earlier_s]["until_s"] == OPEN_S:
            lives[earlier_s]["until_s"] = later_s


def _row(finding: Finding, from_s: int, time_s: int) -> Row:
    ended_s = int((finding.ends_at or moment(time_s)).timestamp())
    return row_of(
        _TABLE,
        fingerprint=finding.fingerprint,
        from_s=from_s,
        until_s=max(ended_s, from_s) if finding.is_gone else OPEN_S,
        updated_s=time_s,
        reason=finding.reason,
        severity=finding.severity,
        hub=finding.hub,
        cluster=finding.cluster,
        kind=finding.resource.kind,
        namespace=finding.resource.namespace,
        name=finding.resource.name,
        title=finding.title,
        message=finding.message,
        incident=finding.incident,
        labels=finding.labels,
        record=finding,
    )


def _read(connection: Connection, fingerprints: list[str]) -> dict[str, dict[int, Row]]:
    lives: dict[str, dict[int, Row]] = defaultdict(dict)
    c = _TABLE.c
    for chunk in chunks(fingerprints):
        query = select(c.fingerprint, c.from_s, c.until_s, c.updated_s)
        for row in connection.execute(query.where(c.fingerprint.in_(chunk))):
            lives[row.fingerprint][row.from_s] = row._asdict()
    return lives
