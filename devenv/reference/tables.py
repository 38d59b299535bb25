"""The Markdown tables that stand between `<!-- generated: NAME -->` and `<!-- end -->`."""

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise

import click
import msgspec

from devenv.processes import ROOT
from fleetstream import topology
from fleetstream.cli import fleetstream
from fleetstream.config import Config
from fleetstream.sinks.prometheus_names import GAUGES
from streams.reasons import FINDING_REASONS, FLEET_REASONS, Reason
from streams.selection import ResourceSettings
from streams.settings import Settings
from streams.topics import ALL_OUTPUTS, DEAD_LETTERS, HUB_EVENTS, INPUTS, KUBELET, OBJECTS
from tables.usage.catalogue import CATALOGUE, WINDOW_CATALOGUE

PACKAGES = ("agents", "fleetstream", "producers", "streams", "tables")
_SENDERS = (
    ("poller[kubelet poller]", KUBELET),
    ("watcher", OBJECTS),
    ("hub[hub agents] --> status([gh-status.HUB]) --> intake", HUB_EVENTS),
)


def leaf_commands(
    group: click.Group = fleetstream, prefix: str = ""
) -> Iterator[tuple[str, click.Command]]:
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from leaf_commands(command, f"{name} ")
        elif command:
            yield prefix + name, command


def _table(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    header = list(columns)
    lines = [header, ["---"] * len(header), *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in escaped)


def _metrics() -> str:
    rows = (
        (f"`{m.name}`", ", ".join(f"`{name}`" for name in m.dimensions), m.unit, m.description)
        for m in (*CATALOGUE, *WINDOW_CATALOGUE)
    )
    return _table(("Metric", "Dimensions", "Unit", "Meaning"), rows)


def _gauges() -> str:
    rows = (
        (f"`{gauge.name}`", ", ".join(f"`{name}`" for name in gauge.labels), gauge.help)
        for gauge in GAUGES.values()
    )
    return _table(("Metric", "Further labels", "Meaning"), rows)


def _findings(reasons: dict[str, Reason]) -> str:
    rows = ((f"`{name}`", reason.severity, reason.when) for name, reason in reasons.items())
    return _table(("Reason", "Severity", "When"), rows)


def _commands() -> str:
    def own_flags(command: click.Command) -> str:
        flags = (param.opts[0] for param in command.params if isinstance(param, click.Option))
        return " ".join(f"`{flag}`" for flag in flags if flag not in ("--config", "--log-level"))

    rows = (
        (f"`{name}`", command.get_short_help_str(200), own_flags(command))
        for name, command in leaf_commands()
    )
    return _table(("Command", "Does", "Flags"), rows)


def _settings() -> str:
    sections: dict[str, list[tuple[str, str, str]]] = {}
    for key, default, meaning in _keys(Config(), ""):
        section = key.partition(".")[0] if "." in key else "Top level"
        sections.setdefault(section, []).append((f"`{key}`", default, meaning))
    columns = ("Key", "Default", "Meaning")
    return "\n".join(f"### {name}\n\n{_table(columns, rows)}" for name, rows in sections.items())


def _keys(settings: Settings, prefix: str) -> Iterator[tuple[str, str, str]]:
    meanings = _field_strings(type(settings))
    for field in msgspec.structs.fields(settings):
        key, value = prefix + field.encode_name, getattr(settings, field.name)
        if key == "resources":
            yield from _keys(ResourceSettings(), "resources.KIND.")
        elif isinstance(value, Settings):
            yield from _keys(value, f"{key}.")
        else:
            shown = msgspec.json.encode(value).decode().strip('"').replace("\\\\", "\\")
            yield key, "" if shown in ("null", "[]", "{}") else f"`{shown}`", meanings[field.name]


def _field_strings(settings_type: type[Settings]) -> dict[str, str]:
    found = {}
    for owner in settings_type.__mro__[: settings_type.__mro__.index(Settings)]:
        [definition] = ast.parse(inspect.getsource(owner)).body
        for field, text in pairwise(ast.iter_child_nodes(definition)):
            match field, text:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(meaning))):
                    found[name] = " ".join(meaning.split())
    return found


def _public_names() -> str:
    rows = []
    for file in sorted(file for package in PACKAGES for file in (ROOT / package).rglob("*.py")):
        for node in ast.parse(file.read_text()).body:
            match node:
                case ast.Assign(targets=[ast.Name("__all__")], value=names):
                    module = ".".join(file.relative_to(ROOT).with_suffix("").parts)
                    listed = ", ".join(f"`{name}`" for name in ast.literal_eval(names))
                    rows.append((f"`{module}`", listed))
    return _table(("Module", "Names"), rows)


def _topology() -> str:
    lines = [f"{sender} --> {topic.name}-topic" for sender, topic in _SENDERS]
    for rules in topology.agents(Config()):
        lines.append(f"{rules.topic.name}-topic --> {rules.name}[[{rules.name}]]")
        lines += [f"{rules.name} --> {topic.name}-topic" for topic in rules.outputs]
    topics = [topic for topic in (*INPUTS, *ALL_OUTPUTS) if topic != DEAD_LETTERS]
    lines += [f"{topic.name}-topic([{topic.name}])" for topic in topics]
    return "```mermaid\nflowchart LR\n" + "".join(f"  {line}\n" for line in lines) + "```\n"


TABLES: dict[str, Callable[[], str]] = {
    "commands": _commands,
    "findings": partial(_findings, FINDING_REASONS),
    "fleet-findings": partial(_findings, FLEET_REASONS),
    "metrics": _metrics,
    "prometheus-metrics": _gauges,
    "public-names": _public_names,
    "settings": _settings,
    "topology": _topology,
}
