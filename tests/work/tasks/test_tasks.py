from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from dalang.base.projects.schemas import NewProject
from dalang.base.projects.service import add_project
from dalang.core.actors import OWNER
from dalang.work.tasks.models import Stage
from dalang.work.tasks.schemas import NewTask, TaskFilter
from dalang.work.tasks.starts import add_task
from dalang.work.tasks.views import get_task, list_tasks
from tests.support.in_process import app_at
from tests.support.untidy import work
from tests.support.waiting import wait_for

COMMIT = "git -c user.name=a -c user.email=a@b.c commit --quiet"


def test_exit_zero_finishes_the_task_and_commits_the_leftovers(server, repo, project):
    script = f"touch a; git add a; {COMMIT} -m 'By the agent'; git rm -q README.md; touch 'b *'"

    task = server.finish_task(project, script, title="--title $(touch owned)")

    assert repo.files(task["branch"]) == {"a", "b *"}
    subjects = repo.git("log", "--format=%s", f"main..{task['end_commit']}").splitlines()
    assert subjects == ["Update README.md and b *", "By the agent"]
    assert (task["run"]["status"], task["run"]["exit_code"]) == ("exited", 0)
    assert task["phases"] == [{"name": "Do", "state": "done"}]
    stages = [event["data"]["stage"] for event in server.events(task, "task.stage_changed")]
    assert stages == ["executing", "done"]


def test_any_other_exit_fails_the_run_and_keeps_the_work(server, project):
    task = server.wait_status(server.start_task(project, "touch a; echo why; exit 137"), "failed")
    assert (task["stage"], task["run"]["exit_code"]) == ("executing", 137)
    assert task["run"]["detail"] == "Failed, exit 137.\nwhy"
    assert Path(task["worktree"], "a").exists()


def test_work_on_another_branch_is_brought_back_to_the_tasks(server, repo, project):
    repo.git("branch", "users-own")
    task = server.finish_task(project, "git switch --quiet users-own; touch a")
    assert "a" in repo.files(task["branch"])
    assert repo.tip("users-own") == repo.tip()


def test_starting_twice_attaches_to_the_one_run(server, project, tmp_path):
    task = server.start_task(project, f"echo >> {tmp_path}/launches; sleep 600")
    again = [server.post(f"/tasks/{task['id']}/start") for _ in range(3)]
    wait_for((tmp_path / "launches").exists)
    assert {each["run_id"] for each in again} == {task["run_id"]}
    assert len(server.get("/launches", task_id=task["id"])) == 1


def test_phases_are_reported_from_inside_the_run(server, project):
    script = "dalang phase done Plan; dalang phase skip DO; echo reported; sleep 600"
    task = server.start_task(project, script)
    log = f"/runs/{task['run_id']}/log"
    wait_for(lambda: "reported" in server.get(log)["text"])
    assert "no phase 'Plan'. Its phases: Do." in server.get(log)["text"]
    assert server.task(task)["phases"] == [{"name": "Do", "state": "skipped"}]
    assert server.task(task)["stage"] == "executing"


def test_marking_done_by_hand_needs_confirmation_and_spares_the_run(server, project):
    task = server.wait_status(server.start_task(project, "sleep 600"), "working")
    assert server.refusal("POST", f"/tasks/{task['id']}/done")["code"] == "confirmation_needed"

    server.post(f"/tasks/{task['id']}/done", confirm=True, reason="Enough")

    done = server.wait_done(task)
    assert (done["done_by"], done["done_reason"]) == ("owner", "Enough")
    assert done["run"]["status"] == "working"


def test_cancelling_stops_the_run_and_only_a_start_revives_it(server, project):
    task = server.start_task(project, "test -e a || { touch a; sleep 7301; }")
    wait_for(lambda: server.running("7301"))

    cancelled = server.post(f"/tasks/{task['id']}/cancel")

    assert (cancelled["stage"], cancelled["run"]["status"]) == ("cancelled", "exited")
    assert not server.running("7301")
    assert "was cancelled" in server.refusal("POST", f"/runs/{task['run_id']}/resume")["message"]
    server.post(f"/tasks/{task['id']}/start")
    assert server.wait_done(task)["started_at"] == task["started_at"]


