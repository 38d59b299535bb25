"""A step's records become Kafka messages, under ids that a replay reproduces."""

from streams.envelope import RECORDING, Message
from streams.times import DAY_S
from streams.topics import ALL_OUTPUTS, INPUTS, Topic, may_be_added
from tables.clocks import LIVE, Clock
from tables.shelf import Key
from tables.step import Step

# Long enough for a consumer to see that a subject is gone before compaction forgets it.
TOMBSTONE_DELAY_S = DAY_S
TOMBSTONE = "@tombstone"


def messages_of(step: Step, clock: Clock, agent: str) -> list[Message]:
    """Sets the alarms of their tombstones too. `agent` keeps a plugin's ids apart from ours."""
    messages = []
    for serial, record in enumerate(step.outputs, clock.serial):
        topic = record.topic
        if agent and topic not in ALL_OUTPUTS and not may_be_added(topic):
            raise ValueError(f"a plugin cannot emit to the topic {topic.name!r}")
        if topic.compacted:
            alarm = (TOMBSTONE, topic.name, record.subject)
            if record.is_gone:
                step.set_alarm(alarm, step.now_s + TOMBSTONE_DELAY_S)
            else:
                step.cancel_alarm(alarm)
        # The next agent must know that this source is recorded, to keep its timers off it.
        recorded = clock.recording != LIVE and topic in INPUTS
        extensions = {RECORDING: clock.recording} if recorded else None
        identity = f"{step.source} {serial}{agent and f' {agent}'}"
        messages.append(record.to_message(step.now_s, serial=identity, extensions=extensions))
    return messages


def tombstone(alarm: Key) -> Message:
    _, topic, subject = alarm
    return Message(Topic(topic, compacted=True), subject.encode(), None)
