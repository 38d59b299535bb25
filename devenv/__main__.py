"""`python -m devenv install|up|down`"""

import sys

import click

from devenv import kafka, kubernetes, stack
from devenv.processes import NotInstalled


@click.group()
def devenv() -> None:
    """Real servers on loopback."""


@devenv.command()
def install() -> None:
    """Fetch the servers that need no root into .cache."""
    for server in (kafka, kubernetes):
        try:
            server.install()
        except NotInstalled as missing:
            click.echo(f"Its tests will be skipped: {missing}", err=True)


@devenv.command()
def up() -> None:
    """Start Kafka and two workers, and publish the example."""
    try:
        click.echo(stack.up())
    except NotInstalled as missing:
        sys.exit(str(missing))


@devenv.command()
def down() -> None:
    """Stop them, and delete their data."""
    stack.down()


devenv()
