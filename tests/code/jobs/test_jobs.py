import json
import shlex

import pytest

from dalang.code.jobs.advice import read_advice
from dalang.code.jobs.manifest import read_manifest
from dalang.core.errors import InvalidInput
from tests.support.repos import Repo


def writing(text):
    """A task's text, which the script agent runs. What Dalang adds after it is never reached."""
    folder = 'mkdir -p "$(dirname "$DALANG_DOCUMENT")"'
    return f'{folder}; printf %s {shlex.quote(text)} > "$DALANG_DOCUMENT"; exit\n'


def report(**escalation):
    return f"# Slow\n\nNo index.\n\n```json\n{json.dumps({'escalation': escalation})}\n```\n"


PREFILL = {"title": "Add the index", "context": "touch index.sql; exit", "severity": "Major"}
REPORT = report(target="bug", reason="Known cause.", alternatives=["prd"], prefill=PREFILL)


@pytest.fixture
def audit(server, project):
    return server.finish_task(project, writing(REPORT), title="Why slow?", flow="audit")


@pytest.fixture
def at(audit):
    return f"/tasks/{audit['id']}/escalation"


def test_an_audits_advice_becomes_one_task_that_cites_its_report(server, at):
    state = server.get(at)
    assert (state["advice"]["target"], state["advice"]["alternatives"]) == ("bug", ["prd"])
    assert "decided" in server.refusal("POST", f"{at}/clean-up", start=False)["message"]

    server.post(at, target="bug")
    [bug] = server.post(at, target="bug")["follow_ups"]
    assert (bug["title"], bug["priority"]) == ("Add the index", "high")
    assert [phase["state"] for phase in bug["phases"]][:2] == ["skipped", "pending"]
    assert server.get(f"/tasks/{bug['id']}/docs") == [
        {"path": state["report"], "relation": "cited"}
    ]
    assert server.get(f"/tasks/{bug['id']}/docs/file", path=state["report"])["text"] == REPORT
    assert server.refusal("GET", f"/tasks/{bug['id']}/docs/file?path=../a.md")["status"] == 422


def test_a_second_follow_up_can_become_an_audit(server, at):
    server.post(at, target="bug")
    [_, other] = server.post(at, target="bug", title="Look again")["follow_ups"]
    again = server.post(f"/tasks/{other['id']}/flow", flow="audit")
    assert [phase["state"] for phase in again["phases"]] == ["pending", "pending"]


def test_a_prd_that_follows_an_audit_is_told_the_report(server, at, repo):
    context = 'cp "$DALANG_PROMPT_FILE" told.txt; exit'
    [prd] = server.post(at, target="prd", context=context, start=True)["follow_ups"]
    assert "No index." in repo.show(server.wait_done(prd)["end_commit"], "told.txt")


def test_a_report_lands_with_its_fix_and_can_then_be_cleaned_up(server, audit, at, repo):
    state = server.post(at, target="bug")
    [bug] = state["follow_ups"]
    server.post(f"/tasks/{bug['id']}/start")
    assert repo.git("rev-parse", f"{server.wait_done(bug)['end_commit']}^") == audit["end_commit"]
    assert bug["id"] in server.get(at)["kept_because"]
    assert server.land(bug)["state"] == "landed"
    assert {state["report"], "index.sql"} <= repo.files()

    repo.commit({"docs/README.md": f"[Slow]({state['report'].removeprefix('docs/')})"})
    clean_up = json.loads(server.cli("audit", "clean", audit["id"], "--json").stdout)
    assert f"`{state['report']}`" in clean_up["body"]
    assert "- `docs/README.md`" in clean_up["body"]
    assert server.post(f"{at}/clean-up", start=False)["id"] == clean_up["id"]


def standing(server, project):
    prds = server.get("/prds", project=project)
    return {p["path"]: (p["status"], p["done"], p["tasks"]) for p in prds}


def write_prd(server, project):
    job = {"project": project, "kind": "prd", "title": "Gift cards"}
    return server.wait_done(server.post("/jobs", **job, brief=writing("# Gift cards")))


def break_down(server, project, path, tasks):
    job = {"project": project, "kind": "breakdown", "prd": path}
    return server.wait_done(
        server.post("/jobs", **job, brief=writing(json.dumps({"tasks": tasks})))
    )


def test_a_new_prd_takes_a_free_name(server, project, repo):
    repo.commit({"docs/prd/gift-cards.md": "# Old"})
    prd, path = write_prd(server, project), "docs/prd/gift-cards-2.md"
    assert (prd["branch"], repo.show(prd["branch"], path)) == ("prd/gift-cards-2", "# Gift cards")
    assert standing(server, project)[path] == ("draft", 0, 0)


