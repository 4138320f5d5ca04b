"""A folder in which a project's commands run: a task's worktree, or a landing's scratch one."""

import asyncio
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.events import Subjects
from dalang.features.projects.models import Project
from dalang.features.sandbox import confining
from dalang.features.sandbox.service import require_working
from dalang.features.sandbox.settings import is_on
from dalang.features.worktrees.models import Worktree
from dalang.system import process_tree, shell
from dalang.system.sandbox import Mount

MOST_COPIED_FILES = 10_000
MOST_COPIED_BYTES = 1024**3
_MARK = "DALANG_WORKSPACE"


class CommandFailed(Conflict):
    code = "command_failed"


@dataclass(frozen=True)
class Workspace:
    app: App
    project: Project
    path: Path
    log: Path
    variables: Mapping[str, object] = field(default_factory=dict)
    worktree: Worktree | None = None

    @classmethod
    def of(cls, app: App, worktree: Worktree) -> "Workspace":
        path, log = worktree.path(app.home), worktree.log(app.home)
        return cls(app, worktree.project, path, log, variables(worktree), worktree)

    async def run(
        self,
        name: str,
        command: str | None,
        timeout: float | None,
        *,
        tethered: bool = False,
        serves: int | None = None,
    ) -> None:
        """`serves` is a port at which this machine may reach it, even in the sandbox."""
        if not command:
            return
        ours = {**self.variables, "DALANG_REPO": self.project.path, _MARK: self.path}
        env = shell.user_environment() | {key: str(value) for key, value in ours.items()}
        wrapper: list[str] = []
        if is_on(self.app.settings):
            alone = Subjects(project_id=self.project.id, task_id=None, run_id=None)
            place = confining.Place(
                by=f"The {name} command",
                subjects=self.worktree.subjects() if self.worktree else alone,
                cwd=self.path,
                mounts=await self.enclose(),
                serves=serves,
            )
            wrapper, env = confining.confine(self.app, place, env)
        failure = await shell.run_logged(
            command,
            cwd=self.path,
            env=env,
            log=self.log,
            timeout=timeout,
            tethered=tethered,
            wrapper=wrapper,
        )
        if failure:
            hint = f"\nIts PATH was {env.get('PATH')}" if failure.how.endswith(" 127") else ""
            message = f"The {name} command {failure.how}.\n{failure.last_lines}".strip()
            raise CommandFailed(message + hint)

    async def enclose(self) -> list[Mount]:
        """What a sandbox must show for work in here."""
        await require_working(self.app)
        own = (self.worktree.branch, self.worktree.base_branch) if self.worktree else ()
        return await confining.to_work_in(self.app, self.path, *own)

    async def end_processes(self) -> None:
        """Whatever its commands left running, this server's or a killed one's."""
        await process_tree.end_marked(_MARK, str(self.path))

    async def copy_in(self, patterns: list[str]) -> None:
        await self.copy(await self.to_copy(patterns))

    async def to_copy(self, patterns: list[str]) -> list[str]:
        """The files of the main checkout that match, less those that are here."""
        return await asyncio.to_thread(self._to_copy, patterns) if patterns else []

    async def copy(self, names: list[str]) -> None:
        if names:
            await asyncio.to_thread(self._copy, names)

    def _to_copy(self, patterns: list[str]) -> list[str]:
        source, names, size = Path(self.project.path), set[str](), 0
        matches = (match for pattern in patterns for match in source.glob(pattern))
        files = (f for match in matches for f in chain([match], match.rglob("*")) if f.is_file())
        with _explained():
            for file in files:
                name = file.relative_to(source)
                target = self.path / name
                # A link on the branch must not lead the copy out of the worktree.
                if ".git" in name.parts or target.resolve() != target or target.exists():
                    continue
                size += 0 if str(name) in names else file.stat().st_size
                names.add(str(name))
                if len(names) > MOST_COPIED_FILES or size > MOST_COPIED_BYTES:
                    raise CommandFailed(
                        f"`copy` matches more than {MOST_COPIED_FILES:,} files or 1 GiB. Narrow "
                        "it, and let `setup` build the rest."
                    )
        return sorted(names)

    def _copy(self, names: list[str]) -> None:
        with _explained():
            for name in names:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(Path(self.project.path, name), self.path / name)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise CommandFailed(f"Could not copy the files of `copy`: {error}") from error


def variables(worktree: Worktree) -> dict[str, str]:
    """What both the agent and the project's commands are told about their worktree."""
    return {
        "DALANG_TASK_ID": worktree.task_id or "",
        "DALANG_PORT": str(worktree.port or ""),
        "DALANG_BRANCH": worktree.branch,
        "DALANG_BASE_COMMIT": worktree.base_commit,
        **search_path(worktree),
    }


def search_path(worktree: Worktree | None) -> dict[str, str]:
    if worktree is None or not worktree.search_path:
        return {}
    folders = [*worktree.search_path.split(os.pathsep), *os.get_exec_path()]
    return {"PATH": os.pathsep.join(dict.fromkeys(folders))}
