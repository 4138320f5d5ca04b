"""A request that is sent again with its key is done once."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from uuid import uuid4

import pytest

from dalang.core import receipts
from dalang.core.errors import Conflict
from dalang.core.receipts import ATTEMPT, Attempt, Receipt
from dalang.core.routing import BodyLimit
from tests.support.in_process import app_at


@pytest.fixture
def key():
    return uuid4().hex


def send(http, key, path, /, **body):
    return http.post(f"/api{path}", json=body, headers={"Idempotency-Key": key})


def test_presses_at_the_same_moment_add_one_task(server, project, key):
    def press(_):
        return send(server.http, key, "/tasks", project=project, title="Once")

    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(press, range(4)))
    (task,) = server.get("/tasks", project=project)
    assert {(reply.status_code, reply.json()["id"]) for reply in replies} == {(201, task["id"])}
    assert sum("Idempotent-Replayed" in reply.headers for reply in replies) == 3


def test_a_new_key_adds_another(server, project):
    for _ in range(2):
        send(server.http, uuid4().hex, "/tasks", project=project, title="Twice")
    assert len(server.get("/tasks", project=project)) == 2


def test_a_key_cannot_serve_another_request(server, project, key):
    send(server.http, key, "/tasks", project=project, title="One")
    refused = send(server.http, key, "/tasks", project=project, title="Other")
    assert (refused.status_code, refused.json()["error"]["code"]) == (422, "key_reused")


def test_a_request_that_is_not_json_is_compared_by_its_digest(server, project, key):
    task = server.post("/tasks", project=project, title="One")

    def cancel(digest):
        headers = {"Idempotency-Key": key, "Idempotency-Content": digest}
        return server.http.post(f"/api/tasks/{task['id']}/cancel", headers=headers).status_code

    assert [cancel(digest) for digest in "aab"] == [200, 200, 422]


def test_a_refused_request_is_tried_afresh(server, repo, key):
    path = str(moved := repo.path.with_name("not-yet"))
    assert send(server.http, key, "/projects", path=path).is_client_error
    repo.path.rename(moved)
    assert send(server.http, key, "/projects", path=path).status_code == 201


def test_another_caller_never_gets_the_reply(server, project, key):
    first = send(server.http, key, "/tasks", project=project, title="Mine")
    token = server.post("/tokens", name=key, capabilities=["tasks:read"])["token"]
    with server.client(token) as reader:
        second = send(reader, key, "/tasks", project=project, title="Mine")
    assert (first.status_code, second.status_code) == (201, 403)


def test_a_short_key_and_an_endless_body_are_refused(server, key):
    assert "16 to 200" in send(server.http, "1", "/tasks").json()["error"]["message"]
    headers = {"Idempotency-Key": key, "Content-Type": "application/json"}
    chunks = iter([b" " * BodyLimit.size, b"{}"])
    assert server.http.post("/api/tasks", content=chunks, headers=headers).status_code == 413


def test_a_reply_outlives_the_server_and_is_not_stored_readably(own_server, key):
    def make():
        return send(own_server.http, key, "/tokens", name="ci", capabilities=["tasks:read"])

    token = make().json()["token"]
    make()  # it waits until the first reply is stored
    own_server.restart()
    assert make().json()["token"] == token
    with closing(sqlite3.connect(own_server.home.database, isolation_level=None)) as db:
        (stored,) = db.execute("SELECT * FROM request_receipts").fetchall()
        assert token not in str(stored)
        assert key not in str(stored)
        # What a server leaves that is killed between its commit and its reply.
        db.execute("UPDATE request_receipts SET reply = NULL")
    assert make().json()["error"]["code"] == "already_received"
    assert len(own_server.get("/tokens")) == 1


async def test_a_receipt_commits_with_the_change_or_not_at_all(new_server):
    def refuse(uow):
        raise Conflict("No.")

    async with app_at(new_server.home).running(reconcile=False) as app:
        ATTEMPT.set(Attempt("id", "fingerprint"))
        with pytest.raises(Conflict):
            await app.db.write(refuse)
        assert await app.db.read(receipts.look_up, "id") is None
        await app.db.write(lambda uow: None)
        assert (await app.db.read(receipts.look_up, "id")).reply is None


async def test_receipts_are_few_and_short_lived(new_server, monkeypatch):
    monkeypatch.setattr(receipts, "MOST_RECEIPTS", 2)
    async with app_at(new_server.home).running(reconcile=False) as app:
        for name in "abc":
            await app.db.write(receipts.complete, Attempt(name, ""), b"")
        assert await app.db.read(receipts.look_up, "a") is None
        assert await app.db.read(receipts.look_up, "b")
    async with app_at(new_server.home, days_later=2).running(reconcile=False) as app:
        assert await app.db.read(receipts.look_up, "c") is None
        await app.db.write(receipts.complete, Attempt("d", ""), b"")
        assert await app.db.read(lambda uow: uow.count(Receipt)) == 1
