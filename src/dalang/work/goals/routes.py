from pydantic import Field

from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Actor, Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import Output
from dalang.work.goals.gate import MOST_ROUNDS
from dalang.work.goals.models import Goal, GoalState
from dalang.work.tasks.api import readable_task

router = Router(tags=["tasks"])


class GoalOut(Output):
    state: GoalState
    finding: str | None = Field(description="What the latest check found.")
    rounds: int = Field(
        description="How often the agent has been sent back. At `most_rounds`, a person is asked."
    )
    most_rounds: int = MOST_ROUNDS


def _show(uow: UnitOfWork, actor: Actor, task_id: str) -> GoalOut | None:
    run_id = readable_task(uow, actor, task_id).run_id
    goal = uow.session.get(Goal, run_id) if run_id else None
    return GoalOut.model_validate(goal) if goal else None


@router.get("/tasks/{task_id}/goal")
@allow(needs(Capability.TASKS_READ) | RUN)
async def get_task_goal(task_id: str, app: CurrentApp, actor: CurrentActor) -> GoalOut | None:
    """Null unless its agent has worked in goal mode."""
    return await app.db.read(_show, actor, task_id)
