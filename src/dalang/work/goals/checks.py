"""Whether a task's goal is met. The cheapest check goes first, and a model last."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field

from dalang.base.projects.api import Tip, accepted_recipe, tip_of
from dalang.base.prompts.api import Prompts, load_prompts
from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.validation import TEXT
from dalang.runs.runs.api import Run, oneshot
from dalang.runs.worktrees.api import CommandFailed, Workspace, Worktree
from dalang.work.goals.settings import JudgeSettings
from dalang.work.tasks.api import (
    PhaseState,
    Task,
    as_text,
    current_plan,
    describe_open,
    facts,
    task_diff,
)

_LONGEST_DIFF, _LONGEST_REASON = 60_000, 2000


@dataclass(frozen=True)
class Verdict:
    finding: str
    #: What to tell the agent. None when the goal is met.
    instruction: str | None = None


class Judgement(BaseModel):
    reason: Annotated[str, TEXT] = Field(description="The evidence, or what is still missing.")
    met: bool = Field(strict=True)


async def check(app: App, task: Task, run: Run, worktree: Worktree) -> Verdict:
    """Raises a `DalangError` where it cannot tell."""
    base = await tip_of(task.project, worktree.base_branch)
    prompts = await load_prompts(task.project, base)

    def unmet(finding: str, **found: object) -> Verdict:
        nothing: dict[str, object] = {
            "phases": [],
            "plan": None,
            "verify_failure": "",
            "judgement": "",
        }
        values = nothing | found | {"condition": task.goal_condition or ""}
        return Verdict(finding, prompts.render("goals/go-on", **values))

    phases = [name for name, state in task.phases.items() if state is PhaseState.PENDING]
    plan = await current_plan(app, task)
    if phases or (plan and plan.open):
        findings = [f"Not reported yet: {', '.join(phases)}."] if phases else []
        findings += [describe_open(plan.open)] if plan and plan.open else []
        return unmet(" ".join(findings), phases=phases, plan=plan and plan.model_dump())
    try:
        verify = await _verify(app, task, worktree, base)
    except CommandFailed as failure:
        return unmet(failure.message.partition("\n")[0], verify_failure=failure.message)
    if not task.goal_condition:
        return Verdict(
            f"Every phase is reported{', and the verify command passes' if verify else ''}."
        )
    judged = await _judge(app, task, run, prompts, verify)
    reason = judged.reason[:_LONGEST_REASON].strip() or "The judge gave no reason."
    return Verdict(reason) if judged.met else unmet(reason, judgement=reason)


async def _verify(app: App, task: Task, worktree: Worktree, base: Tip) -> str:
    """The command that passed, if there is one."""
    if not task.writes_code:
        return ""  # it may change no code, so it could not mend a failure
    recipe = await accepted_recipe(task.project, base)
    command = task.verify or recipe.verify
    workspace = Workspace.of(app, worktree)
    await workspace.run("verify", command, recipe.verify_timeout, tethered=True)
    return command or ""


async def _judge(app: App, task: Task, run: Run, prompts: Prompts, verify: str) -> Judgement:
    changes = await task_diff(app, SYSTEM, task.id)
    prompt = prompts.render(
        "goals/judge",
        task=facts(task),
        condition=task.goal_condition,
        verify=verify,
        diff=as_text(changes, _LONGEST_DIFF),
        last_words=run.last_message or "",
    )
    chosen = app.settings.of(JudgeSettings)
    shot = oneshot.OneShot(
        purpose="goal",
        prompt=prompt,
        timeout=chosen.timeout,
        agent=chosen.agent or run.agent,
        model=chosen.model,
        effort=chosen.effort,
        readable=run.cwd(app.home),
        subjects=run.subjects(),
    )
    return await oneshot.ask_for(app, shot, Judgement)
