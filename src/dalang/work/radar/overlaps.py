"""What git says of the tasks' newest snapshots. Nothing is asked of it twice in a row."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any, TypeVar, cast

from dalang.base.projects.api import Project, tip_of
from dalang.core.errors import DalangError, Unavailable
from dalang.core.logs import log
from dalang.runs.worktrees.api import is_within
from dalang.system.git import Git, fixed_identity
from dalang.system.git_merge_tree import leaving_nothing, merge_tree

T = TypeVar("T")


@dataclass(frozen=True)
class Work:
    task_id: str
    target: str
    commit: str
    #: Paths in its snapshots that will never land.
    left_behind: frozenset[str]
    #: What it began from, which the target may lack: origin's tip, or another task's work.
    inherited: str | None = None


@dataclass(frozen=True)
class Side:
    """A commit, and the files by which it differs from `base`, each with its mode and content."""

    commit: str
    base: str
    files: dict[str, str]


@dataclass(frozen=True)
class Finding:
    task_id: str
    other_id: str | None
    target: str
    files: list[str]
    conflicts: list[str]


@dataclass
class Picture:
    footprints: dict[str, list[str]] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


class Comparer:
    """One for each project. It remembers git's answers from one picture to the next."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._earlier: dict[Hashable, Any] = {}
        self._answers: dict[Hashable, Any] = {}

    async def picture(self, project: Project, works: Sequence[Work]) -> Picture:
        """`works` are given newest first."""
        self._earlier, self._answers, picture = self._answers, {}, Picture()
        for target in {work.target for work in works}:
            if tip := await _unless_failing(tip_of(project, target)):
                alike = [work for work in works if work.target == target]
                await self._add(picture, project, alike, tip.commit)
        return picture

    async def _add(self, picture: Picture, project: Project, works: list[Work], tip: str) -> None:
        sides: dict[Work, Side] = {}
        for work in works:
            if side := await self._once(self._own_side, project, work, tip):
                sides[work], picture.footprints[work.task_id] = side, sorted(side.files)
        for work, side in sides.items():
            if side.files and side.base != tip:
                theirs = await self._once(self._side, project, side.base, tip)
                picture.findings += await self._compare(project, work, side, None, theirs)
        for (work, side), (other, theirs) in combinations(sides.items(), 2):
            picture.findings += await self._compare(project, work, side, other, theirs)

    async def _own_side(self, project: Project, work: Work, tip: str) -> Side:
        base = await project.git.text("merge-base", tip, work.commit)
        files = set((await self._side(project, base, work.commit)).files.items())
        if work.inherited and work.inherited != base:
            files -= (await self._side(project, base, work.inherited)).files.items()
        own = {path: blob for path, blob in files if not is_within(path, work.left_behind)}
        return Side(work.commit, base, own)

    async def _side(self, project: Project, base: str, commit: str) -> Side:
        raw = await project.git.fields("diff-tree", "-r", "-z", "--no-renames", base, commit)
        # Each entry is ":mode mode blob blob status", and then its path.
        versions = (" ".join(entry.split()[1:4:2]) for entry in raw[::2])
        return Side(commit, base, dict(zip(raw[1::2], versions, strict=True)))

    async def _compare(
        self, project: Project, work: Work, ours: Side, other: Work | None, theirs: Side | None
    ) -> list[Finding]:
        if theirs is None or not (shared := sorted(ours.files.keys() & theirs.files.keys())):
            return []
        differing = [path for path in shared if ours.files[path] != theirs.files[path]]
        conflicts = await self._conflicts(project, ours, theirs, differing) if differing else []
        return [
            Finding(work.task_id, other.task_id if other else None, work.target, shared, conflicts)
        ]

    async def _conflicts(
        self, project: Project, ours: Side, theirs: Side, paths: list[str]
    ) -> list[str]:
        async def merge() -> list[str]:
            with leaving_nothing(Path(project.git_dir), self._scratch) as git:
                found = (await merge_tree(git, ours.commit, theirs.commit)).conflicts
                if found and ours.base != theirs.base:
                    found = await _apart_from_target(git, ours, theirs)
            return [path for path in found if path in ours.files or path in theirs.files]

        # An edit to a file that they do not share changes nothing between them.
        versions = tuple((path, ours.files[path], theirs.files[path]) for path in paths)
        return await self._remembered((ours.base, theirs.base, versions), merge) or []

    async def _once(
        self, ask: Callable[..., Awaitable[T]], project: Project, *args: Hashable
    ) -> T | None:
        return await self._remembered((ask, *args), lambda: ask(project, *args))

    async def _remembered(self, key: Hashable, ask: Callable[[], Awaitable[T]]) -> T | None:
        if key not in self._answers:
            earlier = self._earlier.get(key)
            self._answers[key] = await _unless_failing(ask()) if earlier is None else earlier
        return cast(T | None, self._answers[key])


async def _apart_from_target(git: Git, one: Side, other: Side) -> list[str]:
    """The side that began later holds commits of the target. A conflict with those is not its."""
    earlier, later = (one, other) if await git.is_ancestor(one.base, other.base) else (other, one)
    caught_up = await git.run(
        *("commit-tree", "--no-gpg-sign", "-m", "Scratch", "-p", later.base),
        (await merge_tree(git, earlier.commit, later.base)).tree,  # conflict markers and all
        env=fixed_identity(),
    )
    return (await merge_tree(git, caught_up.text, later.commit)).conflicts


async def _unless_failing(question: Awaitable[T]) -> T | None:
    """One task's lost branch or commit must not blind the radar to the others."""
    try:
        return await question
    except Unavailable:
        raise
    except DalangError as error:
        log.warning("radar_could_not_compare", extra={"error": error.message})
        return None
