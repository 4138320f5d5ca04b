"""A feature that is not Dalang's own joins in through the same points."""

from dalang.base.projects.schemas import NewProject
from dalang.base.projects.service import add_project
from dalang.core.actors import OWNER
from dalang.core.errors import Conflict
from dalang.core.plugins import Feature
from dalang.runs.runs.points import LAUNCH_GATES, PROMPT_CLAUSES, Clause
from dalang.work.landing.points import LANDING_CHECKS
from dalang.work.tasks.schemas import NewTask
from dalang.work.tasks.starting import add_task
from dalang.work.tasks.views import show_task
from tests.support.in_process import app_at


async def gate(app, run):
    if run.title == "Gated":
        raise Conflict("Not today.")


async def clause(app, launch):
    return [Clause("touch from-clause")]


async def check(app, candidate):
    return "It has the file." if (candidate.folder / "from-clause").exists() else None


async def test_a_gate_a_clause_and_a_landing_check(new_server, repo):
    feature = Feature(LAUNCH_GATES.add(gate), PROMPT_CLAUSES.add(clause), LANDING_CHECKS.add(check))

    async with app_at(new_server.home, feature).running() as app:
        project = await add_project(app, OWNER, NewProject(path=str(repo.path)))

        async def outcome(title):
            new = NewTask(
                project=project.id, title=title, body="true", start=True, land_when_done=True
            )
            task = await add_task(app, OWNER, new)

            async def reason():
                found = await app.db.read(show_task, OWNER, task.id)
                return found.landing.reason if found.landing else found.run.detail

            return await app.events.until(reason, lambda event: True)

        assert await outcome("Gated") == "Not today."
        assert await outcome("Checked") == "It has the file."
    assert repo.files() == {"README.md"}
