"""The files of a project's checkout or of one of its worktrees, and what is uncommitted there."""

import asyncio
import os
from functools import partial
from pathlib import Path

from dalang.base.projects.api import Project
from dalang.code.ide.access import readable_project
from dalang.code.ide.schemas import EntryKind, Folder, FolderEntry
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.core.tables import find
from dalang.runs.worktrees.api import Worktree, to_capture
from dalang.system.git import Git, printable
from dalang.system.git_diff import LARGEST_FILE, empty_tree
from dalang.system.git_files import FileContent, ignored, inside_path, read_at, read_in
from dalang.system.git_snapshot import Select, capture
from dalang.system.git_status import read_status
from dalang.work.tasks.api import DiffOut, changes_between

MOST_ENTRIES = 5000


async def list_folder(app: App, project_id: str, worktree: str | None, typed: str) -> Folder:
    project, path = await readable_project(app, project_id), inside_path(typed)
    git = Git(await _checkout(app, project, worktree))
    found = await asyncio.to_thread(_scan, git.folder, path)
    prefix = f"{path}/" if path else ""
    hidden = await ignored(git, [prefix + name for name in found])
    status = await read_status(git, "--", f":(literal){path or '.'}")
    changed = {change.path.removeprefix(prefix).partition("/")[0] for change in status.changes}
    names = [name for name in found if prefix + name not in hidden]
    names.sort(key=lambda name: (found[name] != "folder", name.casefold()))
    entries = [
        FolderEntry(name=printable(name), kind=found[name], changed=name in changed)
        for name in names[:MOST_ENTRIES]
    ]
    return Folder(path=path, entries=entries, total=len(names))


async def read_file(
    app: App, project_id: str, worktree: str | None, revision: str | None, typed: str
) -> FileContent:
    project, path = await readable_project(app, project_id), inside_path(typed)
    if revision:
        return await read_at(project.git, revision, path)
    checkout = await _checkout(app, project, worktree)
    content = await asyncio.to_thread(read_in, checkout, path)
    if await ignored(Git(checkout), [path]):  # such files are where secrets are kept
        raise NotFound(f"git ignores {path!r}, so it is not shown.", code="file_not_found")
    return content


async def working_diff(app: App, project_id: str, worktree: str | None) -> DiffOut:
    """Staged, unstaged and new files, against the last commit."""
    project = await readable_project(app, project_id)
    checkout = await _checkout(app, project, worktree)
    select: Select = list
    if worktree:
        select = partial(to_capture, app.home, await _worktree(app, project, worktree))
    files = await capture(checkout, app.home.scratch, LARGEST_FILE, select=select)
    before = files.head or await empty_tree(project.git)
    return await changes_between(project, before, files.tree, omitted=files.omitted)


async def _checkout(app: App, project: Project, typed: str | None) -> Path:
    if not typed:
        if project.path == project.git_dir:
            raise Conflict(f"{project.path} is a bare repository, so it has no files of its own.")
        return Path(project.path)
    worktree = await _worktree(app, project, typed)
    if not (path := worktree.path(app.home)).is_dir():
        raise NotFound(f"The worktree {worktree.id} is not on disk.", code="worktree_not_found")
    return path


async def _worktree(app: App, project: Project, typed: str) -> Worktree:
    ours = Worktree.project_id == project.id
    return await app.db.read(lambda uow: find(uow.session, Worktree, typed, ours))


def _scan(checkout: Path, path: str) -> dict[str, EntryKind]:
    folder = checkout.resolve() / path
    try:
        if Path(os.path.realpath(folder)) != folder:
            raise NotFound(f"{path[:200]!r} leads through a link, which is not followed.")
        with os.scandir(folder) as entries:
            return {
                entry.name: "link" if entry.is_symlink() else "folder" if entry.is_dir() else "file"
                for entry in entries
                if entry.name.lower() != ".git"
            }
    except OSError as error:
        raise NotFound(f"Cannot list {path[:200]!r}: {error.strerror}.") from None
