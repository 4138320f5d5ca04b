"""Goal mode, with the test making the hook calls that Claude Code would."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from dalang.runs.methods.catalog import methods
from tests.support.server import Server
from tests.support.talk import Talk
from tests.support.waiting import wait_for

STAND_IN = """#!/bin/sh
case "$1" in
--version) echo "2.1.0 (Claude Code)" ;;
auth) echo '{"loggedIn": true, "authMethod": "claude.ai"}' ;;
plugin) mkdir -p "$CLAUDE_CONFIG_DIR/plugins/cache/m/superpowers/1/skills/brainstorming"
        touch "$CLAUDE_CONFIG_DIR/plugins/cache/m/superpowers/1/skills/brainstorming/SKILL.md" ;;
*) exec sleep 600 ;;
esac
"""
#: It passes work whose diff has the word "polished", and otherwise says what `judge.txt` does.
JUDGE = """grep -q '^+polished' && echo '{"met": true, "reason": "It shines."}' || cat "$0" """


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(folder := tmp_path_factory.mktemp("goals"))
    (cli := folder / "claude").write_text(STAND_IN)
    cli.chmod(0o755)
    claude = {"command": [str(cli)], "env": {"CLAUDE_CONFIG_DIR": str(folder / "claude-home")}}
    judge = {"command": ["sh", "-c", JUDGE, str(folder / "judge.txt")]}
    server.configure(agents={"claude": claude, "judge": judge}, judge={"agent": "judge"})
    try:
        yield server.start()
    finally:
        server.close()


class Agent(Talk):
    def __init__(self, server, project, **fields):
        super().__init__(server, server.start_task(project, "Work", agent="claude", **fields))
        wait_for(lambda: server.events(self.task, "run.launched"))
        self.hook("UserPromptSubmit")

    def begin_hook(self, event):
        link = [sys.executable, "-I", "-S", self.server.home.bin / "link.py", "held-hook"]
        folder = self.server.home.runs / self.run_id
        hook = subprocess.Popen([*link, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        with hook.stdin:
            hook.stdin.write(json.dumps({"hook_event_name": event, "session_id": "one"}).encode())
        return hook

    def hook(self, event):
        return reason_of(self.begin_hook(event))

    def report_phase(self):
        token = (self.server.home.runs / self.run_id / "token").read_text()
        assert self.server.client(token).post("/api/run/phase", json={}).is_success

    def told(self):
        return self.server.get(f"{self.path}/prompt")["instructions"]


def reason_of(hook):
    with hook:
        return json.loads(hook.stdout.read() or "{}").get("reason")


def test_every_ninth_round_goes_by_message_and_after_25_a_person_is_asked(server, project):
    agent, by_message = Agent(server, project, goal_mode=True), []
    for round_number in range(1, 26):
        if agent.hook("Stop") is None:
            by_message.append(round_number)
            message = server.get(f"{agent.path}/messages")[0]
            assert "These phases are not reported: Do" in message["text"]
            server.post(f"{agent.path}/messages/{message['id']}/cancel")  # nothing here reads it
            agent.hook("UserPromptSubmit")
    assert (by_message, agent.questions()) == ([9, 18], [])

    assert agent.hook("Stop") is None
    question = agent.question()
    assert "sent back 25 times" in question["text"]
    assert agent.run()["status"] == "waiting"
    agent.answer(question, "Stop checking")
    agent.wait_status("idle")
    agent.report_phase()
    server.wait_done(agent.task)


def test_verify_and_then_a_judge_decide_and_a_killed_server_loses_no_round(server, project):
    server.configure(tasks={"goal_condition": "The global one"})
    agent = Agent(server, project, payload={"done_when": "It shines"}, verify="cat result.txt")
    server.configure(tasks={"goal_condition": ""})
    assert "It shines" in agent.told()
    assert "global" not in agent.told()
    assert "plan" not in agent.told().lower()
    agent.report_phase()

    server.restart(DALANG_CRASH_AT="goal.checked")
    waiting = agent.begin_hook("Stop")
    server.process.wait(30)
    server.start()
    assert "result.txt: No such file" in reason_of(waiting)
    assert server.get(f"/tasks/{agent.task['id']}/goal")["rounds"] == 1

    (result := Path(agent.task["worktree"], "result.txt")).write_text("rough\n")
    (server.folder / "judge.txt").write_text('{"met": false, "reason": "It is dull."}')
    assert "It is dull." in agent.hook("Stop")
    assert (agent.run()["status"], server.task(agent.task)["stage"]) == ("working", "executing")

    (server.folder / "judge.txt").write_text('{"met": "yes", "reason": "Trust me."}')
    assert agent.hook("Stop") is None
    assert "could not check the goal" in agent.question()["text"]
    result.write_text("polished\n")
    agent.hook("UserPromptSubmit")  # an answer, typed in the terminal
    assert agent.hook("Stop") is None
    server.wait_done(agent.task)


def test_a_command_agent_never_uses_goal_mode(server, project):
    script = 'test "$DALANG_VERIFY_SCOPE" = full'
    task = server.finish_task(project, script, flow="goal", verify="false", verify_scope="full")
    assert server.get(f"/tasks/{task['id']}/goal") is None


def test_a_method_is_told_and_frozen_and_its_install_shows_at_once(server, project):
    def readiness():
        [method] = [each for each in server.get("/methods") if each["id"] == "superpowers"]
        return method["readiness"][0]

    assert readiness()["missing_packages"] == ["superpowers"]
    server.configure(tasks={"method": "superpowers"})
    bug, audit = (Agent(server, project, flow=flow) for flow in ("bug", "audit"))
    server.configure(tasks={"method": "plain"})
    assert server.task(bug.task)["method"] == "superpowers"
    assert "Audit: superpowers:systematic-debugging" in bug.told()
    assert "docs/superpowers/plans/" in bug.told()
    for only_for_code in ("verification-before-completion", "zero tests", "dead code"):
        assert (only_for_code in bug.told(), only_for_code in audit.told()) == (True, False)
    example = json.loads(audit.told().split("```json")[1].split("```")[0])
    assert set(example["escalation"]) == {"target", "reason", "alternatives", "prefill"}

    shell = server.post("/methods/superpowers/install", agent="claude", project=project)
    wait_for(lambda: server.get(f"/runs/{shell['id']}")["status"] == "exited")
    assert "plugin install superpowers@" in server.get(f"/runs/{shell['id']}/log")["text"]
    assert readiness()["missing_packages"] == []
    assert readiness()["missing_skills"] == methods()["superpowers"].all_skills[1:]
