"""Start programs without an event loop, for commands that work with no server."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from dalang.core.errors import Conflict, DalangError, InvalidInput


def run(
    argv: Sequence[str | Path],
    *,
    timeout: float = 60,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
) -> subprocess.CompletedProcess[str]:
    name = Path(argv[0]).name
    try:
        return subprocess.run(
            argv,
            cwd=cwd,
            env=env,
            timeout=timeout,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )
    except (FileNotFoundError, PermissionError) as error:
        message = f"Cannot start {name}: {error.strerror}. Install it, or put it on PATH."
        raise DalangError(message, code="program_missing") from error
    except subprocess.TimeoutExpired:
        message = f"{name} timed out after {timeout:g} s."
        raise DalangError(message, code="program_timed_out") from None


def start_detached(
    argv: Sequence[str | Path], *, log: Path, cwd: Path, env: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    """Start a program that outlives this one and its terminal."""
    with log.open("ab") as output:
        return subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


class Repo:
    """A git work tree, with the user's own configuration."""

    def __init__(self, root: Path, env: Mapping[str, str] | None = None) -> None:
        self.root, self._env = root, {**os.environ, **env} if env else None

    @classmethod
    def containing(cls, folder: Path) -> "Repo":
        found = run(["git", "-C", folder, "rev-parse", "--show-toplevel"])
        if found.returncode:
            raise InvalidInput(
                f"{folder} is not in a git work tree ({found.stderr.strip()}). "
                "Go to a repository, or make one with `git init`.",
                code="not_a_repository",
            )
        return cls(Path(found.stdout.removesuffix("\n")).resolve())

    def git(self, *arguments: str | Path, timeout: float = 60, stdin: str = "") -> str:
        done = run(
            ["git", "-C", self.root, *arguments], timeout=timeout, env=self._env, stdin=stdin
        )
        if done.returncode:
            complaint = (done.stderr or done.stdout).strip() or f"exit code {done.returncode}"
            raise Conflict(f"git {arguments[0]} failed: {complaint}", code="git_failed")
        return done.stdout.removesuffix("\n")

    def attempt(self, *arguments: str | Path) -> str | None:
        """The output, or None where failing is an answer."""
        done = run(["git", "-C", self.root, *arguments], env=self._env)
        return None if done.returncode else done.stdout.removesuffix("\n")

    def head(self) -> str | None:
        return self.attempt("rev-parse", "--quiet", "--verify", "HEAD")
