"""The clusters whose own watchers report their compliance. Each can be silent by itself."""

from collections.abc import Mapping

import msgspec

from streams.policy_engines import Definition, Verdict
from streams.times import Time, moment
from tables.fleet.matrix import Matrix
from tables.shelf import Shelf


class Reported(msgspec.Struct):
    """What all of a policy's clusters add up to."""

    definitions: list[tuple[Definition, int]] = []
    """Each with the number of clusters that have it. Most policies have one."""
    violating: list[str] = []
    """The clusters that were non-compliant when last heard. A silence mends nothing."""
    failed: int = 0
    warned: int = 0


# By cluster and policy.
VERDICTS = Shelf("verdict", Verdict)
# By policy.
REPORTED = Shelf("reported", Reported)
# For each silent cluster, when its verdicts were last confirmed.
SILENT = Shelf("silent-watchers", dict[str, float])


def silent_among(matrix: Matrix, silent: Mapping[str, float] | None) -> dict[str, Time]:
    if not silent:
        return {}
    return {name: moment(silent[name]) for name in matrix.unknown if name in silent}
