"""Posts findings or changes as CloudEvents over HTTP, one to a request."""

import re
import string
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, NoReturn
from urllib.parse import quote

from yarl import URL

from fleetstream.sinks.credentials import Credentials
from fleetstream.sinks.endpoint import Endpoint
from fleetstream.sinks.group import work_in_group
from fleetstream.sinks.relay import relay
from fleetstream.sinks.settings import WebhookSettings
from streams.envelope import Event, Message, read_event
from streams.errors import BadInput, BadSetting
from streams.kafka.settings import KafkaSettings
from streams.records import Data, decode
from streams.topics import CHANGES, FINDINGS

_SINK = "webhook"
_TOPICS = {topic.name: topic for topic in (FINDINGS, CHANGES)}
_ATTRIBUTE_NAME = re.compile(r"[a-z0-9]+")
# The HTTP binding percent-encodes spaces, quotes, percent signs and all but printable ASCII.
_PLAIN_IN_HEADERS = string.punctuation.replace('"', "").replace("%", "")
# Shorter parts of a URL are words such as `v1` or `hooks`, and hiding them garbles an answer.
_MIN_SECRET_CHARS = 8


class _Request(NamedTuple):
    body: bytes
    headers: dict[str, str]


async def run(kafka: KafkaSettings, settings: WebhookSettings) -> NoReturn:
    if settings.url is None:
        raise BadSetting("no webhook is named: give --url URL")
    url = URL(settings.url)
    async with Endpoint(url, settings, Credentials(_SINK, settings), _secrets_in(url)) as endpoint:
        work = partial(relay, _Webhook(endpoint, settings))
        sink = f"{_SINK}-{settings.topic}"
        await work_in_group(kafka, sink, settings.name, [_TOPICS[settings.topic]], work)


class _Webhook:
    batch_records = 1

    def __init__(self, endpoint: Endpoint, settings: WebhookSettings) -> None:
        self._endpoint = endpoint
        self._request_of = _binary if settings.mode == "binary" else _structured

    def pack(self, message: Message) -> _Request:
        event = read_event(message)
        decode(event.data, Data)  # Any JSON object will do.
        for name in event.extensions:
            if not _ATTRIBUTE_NAME.fullmatch(name):
                raise BadInput(f"{name[:100]!r} cannot name a CloudEvent's attribute")
        return self._request_of(event)

    async def send(self, parcels: Sequence[_Request]) -> None:
        for request in parcels:
            await self._endpoint.deliver(*request)


def _binary(event: Event) -> _Request:
    headers = {f"ce-{k}": quote(v, safe=_PLAIN_IN_HEADERS) for k, v in event.attributes().items()}
    return _Request(event.data, headers | {"Content-Type": "application/json"})


def _structured(event: Event) -> _Request:
    return _Request(event.to_json(), {"Content-Type": "application/cloudevents+json"})


def _secrets_in(url: URL) -> list[str]:
    """Many webhooks carry their credential in the path or the query."""
    parts = {*url.parts, *url.raw_parts, *url.query.values(), *url.raw_query_string.split("&")}
    return [part for part in parts if len(part) >= _MIN_SECRET_CHARS]
