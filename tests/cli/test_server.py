import json
import os
import socket
import sys
from pathlib import Path

import httpx2
import pytest

from tests.support.agent_homes import make_agent_home
from tests.support.server import Server
from tests.support.shell import Shell
from tests.support.waiting import wait_for


def test_serve_prints_a_link_and_opens_it(alone: Shell) -> None:
    opened = alone.cwd / "opened"
    browser = alone.write("../browser", f"#!/bin/sh\necho \"$1\" > '{opened}'\n")
    browser.chmod(0o755)
    serving = alone.with_env(BROWSER=str(browser)).start("dalang", "serve")
    assert serving.stdout
    url, link = (serving.stdout.readline().split()[-1] for _ in range(2))
    assert alone.json("status")["url"] == url
    assert url in alone.dalang("status")
    assert "already running" in alone.refusal("serve")
    token = {"token": link.partition("#")[2]}
    assert httpx2.post(f"{url}/api/auth/redeem", json=token, trust_env=False).is_success
    alone.dalang("stop")
    serving.communicate(timeout=30)
    assert serving.returncode == 0
    assert opened.read_text().strip() == link


def test_stop_leaves_runs_alive_until_told_otherwise(alone: Shell, new_server: Server) -> None:
    assert "/signin#" in alone.json("open")["url"]
    alone.dalang("project", "add", ".")
    alone.dalang("task", "add", "Nap", "--body", "sleep 6001", "--start")
    wait_for(lambda: new_server.running("6001"))
    alone.dalang("stop")
    assert new_server.running("6001")
    assert "dalang open" in alone.refusal("task", "list", "--json")
    alone.dalang("stop", "--runs")
    assert not new_server.running("6001")
    assert alone.dalang("stop") == "No server was running."


def test_a_port_in_use(alone: Shell) -> None:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in alone.refusal("serve", "--port", str(taken.getsockname()[1]))


def test_a_broken_config_is_named_by_every_way_in(alone: Shell, new_server: Server) -> None:
    new_server.home.config.write_text("[agents.mine\n")
    for command in ("serve", "open"):
        assert "config.toml is not valid TOML" in alone.refusal(command)
    assert "config" in alone.refusal("doctor")


def test_doctor_needs_no_server(alone: Shell, new_server: Server) -> None:
    new_server.configure(
        agents={name: {"command": [f"/no/{name}"]} for name in ("claude", "codex")}
    )
    checks = {check["name"]: check for check in alone.json("doctor")["checks"]}
    assert {checks[name]["state"] for name in ("git", "tmux", "config", "script")} == {"ok"}
    assert checks["claude"]["state"] == "unavailable"
    assert not new_server.home.database.exists()

    nothing = alone.with_env(PATH="/no/programs").run(sys.executable, "-m", "dalang", "doctor")
    assert nothing.returncode == 1
    assert "install tmux" in nothing.stdout
    assert "git, tmux, agents" in nothing.stderr


@pytest.mark.slow
def test_doctor_on_production_and_methods(new_server: Server, tmp_path: Path) -> None:
    claude = make_agent_home("claude", tmp_path / "claude", "http://127.0.0.1")
    agents = {"claude": {"command": claude.command, "env": claude.env}}
    new_server.configure(
        agents=agents | {"codex": {"command": ["/no/codex"]}},
        server={"host": "0.0.0.0"},
        tasks={"method": "superpowers"},
    )
    new_server.home.root.chmod(0o755)
    seen = new_server.cli("doctor", "--production", "--json")
    checks = {check["name"]: check for check in json.loads(seen.stdout)["checks"]}
    names = "claude skills", "egress proxy", "credentials"
    assert [checks[name]["state"] for name in names] == ["warning", "ok", "problem"]
    assert ("Run: " in checks["claude skills"]["detail"], "codex skills" in checks) == (True, False)
    assert "loopback only, not on 0.0.0.0" in checks["production"]["detail"]
    assert ("as root" in checks["production"]["detail"]) == (os.geteuid() == 0)


@pytest.mark.slow
def test_a_missing_or_logged_out_cli(alone: Shell, new_server: Server, tmp_path: Path) -> None:
    claude = make_agent_home("claude", tmp_path / "unused", "http://127.0.0.1").command
    offline = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    new_server.configure(
        agents={"claude": {"command": claude, "env": offline}, "codex": {"command": ["/no/codex"]}}
    )
    assert "login" in alone.refusal("do", "Fix it", "--agent", "claude", "--yes")
    assert "install" in alone.refusal("do", "Fix it", "--agent", "codex").lower()
    assert alone.json("task", "list") == []


def test_users_and_tokens_from_another_machine(shell: Shell, server: Server) -> None:
    owner = shell.beside(server)
    adding = ("user", "add", "cli@example.com", "--role", "admin")
    assert "--password-stdin" in owner.refusal(*adding)
    owner.dalang(*adding, "--password-stdin", stdin="long enough\n")
    login = {"email": "cli@example.com", "password": "long enough"}
    assert server.client().post("/api/auth/login", json=login).is_success
    assert "cli@example.com" in owner.dalang("user", "list")
    assert "cli@example.com" in owner.dalang("session", "list")

    issued = owner.json("token", "add", "reader", "--can", "tasks:read", "--days", "1")
    remote = shell.with_env(DALANG_URL=f"{server.url}/", DALANG_TOKEN=issued["token"])
    assert isinstance(json.loads(remote.dalang("task", "list", "--json")), list)
    assert "projects:read" in remote.refusal("project", "list")
    wait_for(lambda: "access.refused" in owner.dalang("audit-log", "--who", issued["id"]))
    assert issued["token"] not in owner.dalang("token", "list")
    owner.dalang("token", "revoke", issued["id"])
    assert "not valid" in remote.refusal("task", "list")
    assert "must look like" in remote.with_env(DALANG_URL="no scheme").refusal("status")
    assert "DALANG_TOKEN" in remote.with_env(DALANG_TOKEN="").refusal("status")


def test_a_mistyped_command_gets_a_suggestion(shell: Shell) -> None:
    assert "'task'" in shell.refusal("tsak")
