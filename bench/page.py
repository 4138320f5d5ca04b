"""The page in Chromium: typing over a slow link, and a long diff."""

import socket
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from playwright.sync_api import expect

from bench.measures import Row
from tests.support.browser import Tab, chromium
from tests.support.repos import Repo
from tests.support.server import Server

ROUND_TRIP_SECONDS, FRAME_MS = 0.2, 1000 / 60
# From the key to the first change that shows it, as a guess and as the real echo.
_WATCH = """() => {
  let pressed;
  addEventListener("keydown", (key) => (pressed = key.timeStamp), { capture: true, once: true });
  const shown = (selector) => new Promise((resolve) => {
    const count = () => (document.querySelector(selector)?.textContent ?? "").split("z").length;
    const before = count();
    new MutationObserver((_, observer) => {
      if (count() <= before) return;
      observer.disconnect();
      resolve(performance.now() - pressed);
    }).observe(document.body, { childList: true, subtree: true, characterData: true });
  });
  window.shown = Promise.all([shown(".terminal-guess"), shown(".xterm-rows")]);
}"""
# The time between frames while the diff scrolls by, a fifth of a screen at a time.
_SCROLL = """async () => {
  const view = document.querySelector(".workspace-view"), gaps = [];
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 300; frame++) {
    view.scrollTop += 180;
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return { gaps, scrolled: view.scrollTop };
}"""


def _delay(source: socket.socket, target: socket.socket) -> None:
    in_flight: SimpleQueue[tuple[float, bytes]] = SimpleQueue()

    def deliver() -> None:
        with suppress(OSError), target:
            while (packet := in_flight.get())[1]:
                time.sleep(max(0, packet[0] - time.monotonic()))
                target.sendall(packet[1])
            target.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=deliver, daemon=True).start()
    with suppress(OSError):
        while data := source.recv(1 << 16):
            in_flight.put((time.monotonic() + ROUND_TRIP_SECONDS / 2, data))
    in_flight.put((0, b""))


@contextmanager
def _slow_link(port: int) -> Iterator[int]:
    """A port on loopback that reaches `port`, half a round trip later each way."""

    def accept() -> None:
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for source, target in (ends, ends[::-1]):
                    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_delay, args=(source, target), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]


def slow_link(server: Server, folder: Path) -> Iterator[Row]:
    project = server.add_project(Repo.create(folder / "repo"))
    task = server.start_task(project, "printf 'ready> '; exec cat")
    with chromium() as browser, _slow_link(server.port) as port:
        tab = Tab(browser, server, "desktop").sign_in()
        tab.page.goto(f"http://127.0.0.1:{port}/tasks/{task['id']}")
        tab.wait_terminal("ready>")
        tab.page.locator(".terminal-host").click()
        times = []
        for _ in range(30):
            tab.page.evaluate(_WATCH)
            tab.page.keyboard.press("z")
            times.append(tab.page.evaluate("shown"))
        shown = tab.page.locator(".xterm-rows").inner_text().split()
    same = shown == server.tmux("capture-pane", "-p", "-t", f"run-{task['run_id']}").split()
    guessed, echoed = map(statistics.median, zip(*times, strict=True))
    name, target = "Key to character at 200 ms round trip", "one frame; then tmux's own screen"
    yield Row(name, guessed, "its real echo", echoed, target, guessed < FRAME_MS and same)


def long_diff(server: Server, folder: Path) -> Iterator[Row]:
    project = server.add_project(Repo.create(folder / "repo"))
    script = "seq 5000 | sed 's/.*/value_& = compute(&, \"text\")  # note/' > long.py"
    task = server.finish_task(project, script)
    with chromium() as browser:
        tab = Tab(browser, server, "desktop").sign_in()
        tab.go(f"/tasks/{task['id']}?tab=changes")
        expect(tab.page.get_by_text("value_1", exact=False).first).to_be_visible()
        scroll = tab.page.evaluate(_SCROLL)
    assert scroll["scrolled"] > 50_000, "the diff did not scroll"
    p95 = statistics.quantiles(scroll["gaps"], n=20)[-1]
    name = "Frame time scrolling a 5,000-line diff, p95"
    yield Row(name, p95, "a frame at 60 Hz", FRAME_MS, "100 ms", p95 < 100)


MEASURES = (slow_link, long_diff)
