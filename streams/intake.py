"""Hub intake: re-keys a hub's CloudEvent by its hub, leaving all but Secrets as it came."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from streams.confidential import blank, blank_start
from streams.dead_letters import MAX_ORIGINAL_BYTES, DeadLetter, Place, reason_for, within_limit
from streams.envelope import ORIGIN, RECORDING, Event, Message, read_event
from streams.errors import BadInput
from streams.fleet import NO_HUB
from streams.hub import CHUNK_END, CHUNKED_SIZE, KAFKA_TOPIC, POLICY_SPECS, SKIPPED_TYPES
from streams.limits import NO_TOPIC_LIMIT, SizeLimit
from streams.records import encode
from streams.topics import HUB_EVENTS, hub_status

MAX_HUB_NAME_CHARS = 253
# In place of a hub's name: the topic is shared, and each event's `source` names its hub.
ANY_HUB = "*"
_PER_HUB_TOPIC = re.compile(r"(?:gh-)?status\.(?P<hub>.+)")
_SECRET = b'"Secret"'
_SIGNS_OF_SECRETS = (POLICY_SPECS.encode(), b'"policy-templates"', _SECRET)


def admit(
    event: Event,
    place: Place,
    recording: str | None = None,
    hubs_by_topic: Mapping[str, str] | None = None,
) -> Message:
    """The event as a record for the fleet agent. Raises `BadInput` if it cannot be its hub's."""
    hub = _hub_of(event, place, hubs_by_topic or {})
    if not is_hub_name(hub):
        raise BadInput(f"`source` is not a hub's name: {hub[:MAX_HUB_NAME_CHARS]!r}")
    extensions = {name: value for name, value in event.extensions.items() if name != RECORDING}
    extensions[ORIGIN] = encode(place).decode()
    if recording:
        extensions[RECORDING] = recording
    admitted = replace(event, source=hub, data=_without_secrets(event), extensions=extensions)
    return admitted.to_message(HUB_EVENTS, key=hub)


def admit_message(
    message: Message,
    place: Place,
    arrived_s: float,
    hubs_by_topic: Mapping[str, str] | None = None,
    limit: SizeLimit = NO_TOPIC_LIMIT,
) -> Message:
    """A record of a hub's topic as one for the fleet agent, or as its dead letter."""
    try:
        return within_limit(admit(read_event(message), place, None, hubs_by_topic), place, limit)
    except Exception as error:  # Whatever a hub sends, it must not stop the intake.
        letter = letter_without_secrets(reason_for(error), place, message)
        return letter.to_message_within(limit, arrived_s)


def is_hub_name(name: str) -> bool:
    return 0 < len(name) <= MAX_HUB_NAME_CHARS and name.isprintable() and name != NO_HUB


def letter_without_secrets(reason: str, place: Place, refused: Message | bytes) -> DeadLetter:
    """One that lost any is marked as truncated, so a redrive takes the record from its topic."""
    if isinstance(refused, Message):
        value = refused.value or b""
        kept = _fit_to_keep(value, dict(refused.headers))
        letter = DeadLetter.of_message(reason, place, replace(refused, value=kept))
    else:
        value, kept = refused, _fit_to_keep(refused, {})
        letter = DeadLetter.of(reason, place, kept)
    letter.truncated |= kept != value
    return letter


def _fit_to_keep(value: bytes, headers: Mapping[str, bytes | None]) -> bytes:
    texts = filter(None, (value, *headers.values()))
    if not any(sign in text for text in texts for sign in _SIGNS_OF_SECRETS):
        return value
    is_piece = any(name.endswith(CHUNK_END) for name in headers)
    return b"" if is_piece else blank(value[:MAX_ORIGINAL_BYTES])


def _hub_of(event: Event, place: Place, hubs_by_topic: Mapping[str, str]) -> str:
    # A recorded event may name the topic that it was read from. If not, it was its hub's own.
    topic = place.topic or event.extensions.get(KAFKA_TOPIC) or hub_status(event.source).name
    if hub := hubs_by_topic.get(topic):
        return event.source if hub == ANY_HUB else hub
    # A hub's credentials let it write to its own topic alone, so the topic says who sent this.
    per_hub = _PER_HUB_TOPIC.fullmatch(place.topic or "")
    if per_hub and per_hub["hub"] != event.source:
        raise BadInput(
            f"`source` is {event.source[:MAX_HUB_NAME_CHARS]!r}, but the topic belongs to "
            f"{per_hub['hub']!r}. If that is its own agent, such as a standalone one, name the "
            f"hub of {topic} in `worker.hubsByTopic`"
        )
    return event.source


def _without_secrets(event: Event) -> bytes:
    """Policies embed them, and a cluster's migration carries them from hub to hub."""
    data, end = event.data, event.extensions.get(CHUNK_END)
    if event.type == POLICY_SPECS and end not in (None, str(len(data))):
        data = blank_start(data, is_last=end == event.extensions.get(CHUNKED_SIZE))
    if event.type == POLICY_SPECS or (event.type in SKIPPED_TYPES and _SECRET in data):
        data = blank(data, keep_length=end is not None)
    return data
