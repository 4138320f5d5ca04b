"""The commits of every branch and tag, a page at a time; one commit; two compared."""

import heapq
from collections import Counter
from datetime import UTC, datetime

from dalang.base.projects.api import commit_named
from dalang.code.ide.access import readable_project
from dalang.code.ide.schemas import CommitDetail, CommitOut, GraphPage, RefKind, RefOut
from dalang.core.app import App
from dalang.core.unit_of_work import Paging
from dalang.system.git_diff import empty_tree
from dalang.work.tasks.api import DiffOut, changes_between

LONGEST_SUBJECT, LONGEST_BODY = 300, 50_000
_LAST_DATE = 253_402_214_400  # the end of the year 9999; a commit may claim any time
_PLACES: dict[str, RefKind] = {
    "refs/heads/": "branch",
    "refs/remotes/": "remote",
    "refs/tags/": "tag",
}
_FORMAT = "--format=%H%x00%P%x00%an%x00%ct%x00%s%x00%D"
_FIELDS = 6
# Snapshots have refs too, which are neither walked nor shown.
_LOG = (
    *("log", "-z", "--no-show-signature", "--encoding=UTF-8", "--decorate=full"),
    *(f"--decorate-refs={place}" for place in ("HEAD", *_PLACES)),
)


async def read_graph(app: App, project_id: str, revision: str | None, paging: Paging) -> GraphPage:
    """By commit date, which git streams. Its `--date-order` would walk all history first."""
    project = await readable_project(app, project_id)
    tips = ["--branches", "--remotes", "--tags", "--ignore-missing", "HEAD"]
    if revision:
        tips = [await commit_named(project, revision)]
    window = (f"--skip={paging.offset}", f"--max-count={paging.limit + 1}")
    # Into a pipe, git would write each commit by itself, and wake us for every one.
    log = await project.git.run(*_LOG, _FORMAT, *window, *tips, "--", env={"GIT_FLUSH": "0"})
    fields = log.text.split("\0")[:-1]
    commits = [_commit(fields[at : at + _FIELDS]) for at in range(0, len(fields), _FIELDS)]
    return GraphPage(
        commits=_children_first(commits[: paging.limit]), has_more=len(commits) > paging.limit
    )


async def show_commit(app: App, project_id: str, revision: str) -> CommitDetail:
    project = await readable_project(app, project_id)
    git, commit_id = project.git, await commit_named(project, revision)
    fields = (await git.text(*_LOG, f"{_FORMAT}%x00%b", "-1", commit_id, "--")).split("\0")
    commit = _commit(fields[:_FIELDS])
    before = commit.parents[0] if commit.parents else await empty_tree(git)
    return CommitDetail(
        **dict(commit),
        body=fields[_FIELDS].strip()[:LONGEST_BODY],
        changes=await changes_between(project, before, commit.id),
    )


async def compare(app: App, project_id: str, before: str, after: str) -> DiffOut:
    project = await readable_project(app, project_id)
    ends = [await commit_named(project, revision) for revision in (before, after)]
    return await changes_between(project, ends[0], ends[1])


def commit_time(stamp: str) -> datetime:
    return datetime.fromtimestamp(min(int(stamp), _LAST_DATE) if stamp.isdigit() else 0, UTC)


def _commit(fields: list[str]) -> CommitOut:
    commit_id, parents, author, stamp, subject, decorations = fields
    return CommitOut(
        id=commit_id,
        parents=parents.split(),
        author=author[:LONGEST_SUBJECT],
        time=commit_time(stamp),
        subject=subject[:LONGEST_SUBJECT],
        refs=_refs(decorations) if decorations else [],
    )


def _refs(decorations: str) -> list[RefOut]:
    refs = []
    for label in decorations.split(", "):  # a ref's name has no space
        ref = label.rpartition(" ")[2]
        if ref == "HEAD":
            refs.append(RefOut(name=ref, kind="head", current=True))
        refs += [
            RefOut(name=ref.removeprefix(place), kind=kind, current=label.startswith("HEAD "))
            for place, kind in _PLACES.items()
            if ref.startswith(place) and not ref.endswith("/HEAD")
        ]
    return refs


def _children_first(commits: list[CommitOut]) -> list[CommitOut]:
    """Equal dates, as a rebase gives, can put a parent above its child."""
    children = Counter(parent for commit in commits for parent in commit.parents)
    place = {commit.id: index for index, commit in enumerate(commits)}
    ready = [index for index, commit in enumerate(commits) if not children[commit.id]]
    ordered = []
    while ready:
        ordered.append(commit := commits[heapq.heappop(ready)])
        for parent in commit.parents:
            children[parent] -= 1
            if not children[parent] and parent in place:
                heapq.heappush(ready, place[parent])
    return ordered
