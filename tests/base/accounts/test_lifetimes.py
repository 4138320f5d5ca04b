"""Logins and tokens end when they should, open sockets included."""

from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.waiting import wait_for

PASSWORD = "long enough"


@pytest.fixture
def follow(own_server):
    with ExitStack() as sockets:

        def following(secret):
            url, headers = (
                f"ws{own_server.url[4:]}/api/events",
                {"Authorization": f"Bearer {secret}"},
            )
            return sockets.enter_context(connect(url, additional_headers=headers, proxy=None))

        yield following


def is_cut_off(socket):
    try:
        while True:
            socket.recv(30)
    except ConnectionClosed as closed:
        return closed.rcvd.code == 4401


def test_users_and_their_sessions(own_server, follow):
    server = own_server

    def log_in(password=PASSWORD):
        login = {"email": "ann@example.com", "password": password}
        return next(
            iter(server.client().post("/api/auth/login", json=login).cookies.values()), None
        )

    def status(secret):
        return server.client(secret).get("/api/tasks").status_code

    def change(**fields):
        return server.call("PATCH", "/users/Ann@Example.com", json=fields)

    ann = server.post("/users", email="ann@example.com", password=PASSWORD, role="admin")
    for method, body in (
        ("PATCH", {"role": "user"}),
        ("PATCH", {"disabled": True}),
        ("DELETE", {}),
    ):
        assert server.refusal(method, f"/users/{ann['id']}", **body)["code"] == "last_admin"
    server.post("/users", email="bo@example.com", password=PASSWORD, role="admin")
    token = server.post("/tokens", name="hers", user=ann["email"], capabilities=["tasks:read"])
    token, here, there = token["token"], log_in(), log_in()

    elsewhere, browser = follow(there), server.client(here)
    wanted = {"current": "a guess", "password": "even longer"}
    assert browser.post("/api/auth/password", json=wanted).status_code == 403
    assert browser.post("/api/auth/password", json=wanted | {"current": PASSWORD}).is_success
    assert is_cut_off(elsewhere)
    assert (status(here), status(there), log_in()) == (200, 401, None)

    sockets = [follow(here), follow(token)]
    assert change(disabled=True)["disabled"]
    assert all(map(is_cut_off, sockets))
    assert (status(here), status(token), log_in("even longer")) == (401, 401, None)
    change(disabled=False, password=PASSWORD)
    assert (status(here), status(token)) == (401, 200)

    socket = follow(here := log_in())
    [session] = server.client(here).get("/api/sessions").json()
    assert (session["email"], session["address"]) == (ann["email"], "127.0.0.1")
    assert (session["current"], server.get("/sessions")[0]["current"]) == (True, False)
    server.call("DELETE", f"/sessions/{session['id']}")
    assert (is_cut_off(socket), status(here)) == (True, 401)

    socket = follow(token)
    change(role="client")
    assert (is_cut_off(socket), status(token)) == (True, 403)
    assert "portal" in server.refusal("POST", "/assistants", email=ann["email"])["message"]
    server.call("DELETE", f"/users/{ann['id']}")
    assert (status(token), server.get("/tokens")) == (401, [])

    causes = [entry["data"]["reason"] for entry in server.get("/audit-log", type="access.refused")]
    assert {"A wrong password for ann@example.com.", "That account is disabled."} <= set(causes)
    logins = server.get("/audit-log", type="session.opened")
    assert [entry["actor"] for entry in logins] == ["user:ann@example.com"] * 3


def test_tokens_expire_and_obey_the_master_switch(own_server, follow):
    server = own_server

    def listed(token):
        return next(each for each in server.get("/tokens") if each["id"] == token["id"])

    def refusal(token):
        return server.client(token["token"]).get("/api/status").json()["error"]["message"]

    can = ["settings:read", "settings:write"]
    lasting = server.post("/tokens", name="lasting", capabilities=can)
    assert (lasting["last_used_at"], lasting["expires_at"]) == (None, None)
    socket, client = follow(lasting["token"]), server.client(lasting["token"])
    wait_for(lambda: listed(lasting)["last_used_at"])
    for key in ("tokens.enabled", "retention.history_days", "server.host", "assistant.jwt_secret"):
        assert client.put(f"/api/settings/{key}", json={"value": None}).status_code == 403
    assert client.put("/api/settings/runs.max_automatic", json={"value": 2}).is_success

    server.call("PUT", "/settings/tokens.enabled", json={"value": False})
    assert (is_cut_off(socket), "switched off" in refusal(lasting)) == (True, True)
    assert client.get("/api/health").is_success
    server.call("PUT", "/settings/tokens.enabled", json={"value": True})

    brief = server.post("/tokens", name="brief", capabilities=can, days=2 / 86400)
    assert is_cut_off(follow(brief["token"]))
    assert ("expired" in refusal(brief), client.get("/api/status").is_success) == (True, True)
    server.post("/auth/links")  # which sweeps spent credentials
    assert (listed(brief)["expired"], listed(lasting)["expired"]) == (True, False)
