"""What other programs on the machine can get of a browser's login."""

import os
import socket

from dalang.system.socket_owners import owners

PRIVATE = f"/~{'0f' * 16}"


def link(server, **query):
    return {"token": server.call("POST", "/auth/links", params=query)["url"].partition("#")[2]}


def test_a_session_that_begins_on_a_private_path_is_sent_nowhere_else(server):
    browser = server.client()
    browser.post(f"{PRIVATE}/api/auth/redeem", json=link(server)).raise_for_status()

    assert [cookie.path for cookie in browser.cookies.jar] == [f"{PRIVATE}/api"]
    assert browser.get(f"{PRIVATE}/api/projects").status_code == 200
    assert browser.get("/api/projects").status_code == 401


def test_a_private_path_is_no_login(server):
    assert server.client().get(f"{PRIVATE}/api/projects").status_code == 401


def test_only_a_public_link_works_through_a_proxy_and_a_refusal_spends_none(server):
    def redeem(token, **headers):
        return server.client().post("/api/auth/redeem", json=token, headers=headers).status_code

    local, proxied = link(server), {"X-Forwarded-For": "192.0.2.1"}
    assert (redeem(local, **proxied), redeem(local)) == (403, 204)
    assert redeem(link(server, public=True), **proxied) == 204


def test_the_owner_of_a_connection_is_found(server):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        assert owners(connection.getsockname()[1], server.port) == {os.getuid()}
