import asyncio
import json
import shutil
import socket

import psutil

from dalang.fleet.machines import invitations, subjects
from dalang.fleet.machines.link import connect
from tests.support.fleet import hub_process, link, news, wait_link, wait_synced
from tests.support.forking import give_database
from tests.support.repos import Repo
from tests.support.waiting import wait_for


def test_a_machine_alone_never_loads_nats(new_server, repo, tmp_path):
    (tmp_path / "nats.py").write_text("raise SystemExit('NATS was imported')")
    new_server.forks = False
    give_database(new_server.home)
    server = new_server.start(PYTHONPATH=str(tmp_path))
    assert server.land(server.finish_task(server.add_project(repo), "touch a"))["state"] == "landed"
    assert (link(server), server.get("/machines")) == (None, [])


def test_two_machines_share_a_backlog_until_one_is_revoked(fleet, repo, tmp_path):
    desk, laptop = fleet.alone("desk"), fleet.alone("laptop")
    assert desk.refusal("POST", "/machines", name="laptop")["code"] == "no_hub"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = desk.refusal("POST", "/hub", port=taken.getsockname()[1])
    assert "address already in use" in refusal["message"]
    assert link(desk) is None

    project = desk.add_project(repo, verify="make secret-target")
    first = desk.post("/tasks", project=project, title="First", body="true", verify="make mine")
    second = desk.post("/tasks", project=project, title="Second", after=[first["id"]])
    desk.post("/members", email="Ana@example.com", name="Ana")
    card = laptop.post("/cards", title="From before the join")
    assert desk.cli("hub", "start", "--port", 0, "--name", "desk").returncode == 0
    code = json.loads(desk.cli("machine", "invite", "laptop", "--json").stdout)["code"]
    assert laptop.refusal("POST", "/hub/join", code=code[:-40])["code"] == "bad_invitation"
    joined = laptop.cli("machine", "join", input=f"{code[:70]}\n{code[70:]}\n")
    assert "connected" in joined.stdout, joined.stderr

    # Text travels both ways. Approvals, commands and paths do not.
    arrived = wait_synced(laptop, f"/tasks/{first['id']}", title="First", body="true")
    assert (arrived["approved"], arrived["verify"]) == (False, None)
    wait_synced(laptop, f"/tasks/{second['id']}", after=[first["id"]])
    wait_synced(desk, f"/cards/{card['id']}", title="From before the join")
    assert "Clone it here" in laptop.get(f"/projects/{project}")["problem"]
    assert "not cloned here" in laptop.cli("project", "list").stdout
    repo.git("clone", "--quiet", ".", clone := tmp_path / "elsewhere" / "sample")
    assert laptop.add_project(Repo(clone)) == project
    assert not laptop.get(f"/projects/{project}")["verify"]
    laptop.call("PATCH", f"/tasks/{second['id']}", json={"body": "Do something else"})
    wait_synced(desk, f"/tasks/{second['id']}", body="Do something else", approved=False)
    # Only what was approved here and then changed asks for anyone's attention.
    assert [entry["task_id"] for entry in desk.get("/inbox")] == [second["id"]]
    assert laptop.get("/inbox") == []
    desk.post("/subagents", name="poet", description="Rhymes", prompt="Rhyme.")
    poet = wait_for(lambda: [each for each in laptop.get("/subagents") if each["name"] == "poet"])
    assert (poet[0]["prompt"], poet[0]["enabled"]) == ("Rhyme.", False)
    desk.post(f"/tasks/{first['id']}/start")
    result = {"agent": "script", "live": False, "exit_code": 0}
    wait_synced(laptop, f"/tasks/{first['id']}", stage="done", machine="desk", result=result)
    states = {each["name"]: each["state"] for each in desk.get("/machines")}
    assert states == {"desk": "online", "laptop": "online"}

    # The hub is supervised, and each machine works on while it is away.
    hub_process(desk).kill()
    wait_link(laptop, connected=False)
    wait_link(laptop)
    desk.stop()
    assert not desk.running(str(desk.home.root / "hub" / "nats.conf"))
    wait_link(laptop, connected=False)
    change = {"title": "The laptop's", "assignee": "ana@example.com"}
    laptop.call("PATCH", f"/cards/{card['id']}", json=change)
    laptop.call("PATCH", f"/tasks/{second['id']}", json={"title": "Too late"})
    assert link(laptop)["unsent"] == 2
    laptop.kill()
    shutil.rmtree(desk.home.root / "hub")  # as after a restore
    wait_link(desk.start())
    desk.call("PATCH", f"/cards/{card['id']}", json={"title": "The desk's", "body": "Kept"})
    desk.call("DELETE", f"/tasks/{second['id']}")
    wait_for(lambda: link(desk)["unsent"] == 0)
    laptop.start()
    for machine in (desk, laptop):
        both = {"title": "The desk's", "body": "Kept", "assignee": "ana@example.com"}
        wait_synced(machine, f"/cards/{card['id']}", **both)
    wait_for(lambda: laptop.http.get(f"/api/tasks/{second['id']}").status_code == 404)
    told = "\n".join(news(laptop))
    assert "title: The laptop's" in told
    assert "It was deleted on desk. This machine had:\ntitle: Too late" in told

    # A newer version's words stall nothing.
    async def speak_of_the_future():
        live = await connect(invitations.read_code(desk.post("/machines", name="next")["code"]))
        for kind, value in (("planet", {"fields": {"x": 1}}), ("card", {"op": "fold"})):
            key = subjects.record_key(kind, card["id"])
            await live.put(subjects.STORE, key, json.dumps(value).encode())
        await live.close()

    asyncio.run(speak_of_the_future())
    laptop.call("PATCH", f"/cards/{card['id']}", json={"title": "After that"})
    wait_synced(desk, f"/cards/{card['id']}", title="After that")
    assert laptop.post("/hub/resync")["membership"]["connected"]

    def sockets():
        found = hub_process(desk).net_connections()
        return {each.raddr for each in found if each.status == psutil.CONN_ESTABLISHED}

    laptops = {each.laddr for each in psutil.Process(laptop.process.pid).net_connections()}
    desks = sockets() - laptops
    assert sockets() & laptops
    desk.call("DELETE", "/machines/laptop")
    assert sockets() == desks
    wait_for(lambda: "revoked" in (link(laptop)["problem"] or ""))
    assert laptop.call("DELETE", "/hub") == {"membership": None}
    assert laptop.refusal("POST", "/hub/join", code=code)["code"] == "hub_refused"
    assert laptop.get(f"/cards/{card['id']}")["title"] == "After that"
    password = invitations.read_code(code).password
    assert password not in json.dumps([desk.log(), laptop.log(), desk.get("/events", after=0)])


