"""The inspection itself."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.inspection import carried, commits, trespass
from dalang.work.inspection.commits import Commit, name_commits
from dalang.work.inspection.contents import inspect_contents
from dalang.work.inspection.findings import Finding, digest
from dalang.work.inspection.models import inspection_of
from dalang.work.inspection.settings import InspectionSettings
from dalang.work.inspection.work import Work

FOREIGN = "commits:"


@dataclass(frozen=True)
class Target:
    branch: str
    label: str
    tip: str
    #: Commits and refs whose history may be in the task's branch, since it will not land with it.
    apart: Sequence[str] = ()

    @property
    def bounds(self) -> list[str]:
        return [f"^{revision}" for revision in (self.tip, *self.apart)]


async def inspect(
    app: App, work: Work, source: str, target: Target, *, is_draft: bool = False
) -> list[Finding]:
    """What speaks against bringing `source` to the target, and no person has allowed.

    A draft is Dalang's commit of the leftovers, which no log has yet.
    """
    git, worktree = work.git, work.worktree
    bounds = target.bounds
    new = await commits.log(git, "--topo-order", revisions=[source, *bounds])
    found = trespass.findings(work)
    if not new:
        return not_allowed(work, found)
    known = work.own_commits
    own = known | {new[0].fingerprint} if is_draft else known
    if any(commit.fingerprint not in own for commit in new):
        own = own | await commits.written_in(work)
    unknown = [commit for commit in new if commit.fingerprint not in own]
    foreign = await commits.foreign_among(work, unknown, target.branch, target.tip)
    if foreign and (held := not_allowed(work, [await _describe(work, foreign, target)])):
        return held  # what they hold is not the task's to fix
    fork = await _fork(work, source, bounds)
    largest = app.settings.of(InspectionSettings).largest_file
    sources = [worktree.base_commit, *(work.guard.taken() if work.guard else ())]
    (faults, harmless), stashes, lacking = await asyncio.gather(
        inspect_contents(work, fork, source, [commit.id for commit in new], largest),
        trespass.users_stash(work),
        commits.log(git, "--no-merges", revisions=[*sources, *bounds, f"^{source}"]),
    )
    if lacking:
        own = own | await commits.written_in(work)
        lacking = [commit for commit in lacking if commit.fingerprint not in own]
    found += faults + await carried.carried_stashes(work, stashes, fork, source)
    found += await carried.carried_drops(work, lacking, target.tip, source)
    found += await carried.undone_files(work, fork, source)
    learned = {commit.fingerprint for commit in new} - {each.fingerprint for each in foreign}
    if learned - known or harmless:
        await app.db.write(_remember, worktree.id, learned, harmless)
    return not_allowed(work, found)


def not_allowed(work: Work, findings: Iterable[Finding]) -> list[Finding]:
    allowed = {key for record in work.inspections for key in record.allowed}
    return list({each.key: each for each in findings if each.key not in allowed}.values())


async def _fork(work: Work, source: str, bounds: list[str]) -> str:
    """The newest commit of the branch that is not the task's."""
    listing = await work.git.text(
        "rev-list", "--ignore-missing", "--boundary", "--topo-order", source, *bounds, "--"
    )
    edges = [line[1:] for line in listing.split() if line.startswith("-")]
    if len(edges) > 1:
        edges = (await work.git.text("merge-base", "--independent", *edges)).split()
    return edges[0] if edges else work.worktree.base_commit


async def _describe(work: Work, foreign: list[Commit], target: Target) -> Finding:
    git, newest = work.git, foreign[0].id
    local = await git.commit_of(f"refs/heads/{target.branch}")
    cause, remedy = "They are not this task's.", "Rebase it without them"
    if target.label != target.branch and local and await git.is_ancestor(newest, local):
        cause = f"They are on {target.branch}, and you have not pushed them."
        remedy = f"Push {target.branch}, or rebase it without them"
    elif await git.is_ancestor(newest, work.worktree.base_commit):
        cause = f"{target.label} was rewritten, and no longer has them."
    if await git.is_ancestor(newest, work.worktree.base_commit):
        remedy += f": `git rebase --onto {target.label} {work.worktree.base_commit[:12]}`"
    return Finding(
        FOREIGN + digest(*sorted(commit.fingerprint for commit in foreign)),
        f"Its branch would bring other commits to {target.label}: {name_commits(foreign)}. {cause} "
        f"{remedy}.",
    )


def _remember(uow: UnitOfWork, worktree_id: str, own: set[str], harmless: list[str]) -> None:
    record = uow.session.merge(inspection_of(uow, worktree_id))
    record.own_commits = sorted({*record.own_commits, *own})
    record.allowed = sorted({*record.allowed, *harmless})


async def changes_nothing(work: Work, source: str, target: Target) -> bool:
    """An agent that only caught up with the target has changed nothing either."""
    git = work.git
    span = (work.worktree.base_commit, source)
    if (await git.attempt("diff-tree", "--quiet", "-r", *span, *work.paths)).ok:
        return True
    new = await commits.log(git, "--no-merges", "-n1", revisions=[source, *target.bounds])
    return not (new or work.own_commits or await commits.written_in(work))
