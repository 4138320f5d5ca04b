"""How a task is run. Each choice comes from Start, else the task, else the settings."""

from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.methods.api import first_known
from dalang.runs.runs.api import ModelChoice, Process
from dalang.work.tasks.models import Flow, Task
from dalang.work.tasks.schemas import Start
from dalang.work.tasks.settings import TaskSettings

#: Those that are kept on the task. The model and effort are kept on its run.
OF_THE_TASK = ("method", "verify_scope", "goal_mode", "goal_condition", "plan_first")


def model_choice(task: Task, how: Start) -> ModelChoice:
    """A task's model goes with its agent: another one that is named at Start may not know it."""
    if how.agent and task.agent and how.agent.lower() != task.agent.lower():
        return how
    return ModelChoice(model=how.model or task.model, effort=how.effort or task.effort)


def freeze(uow: UnitOfWork, task: Task, how: Start) -> None:
    """At the first start, so that a later change of the settings leaves the task as it began."""
    usual = uow.settings.of(TaskSettings)
    task.method = first_known(how.method, task.method, usual.method).id
    task.verify_scope = how.verify_scope or task.verify_scope or usual.verify_scope
    task.plan_first = bool(task.plan_first if how.plan_first is None else how.plan_first)
    given = how.goal_condition or task.goal_condition
    switches = (how.goal_mode, task.goal_mode, True if given else usual.goal_mode)
    task.goal_mode = next(switch for switch in switches if switch is not None)
    own = own_condition(task)
    task.goal_mode |= own is not None
    task.goal_condition = (given or own or usual.goal_condition or None) if task.goal_mode else None


def own_condition(task: Task) -> str | None:
    """Where there is one, goal mode is on whatever was chosen."""
    done_when = task.payload.get("done_when")
    return done_when or (task.body or task.asked_title if task.flow is Flow.GOAL else None)


def refuse_changes(task: Task, how: Start) -> None:
    """For a task that has started. A run that has ended may go on with another model."""
    fixed = {name: getattr(task, name) for name in OF_THE_TASK}
    if task.run and task.run.process is not Process.ENDED:
        fixed |= {"model": task.run.model}
    wanted = how.model_dump() | {"method": how.method and first_known(how.method, task.method).id}
    if changed := [name for name, value in fixed.items() if wanted[name] not in (None, "", value)]:
        raise Conflict(
            f"Task {task.id} has started, so its {' and '.join(changed)} cannot change. To go on "
            f"with other choices, fork it: dalang task fork {task.id}",
            code="choice_is_fixed",
        )
