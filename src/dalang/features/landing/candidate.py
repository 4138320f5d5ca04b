"""Merge a task into the target's tip in a scratch worktree, and test exactly that."""

import os
from contextlib import suppress
from dataclasses import dataclass

from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.reconcile import Reconciler
from dalang.features.landing.models import Landing
from dalang.features.landing.points import LANDING_CHECKS, Candidate
from dalang.features.landing.settings import LandingSettings
from dalang.features.projects.recipe import Recipe
from dalang.features.worktrees.checkout import add_checkout, discard_checkout
from dalang.features.worktrees.service import unused_port
from dalang.features.worktrees.workspace import CommandFailed, Workspace, search_path
from dalang.system.git import SLOW_SECONDS, Git, GitError, name_some
from dalang.system.git_status import read_status
from dalang.system.process import ProgramTimedOut

_SCRATCH_PREFIX = "landing-"


class MergeConflict(Conflict):
    def __init__(self, message: str, files: list[str] | None = None) -> None:
        super().__init__(message)
        self.files = files or []


@dataclass(frozen=True)
class Attempt:
    landing: Landing
    onto: str
    source: str
    recipe: Recipe
    verify: str | None


@dataclass(frozen=True)
class Passed:
    commit: str
    #: Tracked files that `setup` or `verify` changed, so that the tests saw another version.
    altered: list[str]


async def build_and_test(app: App, attempt: Attempt) -> Passed:
    """Raises a `DalangError` that says why nothing passed."""
    landing = attempt.landing
    variables = {
        "DALANG_TASK_ID": landing.task_id,
        "DALANG_PORT": await app.db.read(unused_port),
        "DALANG_BASE_COMMIT": attempt.onto,
        **search_path(landing.task.worktree),
    }
    scratch = _scratch(app, landing, variables)
    async with app.lock("scratch", landing.id):
        if scratch.path.exists():  # a killed server's attempt, perhaps still running
            await scratch.end_processes()
        try:
            await add_checkout(app, scratch.project, scratch.path, "--detach", attempt.onto)
            commit = await _merge(app, Git(scratch.path), attempt)
            candidate = Candidate(landing.task, attempt.onto, commit, scratch.path)
            for check in app.plugins.get(LANDING_CHECKS):
                if refusal := await check(app, candidate):
                    raise Conflict(refusal)
            return Passed(commit, await _test(scratch, attempt, commit) if attempt.verify else [])
        finally:
            await _discard(app, scratch)


async def _merge(app: App, git: Git, attempt: Attempt) -> str:
    """Always a merge commit, so that a landing is one step on the target, signed if all are."""
    landing, identity = attempt.landing, await git.identity()
    merged = await git.attempt(
        *("-c", "rerere.enabled=false", "merge", "--no-ff", "--no-commit"),
        *("--no-verify-signatures", attempt.source),
        timeout=SLOW_SECONDS,
        env=identity,
    )
    if not merged.ok:
        if files := [c.path for c in (await read_status(git)).changes if c.conflicted]:
            raise MergeConflict(
                f"It conflicts with {landing.target} in {name_some(files)}. Have its agent merge "
                f"{landing.target} into its branch, or do so in its worktree, then land it again.",
                files,
            )
        raise GitError(f"git could not merge it: {merged.complaint}")
    seconds = app.settings.of(LandingSettings).commit_timeout
    try:
        await git.run(
            *("commit", "--quiet", "--cleanup=whitespace", "--file=-"),
            stdin=f"Land: {landing.title[:200]}\n\nDalang-Task: {landing.task_id}\n".encode(),
            timeout=seconds,
            env=identity,
        )
    except ProgramTimedOut:
        raise GitError(
            f"git timed out after {seconds:g} s writing the merge commit. With commit.gpgsign "
            "on, the signer is probably waiting for a passphrase or a key: unlock it so that "
            "signing works without a prompt, then land it again."
        ) from None
    return await git.text("rev-parse", "HEAD")


async def _test(scratch: Workspace, attempt: Attempt, commit: str) -> list[str]:
    recipe = attempt.recipe
    scratch.log.parent.mkdir(parents=True, exist_ok=True)
    with scratch.log.open("a", encoding="utf-8") as log:
        log.write(f"Testing {commit}: the task merged into {attempt.landing.target}\n")
    await scratch.copy_in(recipe.copy)
    try:
        await scratch.run("setup", recipe.setup, recipe.setup_timeout)
        await scratch.run("verify", attempt.verify, recipe.verify_timeout)
        return await Git(scratch.path).fields("diff", "--name-only", "-z", commit, "--")
    finally:
        with suppress(CommandFailed):  # it is in the log, and says nothing about the work
            await scratch.run("teardown", recipe.teardown, recipe.setup_timeout)


def _scratch(app: App, landing: Landing, variables: dict[str, object]) -> Workspace:
    folder = app.home.scratch / f"{_SCRATCH_PREFIX}{landing.id}"
    return Workspace(landing.task.project, folder, landing.log(app.home), variables)


async def _discard(app: App, scratch: Workspace) -> None:
    await scratch.end_processes()
    discard_checkout(app, scratch.project, scratch.path)


async def _clear_abandoned(app: App, name: str) -> None:
    """For a scratch worktree that a killed server left, and that no attempt will reuse."""
    landing_id = name.removeprefix(_SCRATCH_PREFIX)
    async with app.lock("scratch", landing_id):
        landing = await app.db.read(lambda uow: uow.session.get(Landing, landing_id))
        if landing and (scratch := _scratch(app, landing, {})).path.exists():
            await _discard(app, scratch)


ABANDONED = Reconciler(
    "abandoned scratch worktrees",
    lambda uow: (n for n in os.listdir(uow.home.scratch) if n.startswith(_SCRATCH_PREFIX)),
    _clear_abandoned,
)
