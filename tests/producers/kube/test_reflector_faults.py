"""Against a stand-in that misbehaves on cue."""

import asyncio
from contextlib import aclosing

import pytest
from aiohttp import web

from producers.kube import reflector
from producers.kube.client import MAX_ANSWER_BYTES
from producers.kube.lines import MAX_LINE_BYTES
from producers.kube.notices import ListEnd, Page, Skipped, WatchEvent
from producers.kube.reflector import Reflector
from tests.support.informers import name_of, take
from tests.support.kube_stand_in import line, lines, page, stand_in, versioned_pod

A, B = versioned_pod("a", 10), versioned_pod("b", 20)


async def read(tmp_path, count, *answers):
    """The first `count` notices, and the queries that led to them."""
    async with (
        stand_in(tmp_path, *answers) as (fake, api),
        aclosing(aiter(Reflector(api, "Pod"))) as notices,
    ):
        return await take(notices, count), fake.queries


async def test_a_list_whose_continue_token_expired_starts_over_and_never_ends(tmp_path):
    answers = (page(A, more="next"), web.Response(status=410), page(A, B))

    (broken, whole, end), queries = await read(tmp_path, 3, *answers)

    assert [query["continue"] for query in queries] == ["", "next", ""]
    assert broken.listing != whole.listing == end.listing
    assert end.count == 2


async def test_a_page_past_the_limit_is_asked_for_in_smaller_ones(tmp_path):
    huge = web.Response(body=b" " * (MAX_ANSWER_BYTES + 1))

    (found, _), queries = await read(tmp_path, 2, huge, page(A))

    assert [query["limit"] for query in queries] == ["500", "125"]
    assert found.objects == [A]


async def test_a_watch_cut_in_mid_line_resumes_after_the_last_whole_event(tmp_path):
    cut = lines(line("ADDED", A), line("ADDED", B)[:30])

    notices, queries = await read(tmp_path, 4, page(), cut, lines(line("ADDED", B)))

    assert [name_of(event.object) for event in notices[2:]] == ["a", "b"]
    assert [query["resourceVersion"] for query in queries[1:]] == ["1", "10"]


async def test_a_watch_that_fell_silent_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(reflector, "WATCH_S", 0.1)
    monkeypatch.setattr(reflector, "_WATCH_GRACE_S", 0.1)

    async def silent(request):
        await web.StreamResponse().prepare(request)
        await asyncio.Future()

    notices, _ = await read(tmp_path, 3, page(), silent, lines(line("ADDED", A)))

    assert notices[2] == WatchEvent("ADDED", A)


@pytest.mark.parametrize(
    ("make_line", "reason"),
    [
        (lambda: b"x" * (MAX_LINE_BYTES + 1), "longer than 33554432 bytes"),
        (lambda: b'{"password": hunter2}', "not JSON"),
        (lambda: b"[" * 5000 + b"]" * 5000, "not JSON"),
        (lambda: b'{"type": "ADDED", "object": "hunter2"}', "not an event"),
    ],
)
async def test_a_bad_line_is_skipped_and_the_watch_goes_on(tmp_path, make_line, reason):
    stream = lines(make_line(), b"\n", line("ADDED", A))

    (_, _, skipped, event), queries = await read(tmp_path, 4, page(), stream)

    assert isinstance(skipped, Skipped)
    assert reason in skipped.reason
    assert "hunter2" not in skipped.reason
    assert (event, len(queries)) == (WatchEvent("ADDED", A), 2)


@pytest.mark.parametrize(("code", "following"), [(410, Page), (504, Page), (500, WatchEvent)])
async def test_only_an_unusable_version_causes_a_new_list(tmp_path, code, following):
    async def either(request):
        return lines(line("ADDED", A)) if "watch" in request.query else page(A)

    notices, _ = await read(tmp_path, 3, page(), lines(line("ERROR", {"code": code})), either)

    assert list(map(type, notices)) == [Page, ListEnd, following]


async def test_retry_after_is_waited_out(tmp_path):
    clock = asyncio.get_running_loop().time
    started_s = clock()

    await read(tmp_path, 1, web.Response(status=429, headers={"Retry-After": "1"}), page())

    assert clock() - started_s >= 1
