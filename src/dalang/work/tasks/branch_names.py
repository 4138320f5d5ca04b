"""What a task's branch is called, in a project that has a template for it."""

import getpass
import re
from dataclasses import dataclass
from itertools import count

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.api import Worktree
from dalang.system.git_collisions import with_parents
from dalang.work.tasks.documents import ascii_slug
from dalang.work.tasks.models import Task


@dataclass(frozen=True)
class Namer:
    template: str
    user: str
    #: The repository's own and origin's, in lower case, since some file systems ignore it.
    branches: frozenset[str]

    def name(self, uow: UnitOfWork, task: Task) -> str:
        """With a number if it is taken."""
        slug, day = ascii_slug(task.title) or task.id, f"{uow.now.astimezone():%F}"
        name = self.template.format(id=task.id, slug=slug, user=self.user, flow=task.flow, date=day)
        if not self.branches.isdisjoint(with_parents(name.lower())[1:]):
            name = name.replace("/", "-")  # git cannot have a branch, and others below it
        alike = sa.select(Worktree.branch).where(
            Worktree.project_id == task.project.id,
            Worktree.branch.startswith(name, autoescape=True),
        )
        used = (*self.branches, *map(str.lower, uow.session.scalars(alike)))
        taken = {part for branch in used for part in with_parents(branch)}
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        return next(each for each in names if each.lower() not in taken)


async def namer_for(project: Project) -> Namer | None:
    if not project.branch_template:
        return None
    git, places = project.git, ("refs/heads/", "refs/remotes/origin/")
    refs = (await git.text("for-each-ref", "--format=%(refname)", *places)).lower().splitlines()
    branches = frozenset(ref.removeprefix(places[0]).removeprefix(places[1]) for ref in refs)
    login, email = [
        (await git.attempt("config", key)).text for key in ("github.user", "user.email")
    ]
    # GitHub's private addresses begin with a number and a plus.
    user = login or re.sub(r"^\d+\+|[+@].*", "", email) or getpass.getuser()
    return Namer(project.branch_template, ascii_slug(user) or "dalang", branches)
