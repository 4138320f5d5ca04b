"""A desk that runs the hub, a laptop, and a third credential in the hands of a program."""

import asyncio
import json
from contextlib import closing, suppress

import nats.errors
import pytest
from websockets.exceptions import ConnectionClosed

from dalang.core.errors import DalangError
from dalang.core.tables import new_id
from dalang.fleet.machines import invitations
from dalang.fleet.machines.link import connect
from dalang.fleet.machines.subjects import LIVE, STORE
from dalang.fleet.relay.channel import Call, Channel
from tests.runs.questions.test_hook_questions import Hooked, decision
from tests.support.fleet import Fleet, hub_process, link, news, wait_link, wait_synced
from tests.support.repos import Repo
from tests.support.screen import open_screen
from tests.support.shell import Shell
from tests.support.stand_in import install_stand_in
from tests.support.viewer import Viewer
from tests.support.waiting import wait_for

pytestmark = pytest.mark.long

DESK = "/relay/machines/desk"
ECHO = 'echo ready; while read word; do echo "heard $word"; done'


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("relay")) as made:
        made.desk, made.laptop = made.add("desk"), made.add("laptop")
        made.third = invitations.read_code(made.desk.post("/machines", name="third")["code"])
        made.project = made.desk.add_project(Repo.create(made.folder / "sample"))
        wait_synced(made.laptop, f"/projects/{made.project}")
        yield made


@pytest.fixture
def desk(fleet):
    yield fleet.desk
    fleet.desk.post("/runs/stop")
    for each in fleet.desk.get("/relay/grants"):
        fleet.desk.call("DELETE", f"/relay/grants/{each['machine']}")
    wait_for(lambda: not seen(fleet.laptop, "desk")["granted"])


@pytest.fixture
def laptop(fleet):
    return fleet.laptop


def grant(server, machine, *capabilities, **more):
    terms = {"capabilities": capabilities, **more}
    return server.call("PUT", f"/relay/grants/{machine}", json=terms)


def seen(server, machine):
    def found():
        return [each for each in server.get("/relay/presence") if each["machine"] == machine]

    return wait_for(found, f"{machine} to be present")[0]


def audited(server, type):
    return [each for each in server.get("/audit-log") if each["type"] == type]


def closure(viewer):
    with pytest.raises(ConnectionClosed) as closed:
        viewer.read_until(lambda: False)
    return closed.value.rcvd.code, closed.value.rcvd.reason


def viewers_of(server):
    return server.tmux("list-clients").splitlines()


def as_third(fleet, work):
    async def connected():
        live = await connect(fleet.third)
        try:
            return await work(live)
        finally:
            await live.close()

    return asyncio.run(connected())


async def outcome(live, method, path, body=None):
    """The desk's reply, or the code of its refusal."""
    async with Channel(live, "desk", new_id()) as channel:
        await channel.call(Call(method=method, path=path, body=body))
        try:
            return json.loads(await channel.receive())
        except DalangError as error:
            return error.code


@pytest.fixture
def task(fleet, desk):
    return desk.wait_status(
        desk.start_task(fleet.project, ECHO, title="A private title"), "working"
    )


@pytest.fixture
def run(task):
    """Its run's path, from another machine."""
    return f"{DESK}/runs/{task['run_id']}"


def wait_present(laptop, task, status):
    def shown():
        runs = seen(laptop, "desk")["runs"]
        return [each for each in runs if (each["id"], each["status"]) == (task["run_id"], status)]

    (present,) = wait_for(shown)
    return present


async def knock(live):
    with pytest.raises(nats.errors.NoRespondersError):  # the hub's word: no subscription
        await live.client.request("dalang.to.desk.third.relay.a", b"{}")


def test_runs_are_seen_without_a_grant_and_no_text_of_theirs_travels(fleet, laptop, task):
    present = wait_present(laptop, task, "working")
    wait_synced(laptop, f"/tasks/{task['id']}")
    assert (present["task_id"], present["flow"], present["phase"]) == (task["id"], "quick", "Do")
    assert "A private title" in laptop.cli("relay", "runs").stdout  # from its own backlog
    frame = as_third(fleet, lambda live: live.get(LIVE, "desk.presence")).value.decode()
    assert task["run_id"] in frame
    assert "private" not in frame
    assert str(fleet.folder) not in frame


