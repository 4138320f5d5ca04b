import asyncio
import json
import shutil
import socket

import psutil
import pytest

from dalang.fleet.machines import invitations, subjects
from dalang.fleet.machines.link import connect
from tests.support.fleet import Fleet, hub_process, link, news, wait_link, wait_synced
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


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """A desk that runs the hub, and a laptop. A test leaves both running."""
    with Fleet(tmp_path_factory.mktemp("pair")) as made:
        yield made.add("desk"), made.add("laptop")


@pytest.fixture
def desk(pair):
    return pair[0]


@pytest.fixture
def laptop(pair):
    return pair[1]


@pytest.fixture
def project(desk, repo):
    return desk.add_project(repo, verify="make secret-target")


@pytest.fixture
def task(desk, laptop, project):
    """The desk's, as it has arrived on the laptop."""
    made = desk.post("/tasks", project=project, title="First", body="true", verify="make mine")
    return wait_synced(laptop, f"/tasks/{made['id']}")


def test_a_hub_that_cannot_listen_leaves_the_machine_alone(own_server):
    assert own_server.refusal("POST", "/machines", name="laptop")["code"] == "no_hub"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = own_server.refusal("POST", "/hub", port=taken.getsockname()[1])
    assert "address already in use" in refusal["message"]
    assert link(own_server) is None


def test_a_machine_joins_with_a_whole_code_and_brings_what_it_had(fleet):
    desk, laptop = fleet.alone("desk"), fleet.alone("laptop")
    card = laptop.post("/cards", title="From before the join")
    assert desk.cli("hub", "start", "--port", 0, "--name", "desk").returncode == 0
    code = json.loads(desk.cli("machine", "invite", "laptop", "--json").stdout)["code"]
    assert laptop.refusal("POST", "/hub/join", code=code[:-40])["code"] == "bad_invitation"
    joined = laptop.cli("machine", "join", input=f"{code[:70]}\n{code[70:]}\n")
    assert "connected" in joined.stdout, joined.stderr
    wait_synced(desk, f"/cards/{card['id']}", title="From before the join")
    states = {each["name"]: each["state"] for each in desk.get("/machines")}
    assert states == {"desk": "online", "laptop": "online"}


def test_a_task_travels_without_its_approval_and_its_command(desk, laptop, project, task):
    assert (task["title"], task["body"]) == ("First", "true")
    assert (task["approved"], task["verify"]) == (False, None)
    second = desk.post("/tasks", project=project, title="Second", after=[task["id"]])
    wait_synced(laptop, f"/tasks/{second['id']}", after=[task["id"]])


def test_a_project_travels_without_its_path_and_its_command(laptop, project, repo, tmp_path):
    assert "Clone it here" in wait_synced(laptop, f"/projects/{project}")["problem"]
    assert "not cloned here" in laptop.cli("project", "list").stdout
    repo.git("clone", "--quiet", ".", clone := tmp_path / "elsewhere" / project)
    assert laptop.add_project(Repo(clone)) == project
    assert not laptop.get(f"/projects/{project}")["verify"]


def test_only_what_was_approved_here_and_changed_elsewhere_asks_for_attention(
    desk, laptop, project, task
):
    laptop.call("PATCH", f"/tasks/{task['id']}", json={"body": "Do something else"})
    wait_synced(desk, f"/tasks/{task['id']}", body="Do something else", approved=False)
    assert [entry["task_id"] for entry in desk.get("/inbox", project=project)] == [task["id"]]
    assert laptop.get("/inbox", project=project) == []


def test_a_subagent_arrives_switched_off(desk, laptop):
    desk.post("/subagents", name="poet", description="Rhymes", prompt="Rhyme.")
    poet = wait_for(lambda: [each for each in laptop.get("/subagents") if each["name"] == "poet"])
    assert (poet[0]["prompt"], poet[0]["enabled"]) == ("Rhyme.", False)


def test_the_result_of_a_run_travels(desk, laptop, task):
    desk.post(f"/tasks/{task['id']}/start")
    result = {"agent": "script", "live": False, "exit_code": 0}
    wait_synced(laptop, f"/tasks/{task['id']}", stage="done", machine="desk", result=result)


def test_a_hub_that_dies_is_started_again(desk, laptop):
    hub_process(desk).kill()
    wait_link(laptop, connected=False)
    for machine in (laptop, desk):
        wait_link(machine)


def test_changes_made_apart_are_merged_and_the_loser_is_told(desk, laptop, task):
    desk.post("/members", email="Ana@example.com", name="Ana")
    card = f"/cards/{desk.post('/cards', title='Before')['id']}"
    wait_synced(laptop, card)
    wait_for(lambda: link(laptop)["unsent"] == 0)
    desk.stop()
    assert not desk.running(str(desk.home.root / "hub" / "nats.conf"))
    wait_link(laptop, connected=False)
    laptop.call("PATCH", card, json={"title": "The laptop's", "assignee": "ana@example.com"})
    laptop.call("PATCH", f"/tasks/{task['id']}", json={"title": "Too late"})
    assert link(laptop)["unsent"] == 2
    laptop.kill()
    shutil.rmtree(desk.home.root / "hub")  # as after a restore
    wait_link(desk.start())
    desk.call("PATCH", card, json={"title": "The desk's", "body": "Kept"})
    desk.call("DELETE", f"/tasks/{task['id']}")
    wait_for(lambda: link(desk)["unsent"] == 0)
    laptop.start()

    for machine in (desk, laptop):
        wait_synced(machine, card, title="The desk's", body="Kept", assignee="ana@example.com")
    wait_for(lambda: laptop.http.get(f"/api/tasks/{task['id']}").status_code == 404)
    told = "\n".join(news(laptop))
    assert "title: The laptop's" in told
    assert "It was deleted on desk. This machine had:\ntitle: Too late" in told


def test_a_newer_versions_records_stall_nothing(desk, laptop):
    card = desk.post("/cards", title="Before")
    wait_synced(laptop, path := f"/cards/{card['id']}")

    async def speak_of_the_future():
        live = await connect(invitations.read_code(desk.post("/machines", name="next")["code"]))
        for kind, value in (("planet", {"fields": {"x": 1}}), ("card", {"op": "fold"})):
            key = subjects.record_key(kind, card["id"])
            await live.put(subjects.STORE, key, json.dumps(value).encode())
        await live.close()

    asyncio.run(speak_of_the_future())
    laptop.call("PATCH", path, json={"title": "After that"})
    wait_synced(desk, path, title="After that")
    assert laptop.post("/hub/resync")["membership"]["connected"]


def test_a_revoked_machine_is_cut_off_at_once_and_keeps_its_records(fleet):
    desk, laptop = fleet.add("desk"), fleet.alone("laptop")
    laptop.post("/hub/join", code=(code := desk.post("/machines", name="laptop")["code"]))
    wait_synced(laptop, card := f"/cards/{desk.post('/cards', title='Kept')['id']}")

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
    assert laptop.get(card)["title"] == "Kept"
    password = invitations.read_code(code).password
    assert password not in json.dumps([desk.log(), laptop.log(), desk.get("/events", after=0)])


@pytest.mark.long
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
