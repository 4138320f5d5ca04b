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


class Ann:
    """An admin with a token."""

    EMAIL = "ann@example.com"

    def __init__(self, server):
        self.server = server
        self.id = server.post("/users", email=self.EMAIL, password=PASSWORD, role="admin")["id"]
        hers = server.post("/tokens", name="hers", user=self.EMAIL, capabilities=["tasks:read"])
        self.token = hers["token"]

    def log_in(self, password=PASSWORD):
        login = {"email": self.EMAIL, "password": password}
        cookies = self.server.client().post("/api/auth/login", json=login).cookies
        return next(iter(cookies.values()), None)

    def status(self, secret):
        return self.server.client(secret).get("/api/tasks").status_code

    def change(self, **fields):
        return self.server.call("PATCH", "/users/Ann@Example.com", json=fields)

    def refusals(self):
        """Each is recorded after its reply."""
        return [e["data"]["reason"] for e in self.server.get("/audit-log", type="access.refused")]


@pytest.fixture
def ann(own_server):
    own_server.post("/users", email="bo@example.com", password=PASSWORD, role="admin")
    return Ann(own_server)


def test_the_last_admin_stays(own_server):
    path = f"/users/{Ann(own_server).id}"
    for method, body in (
        ("PATCH", {"role": "user"}),
        ("PATCH", {"disabled": True}),
        ("DELETE", {}),
    ):
        assert own_server.refusal(method, path, **body)["code"] == "last_admin"


def test_a_new_password_ends_the_other_logins(ann, follow):
    here, there = ann.log_in(), ann.log_in()
    elsewhere, browser = follow(there), ann.server.client(here)
    wanted = {"current": "a guess", "password": "even longer"}
    assert browser.post("/api/auth/password", json=wanted).status_code == 403
    assert browser.post("/api/auth/password", json=wanted | {"current": PASSWORD}).is_success
    assert is_cut_off(elsewhere)
    assert (ann.status(here), ann.status(there), ann.log_in()) == (200, 401, None)
    wait_for(lambda: "A wrong password for ann@example.com." in ann.refusals())
    logins = ann.server.get("/audit-log", type="session.opened")
    assert [entry["actor"] for entry in logins] == ["user:ann@example.com"] * 2


def test_disabling_ends_logins_for_good_and_tokens_for_the_time(ann, follow):
    sockets = [follow(here := ann.log_in()), follow(ann.token)]
    assert ann.change(disabled=True)["disabled"]
    assert all(map(is_cut_off, sockets))
    assert (ann.status(here), ann.status(ann.token), ann.log_in()) == (401, 401, None)
    wait_for(lambda: "That account is disabled." in ann.refusals())
    ann.change(disabled=False, password="a new password")
    assert (ann.status(here), ann.status(ann.token)) == (401, 200)
    assert ann.log_in("a new password")


def test_a_session_is_listed_and_can_be_ended(own_server, ann, follow):
    socket = follow(here := ann.log_in())
    [session] = own_server.client(here).get("/api/sessions").json()
    assert (session["email"], session["address"]) == (ann.EMAIL, "127.0.0.1")
    assert (session["current"], own_server.get("/sessions")[0]["current"]) == (True, False)
    own_server.call("DELETE", f"/sessions/{session['id']}")
    assert (is_cut_off(socket), ann.status(here)) == (True, 401)


def test_a_token_follows_its_users_role_and_goes_with_them(own_server, ann, follow):
    socket = follow(ann.token)
    ann.change(role="client")
    assert (is_cut_off(socket), ann.status(ann.token)) == (True, 403)
    assert "portal" in own_server.refusal("POST", "/assistants", email=ann.EMAIL)["message"]
    own_server.call("DELETE", f"/users/{ann.id}")
    assert (ann.status(ann.token), own_server.get("/tokens")) == (401, [])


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