def test_without_a_grant_nothing_listens(fleet, laptop, task, run):
    as_third(fleet, knock)
    assert laptop.refusal("POST", f"{run}/stop")["code"] == "not_granted"
    assert closure(Viewer(laptop, task["run_id"], machine="desk"))[0] == 4409
    assert laptop.refusal("GET", "/relay/machines/nobody/runs")["code"] == "machine_not_found"


def test_only_a_login_grants_and_only_what_the_relay_offers(desk):
    everything = [each["name"] for each in desk.get("/capabilities")]
    token = desk.post("/tokens", name="all", capabilities=everything)["token"]
    assert desk.client(token).put("/api/relay/grants/laptop", json={}).status_code == 403
    assert (
        desk.refusal("PUT", "/relay/grants/laptop", capabilities=["git:operate"])["status"] == 422
    )
    assert desk.refusal("PUT", "/relay/grants/labtop", logs=False)["code"] == "machine_not_found"


def test_a_grant_to_read_opens_nothing_else_and_to_nobody_else(fleet, desk, laptop, task, run):
    assert desk.cli("relay", "grant", "laptop").returncode == 0
    desk.call("PATCH", "/hub/terms", json={"labels": ["gpu"]})
    wait_for(lambda: "ready" in desk.get(f"/runs/{task['run_id']}/log")["text"])
    assert "ready" in laptop.cli("relay", "log", "desk", task["run_id"][:7]).stdout
    as_third(fleet, knock)
    assert "lacks runs:write" in laptop.refusal("POST", f"{run}/stop")["message"]
    for claim in ("machine:laptop", "laptop", fleet.third.password):
        headers = {"dalang.actor": "machine:laptop"}
        assert desk.client(claim).get("/api/runs", headers=headers).status_code == 401

    viewed = wait_for(lambda: audited(desk, "relay.viewed"))
    assert viewed[0]["via"] == "the relay, from laptop"


def test_a_grant_to_write_steers_a_run_in_the_machines_name(desk, laptop, task, run):
    grant(desk, "laptop", "runs:write")
    assert laptop.post(f"{run}/messages", text="hello")["sender"] == "machine:laptop"
    assert laptop.post(f"{run}/stop")["status"] == "exited"
    wait_present(laptop, task, "exited")
    assert audited(desk, "relay.granted")[0]["data"]["capabilities"] == ["runs:read", "runs:write"]
    assert audited(desk, "run.end_requested")[0]["actor"] == "machine:laptop"


def test_a_grant_reaches_only_the_allowed_routes(fleet, desk, laptop):
    task = desk.post("/tasks", project=fleet.project, title="Later", body="sleep 600")
    path, powers = f"/tasks/{task['id']}", ("runs:write", "runs:spawn", "tasks:lifecycle")
    grant(desk, "third", *powers)
    beyond = [
        ("POST", f"{path}/cancel"),
        ("POST", f"{path}/approval"),
        ("POST", f"{path}/start", {"search_path": "/tmp"}),
        ("POST", "/runs", {"project": fleet.project, "kind": "shell"}),
        ("PUT", "/relay/grants/third", {}),
        ("GET", "/runs/../tokens"),
        ("GET", "/relay/machines/laptop/runs"),
        ("WS", "/events"),
        ("LOG", ""),
    ]

    async def attempts(live):
        assert isinstance(await outcome(live, "GET", "/runs"), list)
        return [await outcome(live, *each) for each in beyond]

    assert as_third(fleet, attempts) == ["not_relayed"] * len(beyond)
    assert desk.task(task)["stage"] == "backlog"
    wait_for(
        lambda: sum(e["actor"] == "machine:third" for e in audited(desk, "access.refused")) == 9
    )

    grant(desk, "laptop", *powers)
    assert laptop.cli("relay", "start", "desk", task["id"]).returncode == 0
    desk.wait_status(task, "working")
    laptop.post(f"{DESK}{path}/done", confirm=True)
    assert desk.task(task)["done_by"] == "machine:laptop"


def report(*ids, **more):
    run = {"project_id": "p", "agent": "a", "started_at": "2030-01-01T00:00:00Z"}
    runs = [run | {"id": each, "status": "dreaming"} for each in ids]
    return json.dumps({"runs": runs, "machine": "laptop", **more}).encode()


def runs_seen(server, machine):
    return [run["id"] for run in seen(server, machine)["runs"]]