def test_starting_a_landed_task_reopens_it_from_its_base(server, repo, project):
    first = server.finish_task(project, "echo line >> log")
    server.land(first)
    server.wait_task(first, lambda t: t["worktree"] is None)
    tip = repo.commit({"later": ""})

    reopened = server.post(f"/tasks/{first['id']}/start")

    assert (reopened["stage"], reopened["landing"], reopened["base_commit"]) == (
        "executing",
        None,
        tip,
    )
    assert server.wait_done(first)["done_at"] == first["done_at"]
    assert server.land(first)["state"] == "landed"
    assert repo.read("log") == "line\nline\n"


def test_content_locks_once_started(server, project):
    task = server.post("/tasks", project=project, title=" Two\nlines ", body="\ufeffa\r\nb")
    assert (task["title"], task["body"], task["stage"]) == ("Two lines", "a\nb", "backlog")
    path = f"/tasks/{task['id']}"
    assert server.call("PATCH", path, json={"body": "true"})["payload"] == {"goal": "true"}

    server.post(f"{path}/start")

    assert "cannot change" in server.refusal("PATCH", path, body="New")["message"]
    assert server.call("PATCH", path, json={"priority": "HIGH"})["priority"] == "high"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"title": " \n"}, "title: must not be empty"),
        ({"title": "x" * 1001}, "the limit is 1,000 characters"),
        ({"title": "x" * 10_000_000}, "the limit is 1 MiB"),
        ({"body": "é" * 60_000}, "100,000 bytes"),
        ({"body": "a\0b"}, "NUL"),
        ({"agent": "nobody"}, "Choose one of claude, codex, "),
        ({"flow": "epic"}, "'quick'"),
        ({"payload": {"finding": "x"}}, "The quick flow has no finding"),
        ({"project": "nowhere"}, "no project 'nowhere'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause_and_adds_nothing(server, project, fields, cause):
    refusal = server.refusal("POST", "/tasks", **{"project": project, "title": "Fine", **fields})
    assert cause in refusal["message"]
    assert len(refusal["message"]) < 1000
    assert server.get("/tasks", project=project) == []


def test_lists_filter_and_then_page(server, project):
    for title in ("Große Straße", "100% done_", "Other", "Another"):
        server.post("/tasks", project=project, title=title)
    today = datetime.now(UTC).astimezone().date()

    def titles(**filters):
        return [task["title"] for task in server.get("/tasks", project=project, **filters)]

    assert titles(q="STRASSE") == ["Große Straße"]
    assert titles(q="%") == ["100% done_"]
    assert titles(q="other", limit=1, offset=1) == ["Other"]
    assert len(titles(created_from=today - timedelta(1), created_to="9999-12-31")) == 4
    assert titles(created_to=today - timedelta(2)) == titles(started_from="0001-01-01") == []
    assert titles(stage="done") == titles(landing="landed") == []
    page = server.http.get("/api/tasks", params={"project": project, "limit": 1})
    assert page.headers["X-Total-Count"] == "4"
    assert server.refusal("GET", "/tasks?created_from=2030-02-30")["status"] == 422


def test_the_days_of_a_filter_are_those_of_the_zone_that_is_given(server, project):
    added = datetime.fromisoformat(server.post("/tasks", project=project, title="x")["created_at"])
    # These are 25 hours apart, so they never have the same date.
    east, west = "Pacific/Kiritimati", "Pacific/Pago_Pago"
    day = added.astimezone(ZoneInfo(east)).date()
    wanted = {"project": project, "created_from": day, "created_to": day}
    assert len(server.get("/tasks", **wanted, timezone=east)) == 1
    assert server.get("/tasks", **wanted, timezone=west) == []
    assert server.refusal("GET", "/tasks?timezone=Mars")["fields"] == ["timezone"]


def test_an_id_can_be_any_unique_prefix(server, project):
    ids = [server.post("/tasks", project=project, title="x")["id"] for _ in range(33)]
    shared = next(id[0] for id in ids if sum(other[0] == id[0] for other in ids) > 1)
    assert server.get(f"/tasks/{ids[0][:7].upper()}")["id"] == ids[0]
    assert server.refusal("GET", f"/tasks/{shared}")["code"] == "ambiguous_id"
    assert server.refusal("GET", "/tasks/%25")["code"] == "task_not_found"


def test_the_diff_shows_live_work_and_outlives_the_worktree(server, repo, project, tmp_path):
    repo.commit({"old": "".join(f"{n}\n" for n in range(20)), "link": "file\n"})
    script = (
        "mv old new; echo more >> README.md; printf '\\0' > image; seq 30000 > long\n"
        "ln -sf new link; printf 'diff --git x\\n' > \"$(printf 'odd\\377\\n')\"; touch zz\n"
        f"until test -e {tmp_path}/go; do sleep 0.05; done"
    )
    task = server.start_task(project, script)
    wait_for(Path(task["worktree"], "zz").exists)

    live = server.get(f"/tasks/{task['id']}/diff")["files"]

    files = {file["path"]: file for file in live}
    assert set(files) == {"README.md", "image", "link", "long", "new", "odd\ufffd", "zz"}
    assert (files["new"]["kind"], files["new"]["old_path"]) == ("renamed", "old")
    assert "+more\n" in files["README.md"]["patch"]
    assert "+diff --git x\n" in files["odd\ufffd"]["patch"]
    assert "Binary" in files["image"]["notice"]
    assert (files["long"]["additions"], files["long"]["patch"]) == (30000, None)
    (tmp_path / "go").touch()
    server.wait_done(task)
    repo.commit({"someone-elses": ""})
    server.land(task)
    server.wait_task(task, lambda t: t["worktree"] is None)
    assert server.get(f"/tasks/{task['id']}/diff")["files"] == live


def test_a_lock_that_a_killed_git_left_does_not_block_the_finish(server, repo, project):
    task = server.finish_task(project, "touch a $(git rev-parse --git-dir)/index.lock")
    assert "a" in repo.files(task["end_commit"])


def test_an_agent_that_ends_behind_its_branch_is_not_done(server, repo, project):
    script = f"touch a; git add a; {COMMIT} -m Work; git checkout --quiet HEAD^"
    task = server.wait_task(server.start_task(project, script), lambda t: t["problem"])
    assert (task["stage"], "has left the branch" in task["problem"]) == ("executing", True)
    assert "a" in repo.files(task["branch"])


def test_the_diff_names_a_nested_repository(server, project):
    task = work(server, project, "git init --quiet app; touch app/code")
    (file,) = server.get(f"/tasks/{task['id']}/diff")["files"]
    assert (file["path"], "cannot land" in file["notice"]) == ("app/", True)


async def test_a_lists_total_leaves_out_deleted_tasks_and_attempts(new_server, repo):
    def hide_and_count(uow, added):
        for deleted, attempt, stage in product((None, uow.now), (None, "x"), ("backlog", "done")):
            task = get_task(uow, added.pop().id)
            task.deleted_at, task.attempt_of, task.stage = deleted, attempt, Stage(stage)
        filters = ({}, {"stage": ["done"]}, {"project": project.id, "stage": ["backlog", "done"]})
        return [list_tasks(uow, OWNER, TaskFilter(limit=1, **each)).total for each in filters]

    async with app_at(new_server.home).running(reconcile=False) as app:
        project = await add_project(app, OWNER, NewProject(path=str(repo.path)))
        new = NewTask(project=project.id, title="A")
        added = [await add_task(app, OWNER, new) for _ in range(8)]
        assert await app.db.write(hide_and_count, added) == [2, 1, 2]
