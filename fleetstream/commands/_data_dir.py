"""The flag of the commands that can keep their state without Kafka."""

import logging
from pathlib import Path

import click

from fleetstream.cli.flags import F, option
from fleetstream.datadir.directory import is_foreign

log = logging.getLogger(__name__)


def data_dir_flag(function: F) -> F:
    text = "Keep state and history in this directory, which is created if need be."
    return option("--data-dir", metavar="DIR", callback=_directory, help=text)(function)


def unless_a_workers(data_dir: Path | None) -> Path | None:
    """The flag's variable is also a worker's, and may be set for one."""
    if data_dir and not is_on_command_line("data_dir") and is_foreign(data_dir):
        log.warning(
            "Keeping nothing: FLEETSTREAM_DATA_DIR names %s, which has other files", data_dir
        )
        return None
    return data_dir


def is_on_command_line(name: str) -> bool:
    source = click.get_current_context().get_parameter_source(name)
    return source == click.core.ParameterSource.COMMANDLINE


def _directory(_: click.Context, __: click.Parameter, value: str | None) -> Path | None:
    if value == "":
        raise click.BadParameter("it is empty")
    return None if value is None else Path(value)