def test_no_machine_poses_as_another(fleet, desk, task):
    grant(desk, "laptop", "runs:write")
    grant(desk, "third")
    stop = {"method": "POST", "path": f"/runs/{task['run_id']}/stop", "machine": "laptop"}

    async def pose(live):
        call, theirs = json.dumps(stop).encode(), "dalang.to.desk.laptop.relay.x"
        await live.client.publish(theirs, call, reply="dalang.to.laptop.desk.wire.x")
        await live.client.publish("$KV.dalang_live.laptop.presence", report("forged"))
        # JetStream sends what a machine has stored to whichever subject that machine names.
        await live.put(STORE, "offer.third.x", call)
        await live.client.jetstream().add_consumer(
            "KV_dalang", name="aside", filter_subject="$KV.dalang.offer.third.x"
        )
        await live.client.publish("$JS.API.CONSUMER.MSG.NEXT.KV_dalang.aside", b"1", reply=theirs)
        await live.put(LIVE, "third", b"{}")
        await live.put(LIVE, "third.presence", report("own"))
        return await outcome(live, "POST", stop["path"], {})

    assert as_third(fleet, pose) == "forbidden"
    wait_for(lambda: runs_seen(desk, "third") == ["own"])
    assert runs_seen(desk, "laptop") == []
    assert desk.task(task)["run"]["status"] == "working"


def test_bad_presence_is_dropped(fleet, desk, laptop):
    as_third(fleet, lambda live: live.put(LIVE, "third.presence", report("own")))
    wait_for(lambda: runs_seen(laptop, "third") == ["own"])
    # Each bad frame is followed by the desk's own, which the laptop reads after it.
    bad = [b"\xff{", report("../x"), report("big", padding="x" * 70_000), b"[" * 50_000]
    for number, frame in enumerate(bad):
        as_third(fleet, lambda live: live.put(LIVE, "third.presence", frame))  # noqa: B023
        grant(desk, "laptop", "runs:write", logs=(ships := number % 2 == 0))
        wait_for(lambda: seen(laptop, "desk")["ships_logs"] == ships)
        assert runs_seen(laptop, "third") == ["own"]


def test_a_flood_of_presence_disturbs_nothing(fleet, desk, laptop):

    async def flood(live):
        for number in range(500):
            await live.client.publish("$KV.dalang_live.third.presence", report(f"r{number}"))

    def changes():
        return sum(e["type"] == "relay.presence_changed" for e in desk.get("/events", after=since))

    since = desk.get("/status")["last_event_id"]
    as_third(fleet, flood)
    wait_for(lambda: runs_seen(desk, "third") == ["r499"])
    assert changes() < 50
    wait_synced(laptop, f"/cards/{desk.post('/cards', title='Sync goes on')['id']}")
    assert not [e for e in desk.get("/events", after=since) if e["type"] == "machine.link_changed"]


def test_a_question_is_answered_from_another_inbox_once(fleet, desk, laptop):
    script = 'echo "it is $(dalang ask "Which port?" --choice 80 --choice 443)"'
    task = desk.start_task(fleet.project, script, title="Serve it")
    (question,) = wait_for(lambda: desk.get("/questions"))
    assert laptop.get("/relay/questions") == {"questions": [], "unreachable": []}

    def listed(answerable):
        found = laptop.get("/relay/questions", project=fleet.project)["questions"]
        return found == [question | {"machine": "desk", "answerable": answerable}]

    answer = f"{DESK}/questions/{question['id']}/answer"
    grant(desk, "laptop")
    wait_for(lambda: listed(False))
    assert laptop.refusal("POST", answer, answers=["80"])["status"] == 403
    grant(desk, "laptop", "runs:write")
    wait_for(lambda: listed(True))
    token = laptop.post("/tokens", name="bot", capabilities=["runs:read", "runs:write"])["token"]
    assert laptop.client(token).post(f"/api{answer}", json={"answers": ["80"]}).status_code == 403

    assert "On desk, Serve it asks:\nWhich port?" in laptop.cli("question", "list").stdout
    answered = laptop.cli("question", "answer", question["id"][:7], "443")
    assert answered.stdout == "Answered: 443\n", answered.stderr
    assert laptop.refusal("POST", answer, answers=["80"])["code"] == "already_answered"
    late = desk.refusal("POST", f"/questions/{question['id']}/answer", answers=["80"])
    assert "already answered by machine:laptop: 443" in late["message"]
    desk.wait_done(task)
    assert "it is 443" in laptop.get(f"{DESK}/runs/{task['run_id']}/log")["text"]
    assert laptop.get("/relay/questions")["questions"] == []
    assert [each["actor"] for each in audited(desk, "question.answered")] == ["machine:laptop"]


