import json

import pytest

from dalang.core.home import Home
from dalang.core.unit_of_work import Paging
from dalang.runs.worktrees.service import get_worktree
from dalang.system import process
from dalang.work.radar.service import list_overlaps
from dalang.work.radar.sweeps import sweep
from dalang.work.snapshots.capture import record
from dalang.work.snapshots.models import Reason, Snapshot
from tests.support.done_tasks import add_project, done_task
from tests.support.in_process import app_at
from tests.support.repos import Repo
from tests.support.stand_in import StandIn, install_stand_in
from tests.support.waiting import wait_for

LINES = "".join(f"line {number}\n" for number in range(20))
TOP, OTHER_TOP = (LINES.replace("line 0", word) for word in ("one", "another"))
BOTTOM = LINES.replace("line 19", "last")


@pytest.fixture
def git_commands(monkeypatch):
    """The arguments of each program that is run, which still does run."""
    commands, run = [], process.run

    async def noting(argv, **options):
        commands.append(argv)
        return await run(argv, **options)

    monkeypatch.setattr(process, "run", noting)
    return commands


async def test_it_tells_conflicts_from_shared_files_and_asks_git_only_what_is_new(
    tmp_path, git_commands
):
    repo = Repo.create(tmp_path / "shop", {"--cart": LINES, "tax": LINES})
    async with app_at(Home(tmp_path / "home")).running(reconcile=False) as app:
        project, names = await add_project(app, repo), {}

        async def snapshot(task_id, branch):
            def store(uow):
                get_worktree(uow, task_id).on_disk = True
                facts = {"tree": "", "reason": Reason.CHANGE, "uncommitted": 0, "omitted": {}}
                record(uow, Snapshot(worktree_id=task_id, commit=repo.tip(branch), **facts))

            await app.db.write(store)

        async def add(name, files):
            task_id = await done_task(app, project, repo, files | {".claude/WAL.md": name})
            names[task_id] = name
            await snapshot(task_id, f"dalang/{task_id}")
            return task_id

        async def look():
            """The conflicts of each overlap, and how often git merged to find out."""
            git_commands.clear()
            await sweep(app, project)
            page = await app.db.read(list_overlaps, Paging(), project, None)
            seen = {
                (names[o.task.id], names[o.other.id] if o.other else o.target): o.conflicts
                for o in page.items
            }
            return seen, sum("merge-tree" in argv for argv in git_commands)

        top = await add("top", {"--cart": TOP})
        await add("bottom", {"--cart": BOTTOM})
        await add("rival", {"--cart": OTHER_TOP})
        await add("apart", {"tax": TOP})
        objects = repo.git("count-objects")
        expected = {("bottom", "top"): [], ("rival", "bottom"): [], ("rival", "top"): ["--cart"]}
        assert await look() == (expected, 3)
        assert repo.git("count-objects") == objects

        assert await look() == (expected, 0)
        assert git_commands == []

        repo.commit_aside("elsewhere", repo.tip(f"dalang/{top}"), {"new": "file"})
        await snapshot(top, "elsewhere")
        assert await look() == (expected, 0)

        # What it began from, such as a PRD, is no change of its own.
        heir = await add("heir", {"new": "file"})
        assert ("heir", "top") in (await look())[0]
        began = repo.tip(f"dalang/{heir}")
        await app.db.write(lambda uow: setattr(get_worktree(uow, heir), "start_commit", began))
        assert await look() == (expected, 0)

        # A task that began after the target moved does not inherit the conflict with it.
        repo.commit({"tax": OTHER_TOP})
        await add("late", {"tax": OTHER_TOP.replace("line 19", "last"), "new": "its own"})
        repo.git("mv", "--", "--cart", "basket")
        repo.commit({"basket": LINES.replace("line 19", "end")})
        await snapshot(top, "elsewhere")
        await add("latest", {"alone": "here"})
        seen, _ = await look()
        assert seen == expected | {
            ("apart", "main"): ["tax"],
            ("bottom", "main"): ["basket"],
            ("top", "main"): [],
            ("rival", "main"): [],
            ("late", "top"): ["new"],
            ("late", "apart"): [],
        }


def test_agents_are_told_once_and_autopilot_holds_what_would_collide(new_server, repo):
    install_stand_in(new_server)
    server = new_server.start()
    repo.commit({"src/cart.py": LINES})
    project = server.add_project(repo)
    working, resting = StandIn(server, project, "Add coupons"), StandIn(server, project, "Round")
    resting.fire("Stop")

    def edit(agent, text):
        Repo(server.task(agent.task)["worktree"]).write({"src/cart.py": text})
        return server.post(f"/tasks/{agent.task['id']}/snapshots")

    def told(agent):
        return [each["text"] for each in server.get(f"/runs/{agent.task['run_id']}/messages")]

    def conflicts():
        return [each for each in server.get("/radar") if each["conflicts"]]

    forked_from = edit(working, TOP)
    edit(resting, OTHER_TOP)
    (message,) = wait_for(lambda: told(working))
    assert f"Task {resting.task['id']} (Round), in 'src/cart.py'" in message
    (shown,) = json.loads(server.cli("radar", "--task", working.task["id"], "--json").stdout)
    assert (shown["task"]["told"], shown["other"]["told"], told(resting)) == (False, True, [])

    edit(resting, BOTTOM)
    wait_for(lambda: not conflicts())
    edit(resting, OTHER_TOP)
    wait_for(conflicts)
    resting.fire("UserPromptSubmit", prompt="Go on")
    wait_for(lambda: told(resting))
    assert told(working) == [message]

    repo.commit({"src/cart.py": OTHER_TOP})  # by hand, which raises no event
    wait_for(lambda: len(told(working)) == 2)
    assert "main has moved" in told(working)[0]

    edit(resting, LINES.replace("line 0", "a third"))
    fork = server.post(f"/tasks/{working.task['id']}/fork", snapshot=forked_from["id"])
    named = server.post("/tasks", project=project, title="Tidy `Cart.py`.", body="true")
    free = server.post("/tasks", project=project, title="Speed up the cart", body="true")
    wait_for(lambda: len(server.get("/radar", task_id=fork["id"])) == 3)
    server.call("PUT", f"/projects/{project}/autopilot", json={"enabled": True})
    server.wait_done(free)
    reasons = {each["id"]: each["reason"] for each in server.get("/autopilot/queue")}
    assert reasons[named["id"]].startswith("It names src/cart.py, which task ")
    assert reasons[fork["id"]].startswith(
        f"Its earlier work conflicts with task {resting.task['id']}"
    )

    for task in (fork, working.task, resting.task):
        server.post(f"/tasks/{task['id']}/cancel")
    server.wait_done(named)
    wait_for(lambda: server.get("/radar") == [])
