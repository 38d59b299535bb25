"""All that `fleetstream demo` plays: the bundled example, and two generated clusters."""

from collections.abc import Iterator

from fleetstream.example import shop, story
from fleetstream.replay.recordings import new_name, play
from producers.recordings.playback import Playback
from streams import ticks
from streams.envelope import Message
from streams.topics import OBJECTS


def banner(cluster: str) -> str:
    return (
        f"Example data. Cluster “{cluster}” is ten minutes of a real one. "
        "All hubs and all other clusters are generated."
    )


def messages(cluster: str) -> Iterator[Message]:
    yield from play((), cluster, example=True)
    for name, sources in shop.entries().items():
        yield from Playback(sources, name, recording := new_name())
        # The silent one has no record of its own to take its clock that far.
        yield ticks.recorded_tick(OBJECTS, recording, story.END_S)
