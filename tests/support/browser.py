"""The console in headless Chromium. Any error or policy violation on a page fails its test."""

import csv
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

from devenv.processes import program

# Without these, Chromium keeps trying to reach its maker's servers.
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) => console.error(event.violatedDirective))
"""
_TIMEOUT_MS = 30_000


class Console:
    def __init__(self, page):
        self.page = page
        self.main = page.locator("main")
        self.errors = []
        page.on("console", self._note)
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def _note(self, message):
        if message.type in ("error", "warning"):
            self.errors.append(message.text)

    async def open(self, server, route=""):
        await self.page.goto("about:blank")
        await self.page.goto(f"{server.url}/#/{route}")
        await expect(self.main).to_have_attribute("aria-busy", "false")

    async def follow(self, link, heading):
        await self.page.get_by_role("link", name=link, exact=True).first.click()
        await expect(self.page.locator("h1")).to_have_text(heading)

    async def refresh(self):
        """Lets the time to the next refresh pass."""
        await self.page.clock.fast_forward(10_000)
        await expect(self.main).to_have_attribute("aria-busy", "false")

    async def copy(self, within):
        await within.get_by_role("button", name="Copy the command").first.click()
        await expect(within.locator("[data-said=Copied]")).to_be_visible()
        return await self.page.evaluate("navigator.clipboard.readText()")

    async def download(self, within):
        """The rows of a list's CSV."""
        async with self.page.expect_download() as started:
            await within.get_by_role("link", name="CSV").first.click()
        file = await (await started.value).path()
        return list(csv.DictReader(file.read_text("utf-8-sig").splitlines(keepends=True)))

    def link(self, name, within=None):
        return (within or self.main).get_by_role("link", name=name).first

    def panel(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def rows(self, within=None):
        return (within or self.main).locator("tbody tr")

    def excuse(self, status):
        """Chromium logs every refused request as an error, also one that the test is about."""
        assert [error for error in self.errors if str(status) in error]
        self.errors = [error for error in self.errors if str(status) not in error]


@asynccontextmanager
async def open_console():
    chromium = program("chromium", "apt-get install chromium")
    expect.set_options(timeout=_TIMEOUT_MS)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=_FLAGS)
        page = await browser.new_page(
            viewport={"width": 1440, "height": 900},
            permissions=["clipboard-read", "clipboard-write"],
            # Times must be UTC wherever the reader is.
            timezone_id="Asia/Kolkata",
            # For a test's own proxy.
            ignore_https_errors=True,
        )
        await page.add_init_script(_REPORT_VIOLATIONS)
        await page.clock.install()
        console = Console(page)
        try:
            yield console
        finally:
            await browser.close()
    assert console.errors == []
