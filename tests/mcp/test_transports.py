"""`dalang mcp` as a program: with the official client, and registered with the real CLIs."""

import json
import os
import subprocess
import sys
from contextlib import closing

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.agent_steps import PHASE_DONE


def test_without_a_token_it_refuses_although_it_could_read_the_owners(server):
    done = server.cli("mcp", input='{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}\n')
    assert (done.returncode, done.stdout) == (1, "")
    assert "needs an agent token" in done.stderr
    assert "Inside a run" in server.cli("mcp", env={"DALANG_RUN_DIR": "/a/run"}).stderr


async def test_over_http_each_caller_brings_its_own_token(server, project):
    token = server.post("/tokens", name="reader", capabilities=["projects:read"])
    argv = [sys.executable, "-m", "dalang", "mcp", "--http", "--port=0", "--read-only", "--danger"]
    # Its own token must not stand in for a caller's.
    env = server.env | {"DALANG_TOKEN": server.token}
    with subprocess.Popen(argv, env=env, stderr=subprocess.PIPE, text=True) as serving:
        try:
            url = serving.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            plain = httpx2.Client(trust_env=False, timeout=60)

            def status(**headers):
                ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
                return plain.post(url, json=ping, headers=headers).status_code

            signed = {"Authorization": f"Bearer {token['token']}"}
            http = httpx2.AsyncClient(headers=signed, trust_env=False, timeout=60)
            with closing(plain):
                assert (status(), status(Authorization="Bearer dlt_no")) == (401, 401)
                assert status(**signed, Origin="https://example.com") == 403
                async with http, Client(streamable_http_client(url, http_client=http)) as client:
                    names = {tool.name for tool in (await client.list_tools()).tools}
                    assert "list_tasks" in names
                    assert not names & {"add_task", "start_task"}
                    shown = await client.call_tool("get_project", {"project_id": project})
                    assert not shown.is_error
                    assert project in shown.content[0].text
                    assert "tasks:read" in (await client.call_tool("list_tasks")).content[0].text
                server.call("DELETE", f"/tokens/{token['id']}")
                assert status(**signed) == 401
        finally:
            serving.terminate()


@pytest.mark.slow
def test_a_real_cli_adds_and_starts_a_task_and_no_run_gets_its_token(real_agent, repo):
    server, model, home, kind = (
        real_agent.server,
        real_agent.model,
        real_agent.home,
        real_agent.kind,
    )
    project = server.add_project(repo)
    done = server.cli("mcp", "install", kind, "--danger", "--json")
    assert done.returncode == 0, done.stderr
    token_id = json.loads(done.stdout)["token_id"]
    secret = (server.home.root / "mcp" / f"{kind}.token").read_text()
    settings = home.folder / {"claude": ".claude.json", "codex": ".codex/config.toml"}[kind]
    assert "--token-file" in settings.read_text()
    assert secret not in settings.read_text() + done.stdout

    new = {"project": project, "title": "Paint the fence", "start": True}
    model.when("Hand it over", {"tool": "mcp__dalang__add_task", "input": new})
    beyond = {"tool": "mcp__dalang__add_task", "input": {"project": project, "title": "Mine"}}
    model.when("Paint the fence", beyond, PHASE_DONE)
    # A scripted model answers at once, so each CLI is told to wait for the server first.
    waits = '{required=true,startup_timeout_sec=60,default_tools_approval_mode="approve"}'
    how = {
        "claude": ["-p", "--allowedTools=mcp__dalang"],
        "codex": ["exec", "-c", f"mcp_servers.dalang={waits}"],
    }[kind]
    asked = subprocess.run(
        [*home.command, *how],
        input="Hand it over",
        env=home.env | {"PATH": os.environ["PATH"], "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000"},
        cwd=repo.path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert asked.returncode == 0, asked.stderr

    [task] = server.get("/tasks", project=project)
    assert server.wait_done(task)["author"] == f"token:MCP for {kind}"
    assert len(server.get("/tasks", project=project)) == 1
    assert not model.saw(secret)

    if kind == "claude":
        assert server.cli("mcp", "uninstall", kind).returncode == 0
        assert "--token-file" not in settings.read_text()
        assert token_id not in {token["id"] for token in server.get("/tokens")}
