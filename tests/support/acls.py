"""A broker with a user for each part, who has the ACLs that docs/deploy.md lists."""

import re

from aiokafka.protocol.admin import CreateAclsRequest

from devenv.kafka import Kafka
from devenv.processes import ROOT
from streams.kafka import clients

SINKS = ("influxdb", "prometheus", "alertmanager", "webhook", "notify", "sql")
USERS = ("worker", "watcher", "kubelet", "hub", *SINKS)
# Kafka's own numbers.
RESOURCES = {"Topic": 2, "Group": 3, "Transactional id": 5}
OPERATIONS = {"Read": 3, "Write": 4, "Create": 5, "DescribeConfigs": 10}
LITERAL, PREFIXED, ALLOW = 3, 4, 3


def _documented_acls():
    section = (ROOT / "docs/deploy.md").read_text().partition("## Kafka ACLs")[2]
    row = rf"^\| (.+) \| ({'|'.join(RESOURCES)}) \| (.+) \| (.+) \|$"
    for parts, resource, names, operations in re.findall(row, section, re.MULTILINE):
        for user in (user for user in USERS if user in parts.lower() or parts == "Every part"):
            for name in re.findall(r"`(.+?)`", names):
                place = (name.removesuffix("*"), PREFIXED if name.endswith("*") else LITERAL)
                for operation in operations.split(", "):
                    grant = (f"User:{user}", "*", OPERATIONS[operation], ALLOW)
                    yield CreateAclsRequest(RESOURCES[resource], *place, *grant)


async def grant_acls(kafka):
    async with clients.admin(kafka) as admin:
        for request in _documented_acls():
            assert (await admin._send_request(request)).creation_responses[0][0] == 0


def start_broker(directory, address):
    """The parts log in at `address`. Its usual listener is the administrator's."""
    users = " ".join(f'user_{user}="{user}-password"' for user in USERS)
    login = f"org.apache.kafka.common.security.plain.PlainLoginModule required {users};"
    protocols = "PARTS:SASL_PLAINTEXT,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT"
    properties = {
        "listeners": f"PARTS://{address}",
        "listener.security.protocol.map": protocols,
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.parts.plain.sasl.jaas.config": login,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
    }
    return Kafka(directory, properties)
