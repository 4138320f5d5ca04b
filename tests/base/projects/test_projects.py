from pathlib import Path

import pytest

from tests.support.repos import Repo
from tests.support.waiting import wait_for

HELPER = {"name": "helper", "description": "Helps.", "prompt": "Help."}


def test_any_folder_of_a_repository_names_it(server, repo, tmp_path):
    repo.commit({"src/deep/file": ""})
    repo.git("worktree", "add", "--quiet", tmp_path / "linked")

    added = server.post("/projects", path=str(repo.path / "src/deep"), name="Ünï Côde!")

    assert (added["id"], added["path"]) == ("uni-code", str(repo.path))
    assert server.get("/repository", path=str(tmp_path / "linked"))["project_id"] == "uni-code"
    assert server.get("/projects/ÜNÏ CÔDE!")["id"] == server.get("/projects/uni-c")["id"]
    assert server.refusal("POST", "/projects", path=str(repo.path))["code"] == "project_exists"


def test_a_mistyped_agent_is_refused_and_changes_nothing(server, repo):
    refusal = server.refusal("POST", "/projects", path=str(repo.path), agent="cluade")
    assert "Choose one of claude" in refusal["message"]
    path = f"/projects/{server.add_project(repo, agent='listener')}"
    assert server.refusal("PATCH", path, agent="cluade", name="New")["code"] == "unknown_agent"
    assert (server.get(path)["agent"], server.get(path)["name"]) == ("listener", repo.path.name)


def test_a_folder_that_is_no_repository(server, tmp_path):
    assert "git init" in server.refusal("POST", "/projects", path=str(tmp_path))["message"]
    assert "not a folder" in server.refusal("POST", "/projects", path=f"{tmp_path}/no")["message"]


def test_folders_are_offered_in_order_and_a_half_typed_path_has_none(server, tmp_path):
    code = tmp_path / "code"
    for name in ("Shop", "blog", ".hidden", "two\nlines"):
        (code / name).mkdir(parents=True)
    (code / "file").touch()

    assert server.get("/folders", inside=f"{code}/") == ["blog", "Shop"]
    for inside in (f"{code}/no/", f"{code}/file/", "./", ""):
        assert server.get("/folders", inside=inside) == []


def test_a_repository_with_no_commit(server, tmp_path):
    (empty := Repo(tmp_path)).git("init", "--quiet")

    refusal = server.refusal("POST", "/projects", path=str(tmp_path))

    assert "first commit" in refusal["message"]
    assert server.get("/repository", path=str(tmp_path))["project_id"] is None
    assert empty.git("for-each-ref") == ""


@pytest.mark.parametrize("branch", ["main", "master", "trunk"])
def test_the_default_branch_is_resolved(server, tmp_path, branch):
    repo = Repo.create(tmp_path / "repo", branch=branch)
    project = server.add_project(repo)
    repo.git("switch", "--quiet", "--create", "feature")
    assert server.get(f"/projects/{project}")["target_branch"] == branch


