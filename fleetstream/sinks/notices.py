"""The words of a message to people."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from fleetstream.cli.printing import printable
from fleetstream.sinks.links import console_page
from fleetstream.sinks.settings import NotifySettings
from streams.findings import SEVERITIES, Finding, Severity
from streams.fleet import NO_HUB
from streams.records import Data
from streams.times import Time

# With "Resolved: ", a title fits the 130 characters that Opsgenie allows.
_TITLE_CHARS = 120
# Leaves room for the steps in the 1,024 characters that PagerDuty allows.
_MESSAGE_CHARS = 400
_LISTED_FINDINGS = 5
# What chat services read as a mention, a tag or a link with other words. An image's digest is
# spared, since it may be in a command.
_ACTIVE = re.compile(r"@(?!sha\d+:)|<(?=\S)|\](?=\()")
_ZERO_WIDTH_SPACE = "\u200b"


class Summary(Data):
    """What people were told of an incident, which its ending repeats."""

    title: str
    severity: Severity
    began: Time


class Notice(NamedTuple):
    incident: str
    summary: Summary
    is_resolved: bool
    title: str
    paragraphs: list[str]
    """The most important first. A service with little room gets only some, each of them whole."""


def rank(finding: Finding) -> tuple[bool, bool, int, datetime, str]:
    """First is the finding that says most: one that fires, and that no other explains."""
    severity = -SEVERITIES.index(finding.severity)
    return finding.is_gone, bool(finding.cause), severity, finding.starts_at, finding.fingerprint


def firing_notice(incident: str, findings: Sequence[Finding], settings: NotifySettings) -> Notice:
    """`findings` are in the order of `rank`."""
    lead, *others = findings
    severity = max((finding.severity for finding in findings), key=SEVERITIES.index)
    place = lead.cluster or (None if lead.hub == NO_HUB else lead.hub)
    title = _clip(inert(f"[{severity}] {f'{place}: ' if place else ''}{lead.title}"), _TITLE_CHARS)
    message = _clip(lead.message or lead.title, _MESSAGE_CHARS)
    change = next(filter(None, (each.likely_change for each in findings)), None)
    page = console_page(settings.console_url, lead)
    unlisted = len(others) - _LISTED_FINDINGS
    paragraphs = [
        message,
        change and change.message not in message and f"Changed: {change.message}",
        *(f"Next: {step}" for step in lead.next_steps),
        lead.runbook_url and f"Runbook: {lead.runbook_url}",
        page and f"Details: {page}",
        *(f"Also: {finding.title}" for finding in others[:_LISTED_FINDINGS]),
        unlisted > 0 and f"And {unlisted} more findings.",
    ]
    summary = Summary(title, severity, min(finding.starts_at for finding in findings))
    return Notice(incident, summary, False, title, [inert(text) for text in paragraphs if text])


def resolved_notice(incident: str, told: Summary) -> Notice:
    text = f"It began at {told.began.astimezone(UTC):%Y-%m-%d %H:%M} UTC, and is over."
    return Notice(incident, told, True, f"Resolved: {told.title}", [text])


def inert(text: str) -> str:
    """One line that looks the same and mentions nobody. Apprise escapes each service's markup."""
    return _ACTIVE.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", printable(text))


def _clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
