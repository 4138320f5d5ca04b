import os
import signal
import sqlite3
import sys
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from tests.support.server import Server
from tests.support.waiting import wait_for

STUBBORN = """
setsid sleep 7401 &
(env -i XDG_TEST_SERVER_FOLDER=$XDG_TEST_SERVER_FOLDER setsid sleep 7401 &)
(trap '' TERM HUP; exec sleep 7401) &
sleep 7401
"""


def test_stop_ends_every_process_of_the_run_and_no_other(server, project):
    task, neighbour = server.start_task(project, STUBBORN), server.start_task(project, "sleep 7402")
    wait_for(lambda: len(server.running("7401")) == 4 and server.running("7402"))

    stopped = server.post(f"/runs/{task['run_id']}/stop")

    assert (stopped["status"], stopped["exit_code"]) == ("exited", None)
    assert not server.running("7401")
    assert server.running("7402")
    assert server.tmux("list-sessions", "-F", "#S").split() == [f"run-{neighbour['run_id']}"]
    assert server.task(task)["stage"] == "executing"


def test_what_an_agent_leaves_behind_ends_with_it(server, project):
    server.finish_task(
        project,
        "env -i XDG_TEST_SERVER_FOLDER=$XDG_TEST_SERVER_FOLDER setsid sleep 7403 & sleep 0.2",
    )
    assert not server.running("7403")


def test_no_exit_is_missed(server, project):
    tasks = [server.start_task(project, f"echo bye; exit {code}") for code in range(1, 13)]
    for code, task in enumerate(tasks, 1):
        assert server.wait_status(task, "failed")["run"]["exit_code"] == code
        assert server.get(f"/runs/{task['run_id']}/log")["text"] == "bye\n"


def test_each_launch_is_a_row_of_history_with_its_transcript(server, project):
    task = server.start_task(project, "echo >> count; echo try $(wc -l < count) é; exit 1")
    run = server.wait_status(task, "failed")["run_id"]
    server.post(f"/runs/{run}/resume")
    server.wait_status(task, "failed")

    second, first = server.get("/launches", run_id=run)

    assert (first["cause"], second["cause"], second["outcome"]) == ("start", "resume", "failed")
    assert server.get(f"/runs/{run}/log", launch_id=first["id"])["text"] == "try 1 é\n"
    assert server.get(f"/runs/{run}/log")["text"] == "try 2 é\n"
    server.call("DELETE", f"/runs/{run}")
    assert server.task(task)["run_id"] is None
    assert not (server.home.runs / run).exists()
    server.post(f"/tasks/{task['id']}/start")
    assert server.wait_status(task, "failed")["run"]["detail"].endswith("try 3 é")


def test_a_run_gets_its_own_environment_and_no_secret_is_in_argv(new_server, repo):
    script = new_server.config["agents"]["script"] | {"env": {"MINE": "a 'b' $c", "NUMBER": 3}}
    new_server.configure(agents={"mine": script})
    server = new_server.start(FROM_USER="hunter2", DALANG_TOKEN="owner's", GIT_DIR="/nowhere")
    server.start_task(server.add_project(repo), "sleep 7404", agent="MINE")

    (agent,) = wait_for(lambda: server.running("7404"))

    env = agent.environ()
    assert (env["MINE"], env["NUMBER"], env["FROM_USER"]) == ("a 'b' $c", "3", "hunter2")
    assert not {"DALANG_TOKEN", "GIT_DIR", "TMUX"} & set(env)
    arguments = " ".join(" ".join(p.cmdline()) for p in [agent, *agent.parents()[:4]])
    assert "keeper.py" in arguments
    assert not any(secret in arguments for secret in ("hunter2", env["DALANG_RUN_TOKEN"]))
    assert not list(server.home.runs.rglob("*.spec"))