def test_a_permission_is_denied_from_another_inbox(fleet, desk, laptop):
    install_stand_in(desk)
    grant(desk, "laptop", "runs:write")
    hook = Hooked(desk, fleet.project).request("make deploy")
    (asked,) = wait_for(lambda: laptop.get("/relay/questions")["questions"])
    assert (asked["kind"], asked["machine"]) == ("permission", "desk")
    assert "make deploy" in asked["text"] + asked["detail"]
    laptop.post(f"{DESK}/questions/{asked['id']}/answer", answers=["deny", "not today"])
    assert decision(hook) == {"behavior": "deny", "message": "not today"}
    hook.wait()


def test_the_servers_log_is_collected_once_and_kept(fleet, desk, laptop):
    own, kept = desk.home.logs / "server.jsonl", laptop.home.logs / "machines" / "desk"
    lines = [json.dumps({"event": f"line {n}", "more": "é" * 100}) + "\n" for n in range(5000)]
    with own.open("a") as file:  # more than a batch, and than the channel's window
        file.writelines(lines[:-1])
    kept.mkdir(parents=True, exist_ok=True)
    (kept / "2020-01-01.jsonl").write_text("old\n")
    grant(desk, "laptop", logs=True)
    wait_for(lambda: not (kept / "2020-01-01.jsonl").exists())

    with own.open("a") as file:
        file.write(lines[-1])
    own.rename(own.with_suffix(".jsonl.1"))
    own.write_text('{"event": "after the rotation"}\n{"event": "half a li')
    assert laptop.get(f"{DESK}/log")["text"].endswith('"after the rotation"}\n')
    collected = "".join(day.read_text() for day in sorted(kept.glob("*.jsonl")))
    assert collected.endswith("".join(lines) + '{"event": "after the rotation"}\n')
    assert collected.count('"line 0"') == 1
    own.with_suffix(".jsonl.1").replace(own)  # the server still writes to that one
    desk.call("DELETE", "/relay/grants/laptop")
    assert "after the rotation" in laptop.cli("relay", "log", "desk").stdout
    assert desk.refusal("GET", "/relay/machines/laptop/log")["code"] == "log_not_found"


def test_a_terminal_carries_keys_and_output_until_its_grant_ends(fleet, desk, laptop, tmp_path):
    task = desk.start_task(fleet.project, f"seq -f '%0200g' 1500; {ECHO}")
    run_id = task["run_id"]
    grant(desk, "laptop")
    watcher = Viewer(laptop, run_id, machine="desk").wait_output("ready")
    assert watcher.wait_frame("hello")["can_type"] is False
    watcher.send("input", data="unheard\r", seq=1)
    watcher.wait_frame("ack", seq=1)

    grant(desk, "laptop", "runs:spawn")
    assert closure(watcher) == (4403, "desk has changed its grant.")
    typist = Viewer(laptop, run_id, machine="desk", viewer="one").wait_output("ready")
    assert len(typist.output) > 250_000  # its history came in pieces
    typist.send("input", data="first\r", seq=1)
    typist.send("input", data="first\r", seq=1)
    typist.socket.send(b"second\r")
    typist.wait_output("heard second")
    shown = laptop.get(f"{DESK}/runs/{run_id}/history")["text"]
    assert (shown.count("heard first"), "unheard" in shown) == (1, False)
    assert wait_for(lambda: audited(desk, "terminal.typed"))[0]["actor"] == "machine:laptop"

    assert len(viewers_of(desk)) == 1
    desk.call("DELETE", "/relay/grants/laptop")
    assert viewers_of(desk) == []
    assert closure(typist) == (4403, "desk has ended its grant.")
    assert audited(desk, "relay.grant_ended")[0]["data"] == {"machine": "laptop"}

    grant(desk, "laptop", "runs:spawn")
    with open_screen(Shell.fresh(tmp_path).beside(laptop)) as screen:
        screen.enter(f"dalang relay attach desk {run_id}")
        screen.expect("heard second")
        screen.enter("again")
        screen.expect("heard again")
        screen.press("C-]")
        screen.expect("Detached.")
    Viewer(laptop, run_id, machine="desk").wait_output("heard").close()
    wait_for(lambda: not viewers_of(desk))
    last = Viewer(laptop, run_id, machine="desk").wait_output("heard")
    desk.post(f"/runs/{run_id}/stop")
    assert closure(last)[0] == 1000


