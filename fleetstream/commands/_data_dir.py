"""The flag of the commands that can keep their state without Kafka."""

from pathlib import Path

import click

from fleetstream.cli.flags import F, option


def data_dir_flag(function: F) -> F:
    text = "Keep state and history in this directory, which is created if need be."
    return option("--data-dir", metavar="DIR", callback=_directory, help=text)(function)


def is_on_command_line(name: str) -> bool:
    source = click.get_current_context().get_parameter_source(name)
    return source == click.core.ParameterSource.COMMANDLINE


def _directory(_: click.Context, __: click.Parameter, value: str | None) -> Path | None:
    if value == "":
        raise click.BadParameter("it is empty")
    return None if value is None else Path(value)
