"""TLS, mutual TLS and SASL against a real broker, for every kind of client."""

import os
import time

import pytest
import trustme
from cryptography.hazmat.primitives import serialization as pem
from msgspec.structs import replace

from devenv.kafka import Kafka
from devenv.processes import free_port
from streams.envelope import Event
from streams.errors import BadSetting, Unavailable
from streams.kafka.admin import ensure_topics
from streams.kafka.settings import KafkaSettings, SaslSettings, TlsSettings
from streams.topics import HUBS, METRICS, hub_status
from tests.support.topics import publish, read, read_until

PASSWORD = "correct-horse"
HEARTBEAT = "io.open-cluster-management.operator.multiclusterglobalhubs.managedhub.heartbeat"
PLAIN_LOGIN = (
    f'org.apache.kafka.common.security.plain.PlainLoginModule required user_sre="{PASSWORD}";'
)
SCRAM_LOGIN = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
SCRAM = ("SCRAM-SHA-256", "SCRAM-SHA-512")


@pytest.fixture(scope="module")
def doors(tmp_path_factory):
    """Settings for each secured listener of one broker."""
    directory = tmp_path_factory.mktemp("secured")
    authority = trustme.CA()
    files = {name: str(directory / name) for name in ("ca", "broker", "cert", "key", "password")}
    authority.cert_pem.write_to_path(files["ca"])
    client, broker = authority.issue_cert("client.example"), authority.issue_cert("127.0.0.1")
    client.cert_chain_pems[0].write_to_path(files["cert"])
    client.private_key_pem.write_to_path(files["key"])
    (directory / "broker").write_bytes(_pkcs8(broker) + broker.cert_chain_pems[0].bytes())
    (directory / "password").write_text(PASSWORD + "\n")
    protocols = {"TLS": "SSL", "MTLS": "SSL", "LOGIN": "SASL_SSL", "BARE": "SASL_PLAINTEXT"}
    addresses = {name: f"127.0.0.1:{free_port()}" for name in protocols}
    protocols |= {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT"}
    properties = {
        "listeners": ",".join(f"{name}://{address}" for name, address in addresses.items()),
        "listener.security.protocol.map": ",".join(f"{k}:{v}" for k, v in protocols.items()),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": files["broker"],
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": files["ca"],
        "listener.name.mtls.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": ",".join(("PLAIN", *SCRAM)),
    }
    for listener in ("login", "bare"):
        for mechanism in ("PLAIN", *SCRAM):
            login = PLAIN_LOGIN if mechanism == "PLAIN" else SCRAM_LOGIN
            properties[f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config"] = login
    users = [f"--add-scram={mechanism}=[name=sre,password={PASSWORD}]" for mechanism in SCRAM]
    running = Kafka(directory, properties, format_options=users)

    tls = TlsSettings(ca_file=files["ca"])

    def door(listener, tls=tls, mechanism=None):
        sasl = SaslSettings(mechanism, "sre", files["password"]) if mechanism else SaslSettings()
        return KafkaSettings(addresses[listener], partitions=1, tls=tls, sasl=sasl)

    yield {
        "tls": door("TLS"),
        "mutual": door("MTLS", replace(tls, cert_file=files["cert"], key_file=files["key"])),
        "plain": door("LOGIN", mechanism="PLAIN"),
        "scram-256": door("BARE", TlsSettings(), SCRAM[0]),
        "scram-512": door("LOGIN", mechanism=SCRAM[1]),
    }
    running.process.kill()


def _pkcs8(certificate):
    key = pem.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    return key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())


def heartbeat(hub):
    event = Event(type=HEARTBEAT, source=hub, id="1", time_s=time.time(), data=b"[]")
    return event.to_message(hub_status(hub), HEARTBEAT)


@pytest.mark.parametrize("name", ["tls", "plain", "scram-256"])
async def test_admin_producer_and_consumer_get_in(doors, name):
    await publish(doors[name], [heartbeat(name)])
    assert len(await read(doors[name], hub_status(name))) == 1


@pytest.mark.parametrize("name", ["mutual", "scram-512"])
async def test_a_worker_with_its_intake_and_recovery_gets_in_and_logs_no_password(
    doors, commands, name
):
    kafka = replace(doors[name], prefix=name)
    await publish(kafka, [heartbeat(name)])
    worker = commands.worker(kafka, env=os.environ | {"FLEETSTREAM_LOG_LEVEL": "debug"}).ready()
    assert (await read_until(kafka, HUBS, len)).on(HUBS)[0]["hub"] == name
    assert PASSWORD not in worker.log.read_text()


async def test_the_password_can_come_from_the_environment_and_a_wrong_one_is_refused(
    doors, monkeypatch
):
    kafka = replace(doors["plain"], sasl=SaslSettings("PLAIN", "sre"))
    with pytest.raises(BadSetting, match="FLEETSTREAM_KAFKA_PASSWORD"):
        await ensure_topics(kafka, [METRICS])
    monkeypatch.setenv("FLEETSTREAM_KAFKA_PASSWORD", "wrong-horse")
    with pytest.raises(Unavailable, match="SASL") as raised:
        await ensure_topics(kafka, [METRICS])
    assert "wrong-horse" not in str(raised.value)
    monkeypatch.setenv("FLEETSTREAM_KAFKA_PASSWORD", PASSWORD)
    assert await ensure_topics(kafka, [METRICS]) == {METRICS: 1}


async def test_an_unknown_authority_and_a_missing_certificate_are_refused(doors):
    for kafka in (
        replace(doors["tls"], tls=TlsSettings(enabled=True)),
        replace(doors["mutual"], tls=doors["tls"].tls),
    ):
        with pytest.raises(Unavailable, match="TLS"):
            await ensure_topics(kafka, [METRICS])
