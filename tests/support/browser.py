"""The system's Chromium on a test's server, failing on any console error or outside request."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, ConsoleMessage, Locator, Page, expect, sync_playwright

from dalang.server.page import STATIC
from tests.support.server import Server

SCREENS: dict[str, dict[str, Any]] = {
    "desktop": {"viewport": {"width": 1440, "height": 900}},
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
}
PATIENCE_MS = 45_000
PICTURE = Path(__file__).parents[2] / "web" / "public" / "icons" / "app-192.png"

_AXE = Path(__file__).parents[2] / "web" / "node_modules" / "axe-core" / "axe.min.js"
# The terminal's colours are the agent's, so they are not ours to judge.
_AUDIT = """async () => {
  await Promise.allSettled(document.getAnimations().map((animation) => animation.finished));
  const { violations } = await axe.run({ exclude: [".xterm-rows"] });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}"""
_OVERFLOWS = """() => [...document.querySelectorAll("html, main, .workspace-view")]
  .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.cloneNode().outerHTML)"""
_SMALL_TARGETS = """() => [...document.querySelectorAll("button, select, .input, .button, .check")]
  .filter((target) => target.offsetParent && Math.min(target.offsetWidth, target.offsetHeight) < 44)
  .map((target) => target.outerHTML)"""


@contextmanager
def chromium(*, whole: bool = False) -> Iterator[Browser]:
    """The headless shell takes a third less work, but only the whole browser has notifications."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")[whole:]
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Browser tests need chromium on PATH."
    assert (STATIC / "index.html").exists(), "The page is not built: run `npm run build` in web/."
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


class Tab:
    """One browser tab, in a profile of its own."""

    def __init__(self, browser: Browser, server: Server, screen: str, **options: Any) -> None:
        self.server, self.screen = server, screen
        self.page: Page = browser.new_context(**SCREENS[screen], **options).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.problems: list[str] = []
        #: Parts of the console errors that a test brings about on purpose.
        self.expected: list[str] = []
        self.page.on("console", self._hear)
        self.page.on("pageerror", lambda error: self.problems.append(error.stack or str(error)))
        self.page.on("dialog", lambda dialog: self.problems.append(f"dialog: {dialog.message}"))

    def _hear(self, message: ConsoleMessage) -> None:
        if message.type == "error":  # the content policy reports an outside request this way too
            self.problems.append(message.text)

    def sign_in(self) -> "Tab":
        self.page.goto(self.server.post("/auth/links")["url"])
        expect(self.page.get_by_role("navigation", name="Main")).to_be_visible()
        return self

    def sign_out(self) -> None:
        """The form can show before the fresh page loads, which would undo the next step."""
        with self.page.expect_event("load"):
            self.button("Sign out").click()

    def go(self, path: str) -> None:
        self.page.goto(f"{self.server.url}{path}")

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label: str) -> Locator:
        return self.page.get_by_label(label, exact=True)

    def sees(self, text: str) -> None:
        expect(self.page.get_by_role("main")).to_contain_text(text)

    def follow(self, name: str) -> None:
        self.page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()

    def view(self, name: str) -> None:
        self.page.get_by_role("tab", name=name).click()

    def wait_status(self, label: str) -> None:
        expect(self.page.get_by_role("status", name="Task status")).to_have_text(label)

    def wait_terminal(self, text: str) -> None:
        expect(self.page.locator(".xterm-rows")).to_contain_text(text)

    def audit(self) -> None:
        """Nothing serious for axe, nothing wider than the screen, nothing too small to tap."""
        self.page.evaluate(_AXE.read_text())
        checks = [_AUDIT, _OVERFLOWS, *([_SMALL_TARGETS] if self.screen == "phone" else [])]
        found = [finding for check in checks for finding in self.page.evaluate(check)]
        assert not found, "\n".join(found)

    def close(self) -> None:
        self.page.context.close()
        errors = [text for text in self.problems if not any(e in text for e in self.expected)]
        assert not errors, "\n".join(errors)
