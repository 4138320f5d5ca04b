import signal
from collections.abc import Callable
from pathlib import Path

import pytest
from playwright.sync_api import WebSocketRoute, expect

from tests.support.browser import Tab
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.talk import Talk
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

NewTab = Callable[..., Tab]
RECORDER = "stty raw -echo; echo ready; exec cat > keys"


def watch(tab: Tab, project: str, script: str) -> Talk:
    """Start a task whose script prints "ready", and put the cursor in its terminal."""
    talk = Talk(tab.server, tab.server.start_task(project, script))
    talk.wait_status("working")
    tab.sign_in().go(f"/tasks/{talk.task['id']}")
    tab.wait_terminal("ready")
    if tab.screen == "phone":
        expect(tab.field("Terminal input")).not_to_be_focused()
        tab.page.locator(".xterm").click()
    expect(tab.field("Terminal input")).to_be_focused()
    return talk


def recorded(talk: Talk) -> str:
    keys = Path(talk.server.task(talk.task)["worktree"]) / "keys"
    return keys.read_bytes().decode() if keys.exists() else ""


def wait_recorded(talk: Talk, keys: str) -> None:
    wait_for(lambda: recorded(talk) == keys, lambda: f"{keys!r}, not {recorded(talk)!r}")


def swipe_down(tab: Tab) -> None:
    devtools = tab.page.context.new_cdp_session(tab.page)
    moves = [("touchMove", y) for y in range(320, 520, 20)]
    for kind, y in [("touchStart", 300), *moves, ("touchEnd", None)]:
        fingers = [{"x": 180, "y": y}] if y else []
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})


def test_an_opened_terminal_has_the_keys_and_shift_enter_adds_a_line(
    server: Server, project: str, new_tab: NewTab
) -> None:
    talk = watch(tab := new_tab(server), project, RECORDER)
    tab.view("Activity")
    tab.view("Terminal")
    tab.wait_terminal("ready")
    expect(tab.field("Terminal input")).to_be_focused()
    tab.page.keyboard.press("Shift+Enter")
    tab.page.keyboard.press("Enter")
    wait_recorded(talk, "\x1b\r\r")


def test_a_restart_loses_no_keystroke_and_no_event(
    own_server: Server, repo: Repo, new_tab: NewTab
) -> None:
    tab, project = new_tab(own_server), own_server.add_project(repo)
    tab.expected += ["WebSocket connection", "ERR_CONNECTION", "ERR_SOCKET_NOT_CONNECTED"]
    tab.expected += ["ERR_EMPTY_RESPONSE", "ERR_CONTENT_LENGTH_MISMATCH"]  # killed while replying
    talk = watch(tab, project, RECORDER)
    ending = own_server.start_task(project, "until [ -e go ]; do sleep 0.1; done; exit 3", "Other")
    worktree = Path(own_server.wait_status(ending, "working")["worktree"])
    tab.page.keyboard.type("before ")
    wait_recorded(talk, "before ")

    own_server.process.send_signal(signal.SIGSTOP)  # these keys leave the page, and are never read
    tab.page.keyboard.type("in flight ")
    own_server.kill()
    tab.sees("Not connected to the server")
    tab.page.keyboard.type("offline\nafter")
    tab.sees("in flight offline⏎after")
    (worktree / "go").touch()

    tab.follow("Inbox")
    tab.sees("Keys that you typed wait for their terminal. in flight offline⏎after")
    tab.follow("Runs")  # its script has never been fetched
    tab.sees("Waiting for the server")

    own_server.start()
    expect(tab.button("New terminal")).to_be_visible()
    tab.page.get_by_role("link", name="their terminal").click()
    tab.sees("Check the screen before this is submitted")
    wait_recorded(talk, "before in flight offline")
    tab.audit()
    tab.button("Send keys").click()
    wait_recorded(talk, "before in flight offline\rafter")
    expect(tab.page).to_have_title("(1) Needs you · 1 working · Dalang")
    expect(tab.page.locator("link[rel=icon]")).to_have_attribute("href", "/icons/failed.svg")


