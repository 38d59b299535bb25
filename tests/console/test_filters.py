"""The address, Back and what is being typed."""

import re

from playwright.async_api import expect

from tests.support.web import Story, served


async def test_a_name_that_was_typed_survives_a_click_on_another_filter(console, demo):
    await console.open(demo, "findings")
    await console.page.get_by_label("Namespace").fill("batch")
    await console.page.get_by_role("link", name="High", exact=True).click()
    await expect(console.page).to_have_url(re.compile("namespace=batch&severity=HIGH$"))
    await expect(console.main).to_contain_text("2 findings match")


async def test_back_and_the_way_up_restore_filters_and_their_text(console, demo):
    page, search = console.page, console.page.get_by_role("searchbox")
    await console.open(demo, "findings")
    await search.press_sequentially("leaky memory")
    await expect(console.rows()).to_have_count(1)
    await console.rows().get_by_role("link").first.click()
    await expect(console.panel("Finding")).to_be_visible()
    await console.link("Findings").click()
    await expect(search).to_have_value("leaky memory")

    await search.focus()
    await page.evaluate("history.go(-3)")
    await expect(page).to_have_url(f"{demo.url}/#/findings")
    await expect(search).to_have_value("")


async def test_typing_goes_on_through_an_outage(console):
    story = Story()
    story.list_clusters(0, "hub", "alpha", "beta")
    async with served(story.pipeline) as server:
        await console.open(server, "clusters")
        story.pipeline.is_ready = False
        await console.page.get_by_role("searchbox").press_sequentially("al")
        await expect(console.page.get_by_role("status")).to_contain_text(
            "under the earlier filters"
        )
        story.pipeline.is_ready = True
        await console.page.keyboard.type("pha")
        await expect(console.main).to_contain_text("1 of 2 clusters matches")
        await expect(console.page.get_by_role("searchbox")).to_have_value("alpha")
    console.excuse(503)


async def test_a_grouping_is_in_view_after_a_reload_and_back_brings_the_one_before(console, demo):
    page, groups = console.page, console.panel("Groups")
    await console.open(demo, "compliance")
    await page.get_by_label("Group by").select_option("label:cloud")
    await expect(groups).to_contain_text("Azure")
    await page.reload()
    await expect(groups).to_be_in_viewport()
    await page.go_back()
    await expect(groups).to_contain_text("PCI DSS")


async def test_undoing_a_filter_undoes_no_other(console, demo):
    for route, link, left in (
        (
            "compliance?hub=hub-europe&by=hub&policy=none",
            "Clear the filters",
            "hub=hub-europe&by=hub",
        ),
        ("compliance?by=hub&zoom=hub-europe&zoomed=dev-weu-01", "Zoom", "by=hub"),
        (
            "usage?cluster=default&namespace=shop&measure=memory",
            "Whole cluster",
            "cluster=default&measure=memory",
        ),
    ):
        await console.open(demo, route)
        await console.link(link).click()
        await expect(console.page).to_have_url(f"{demo.url}/#/{route.partition('?')[0]}?{left}")
    await expect(console.page.get_by_label("Cluster").locator("option")).to_have_text(["default"])
    for title in ("Namespaces", "Pods", "Nodes"):
        await expect(console.panel(title)).to_contain_text(re.compile(r"09:\d\d to 09:\d\d"))
