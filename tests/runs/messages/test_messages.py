"""Messages to programs that cannot acknowledge. The real CLIs are in the journeys."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from websockets.sync.client import connect

from dalang.agents.session import SessionEnded
from dalang.agents.terminal.keyboard import LONGEST_LINE, Keyboard
from dalang.runs.runs.files import install_scripts
from dalang.system.tmux import Tmux
from tests.support.talk import Talk
from tests.support.waiting import wait_for


class Listener(Talk):
    def __init__(self, server, project, folder, mode="lines"):
        self.file = folder / "heard.jsonl"
        self.file.touch()
        argv = [sys.executable, "-I", Path(__file__).with_name("listener.py"), mode, self.file]
        super().__init__(server, server.start_task(project, f"exec {shlex.join(map(str, argv))}"))

    def heard(self):
        return [json.loads(line) for line in self.file.read_text().splitlines()]

    def wait_heard(self, texts):
        self.until(lambda: len(self.heard()) >= len(texts))
        assert self.heard() == texts

    def send_now(self, text):
        """Without the wait for a program that has only just started."""
        message = self.send(text)
        self.server.http.post(f"/api{self.path}/messages/{message['id']}/send-now")
        return message


def test_a_program_that_is_deaf_after_starting_and_after_a_paste_gets_each_once(
    server, project, tmp_path
):
    talk = Listener(server, project, tmp_path, "keys")
    texts = ["é\tline\n" * (size // 8) + "end" for size in (200, 4096, 65536)]
    sent = [talk.send(text) for text in texts]
    assert talk.wait_message(sent[0], "held")["reason"] == "The run is starting."
    talk.wait_message(sent[-1], "sent")
    talk.wait_heard(texts)


def test_a_line_reader_gets_text_as_text_and_no_line_that_would_be_cut(server, project, tmp_path):
    talk = Listener(server, project, tmp_path)
    too_long = talk.send_now("é" * (LONGEST_LINE // 2 + 1))
    for text in ("x" * LONGEST_LINE, "a\x03\x04\x15\x7fb\rc; #{pid} $(id)\n"):
        talk.send_now(text)
    assert "would cut" in talk.wait_message(too_long, "failed")["reason"]
    talk.wait_heard(["x" * LONGEST_LINE, "a␃␄␕�b", "c; #{pid} $(id)"])


def test_a_draft_holds_messages_until_it_is_sent(server, project, tmp_path):
    talk = Listener(server, project, tmp_path)
    talk.wait_status("working")
    url = f"{server.url.replace('http', 'ws')}/api{talk.path}/terminal?cols=80&rows=24"
    login = {"Authorization": f"Bearer {server.token}"}
    with connect(url, additional_headers=login, proxy=None) as terminal:
        terminal.send(b"half a sen")
        talk.wait_screen("half a sen")
        first, second = talk.send("news"), talk.send("never mind")
        talk.until(lambda: "unsent text" in (talk.states()[0][1] or ""))
        server.post(f"{talk.path}/messages/{second['id']}/cancel")
        terminal.send(b"tence\r")
        talk.wait_heard(["half a sentence", "news"])
    talk.wait_message(first, "sent")
    assert server.refusal("POST", f"{talk.path}/messages/{first['id']}/cancel")["status"] == 409
    assert [state for state, _ in talk.states()] == ["sent", "cancelled"]


@pytest.mark.slow
def test_a_server_killed_at_any_step_neither_loses_nor_repeats(new_server, repo, tmp_path):
    server = new_server.start(DALANG_CRASH_AT="message.staged")
    talk = Listener(server, server.add_project(repo), tmp_path)
    talk.send("first")
    for point in ("message.sending", "message.pasted", "message.entered"):
        assert server.process.wait(30) == -9
        server.spawn(DALANG_CRASH_AT=point)
    assert server.process.wait(30) == -9
    server.start()
    talk.send("second")
    talk.wait_heard(["first", "second"])


async def test_a_paste_into_a_dead_pane_is_refused_and_tmux_survives(new_server):
    new_server.home.create()
    install_scripts(new_server.home)
    tmux, keyboard = Tmux(new_server.home), Keyboard(new_server.home, "dead")
    await tmux.start("dead", ["sh", "-c", "exit"])
    wait_for(lambda: new_server.tmux("display", "-p", "#{pane_dead}") == "1\n")
    await keyboard.stage("text", "hello")
    with pytest.raises(SessionEnded):
        await keyboard.paste("text")
    assert await keyboard.staged() == ["text"]


def test_a_message_wakes_a_parked_run(server, project, tmp_path):
    talk = Listener(server, project, tmp_path)
    talk.wait_status("working")
    server.post(f"{talk.path}/pause")
    talk.wait_status("parked")
    talk.send_now("wake up")
    talk.wait_heard(["wake up"])


def test_a_program_may_end_on_a_message(server, project):
    talk = Talk(server, server.start_task(project, "read line"))
    last, unheard = talk.send("goodbye"), talk.send("x" * (LONGEST_LINE + 1))
    talk.wait_status("exited")
    talk.wait_message(last, "sent")
    talk.wait_message(unheard, "failed")


def test_bad_messages_are_refused(server, project):
    talk = Talk(server, server.start_task(project, "sleep 600"))
    for text, cause in ((" \n", "empty"), ("a\0b", "NUL"), ("x" * 100_001, "100,000")):
        assert cause in server.refusal("POST", f"{talk.path}/messages", text=text)["message"]
    reader = server.client(
        server.post("/tokens", name="reader", capabilities=["runs:read"])["token"]
    )
    assert reader.post(f"/api{talk.path}/messages", json={"text": "hi"}).status_code == 403
    assert talk.states() == []
