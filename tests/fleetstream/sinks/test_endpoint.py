import base64
import ssl
import subprocess
import time

import pytest
from yarl import URL

from devenv.processes import program
from fleetstream.sinks.credentials import Credentials
from fleetstream.sinks.endpoint import Away, Endpoint, Refused, retry_after_s
from fleetstream.sinks.settings import TargetSettings
from tests.support.sinks import Receiver, Reply
from tests.support.timeline import START_S


def endpoint(url, **fields):
    settings = TargetSettings(**fields)
    return Endpoint(URL(url), settings, Credentials("webhook", settings))


async def post(url, **fields):
    async with endpoint(url, **fields) as target:
        await target.post(b"{}", {})


@pytest.mark.parametrize("status", [400, 409, 413, 422, 431])
async def test_an_answer_that_blames_the_data_is_a_refusal(receiver, status):
    receiver.answer = lambda request: Reply(status, "bad\n\x1bdata" + "!" * 100_000 + "why")

    with pytest.raises(Refused, match=f"answered {status} bad data[!.]{{,600}}why$"):
        await post(receiver.url)


@pytest.mark.parametrize(
    "reply",
    [
        *map(Reply, (401, 403, 404, 405, 408, 410, 415, 429, 500, 502, 503)),
        Reply(400, "Client sent an HTTP request to an HTTPS server."),
        Reply(400, "The plain HTTP request was sent to HTTPS port"),
    ],
    ids=lambda reply: str(reply.status),
)
async def test_any_other_failure_can_be_mended(receiver, reply):
    receiver.answer = lambda request: reply

    with pytest.raises(Away, match=f"answered {reply.status}"):
        await post(receiver.url)


async def test_a_redirect_is_not_followed(receiver):
    with Receiver() as elsewhere:
        receiver.answer = lambda request: Reply(307, headers={"Location": elsewhere.url})

        with pytest.raises(Away, match="answered 307"):
            await post(receiver.url)
        assert elsewhere.requests == []


async def test_a_silent_target_is_given_up_on(receiver):
    receiver.answer = lambda request: time.sleep(0.5) or Reply()

    with pytest.raises(Away, match="no answer in time"):
        await post(receiver.url, timeout_seconds=0.05)


async def test_the_next_try_waits_as_long_as_it_was_asked_to(receiver):
    replies = [Reply(), Reply(429, headers={"Retry-After": "1"})]
    receiver.answer = lambda request: replies.pop()

    async with endpoint(receiver.url) as target:
        await target.deliver(b"{}", {})

    refused, accepted = receiver.requests
    assert accepted.time_s - refused.time_s >= 1


@pytest.mark.parametrize(
    ("header", "wait_s"),
    [
        ("120", 120),
        ("Thu, 01 Jan 2026 00:00:30 GMT", 30),
        ("Wed, 31 Dec 2025 00:00:00 GMT", 0),
        ("999999", 3600),
        ("soon", 0),
        ("²", 0),
        (None, 0),
    ],
)
def test_retry_after_is_seconds_or_a_date(header, wait_s):
    assert retry_after_s(header, START_S) == wait_s


async def test_an_echoed_password_is_hidden_in_both_its_forms(receiver, monkeypatch):
    def echo(request):
        login = request.headers["Authorization"]
        return Reply(400, f"{login} is {base64.b64decode(login.split()[1]).decode()}")

    receiver.answer = echo
    monkeypatch.setenv("FLEETSTREAM_WEBHOOK_PASSWORD", "s3crét")

    with pytest.raises(Refused, match=r"400 Basic \*\*\* is ops:\*\*\*$"):
        await post(receiver.url, username="ops")


async def test_a_private_authority_is_trusted_only_when_named(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    _sign_own_certificate(cert, key)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cert, key)
    server = Receiver()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = server.url.replace("http:", "https:")

    with server:
        with pytest.raises(Away, match="certificate verify failed"):
            await post(url)
        await post(url, ca_file=str(cert))

    assert len(server.accepted) == 1


def _sign_own_certificate(cert, key):
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
    openssl = program("openssl", "apt-get install openssl")
    subprocess.run([openssl, *request.split(), *files], check=True, capture_output=True)
