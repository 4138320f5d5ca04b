"""The page in Chromium: typing over a slow link, a long diff, and a long conversation."""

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
from tests.support.stand_in import StandIn, install_stand_in
from tests.support.talk import Talk
from tests.support.transcript import calls, returns, says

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
# The time between frames while a box scrolls by, a fifth of a screen at a time.
_SCROLL = """async ([box, step]) => {
  const view = document.querySelector(box), gaps = [];
  let scrolled = 0;
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 300; frame++) {
    const top = view.scrollTop;
    view.scrollTop += step;
    scrolled += Math.abs(view.scrollTop - top);
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return { gaps, scrolled };
}"""
# Sets `shown` to the wall clock's time at the first frame that has this text as its last words.
_AWAIT_WORDS = """(text) => {
  window.shown = new Promise(function look(resolve) {
    const last = document.querySelector(".conversation-block:last-child > :last-child");
    if (last?.textContent === text) resolve(Date.now());
    else requestAnimationFrame(() => look(resolve));
  });
}"""
_CLICK = "(link) => { const now = Date.now(); link.click(); return now; }"
_ITEMS = 10_000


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
        scroll = tab.page.evaluate(_SCROLL, [".workspace-view", 180])
    assert scroll["scrolled"] > 50_000, "the diff did not scroll"
    p95 = statistics.quantiles(scroll["gaps"], n=20)[-1]
    name = "Frame time scrolling a 5,000-line diff, p95"
    yield Row(name, p95, "a frame at 60 Hz", FRAME_MS, "100 ms", p95 < 100)


def _step(n: int) -> str:
    """Four items."""
    words = f"Step {n} is **done**, and `part_{n}.py` has changed:\n\n- one thing\n- and another"
    ran = (calls(f"{n}.{k}", command="make") + returns(f"{n}.{k}", "ok\n" * 40) for k in range(3))
    return "".join(ran) + says(words)


def long_conversation(server: Server, folder: Path) -> Iterator[Row]:
    install_stand_in(server)
    agent = StandIn(server, server.add_project(Repo.create(folder / "repo")), "A long talk")
    agent.append("".join(map(_step, range(_ITEMS // 4))) + says("The end."))
    assert Talk(server, agent.task).conversation()[-1]["text"] == "The end."
    with chromium() as browser:
        page = (tab := Tab(browser, server, "desktop").sign_in()).page
        link = page.get_by_role("navigation", name="Main").get_by_role("link", name="A long talk")

        def opening() -> float:
            tab.follow("Inbox")
            tab.sees("Nothing needs you")
            page.evaluate(_AWAIT_WORDS, "The end.")
            clicked = link.evaluate(_CLICK)
            return page.evaluate("shown") - clicked

        def arrival(n: int) -> float:
            page.evaluate(_AWAIT_WORDS, f"News {n}")
            written = time.time() * 1000
            agent.append(says(f"News {n}"))
            return page.evaluate("shown") - written

        first, *again = (opening() for _ in range(8))
        arrivals = [arrival(n) for n in range(100)]
        scrolls = {"paging back": page.evaluate(_SCROLL, [".conversation", -180])}
        while page.evaluate("!!document.querySelector('.conversation-top')"):
            page.locator(".conversation").evaluate("box => { box.scrollTop = 0 }")
            page.wait_for_timeout(50)
        scrolls["all loaded"] = page.evaluate(_SCROLL, [".conversation", 180])
    p95 = statistics.quantiles(arrivals, n=20)[-1]
    name = "A transcript's new line to its item on the page, p95"
    yield Row(name, p95, "the median", statistics.median(arrivals), "100 ms", p95 < 100)
    name, opened = f"Opening a conversation of {_ITEMS:,} items", statistics.median(again)
    yield Row(name, opened, "the first time, loading its code", first, "300 ms", opened < 300)
    for state, scroll in scrolls.items():
        assert scroll["scrolled"] > 10_000, "the conversation did not scroll"
        p95 = statistics.quantiles(scroll["gaps"], n=20)[-1]
        name = f"Frame time scrolling it, {state}, p95"
        yield Row(name, p95, "a frame at 60 Hz", FRAME_MS, "50 ms", p95 < 50)


MEASURES = (slow_link, long_diff, long_conversation)
