from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.talk import Talk
from tests.support.viewer import Viewer
from tests.support.waiting import wait_for

View = Callable[..., Viewer]
RECORDER = "stty raw -echo; echo ready; exec cat > keys"


@pytest.fixture
def view() -> Iterator[View]:
    with ExitStack() as viewers:

        def attach(talk: Talk, **options: Any) -> Viewer:
            return viewers.enter_context(closing(Viewer(talk.server, talk.run_id, **options)))

        yield attach


def start(server: Server, project: str, script: str) -> Talk:
    return Talk(server, server.start_task(project, script))


def recorded(talk: Talk) -> bytes:
    keys = Path(talk.server.task(talk.task)["worktree"]) / "keys"
    return keys.read_bytes() if keys.exists() else b""


def size(talk: Talk) -> str:
    return talk.server.tmux("list-panes", "-t", talk.pane, "-F", "#{pane_width}x#{pane_height}")[
        :-1
    ]


def test_a_viewer_waits_for_the_launch_and_bytes_go_both_ways(
    server: Server, project: str, view: View
) -> None:
    talk = start(server, project, 'echo ready; read -r word; echo "got $word"; read -r word')
    viewer = view(talk).wait_output("ready")
    viewer.socket.send("héllo 世界\r".encode())
    viewer.wait_output("got héllo 世界")

    viewer.socket.send(b"\r")
    assert viewer.wait_frame("closing")["reason"] == "The run's terminal has closed."
    with pytest.raises(ConnectionClosed) as closed:
        viewer.socket.recv(timeout=45)
    assert closed.value.rcvd.code == 1000


def test_a_large_paste_arrives_whole_and_output_is_compressed(
    server: Server, project: str, view: View
) -> None:
    talk = start(server, project, RECORDER)
    viewer = view(talk).wait_output("ready")
    text = "".join(f"{number:07} " for number in range(16_000))
    viewer.send("input", data=text, seq=1)
    viewer.wait_frame("ack", seq=1)
    wait_for(lambda: recorded(talk) == text.encode())
    assert "permessage-deflate" in viewer.socket.response.headers["Sec-WebSocket-Extensions"]


def test_the_large_viewer_regains_its_size(server: Server, project: str, view: View) -> None:
    talk = start(server, project, RECORDER)
    large = view(talk, cols=200, rows=50).wait_output("ready")
    small = view(talk, cols=45, rows=20).wait_output("ready")
    small.send("resize", cols=40, rows=18)
    wait_for(lambda: size(talk) == "40x18")

    large.socket.send(b"L")  # whoever types gets a screen that fits
    wait_for(lambda: size(talk) == "200x50" and recorded(talk) == b"L")
    small.socket.send(b"s")
    wait_for(lambda: size(talk) == "40x18")
    small.close()
    wait_for(lambda: size(talk) == "200x50")


@pytest.mark.parametrize("screen", ["", r"\033[?1049h"], ids=["normal", "alternate"])
def test_earlier_output_is_replayed_once_and_whole(
    server: Server, project: str, view: View, screen: str
) -> None:
    talk = start(server, project, f"printf '{screen}'; seq -f 'line-%04g' 2000; exec sleep 600")
    talk.wait_screen("line-2000")
    lines = [f"line-{number:04}" for number in range(1, 2001)]

    replay = view(talk, cols=120, rows=40).wait_output("line-2000").output.decode()
    assert [replay.count(line) for line in lines[:1950]] == [1] * 1950
    assert server.get(f"{talk.path}/history")["text"].split() == lines
    assert b"line-0001" not in view(talk, history=0).wait_output("line-2000").output


def test_a_stalled_viewer_holds_up_nobody_and_is_repainted(
    server: Server, project: str, view: View
) -> None:
    flood = "while [ ! -e enough ]; do head -c 30000 /dev/urandom | base64; done"
    talk = start(server, project, f"{flood}; echo flood-over; exec sleep 600")
    stalled, healthy = view(talk, paced=1, history=0), view(talk, history=0)
    healthy.read_until(lambda: len(healthy.output) > 600_000)
    stalled.read_until(lambda: len(stalled.output) > 256 * 1024)
    (Path(server.task(talk.task)["worktree"]) / "enough").touch()
    healthy.wait_output("flood-over")

    stalled.send("input", data="", seq=1)
    stalled.wait_frame("ack")
    assert len(stalled.output) < 400_000
    assert b"flood-over" not in stalled.output
    stalled.send("drawn", bytes=len(stalled.output))
    stalled.wait_output("flood-over")


def test_input_is_applied_once_across_a_killed_server(
    own_server: Server, repo: Repo, view: View
) -> None:
    talk = start(own_server, own_server.add_project(repo), RECORDER)
    before = view(talk, viewer="tab").wait_output("ready")
    before.send("input", data="one ", seq=1)
    wait_for(lambda: recorded(talk) == b"one ")
    before.wait_frame("ack", seq=1)
    own_server.restart()

    after = view(talk, viewer="tab")
    assert after.wait_frame("hello")["applied"] == 1
    after.send("input", data="one ", seq=1)
    after.send("input", data="two", seq=2)
    wait_for(lambda: recorded(talk).endswith(b"two"))
    assert recorded(talk) == b"one two"
    assert own_server.tmux("list-clients").count("\n") == 1


