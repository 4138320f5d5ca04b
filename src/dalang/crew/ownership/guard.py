"""The first layer: an edit tool is refused before it writes."""

import os
from pathlib import Path

from dalang.agents.read_only import why_not_reading
from dalang.agents.signals import Report, ToolStarted
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import context, roster
from dalang.crew.blueprint.documents import WRITABLE
from dalang.crew.models import OVERVIEW, Phase
from dalang.crew.ownership.rights import REMEDY, rights_of
from dalang.runs.runs.api import Run, ToolGuard

_EDIT_TOOLS = {"Edit", "Write", "NotebookEdit"}


def make_guard(uow: UnitOfWork, run: Run) -> ToolGuard | None:
    if (specialist := roster.of_run(uow, run)) is None:
        return None
    rights, root = rights_of(uow, specialist), run.cwd(uow.home)
    projects = {each.project.path for each in roster.everyone(uow, specialist.crew_id)}
    not_its_own = [uow.home.worktrees, *map(Path, projects)]
    phase = roster.phase_of(uow, specialist.crew_id) if specialist.prefix == OVERVIEW else None
    writable = WRITABLE.get(phase) if phase else None

    def refusal(file: Path) -> str | None:
        if not file.is_relative_to(root):
            is_others = any(map(file.is_relative_to, not_its_own))
            return f"{file} is outside your worktree. Work in {root}." if is_others else None
        path = str(file.relative_to(root))
        if path.startswith(f"{context.FOLDER}/"):
            return None
        if writable and path not in writable:
            return f"Until the user agrees to more, you may write only: {', '.join(writable)}."
        owners = rights.owners_against(path)
        return f"{path} belongs to {' and '.join(owners)}. {REMEDY}" if owners else None

    def guard(call: ToolStarted, _report: Report) -> str | None:
        if call.known_as == "Bash" and phase is Phase.EXPLORING:
            why = why_not_reading(call.subject)
            return why and f"You are exploring, and so may only read. {why}"
        names = call.subject.split("\n") if call.known_as in _EDIT_TOOLS else []
        # Both as it is spelt and where its links lead: a write goes through one, a delete does not.
        spellings = (os.path.normpath, os.path.realpath)
        paths = (root / name.strip() for name in names if "\0" not in name)
        files = (Path(spell(path)) for path in paths for spell in spellings)
        return next(filter(None, map(refusal, files)), None)

    return guard
