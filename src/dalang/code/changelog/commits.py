"""The commits of a range whose changes are still there at its end."""

import re
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from dalang.base.projects.api import Project
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.landing.api import Landing, LandingState

#: What `git revert` writes.
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,64})", re.MULTILINE)


class Commit(NamedTuple):
    id: str
    day: str
    subject: str
    body: str


async def log(project: Project, most: int, *ends: str) -> list[Commit]:
    """Oldest first."""
    listing = await project.git.text(
        *("log", "-z", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--reverse"),
        *(f"--max-count={most}", "--format=%H%x00%cs%x00%s%x00%<(500,trunc)%b", *ends, "--"),
    )
    fields = listing.split("\0")[:-1]
    return [Commit(*fields[start : start + 4]) for start in range(0, len(fields) - 3, 4)]


async def without_reverted(app: App, project: Project, commits: list[Commit]) -> list[Commit]:
    """A change and its revert cancel out. A revert of older work is a change of its own."""
    ids = {commit.id for commit in commits}
    undoes = {each.id: {found[1]} for each in commits if (found := _REVERTS.search(each.body))}
    for revert, (named,) in list(undoes.items()):
        if named not in ids:  # it may be a merge, which stands for the commits that it brought
            brought = await project.git.attempt("rev-list", "--no-merges", f"{named}^..{named}")
            undoes[revert] = set(brought.text.split())
    for revert, before, after in await app.db.read(_reverted_landings, project.id):
        if revert in ids:
            brought = await project.git.attempt("rev-list", "--no-merges", f"{before}..{after}")
            undoes[revert] = set(brought.text.split())
    reverts: dict[str, str] = {}
    for each in commits:  # the merge queue's own name their task in the body
        if each.subject.startswith(("Revert: ", "revert: ")) and each.id in undoes:
            reverts[each.body.strip()] = each.id
        elif (
            each.subject.startswith(("Restore: ", "chore: restore: "))
            and each.body.strip() in reverts
        ):
            undoes[each.id] = {reverts.pop(each.body.strip())}
    gone: set[str] = set()
    for commit in reversed(commits):  # newest first, so that a reverted revert undoes nothing
        if commit.id not in gone and (undone := undoes.get(commit.id, set()) & ids):
            gone |= {commit.id, *undone}
    return [commit for commit in commits if commit.id not in gone]


def _reverted_landings(uow: UnitOfWork, project_id: str) -> list[tuple[str, str, str]]:
    """The commit of each revert, and the two between which its landing lies."""
    revert = aliased(Landing)
    query = sa.select(revert.part_commit, Landing.part_on, Landing.part_commit).where(
        Landing.project_id == project_id,
        Landing.state == LandingState.REVERTED,
        revert.task_id == Landing.task_id,
        revert.reverts == Landing.id,
        revert.state == LandingState.LANDED,
        revert.part_commit != revert.part_on,  # else that commit is someone else's
    )
    return [(str(a), str(b), str(c)) for a, b, c in uow.session.execute(query)]
