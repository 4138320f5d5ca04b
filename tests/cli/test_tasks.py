import json
import sys
from pathlib import Path

import pytest

from tests.support.screen import Screen
from tests.support.server import Server
from tests.support.shell import Shell
from tests.support.waiting import wait_for

SPOOF = "\x1b]0;spoofed\x07[red]"


def start(user: Shell, script: str) -> dict:
    return user.json("task", "add", "A task", "--body", "-", "--start", stdin=script)


def test_a_task_from_backlog_to_landed(user: Shell) -> None:
    script = f"echo '{SPOOF}' > new.txt; dalang phase done"
    task = user.json("task", "add", "[red]Not[/] markup :smile:", "--body", script)
    assert {"id", "title", "stage", "branch", "worktree", "run_id", "landing"} <= task.keys()
    short = task["id"][:7]
    assert "backlog  just now  [red]Not[/] markup :smile:" in user.dalang("task", "list")
    assert " \n" not in user.dalang("task", "list") + user.dalang("task", "show", short)
    assert "has not started" in user.refusal("task", "wait", short, "--timeout", "0")

    user.dalang("task", "start", short, "--yes")
    assert user.json("task", "wait", short, "--for", "done")["stage"] == "done"
    diff = user.dalang("task", "diff", short)
    assert "+\ufffd]0;spoofed\ufffd[red]" in diff
    assert "new.txt" in user.dalang("task", "diff", short, "--stat")

    unqueued = user.refusal("task", "wait", short, "--for", "landed", "--timeout", "0")
    assert "nobody has queued it" in unqueued
    user.dalang("task", "land", short)
    assert "unverified" in user.dalang("task", "wait", short, "--for", "landed")
    assert user.git("rev-parse", "main") in user.dalang("task", "show", short)
    assert "Landed: [red]Not" in user.dalang("notification", "list")
    user.dalang("notification", "read")
    assert user.json("notification", "list") == []


def test_the_project_comes_from_the_folder(user: Shell, server: Server, project: str) -> None:
    server.post("/tasks", project=project, title="Elsewhere")
    task = start(user, "sleep 600")
    worktree = Path(server.wait_status(task, "working")["worktree"])
    for folder in (user.write("deep/er/file", "").parent, worktree):
        assert [row["id"] for row in user.within(folder).json("task", "list")] == [task["id"]]
    outside = user.within(user.cwd.parent)
    assert {"Elsewhere", "A task"} <= {row["title"] for row in outside.json("task", "list")}
    for typed in (task["project_id"], str(user.cwd), "./my repo"):
        assert len(outside.json("task", "list", "--project", typed)) == 1
    assert "--project" in outside.refusal("task", "add", "Homeless")


def test_a_live_run_needs_consent_and_cancel_stops_it(user: Shell, server: Server) -> None:
    task = start(user, "sleep 600")
    server.wait_status(task, "working")
    for verb in ("done", "delete"):
        assert "--yes" in user.refusal("task", verb, task["id"])
    user.dalang("task", "cancel", task["id"])
    assert user.json("run", "show", task["run_id"])["status"] == "exited"
    assert "was cancelled" in user.refusal("task", "wait", task["id"])
    user.dalang("task", "delete", task["id"])
    assert user.json("task", "list") == []
    user.dalang("task", "restore", task["id"])
    assert len(user.json("task", "list")) == 1


def test_send_log_stop_and_resume(user: Shell, server: Server) -> None:
    task = start(user, 'echo ready; read line; echo "got $line"; sleep 600')
    run_id = server.wait_status(task, "working")["run_id"]
    assert {"id", "state"} <= user.json("run", "send", run_id, "-", stdin="a note\n").keys()
    wait_for(lambda: "got a note" in user.dalang("run", "log", run_id))
    assert "working" in user.dalang("run", "list", "--live")
    assert "exited" in user.dalang("run", "stop", run_id)
    assert "dalang task start" in user.refusal("task", "wait", task["id"])
    user.dalang("run", "resume", run_id)
    assert [row["cause"] for row in user.json("run", "history", run_id)] == ["resume", "start"]
    assert "stopped" in user.dalang("run", "history")


