"""Publishes findings, and keeps them and their counts for the views."""

import msgspec
from msgspec.structs import replace

from streams.findings import Finding, fingerprint
from streams.times import DAY_S, moment
from tables.findings.state import FINDINGS, HEADLINES, TALLY, Headline, Ref, counted, keep
from tables.step import Step

FORGET = "resolved"
RESOLVED_RETENTION_S = DAY_S


def fingerprint_of(step: Step, subject: Ref, reason: str) -> str:
    return fingerprint("cluster", step.source, *subject, reason)


def publish(step: Step, finding: Finding) -> None:
    _store(step, finding.fingerprint, finding)
    if finding.is_gone:
        step.set_alarm((FORGET, finding.fingerprint), step.now_s + RESOLVED_RETENTION_S)
    else:
        step.cancel_alarm((FORGET, finding.fingerprint))
    step.emit(finding)


def resolve(step: Step, key: str) -> None:
    if (finding := step.get(FINDINGS, key)) and not finding.is_gone:
        # A cluster's clock can go back once, when its watcher first speaks.
        ends_at = max(moment(step.now_s), finding.starts_at)
        publish(step, replace(finding, status="resolved", ends_at=ends_at))


def forget(step: Step, key: str) -> None:
    _store(step, key, None)


def _store(step: Step, key: str, finding: Finding | None) -> None:
    tally = step.get(TALLY) or {}
    for each, change in ((finding, +1), (step.get(FINDINGS, key), -1)):
        if each:
            tally = counted(tally, "resolved" if each.is_gone else each.severity, change)
    keep(step, TALLY, (), tally)
    keep(step, FINDINGS, key, finding)
    headline = msgspec.convert(finding, Headline, from_attributes=True) if finding else None
    keep(step, HEADLINES, key, headline)
