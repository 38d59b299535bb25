"""Runs one agent's rules over one partition: a record goes in, records come out."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from streams import ticks
from streams.dead_letters import DeadLetter, Place, reason_for
from streams.envelope import ORIGIN, RECORDING, Event, Message, read_event, read_key
from streams.errors import BadInput
from streams.records import decode
from streams.times import DAY_S, HOUR_S, MINUTE_S, format_time
from streams.topics import INPUTS, MAX_RECORD_BYTES, Topic
from tables.clocks import CLOCKS, LIVE, Clock, Clocks
from tables.rules import Rules
from tables.shelf import SEPARATOR, Key
from tables.step import ALARMS, Step
from tables.stores import Changes
from tables.table import Table

# A live record dated further ahead of its arrival is refused. Believing it would ring every
# alarm of its source, and make all that follows look stale.
MAX_AHEAD_S = HOUR_S
# Nor does a live clock follow a lesser leap, since it could never come back from it.
MAX_LEAD_S = MINUTE_S
# A batch's further bad entries share one dead letter.
MAX_ENTRY_LETTERS = 1000
# Long enough for a consumer to see that a subject is gone before compaction forgets it.
TOMBSTONE_DELAY_S = DAY_S
_TOMBSTONE = "@tombstone"


class Machine:
    """Deterministic: the outputs and the table follow from the partition's log alone."""

    def __init__(self, rules: Rules, table: Table) -> None:
        self.rules = rules
        self.table = table
        self.clocks = Clocks(table)
        self.counts: Counter[str] = Counter()
        self._outputs: list[Message] = []
        self._key_counts = Counter(
            _source_of(path) for path in table.keys("", "\U0010ffff") if not _is_clock(path)
        )

    def process(self, message: Message, place: Place, arrived_s: float) -> list[Message]:
        """Raises only if the store does. Bad input and faults in the rules become dead letters."""
        self._outputs = []
        try:
            event = read_event(message)
            if RECORDING in event.extensions and event.time_s is not None:
                arrived_s = event.time_s  # When it is replayed must make no difference.
            if origin := event.extensions.get(ORIGIN):
                place = decode(origin.encode(), Place)
            if message.key is None and event.type in (ticks.TICK, ticks.END):
                self._pass_time(event, place)
            else:
                self._apply(read_key(message), event, place, arrived_s)
        except OSError:
            raise
        except Exception as error:
            self._dead_letter(DeadLetter.of_message(reason_for(error), place, message), arrived_s)
        return self._outputs

    def _apply(self, source: str, event: Event, place: Place, arrived_s: float) -> None:
        recording = event.extensions.get(RECORDING, LIVE)
        if recording == LIVE and (event.time_s or 0) > arrived_s + MAX_AHEAD_S:
            raise BadInput(
                f"dated {format_time(event.time_s or 0)}, over an hour after it arrived at "
                f"{format_time(arrived_s)}: check its sender's clock"
            )
        CLOCKS.path(source)  # Refuses a key that could not be stored.
        time_s = arrived_s if event.time_s is None else event.time_s
        if recording == LIVE:
            time_s = min(time_s, arrived_s + MAX_LEAD_S)
        own = event.time_s is not None and event.type not in self.rules.guest_types
        clock = self.clocks.after_record(source, time_s, recording, own=own)
        now_s = self.clocks.now_s(clock)
        self._run(source, clock, now_s, place, lambda step: self.rules.apply(step, event))
        self.counts["records"] += 1
        while (alarm := self.clocks.first_alarm(source)) and alarm[0] <= now_s:
            self._ring(source, alarm[1], now_s, place)

    def _pass_time(self, event: Event, place: Place) -> None:
        recording = event.extensions.get(RECORDING, LIVE)
        if recording == LIVE:
            self._ring_due(LIVE, self.clocks.wait(decode(event.data, ticks.Waited).seconds), place)
        elif event.time_s is None:
            raise BadInput("a recording's tick has no `time`")
        else:
            self._ring_due(recording, event.time_s, place)
            if event.type == ticks.END:
                self._end(recording, event.time_s, place)

    def _ring_due(self, recording: str, reading_s: float, place: Place) -> None:
        while (source := self.clocks.due_source(recording, reading_s)) is not None:
            at_s, name = self.clocks.first_alarm(source) or (0, ())
            self._ring(source, name, max(at_s, self.clocks[source].time_s), place)

    def _ring(self, source: str, name: Key, now_s: float, place: Place) -> None:
        clock = self.clocks[source]
        if clock.recording != LIVE:
            clock = self.clocks.advanced(source, now_s, clock.recording)
        # Removed first, so that an alarm that fails is not rung for ever.
        self._commit(source, clock, {ALARMS.path(source, *name): None})
        if name[0] == _TOMBSTONE:
            self._outputs.append(Message(Topic(name[1], compacted=True), name[2].encode(), None))
        else:
            self._run_unprompted(source, clock, now_s, place, partial(self._alarm, name=name))

    def _alarm(self, step: Step, name: Key) -> None:
        self.rules.alarm(step, name)
        again_s = step.alarm_time_s(name)
        if again_s is not None and again_s <= step.now_s:
            raise RuntimeError(f"alarm {name} was set again for a time that has passed")

    def _end(self, recording: str, time_s: float, place: Place) -> None:
        for source in self.clocks.sources(recording):
            clock = self.clocks.advanced(source, time_s, recording)
            self._run_unprompted(source, clock, clock.time_s, place, self.rules.end)
        self._outputs += [ticks.end(topic, recording, time_s) for topic in self.rules.feeds]

    def _run_unprompted(
        self, source: str, clock: Clock, now_s: float, place: Place, rule: Callable[[Step], None]
    ) -> None:
        """One source's fault on a tick must not keep the tick from the others."""
        try:
            self._run(source, clock, now_s, place, rule)
        except OSError:
            raise
        except Exception as error:
            reason = f"while time passed for {source}: {reason_for(error)}"
            self._dead_letter(DeadLetter.of(reason, place, b""), now_s)

    def _run(
        self, source: str, clock: Clock, now_s: float, place: Place, rule: Callable[[Step], None]
    ) -> None:
        step = Step(self.table, source, now_s)
        rule(step)
        outputs = self._publish(step, clock)
        changes = step.changes()
        values = [*changes.values(), *(message.value for message in outputs)]
        if (size := max(map(len, filter(None, values)), default=0)) > MAX_RECORD_BYTES:
            raise BadInput(f"it makes a record of {size} bytes; the limit is {MAX_RECORD_BYTES}")

        self._commit(source, replace(clock, serial=clock.serial + len(outputs)), changes)
        self._outputs += outputs
        self.counts.update(step.counts)
        for reason, entry in _bounded(step.refusals):
            self._dead_letter(DeadLetter.of(reason, place, entry, entry=True), now_s)

    def _publish(self, step: Step, clock: Clock) -> list[Message]:
        messages = []
        for serial, record in enumerate(step.outputs, clock.serial):
            topic = record.topic
            if topic.compacted:
                tombstone = (_TOMBSTONE, topic.name, record.subject)
                if record.is_gone:
                    step.set_alarm(tombstone, step.now_s + TOMBSTONE_DELAY_S)
                else:
                    step.cancel_alarm(tombstone)
            # The next agent must know that this source is recorded, to keep its timers off it.
            recorded = clock.recording != LIVE and topic in INPUTS
            extensions = {RECORDING: clock.recording} if recorded else None
            identity = f"{step.source} {serial}"
            messages.append(record.to_message(step.now_s, serial=identity, extensions=extensions))
        return messages

    def _commit(self, source: str, clock: Clock, changes: Changes) -> None:
        keys = self._key_counts.pop(source, 0)
        for path, value in changes.items():
            keys += (value is not None) - (path in self.table)
            self.table.write(path, value)
        # A clock lives as long as anything else of its source, so churn leaves nothing behind.
        if keys:
            self._key_counts[source] = keys
        self.clocks.update(source, clock if keys else None, changes)

    def _dead_letter(self, letter: DeadLetter, time_s: float) -> None:
        self.counts["refused"] += 1
        self._outputs.append(letter.to_message(time_s))


def _bounded(refusals: list[tuple[str, bytes]]) -> list[tuple[str, bytes]]:
    first, rest = refusals[:MAX_ENTRY_LETTERS], refusals[MAX_ENTRY_LETTERS:]
    if not rest:
        return first
    reason = f"{len(rest)} more entries, starting with {rest[0][0]}"
    return [*first, (reason, b"[%b]" % b",".join(entry for _, entry in rest))]


def _source_of(path: str) -> str:
    return path.split(SEPARATOR, 2)[1]


def _is_clock(path: str) -> bool:
    return path.startswith(CLOCKS.name + SEPARATOR)
