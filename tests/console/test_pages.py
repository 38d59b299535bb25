"""Every page, on the bundled example."""

import re

from playwright.async_api import expect

from tests.support import usage
from tests.support.objects import crashing, pod
from tests.support.web import Story, generated_fleet, served, watched

SECTIONS = ["", "compliance", "clusters", "findings", "usage"]


async def test_the_overview_shows_what_needs_attention(console, demo):
    firing = await demo.items("findings", status="firing", order="worst")

    await console.open(demo)

    await expect(console.main).to_contain_text(f"Findings firing{len(firing)}")
    await expect(console.rows(console.panel("Needs attention")).first).to_contain_text(
        firing[0]["title"]
    )
    await expect(console.rows(console.panel("Hubs")).first).to_contain_text(
        re.compile("hub-stores.*Silent")
    )
    await expect(console.panel("Imports under way")).to_contain_text("prod-fra-04")
    await expect(console.panel("Compliance trend").get_by_role("img").first).to_be_attached()


async def test_a_cell_of_the_heat_map_leads_to_what_changed(console, demo):
    pairs = (await demo.get("summary"))["pairs"]
    await console.open(demo, "compliance")
    await expect(console.main.locator("tbody .cell.nonCompliant")).to_have_count(
        pairs["nonCompliant"]
    )
    await expect(console.main.locator("tbody .cell.compliant")).to_have_count(pairs["compliant"])

    await console.page.get_by_label("Group by").select_option("label:cloud")
    await expect(console.panel("Groups")).to_contain_text("Azure")
    await console.follow("etcd-encryption on prod-use1-03 Non-compliant", "etcd-encryption")

    await expect(console.rows(console.panel("What changed"))).to_have_count(1)
    await expect(console.panel("What changed").locator("td.now")).to_have_text(
        "\N{MULTIPLICATION SIGN}"
    )
    await expect(console.panel("Events")).to_contain_text("NonCompliant; violation")


async def test_the_heat_map_of_a_large_hub_counts_every_violation_and_zooms_to_clusters(console):
    async with served(generated_fleet(1, 3500, 10).pipeline) as server:
        violations = (await server.get("summary"))["pairs"]["nonCompliant"]
        [worst] = (await server.get("compliance", by="cluster", order="worst", limit=1))["items"]
        await console.open(server, "compliance")

        cells = console.main.locator("tbody .cell.nonCompliant")
        assert sum(map(int, await cells.all_text_contents())) == violations
        columns = console.main.locator("tr.clusters th")
        assert await columns.count() <= 50
        for first_column in ("1\N{EN DASH}5", worst["group"]):
            await cells.first.click()
            await expect(columns.first).to_have_text(first_column)


async def test_a_cluster_is_found_and_shows_its_imports_stages(console, demo):
    [cluster] = await demo.items("clusters", name="prod-use1-06")
    await console.open(demo, "clusters")

    await console.page.get_by_role("searchbox").fill("use1-06")
    await expect(console.rows()).to_have_count(1)
    await console.follow("prod-use1-06", "prod-use1-06")

    stages = console.page.get_by_role("list", name="Stages").get_by_role("listitem")
    seconds = [f"{stage['seconds']:.0f}s" for stage in cluster["stages"] if "seconds" in stage]
    await expect(stages).to_contain_text(seconds)
    await expect(console.main.locator(".timeline li")).to_have_count(len(cluster["timeline"]))


async def test_a_long_list_is_read_page_by_page(console):
    async with served(generated_fleet(1, 60, 1).pipeline) as server:
        await console.open(server, "clusters")
        await expect(console.rows()).to_have_count(50)

        await console.page.get_by_role("link", name="Next page").click()

        await expect(console.rows()).to_have_count(10)
        await expect(console.rows().first).to_contain_text("00-edge-0050")


async def test_a_silent_hubs_clusters_are_marked_stale(console, demo):
    await console.open(demo, "clusters?search=north-01")
    await expect(console.rows()).to_contain_text(["stale"])

    await console.follow("store-north-01", "store-north-01")

    await expect(console.main).to_contain_text("Hub hub-stores is silent")


async def test_a_silent_watchers_findings_are_marked_stale(console):
    story = watched(pod(app=crashing()))
    story.wait_until(300)
    async with served(story.pipeline) as server:
        [crash] = await server.items("findings", reason="CrashLoopBackOff")
        await console.open(server, "findings")
        await expect(console.main.locator(".tag.stale")).to_have_count(1)

        await console.follow(crash["title"], crash["title"])

        await expect(console.main).to_contain_text("The watcher of cluster prod is silent")


async def test_a_finding_leads_to_its_cause(console, demo):
    finding = next(each for each in await demo.items("findings") if "cause" in each)
    await console.open(demo, f"findings/{finding['fingerprint']}")

    await console.follow(finding["cause"], "Findings")

    await expect(console.rows().filter(has_text=finding["resource"]["name"])).to_contain_text(
        finding["cause"]
    )