def test_a_long_backlog_arrives_whole_and_is_not_sent_back(fleet, repo):
    desk = fleet.add("desk")
    project, after = desk.add_project(repo), []
    for number in range(24):
        task = desk.post("/tasks", project=project, title=f"Task #{number}", after=after)
        after = [task["id"]] if number % 10 == 0 else []
        desk.post("/cards", title=f"Card {number}", project=project, due_date="2030-01-02")
    desk.call("PATCH", f"/projects/{project}", json={"name": "Renamed last"})
    wait_for(lambda: link(desk)["unsent"] == 0)
    laptop = fleet.add("laptop")

    def backlog(machine):
        tasks = [machine.task(each) for each in machine.get("/tasks")]
        return [(each["id"], each["title"], each["after"], each["created_at"]) for each in tasks]

    assert backlog(laptop) == backlog(desk)
    assert {"task.many_arrived", "card.many_arrived"} <= {
        event["type"] for event in laptop.get("/events", after=0)
    }
    assert [each["title"] for each in laptop.get("/tasks", q="task #23")] == ["Task #23"]
    cursor = desk.get("/status")["last_event_id"]
    laptop.post("/hub/resync")
    laptop.call("PATCH", f"/tasks/{task['id']}", json={"priority": "urgent"})
    wait_synced(desk, f"/tasks/{task['id']}", priority="urgent", approved=True)
    changed = [e for e in desk.get("/events", after=cursor) if not e["type"].startswith("machine.")]
    assert [event["task_id"] for event in changed] == [task["id"]]

    twin = fleet.alone("twin")
    desk.call("DELETE", "/machines/laptop")
    code = desk.post("/machines", name="laptop")["code"]
    assert twin.refusal("POST", "/hub/join", code=code)["code"] == "name_in_use"
    assert laptop.post("/hub/join", code=code)["membership"]["connected"]
