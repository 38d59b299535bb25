"""From a question to its answer, on what `fleetstream demo` serves."""

import re

import pytest
from playwright.async_api import expect

from tests.support.history_api import served_demo


@pytest.fixture
async def full(tmp_path):
    async with served_demo(tmp_path) as server:
        yield server


async def test_from_a_teams_incident_to_the_commands_that_mend_and_silence_it(console, full):
    page = console.page
    await console.open(full, "findings")
    await expect(page.locator("#banner")).to_contain_text("are generated")
    await page.get_by_label("Team").fill("payments")
    await page.get_by_label("Cluster").fill("generated-shop")
    await page.keyboard.press("Enter")
    await expect(console.main).to_contain_text("2 findings match, in 1 incident")
    await expect(console.panel("Recent changes")).to_contain_text(
        "Followed by Deployment webstore/cart"
    )
    assert len(await console.download(console.main)) == 2
    await console.link("1 more finding in this incident").click()
    await expect(console.rows()).to_have_count(2)
    await expect(page).to_have_url(re.compile("incident=.*team=payments"))

    title = "Deployment webstore/cart failed to roll out"
    await console.follow(title, title)
    await expect(console.panel("Changes")).to_contain_text("app:2.4-rc")
    await expect(console.link("Runbook")).to_have_attribute("href", "https://wiki.example.com/cart")
    assert (
        await console.copy(console.panel("Next steps")) == "kubectl -n webstore describe pod/cart-2"
    )
    await console.link("1d", console.panel("Silence")).click()
    await expect(console.panel("Silence")).to_contain_text("2026-12-26")
    assert await console.copy(console.panel("Silence")) == (
        "kubectl annotate --namespace=webstore --overwrite deployment/cart "
        "fleetstream.io/silence-until=2026-12-26T09:30:00Z"
    )
    await console.link("Findings").click()
    await expect(page).to_have_url(re.compile("findings.incident="))


async def test_a_red_cell_leads_to_its_old_reason_and_its_finding(console, full):
    await console.open(full, "compliance")
    await console.follow("resource-quotas on dev-usc1-02 Non-compliant", "resource-quotas")
    await expect(console.rows(console.panel("Clusters"))).to_contain_text(
        [re.compile("resourcequotas .team. not found.*1d 10h ago")]
    )
    await expect(console.rows(console.panel("Also on"))).to_have_count(1)
    await console.follow("Open the finding", "Policy resource-quotas is violated")
    await console.follow("2 of 15 clusters", "Pairs")
    await expect(console.rows()).to_contain_text(["dev-usc1-02", "dev-usc1-03"])

    await console.open(full, "findings?cluster=prod-use1-03")
    await expect(console.rows()).to_contain_text(["Policy etcd-encryption is violated"])


async def test_a_findings_impact_links_only_to_what_it_names(console, full):
    for query, title, text in (
        ("status=resolved", "Policy default-deny is violated", "3 of 15 clusters"),
        ("", "Policy ingress-tls is flapping", "1 cluster"),
    ):
        await console.open(full, f"findings?{query}")
        await console.follow(title, title)
        await expect(console.panel("Impact")).to_contain_text(text)
        await expect(console.link(text, console.panel("Impact"))).to_have_count(0)

    await console.open(full)
    await console.follow("Node node-1 is not ready", "Node node-1 is not ready")
    await console.follow("shop/db", "Changes")
    await expect(console.panel("Timeline")).to_contain_text("Service shop/db was created")


async def test_every_count_of_the_overview_opens_a_list_of_that_length(console, full):
    await console.open(full)
    stuck = console.rows(console.panel("Needs attention")).filter(has_text="is stuck")
    await expect(stuck).to_contain_text("19m ago")
    await expect(console.panel("Imports under way")).to_contain_text("19m 35sStuck")
    counts = console.main.locator(".tile .detail a")
    assert await counts.count() == 9
    for link, text in [
        (await a.get_attribute("href"), await a.inner_text()) for a in await counts.all()
    ]:
        await console.open(full, link.removeprefix("#/"))
        await expect(console.main.locator(".about")).to_contain_text(
            re.compile(f"^{text.split()[0]} ")
        )


