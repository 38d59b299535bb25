"""Generated fleets: large ones with long names, and those of which little is known."""

import re
from functools import cache

from playwright.async_api import expect

from tests.support.fleet import cluster_event, managed_cluster, policy, status
from tests.support.history import Audited
from tests.support.web import served

DAY_S = 86_400


def long(kind, number):
    return f"{kind}-{'x' * 63}"[:58] + f"-{number:04}"


@cache
def large():
    """30 hubs of 100 clusters. One is silent. A policy fails on 4 of each, another on 40 of one."""
    fleet = Audited()
    for number in range(30):
        names, hub = (
            [long("edge", 100 * number + n) for n in range(100)],
            {"source": long("hub", number)},
        )
        local = 40 if number == 1 else 0
        fleet.inventory(0, list(map(managed_cluster, names)), **hub)
        fleet.specs(0, [policy("p1", long("wide", 1)), policy("p2", long("local", 1))], **hub)
        spread = status("p1", ok=names[:-4], bad=names[-4:])
        fleet.delta(0, spread, status("p2", ok=names[local:], bad=names[:local]), **hub)
    for second in (200, 400):
        for number in range(1, 30):
            fleet.beat(second, source=long("hub", number))
    return fleet.pipeline


async def test_a_policy_is_ranked_across_hubs_and_its_count_opens_every_cluster(console):
    async with served(large()) as server:
        await console.open(server, "compliance")
        offenders = console.rows(console.panel("Offending policies"))
        await expect(offenders).to_contain_text(["stale30 hubs120", "30 hubs40"])
        await expect(console.main.locator("tbody .total")).to_have_text(["120", "40"])
        hubs = console.main.locator("th.hub")
        assert len(set(await hubs.all_inner_texts())) == 30
        await expect(hubs.first.locator(".stale")).to_be_in_viewport(ratio=1)

        await console.link("120", offenders).click()
        footer = console.main.locator("footer")
        for turn, text in (
            ("Next", "Page 2 of 3"),
            ("Next", "Page 3 of 3"),
            ("Previous", "Page 2 of 3"),
        ):
            await console.link(f"{turn} page").click()
            await expect(footer).to_contain_text(f"120 pairs · {text}")
        assert len(await console.download(footer)) == 120

        await console.rows().first.get_by_role("link").first.click()
        await expect(console.rows(console.panel("Also on"))).to_have_count(29)
        await expect(console.panel("Also on").locator(".stale")).to_have_count(1)


async def test_zooming_keeps_the_policy_in_focus_and_names_its_clusters(console):
    async with served(large()) as server:
        await console.open(server, "compliance")
        rows = console.rows(console.panel("Heat map"))
        # In this hub the other policy is the worse.
        await rows.first.locator("a.cell").nth(1).click()
        await expect(console.link("Zoom")).to_contain_text("100 clusters")
        await expect(rows.first.locator("th a")).to_have_text(long("wide", 1))
        await expect(rows.first.locator("th a")).to_be_focused()
        assert long("edge", 199) in console.page.url
        await expect(rows.locator(".total")).to_have_text(["4 of 120", "40"])
        await expect(rows.locator(".total a")).to_have_text(["120", "40"])


async def test_on_a_phone_long_names_and_stale_marks_are_whole(console):
    await console.page.set_viewport_size({"width": 375, "height": 700})
    cluster = f"clusters/{long('hub', 0)}/{long('edge', 99)}"
    async with served(large()) as server:
        for route in (
            "",
            "compliance",
            "findings",
            "sources",
            cluster,
            "compliance/pairs",
            "clusters",
        ):
            await console.open(server, route)
            assert await console.page.evaluate("document.documentElement.scrollWidth") <= 375, route
        row = console.rows().first
        await row.scroll_into_view_if_needed()
        for text in (long("edge", 0), long("hub", 0), "stale"):
            await expect(row.get_by_text(text, exact=True)).to_be_in_viewport(ratio=0.99)


async def test_nothing_is_claimed_beyond_what_was_seen(console):
    fleet = Audited()
    fleet.specs(0, [policy("p1", "met"), policy("p2", "nowhere"), policy("p3", "broken")])
    fleet.delta(0, status("p1", ok="ab"), status("p2", ok=""), status("p3", ok="", bad="ab"))
    fleet.delta(60, status("p3", ok="a"))
    for day in range(1, 5):
        fleet.beat(day * DAY_S, wait=False)
    async with served(fleet.pipeline) as server:
        for route, text in {
            "compliance/hub1/p1": "All was compliant on the 5 days on record",
            "compliance/hub1/p2": "No such pair was reported",
            "compliance?hub=nope": "No hub named nope has reported",
        }.items():
            await console.open(server, route)
            await expect(console.main).to_contain_text(text)

        await console.open(server, "compliance/hub1/p3")
        changed = console.panel("What changed")
        await expect(changed.locator("tbody th")).to_have_text(["b"])
        await expect(changed.locator("thead th").nth(-2)).to_have_text("5 Jan")
        await console.link("At any time").click()
        await expect(changed.locator("tbody th")).to_have_text(["a", "b"])


async def test_imports_are_listed_longest_first_and_their_totals_agree_with_their_stages(console):
    fleet = Audited()
    stages = {0: "SuccessfulCreate", 100: "WaitForImporting", 110: "Importing", 130: "Imported"}
    fleet.cluster_events(130, *(cluster_event(s, reason, "built") for s, reason in stages.items()))
    fleet.cluster_events(130, *(cluster_event(s, stages[s], "listed") for s in (100, 110)))
    fleet.inventory(140, [managed_cluster("built"), managed_cluster("listed")])
    fleet.cluster_events(150, cluster_event(150, "Importing", "z-old"))
    fleet.beat_until(1200)
    fleet.cluster_events(1200, cluster_event(1200, "Importing", "a-new"))
    async with served(fleet.pipeline) as server:
        await console.open(server)
        waits = [re.compile("z-old.*17m 30sStuck"), re.compile("a-new.*0s$")]
        await expect(console.rows(console.panel("Imports under way"))).to_have_text(waits)
        await console.follow("All 2", "Clusters")
        await expect(console.rows()).to_have_text(waits)
        for name, note in (
            ("built", "Took 2m 10s, of which 30s after"),
            ("listed", "Took at least 10s"),
        ):
            await console.open(server, f"clusters/hub1/{name}")
            await expect(console.panel("Import")).to_contain_text(note)