def test_only_a_committed_prd_becomes_a_task(server, project, repo):
    repo.commit({"docs/prd/gift-cards.md": "# Old"})
    repo.write({"docs/prd/idea.md": "# Idea"})
    take = f"/projects/{project}/prds/tasks"
    assert "Commit it" in server.refusal("POST", take, prd="idea")["message"]
    assert server.post(take, prd="gift-cards", flow="goal")["title"] == "Old"
    assert standing(server, project) == {
        "docs/prd/gift-cards.md": ("escalated", 0, 1),
        "docs/prd/idea.md": ("draft", 0, 0),
    }


def test_a_breakdown_with_a_circle_or_an_unseen_change_is_refused(server, project, repo):
    repo.commit({(path := "docs/prd/gift-cards.md"): "# Gift cards"})
    tasks = [{"id": 2, "title": "Redeem", "after": [1]}, {"id": 1, "title": "Issue", "after": [2]}]
    breakdown = break_down(server, project, path, tasks)
    at = f"/tasks/{breakdown['id']}/breakdown"
    circular = server.get(at)
    assert "circle" in server.refusal("POST", at, digest=circular["digest"])["message"]
    tasks[1]["after"] = []
    Repo(breakdown["worktree"]).write({circular["manifest"]: json.dumps({"tasks": tasks})})
    assert "changed since" in server.refusal("POST", at, digest=circular["digest"])["message"]
    assert [row["after"] for row in server.get(at)["rows"]] == [["Issue"], []]
    assert standing(server, project)[path] == ("draft", 0, 0)


def test_a_prd_is_realised_once_its_breakdown_has_landed(server, project, repo):
    write_prd(server, project)
    path = "docs/prd/gift-cards.md"
    tasks = [
        {"id": 2, "title": "Redeem", "after": [1], "body": "cp issue redeem; exit"},
        {"id": 1, "title": "Issue", "after": [], "body": f"cp {path} issue; exit"},
    ]
    breakdown = break_down(server, project, path, tasks)
    at = f"/tasks/{breakdown['id']}/breakdown"

    added = json.loads(server.cli("job", "accept", breakdown["id"], "--yes", "--json").stdout)
    assert server.post(at, digest=added["digest"])["added"] == 0
    assert standing(server, project)[path] == ("escalated", 0, 2)
    redeem, issue = ({"id": row["task_id"]} for row in added["rows"])
    assert server.refusal("POST", f"/tasks/{redeem['id']}/start")["code"] == "task_blocked"
    for task in (issue, redeem):
        server.post(f"/tasks/{task['id']}/start")
        assert server.land(server.wait_done(task))["state"] == "landed"
    assert repo.read("redeem") == "# Gift cards"
    assert standing(server, project) == {path: ("realised", 2, 2)}


def test_a_scaffold_makes_its_project_and_lands(server, tmp_path):
    new = {"kind": "scaffold", "brief": "mkdir docs; echo '# Index' > docs/README.md"}
    job = server.wait_done(server.post("/jobs", **new, folder=str(tmp_path / "orchard")))
    assert [phase["name"] for phase in job["phases"]] == ["Brainstorm", "Objective", "Docs"]
    assert server.land(job)["state"] == "landed"
    assert server.get(f"/projects/{job['project_id']}/docs/coverage")["percent"] == 100
    assert "not empty" in server.refusal("POST", "/jobs", **new, folder=str(tmp_path))["message"]
    server.post("/jobs", kind="reverse", project=job["project_id"], start=False)
    listed = server.get("/jobs", project=job["project_id"])
    assert [each["flow"] for each in listed] == ["reverse", "scaffold"]


def test_broken_advice_is_no_advice():
    for text in ("No block", report(target="rewrite"), report(), '```\n{"escalation": [1,\n```'):
        assert read_advice(text) is None
    sloppy = report(target=" Feature", reason=None, alternatives="bug", prefill={"severity": "x"})
    advice = read_advice(report(target="bug") + sloppy)
    assert (advice.target, advice.alternatives, advice.prefill.severity) == ("feature", [], None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"tasks": [', "Invalid JSON"),
        ('{"tasks": []}', "must not be empty"),
        ('{"tasks": [{"id": 1, "title": "A", "verify": "true"}]}', "verify is not a known key"),
        ('{"tasks": [{"id": 1, "title": "A"}, {"id": "1", "title": "B"}]}', "Two tasks have"),
    ],
)
def test_a_bad_manifest_says_why(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_manifest(text, None)
