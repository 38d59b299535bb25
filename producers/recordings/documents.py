"""Cuts a file into JSON values: one a line, or spread over lines, or the elements of an array."""

import gzip
import io
import json
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TextIO

import msgspec

from streams.errors import BadInput
from streams.records import decode

# `kubectl get pods -A -o json` on a large cluster is one such document.
MAX_DOCUMENT_CHARS = 256 * 2**20
_KEPT_CHARS = 2**18
# A line that ends so is continued by the next, even if that one begins in the first column.
_CONTINUED = (b",", b"[", b":")


class Piece(NamedTuple):
    """Text that should be one JSON value, or the reason why reading ended."""

    line: int
    text: bytes
    problem: str | None = None


def pieces(file: str) -> Iterator[Piece]:
    """A broken value costs only itself. A broken file ends with a piece that says why."""
    line = 0
    try:
        with _open(file) as stream:
            for piece in _values(_lines(stream)):
                line = piece.line
                yield from _elements(piece) if piece.text.startswith(b"[") else (piece,)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        yield Piece(line + 1, b"", f"the rest of the file cannot be read: {error}")
    except _TooLong as error:
        problem = f"longer than {MAX_DOCUMENT_CHARS} characters; the rest of the file was not read"
        yield error.piece._replace(problem=problem)


def within(parent: Piece, members: Iterable[msgspec.Raw]) -> Iterator[Piece]:
    """Successive parts of `parent`, each with the line on which it begins."""
    line, position = parent.line, 0
    for member in map(bytes, members):
        start = parent.text.find(member, position)
        line += parent.text.count(b"\n", position, start)
        yield Piece(line, member)
        line, position = line + member.count(b"\n"), start + len(member)


class _TooLong(Exception):
    def __init__(self, line: int, text: bytes) -> None:
        self.piece = Piece(line, text[:_KEPT_CHARS])


def _open(file: str) -> TextIO:
    opener: Callable[..., Any] = gzip.open if file.endswith(".gz") else open
    # Not `sys.stdin`, which Python cannot close on exit while a thread waits on it.
    stream = opener(os.dup(sys.stdin.fileno()) if file == "-" else file, "rb")
    encoding = json.detect_encoding(stream.peek(4)[:4])
    # Bytes that are not text pass through, to be refused with the record that holds them.
    return io.TextIOWrapper(stream, encoding, "surrogateescape")


def _lines(stream: TextIO) -> Iterator[Piece]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_DOCUMENT_CHARS + 1), ""), 1):
        text = line.encode(errors="surrogateescape")
        if len(line) > MAX_DOCUMENT_CHARS:
            raise _TooLong(number, text)
        yield Piece(number, text)


def _values(lines: Iterator[Piece]) -> Iterator[Piece]:
    start, pending, last = 0, bytearray(), b""
    for number, line, _ in lines:
        text = line.strip()
        if pending and line.startswith((b"{", b"[")) and not last.endswith(_CONTINUED):
            yield from _settle(start, bytes(pending))
            pending.clear()
        if pending:
            pending += line
            if len(pending) > MAX_DOCUMENT_CHARS:
                raise _TooLong(start, bytes(pending[:_KEPT_CHARS]))
        elif text.startswith((b"{", b"[")) and not _is_json(text):
            start, pending = number, bytearray(line.lstrip())
        elif text:
            yield Piece(number, text)
        last = text or last
    yield from _settle(start, bytes(pending))


def _settle(start: int, text: bytes) -> Iterator[Piece]:
    """One value spread over lines, or else a cut-off line and the whole records it swallowed."""
    if _is_json(text):
        yield Piece(start, text.rstrip())
        return
    broken: list[bytes] = []
    for number, line in enumerate([*text.splitlines(), None], start):
        if line is not None and not (line.startswith(b"{") and _is_json(line)):
            broken.append(line)
            continue
        if fragment := b"\n".join(broken).rstrip():
            yield Piece(number - len(broken), fragment)
        if line is not None:
            yield Piece(number, line)
        broken.clear()


def _elements(piece: Piece) -> Iterable[Piece]:
    try:
        return within(piece, decode(piece.text, list[msgspec.Raw]))
    except BadInput:
        return (piece,)


def _is_json(text: bytes) -> bool:
    try:
        decode(text, msgspec.Raw)
    except BadInput:
        return False
    return True
