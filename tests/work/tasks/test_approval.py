import pytest

from dalang.base.projects.schemas import NewProject
from dalang.base.projects.service import add_project
from dalang.core.actors import OWNER, SYSTEM
from dalang.runs.runs.models import RunKind
from dalang.runs.runs.service import create_run, show_run
from dalang.runs.worktrees.service import plan_worktree
from dalang.work.tasks.approval import NotApproved
from dalang.work.tasks.schemas import NewTask, Start
from dalang.work.tasks.service import create_task
from dalang.work.tasks.starts import check_start, start_task
from dalang.work.tasks.views import get_task
from tests.support.in_process import app_at

PNG = b"\x89PNG\r\n\x1a\n"


def holder(server, *can):
    return server.client(server.post("/tokens", name="helper", capabilities=can)["token"])


def test_a_lesser_token_cannot_launch_its_own_text_by_any_door(server, project):
    lesser = holder(server, "tasks:read", "tasks:write", "runs:read", "runs:spawn")
    new = {"project": project, "title": "x", "body": "true"}
    assert "runs:write" in lesser.post("/api/tasks", json=new | {"start": True}).text
    task = lesser.post("/api/tasks", json=new).json()
    path = f"/api/tasks/{task['id']}"

    refusals = [
        lesser.post(f"{path}/start"),
        lesser.post(f"{path}/attempts", json={"attempts": [{}, {}]}),
        lesser.post("/api/crew/assignments", json={"task_id": task["id"]}),
    ]
    assert [reply.json()["error"]["code"] for reply in refusals] == ["not_approved"] * 3
    assert lesser.post(f"{path}/approval").status_code == 403
    assert [t["id"] for t in server.get("/tasks", project=project, unapproved=True)] == [task["id"]]

    assert holder(server, "runs:write").post(f"{path}/approval").json()["approved"]
    assert server.get("/tasks", project=project, unapproved=True) == []
    assert lesser.post(f"{path}/start").status_code == 202
    server.wait_done(task)
    assert server.refusal("DELETE", f"/tasks/{task['id']}/approval")["status"] == 409


def test_a_lesser_tokens_edit_takes_the_approval_away(server, project):
    lesser = holder(server, "tasks:write")
    task = server.post("/tasks", project=project, title="x", body="true")
    path = f"/tasks/{task['id']}"

    def restore():
        server.call("DELETE", path)
        return lesser.post(f"/api{path}/restore")

    assert lesser.patch(f"/api{path}", json={"priority": "low"}).json()["approved"]
    for edit in (
        lambda: lesser.patch(f"/api{path}", json={"title": "y"}),
        lambda: lesser.post(f"/api{path}/flow", json={"flow": "goal"}),
        lambda: lesser.post(f"/api{path}/images", content=PNG),
        restore,
    ):
        read = server.post(f"{path}/approval")
        assert edit().is_success
        stale = server.refusal("POST", f"{path}/approval", updated_at=read["updated_at"])
        assert (stale["code"], server.task(task)["approved"]) == ("task_changed", False)

    edited = server.call("PATCH", path, json={"title": "An admin's edit approves nothing"})
    assert not edited["approved"]
    assert server.post(f"{path}/approval", updated_at=edited["updated_at"])["approved"]
    assert not server.call("DELETE", f"{path}/approval")["approved"]
    assert server.post(f"{path}/start")["approved"]
    last = server.events(task, "task.approval_changed")[-1]
    assert (last["actor"], last["data"]) == ("owner", {"approved": True})


async def test_automation_cannot_approve_and_the_launcher_checks_again(new_server, repo):
    async with app_at(new_server.home).running() as app:
        project = await add_project(app, OWNER, NewProject(path=str(repo.path)))
        new = NewTask(project=project.id, title="From a stranger", body="touch ran")
        task = await app.db.write(create_task, SYSTEM, new, needs_approval=True)
        with pytest.raises(NotApproved):
            await start_task(app, SYSTEM, task.id, Start())
        checked = await check_start(app, await app.db.read(get_task, task.id))

        def go_round(uow):
            row = get_task(uow, task.id)
            tree = row.worktree = plan_worktree(
                uow, row.project, row.id, checked.base, task_id=row.id
            )
            row.run = create_run(
                uow, SYSTEM, RunKind.TASK, "x", row.project, checked.adapter, worktree=tree
            )
            return row.run.id

        run_id = await app.db.write(go_round)

        async def ended():
            run = await app.db.read(show_run, OWNER, run_id)
            return run if run.status not in ("starting", "working") else None

        run = await app.events.until(ended, lambda event: True)
    assert (run.status, f"dalang task approve {task.id}" in run.detail) == ("failed", True)
