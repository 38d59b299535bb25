"""Fits encoded entries into messages."""

from collections.abc import Iterable, Iterator

from msgspec import Raw

# The brackets and the member's name around a bundle's entries.
_FRAME_BYTES = 32


def batches(entries: Iterable[bytes], max_bytes: int) -> Iterator[list[Raw]]:
    """In order. An entry that is too large by itself goes alone, and is chunked later."""
    batch: list[Raw] = []
    size = _FRAME_BYTES
    for entry in entries:
        if batch and size + len(entry) + 1 > max_bytes:
            yield batch
            batch, size = [], _FRAME_BYTES
        batch.append(Raw(entry))
        size += len(entry) + 1
    if batch:
        yield batch