async def test_findings_are_filtered_and_the_filters_survive_a_reload(console, demo):
    wanted = await demo.items(
        "findings", status="firing", severity="HIGH", namespace="batch", order="worst"
    )
    await console.open(demo, "findings")

    await console.page.get_by_role("link", name="High", exact=True).click()
    await console.page.get_by_label("Namespace").fill("batch")
    await console.page.keyboard.press("Enter")
    await expect(console.page).to_have_url(f"{demo.url}/#/findings?severity=HIGH&namespace=batch")
    await console.page.reload()

    await expect(console.rows().get_by_role("link")).to_have_text([f["title"] for f in wanted])
    await expect(console.page.get_by_label("Namespace")).to_have_value("batch")


async def test_a_findings_page_draws_usage_against_the_limit(console, demo):
    [finding] = await demo.items("findings", reason="OOMKilled")

    await console.open(demo, f"findings/{finding['fingerprint']}")

    await expect(console.page.locator("h1")).to_have_text(finding["title"])
    await expect(console.main.locator("figure").first).to_contain_text("Limit 48 MiB")
    await expect(console.panel("Impact")).to_contain_text("1 of 1 pod")
    await expect(console.rows(console.panel("Events"))).to_have_count(
        len(finding["context"]["events"])
    )


async def test_every_finding_has_a_page(console, demo):
    await console.open(demo)
    for finding in await demo.items("findings"):
        await console.page.goto(f"{demo.url}/#/findings/{finding['fingerprint']}")

        await expect(console.panel("Finding")).to_contain_text(finding["fingerprint"])
        assert not re.search(r"undefined|NaN|\[object", await console.main.inner_html())


async def test_usage_narrows_from_the_cluster_to_a_node_a_namespace_and_a_pod(console, demo):
    top, *_ = (await demo.get("usage/top"))["items"]
    await console.open(demo, "usage")
    await expect(console.main.locator("figure")).to_have_count(4)

    for label, name in (("Node", "node-1"), ("Namespace", "batch"), ("Pod", top["pod"])):
        await console.page.get_by_role("link", name=name, exact=True).click()
        await expect(console.page.get_by_label(label, exact=True)).to_have_value(name)
        await expect(console.panel("CPU").get_by_role("img").first).to_be_attached()

    await expect(console.panel("CPU")).to_contain_text(f"{top['cpuPercent'] * 10:.0f}m")


async def test_a_pod_that_has_moved_shows_its_latest_figure(console):
    story = Story()
    for start, node, mib in ((0, "z", 100), (60, "a", 200)):
        story.send(start, usage.poll(start, usage.pod(start, mib=mib, uid=node), node=node))
    story.end()
    async with served(story.pipeline) as server:
        await console.open(server, "usage?pod=web")

        await expect(console.panel("Memory")).to_contain_text("200 MiB at 00:01")


async def test_a_top_consumer_that_is_no_longer_measured_says_so(console):
    story = Story()
    for second, cluster in ((0, "gone"), (3600, "prod")):
        story.send(second, usage.poll(second, usage.pod(second), cluster=cluster))
    story.wait_until(3700)
    async with served(story.pipeline) as server:
        await console.open(server, "usage?measure=memory")

        await expect(console.rows(console.panel("Namespaces"))).to_have_text(
            ["shopgonemeasured 1h ago00:00 to 00:01100 MiB", "shopprod01:00 to 01:01100 MiB"]
        )


async def test_no_page_is_wider_than_a_phone(console, demo):
    [policy, *_] = await demo.items("policies", state="nonCompliant")
    [finding] = await demo.items("findings", reason="OOMKilled")
    details = [
        f"compliance/{policy['hub']}/{policy['policyId']}",
        f"findings/{finding['fingerprint']}",
        "clusters/hub-america/prod-use1-06",
    ]
    await console.page.set_viewport_size({"width": 375, "height": 700})
    for route in SECTIONS + details:
        await console.open(demo, route)

        assert await console.page.evaluate("document.documentElement.scrollWidth") <= 375, route


async def test_an_empty_pipeline_explains_each_page(console):
    explanations = {
        "": "fleetstream watch",
        "compliance": "fleetstream hub",
        "clusters": "fleetstream hub",
        "findings": "Nothing is firing",
        "findings?severity=HIGH": "Clear the filters",
        "usage": "fleetstream kubelet",
        "findings/gone": "It has probably resolved",
        "clusters/hub/gone": "No such cluster",
        "compliance/hub/gone": "No such policy",
        "elsewhere/%E0": "No such page",
    }
    async with served(Story().pipeline) as server:
        for route, explanation in explanations.items():
            await console.open(server, route)

            await expect(console.main).to_contain_text(explanation)
