"""What the lead is shown, beside the files that it can read for itself."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from dalang.agents.hooks import Json
from dalang.automation.lead.cases import Case
from dalang.automation.lead.models import Decision, Result
from dalang.automation.lead.verdicts import answer_of
from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run
from dalang.work.tasks.api import Task, as_text, task_diff

_LONGEST_DIFF = 30_000
_LONGEST_TEXT = 4000
_RECALLED = 5


async def gather(app: App, case: Case, earlier: Sequence[Decision]) -> tuple[Json, Path]:
    """The facts, and the folder to read."""
    facts, folder = await app.db.read(_stored, case)
    facts["context"] = case.context
    facts["earlier_steps"] = [_recall(step) for step in earlier if step.result is Result.DECIDED]
    if case.task_id:
        with suppress(DalangError):  # it has not started, or git cannot say
            facts["changes"] = as_text(await task_diff(app, SYSTEM, case.task_id), _LONGEST_DIFF)
    return {name: fact for name, fact in facts.items() if fact}, folder


def _stored(uow: UnitOfWork, case: Case) -> tuple[Json, Path]:
    task = uow.session.get(Task, case.task_id) if case.task_id else None
    run = uow.session.get(Run, case.run_id) if case.run_id else (task.run if task else None)
    recent = sa.select(Decision).order_by(Decision.created_at.desc()).limit(_RECALLED)
    overruled = recent.where(
        Decision.project_id == case.project.id, sa.func.json_array_length(Decision.overrides) > 0
    )
    facts: Json = {"overruled_by_the_operator": list(map(_recall, uow.session.scalars(overruled)))}
    if task:
        phases = {name: str(state) for name, state in task.phases.items()}
        facts["task"] = {"title": task.title, **task.payload, "phases": phases, "plan": task.plan}
    if run:
        own = recent.where(Decision.run_id == run.id, Decision.result == Result.DECIDED)
        facts["your_earlier_answers"] = list(map(_recall, uow.session.scalars(own)))
        facts["run"] = {
            "status": run.status,
            "detail": (run.detail or "")[-_LONGEST_TEXT:],
            "exit_code": run.exit_code,
            "last_message": (run.last_message or "")[-_LONGEST_TEXT:],
        }
    in_worktree = run is not None and run.cwd(uow.home).is_dir()
    return facts, run.cwd(uow.home) if run and in_worktree else Path(case.project.path)


def _recall(decision: Decision) -> Json:
    recalled = {"question": decision.question[:_LONGEST_TEXT], "your_answer": answer_of(decision)}
    for override in decision.overrides[-1:]:
        words = " ".join([*override["choices"], override["text"]]).strip()
        recalled["the_operator_decided"] = words[:_LONGEST_TEXT]
    return recalled