async def test_compliance_as_of_a_moment_and_a_report_for_a_period(console, full):
    page = console.page
    await console.open(full, "compliance/pairs?state=nonCompliant&policy=default-deny")
    await expect(console.main).to_contain_text("0 pairs now")
    await page.get_by_label("As of").fill("2026-12-25T09:15:59")
    await expect(console.main).to_contain_text("3 pairs as of 25 Dec 2026, 09:15:59 UTC")
    assert {row["from"] for row in await console.download(console.main)} == {"2026-12-25T09:11:30Z"}
    await page.get_by_label("As of").fill("2026-12-25T09:16")
    await expect(console.main).to_contain_text("That does not mean compliant")
    await page.get_by_label("As of").fill("2026-12-25T09:20:46")
    await expect(console.main).to_contain_text("Nothing is known beyond 25 Dec 2026, 09:20:45 UTC")

    await console.follow("Report", "Compliance report")
    await page.get_by_label("From").fill("2026-12-25T09:10")
    await page.get_by_label("Group by").select_option("policy")
    row = console.rows().filter(has_text="default-deny")
    await expect(row).to_contain_text("4m 30s at most, of 3")
    await row.locator("td[data-title=Non-compliant] a").click()
    await expect(console.main).to_contain_text("3 intervals from 25 Dec 2026, 09:10:00 UTC")

    await console.open(full, "compliance/report")
    await console.rows().first.get_by_role("link", name="2", exact=True).click()
    await expect(console.main.locator(".about")).to_contain_text(re.compile("^2 intervals"))


async def test_without_a_history_the_past_says_how_to_keep_one(console, demo):
    for route in ("compliance/report", "compliance/pairs?at=2026-12-25"):
        await console.open(demo, route)
        await expect(console.main).to_contain_text("fleetstream sink sql")


async def test_from_the_most_waste_to_a_command_and_each_containers_chart(console, full):
    await console.open(full, "capacity")
    await expect(console.rows(console.panel("Volumes")).first).to_contain_text(
        re.compile("data-orders-db-0.*88.0%.*17h")
    )
    await expect(console.rows().first).to_contain_text("640 MiBrequests 4 GiB, limit 4 GiB737 MiB")
    await console.follow("webstore/checkout", "Deployment webstore/checkout")
    assert await console.copy(console.panel("Apply the recommendation")) == (
        "kubectl set resources --namespace=webstore --containers=app "
        "--requests=cpu=314m,memory=737Mi deployment/checkout"
    )
    await expect(console.panel("Memory of container proxy")).to_contain_text(
        re.compile("Peak 50.4 MiB, 39.3% of its limit.*Limit 128 MiB")
    )
    await expect(console.panel("Memory")).to_contain_text("Peak of the whole pod")


async def test_top_consumers_name_their_minutes_and_their_csv_has_the_same_pods(console, full):
    await console.open(full, "usage")
    nodes = console.rows(console.panel("Nodes"))
    await expect(nodes).to_contain_text([re.compile(r"09:\d\d to 09:\d\d")] * 2)
    await console.open(full, "usage?cluster=default&namespace=batch")
    await expect(console.link("CSV of pods")).to_have_attribute(
        "href", re.compile("namespace=batch")
    )


async def test_a_source_that_has_stopped_leads_to_its_finding(console, full):
    await console.open(full, "sources?kind=hub")
    await expect(console.main.locator(".about")).to_have_text("3 sources1 not reporting")
    await console.open(full, "sources")
    await expect(console.panel("Nodes that are not measured")).to_contain_text("node-1default")
    await console.link("2 not reporting").click()
    await expect(console.rows()).to_contain_text(["may not read: Ingress", "hub-stores"])
    await console.follow("Silent", "Findings")
    title = "Cluster generated-edge has stopped reporting"
    await console.follow(title, title)
    await expect(console.panel("Silence")).to_contain_text("amtool silence add fingerprint=")


async def test_every_link_of_every_section_leads_to_a_sound_page_that_fits_a_phone(console, full):
    page, links = console.page, {}
    await page.set_viewport_size({"width": 375, "height": 700})
    sections = ["", "compliance", "compliance/pairs", "compliance/report", "clusters", "findings"]
    for route in (*sections, "changes", "usage", "capacity", "sources"):
        await console.open(full, route)
        for link in await page.locator("a[href^='#/']").evaluate_all("all => all.map(a => a.hash)"):
            # One of each form.
            links.setdefault(re.sub(r"=[^&]*|(?<=\w)/(?!pairs|report)[^/?]*", "*", link), link)
    assert len(links) > 40
    for link in links.values():
        await console.open(full, link.removeprefix("#/"))
        html = await console.main.inner_html()
        assert not re.search(r"undefined|NaN|null|\[object|No such|could not be loaded", html), link
        assert await page.evaluate("document.documentElement.scrollWidth") <= 375, link