def test_a_program_that_is_missing_is_refused_at_once(own_server, repo):
    own_server.configure(agents={"gone": {"command": ["no-such-agent"]}})
    task = own_server.post("/tasks", project=own_server.add_project(repo), title="x", agent="gone")
    refusal = own_server.refusal("POST", f"/tasks/{task['id']}/start")
    assert "no-such-agent" in refusal["message"]
    assert own_server.task(task)["stage"] == "backlog"


@pytest.mark.integration
def test_a_home_with_a_long_and_odd_path(tmp_path, repo):
    server = Server(tmp_path / ("deep " * 25) / "it's #{a}; 100% é")
    try:
        task = server.start().finish_task(server.add_project(repo), "dalang phase done && touch a")
        assert server.land(task)["state"] == "landed"
        assert len(os.fsencode(server.get("/status")["tmux_socket"])) < 104
    finally:
        server.close()


def test_runs_outlive_the_server_and_their_exits_are_not_lost(own_server, repo, tmp_path):
    server, project = own_server, own_server.add_project(repo)
    waits = f"until test -e {tmp_path}/go; do sleep 0.05; done"
    staying = server.wait_status(server.start_task(project, "sleep 7405"), "working")
    passing = server.wait_status(server.start_task(project, f"{waits}; touch a"), "working")
    failing = server.wait_status(server.start_task(project, f"{waits}; exit 5"), "working")
    (agent,) = wait_for(lambda: server.running("7405"))
    server.kill()
    (tmp_path / "go").touch()
    wait_for(lambda: server.has_exited(passing) and server.has_exited(failing))

    server.start()

    assert "a" in repo.files(server.wait_done(passing)["end_commit"])
    assert server.wait_status(failing, "failed")["run"]["exit_code"] == 5
    assert (server.task(staying)["run"]["status"], server.running("7405")) == ("working", [agent])
    agent.send_signal(signal.SIGTERM)
    server.wait_status(staying, "failed")


def test_stop_works_while_the_database_is_locked(own_server, repo, tmp_path):
    server, project = own_server, own_server.add_project(repo)
    stopped = server.wait_status(server.start_task(project, "sleep 7406"), "working")
    script = f"until test -e {tmp_path}/go; do sleep 0.05; done; touch a"
    finishing = server.wait_status(server.start_task(project, script), "working")

    with closing(sqlite3.connect(server.home.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        (tmp_path / "go").touch()
        assert server.post(f"/runs/{stopped['run_id']}/stop")["status"] == "exited"
        assert not server.running("7406")
        refusal = server.refusal("POST", "/tasks", project=project, title="Refused")
        assert (refusal["status"], refusal["code"]) == (503, "storage_unavailable")
        assert len(server.get("/tasks")) == 2
        server.kill()
    server.start()

    server.wait_status(stopped, "exited")
    assert "a" in repo.files(server.wait_done(finishing)["end_commit"])
    assert len(server.get("/launches")) == len(server.get("/tasks")) == 2


def test_a_plain_shell_opens_in_the_repository(server, repo, project):
    run = server.post("/runs", project=project, kind="shell")
    wait_for(lambda: server.get(f"/runs/{run['id']}")["status"] == "working")
    server.tmux("send-keys", "-t", f"run-{run['id']}", "pwd -P > where; exit", "Enter")
    wait_for(lambda: server.get(f"/runs/{run['id']}")["status"] == "exited")
    assert repo.read("where").strip() == str(repo.path)


async def test_the_official_mcp_client_can_use_a_runs_tools(server, project):
    task = server.wait_status(server.start_task(project, "sleep 600"), "working")
    link = [str(server.home.bin / "link.py"), "mcp", str(server.home.runs / task["run_id"])]

    async with Client(StdioServerParameters(command=sys.executable, args=link)) as client:
        tools = {tool.name for tool in (await client.list_tools()).tools}
        wrong = await client.call_tool("phase_done", {"name": "Plan"})
        right = await client.call_tool("phase_done", {})

    assert tools == {"ask", "phase_done", "phase_skip"}
    assert (wrong.is_error, right.is_error) == (True, False)
    assert server.task(task)["phases"][0]["state"] == "done"
