"""Cuts a stream into lines without ever holding an overlong one."""

# Well above an item's limit, since escapes and `managedFields` are gone before it is published.
MAX_LINE_BYTES = 32 * 2**20


class LineSplitter:
    def __init__(self, max_bytes: int = MAX_LINE_BYTES) -> None:
        self._max_bytes = max_bytes
        self._parts: list[bytes] = []
        self._size = 0

    def feed(self, chunk: bytes) -> list[bytes | None]:
        """The lines that `chunk` completes, with None for each that is past the limit."""
        lines, start = [], 0
        # `find` is many times faster than `split` over long lines.
        while (end := chunk.find(b"\n", start)) >= 0:
            lines.append(self._finish(chunk[start:end]))
            start = end + 1
        rest = chunk[start:]
        self._size += len(rest)
        if self._size > self._max_bytes:
            self._parts = []
        elif rest:
            self._parts.append(rest)
        return lines

    def _finish(self, end: bytes) -> bytes | None:
        parts, size = self._parts, self._size + len(end)
        self._parts, self._size = [], 0
        return None if size > self._max_bytes else b"".join([*parts, end])
