"""Hub intake: re-keys a hub's CloudEvent by its hub, leaving the data as it came."""

import re

from msgspec.structs import replace

from streams.dead_letters import DeadLetter, Place, reason_for, within_limit
from streams.envelope import ORIGIN, RECORDING, Event, Message, read_event
from streams.errors import BadInput
from streams.records import encode
from streams.topics import HUB_EVENTS

MAX_HUB_NAME_CHARS = 253
_PER_HUB_TOPIC = re.compile(r"(?:gh-)?status\.(?P<hub>.+)")


def admit(event: Event, place: Place, recording: str | None = None) -> Message:
    """The event as a record for the fleet agent. Raises `BadInput` if it cannot be its hub's."""
    hub = event.source
    if len(hub) > MAX_HUB_NAME_CHARS or not hub.isprintable():
        raise BadInput(f"`source` is not a hub's name: {hub[:MAX_HUB_NAME_CHARS]!r}")
    # A hub's credentials let it write to its own topic alone, so the topic says who sent this.
    per_hub = _PER_HUB_TOPIC.fullmatch(place.topic or "")
    if per_hub and per_hub["hub"] != hub:
        raise BadInput(f"`source` is {hub!r}, but the topic belongs to {per_hub['hub']!r}")
    extensions = {name: value for name, value in event.extensions.items() if name != RECORDING}
    extensions[ORIGIN] = encode(place).decode()
    if recording:
        extensions[RECORDING] = recording
    return replace(event, extensions=extensions).to_message(HUB_EVENTS, key=hub)


def admit_message(message: Message, place: Place, arrived_s: float) -> Message:
    """A record of a hub's topic as one for the fleet agent, or as its dead letter."""
    try:
        return within_limit(admit(read_event(message), place), place)
    except Exception as error:  # Whatever a hub sends, it must not stop the intake.
        return DeadLetter.of_message(reason_for(error), place, message).to_message(arrived_s)
