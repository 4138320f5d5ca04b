"""The repository's own hooks, for the commits that Dalang makes."""

import os
import shlex

from dalang.core.app import App
from dalang.core.home import write_private
from dalang.core.tables import new_id
from dalang.runs.worktrees.api import CommandFailed, Workspace
from dalang.system.git_guard import Guard
from dalang.system.git_snapshot import own_dir
from dalang.system.plain_files import read_plain
from dalang.work.inspection.findings import Finding, Refused, digest
from dalang.work.inspection.service import not_allowed
from dalang.work.inspection.settings import InspectionSettings
from dalang.work.inspection.work import Work


async def hook_command(workspace: Workspace, name: str) -> str | None:
    hook = await Guard.of(workspace.path).their_hooks(workspace.project.folder) / name
    return shlex.quote(str(hook)) if hook.is_file() and os.access(hook, os.X_OK) else None


async def hooked_message(app: App, work: Work, workspace: Workspace, message: str) -> str:
    """As the `commit-msg` hook leaves it. Raises `Refused` if that refuses it."""
    key, hook = f"message:{digest(message)}", await hook_command(workspace, "commit-msg")
    if not (hook and not_allowed(work, [Finding(key, "")])):
        return message
    write_private(file := own_dir(workspace.path) / f"message-{new_id()}", message)
    seconds = app.settings.of(InspectionSettings).hook_timeout
    try:
        await workspace.run("commit-msg", f"{hook} {shlex.quote(str(file))}", seconds)
        return read_plain(file).decode(errors="replace") or message
    except CommandFailed as failure:
        words = (
            f'The repository\'s hook refuses the message "{message.splitlines()[0]}". '
            f"{failure.message}\nAn agent gives another as it reports. A person does with `dalang "
            f"task edit {work.worktree.task_id} --message TEXT`."
        )
        raise Refused(findings=[Finding(key, words)]) from None
    finally:
        file.unlink(missing_ok=True)
