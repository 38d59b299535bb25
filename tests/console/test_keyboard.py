from playwright.async_api import expect


async def test_search_and_open_a_cluster_without_a_pointer(console, demo):
    await console.open(demo, "clusters")
    keyboard = console.page.keyboard

    await keyboard.press("/")
    await keyboard.type("fra-04")
    await expect(console.rows()).to_have_count(1)
    for _ in ("Hub", "Phase", "Available", "the cluster"):
        await keyboard.press("Tab")
    await keyboard.press("Enter")

    await expect(console.page.locator("h1")).to_have_text("prod-fra-04")
    await expect(console.main).to_be_focused()


async def test_the_heat_map_is_one_tab_stop_and_arrows_read_its_cells(console, demo):
    await console.open(demo, "compliance?policy=etcd-encryption")
    keyboard = console.page.keyboard
    await console.page.get_by_role("group", name="Heat map").focus()

    for key in ("ArrowDown", "ArrowDown", "ArrowRight"):
        await keyboard.press(key)
    await expect(console.page.get_by_role("tooltip")).to_have_text(
        "etcd-encryption on prod-use1-03 Non-compliant"
    )
    await keyboard.press("Tab")

    await expect(console.panel("Offending policies").get_by_role("link").first).to_be_focused()


async def test_arrows_read_a_charts_points(console, demo):
    await console.open(demo, "usage")
    await console.page.get_by_role("group", name="Memory").focus()

    await console.page.keyboard.press("ArrowRight")

    await expect(console.page.get_by_role("tooltip")).to_contain_text("MiB")


async def test_the_theme_follows_the_system_until_one_is_chosen(console, demo):
    async def brightness():
        colour = await console.page.evaluate(
            "getComputedStyle(document.documentElement).backgroundColor"
        )
        return int(colour.removeprefix("rgb(").partition(",")[0])

    await console.page.emulate_media(color_scheme="dark")
    await console.open(demo)
    assert await brightness() < 50

    await console.page.get_by_role("button", name="light and dark").press("Enter")
    await console.open(demo)

    assert await brightness() > 200