@pytest.mark.parametrize(("screen", "mode"), [("phone", r"\033[?1049h"), ("desktop", "")])
def test_earlier_output_is_reachable_and_scrolling_sends_no_keys(
    server: Server, project: str, new_tab: NewTab, screen: str, mode: str
) -> None:
    tab = new_tab(server, screen)
    talk = watch(tab, project, f"printf '{mode}'; seq -f 'line-%04g' 2000; {RECORDER}")
    earlier = tab.page.get_by_role("log", name="Earlier output")
    for _ in ("at first", "after a reconnection"):
        tab.wait_terminal("ready")
        if screen == "phone":
            swipe_down(tab)
        else:
            tab.page.locator(".xterm").hover()
            tab.page.mouse.wheel(0, 300)
            tab.page.mouse.wheel(0, -300)
        expect(earlier).to_contain_text("line-0001")
        assert earlier.inner_text().split()[:2000] == [f"line-{n:04}" for n in range(1, 2001)]
        tab.button("Back to live").click()
        tab.page.reload()
        tab.page.locator(".xterm").click()

    tab.wait_terminal("ready")
    tab.page.keyboard.type("!")
    wait_recorded(talk, "!")


def test_typing_shows_before_its_echo_and_the_screen_ends_as_tmux_has_it(
    server: Server, project: str, new_tab: NewTab
) -> None:
    tab = new_tab(server)
    held: list[tuple[WebSocketRoute, str | bytes]] = []
    holding = False

    def relay(page_end: WebSocketRoute) -> None:
        page_end.connect_to_server().on_message(
            lambda frame: held.append((page_end, frame)) if holding else page_end.send(frame)
        )

    tab.page.route_web_socket("**/terminal?*", relay)
    talk = watch(tab, project, "printf 'ready> '; exec cat > keys")
    holding = True
    tab.page.keyboard.type("guess")
    guess = tab.page.locator(".terminal-guess")
    expect(guess).to_have_text("guess")

    holding = False
    for page_end, frame in held:
        page_end.send(frame)
    tab.wait_terminal("ready> guess")
    expect(guess).to_be_hidden()
    assert tab.page.locator(".xterm-rows").inner_text().split() == talk.screen().split()


def test_on_screen_keys_paste_and_attachments(
    server: Server, project: str, new_tab: NewTab, tmp_path: Path
) -> None:
    tab = new_tab(server, "phone", permissions=["clipboard-read", "clipboard-write"])
    talk = watch(tab, project, rf"printf '\033[?2004h'; {RECORDER}")
    for key in ("Esc", "Down", "ctrl"):
        tab.button(key).tap()
    tab.page.keyboard.type("c")
    tab.page.evaluate("navigator.clipboard.writeText('two\\nlines\\x1b[201~')")
    tab.page.keyboard.press("Control+v")
    typed = "\x1b\x1b[B\x03\x1b[200~two\rlines[201~\x1b[201~"
    wait_recorded(talk, typed)

    (tmp_path / "a shot.png").write_bytes(b"\x89PNG\xff")
    tab.page.locator(".terminal-frame [type=file]").set_input_files(tmp_path / "a shot.png")
    wait_for(lambda: "a_shot.png \x1b[201~" in recorded(talk))
    path = recorded(talk).removeprefix(f"{typed}\x1b[200~").removesuffix(" \x1b[201~")
    assert Path(path).read_bytes() == b"\x89PNG\xff"


def test_an_idle_page_asks_the_server_for_nothing(
    server: Server, project: str, new_tab: NewTab
) -> None:
    tab = new_tab(server)
    tab.page.clock.install()
    watch(tab, project, RECORDER)
    tab.page.clock.run_for(5000)

    requests: list[str] = []
    tab.page.on("request", lambda request: requests.append(request.url))
    tab.page.on("websocket", lambda socket: requests.append(socket.url))
    tab.page.clock.run_for("05:00")
    tab.page.evaluate("fetch('/api/health')")
    assert requests == [f"{server.url}/api/health"]
