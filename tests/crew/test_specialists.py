import json

import pytest

from dalang.crew import context
from tests.support.crews import Crew, Specialist
from tests.support.repos import Repo
from tests.support.waiting import wait_for

pytestmark = pytest.mark.long

NOTES = "# api- saved context\n## Guardrails\nNever on Fridays.\n"


def test_knowledge_outlives_a_dehydration_and_a_wrap_up(crew, server, repo):
    spawned = json.loads(crew.cli("spawn", "API", "--agent", "listener", "--json").stdout)
    assert (spawned["prefix"], spawned["state"], spawned["parent"]) == ("api-", "live", "overview-")
    api = Specialist(crew, "api-")
    api.tree.write({context.PATH: NOTES, "src/api/app.py": "better\n", "red": ""})
    api.tree.git("add", "--all")

    assert "is dehydrated" in crew.cli("dehydrate", "api-").stdout
    assert not server.processes(with_variable="DALANG_SPECIALIST")
    wait_for(lambda: crew.get("/specialists/api-/context")["text"] == NOTES)
    refused = crew.cli("wrap-up", "api-")
    assert (refused.returncode, "verify command exited" in refused.stderr) == (1, True)
    assert crew.show("api-")["state"] == "dehydrated"

    crew.post("/specialists/api-/rehydrate")
    Specialist(crew, "api-").tree.git("rm", "--quiet", "red")
    assert "Your wrap-up was refused" in api.tool("check_inbox")
    wrapped = json.loads(crew.cli("wrap-up", "api-", "--json").stdout)
    assert (wrapped["state"], repo.read("src/api/app.py")) == ("exited", "better\n")
    assert not [name for name in repo.files() if name.startswith(context.FOLDER)]

    crew.post("/mail", to="api-", subject="One more thing")
    again = Specialist(crew, "api-")
    assert (again.tree.path != api.tree.path, again.tree.read(context.PATH)) == (True, NOTES)
    told = server.get(f"/runs/{again.folder.name}/prompt")["prompt"]
    assert ("Never on Fridays." in told, "You own: src/api/**" in told) == (True, True)
    channel = Repo(crew.get()["channel"])
    wait_for(lambda: "Fridays" in channel.git("log", "--patch", "--", "saved-context", check=False))


def test_a_specialist_spawns_in_another_project_once_that_has_joined(crew, server, tmp_path):
    other = server.add_project(Repo.create(tmp_path / "commercial"))
    api, _ = crew.spawn("api-"), crew.spawn("web-")
    child = {"prefix": "billing", "agent": "listener", "project": other, "brief": "Add invoices."}
    assert "dalang crew join" in api.tool("spawn_agent", **child)
    crew.cli("join", other)

    assert "starts as soon as" in api.tool("spawn_agent", **child)
    billing = Specialist(Crew(server, other), "billing-")
    assert "Add invoices." in billing.cli("inbox").stdout
    fleet = [json.loads(line) for line in billing.tool("list_fleet").splitlines()]
    assert [(each["prefix"], each.get("parent"), each["owns"]) for each in fleet] == [
        ("overview-", None, []),
        ("api-", "overview-", ["src/api/**"]),
        ("billing-", "api-", []),
        ("web-", "overview-", ["src/**"]),
    ]


@pytest.fixture
def family(crew):
    """`api-`, and `billing-` beneath it."""
    api = crew.spawn("api-")
    api.tool("spawn_agent", prefix="billing", agent="listener", brief="Add invoices.")
    return api, Specialist(crew, "billing-")


def test_a_specialist_commands_only_those_beneath_it(crew, family):
    (api, billing), web = family, crew.spawn("web-")
    for verb in ("dehydrate_agent", "rehydrate_agent", "wrap_up", "spawn_agent"):
        assert "billing- is not beneath web-" in web.tool(verb, prefix="billing-")
    assert "not beneath" in billing.tool("agent_color", prefix="api-", color="#000000")
    assert api.tool("agent_color", prefix="billing-", color="#ABCDEF") == "#abcdef"
    for path in ("/crew/accept", "/crew/init", "/tasks/any/land"):
        assert api.http(path).status_code == 403


