"""Make `wal:` commits, and fold them away again."""

import os
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from dalang.core.errors import Conflict, InvalidInput
from dalang.system import blocking
from dalang.system.blocking import Repo
from dalang.work.checkpoints import wal
from dalang.work.checkpoints.procedures import FILES

_IN_PROGRESS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


@dataclass(frozen=True)
class Folded:
    count: int
    commit: str | None  # the closing commit, if one was asked for
    diff: str  # what the hook committed unreviewed
    emptied: bool


def inside_run() -> bool:
    return bool(os.environ.get("DALANG_RUN_DIR"))


def flush(repo: Repo, *, pausing: bool = False) -> str | None:
    """Commit the checkpoint with the hook's own script. Returns the commit, if one was needed."""
    if inside_run():
        return None
    before = repo.head()
    script = blocking.run(
        ["/bin/sh", FILES / "flush.sh", *(["--pause"] if pausing else [])],
        env={**os.environ, "CLAUDE_PROJECT_DIR": str(repo.root)},
    )
    # The script never fails, so the effect is what counts.
    if uncommitted(repo):
        reason = script.stderr.strip() or "git would not add its files; see `git status`."
        raise Conflict(f"The checkpoint is not committed yet: {reason}")
    return after if (after := repo.head()) != before else None


def pause(repo: Repo) -> str | None:
    """Returns the `wal: pause` commit; None inside a run, or if all was committed already."""
    if not (repo.root / wal.WAL_PATH).is_file():
        raise InvalidInput(f"There is no {wal.WAL_PATH}. Write the checkpoint, then pause.")
    checkpoint = wal.read(repo.root)
    if not inside_run():
        require_not_ignored(repo, wal.WAL_PATH)
    # Even a faulty checkpoint is worth keeping, but only a valid one makes a pause.
    commit = flush(repo, pausing=not checkpoint.problems)
    if checkpoint.problems:
        raise InvalidInput(f"Fix {wal.WAL_PATH}, then pause again. {' '.join(checkpoint.problems)}")
    return commit


def require_not_ignored(repo: Repo, path: str) -> None:
    if rule := ignoring_rule(repo, path):
        raise Conflict(
            f"git ignores {path} ({rule}), so it would never be committed. In .gitignore, ignore "
            "`.claude/*` rather than the whole folder, and add `!.claude/WAL.md` below it."
        )


def ignoring_rule(repo: Repo, path: str) -> str | None:
    # Asked without -v first: with it, a rule that re-includes the path also exits 0.
    if repo.attempt("check-ignore", "-q", "--", path) is None:
        return None
    return repo.git("check-ignore", "-v", "--", path).partition("\t")[0]


def uncommitted(repo: Repo) -> bool:
    status = ("--no-optional-locks", "status", "--porcelain", "--untracked-files=all")
    return bool(repo.git(*status, "--", *wal.CHECKPOINT_PATHS))


def foldable(repo: Repo) -> int:
    """How many consecutive `wal:` commits at the tip no remote has. A root or merge ends it."""
    if repo.head() is None:
        return 0
    log = repo.git("rev-list", "--first-parent", "--no-commit-header", "--format=%P%x00%s", "HEAD",
                   "--max-count=10000", "--not", "--remotes")  # fmt: skip
    commits = (line.partition("\0") for line in log.split("\n"))
    is_wal = (
        len(parents.split()) == 1 and subject.startswith(wal.SUBJECT_PREFIX)
        for parents, _, subject in commits
    )
    if not (count := sum(takewhile(bool, is_wal))):
        return 0
    # Projects with a write-ahead log begin real subjects so too. Those commits hold other files.
    others = (f":(exclude){path}" for path in wal.CHECKPOINT_PATHS)
    real = repo.git("rev-list", "-n1", f"HEAD~{count}..HEAD", "--", *others)
    return int(repo.git("rev-list", "--count", f"{real}..HEAD")) if real else count


def fold(repo: Repo, message: str | None) -> Folded:
    """Undo the foldable commits into the index; given a message, make the closing commit too."""
    if inside_run():
        raise Conflict("There is nothing to fold inside a run: snapshots keep its checkpoint.")
    git_dir = Path(repo.git("rev-parse", "--absolute-git-dir"))
    if any((git_dir / name).exists() for name in _IN_PROGRESS):
        raise Conflict("A merge, rebase or cherry-pick is under way. Finish it, then fold.")
    finished = bool(message) and not wal.read(repo.root).unfinished
    if message:
        flush(repo)  # so that the closing commit keeps the last version before it is emptied
    tip, count = repo.head(), foldable(repo)
    if count:
        repo.git("reset", "--soft", f"HEAD~{count}")
    diff = repo.git("diff", "--cached", "--no-color", "--no-ext-diff", "--", *wal.CHECKPOINT_PATHS)
    if not message:
        return Folded(count, None, diff, emptied=False)
    try:
        # The user's own hooks and signing apply to this one, and may take a while.
        repo.git("commit", "--quiet", "--file=-", stdin=message, timeout=600)
    except BaseException:
        if count and tip:
            repo.git("reset", "--soft", tip)
        raise
    emptied = finished and (repo.root / wal.WAL_PATH).is_file()
    if emptied:
        (repo.root / wal.WAL_PATH).write_text(wal.TEMPLATE, encoding="utf-8")
    return Folded(count, repo.head(), diff, emptied)