def test_attach_types_resizes_and_detaches(screen: Screen, user: Shell, server: Server) -> None:
    task = start(user, 'echo ready; while read word; do echo "$word is $(stty size)"; done')
    server.wait_status(task, "working")
    assert "needs a terminal" in user.refusal("run", "attach", task["run_id"])
    screen.enter(f'dalang run attach {task["run_id"][:7]}; echo "status $?"')
    screen.expect("ready")
    screen.enter("size")
    screen.expect("size is 30 100")
    screen.tmux("resize-window", "-x", "90", "-y", "25")
    wait_for(lambda: screen.enter("now") or "now is 25 90" in screen.text(), screen.text)
    screen.press("C-]")
    screen.expect("Detached. The run goes on.\nstatus 0")
    assert server.task(task)["run"]["status"] == "working"


def test_inside_a_run_only_its_own_token_is_used(user: Shell, server: Server) -> None:
    script = f"DALANG_URL={server.url} DALANG_TOKEN={server.token} dalang token list 2> said.txt; :"
    task = server.wait_done(start(user, script))
    assert "admin" in user.git("show", f"{task['branch']}:said.txt")
    assert "inside a run" in user.refusal("ask", "Anyone?")


def test_bad_input(user: Shell) -> None:
    assert "1 MiB" in user.refusal("task", "add", "-", "--json", stdin="x" * 10_000_000)
    assert "1 MiB" in user.refusal("task", "add", "-", stdin='"' * 1_000_000)
    assert "title" in user.refusal("task", "add", "x" * 100_000)
    for typed in ("nothing", "../status", "a b?c#d", ""):
        done = user.run("dalang", "task", "show", typed, "--json")
        assert (done.returncode, done.stdout, done.stderr[:6]) == (1, "", "Error:")


def test_project_settings(stranger: Shell) -> None:
    stranger.commit("Set up", {".dalang/project.toml": 'setup = "make deps"\n'})
    added = stranger.json("project", "add", ".", "--name", "Shop/Till", "--verify", "make test")
    assert added["unaccepted"] == {"setup": "make deps"}
    assert "make deps" in stranger.refusal("project", "accept")
    assert stranger.json("project", "accept", "--yes")["unaccepted"] == {}
    changed = stranger.json("project", "set", "--copy", ".env", "--unset", "verify")
    assert (changed["copy"], changed["verify"]) == ([".env"], None)
    shown = stranger.dalang("project", "show", "shop/till")
    assert "make deps  (from .dalang/project.toml)" in shown
    stranger.dalang("project", "remove", added["id"], "--yes")
    assert str(stranger.cwd) not in stranger.dalang("project", "list")
    assert "git" in stranger.refusal("project", "add", "..")


@pytest.mark.parametrize("more", [[], ["--stage", "backlog"]], ids=["polled", "filtered"])
def test_json_commands_import_nothing_heavy(user: Shell, more: list[str]) -> None:
    dalang = (sys.executable, "-X", "importtime", "-m", "dalang")
    done = user.run(*dalang, "task", "list", "--json", *more)
    assert json.loads(done.stdout) == []
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert ("click" in imported) == bool(more)
    assert not imported & {"httpx2", "pydantic", "sqlalchemy", "rich", "fastapi", "asyncio"}


def test_the_shell_completes_commands_and_ids(screen: Screen, user: Shell) -> None:
    task = user.json("task", "add", "Find me")
    screen.enter('eval "$(dalang completion bash)"; echo "loaded $?"')
    screen.expect("loaded 0")
    screen.tmux("send-keys", "-l", f"dalang tas\tsho\t{task['id'][:6]}\t")
    screen.expect(f"dalang task show {task['id']}")
