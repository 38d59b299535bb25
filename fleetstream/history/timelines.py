"""What held when, as sorted spans that do not overlap. Pure."""

from typing import Any, NamedTuple


class Span(NamedTuple):
    from_s: int
    until_s: int
    value: Any


def overwrite(spans: list[Span], from_s: int, until_s: int, value: Any) -> None:
    """Makes `value` hold for that time, or nothing if it is None. Equal neighbours become one."""
    if from_s >= until_s:
        return
    first = len(spans)
    while first and spans[first - 1].until_s >= from_s:
        first -= 1
    touched, spans[first:] = spans[first:], []
    pieces = [Span(s.from_s, from_s, s.value) for s in touched if s.from_s < from_s]
    if value is not None:
        pieces.append(Span(from_s, until_s, value))
    pieces += [
        Span(max(s.from_s, until_s), s.until_s, s.value) for s in touched if s.until_s > until_s
    ]
    for piece in pieces:
        if spans and (spans[-1].until_s, spans[-1].value) == (piece.from_s, piece.value):
            spans[-1] = Span(spans[-1].from_s, piece.until_s, piece.value)
        else:
            spans.append(piece)
