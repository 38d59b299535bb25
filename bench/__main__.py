import asyncio
import logging
import tempfile
import time
from pathlib import Path

import click

from bench.rig import Figures
from bench.suites import Suites
from bench.targets import verdicts
from devenv.kafka import Kafka


def _fixed_loop_ms() -> float:
    """On a shared host, the same work takes a CPU time that varies. This shows by how much."""
    started_s = time.process_time()
    sum(number % 7 for number in range(10_000_000))
    return (time.process_time() - started_s) * 1000


@click.command()
@click.argument("names", nargs=-1)
@click.option("--runs", default=3, show_default=True)
def bench(names: tuple[str, ...], runs: int) -> None:
    """Runs the suites in bench/suites.py, or those in NAMES, and prints medians. Linux only."""
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    figures = Figures()
    with tempfile.TemporaryDirectory(prefix="fleetstream-bench-") as directory:
        broker = Kafka(Path(directory) / "kafka")
        try:
            suites = Suites(broker, Path(directory), figures).by_name
            if unknown := set(names) - suites.keys():
                raise click.BadParameter(f"{min(unknown)} is none of {', '.join(suites)}")
            # In turn, so that a slow spell of the machine falls on all of them alike.
            for run in range(1, runs + 1):
                for name in names or suites:
                    click.echo(f"{name}, run {run} of {runs}")
                    figures.add("the machine: ms for a fixed loop", _fixed_loop_ms())
                    asyncio.run(suites[name]())
        finally:
            broker.process.kill()
    click.echo("\nMedians, and each run:")
    for name, middle, values in figures.rows():
        click.echo(f"{middle:>12,.2f}  {name}  ({', '.join(f'{v:,.2f}' for v in values)})")
    click.echo("\nTargets:\n" + "\n".join(verdicts(figures)))


bench()
