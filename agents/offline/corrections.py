"""What to publish on the compacted outputs when state is replaced.

An agent publishes a subject only when it changes, and ends only those that it remembers. So a
record that the new state does not know of would stay for ever.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
from typing import Any

from msgspec.structs import replace

from streams.envelope import Message
from streams.errors import BadInput
from streams.findings import Finding
from streams.records import decode
from streams.times import moment
from streams.topics import ALL_OUTPUTS, FINDINGS, Topic
from tables import finding_store
from tables.clocks import CLOCKS
from tables.rules import Rules
from tables.shelf import Key, Shelf, key_of
from tables.stores import Store


class Authorship:
    """Tells whether lost state published a record, since records do not name their agent."""

    def __init__(self, lost: Collection[Rules], kept: Iterable[tuple[Rules, Store]]) -> None:
        self._topics = {topic for rules in lost for topic in rules.outputs}
        self._reasons = {reason.name for rules in lost for reason in rules.reasons}
        self._kept_findings: set[str] = set()
        self._kept_sources: defaultdict[Topic, set[str]] = defaultdict(set)
        for rules, store in kept:
            self._kept_findings.update(key[1] for key in _keys(store, finding_store.FINDINGS))
            for topic in rules.outputs:
                self._kept_sources[topic].update(key[0] for key in _keys(store, CLOCKS))

    def is_lost(self, message: Message) -> bool:
        subject = (message.key or b"").decode(errors="replace")
        if message.topic == FINDINGS:
            finding = _finding(message)
            is_kept = subject in self._kept_findings
            return finding is not None and finding.reason in self._reasons and not is_kept
        if message.topic not in self._topics:
            return False
        sources = self._kept_sources[message.topic]
        # Our own subjects begin with their source. A plugin's could be of any.
        if message.topic not in ALL_OUTPUTS:
            return not sources
        return sources.isdisjoint(accumulate(subject.split("/"), "{}/{}".format))


def lacking(present: Iterable[Message], saved: Iterable[Message]) -> list[Message]:
    """Enough if the input since the backup can be read again, which brings the others about."""
    keys = {(message.topic, message.key) for message in present}
    return [message for message in saved if (message.topic, message.key) not in keys]


def rolled_back(
    present: Iterable[Message], saved: Iterable[Message], now_s: float
) -> list[Message]:
    """Makes the topics say what `saved` does, and ends every other subject."""
    values = {(message.topic, message.key): message for message in present}
    corrections = []
    for message in saved:
        now = values.pop((message.topic, message.key), None)
        if now is None or now.value != message.value:
            corrections.append(message)
    return corrections + [_ended(each, now_s) for each in values.values() if each.value is not None]


def describe(corrections: Iterable[Message]) -> Iterator[str]:
    counts = Counter((message.topic.name, _kind(message)) for message in corrections)
    return (f"{topic}: {kind}: {count}" for (topic, kind), count in sorted(counts.items()))


def _kind(message: Message) -> str:
    if message.value is None:
        return "tombstones"
    finding = _finding(message)
    return "resolutions" if finding and finding.is_gone else "records from the backup"


def _ended(message: Message, now_s: float) -> Message:
    finding = _finding(message)
    if finding is None or finding.is_gone:
        return Message(message.topic, message.key, None)
    # No tombstone follows: compaction could take the resolution before a sink had read it.
    ends_at = max(moment(now_s), finding.starts_at)
    return replace(finding, status="resolved", ends_at=ends_at).to_message(now_s)


def _finding(message: Message) -> Finding | None:
    if message.topic != FINDINGS or message.value is None:
        return None
    try:
        return decode(message.value, Finding)
    except BadInput:
        return None


def _keys(store: Store, shelf: Shelf[Any]) -> Iterator[Key]:
    start = shelf.path()
    return map(key_of, filter(lambda path: path.startswith(start), store.keys()))
