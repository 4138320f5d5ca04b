"""Other projects that a task's agent may read.

It gets a copy of each one's committed files, since a checkout also holds that project's secrets.
"""

import asyncio
import shutil
from collections.abc import Sequence
from pathlib import Path

from dalang.agents.reach import PRIVATE_FOLDER
from dalang.base.projects.api import Project, get_project, tip_of
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import LaunchPlan, RunFiles
from dalang.system.git import SLOW_SECONDS, Git
from dalang.work.tasks.models import Task
from dalang.work.tasks.views import get_task


def set_readings(uow: UnitOfWork, actor: Actor, task: Task, typed: Sequence[str]) -> None:
    projects = {project.id: project for project in (get_project(uow, each) for each in typed)}
    projects.pop(task.project.id, None)
    if projects.keys() - set(task.reads):
        actor.require(Capability.IDE_READ)
    task.read_projects = list(projects.values())


async def provide(app: App, launch: LaunchPlan) -> None:
    if not (task_id := (run := launch.run).task_id):
        return
    projects = await app.db.read(lambda uow: list(get_task(uow, task_id).read_projects))
    root = RunFiles(app.home, run.id, run.launch_id).folder / PRIVATE_FOLDER / "projects"
    if root.exists():
        await asyncio.to_thread(shutil.rmtree, root)
    if not (projects := [project for project in projects if not project.removed_at]):
        return
    for project in projects:
        await _copy(project, root / project.id)
    launch.variables["DALANG_READ_DIR"] = str(root)
    if launch.adapter.takes_instructions:
        folders = [[p.name, str(root / p.id / p.subfolder)] for p in projects]
        launch.instructions.append(launch.prompts.render("tasks/readings", folders=folders))


async def _copy(project: Project, to: Path) -> None:
    """By a clone, which has none of the filters that would decrypt a file."""
    tip = await tip_of(project)
    to.mkdir(parents=True)
    git = Git(to, {"GIT_LFS_SKIP_SMUDGE": "1"})
    await git.run("clone", "--quiet", "--shared", "--no-checkout", "--", project.git_dir, ".")
    await git.run("read-tree", "--reset", "-u", tip.commit, timeout=SLOW_SECONDS)
    await asyncio.to_thread(shutil.rmtree, to / ".git")
