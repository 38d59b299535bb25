"""Posts findings or changes as CloudEvents over HTTP, one to a request."""

import re
import string
from collections.abc import Mapping, Sequence
from hashlib import sha256
from http import HTTPStatus
from typing import NamedTuple, NoReturn
from urllib.parse import quote

from msgspec.structs import replace
from yarl import URL

from fleetstream.sinks.credentials import Credentials
from fleetstream.sinks.endpoint import Endpoint
from fleetstream.sinks.feed import Feed, Job
from fleetstream.sinks.group import run_jobs
from fleetstream.sinks.local import EmbeddedFeed
from fleetstream.sinks.relay import relay
from fleetstream.sinks.routing import Route, routes
from fleetstream.sinks.settings import DestinationSettings, WebhookSettings, check_url
from fleetstream.sinks.signing import Signer
from streams.envelope import Event, Message, read_event
from streams.errors import BadInput, BadSetting
from streams.findings import Change, Finding
from streams.kafka.settings import KafkaSettings
from streams.records import Data, decode
from streams.topics import CHANGES, FINDINGS, NOTIFICATIONS

_SINK = "webhook"
_TOPICS = {topic.name: topic for topic in (FINDINGS, CHANGES)}
_ATTRIBUTE_NAME = re.compile(r"[a-z0-9]+")
# The HTTP binding percent-encodes spaces, quotes, percent signs and all but printable ASCII.
_PLAIN_IN_HEADERS = string.punctuation.replace('"', "").replace("%", "")
# Shorter parts of a URL are words such as `v1` or `hooks`, and hiding them garbles an answer.
_MIN_SECRET_CHARS = 8
_ID_HEADER = "webhook-id"


class _Request(NamedTuple):
    body: bytes
    headers: dict[str, str]


class _Silence(Data):
    silenced_until: str | None = None


async def run(kafka: KafkaSettings, settings: WebhookSettings) -> NoReturn:
    await run_jobs(kafka, jobs(settings))


def jobs(settings: WebhookSettings) -> list[Job]:
    own = DestinationSettings(url=settings.url) if settings.url else None
    return [_job(route, settings) for route in routes(_SINK, settings, own)]


def _job(route: Route, settings: WebhookSettings) -> Job:
    try:
        check_url(f"{route.key}.url", url := route.read_url())
    except ValueError as error:
        raise BadSetting(str(error)) from None
    endpoint = _SignedEndpoint(URL(url), settings)
    target = _Webhook(endpoint, settings, route)

    async def work(feed: Feed) -> None:
        # On Kafka, storing would need rights that this sink was released without.
        if isinstance(feed, EmbeddedFeed):
            await target.remember_in(feed)
        async with endpoint:
            await relay(target, feed)

    return Job(f"{_SINK}-{settings.topic}", route.name, [_TOPICS[settings.topic]], work)


class _SignedEndpoint(Endpoint):
    gone = (HTTPStatus.GONE,)

    def __init__(self, url: URL, settings: WebhookSettings) -> None:
        secrets = _secrets_in(url, settings.headers)
        super().__init__(url, settings, Credentials(_SINK, settings), secrets)
        self._own_headers = settings.headers
        self._signer = Signer(settings.signing_secret_file)

    def headers_for(self, body: bytes, headers: Mapping[str, str]) -> Mapping[str, str]:
        return {**self._own_headers, **headers, **self._signer.headers(headers[_ID_HEADER], body)}


class _Webhook:
    batch_records = 1

    def __init__(self, endpoint: Endpoint, settings: WebhookSettings, route: Route) -> None:
        self._endpoint = endpoint
        self._route = route
        self._request_of = _binary if settings.mode == "binary" else _structured
        self._firing: set[str] = set()
        self._unstored: dict[str, bytes | None] = {}
        self._memory: Feed | None = None

    async def remember_in(self, feed: Feed) -> None:
        self._memory = feed
        self._firing = {value.decode() for value in await feed.stored(NOTIFICATIONS)}

    def pack(self, message: Message) -> _Request | None:
        event = read_event(message)
        # Any JSON object will do.
        if until := decode(event.data, _Silence).silenced_until:
            event = replace(event, extensions=event.extensions | {"silenceduntil": until})
        for name in event.extensions:
            if not _ATTRIBUTE_NAME.fullmatch(name):
                raise BadInput(f"{name[:100]!r} cannot name a CloudEvent's attribute")
        if not self._is_wanted(message, event):
            return None
        body, headers = self._request_of(event)
        # The signature joins its parts with dots, so an id must have none.
        is_plain = event.id.isascii() and event.id.isalnum()
        message_id = event.id if is_plain else sha256(event.to_json()).hexdigest()
        return _Request(body, headers | {_ID_HEADER: message_id})

    def _is_wanted(self, message: Message, event: Event) -> bool:
        if self._route.takes_everything:
            return True
        if message.topic == CHANGES:
            return self._route.takes(decode(event.data, Change))
        finding = decode(event.data, Finding)
        # Whoever heard that it fires hears how it ends, though its severity or labels change.
        was_firing = (key := finding.fingerprint) in self._firing
        is_wanted = was_firing or self._route.takes(finding)
        if was_firing != (is_firing := is_wanted and not finding.is_gone):
            self._firing ^= {key}
            self._unstored[key] = key.encode() if is_firing else None
        return is_wanted

    async def send(self, parcels: Sequence[_Request | None]) -> None:
        for request in filter(None, parcels):
            await self._endpoint.deliver(*request)
        # Only now, or an ending that is read again after a crash would not be wanted.
        unstored, self._unstored = self._unstored, {}
        if self._memory and unstored:
            await self._memory.store(NOTIFICATIONS, unstored)


def _binary(event: Event) -> _Request:
    headers = {f"ce-{k}": quote(v, safe=_PLAIN_IN_HEADERS) for k, v in event.attributes().items()}
    return _Request(event.data, headers | {"Content-Type": "application/json"})


def _structured(event: Event) -> _Request:
    return _Request(event.to_json(), {"Content-Type": "application/cloudevents+json"})


def _secrets_in(url: URL, headers: Mapping[str, str]) -> list[str]:
    """Many webhooks carry their credential in the path, the query or a header."""
    parts = {*url.parts, *url.raw_parts, *url.query.values(), *url.raw_query_string.split("&")}
    parts |= {part for value in headers.values() for part in (value, *value.split())}
    return [part for part in parts if len(part) >= _MIN_SECRET_CHARS]
