"""Whatever raises behind the scenes, a run goes on or says why not."""

import asyncio
import json
import threading

import pytest

from dalang.agents.signals import Report, ToolStarted
from dalang.base.notifications.service import list_notifications
from dalang.base.projects.schemas import NewProject
from dalang.base.projects.service import add_project
from dalang.core.actors import OWNER
from dalang.core.app import STARTUP
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.unit_of_work import Paging
from dalang.runs.runs import control, guards, hooks
from dalang.runs.runs.events import RunEnded
from dalang.runs.runs.files import RunFiles
from dalang.runs.runs.points import HOOK_HANDLERS, TOOL_GUARDS, HookHandler
from dalang.runs.runs.service import get_run
from dalang.work.tasks.schemas import NewTask
from dalang.work.tasks.starts import add_task
from tests.support.in_process import app_at
from tests.support.stand_in import StandIn, install_stand_in

A_WRITE = Report(ToolStarted("Write", "a", "", "Write", "a"))


@pytest.fixture
def home(new_server):
    install_stand_in(new_server)
    return new_server.home


def fail(*_):
    raise ValueError("a secret")


async def start(app, repo):
    project = await add_project(app, OWNER, NewProject(path=str(repo.path)))
    new = NewTask(project=project.id, title="Do it", agent="claude", start=True)
    return (await add_task(app, OWNER, new)).run_id


async def until(app, run_id, condition):
    async def matching():
        return run if condition(run := await app.db.read(get_run, run_id)) else None

    return await asyncio.wait_for(app.events.until(matching, lambda event: True), 45)


async def live_run(app, repo):
    return await until(app, await start(app, repo), lambda run: run.process == "live")


async def told(app):
    return (await app.db.read(list_notifications, False, Paging())).items


async def test_a_call_whose_handler_raises_is_set_aside_and_the_turn_still_ends(home, repo):
    async with app_at(home, Feature(HOOK_HANDLERS.add(HookHandler(fail)))).running() as app:
        run = await live_run(app, repo)
        files = RunFiles(home, run.id, run.launch_id)
        (files.spool / "1").write_text(json.dumps({"hook_event_name": "UserPromptSubmit"}))

        await hooks.receive(app, run.id, "2", {"hook_event_name": "Stop"})

        assert (await app.db.read(get_run, run.id)).acknowledged
        assert not (await app.db.read(get_run, run.id)).busy
        assert (files.spooled(), len([*files.set_aside.iterdir()])) == ([], 2)
        (notice,) = await told(app)
        assert (notice.run_id, "a secret" in notice.body) == (run.id, False)


async def test_an_end_is_recorded_though_a_follower_of_it_raises(home, repo):
    async with app_at(home, Feature(SUBSCRIBERS.add(on(RunEnded, fail)))).running() as app:
        run = await live_run(app, repo)
        assert (await control.stop_run(app, OWNER, run.id)).status == "exited"
        assert [notice.run_id for notice in await told(app)] == [run.id]


def test_a_nul_in_a_path_is_asked_about_like_any_other(new_server, home, repo):
    agent = StandIn(server := new_server.start(), server.add_project(repo))
    write = {"tool_name": "Write", "tool_input": {"file_path": "a\0/.claude/WAL.md"}}
    call = {"hook_event_name": "PermissionRequest", **write}
    (agent.folder / "spool" / "0").write_text(json.dumps(call))

    agent.fire("Notification")

    assert len(server.get("/questions")) == 1
    assert server.post(f"/runs/{agent.task['run_id']}/stop")["status"] == "exited"


async def test_a_file_in_place_of_the_worktrees_shows_on_the_run_until_it_goes(home, repo):
    home.worktrees.write_text("")
    async with app_at(home).running() as app:
        run = await until(app, await start(app, repo), lambda run: run.detail)
        assert str(home.worktrees) in run.detail
        assert [run.detail in each.body for each in await told(app) if each.run_id] == [True]

        home.worktrees.unlink()
        await until(app, run.id, lambda run: run.process == "live" and run.detail is None)


async def test_a_startup_step_that_raises_stops_no_boot(home):
    async with app_at(home, Feature(STARTUP.add(fail))).running() as app:
        assert ["ValueError" in notice.body for notice in await told(app)] == [True]


async def test_a_guard_that_raises_refuses_the_call(home, repo):
    async with app_at(home, Feature(TOOL_GUARDS.add(lambda uow, run: fail))).running() as app:
        guarded = await guards.of_run(app, (await live_run(app, repo)).id)
        assert "could not judge" in guarded.refusal(A_WRITE)


async def test_a_guard_that_is_forgotten_while_it_is_read_is_read_again(home, repo):
    reading, forgotten = threading.Event(), threading.Event()

    def make(uow, run):
        verdict = "new" if forgotten.is_set() else "old"
        reading.set()
        forgotten.wait(45)
        return lambda call, report: verdict

    async with app_at(home, Feature(TOOL_GUARDS.add(make))).running() as app:
        run = await live_run(app, repo)
        first = asyncio.create_task(guards.of_run(app, run.id))
        await asyncio.to_thread(reading.wait, 45)
        guards.forget(app, run.id)
        forgotten.set()

        assert (await first).refusal(A_WRITE) == "new"
        assert (await guards.of_run(app, run.id)).refusal(A_WRITE) == "new"