def test_a_terminal_comes_back_after_the_hub_and_repeats_no_key(fleet, desk, laptop):
    run_id = desk.start_task(fleet.project, ECHO)["run_id"]
    grant(desk, "laptop", "runs:spawn")
    before = Viewer(laptop, run_id, machine="desk", viewer="same").wait_output("ready")
    before.send("input", data="once\r", seq=1)
    before.wait_output("heard once")
    hub_process(desk).kill()
    assert closure(before)[0] == 4503
    wait_for(lambda: not viewers_of(desk))
    wait_for(lambda: laptop.http.get(f"/api{DESK}/runs").is_success)
    with closing(Viewer(laptop, run_id, machine="desk", viewer="same")) as after:
        assert after.wait_frame("hello")["applied"] == 1
    wait_for(lambda: seen(laptop, "desk")["granted"])


def test_a_revoked_machine_is_cut_off_at_the_hub_and_beyond(fleet, desk, laptop):
    tablet = fleet.add("tablet")
    project = laptop.add_project(Repo.create(fleet.folder / "other"))
    viewers = []
    for server, place in ((desk, fleet.project), (laptop, project)):
        run_id = server.start_task(place, ECHO)["run_id"]
        seen(server, "tablet")
        grant(server, "tablet", "runs:spawn")
        viewers.append(Viewer(tablet, run_id, machine=server.name).wait_output("ready"))

    desk.call("DELETE", "/machines/tablet")
    for viewer in viewers:
        with suppress(ConnectionClosed):
            viewer.socket.send(b"too late\r")
        assert closure(viewer)[0] in (4403, 4503)  # its grant or its link, whichever ends first
    wait_for(lambda: not viewers_of(desk) and not viewers_of(laptop))
    assert desk.get("/relay/grants") == []
    wait_for(lambda: laptop.get("/relay/grants") == [])
    assert "tablet" not in [each["machine"] for each in desk.get("/relay/presence")]
    assert tablet.refusal("GET", f"{DESK}/runs")["status"] == 503
    for server in (desk, laptop):
        (run,) = server.get("/runs", live=True)
        assert "too late" not in server.get(f"/runs/{run['id']}/log")["text"]
    assert link(laptop)["connected"]
    wait_for(lambda: any("Sync has stopped" in each for each in news(tablet)), "it to be told")


def test_a_name_that_was_reused_while_a_machine_was_away_inherits_no_trust(fleet, desk, laptop):
    phone = fleet.add("phone")
    seen(laptop, "phone")
    grant(laptop, "phone")
    laptop.cli("machine", "set", "--work-for", "phone")
    assert link(laptop)["work_for"] == ["phone"]
    laptop.stop()
    desk.call("DELETE", "/machines/phone")
    fleet.admit(phone)

    laptop.start()
    wait_link(laptop)

    assert (laptop.get("/relay/grants"), link(laptop)["work_for"]) == ([], [])


def test_a_slip_in_a_machines_name_is_explained(desk):
    assert "such as work-laptop" in desk.refusal("POST", "/machines", name="My Laptop")["message"]
    assert "It has: desk, laptop" in desk.refusal("GET", "/relay/machines/lapto/runs")["message"]
    assert "No machine is called lapto" in desk.cli("machine", "set", "--work-for", "lapto").stderr
    desk.call("PATCH", "/hub/terms", json={"work_for": []})


def test_a_grant_stops_with_its_maker_and_so_does_its_terminal(fleet, desk, laptop):
    for email in ("stays@example.com", "leaves@example.com"):
        desk.post("/users", email=email, password="long enough", role="admin")
    maker = desk.client(desk.post("/tokens", name="login", user=email)["token"])
    maker.put("/api/relay/grants/laptop", json={}).raise_for_status()
    task = desk.wait_status(desk.start_task(fleet.project, ECHO), "working")
    wait_for(lambda: seen(laptop, "desk")["granted"])

    with closing(Viewer(laptop, task["run_id"], machine="desk").wait_output("ready")) as viewer:
        desk.call("DELETE", f"/users/{email}")
        assert closure(viewer) == (4403, "desk has ended its grant.")
    wait_for(lambda: not seen(laptop, "desk")["granted"])