def test_an_issue_goes_up_and_only_one_above_resolves_it(crew, family):
    (api, billing), web = family, crew.spawn("web-")
    billing.tool("report_issue", title="No tax rates", detail="Which country?")
    [issue] = crew.get("/issues")
    assert "Which country?" in api.tool("check_inbox")
    assert "not beneath" in web.tool("resolve_issue", id=issue["id"])
    api.tool("resolve_issue", id=issue["id"], text="Indonesia.")
    assert "Indonesia." in billing.tool("check_inbox")


def test_a_specialist_lands_only_tested_work(crew, server, family):
    server.call("PATCH", f"/projects/{crew.project}", json={"verify": None})
    _, billing = family
    billing.tree.write({"untested": ""})
    assert "crew wrap-up" in billing.cli("wrap-up").stderr  # an agent lands only tested work
    assert crew.mail(subject="Your wrap-up was refused")[0]["priority"] == "low"


def test_a_child_outlives_its_parent(crew, family):
    api, billing = family
    billing.tool("check_inbox")
    api.tool("dehydrate_agent", prefix="billing-")
    crew.wait("billing-", state="dehydrated")
    crew.call("DELETE", "/specialists/api-")
    assert crew.show("billing-")["parent"] == "overview-"


def test_a_task_goes_to_the_owner_of_its_area_and_lands_with_its_wrap_up(crew, server, repo):
    api = crew.spawn("api-")

    def add(title, **fields):
        return server.post("/tasks", project=crew.project, title=title, **fields)

    task, later = add("Mend src/api/app.py."), add("Tidy src/api")
    after = add("Document it", after=[task["id"]])
    for each in (task, later):
        assert "is with api-" in server.cli("crew", "assign", each["id"]).stdout
    assert "is with api-" in server.refusal("POST", f"/tasks/{task['id']}/start")["message"]
    blocked = server.refusal("POST", "/crew/assignments", task_id=after["id"])
    assert blocked["code"] == "task_blocked"

    assert "Mend src/api/app.py." in api.tool("check_inbox")
    api.tree.write({"src/api/app.py": "mended\n"})
    api.tool("wrap_up", unfinished=[later["id"]])

    assert server.wait_landing(task, "landed")["landing"]["commit"] == repo.tip()
    assert crew.wait("api-", state="exited")["assigned"] == [later["id"]]
    wait_for(lambda: server.get(f"/tasks/{after['id']}/blockers") == [])
    assert server.post(f"/tasks/{later['id']}/stage", stage="backlog")["specialist"] is None


def test_a_context_document_alone_is_saved_and_one_that_is_too_large_is_not_lost(crew):
    api = crew.spawn("api-")

    def write_and_restart(text):
        api.tree.write({context.PATH: text})
        crew.post("/specialists/api-/dehydrate")
        crew.wait("api-", state="dehydrated")
        wait_for(lambda: crew.get("/specialists/api-/context")["text"] == NOTES)
        crew.post("/specialists/api-/rehydrate")
        crew.wait("api-", status="working")
        assert api.tree.read(context.PATH) == text

    write_and_restart(NOTES)
    write_and_restart(NOTES.ljust(context.LARGEST + 1, "x"))
    assert len(crew.mail(subject="Your context document was not saved")) == 1


@pytest.mark.parametrize("again", [{"role": "The shop front"}, {"must_be_new": True}])
def test_spawning_a_prefix_that_is_taken_replaces_nothing(crew, server, again):
    crew.spawn("api-", role="Orders")
    path, new = f"/crew/specialists?project={crew.project}", {"prefix": "api-", "brief": "Begin"}
    assert server.refusal("POST", path, **new, **again)["code"] == "specialist_exists"
    assert crew.mail() == []
    assert crew.post("/specialists", prefix="api-", role="Orders")["role"] == "Orders"
