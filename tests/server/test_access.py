"""Loopback is not a login."""

import json
import re
import stat

import httpx2
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

PUBLIC = {"/api/health", "/api/guide", "/api/auth/status", "/api/auth/login", "/api/auth/redeem"}
PUBLIC |= {"/api/v1/files/{name}"}


def operations(server):
    for path, methods in server.get("/openapi.json")["paths"].items():
        for method in methods:
            yield method.upper(), path


def socket_status(server, path, **headers):
    try:
        with connect(f"ws{server.url[4:]}{path}", additional_headers=headers, proxy=None):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


@pytest.mark.parametrize("token", [None, "dlt_wrong", "dlr_wrong", "dlo_wrong"])
def test_every_route_and_socket_refuses_a_caller_without_a_token(server, token):
    client = server.client(token)
    routes = [*operations(server), ("GET", "/api/unknown")]
    assert ("POST", "/api/run/mcp") in routes
    for method, path in routes:
        if path not in PUBLIC:
            reply = client.request(method, re.sub(r"\{\w+\}", "x", path))
            assert (path, reply.json()["error"]["code"]) == (path, "unauthenticated")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    for path in ("/api/events?after=0", "/api/runs/x/terminal", "/api/projects/x/refs"):
        assert socket_status(server, path, **headers) == 401


def test_the_unix_socket_and_the_query_string_are_no_way_in(server):
    local = httpx2.Client(transport=httpx2.HTTPTransport(uds=str(server.home.api_socket)))
    assert local.get("http://localhost/api/health").json()["status"] == "ok"
    assert local.get("http://localhost/api/tasks").status_code == 401
    assert server.client().get("/api/tasks", params={"token": server.token}).status_code == 401


def test_a_runs_token_reaches_only_its_own_business(server, project):
    own, other = (
        server.wait_status(server.start_task(project, "sleep 600"), "working") for _ in "12"
    )
    run = server.client((server.home.runs / own["run_id"] / "token").read_text())
    ids = {"task_id": other["id"], "run_id": other["run_id"], "project_id": project}

    for method, path in operations(server):
        if path not in PUBLIC and not path.startswith("/api/run/"):
            concrete = re.sub(r"\{(\w+)\}", lambda found: ids.get(found[1], "x"), path)
            reply = run.request(method, concrete, json={} if method != "GET" else None)
            refusals = (401,) if path.startswith("/v1/agent/") else (403, 422)
            if path.startswith("/api/help/"):  # only the public origin serves it
                refusals = (404,)
            assert reply.status_code in refusals, f"{method} {path}: {reply.text}"

    assert run.get(f"/api/tasks/{own['id']}").json()["id"] == own["id"]
    assert run.post(f"/api/tasks/{own['id']}/land").status_code == 403
    assert socket_status(server, "/api/events", Authorization=run.headers["authorization"]) == 403
    server.post(f"/runs/{own['run_id']}/stop")
    assert run.get(f"/api/tasks/{own['id']}").status_code == 401


@pytest.mark.parametrize(
    ("header", "value", "code"),
    [
        ("Host", "rebound.example", "bad_host"),
        ("Host", "localhost.example", "bad_host"),
        ("Origin", "http://other.example", "bad_origin"),
        ("Origin", "http://127.0.0.1:1", "bad_origin"),
        ("Origin", "null", "bad_origin"),
    ],
)
def test_other_sites_are_refused_even_with_a_token(server, header, value, code):
    for path in ("/api/tasks", "/api/health", "/"):
        assert server.http.get(path, headers={header: value}).json()["error"]["code"] == code
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade |= {"Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==", header: value}
    assert server.http.get("/api/events", headers=upgrade).status_code == 403


def test_a_proxys_name_is_accepted_once_configured(own_server):
    headers = {"Host": "dalang.example", "Origin": "https://dalang.example"}
    assert own_server.http.get("/api/tasks", headers=headers).status_code == 403
    own_server.configure(server={"public_url": "https://Dalang.example/"})
    assert own_server.http.get("/api/tasks", headers=headers).status_code == 200


def test_it_listens_on_loopback_only_at_the_printed_address(server):
    listening = [
        c for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert [f"http://{c.laddr.ip}:{c.laddr.port}" for c in listening] == [server.url]
    assert server.url.startswith("http://127.0.0.1:")
    assert server.url in (server.folder / "server.out").read_text()
    assert set(json.loads(server.home.server_file.read_text())) == {"url", "pid", "token"}
    for secret in (server.home.server_file, server.home.owner_token, server.home.database):
        assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert server.token not in json.dumps(server.log())


def test_a_chunked_body_is_limited_too(server):
    reply = server.http.post("/api/tasks", content=iter([b" " * 2**19] * 3))
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_every_failure_has_the_one_shape(server):
    json_type = {"Content-Type": "application/json"}
    replies = [
        server.http.get("/api/unknown"),
        server.http.put("/api/tasks"),
        server.http.post("/api/tasks", content=b"{", headers=json_type),
        server.http.post("/api/tasks", content=b'{"title": "\\ud800"}', headers=json_type),
        server.http.get("/api/events?after=-1"),
    ]
    assert [reply.status_code for reply in replies] == [404, 405, 422, 422, 422]
    assert all(set(reply.json()["error"]) - {"fields"} == {"code", "message"} for reply in replies)
