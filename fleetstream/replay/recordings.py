"""Opens recordings, or the bundled example, for a command, and reports a long one's progress."""

import logging
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from fleetstream.example import story
from producers.recordings.playback import Playback, read_file
from producers.recordings.shapes import Entry
from streams.dead_letters import Place
from streams.envelope import Message
from streams.times import format_time

__all__ = ["play"]

log = logging.getLogger(__name__)

EXAMPLE_FILES = [
    str(Path(__file__).parents[1] / "example" / name)
    for name in ("watch.jsonl.gz", "kubelet.jsonl.gz")
]
_PROGRESS_S = 2


def play(
    files: Sequence[str],
    cluster: str,
    *,
    example: bool = False,
    hubs_by_topic: Mapping[str, str] | None = None,
    recording: str | None = None,
) -> Iterator[Message]:
    files = [*files, *EXAMPLE_FILES] if example else files
    sources: list[Iterable[Entry]] = [read_file(file, cluster, time.time()) for file in files]
    if example:
        sources.append(_story())
    playback = Playback(sources, cluster, recording or new_name(), hubs_by_topic)
    report_s = time.monotonic() + _PROGRESS_S
    for message in playback:
        yield message
        if time.monotonic() > report_s:
            log.info("Read %d records, up to %s", playback.records, format_time(playback.time_s))
            report_s = time.monotonic() + _PROGRESS_S
    if not playback.records:
        log.warning("There are no records in %s", ", ".join(files))


def new_name() -> str:
    return uuid.uuid4().hex[:12]


def _story() -> Iterator[Entry]:
    for line, event in enumerate(story.events(), 1):
        yield Entry(event.time_s or 0, Place(file="generated story", line=line), event)
