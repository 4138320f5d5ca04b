"""Typing into one pane of a busy grid, against the same pane when it is shown alone."""

import shlex
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import expect

from bench.measures import Row
from tests.support.browser import Tab, chromium
from tests.support.repos import Repo
from tests.support.server import Server

PANES, KEYS = 12, 40
_CHATTER = "import time\nwhile True: print('ready', time.time(), 'x' * 20); time.sleep(0.1)"
# From the key to its real echo in the first pane, and on to the next frame.
_WATCH = """() => {
  const rows = document.querySelector(".xterm-rows");
  const count = () => rows.textContent.split("z").length;
  const before = count();
  window.echoed = new Promise((resolve) => {
    let pressed;
    addEventListener("keydown", (key) => (pressed = key.timeStamp), { capture: true, once: true });
    new MutationObserver((_, observer) => {
      if (count() === before) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - pressed));
    }).observe(rows, { childList: true, subtree: true });
  });
}"""


def grid(server: Server, folder: Path) -> Iterator[Row]:
    project = server.add_project(Repo.create(folder / "repo"))
    chatter = f"exec {shlex.join([sys.executable, '-I', '-S', '-c', _CHATTER])}"
    scripts = ["echo ready; exec cat", *[chatter] * (PANES - 1)]
    runs = [server.start_task(project, script)["run_id"] for script in scripts]
    grids = [{"id": "all", "name": "All", "runs": runs}]
    server.call("PUT", "/grids", json={"revision": 0, "grids": grids})
    with chromium() as browser:
        tab = Tab(browser, server, "desktop").sign_in()
        tab.go("/grids/all")
        expect(tab.page.locator(".xterm-rows")).to_contain_text(["ready"] * PANES)
        among = _median_echo(tab)
        tab.button("Enlarge").first.click()
        alone = _median_echo(tab)
    name = f"Key to its echo on screen, {PANES} panes, the others printing 10 lines a second"
    yield Row(name, among, "that pane alone", alone, "100 ms", among < 100)


def _median_echo(tab: Tab) -> float:
    tab.page.locator(".terminal-host").first.click()
    times = []
    for _ in range(KEYS):
        tab.page.evaluate(_WATCH)
        tab.page.keyboard.press("z")
        times.append(tab.page.evaluate("echoed"))
    return statistics.median(times)
