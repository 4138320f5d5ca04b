"""Which permission mode a launch gets: the task's, the project's, the CLI's own, or `auto`."""

import sys
from dataclasses import dataclass, replace

from dalang.agents.base import Adapter, PermissionMode
from dalang.base.notifications.api import Level, notify
from dalang.base.sandbox import api as sandboxes
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.models import Run


@dataclass(frozen=True)
class Mode:
    mode: PermissionMode
    keeps_own: bool = False  # the CLI starts in the mode of its own settings
    note: str | None = None  # why it is not the one that the user may expect
    is_fallback: bool = False


async def choose(app: App, run: Run, adapter: Adapter) -> Mode:
    if (
        run.has_scratch_folder
    ):  # it is only listed under a project, whose permissions are not its own
        return Mode(PermissionMode.EDITS)
    chosen = run.permission_mode or run.project.permission_mode
    found = Mode(chosen or PermissionMode.AUTO)
    if (own := adapter.own_mode(run.project.folder)) and found.mode not in own.alike:
        theirs = f"{run.agent}'s own settings choose {own.name}"
        if own.kept_with and not chosen:
            found = Mode(own.kept_with, True, f"{theirs}, so it starts in that mode.")
        else:
            how = "" if chosen else " To choose another: dalang project set --permission-mode"
            found = Mode(found.mode, note=f"{theirs}, but it runs in {found.mode} mode.{how}")
    is_confined = found.mode is PermissionMode.AUTO and found.mode in adapter.confined_in
    needs_ours = is_confined and (sys.platform != "darwin" or adapter.is_confined_whole)
    if needs_ours and (problem := await sandboxes.problem(app)):
        note = f"No sandbox can start here, so its commands need permission. {problem}"
        return replace(found, note=note, is_fallback=True)
    return found


def record(uow: UnitOfWork, run: Run, mode: Mode) -> None:
    run.launch.permission_mode, run.launch.permission_note = mode.mode, mode.note
    key, note = f"mode:{run.project_id}:{mode.note}", mode.note or ""
    if mode.is_fallback:
        notify(uow, key, Level.WARNING, f"{run.agent} has no sandbox", note)
    elif note and not mode.keeps_own:
        notify(uow, key, Level.INFO, f"{run.agent} runs in {mode.mode} mode", note)
