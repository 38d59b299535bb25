"""The compliance pages, for clusters that have policy engines and no hub."""

from playwright.async_api import expect

from tests.support.policy_engines import one_silent_of_two
from tests.support.web import served


async def test_the_heat_map_leads_to_a_policy_and_to_a_cluster(console):
    async with served(one_silent_of_two().pipeline) as server:
        await console.open(server, "compliance")
        await expect(console.main.locator("tbody .cell.unknown")).to_have_count(2)
        await console.follow("no-latest on prod Non-compliant", "no-latest")
        await expect(console.panel("Policy")).to_contain_text("Enginekyverno")
        await expect(console.main).to_contain_text("Unknown on edge.")
        await console.follow("prod", "prod")
        await expect(console.panel("What changed")).to_contain_text("no-latest")


async def test_the_overview_leads_to_a_violations_offenders(console):
    async with served(one_silent_of_two().pipeline) as server:
        [finding] = await server.items("findings", name="owners")
        await console.open(server)
        await expect(console.panel("Compliance trend")).to_be_visible()
        await console.follow(finding["title"], finding["title"])
        await expect(console.panel("Events")).to_contain_text("Namespace shop on edge")
        await expect(console.main).to_contain_text("Each of its clusters' watchers is silent.")
