"""What all commands share: `--config`, a variable for every flag, logging and signals."""

import asyncio
import gc
import logging
import signal
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, TypeVar

import click
import uvloop

from fleetstream.config import Config, load_config

F = TypeVar("F", bound=Callable[..., Any])
_OVERRIDES = "fleetstream.overrides"
# A batch makes tens of thousands of short-lived objects. At Python's default of 700, the collector
# would walk each of them several times, and promote them into full collections.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
# They report every retry and rebalance step; what matters among those, we report ourselves.
_LIBRARY_LEVELS = {"aiokafka": logging.CRITICAL, "faust": logging.ERROR, "mode": logging.ERROR}


def option(flag: str, *names: str, **attributes: Any) -> Callable[[F], F]:
    """A flag passed to the command. `--data-dir` can also be set as `FLEETSTREAM_DATA_DIR`."""
    variable = "FLEETSTREAM_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, show_envvar=True, **attributes)


def setting(flag: str, path: str, **attributes: Any) -> Callable[[F], F]:
    """A flag that overrides `path` of the configuration, such as `kafka.servers`."""

    def remember(context: click.Context, _: click.Parameter, value: Any) -> None:
        if value is not None:
            context.meta.setdefault(_OVERRIDES, {})[path] = value

    return option(flag, default=None, expose_value=False, callback=remember, **attributes)


def kafka_flags(function: F) -> F:
    prefix = setting("--prefix", "kafka.prefix", help="Begins topic names [fleetstream].")
    servers = setting("--kafka", "kafka.servers", metavar="HOST:PORT", help="Kafka's brokers.")
    return servers(prefix(function))


def web_flags(function: F) -> F:
    port = setting("--port", "web.port", type=int, help="The web server's port [6066].")
    bind = setting("--bind", "web.bind", metavar="ADDRESS", help="Where it listens [127.0.0.1].")
    return port(bind(function))


def cluster_flag(function: F) -> F:
    text = "The cluster's name in the results [default]."
    return setting("--cluster", "cluster", metavar="NAME", help=text)(function)


def config_of(context: click.Context) -> Config:
    return load_config(context.params["config"], context.meta.get(_OVERRIDES, {}))


def command(function: Callable[..., Any]) -> click.Command:
    """Makes a command of `function(config, **flags)`, which may return an exit status.

    A coroutine is cancelled by SIGINT and SIGTERM, and the command then exits with 0.
    """

    @wraps(function)
    def run(config: str | None, log_level: str, **flags: Any) -> Any:
        _log_to_stderr(log_level)
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        result = function(config_of(click.get_current_context()), **flags)
        return run_until_signal(result) if asyncio.iscoroutine(result) else result

    made = click.command()(run)
    option("--config", metavar="FILE", help="A YAML configuration; flags override it.")(made)
    levels = click.Choice(["debug", "info", "warning", "error"], case_sensitive=False)
    option("--log-level", type=levels, default="info", help="How much to log [info].")(made)
    return made


def is_given(path: str) -> bool:
    """Whether a flag or its variable, rather than the file, made this setting."""
    return path in click.get_current_context().meta.get(_OVERRIDES, {})


def run_until_signal(work: Coroutine[Any, Any, Any]) -> Any:
    return uvloop.run(_until_signal(work))


async def _until_signal(work: Coroutine[Any, Any, Any]) -> Any:
    task = asyncio.create_task(work)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    await asyncio.wait([task])
    return 0 if task.cancelled() else task.result()


def _log_to_stderr(level: str) -> None:
    logging.basicConfig(level=level.upper(), format="%(asctime)s %(levelname)s %(message)s")
    for name, quiet in _LIBRARY_LEVELS.items():
        # Never DEBUG, at which they would log whole records and SASL's exchange.
        logging.getLogger(name).setLevel(logging.INFO if level == "debug" else quiet)
