"""Loads the modules that the `plugins` setting names, and refuses any that could not run."""

import inspect
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from agents.progress import PROGRESS
from fleetstream.config import Config
from fleetstream.views.api import QUERIES
from fleetstream.views.query import Query
from streams.errors import BadSetting
from streams.reasons import CHANGE_REASONS, NEVER_REPORTED, Reason
from streams.topics import ALL_OUTPUTS, INPUTS, NAME, Topic, changelog
from tables.clocks import CLOCKS, WAIT
from tables.finding_store import FINDING_COUNTS, FINDINGS, HEADLINES
from tables.retries import DELAYS
from tables.rules import Rules
from tables.shelf import Shelf
from tables.step import ALARMS

_US = "Fleetstream"
_ROUTE = re.compile(r"/api(/[A-Za-z0-9._-]+)+")
_RUNTIME_SHELVES = (ALARMS, CLOCKS, DELAYS, FINDING_COUNTS, FINDINGS, HEADLINES, PROGRESS, WAIT)


class _Names:
    """Who has taken each name."""

    def __init__(self) -> None:
        self._owners: dict[tuple[str, str], str] = {}

    def take(self, owner: str, what: str, *names: str) -> None:
        for name in names:
            if other := self._owners.get((what, name)):
                raise BadSetting(f"{owner}: the {what} name {name!r} is taken by {other}")
            self._owners[what, name] = owner

    def take_those_of(self, owner: str, rules: Rules) -> None:
        self.take(owner, "agent", rules.name)
        self.take(owner, "topic", changelog(rules.name).name)
        # Two of our agents raise this one.
        own = (r.name for r in rules.reasons if not (owner == _US and r is NEVER_REPORTED))
        self.take(owner, "reason", *own)


def agents(config: Config, beside: Sequence[Rules]) -> list[Rules]:
    names = _Names()
    names.take(_US, "topic", *(topic.name for topic in (*INPUTS, *ALL_OUTPUTS)))
    names.take(_US, "reason", *CHANGE_REASONS)
    for rules in beside:
        names.take_those_of(_US, rules)
    added: list[Rules] = []
    for owner, module in _modules(config):
        own = _call(owner, module, "agents", config)
        for rules in own:
            _check_agent(owner, rules)
            names.take_those_of(owner, rules)
        topics = {topic for rules in own for topic in rules.outputs}.difference(ALL_OUTPUTS)
        names.take(owner, "topic", *sorted(topic.name for topic in topics))
        added += own
    return added


def routes(config: Config) -> list[type[Query]]:
    # It loads Faust, which a plain replay does without.
    from fleetstream.views.openapi import OpenApi

    names = _Names()
    names.take(_US, "route", OpenApi.path, *(query.path for query in QUERIES))
    added = []
    for owner, module in _modules(config):
        for query in _call(owner, module, "routes", config) if hasattr(module, "routes") else ():
            if not (inspect.isclass(query) and issubclass(query, Query)):
                raise BadSetting(f"{owner}: `routes` must return subclasses of Query: {query!r}")
            if not _ROUTE.fullmatch(getattr(query, "path", "")):
                raise BadSetting(f"{owner}: {query.__name__} needs a plain `path` under /api/")
            names.take(owner, "route", query.path)
            added.append(query)
    return added


def _modules(config: Config) -> Iterator[tuple[str, ModuleType]]:
    # As `faust -A` does, but last, so that no file there can stand in for a library.
    if config.plugins and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    for name in config.plugins:
        try:
            module = import_module(name)
        except Exception as error:
            is_missing = isinstance(error, ModuleNotFoundError) and error.name in name.split(".")
            hint = "; install it, or put it in the working directory or on PYTHONPATH"
            problem = f"cannot be imported: {_described(error)}{hint if is_missing else ''}"
            raise BadSetting(f"plugin {name} {problem}") from error
        yield f"plugin {name}", module


def _call(owner: str, module: ModuleType, function: str, config: Config) -> list[Any]:
    if not callable(getattr(module, function, None)):
        raise BadSetting(f"{owner} has no function `{function}(config)`")
    try:
        return list(getattr(module, function)(config))
    except Exception as error:
        raise BadSetting(f"{owner}: `{function}(config)` failed: {_described(error)}") from error


def _check_agent(owner: str, rules: Any) -> None:
    if not isinstance(rules, Rules):
        raise BadSetting(f"{owner}: `agents` must return instances of Rules: {rules!r}")
    who = f"{owner}: {type(rules).__name__}"
    if not _is_name(getattr(rules, "name", None)):
        raise BadSetting(f"{who} needs a `name` of letters, digits, dots, dashes and underscores")
    if getattr(rules, "topic", None) not in INPUTS:
        raise BadSetting(
            f"{who} must read one of our input topics ({', '.join(t.name for t in INPUTS)}); "
            "read an output topic from a program of your own"
        )
    if not all(isinstance(topic, Topic) and _is_name(topic.name) for topic in rules.outputs):
        raise BadSetting(f"{who}: each of its `outputs` must be a Topic with a name for Kafka")
    if not all(isinstance(reason, Reason) and _is_name(reason.name) for reason in rules.reasons):
        raise BadSetting(f"{who}: each of its `reasons` must be a Reason with a `name`")
    reserved = {shelf.name: shelf for shelf in _RUNTIME_SHELVES}
    for shelf in (*vars(type(rules)).values(), *vars(sys.modules[rules.__module__]).values()):
        if isinstance(shelf, Shelf) and reserved.get(shelf.name, shelf) is not shelf:
            raise BadSetting(f"{who}: the shelf name {shelf.name!r} is taken by {_US}")


def _is_name(name: object) -> bool:
    return isinstance(name, str) and NAME.fullmatch(name) is not None


def _described(error: Exception) -> str:
    """With its place in the plugin, since a command prints no traceback for a bad setting."""
    frames = inspect.getinnerframes(error.__traceback__, 0) if error.__traceback__ else []
    own = [each for each in frames[1:] if "importlib" not in each.filename]
    place = f" ({own[0].filename}, line {own[0].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"
