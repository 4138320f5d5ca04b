from dalang.base.accounts.witness import MOST_OF_ONE
from tests.support.waiting import wait_for


def test_it_says_which_token_did_what_and_was_refused_what(server, project):
    can = ["tasks:write"]
    token, twin = (server.post("/tokens", name="Twin", capabilities=can) for _ in "12")
    client = server.client(token["token"])
    task = client.post("/api/tasks", json={"project": project, "title": "Audited"}).json()
    server.client(twin["token"]).patch(f"/api/tasks/{task['id']}", json={"priority": "low"})
    assert client.post("/api/markdown", json={"text": "Only reads."}).is_success
    restore = f"/api/tasks/{task['id']}/restore"  # of one that is not deleted, so it has no event
    assert client.post(restore).is_success
    assert client.get("/api/audit-log", params={"secret": "hush"}).status_code == 403

    wait_for(lambda: server.get("/audit-log", who=token["id"], type="access.refused"))
    entries = server.get("/audit-log", who=token["id"])

    assert [(entry["type"], entry["data"].get("request")) for entry in entries] == [
        ("access.refused", "GET /api/audit-log"),
        ("access.used", f"POST {restore}"),
        ("task.created", None),
    ]
    assert {(e["actor"], e["via"]) for e in entries} == {
        ("token:Twin", f"token {token['id']} (Twin)")
    }
    about = {"who": "tWIN", "type": "task", "project": project, "task": task["id"], "days": 1}
    second = server.http.get("/api/audit-log", params=about | {"limit": 1, "offset": 1})
    assert (second.headers["X-Total-Count"], second.json()) == ("2", entries[-1:])
    assert server.get("/audit-log", type="tas%") == []


def test_a_flood_of_refusals_is_bounded_and_drowns_no_other(own_server):
    server, stranger = own_server, own_server.client("dlt_guess")
    for _ in range(MOST_OF_ONE + 5):
        stranger.get("/api/tasks")
    token = server.post("/tokens", name="late", capabilities=["tasks:read"])["token"]
    server.client(token).get("/api/users")

    wait_for(lambda: server.get("/audit-log", who="token:late"))
    flood = server.get("/audit-log", who="stranger")

    assert (len(flood), flood[0]["via"]) == (MOST_OF_ONE, "address 127.0.0.1")
    assert "not recorded" in flood[0]["data"]["reason"]
    assert "dlt_guess" not in str(flood)