def test_origins_default_wins_even_with_no_local_branch(server, tmp_path):
    origin = Repo.create(tmp_path / "origin", branch="develop")
    origin.git("clone", "--quiet", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.git("switch", "--quiet", "--create", "main")
    clone.git("branch", "--delete", "develop")

    task = server.finish_task(server.add_project(clone), "touch a")

    assert task["base_branch"] == "develop"
    assert server.land(task)["commit"] == clone.tip("refs/heads/develop")
    assert "a" not in clone.files("main")


@pytest.mark.parametrize("branch", ["--force", "a..b", "a b", "x.lock", "missing"])
def test_a_base_branch_must_be_one(server, project, branch):
    refusal = server.refusal("PATCH", f"/projects/{project}", base_branch=branch)
    assert "branch" in refusal["message"]
    assert server.get(f"/projects/{project}")["base_branch"] is None


def test_commands_of_the_file_run_only_once_accepted(server, repo, tmp_path):
    setup = f"touch {tmp_path}/ran"
    repo.commit({".dalang/project.toml": f'\ufeff\r\nSetup = "{setup}"\r\nCOPY = ".env"\r\n'})
    project = server.add_project(repo)
    seen = server.get(f"/projects/{project}")["unaccepted"]
    assert seen == {"setup": setup, "copy": [".env"]}

    refusal = server.refusal("POST", "/tasks", project=project, title="x", start=True)
    stale = server.refusal("POST", f"/projects/{project}/accept", commands={"setup": "true"})

    assert refusal["code"] == "commands_not_accepted"
    assert "changed since" in stale["message"]
    assert server.get("/tasks", project=project) == []
    assert server.post(f"/projects/{project}/accept", commands=seen)["unaccepted"] == {}
    server.finish_task(project, "true")
    assert (tmp_path / "ran").exists()


def test_a_stored_command_wins_and_each_shows_its_origin(server, repo):
    repo.commit({".dalang/project.toml": 'verify = "from file"\nsetup = "from file"\n'})
    project = server.post("/projects", path=str(repo.path), verify="stored")
    assert (project["verify"], list(project["unaccepted"])) == ("stored", ["setup"])
    origins = project["origins"]
    assert (origins["verify"], origins["setup"], origins["copy"]) == ("stored", "file", "default")

    cleared = server.call("PATCH", f"/projects/{project['id']}", json={"verify": None})
    assert cleared["verify"] == cleared["unaccepted"]["verify"] == "from file"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("verify = pytest", "line 1"),
        ('verfy = "x"', "verfy is not a known key"),
        ('copy = ["../.ssh/id"]', "inside the repository"),
        ('verify = "x"'.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_broken_file_names_its_fault(server, repo, project, content, cause):
    repo.commit({".dalang/project.toml": content})
    refusal = server.refusal("POST", "/tasks", project=project, title="x", start=True)
    assert cause in refusal["message"]
    assert server.get(f"/projects/{project}")["problem"] == refusal["message"]


def test_removing_a_project_keeps_its_history(server, repo, project):
    task = server.start_task(project, "sleep 600")
    assert "live runs" in server.refusal("DELETE", f"/projects/{project}")["message"]
    server.post(f"/runs/{task['run_id']}/stop")

    server.call("DELETE", f"/projects/{project}")

    assert task["id"] not in [listed["id"] for listed in server.get("/tasks")]
    assert server.add_project(repo) == project
    assert [listed["id"] for listed in server.get("/tasks", project=project)] == [task["id"]]


def test_a_repository_that_has_moved(server, repo, project, tmp_path):
    task = server.finish_task(project, "touch a")
    moved = Repo(repo.path.rename(tmp_path / "moved"))
    refusal = server.refusal("POST", "/tasks", project=project, title="x", start=True)
    assert refusal["code"] == "repository_missing"

    assert server.cli("project", "set", project, "--path", moved.path).returncode == 0

    assert server.land(task)["commit"] == moved.tip()


def test_a_renamed_project_keeps_all_that_is_its_own(server, repo, tmp_path):
    old = server.add_project(repo, name="Before")
    other = server.add_project(Repo.create(tmp_path / "other"))
    server.call("PUT", f"/projects/{old}/budget", json={"usd": 5})
    server.call("POST", "/subagents", params={"project": old}, json=HELPER)
    task = server.start_task(old, "echo work > new; sleep 600")
    wait_for(lambda: Path(task["worktree"], "new").exists())

    def refusal(new_id):
        return server.refusal("POST", f"/projects/{old}/rename", id=new_id)

    assert "live runs" in refusal("moved")["message"]
    server.post(f"/runs/{task['run_id']}/stop")
    assert refusal(other)["code"] == "project_exists"
    assert "such as web-shop" in refusal("../up")["message"]

    assert "now the project moved" in server.cli("project", "rename", old, "Moved").stdout

    assert [each["id"] for each in server.get("/tasks", project="moved")] == [task["id"]]
    assert [b["subject_id"] for b in server.get("/budgets", task=task["id"])] == ["moved"]
    assert server.get("/subagents/helper", project="moved")["origin"] == "project"
    server.post(f"/tasks/{task['id']}/done")
    assert server.land(server.wait_done(task))["state"] == "landed"
    assert repo.read("new") == "work\n"


def test_an_id_that_a_crew_or_another_machine_knows_stays(own_server, repo, tmp_path):
    server = own_server
    crewed, shared = (server.add_project(r) for r in (repo, Repo.create(tmp_path / "shared")))
    server.post(f"/crew/specialists?project={crewed}", prefix="api-", agent="listener")
    server.post("/runs/stop")
    assert "Its crew" in server.refusal("POST", f"/projects/{crewed}/rename", id="new")["message"]

    server.post("/hub", port=0)
    refusal = server.refusal("POST", f"/projects/{shared}/rename", id="new")
    assert "Other machines" in refusal["message"]
    assert {project["id"] for project in server.get("/projects")} == {crewed, shared}
