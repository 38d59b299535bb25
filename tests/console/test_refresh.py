"""The console as it is kept open."""

import time

from playwright.async_api import expect

from streams import hub
from streams.dead_letters import Place
from streams.envelope import Event
from streams.intake import admit
from tests.support.web import Story, served

NAMES = [f"edge-{number:02}" for number in range(10, 58)]


async def test_a_refresh_brings_news_and_keeps_focus_and_scroll(console):
    story = Story()
    story.list_clusters(0, "hub", *NAMES)
    async with served(story.pipeline) as server:
        await console.open(server, "clusters")
        link = console.page.get_by_role("link", name="edge-50")
        await link.focus()
        place = await link.bounding_box()
        assert await console.page.evaluate("scrollY") > 0

        story.list_clusters(10, "hub", "edge-00", *NAMES)
        await console.refresh()

        await expect(console.rows()).to_have_count(len(NAMES) + 1)
        await expect(link).to_be_focused()
        assert abs((await link.bounding_box())["y"] - place["y"]) < 1


async def test_a_refresh_leaves_what_is_being_typed(console, demo):
    await console.open(demo, "findings")
    await console.page.get_by_label("Namespace").press_sequentially("sh")

    await console.refresh()
    await console.page.keyboard.type("op")

    await expect(console.page.get_by_label("Namespace")).to_have_value("shop")


async def test_during_a_rebalance_the_last_answer_stays_and_is_marked(console):
    story = Story()
    story.list_clusters(0, "hub", "a", "b")
    async with served(story.pipeline) as server:
        await console.open(server, "clusters")
        notice = console.page.get_by_role("status")

        story.pipeline.is_ready = False
        await console.refresh()
        await expect(notice).to_contain_text("Part of the fleet cannot be read")
        await expect(console.rows()).to_have_count(2)

        await console.page.get_by_role("link", name="Findings").click()
        await expect(console.main).to_contain_text("will try again by itself")
        story.pipeline.is_ready = True
        await expect(console.page.locator("h1")).to_have_text("Findings")
        await expect(notice).to_be_empty()
    console.excuse(503)


async def test_a_server_that_has_gone_is_reported(console):
    async with served(Story().pipeline) as server:
        await console.open(server)

    await console.refresh()

    await expect(console.page.get_by_role("status")).to_contain_text("the server does not answer")
    await expect(console.page.get_by_role("banner")).to_contain_text("Not updating")
    console.excuse("ERR_CONNECTION_REFUSED")


async def test_a_wrong_filter_in_the_address_is_named_and_can_be_cleared(console, demo):
    await console.open(demo, "findings?severity=DIRE")

    await expect(console.main).to_contain_text("`severity`: must be among")
    await console.follow("Clear the filters", "Findings")
    console.excuse(400)


async def test_ages_count_from_a_recordings_end_but_from_now_once_anything_is_live(console):
    story = Story()
    story.send_hub(0, "recorded", hub.HEARTBEAT, [])
    story.send_hub(120, "later", hub.HEARTBEAT, [])
    async with served(story.pipeline) as server:
        await console.open(server)
        await expect(console.page.get_by_role("banner")).to_contain_text(
            "Recording up to 1 Jan 2026, 00:02:00"
        )
        await expect(console.rows(console.panel("Hubs"))).to_contain_text(["just now", "2m ago"])

        heard_s = time.time() - 3 * 3600
        beat = Event(type=hub.HEARTBEAT, source="live", id="1", time_s=heard_s, data=b"[]")
        story.pipeline.feed(admit(beat, Place(topic="gh-status.live")), heard_s)
        await console.refresh()

        await expect(console.page.get_by_role("banner")).to_contain_text("Updated")
        await expect(console.rows().filter(has_text="live")).to_contain_text("3h ago")
