import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from dalang.core.http import FRAMES_PER_MINUTE


def follow(server, after, token=None):
    headers = {"Authorization": f"Bearer {token or server.token}"}
    url = f"ws{server.url[4:]}/api/events?after={after}"
    return connect(url, additional_headers=headers, proxy=None)


def test_the_stream_replays_from_a_cursor_across_a_restart_then_goes_live(own_server, repo):
    server, project = own_server, own_server.add_project(repo)
    cursor = server.get("/status")["last_event_id"]

    def add(number):
        return server.post("/tasks", project=project, title=str(number))["id"]

    added = [add(number) for number in range(5)]
    server.restart()
    with follow(server, cursor) as socket, ThreadPoolExecutor(4) as pool:
        added += pool.map(add, range(20))
        events = [json.loads(socket.recv(30)) for _ in added]

    assert [event["id"] for event in events] == list(range(cursor + 1, cursor + 26))
    assert {event["task_id"] for event in events} == set(added)
    assert events == server.get("/events", after=cursor)


def test_a_long_poll_returns_with_the_next_event(server, project):
    cursor = server.get("/status")["last_event_id"]
    with ThreadPoolExecutor(1) as pool:
        polling = pool.submit(server.get, "/events", after=cursor, wait=50)
        server.post("/tasks", project=project, title="News")
        assert polling.result()[0]["id"] == cursor + 1


def test_a_token_sees_only_what_it_may_read(server, project):
    token = server.post("/tokens", name="reader", capabilities=["projects:read"])["token"]
    with follow(server, server.get("/status")["last_event_id"], token) as socket:
        server.post("/tasks", project=project, title="Secret")
        server.call("PATCH", f"/projects/{project}", json={"name": "Renamed"})
        assert json.loads(socket.recv(30))["type"] == "project.changed"


def test_a_socket_that_is_flooded_is_closed(server, project):
    with follow(server, server.get("/status")["last_event_id"]) as socket:
        for _ in range(FRAMES_PER_MINUTE):
            socket.send("ping")
        server.post("/tasks", project=project, title="Still heard")
        assert socket.recv(30)
        with pytest.raises(ConnectionClosed, match="4429"):
            flood(socket)


def flood(socket):
    for _ in range(FRAMES_PER_MINUTE + 1):
        socket.send("ping")
    while True:
        socket.recv(30)
