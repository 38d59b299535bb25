"""The console on two Faust workers and real Kafka, behind TLS, while the fleet changes."""

import asyncio
import os
import re

from playwright.async_api import expect

from devenv.processes import wait_for
from fleetstream.example import shop
from fleetstream.history.database import sqlite_url
from fleetstream.views.access import TOKEN_VARIABLE
from producers.recordings.playback import Playback
from tests.support.commands import kafka_flags
from tests.support.informers import until
from tests.support.tls_proxy import tls_proxy
from tests.support.topics import publish
from tests.support.web import TOKEN, Client


async def test_signing_in_following_a_cluster_and_signing_out(console, kafka, commands, tmp_path):
    page, url = console.page, sqlite_url(tmp_path / "history.db")
    options = {"config": {"history": {"url": url}}, "env": os.environ | {TOKEN_VARIABLE: TOKEN}}
    workers = [commands.worker(kafka, **options) for _ in range(2)]

    def share_the_partitions():
        wait_for(lambda: all(len(each.partitions) == 1 for each in workers), "a partition each")

    async def until_it_shows(text):
        async def is_shown():
            await console.refresh()
            shown.append(await page.locator("body").inner_text())
            return re.search(text, shown[-1])

        shown = []
        try:
            await until(is_shown, timeout_s=90, every_s=0.3)
        except TimeoutError:
            raise AssertionError(f"no {text!r} in {shown[-1]}") from None

    await asyncio.to_thread(share_the_partitions)
    commands.start("sink", "sql", *kafka_flags(kafka), "--url", url)
    story = list(Playback(shop.entries()[shop.SHOP], shop.SHOP, "story"))
    rollout = next(n for n, message in enumerate(story) if b"2.4-rc" in (message.value or b""))
    await publish(kafka, story[:rollout])

    async with tls_proxy(workers[0].url) as proxy:
        await console.open(proxy, "capacity")
        await page.get_by_label("Token").fill(TOKEN)
        await page.keyboard.press("Enter")
        await until_it_shows(r"(?s)73\d MiB.*data-orders-db-0")
        [cookie] = await page.context.cookies()
        assert (cookie["secure"], cookie["httpOnly"]) == (True, True)

        proxy.upstream = workers[1].url
        await page.goto(f"{proxy.url}/#/findings?team=payments")
        await until_it_shows("0 findings match")
        await publish(kafka, story[rollout:])
        await until_it_shows("(?s)2 findings match, in 1 incident.*Followed by")
        for route, text in {
            "sources": r"(?s)generated-shop.*Reporting",
            "changes": "app:2.4-rc",
            "compliance/pairs": "runAsNonRoot must be true",
            "compliance/pairs?at=2026-12-25T09:00:00Z": "1 pair as of",
            "compliance/report": "Pod Security",
        }.items():
            await page.goto(f"{proxy.url}/#/{route}")
            await until_it_shows(text)
        assert [row["group"] for row in await console.download(console.main)] == ["Pod Security"]

        workers[1].kill()
        await page.get_by_role("button", name="Sign out").click()
        await expect(page.get_by_role("status")).to_contain_text("Signing out failed")
        workers[1].start()
        await asyncio.to_thread(workers[1].ready)
        await asyncio.to_thread(share_the_partitions)
        copy = {"Cookie": f"{cookie['name']}={cookie['value']}"}

        async def statuses():
            return [(await Client(each.url, copy).ask("/api/v1/hubs")).status for each in workers]

        async def is_still_open():
            return await statuses() == [200, 200]

        await until(is_still_open, timeout_s=60)
        await page.get_by_role("button", name="Try again").click()
        await expect(page.locator("h1")).to_have_text("Sign in")
        assert await statuses() == [401, 401]
    console.excuse(502)
    # Until the sink has made its tables, and during the rebalance.
    console.errors = [error for error in console.errors if "503" not in error]
