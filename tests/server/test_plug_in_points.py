"""A feature that is not Dalang's own joins in through the same points."""

import re
from pathlib import Path

import dalang
from dalang.base.projects.schemas import NewProject
from dalang.base.projects.service import add_project
from dalang.core.actors import OWNER
from dalang.core.errors import Conflict
from dalang.core.plugins import Feature
from dalang.runs.runs.points import LAUNCH_STEPS, LaunchStep
from dalang.work.landing.points import LANDING_CHECKS
from dalang.work.tasks.schemas import NewTask
from dalang.work.tasks.starts import add_task
from dalang.work.tasks.views import show_task
from tests.support.in_process import app_at


async def gate(app, run):
    if run.title == "Gated":
        raise Conflict("Not today.")


async def shape(app, launch):
    launch.prompt.append("touch from-step")


async def check(app, candidate):
    return "It has the file." if (candidate.folder / "from-step").exists() else None


async def test_a_launch_step_and_a_landing_check(new_server, repo):
    feature = Feature(LAUNCH_STEPS.add(LaunchStep(shape, gate)), LANDING_CHECKS.add(check))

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


def test_there_are_few_points_and_the_docs_list_each():
    files = Path(dalang.__file__).parent.rglob("*.py")
    points = [name for f in files for name in re.findall(r"(?m)^(\w+): Point\[", f.read_text())]
    assert 0 < len(points) <= 28
    docs = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
    assert [name for name in points if f"`{name}`" not in docs] == []