def test_a_draft_holds_a_message_until_it_is_cleared(
    server: Server, project: str, view: View
) -> None:
    talk = start(server, project, RECORDER)
    viewer = view(talk).wait_output("ready")
    viewer.socket.send(b"\x1b[I\x1b[?1;2c")
    for key in "half a":
        viewer.socket.send(key.encode())
    talk.until(lambda: talk.run()["draft"])
    message = talk.send("A message")
    talk.wait_message(message, "held")

    view(talk).wait_output("ready").socket.send(b"\x15")
    talk.wait_message(message, "sent")
    assert b"half a\x15A message" in wait_for(lambda: b"\r" in recorded(talk) and recorded(talk))
    changes = server.events(talk.task, "run.draft_changed")
    assert [change["data"]["draft"] for change in changes] == [True, False]


def test_a_password_prompt_is_announced(server: Server, project: str, view: View) -> None:
    script = "stty -echo; echo Password:; read -r secret; stty echo; echo thanks; exec sleep 600"
    viewer = view(start(server, project, script), paced=1)
    viewer.wait_frame("secret", on=True)
    viewer.socket.send(b"hunter2\r")
    viewer.wait_frame("secret", on=False)
    assert b"hunter2" not in viewer.wait_output("thanks").output


def test_a_reader_watches_but_neither_types_nor_resizes(
    server: Server, project: str, view: View
) -> None:
    talk = start(server, project, RECORDER)
    owner = view(talk, cols=150, rows=45).wait_output("ready")
    token = server.post("/tokens", name="reader", capabilities=["runs:read", "runs:write"])["token"]
    reader = view(talk, token=token, cols=30, rows=10).wait_output("ready")
    assert reader.wait_frame("hello")["can_type"] is False
    reader.send("input", data="reader", seq=1)
    reader.wait_frame("ack")
    assert size(talk) == "150x45"

    owner.socket.send(b"owner")
    assert wait_for(lambda: len(recorded(talk)) >= 5 and recorded(talk)) == b"owner"
    upload = server.client(token).post(f"/api{talk.path}/attachments?name=a", content=b"x")
    assert upload.status_code == 403


def test_revoking_a_token_ends_its_socket(server: Server, project: str, view: View) -> None:
    talk = start(server, project, RECORDER)
    token = server.post("/tokens", name="typist", capabilities=["runs:read", "runs:spawn"])
    viewer = view(talk, token=token["token"]).wait_output("ready")
    viewer.send("input", data="x")
    wait_for(lambda: server.get("/audit-log", who=token["id"], type="terminal.typed"))
    server.call("DELETE", f"/tokens/{token['id']}")
    with pytest.raises(ConnectionClosed):
        viewer.wait_output("never printed")
    wait_for(lambda: server.tmux("list-clients") == "")


def test_refusals_say_why(server: Server, project: str, view: View) -> None:
    talk = start(server, project, RECORDER)
    with pytest.raises(InvalidStatus, match="401"):
        view(talk, token="wrong")
    token = server.post("/tokens", name="tasks", capabilities=["tasks:read"])["token"]
    with pytest.raises(InvalidStatus, match="403"):
        view(talk, token=token)
    with closing(Viewer(server, "nosuchrun")) as lost:
        assert "nosuchrun" in lost.wait_frame("closing")["reason"]

    garbled = view(talk)
    garbled.send("resize", cols=0, rows=10)
    assert "cols" in garbled.wait_frame("closing")["reason"]


def test_a_flood_of_frames_is_refused(server: Server, project: str, view: View) -> None:
    viewer = view(start(server, project, RECORDER)).wait_output("ready")
    with suppress(ConnectionClosed):
        for _ in range(12_001):  # enough, even if the minute turns meanwhile
            viewer.socket.send(b"x")
    assert "6,000 frames a minute" in viewer.wait_frame("closing")["reason"]


def test_an_attachment_is_stored_outside_the_worktree(server: Server, project: str) -> None:
    talk = start(server, project, RECORDER)
    address, content = f"/api{talk.path}/attachments", bytes(range(256)) * 8192
    reply = server.http.post(address, params={"name": "../../a $(b).png"}, content=content)
    stored = Path(reply.json()["path"])
    assert stored.parent == server.home.runs / talk.run_id / "attachments"
    assert stored.name.endswith("a_b_.png")
    assert stored.read_bytes() == content


def test_a_viewer_that_leaves_leaves_no_process(server: Server, project: str, view: View) -> None:
    talk = start(server, project, RECORDER)
    viewer = view(talk).wait_output("ready")
    children = psutil.Process(server.process.pid).children
    [client] = [child for child in children() if "attach-session" in child.cmdline()]
    viewer.close()
    wait_for(lambda: client not in children())
