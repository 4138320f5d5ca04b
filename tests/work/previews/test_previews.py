import socket
import sys

import httpx2

from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.waiting import wait_for

SERVE = f"sleep 7001 & {sys.executable} -u -m http.server -b 127.0.0.1 $DALANG_PORT"
DAEMON = f"{sys.executable} -c 'import os, time; os.setsid(); time.sleep(600)' 7002 & "


def wait_state(server: Server, task: dict, state: str) -> dict:
    def reached() -> dict | None:
        preview = server.get(f"/tasks/{task['id']}/preview")
        return preview if preview["state"] == state else None

    return wait_for(reached, f"the preview to be {state}")


def act(server: Server, task: dict, action: str, state: str) -> dict:
    server.post(f"/tasks/{task['id']}/preview/{action}")
    return wait_state(server, task, state)


def test_it_serves_the_worktree_until_it_is_stopped_or_lands(server: Server, repo: Repo) -> None:
    task = server.finish_task(server.add_project(repo, preview=DAEMON + SERVE), "echo hi > a.txt")
    with socket.create_server(("127.0.0.1", task["port"])):
        assert "is in use" in act(server, task, "start", "failed")["problem"]
    port = act(server, task, "start", "listening")["port"]
    assert httpx2.get(f"http://127.0.0.1:{port}/a.txt", trust_env=False).text == "hi\n"
    assert "GET /a.txt" in act(server, task, "stop", "stopped")["log"]
    assert not any(map(server.running, ("http.server", "7001", "7002")))

    act(server, task, "start", "listening")
    server.land(task)
    server.wait_task(task, lambda landed: landed["worktree"] is None)
    assert not any(map(server.running, ("http.server", "7001", "7002")))
    assert server.refusal("POST", f"/tasks/{task['id']}/preview/start")["code"] == "no_worktree"


def test_only_an_accepted_command_runs_and_its_failure_shows(
    server: Server, project: str, repo: Repo
) -> None:
    task = server.finish_task(project, "true")
    start = f"/tasks/{task['id']}/preview/start"
    assert server.refusal("POST", start)["code"] == "no_preview_command"
    repo.commit({".dalang/project.toml": 'preview = "touch ran"\n'})
    assert server.refusal("POST", start)["code"] == "commands_not_accepted"

    server.call("PATCH", f"/projects/{project}", json={"preview": "echo bro$((1))ken; exit 3"})
    failed = act(server, task, "start", "failed")
    assert failed["problem"] == "The preview command exited with 3."
    assert "bro1ken" in failed["log"]


def test_it_dies_with_a_killed_server_and_returns_with_the_next(
    own_server: Server, repo: Repo
) -> None:
    server = own_server
    task = server.finish_task(server.add_project(repo, preview=DAEMON + SERVE), "true")
    act(server, task, "start", "listening")
    (daemon,) = server.running("7002")
    server.kill()
    wait_for(lambda: not server.running("http.server") and not server.running("7001"))

    server.start()
    wait_for(lambda: server.running("http.server"))
    wait_state(server, task, "listening")
    assert daemon not in server.running("7002")
    server.stop()
    assert not any(map(server.running, ("http.server", "7001", "7002")))
