from aiohttp import web

from producers.follower import Follower
from producers.kube.reflector import Reflector
from tests.support.informers import take
from tests.support.kube_stand_in import line, lines, page, stand_in, versioned_pod

A, B, C = (versioned_pod(name, 1) for name in "abc")


def expired():
    return lines(line("ERROR", {"kind": "Status", "code": 410}))


async def changes(directory, count, *answers):
    async with stand_in(directory, *answers) as (_, api):
        taken = await take(aiter(Follower(Reflector(api, "Pod"))), count)
    return [("+" if obj else "-") + name for _, name, obj in taken]


async def test_what_was_deleted_while_the_watch_had_expired_is_reported(tmp_path):
    answers = (page(A, B, C), expired(), page(C, more="next"), page(A))
    assert await changes(tmp_path, 6, *answers) == ["+a", "+b", "+c", "+c", "+a", "-b"]


async def test_a_list_that_broke_off_deletes_nothing_and_vouches_for_nothing(tmp_path):
    answers = (page(A), expired(), page(B, more="next"), web.Response(status=500), page(A, C))
    assert await changes(tmp_path, 5, *answers) == ["+a", "+b", "+a", "+c", "-b"]


async def test_a_deletion_seen_by_the_watch_is_not_repeated_by_a_list(tmp_path):
    answers = (page(A), lines(line("DELETED", A)), expired(), page(B), lines(line("ADDED", C)))
    assert await changes(tmp_path, 4, *answers) == ["+a", "-a", "+b", "+c"]
