"""What the figures are held to."""

from collections.abc import Iterator
from typing import NamedTuple

from bench.rig import Figures
from devenv.releases import RELEASE

_SUMMARIES, _BYTES = "summaries a CPU-second", "Kafka bytes a pod sample"
_RATE = f"usage: {_SUMMARIES}"
_UPDATES = "findings: updates a CPU-second"


class Target(NamedTuple):
    """A figure, or its ratio to another, that must be at least or at most something."""

    figure: str
    at_least: float = 0
    at_most: float = float("inf")
    over: str | None = None


TARGETS = (
    Target(_RATE, at_least=500),
    Target("usage: peak MiB", at_most=1024),
    *(
        Target(f"{publish}: {_SUMMARIES}", over=f"{RELEASE}: {_SUMMARIES}", at_least=2.5)
        for publish in ("polls", "totals")
    ),
    Target(f"polls: {_SUMMARIES}", over=f"quix: {_SUMMARIES}", at_least=1.2),
    Target(f"totals: {_BYTES}", over=f"{RELEASE}: {_BYTES}", at_most=0.5),
    Target("real time: most seconds behind", at_most=10),
    Target("an hour of history: peak MiB", at_most=1024),
    Target("an hour of history: p99 ms of the slowest route", at_most=250),
    Target("its recovery: seconds", at_most=30),
    Target("50,000 findings: p99 ms of the slowest route", at_most=250),
    Target(_RATE, over="usage on bare: summaries a CPU-second", at_least=0.6),
    Target("compliance: CPU-seconds to flip", at_most=2),
    Target("compliance: CPU-seconds with events", at_most=15),
    Target(_UPDATES, at_least=3000),
    Target(
        "findings beside it: updates a CPU-second",
        over=f"findings at {RELEASE}: updates a CPU-second",
        at_least=0.9,
    ),
    Target("sql sink: seconds to flip", at_most=30),
    Target("sql sink: seconds with events", at_most=30),
    Target("history: p99 ms for a pair", at_most=250),
    Target("history: p99 ms for a cluster", at_most=250),
    Target("history: ms for the slowest month's report", at_most=5000),
    Target("informer: updates a CPU-second", at_least=10_000),
    Target("write to finding: p99 ms", at_most=1000),
    Target("API: p99 ms of the slowest route", at_most=250),
    Target("recovery: seconds", at_most=30),
    Target("usage, a tenth: summaries a CPU-second", over=_RATE, at_most=1.2),
    Target("findings, a tenth: updates a CPU-second", over=_UPDATES, at_most=1.3),
    Target("usage: peak MiB", over="usage, a tenth: peak MiB", at_most=10),
    Target("everything: peak MiB", over="everything, a tenth: peak MiB", at_most=10),
    *(
        Target(f"compliance: {cost}", over=f"compliance, a tenth: {cost}", at_most=13)
        for cost in ("CPU-seconds to flip", "CPU-seconds with events")
    ),
)


def verdicts(figures: Figures) -> Iterator[str]:
    for target in TARGETS:
        value = figures.median(target.figure)
        divisor = figures.median(target.over) if target.over else 1
        if value is None or divisor is None:
            continue
        value /= divisor
        verdict = "met" if target.at_least <= value <= target.at_most else "MISSED"
        bound = f">= {target.at_least}" if target.at_least else f"<= {target.at_most}"
        name = " / ".join(filter(None, (target.figure, target.over)))
        yield f"{verdict:<7}{value:>10,.2f} {bound:<9}{name}"
