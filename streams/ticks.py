"""Time as a record: what tells an agent that it has waited, though nothing arrived."""

from typing import Annotated

import msgspec

from streams.envelope import RECORDING, Event, Message
from streams.records import SOURCE, Data, encode
from streams.times import HOUR_S
from streams.topics import Topic

TICK = "io.fleetstream.tick"
END = "io.fleetstream.end"


class Waited(Data):
    seconds: Annotated[float, msgspec.Meta(ge=0, le=HOUR_S)]


def live_tick(topic: Topic, waited_s: float, time_s: float) -> Message:
    """The pipeline was listening for `waited_s` more. It moves every live source's clock."""
    data = encode(Waited(waited_s))
    event = Event(type=TICK, source=SOURCE, id=f"tick-{time_s}", time_s=time_s, data=data)
    return event.to_message(topic, key=None)


def recorded_tick(topic: Topic, recording: str, time_s: float) -> Message:
    """A recording has reached `time_s`. It moves the clocks of that recording's sources alone."""
    return _mark(TICK, topic, recording, time_s)


def end(topic: Topic, recording: str, time_s: float) -> Message:
    """A recording is over: open windows close, and nothing else times out."""
    return _mark(END, topic, recording, time_s)


def _mark(event_type: str, topic: Topic, recording: str, time_s: float) -> Message:
    event = Event(
        type=event_type,
        source=SOURCE,
        id=f"{event_type}-{recording}-{time_s}",
        time_s=time_s,
        data=b"{}",
        extensions={RECORDING: recording},
    )
    return event.to_message(topic, key=None)
