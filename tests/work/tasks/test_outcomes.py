"""Whatever reports on work gives the same answer."""

from datetime import timedelta
from pathlib import Path

import pytest

from dalang.automation.summary.service import summarise
from dalang.base.projects.service import get_project
from dalang.code.changelog.material import gather
from dalang.code.changelog.schemas import FromCommits, FromTasks
from dalang.connect.metrics.exporter import Exporter
from dalang.core.actors import OWNER
from dalang.core.home import Home
from dalang.core.unit_of_work import Paging
from dalang.people.portal.client_view import summary_of, work_of
from dalang.runs.runs.events import OneShotFinished
from dalang.work.inbox.service import list_inbox
from dalang.work.landing.service import request_revert
from dalang.work.landing.views import list_landings
from dalang.work.tasks.dependencies import list_blockers
from dalang.work.tasks.schemas import NewTask, TaskFilter
from dalang.work.tasks.service import cancel_task, create_task, delete_task, reopen
from dalang.work.tasks.views import get_task, list_tasks
from tests.support.done_tasks import add_project, done_task, land_all
from tests.support.in_process import app_at


def spend(uow, task_id, usd):
    tokens = dict.fromkeys(("cache_read_tokens", "cache_write_tokens", "output_tokens"), 0)
    shot = {
        "purpose": "lead",
        "agent": "claude",
        "agent_kind": "claude",
        "model": "new",
        "ok": True,
    }
    uow.record(OneShotFinished(task_id=task_id, input_tokens=1, cost_usd=usd, **shot, **tokens))


async def test_only_work_that_is_on_its_target_counts_as_landed(tmp_path, repo):
    start = repo.tip()
    async with app_at(Home(tmp_path / "home")).running() as app:
        project_id = await add_project(app, repo, verify="test ! -e refused")
        project = await app.db.read(get_project, project_id)
        names = ("landed", "reverted", "refused", "ready")
        ids = {name: await done_task(app, project_id, repo, {name: "1"}) for name in names}
        ids["no_changes"] = await done_task(app, project_id, repo, {"moot": "1"})
        repo.git("branch", "--force", f"dalang/{ids['no_changes']}", start)
        queued = [ids[name] for name in ("landed", "reverted", "no_changes")]
        _, undone, _ = await land_all(app, queued)
        await app.db.write(request_revert, OWNER, undone.id)
        await land_all(app, [ids["refused"]])  # which comes after the revert
        stranger = NewTask(project=project_id, title="Unread")
        await app.db.write(create_task, OWNER, stranger, needs_approval=True)
        for name, usd in (("landed", 2), ("reverted", 3), ("ready", 4)):
            await app.db.write(spend, ids[name], usd)

        for outcome, task_id in ids.items():
            listed = await app.db.read(list_tasks, OWNER, TaskFilter(outcome=[outcome]))
            assert [(task.id, task.outcome) for task in listed.items] == [(task_id, outcome)]
        standing = await app.db.read(list_landings, Paging(), None, None, None, False, True)
        assert [landing.task_id for landing in standing.items] == [ids["landed"]]

        summary = await app.db.read(summarise, OWNER, None, timedelta(days=1))
        assert summary.headline == (
            "1 task landed for an estimated $2.00; other work cost an estimated $7.00; "
            "1 is ready to land; 2 things need you."
        )
        assert summary.cost.usd == pytest.approx(9)
        inbox = await app.db.read(list_inbox, None)
        assert [entry.need for entry in inbox] == ["refused", "unapproved"]
        assert {entry.task.id for entry in inbox} == {call.task_id for call in summary.needs_you}

        work = await app.db.read(work_of, project, Paging())
        assert {each.title: each.status for each in work.items} == {
            "landed": "done",
            "reverted": "planned",
            "refused": "in_progress",
            "ready": "in_progress",
        }
        counts = await app.db.read(summary_of, project)
        assert (counts.planned, counts.in_progress, counts.done) == (1, 2, 1)

        today = app.clock().astimezone().date()
        days = FromTasks(source="tasks", since=today - timedelta(days=1), until=today)
        assert (await gather(app, project, days)).changes == ["landed"]
        commits = await gather(app, project, FromCommits(source="commits", start=start))
        assert commits.changes == [f"Work on dalang/{ids['landed']}"]

        scraped = (await Exporter(app).scrape()).decode()
        assert 'dalang_task_outcomes{outcome="landed"} 1.0' in scraped


async def test_work_stays_shipped_whatever_becomes_of_its_task(tmp_path, repo):
    start = repo.tip()
    async with app_at(Home(tmp_path / "home")).running() as app:
        project_id = await add_project(app, repo)
        project = await app.db.read(get_project, project_id)
        names = ["cancelled", "deleted"]
        ids = [await done_task(app, project_id, repo, {name: "1"}) for name in names]
        first, second = await land_all(app, ids)
        await app.db.write(request_revert, OWNER, first.id)
        await app.events.until(
            lambda: app.db.read(lambda uow: get_task(uow, ids[0]).outcome == "reverted" or None),
            lambda event: True,
        )
        await land_all(app, ids[:1])
        next_one = NewTask(project=project_id, title="Next", after=ids[:1])
        follower = await app.db.write(create_task, OWNER, next_one)

        await app.db.write(lambda uow: reopen(uow, get_task(uow, ids[0])))
        assert len(await list_blockers(app, follower.id)) == 1
        await app.db.write(cancel_task, OWNER, ids[0])
        await app.db.write(delete_task, OWNER, ids[1], True)

        assert await list_blockers(app, follower.id) == []
        startable = await app.db.read(list_tasks, OWNER, TaskFilter(startable=True))
        assert [task.id for task in startable.items] == [follower.id]
        summary = await app.db.read(summarise, OWNER, None, timedelta(days=1))
        assert (sorted(each.title for each in summary.landed), summary.needs_you) == (names, [])
        assert (await app.db.read(summary_of, project)).done == 2
        today = app.clock().astimezone().date()
        days = FromTasks(source="tasks", since=today - timedelta(days=1), until=today)
        assert sorted((await gather(app, project, days)).changes) == names
        commits = await gather(app, project, FromCommits(source="commits", start=start))
        assert sorted(commits.changes) == sorted(f"Work on dalang/{each}" for each in ids)

        repo.git("revert", "-m1", "--no-edit", second.commit)
        commits = await gather(app, project, FromCommits(source="commits", start=start))
        assert commits.changes == [f"Work on dalang/{ids[0]}"]


def test_undoing_a_rewind_leaves_a_task_as_it_was(server, project):
    task = server.finish_task(project, "echo one > a")
    at = f"/tasks/{task['id']}"
    first = server.post(f"{at}/snapshots")
    (Path(task["worktree"]) / "b").write_text("two")
    landing = server.land(task)
    before = server.wait_task(task, lambda now: now["worktree"] is None)

    undo_id = server.post(f"{at}/rewind", snapshot=first["id"])["undo_id"]
    assert server.task(task)["outcome"] == "in_progress"
    server.post(f"{at}/rewind", snapshot=undo_id)

    after = server.wait_task(task, lambda now: now["worktree"] is None)
    assert (after["outcome"], after["landing"]) == ("landed", landing)
    assert all(after[name] == before[name] for name in ("phases", "end_commit", "actions"))
